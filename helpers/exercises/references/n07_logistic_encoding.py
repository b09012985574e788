"""References for notebook 7."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from helpers.exercises._kinds import Symbols, choice, derivation, exercise
from helpers.inputs import Array
from helpers.regression import fit_logistic

POINTS = [[1.0, 2.0], [-1.0, 0.5], [0.5, -1.0]]
FIRST_CASE = [0.5, 1.0, -1.0], POINTS, [1.0, 0.0, 1.0]
Cost = Callable[[Array, Array, Array], float]


def _trials(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    n, d = rng.integers(4, 12), rng.integers(1, 4)
    return rng.normal(size=d + 1), rng.normal(size=(n, d)), rng.integers(0, 2, n).astype(float)


def _bias_slips(task: str) -> dict[str, Callable[..., Any]]:
    """Two ways to get the score wrong, for the reference of this name."""
    return {
        "The bias comes first in coef, not last.": lambda coef, *rest: globals()[task](
            np.roll(coef, 1), *rest
        ),
        "You left the bias out of the score.": lambda coef, *rest: globals()[task](
            np.append(0, coef[1:]), *rest
        ),
    }


@exercise(
    (np.arange(10.0).reshape(5, 2), [0, 1, 1, 0, 1]),
    random=lambda rng: (rng.normal(size=(n := rng.integers(5, 30), 2)), rng.integers(0, 2, n)),
    mistakes={
        "Work out the size of the training set from the number of trials.": lambda x, y: (
            (x[:800], y[:800], x[800:], y[800:])
        ),
        "Take four fifths first, and round down afterwards.": lambda x, y: (
            (x[: (k := len(y) // 5 * 4)], y[:k], x[k:], y[k:])
        ),
        "Return both training arrays first, then both test arrays.": lambda x, y: tuple(
            split_trials(x, y)[i] for i in (0, 2, 1, 3)
        ),
    },
)
def split_trials(x: Array, y: Array) -> tuple[Array, ...]:
    n_train = len(y) * 4 // 5
    return x[:n_train], y[:n_train], x[n_train:], y[n_train:]


one_trial = Symbols(lambda rng: {"a": rng.normal(0, 1.5), "y": rng.integers(0, 2)})

derivation(
    "sigmoids_total_one",
    ["1 / (1 + e^-a) + 1 / (1 + e^a)", "e^a / (1 + e^a) + 1 / (1 + e^a)", "1"],
    one_trial,
    steps=1,
    mistakes={
        "Fractions do not add top to top and bottom to bottom.": "2 / (2 + e^a + e^-a)",
        "The two brackets multiply out to four terms, with e^a e^-a among them.": (
            "(2 + e^a + e^-a) / (1 + e^a + e^-a)"
        ),
    },
)

derivation(
    "compact_probability",
    ["sigma(a)^y sigma(-a)^(1 - y)", "(e^a / (1 + e^a))^y (1 / (1 + e^a))^(1 - y)", "e^(y a) / (1 + e^a)"],
    one_trial,
    steps=1,
    mistakes={
        "You have swapped sigma(a) and sigma(-a).": "sigma(-a)^y sigma(a)^(1 - y)",
        "A power of a power multiplies the exponents.": "e^(a + y) / (1 + e^a)",
    },
)

derivation(
    "normal_equations",
    ["diff((y - X w)^T (y - X w), w) = 0", "X^T X w = X^T y", "w = (X^T X)^-1 X^T y"],
    Symbols(lambda rng: {"X": rng.normal(size=(5, 2)), "y": rng.normal(size=5), "w": "(X^T X)^-1 X^T y"}),
    solve_for="w",
    mistakes={
        "The gradient of w^T A w is 2 A w, and the two cross terms bring a 2 as well.": "2 (X^T X)^-1 X^T y"
    },
)


@exercise(
    (POINTS, [3.0, 4.0]),
    random=lambda rng: (rng.normal(size=(rng.integers(3, 8), 2)), rng.normal(size=2)),
    mistakes={
        "Scale w to length 1 first.": lambda x, w: x @ w,
        "Divide by the length of w, and not by its square.": lambda x, w: x @ w / (w @ w),
        "Divide by the length of w, and not by its sum.": lambda x, w: x @ w / w.sum(),
    },
)
def project(x: Array, w: Array) -> Array:
    unit = w / np.linalg.norm(w)
    return x @ unit


@exercise(
    FIRST_CASE,
    random=_trials,
    extreme=[([0.0, 1000.0, 0.0], POINTS, [0.0, 1.0, 1.0])],
    hint="Use np.logaddexp(0, a) in place of log(1 + exp(a)), and never take the log of a probability.",
    mistakes=_bias_slips("negative_log_likelihood")
    | {
        "logaddexp takes exponents, and the exponent of 1 is 0.": lambda coef, x, y: np.sum(
            np.logaddexp(1, a := coef[0] + x @ coef[1:]) - y * a
        )
    },
)
def negative_log_likelihood(coef: Array, x: Array, y: Array) -> float:
    score = coef[0] + x @ coef[1:]
    return np.sum(np.logaddexp(0, score) - y * score)


def _overlapping(rng: np.random.Generator) -> tuple[Cost, Array, Array]:
    x = rng.normal(size=(60, rng.integers(1, 4)))
    return negative_log_likelihood, x, (x[:, 0] - 0.5 > rng.logistic(size=60)).astype(float)


@exercise(
    (negative_log_likelihood, np.arange(-2.0, 4.0)[:, None], [0.0, 0.0, 1.0, 0.0, 1.0, 1.0]),
    random=_overlapping,
    mistakes={
        "The start needs one entry for each column of x, and one more for the bias.": lambda cost, x, y: cost(
            np.zeros(x.shape[1]), x, y
        ),
        "Three coefficients suit two features only. Take the start's length from x.shape[1].": (
            lambda cost, x, y: cost(np.zeros(3), x, y)
        ),
    },
    rules={
        "The cost can go lower than it is there. Return the result's .x, after a search for the minimum.": (
            lambda coef, cost, x, y: cost(coef, x, y) < 1e-3 - fit_logistic(x, y).log_likelihood
        )
    },
)
def search_for_coefficients(cost: Cost, x: Array, y: Array) -> Array:
    return fit_logistic(x, y).coef  # the same minimum as a search finds, without its cost in time


@exercise(
    ([1.0, 3.0, 4.0],),
    random=lambda rng: (rng.normal(size=3),),
    mistakes={
        "The bias has no part in the length.": lambda coef: coef[1:] / np.linalg.norm(coef),
        "The bias has no direction in the plane of the stimuli.": lambda coef: coef / np.linalg.norm(coef),
        "The bias comes first in coef, not last.": lambda coef: preferred_direction(np.roll(coef, 1)),
        "That is the direction. Now scale it to length 1.": lambda coef: coef[1:],
    },
)
def preferred_direction(coef: Array) -> Array:
    w = coef[1:]
    return w / np.linalg.norm(w)


@exercise(
    ([1.0, 3.0, 2.0], [-1.0, 0.0, 2.0]),
    random=lambda rng: (rng.normal(size=3), rng.normal(size=4)),
    mistakes=_bias_slips("boundary_height")
    | {
        "It is the probability that is 1/2 there. Which score gives that?": lambda coef, x1: boundary_height(
            coef - [0.5, 0, 0], x1
        )
    },
)
def boundary_height(coef: Array, x1: Array) -> Array:
    b, w1, w2 = coef
    return -(b + w1 * x1) / w2


@exercise(FIRST_CASE[:2], random=lambda rng: _trials(rng)[:2], mistakes=_bias_slips("score_and_probability"))
def score_and_probability(coef: Array, x: Array) -> tuple[Array, Array]:
    score = coef[0] + x @ coef[1:]
    return score, special.expit(score)


@exercise(
    FIRST_CASE,
    random=_trials,
    extreme=[([1.0, 1.0, -1.0], POINTS, [1.0, 0.0, 1.0])],
    hint="A probability of exactly 1/2 counts as a predicted spike.",
    mistakes=_bias_slips("error_rate")
    | {
        "It is the probability that must reach 1/2, and not the score.": lambda coef, x, y: np.mean(
            (coef[0] + x @ coef[1:] >= 0.5) != y
        )
    },
)
def error_rate(coef: Array, x: Array, y: Array) -> float:
    score = coef[0] + x @ coef[1:]
    said_spike = score >= 0
    return np.mean(said_spike != y)


@exercise(FIRST_CASE, random=_trials, mistakes=_bias_slips("log_likelihood_per_trial"))
def log_likelihood_per_trial(coef: Array, x: Array, y: Array) -> float:
    log_likelihood = -negative_log_likelihood(coef, x, y)
    return log_likelihood / len(y)


choice(
    "training_against_test",
    "A",
    B="No other coefficients do better on the training set. That does not stop another set from being easier.",
    C="That would hold for the true coefficients. The fitted ones have seen one of the sets.",
    D="We compare per trial, and surprising trials are as common in a small set as in a large one.",
)


@exercise(
    ([5.0, 6.0, 7.0, 8.0], 2),
    random=lambda rng: (rng.normal(size=rng.integers(6, 12)), int(rng.integers(1, 6))),
    mistakes={
        "The first column is the signal one bin earlier, and not the present bin.": lambda signal, n_lags: (
            np.column_stack([signal, design_matrix(signal, n_lags)[:, :-1]])
        ),
        "The end of the signal has wrapped round to the start. Use zeros there.": lambda signal, n_lags: (
            np.column_stack([np.roll(signal, lag + 1) for lag in range(n_lags)])
        ),
        "Your columns are in reverse order. The shortest lag comes first.": lambda signal, n_lags: (
            design_matrix(signal, n_lags)[:, ::-1]
        ),
        "Your columns hold the future. Shift them the other way.": lambda signal, n_lags: design_matrix(
            signal[::-1], n_lags
        )[::-1],
    },
)
def design_matrix(signal: Array, n_lags: int) -> Array:
    X = np.zeros((len(signal), n_lags))
    for lag in range(1, n_lags + 1):
        X[lag:, lag - 1] = signal[:-lag]
    return X


@exercise(
    ([0.5, 0.1, 0.2], 0.25, [1.0, 0.0, 0.0]),
    random=lambda rng: (
        rng.uniform(0.05, 0.95, 7),
        rng.uniform(0.1, 0.6),
        np.append(1.0, rng.integers(0, 2, 6)),
    ),
    extreme=[([1.0, 0.0, 0.5], 0.5, [1.0, 0.0, 1.0])],
    hint="A certain and correct prediction gives 0 * log(0). Pick each bin's probability with np.where first.",
    mistakes={
        "Silent bins count too: each has probability 1 - p.": lambda p, constant, y: np.log2(p / constant)[
            y == 1
        ].mean(),
        "Divide by the number of spikes, not the number of bins.": lambda p, constant, y: (
            bits_per_spike(p, constant, y) * y.mean()
        ),
    },
)
def bits_per_spike(p: Array, constant: float, y: Array) -> float:
    model = np.log2(np.where(y == 1, p, 1 - p)).sum()
    baseline = np.log2(np.where(y == 1, constant, 1 - constant)).sum()
    return (model - baseline) / y.sum()
