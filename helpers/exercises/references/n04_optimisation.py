"""References for notebook 4."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy  # which loads scipy.optimize only when it is used

from helpers.exercises._kinds import Symbols, argument, choice, exercise, formula
from helpers.inputs import Array

BOWL = [[3.0, 1.0], [1.0, 2.0]]


def _parabola_slope(theta: float) -> float:
    """the function -2 (theta - 4)"""
    return -2 * (theta - 4)


def _wave_slope(theta: float) -> float:
    """the function cos(theta)"""
    return np.cos(theta)


def _one_peak(theta: Array) -> float:
    """the function -sum((theta - 3)^2)"""
    return -np.sum((np.asarray(theta) - 3) ** 2)


def _two_peaks(theta: Array) -> float:
    """a function with peaks where each parameter is -20 or 30"""
    at = np.asarray(theta)
    return -np.sum(np.minimum((at + 20) ** 2, (at - 30) ** 2)) - 2


def _curvature(rng: np.random.Generator, size: int) -> Array:
    root = rng.normal(size=(size, size))
    return root @ root.T / size + 0.3 * np.eye(size)


def _climb(rng: np.random.Generator) -> tuple[Any, ...]:
    size = int(rng.integers(2, 5))
    return _curvature(rng, size), *rng.normal(size=(2, size)), rng.uniform(0.05, 0.3), int(rng.integers(1, 8))


@exercise(
    (_parabola_slope, 0.0, 0.25, 3),
    (_parabola_slope, 5.0, 0.1, 1),
    random=lambda rng: (_wave_slope, rng.uniform(-3, 3), rng.uniform(0.1, 0.9), int(rng.integers(1, 8))),
    mistakes={
        "You are walking downhill. To climb, add the move.": lambda slope, start, rate, steps: ascent_path(
            slope, start, -rate, steps
        ),
        "The path should begin with the start itself.": lambda slope, start, rate, steps: ascent_path(
            slope, start, rate, steps
        )[1:],
        "The last position is missing. Write each position down after you move.": (
            lambda slope, start, rate, steps: ascent_path(slope, start, rate, steps)[:-1]
        ),
        "The start is there twice. Move first, and then write the position down.": (
            lambda slope, start, rate, steps: [start, *ascent_path(slope, start, rate, steps)[:-1]]
        ),
        "That is only the last position. Return the whole list.": lambda slope, start, rate, steps: (
            ascent_path(slope, start, rate, steps)[-1]
        ),
        "The slope changes as you move. Measure it again at theta, inside the loop.": (
            lambda slope, start, rate, steps: start + np.arange(steps + 1) * rate * slope(start)
        ),
    },
)
def ascent_path(slope: Callable[[float], float], start: float, learning_rate: float, steps: int) -> Array:
    theta = start
    path = [theta]
    for _ in range(steps):
        theta = theta + learning_rate * slope(theta)
        path.append(theta)
    return np.array(path)


@exercise(
    (_one_peak, [1.0]),
    (_one_peak, [1.0, 7.0]),
    random=lambda rng: (_two_peaks, rng.choice([-20, 30], 2) + rng.uniform(-2, 2, 2)),
    tolerance=1e-3,
    mistakes={
        "That searches for the lowest point of the log-likelihood. Turn it upside down first.": (
            lambda log_likelihood, start: scipy.optimize.minimize(log_likelihood, start).x
        ),
        "Turning a function upside down does not move it sideways. The place needs no minus sign.": (
            lambda log_likelihood, start: -find_peak(log_likelihood, start)
        ),
        "The minus sign belongs on the heights that minimize sees, not on the place that it finds.": (
            lambda log_likelihood, start: -scipy.optimize.minimize(log_likelihood, start).x
        ),
        "You never leave the start. Your new function must use its own argument, not start.": (
            lambda log_likelihood, start: start
        ),
        "That is a height. Return the place, which is the result's .x.": lambda log_likelihood, start: (
            -log_likelihood(find_peak(log_likelihood, start))
        ),
        "Begin the search at start. Another beginning can lead to another peak.": lambda log_likelihood, start: (
            find_peak(log_likelihood, 0 * start)
        ),
    },
)
def find_peak(log_likelihood: Callable[[Array], float], start: Array) -> Array:
    result = scipy.optimize.minimize(lambda theta: -log_likelihood(theta), start)
    return result.x


choice(
    "why_log_likelihood",
    "C",
    A="A likelihood is usually tiny, even at its peak. And this is no approximation: the peak does not move at all.",
    B="Our log-likelihood for the five readings has two peaks. Every peak of L is still there in its logarithm.",
    D="By the chain rule, the slope of log L is the slope of L divided by L. The two are zero together, but not equal.",
)

argument(
    "convex_has_no_traps",
    needs={"B": "", "F": "B", "A": "F", "D": "A"},
    false={
        "C": "exp(-theta) is convex and has no such point. A bowl with a flat bottom has many.",
        "E": "The slope is also zero at a peak, and at the local minimum in the left panel.",
    },
)


@exercise(
    (BOWL, [1.0, -1.0], [0.0, 2.0], 0.1, 1),
    (BOWL, [1.0, -1.0], [-2.0, 2.5], 0.3, 5),
    ([[2.0, 0.0, 0.0], [0.0, 1.0, 0.5], [0.0, 0.5, 1.0]], [0.0, 1.0, 2.0], [1.0, 1.0, 1.0], 0.2, 3),
    (BOWL, [1.0, -1.0], [4.0, 4.0], 0.1, 0),
    random=_climb,
    mistakes={
        "You are walking downhill. The gradient of the hill is -A @ (theta - c).": lambda A, c, x, rate, steps: (
            climb_quadratic(A, c, x, -rate, steps)
        ),
        "Check your brackets: A multiplies the whole of theta - c.": lambda A, c, x, rate, steps: (
            climb_quadratic(A, -np.linalg.solve(A, c) / rate, x, rate, steps)
        ),
        "You take one step too many.": lambda A, c, x, rate, steps: climb_quadratic(A, c, x, rate, steps + 1),
        "The gradient changes as theta moves. Compute it again inside the loop.": lambda A, c, x, rate, steps: (
            x - steps * rate * A @ (x - c)
        ),
        "You take only one step. Is your return line inside the loop?": lambda A, c, x, rate, steps: (
            climb_quadratic(A, c, x, rate, min(steps, 1))
        ),
    },
)
def climb_quadratic(A: Array, c: Array, start: Array, learning_rate: float, steps: int) -> Array:
    theta = start
    for _ in range(steps):
        gradient = -A @ (theta - c)
        theta = theta + learning_rate * gradient
    return theta


formula(
    "learning_rate_limit",
    {"factor": "1 - eta lambda", "limit": "2 / lambda"},
    Symbols(lambda rng: dict(zip(["eta", "lambda", "theta", "c"], rng.uniform(0.3, 3, 4)))),
    mistakes={
        "factor": {
            "That is the new error. Divide it by the old one.": "(1 - eta lambda) (theta - c)",
            "That is only the change. The old error is still there too.": "-eta lambda",
            "That is the share of the error that a step removes. How much is left?": "eta lambda",
            "That is for the first table's hill. Use lambda for the curvature.": "1 - 2 eta",
            "That is for the first table only. Give it in terms of eta and lambda.": "1/2",
            "The slope is -lambda (theta - c), with a minus sign.": "1 + eta lambda",
        },
        "limit": {"There the factor is 0. A larger rate overshoots, but can still close in.": "1 / lambda"},
    },
)


@exercise(
    ([[1.0, 0.0], [0.0, 4.0]],),
    (BOWL,),
    ([[9.0, 1.0, 0.0], [1.0, 2.0, 0.5], [0.0, 0.5, 1.0]],),
    random=lambda rng: (_curvature(rng, int(rng.integers(2, 5))),),
    mistakes={
        "That is the limit of stability, where the steepest error never shrinks.": lambda A: (
            2 / np.linalg.eigvalsh(A).max()
        ),
        "That is best for the steepest direction alone. The flattest would gain from a larger rate.": lambda A: (
            1 / np.linalg.eigvalsh(A).max()
        ),
        "Only the largest and the smallest eigenvalue matter, not all of them.": lambda A: 2 / np.trace(A),
        "The diagonal entries are the eigenvalues only if the rest of A is zero.": lambda A: (
            2 / (np.diag(A).min() + np.diag(A).max())
        ),
    },
)
def best_learning_rate(A: Array) -> float:
    eigenvalues = np.linalg.eigvalsh(A)
    return 2 / (eigenvalues.min() + eigenvalues.max())
