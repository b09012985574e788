"""References for notebook 5."""

from functools import partial
from typing import Any

import numpy as np
from scipy import special

from helpers.exercises._kinds import Symbols, choice, derivation, exercise, formula
from helpers.inputs import Array
from helpers.likelihoods import with_ones

POINTS = [[1.0, 2.0], [-1.0, 0.5], [0.5, -1.0]]
LINE = [[-2.0], [-1.0], [0.0], [1.0], [2.0], [3.0]], [-1, -1, 1, -1, 1, 1]


def _clouds(rng: np.random.Generator) -> tuple[Array, Array]:
    """Points and labels, which a line may or may not separate."""
    n, d = rng.integers(6, 16), rng.integers(1, 4)
    s = rng.permutation(np.append([-1, 1], rng.choice([-1, 1], n - 2)))
    return rng.normal(size=(n, d)) + np.outer(s, rng.normal(size=d)), s


def _line_and_clouds(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    x, s = _clouds(rng)
    return rng.normal(size=x.shape[1] + 1), x, s


@exercise(
    ([[10.0, 20.0], [30.0, 40.0]], [-1, 1, 1], [[0.1, 0.2], [0.3, 0.4], [0.5, 0.6]]),
    random=lambda rng: (rng.normal(size=(2, 2)), rng.choice([-1, 1], 6), rng.normal(size=(6, 2))),
    mistakes={
        "The centres are swapped. Row 0 belongs to the label -1.": lambda centres, s, noise: cloud_points(
            centres, -s, noise
        ),
        "The condition must be a column, to choose a whole row for each point: (s == -1)[:, None].": (
            lambda centres, s, noise: np.where(s == -1, *centres) + noise
        ),
        "In Python the index -1 means the last row. Turn the labels into 0 and 1 first.": (
            lambda centres, s, noise: centres[s] + noise
        ),
    },
)
def cloud_points(centres: Array, s: Array, noise: Array) -> Array:
    own_centres = centres[(s + 1) // 2]
    return own_centres + noise


@exercise(
    ([1.0, 2.0, -1.0], POINTS, [1.0, -1.0, 1.0]),
    ([-3.0, 2.0, 0.5], POINTS, [-1.0, -1.0, 1.0]),
    ([0.0, 0.0, 0.0], POINTS, [1.0, 1.0, -1.0]),
    ([-0.5, 1.0], [[0.5], [2.0], [-1.0], [3.0]], [1.0, 1.0, 1.0, -1.0]),
    random=_line_and_clouds,
    mistakes={
        "A margin of exactly zero must count as an error, or coefficients of zero would look perfect.": (
            lambda coef, x, s: np.mean(s * (coef[0] + x @ coef[1:]) < 0)
        ),
        "The intercept, coef[0], is missing from the score.": lambda coef, x, s: np.mean(
            s * (x @ coef[1:]) <= 0
        ),
        "That is the share of points that are right.": lambda coef, x, s: 1 - training_error(coef, x, s),
        "That tests the scores. Multiply each by its label, to get the margins.": lambda coef, x, s: (
            training_error(coef, x, abs(s))
        ),
    },
)
def training_error(coef: Array, x: Array, s: Array) -> float:
    scores = with_ones(x) @ coef
    margins = s * scores
    return np.mean(margins <= 0)


def _with_a_wrong_row(rng: np.random.Generator) -> tuple[Array, Array, Array, float]:
    coef, x, s = _line_and_clouds(rng)
    return coef, np.vstack([x, x[0]]), np.append(s, -s[0]), rng.random()


def _update_with(coef: Array, x: Array, s: Array, pick: float, slip: str) -> Array:
    """A perceptron update with one named slip in it."""
    X = with_ones(x)
    margins = s * (X @ coef)
    wrong = np.flatnonzero(margins < 0 if slip == "zero" else margins <= 0)
    if len(wrong) == 0 or slip == "any" and not wrong.any():
        return coef
    place = int(pick * len(wrong))
    row = {"place": place, "first": wrong[0]}.get(slip, wrong[place])
    changes = {"label": X[row], "intercept": s[row] * np.append(0, x[row]), "all": s[wrong] @ X[wrong]}
    return coef + changes.get(slip, s[row] * X[row])


@exercise(
    ([1.0, 2.0, -1.0], POINTS, [-1, -1, 1], 0.0),
    ([1.0, 2.0, -1.0], POINTS, [1, 1, -1], 0.7),
    ([0.0, 0.0, 0.0], POINTS, [1, -1, 1], 0.5),
    random=_with_a_wrong_row,
    extreme=[([1.0, 2.0, -1.0], POINTS, [1, -1, 1], 0.5)],
    hint="Here no row is wrong. Test for that before you pick one, and return the coefficients as they are.",
    mistakes={
        advice: partial(_update_with, slip=slip)
        for slip, advice in {
            "zero": "A margin of exactly zero counts as wrong, or coefficients of zero would never move.",
            "place": "int(pick * len(wrong)) is a place in the list of wrong rows. Look the row up there.",
            "any": "wrong holds row numbers, and row 0 counts as False. Test its length.",
            "first": "That always takes the first wrong row. Use pick to choose among them.",
            "label": "Multiply the row by its label, so that a -1 point lowers its own score.",
            "intercept": "The intercept must move too. Update with the row that has a 1 in front.",
            "all": "That adds every wrong row. One update uses just one.",
        }.items()
    },
)
def perceptron_update(coef: Array, x: Array, s: Array, pick: float) -> Array:
    X = with_ones(x)
    margins = s * (X @ coef)
    wrong = np.flatnonzero(margins <= 0)
    if len(wrong) == 0:
        return coef
    row = wrong[int(pick * len(wrong))]
    return coef + s[row] * X[row]


def _pocket_with(start: Array, x: Array, s: Array, picks: Array, slip: str) -> Array:
    """The pocket algorithm with one named slip in it."""
    running = best = start
    lowest = np.inf if slip == "start" else training_error(start, x, s)
    for pick in {"late": picks[:-1], "early": picks[:1]}.get(slip, picks):
        running = perceptron_update({"pocket": best, "restart": start}.get(slip, running), x, s, pick)
        error = training_error(running, x, s)
        if error < lowest or slip == "last" or (slip == "tie" and error == lowest):
            best, lowest = running, lowest if slip == "record" else error
    return best


@exercise(
    ([0.0, 0.0], *LINE, [0.9]),
    ([0.0, 0.0], *LINE, [0.3, 0.6, 0.1, 0.8, 0.4]),
    ([1.0, 2.0], *LINE, [0.5, 0.2, 0.7]),
    ([0.0, 0.0], *LINE, [0.55, 0.9, 0.9, 0.1, 0.6, 0.3]),
    random=lambda rng: (*_line_and_clouds(rng), rng.random(rng.integers(2, 14))),
    mistakes={
        advice: partial(_pocket_with, slip=slip)
        for slip, advice in {
            "last": "Those are the last running coefficients. Return the best ones that you saw.",
            "tie": "On a tie, keep what is in the pocket. Replace it only for a strictly lower error.",
            "start": "The start is a candidate too. Begin with its own error as the one to beat.",
            "late": "The last update is never judged. Measure the error after each update, not before.",
            "pocket": "Each update must carry on from the running coefficients, not from the pocket.",
            "restart": "Each update must carry on from the one before, not from the start.",
            "early": "That stops after one update. Is your return inside the loop?",
            "record": "When the pocket changes, the error to beat must change with it.",
        }.items()
    },
)
def pocket_algorithm(start: Array, x: Array, s: Array, picks: Array) -> Array:
    running = best = start
    lowest = training_error(start, x, s)
    for pick in picks:
        running = perceptron_update(running, x, s, pick)
        error = training_error(running, x, s)
        if error < lowest:
            best, lowest = running, error
    return best


derivation(
    "squared_error_gradient",
    [
        "diff((X beta - s)' (X beta - s), beta)",
        "diff(beta' X' X beta - 2 s' X beta + s' s, beta)",
        "2 X' X beta - 2 X' s",
    ],
    Symbols(
        lambda rng: {"X": rng.normal(size=(5, 3)), "beta": rng.normal(size=3), "s": rng.choice([-1, 1], 5)}
    ),
    mistakes={
        "Multiplying out gives two equal middle terms, so that term has a 2 as well.": "2 X' X beta - X' s",
        "Differentiating a square brings down a 2.": "X' X beta - X' s",
        "By the chain rule, X' must multiply the errors. A gradient has one entry per coefficient.": (
            "2 (X beta - s)"
        ),
    },
)


@exercise(
    LINE,
    random=_clouds,
    mistakes={
        "The intercept is missing. Put a column of ones in front, by with_ones.": lambda x, s: (
            np.linalg.solve(x.T @ x, x.T @ s)
        ),
        "The intercept comes first.": lambda x, s: np.roll(least_squares_line(x, s), -1),
        "That is only the right-hand side. Solve the equations for beta.": lambda x, s: with_ones(x).T @ s,
        "Those are the scores. Return the coefficients.": lambda x, s: (
            with_ones(x) @ least_squares_line(x, s)
        ),
    },
)
def least_squares_line(x: Array, s: Array) -> Array:
    X = with_ones(x)
    return np.linalg.solve(X.T @ X, X.T @ s)


@exercise(
    ([[0.0], [1.0], [2.5], [3.0], [11.0]], [-1, -1, 1, 1, 1], [0.1, 0.6, 0.3, 0.8, 0.4, 0.2]),
    random=lambda rng: (*_clouds(rng), rng.random(30)),
    mistakes={
        "That starts from zero. Start from the least-squares coefficients.": lambda x, s, picks: (
            pocket_algorithm(np.zeros(x.shape[1] + 1), x, s, picks)
        ),
        "Your two functions add the column of ones themselves, so pass them x.": lambda x, s, picks: (
            pocket_algorithm(least_squares_line(with_ones(x), s), with_ones(x), s, picks)
        ),
        "That is only the start. Run the pocket algorithm from there.": lambda x, s, picks: (
            least_squares_line(x, s)
        ),
    },
)
def warm_pocket(x: Array, s: Array, picks: Array) -> Array:
    start = least_squares_line(x, s)
    return pocket_algorithm(start, x, s, picks)


def _with_error(first: Array, second: Array, spread: float) -> tuple[float, float]:
    return np.mean(first - second), spread / np.sqrt(len(first))


@exercise(
    ([0.02, 0.33, 0.11, 0.06], [0.01, 0.3, 0.1, 0.07]),
    random=lambda rng: tuple(rng.uniform(0, 0.5, (2, rng.integers(3, 9)))),
    mistakes={
        "That treats the two lists as unrelated. Subtract first, and take the SD of the differences.": (
            lambda a, b: _with_error(a, b, np.hypot(a.std(), b.std()))
        ),
        "Keep the signs of the differences. They say which method won.": lambda a, b: paired_difference(
            abs(a - b), 0 * b
        ),
        "Take the SD of the differences, not the difference of the SDs.": lambda a, b: _with_error(
            a, b, a.std() - b.std()
        ),
        "That SD divides by M - 1. It is a sound choice, but here use plain np.std.": lambda a, b: (
            _with_error(a, b, np.std(a - b, ddof=1))
        ),
        "That is the SD of one difference. For their mean, divide it by the square root of M.": lambda a, b: (
            np.mean(a - b),
            np.std(a - b),
        ),
    },
)
def paired_difference(first: Array, second: Array) -> tuple[float, float]:
    differences = first - second
    return differences.mean(), differences.std() / np.sqrt(len(differences))


choice(
    "pocket_verdict",
    "C",
    A="More updates can only lower E_in. It is already the lowest, and that has not carried over to new points.",
    B="That SD is mostly shared by the methods. Judge a mean difference by its own standard error.",
    D="It minimises the squared error exactly, which is not the number of errors. Look at the E_in column.",
)


@Symbols
def one_point(rng: np.random.Generator) -> dict[str, Any]:
    return {"m": rng.uniform(-3, 3), "s": rng.choice([-1, 1]), "a": "s m"}


formula(
    "squared_loss_by_margin",
    "(1 - m)^2",
    one_point,
    without="a s",
    mistakes={
        "The loss is zero when the score equals the label. What is the margin then?": "(1 + m)^2",
        "Squaring a difference also gives a middle term.": "m^2 + 1",
        "The square of a difference is not the difference of the squares.": "m^2 - 1",
        "A square cannot be negative. Square the whole difference.": "1 - m^2",
        "When the score turns into the margin, the label is multiplied by s as well.": "(m - s)^2",
    },
)

choice(
    "outlier_harm",
    "A",
    B="That is true of the pocket's loss. Put a margin of 11 into your formula for the squared loss.",
    C="Huge updates spoil the running line, but a bad line never enters the pocket. And a mean is easily dragged.",
    D="Neither has to get them right. What does the pocket pay for leaving ten points wrong, however far out?",
)


@exercise(
    ([0.0, 1.0, 0.0], [1.0, 0.0], [-1.0, 0.0]),
    ([0.5, 3.0, -4.0], [2.0, -1.0], [0.0, 0.5]),
    ([-1.0, 0.2, 0.1], [0.0, 3.0], [1.0, 1.0]),
    random=lambda rng: (rng.normal(size=3), rng.normal(size=2), rng.normal(size=2)),
    mistakes={
        "The score's standard deviation is the length of w, not 1.": lambda coef, plus, minus: special.ndtr(
            [-coef[0] - coef[1:] @ plus, coef[0] + coef[1:] @ minus]
        ).mean(),
        "The intercept adds no noise, so leave it out of the length.": lambda coef, plus, minus: special.ndtr(
            np.array([-coef[0] - coef[1:] @ plus, coef[0] + coef[1:] @ minus]) / np.linalg.norm(coef)
        ).mean(),
        "That is the error of one class. Average the two.": lambda coef, plus, minus: special.ndtr(
            -(coef[0] + coef[1:] @ plus) / np.linalg.norm(coef[1:])
        ),
        "That is the chance of being right.": lambda *given: 1 - exact_error(*given),
    },
)
def exact_error(coef: Array, centre_plus: Array, centre_minus: Array) -> float:
    b, w = coef[0], coef[1:]
    spread = np.linalg.norm(w)
    error_plus = special.ndtr(-(b + w @ centre_plus) / spread)
    error_minus = special.ndtr((b + w @ centre_minus) / spread)
    return (error_plus + error_minus) / 2
