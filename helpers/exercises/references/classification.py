"""References for notebooks 4 to 8."""

import numpy as np
from scipy import linalg, special

from helpers import likelihoods
from helpers.exercises.marking import exercise
from helpers.inputs import Array

BOWL = [[3.0, 1.0], [1.0, 2.0]]
POINTS = [[1.0, 2.0], [-1.0, 0.5], [0.5, -1.0]]


@exercise(
    (BOWL, [1.0, -1.0], [0.0, 2.0], 0.1, 1),
    (BOWL, [1.0, -1.0], [-2.0, 2.5], 0.3, 5),
    ([[2.0, 0.0, 0.0], [0.0, 1.0, 0.5], [0.0, 0.5, 1.0]], [0.0, 1.0, 2.0], [1.0, 1.0, 1.0], 0.2, 3),
    (BOWL, [1.0, -1.0], [4.0, 4.0], 0.1, 0),
    mistakes={
        "You are walking downhill. The gradient of the hill is -A @ (theta - c).": lambda A, c, x, rate, steps: (
            climb_quadratic(A, c, x, -rate, steps)
        ),
        "You take one step too many.": lambda A, c, x, rate, steps: climb_quadratic(A, c, x, rate, steps + 1),
        "The gradient changes as theta moves. Compute it again inside the loop.": lambda A, c, x, rate, steps: (
            x - steps * rate * A @ (x - c)
        ),
    },
)
def climb_quadratic(A: Array, c: Array, start: Array, learning_rate: float, steps: int) -> Array:
    return c + np.linalg.matrix_power(np.eye(len(c)) - learning_rate * A, steps) @ (start - c)


@exercise(
    ([[1.0, 0.0], [0.0, 4.0]],),
    (BOWL,),
    ([[9.0, 1.0, 0.0], [1.0, 2.0, 0.5], [0.0, 0.5, 1.0]],),
    mistakes={
        "That is the limit of stability, where the steepest error never shrinks.": lambda A: (
            2 / linalg.norm(A, 2)
        ),
        "Only the largest and the smallest eigenvalue matter, not all of them.": lambda A: 2 / np.trace(A),
    },
)
def best_learning_rate(A: Array) -> float:
    return float(2 / (linalg.norm(A, 2) + linalg.norm(A, -2)))


@exercise(
    ([1.0, 2.0, -1.0], POINTS, [1.0, -1.0, 1.0]),
    ([-3.0, 2.0, 0.5], POINTS, [-1.0, -1.0, 1.0]),
    ([0.0, 0.0, 0.0], POINTS, [1.0, 1.0, -1.0]),
    ([-0.5, 1.0], [[0.5], [2.0], [-1.0], [3.0]], [1.0, 1.0, 1.0, -1.0]),
    mistakes={
        "A margin of exactly zero must count as an error, or coefficients of zero would look perfect.": (
            lambda coef, x, s: np.mean(s * (coef[0] + x @ coef[1:]) < 0)
        ),
        "The intercept, coef[0], is missing from the score.": lambda coef, x, s: np.mean(
            s * (x @ coef[1:]) <= 0
        ),
        "That is the share of points that are right.": lambda coef, x, s: 1 - training_error(coef, x, s),
    },
)
def training_error(coef: Array, x: Array, s: Array) -> float:
    return float(np.mean(np.sign(likelihoods.with_ones(x) @ coef) != s))


@exercise(
    ([0.0, 1.0, 0.0], [1.0, 0.0], [-1.0, 0.0]),
    ([0.5, 3.0, -4.0], [2.0, -1.0], [0.0, 0.5]),
    ([-1.0, 0.2, 0.1], [0.0, 3.0], [1.0, 1.0]),
    mistakes={
        "The score's standard deviation is the length of w, not 1.": lambda coef, plus, minus: special.ndtr(
            [-coef[0] - coef[1:] @ plus, coef[0] + coef[1:] @ minus]
        ).mean(),
        "That is the error of one class. Average the two.": lambda coef, plus, minus: special.ndtr(
            -(coef[0] + coef[1:] @ plus) / linalg.norm(coef[1:])
        ),
        "That is the chance of being right.": lambda *given: 1 - exact_error(*given),
    },
)
def exact_error(coef: Array, centre_plus: Array, centre_minus: Array) -> float:
    distances = likelihoods.with_ones([centre_plus, centre_minus]) @ coef * [1, -1] / linalg.norm(coef[1:])
    return float(special.erfc(distances / np.sqrt(2)).sum() / 4)


SIGNED_CASE = [0.5, -1.0], [[1.0, 2.0], [1.0, -1.0], [1.0, 0.5]], [1.0, -1.0, -1.0]


@exercise(
    SIGNED_CASE,
    ([0.0, 1.0, 2.0], [[1.0, 0.0, 1.0], [1.0, 2.0, -1.0]], [-1.0, 1.0]),
    extreme=[([0.0, 500.0], *SIGNED_CASE[1:])],
    hint="exp(m) / (1 + exp(m)) becomes inf / inf. scipy.special.expit is a safe sigmoid.",
    mistakes={
        "The labels here are -1 and +1. The form y - sigmoid(a) needs 0 and 1.": lambda coef, X, s: (
            X.T @ (s - special.expit(X @ coef))
        ),
        "Each row is weighted by the probability of the wrong label, sigmoid(-margin).": lambda coef, X, s: (
            X.T @ (s * special.expit(s * (X @ coef)))
        ),
    },
)
def logistic_gradient(coef: Array, X: Array, s: Array) -> Array:
    return likelihoods.logit(coef, X, s).gradient


@exercise(
    (SIGNED_CASE[1],),
    ([[1.0, 0.0, 3.0], [1.0, 2.0, -1.0], [1.0, 5.0, 1.0], [1.0, -2.0, 0.0]],),
    mistakes={
        "The sigmoid's slope is at most 1/4, which makes the hill four times flatter.": lambda X: (
            2 / linalg.norm(X, 2) ** 2
        )
    },
)
def safe_rate_limit(X: Array) -> float:
    return float(8 / linalg.norm(X, 2) ** 2)


@exercise(
    ([0.5, 1.0, -1.0], POINTS, [1.0, 0.0, 1.0]),
    ([-1.0, 2.0], [[0.0], [1.0], [-2.0], [3.0]], [0.0, 1.0, 1.0, 1.0]),
    extreme=[([0.0, 1000.0, 0.0], POINTS, [0.0, 1.0, 1.0])],
    hint="Use np.logaddexp(0, a) in place of log(1 + exp(a)), and never take the log of a probability.",
    mistakes={
        "The bias comes first in coef, not last.": lambda coef, x, y: negative_log_likelihood(
            np.roll(coef, 1), x, y
        ),
        "You left the bias out of the score.": lambda coef, x, y: -likelihoods.logit(coef[1:], x, y).value,
    },
)
def negative_log_likelihood(coef: Array, x: Array, y: Array) -> float:
    return -likelihoods.logit(coef, likelihoods.with_ones(x), y).value


@exercise(
    ([0.5, 0.1, 0.2], 0.25, [1.0, 0.0, 0.0]),
    ([0.8, 0.3, 0.05, 0.4, 0.1], 0.1, [1.0, 1.0, 0.0, 0.0, 0.0]),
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
    def nats(q: Array | float) -> float:
        return np.sum(special.xlogy(y, q) + special.xlogy(1 - y, 1 - q))

    return (nats(p) - nats(constant)) / np.log(2) / y.sum()


@exercise(
    (-4.0, [0.0, 0.0], 1.0),
    (-4.0, [2.0, -1.0], 3.0),
    (1.0, [0.5, 3.0], -2.0),
    mistakes={
        "That is the square of the radius.": lambda b, w, v: boundary_radius(b, w, v) ** 2,
        "The linear terms move the centre, and change the radius too.": lambda b, w, v: np.sqrt(-b / v),
    },
)
def boundary_radius(b: float, w: Array, v: float) -> float:
    # The line through the origin along w crosses the circle at the two ends of a diameter.
    return float(np.ptp(np.roots([v, float(linalg.norm(w)), b])) / 2)


@exercise(
    ([0.9, 0.6, 0.3, 0.7, 0.1], [1, 1, 1, 0, 0], 0.5),
    ([0.2, 0.4, 0.4, 0.8, 0.1, 0.3], [1, 1, 0, 1, 0, 0], 0.4),
    mistakes={
        "Divide hits by the number of spikes and false alarms by the number of silences, not by n.": (
            lambda p, y, threshold: hit_and_false_alarm_rates(p, y, threshold) * [y.mean(), 1 - y.mean()]
        ),
        "Return the hit rate first.": lambda *given: hit_and_false_alarm_rates(*given)[::-1],
        "A probability equal to the threshold counts as a predicted spike.": lambda p, y, threshold: (
            hit_and_false_alarm_rates(p, y, threshold + 1e-9)
        ),
    },
)
def hit_and_false_alarm_rates(p: Array, y: Array, threshold: float) -> Array:
    return (np.bincount(y, p >= threshold) / np.bincount(y))[::-1]
