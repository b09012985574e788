"""References for notebook 21."""

from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.exercises._kinds import Each, Symbols, derivation, exercise, formula
from helpers.inputs import Array

Fire = Callable[[float], float]


def _counts(rng: np.random.Generator) -> tuple[Array, Array]:
    """A design matrix, with its column of ones, and counts of which some are 0 and some are above 1."""
    n, d = rng.integers(7, 11), rng.integers(1, 4)
    return np.column_stack([np.ones(n), rng.normal(0, 0.7, (n, d))]), rng.permutation(np.arange(n) % 4)


@exercise(
    ([[1.0, 0.0], [5.0, 5.0], [4.0, 3.0], [2.0, 6.0]], [1, 0, 2, 0]),
    random=lambda rng: (
        rng.normal(size=(6, rng.integers(2, 5))),
        rng.permutation(6) // 2 * rng.integers(1, 3),
    ),
    mistakes={
        "A bin with two spikes counts twice.": lambda rows, counts: rows[counts > 0].mean(axis=0),
        "That leaves out the bins with more than one spike.": lambda rows, counts: rows[counts == 1].mean(
            axis=0
        ),
        "rows[counts] reads the counts as row numbers. Use them as weights.": lambda rows, counts: rows[
            counts
        ].mean(axis=0),
        "Divide by the number of spikes, and not of bins.": lambda rows, counts: counts @ rows / len(counts),
        "Divide by the number of spikes, and not of bins that hold any.": lambda rows, counts: (
            counts @ rows / np.sum(counts > 0)
        ),
    },
)
def spike_triggered_average(rows: Array, counts: Array) -> Array:
    weighted_sum = counts @ rows
    return weighted_sum / counts.sum()


@Symbols
def one_coefficient(rng: np.random.Generator) -> dict[str, Any]:
    """``c`` is the rest of each score."""
    drawn = {"y": Each(rng.permutation(5)), "x": Each(rng.normal(size=5)), "beta_j": rng.normal(0, 0.6)}
    return drawn | {"mu": "exp(a)", "a": "beta_j x + rest", "rest": Each(rng.normal(0, 0.6, 5))}


derivation(
    "poisson_glm_slope",
    ["diff(sum(y log(mu) - mu - log(y!)), beta_j)", "sum(y x - mu x)", "sum((y - mu) x)"],
    one_coefficient,
    mistakes={
        "That is the slope with respect to the score. The last link is the score's own slope.": "sum(y - mu)",
        "The mean is the exponential of the score, and its slope is a link in the chain too.": "sum((y / mu - 1) x)",
        "That is the slope with respect to mu. Follow the chain on, through the score to beta_j.": "sum(y / mu - 1)",
        "The chain rule gives the exponential a factor x too.": "sum(y x - mu)",
    },
)


@Symbols
def matrices(rng: np.random.Generator) -> dict[str, Any]:
    X, y = _counts(rng)
    return {"X": X, "y": y, "beta": rng.normal(0, 0.5, X.shape[1]), "mu": "exp(X beta)", "a": "X beta"}


formula(
    "poisson_glm_derivatives",
    {"gradient": "X^T (y - mu)", "hessian": "-X^T diag(mu) X"},
    matrices,
    mistakes={
        "hessian": {
            "Those are the logistic model's weights. What is the slope of an exponential?": "-X^T diag(mu (1 - mu)) X",
            "Each bin needs a weight: the slope of its mean with respect to its score.": "-X^T X",
            "The counts do not depend on beta, so they drop out.": "X^T diag(y - mu) X",
        }
    },
)


def _climb(rng: np.random.Generator) -> tuple[Array, Array, Array, int]:
    X, y = _counts(rng)
    return X, y, rng.normal(0.2, 0.2, len(X.T)), int(rng.integers(1, 4))


def _steps(step: Callable[[Array, Array, Array], Array]) -> Callable[..., Array]:
    """A climb that adds ``step(X, residuals, mu)`` each time."""

    def climb(X: Array, y: Array, start: Array, steps: int) -> Array:
        coef = start
        for _ in range(steps):
            mu = np.exp(X @ coef)
            coef = coef + step(X, y - mu, mu)
        return coef

    return climb


@exercise(
    ([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]], [1, 0, 3], [0.5, 0.0], 1),
    ([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]], [1, 0, 3], [0.5, 0.0], 2),
    random=_climb,
    mistakes={
        "That steps downhill. The Hessian has a minus sign, and so has the update.": _steps(
            lambda X, residuals, mu: -np.linalg.solve((X.T * mu) @ X, X.T @ residuals)
        ),
        "The Hessian needs each bin's weight.": _steps(
            lambda X, residuals, mu: np.linalg.solve(X.T @ X, X.T @ residuals)
        ),
        "Those are the logistic model's weights, in the Hessian.": _steps(
            lambda X, residuals, mu: np.linalg.solve((X.T * mu * (1 - mu)) @ X, X.T @ residuals)
        ),
        "That adds the gradient itself. Newton's method first multiplies it by minus the inverse Hessian.": _steps(
            lambda X, residuals, mu: X.T @ residuals
        ),
        "Every step is the same as the first. Work out the means inside the loop.": lambda X, y, start, steps: (
            start + steps * (climb_poisson(X, y, start, 1) - start)
        ),
    },
)
def climb_poisson(X: Array, y: Array, start: Array, steps: int) -> Array:
    coef = start
    for _ in range(steps):
        mu = np.exp(X @ coef)
        gradient = X.T @ (y - mu)
        hessian = -(X.T * mu) @ X
        coef = coef - np.linalg.solve(hessian, gradient)
    return coef


def _rounded(mean: float) -> float:
    return np.round(mean)


def _any_spike(drive: Array, h: Array, fire: Fire) -> Array:
    score = np.append(drive, np.zeros(len(h)))
    for i in range(len(drive)):
        score[i + 1 : i + 1 + len(h)] += h * (fire(np.exp(score[i])) > 0)
    return np.array([fire(mean) for mean in np.exp(score[: len(drive)])])


@exercise(
    ([0.7, 2.1, 2.0, 1.5, 2.5], [-0.7, -0.2], _rounded),
    ([0.0, 0.5, 1.0, 1.0, 1.5, 0.2], [-1.0, 0.3, 0.1], _rounded),
    random=lambda rng: (
        rng.uniform(0, 3, rng.integers(6, 10)),
        -rng.uniform(0, 0.4, rng.integers(1, 5)),
        _rounded,
    ),
    mistakes={
        "The filter is back to front. h[0] goes with the latest count.": lambda drive, h, fire: simulate_glm(
            drive, h[::-1], fire
        ),
        "The history is missing. Each count must change the scores after it.": lambda drive, h, fire: (
            simulate_glm(drive, 0 * h, fire)
        ),
        "The filter is one bin early. h[0] is for the bin before, and not for this one.": lambda drive, h, fire: (
            simulate_glm(drive, h[1:], fire)
        ),
        "A bin with two spikes adds the filter twice.": _any_spike,
        "fire takes the mean count, which is the exponential of the score.": lambda drive, h, fire: (
            simulate_glm(drive, h, lambda mean: fire(np.log(mean)))
        ),
        "Those are the means. Pass each one to fire, and keep the count.": lambda drive, h, fire: (
            simulate_glm(drive, h, float)
        ),
    },
)
def simulate_glm(drive: Array, h: Array, fire: Fire) -> Array:
    counts = np.zeros(len(drive))
    for i in range(len(drive)):
        recent = counts[:i][::-1][: len(h)]
        score = drive[i] + recent @ h[: len(recent)]
        counts[i] = fire(np.exp(score))
    return counts


@exercise(
    ([0.5, 2.25], [0.2, 1.0, 0.4]),
    ([0.25, 1.5, 1.75, 3.5], [0.4, 2.0, 0.1, 1.0]),
    random=lambda rng: (np.sort(rng.uniform(0, 6, rng.integers(3, 6))), rng.uniform(0.1, 2, 6)),
    mistakes={
        "The clock is one bin ahead. It reads 0 at time 0, and mu[0] at time 1.": lambda times, mu: np.diff(
            np.interp(times, np.arange(len(mu)), np.cumsum(mu))
        ),
        "A spike comes part of the way through its bin, so only that part of the bin counts.": lambda times, mu: (
            rescaled_intervals(np.floor(times), mu)
        ),
        "That reads the clock at the end of each spike's bin. Read it at the spike itself.": lambda times, mu: (
            rescaled_intervals(np.floor(times) + 1, mu)
        ),
        "Those are the clock's readings. Return the differences between them.": lambda times, mu: (
            rescaled_intervals(np.append(0, times), mu).cumsum()
        ),
        "The clock needs a reading of 0 at time 0, in front of the running totals.": lambda times, mu: (
            np.diff(np.interp(times, np.arange(1, len(mu) + 1), np.cumsum(mu)))
        ),
        "That reads the means themselves. The clock is their running total.": lambda times, mu: np.diff(
            np.interp(times, np.arange(len(mu)), mu)
        ),
        "That uses the average rate. The clock's speed changes from bin to bin.": lambda times, mu: (
            np.diff(times) * mu.mean()
        ),
        "Leave out the wait for the first spike.": lambda times, mu: rescaled_intervals(
            np.append(0, times), mu
        ),
    },
)
def rescaled_intervals(times: Array, mu: Array) -> Array:
    at_edges = np.append(0, np.cumsum(mu))
    at_spikes = np.interp(times, np.arange(len(mu) + 1), at_edges)
    return np.diff(at_spikes)
