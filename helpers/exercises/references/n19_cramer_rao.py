"""References for notebook 19."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import scipy  # which loads scipy.optimize only when it is used

from helpers.exercises._kinds import Each, Symbols, exercise, formula
from helpers.inputs import Array

PREFERRED = np.linspace(0, 7, 8)
GRID, HILLS = [1.0, 2.5, 4.0], [[1.0, 0.3, 0.0], [0.3, 1.0, 0.3], [0.0, 0.3, 1.0]]


def _hills(stimuli: Any) -> Array:
    return np.exp(-(np.subtract.outer(stimuli, PREFERRED) ** 2) / 2)


def _grid_search(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    grid = np.sort(rng.uniform(0, 7, 5))
    return _hills(rng.uniform(0, 7, 2)).sum(axis=0) + rng.normal(0, 0.5, len(PREFERRED)), grid, _hills(grid)


def _judged_by(error: Callable[[Array, Array, Array], float]) -> Callable[[Array, Array, Array], Array]:
    """The grid search with another error, which is a function of the response and the two hills."""

    def search(response: Array, grid: Array, hills: Array) -> Array:
        pairs = product(range(len(grid)), repeat=2)
        return np.sort(grid[list(min(pairs, key=lambda pair: error(response, *hills[list(pair)])))])

    return search


def _apart(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """A search whose best points differ, so that only the extreme cases need a point paired with itself."""
    return next(case for case in iter(lambda: _grid_search(rng), None) if np.ptp(best_grid_pair(*case)))


@exercise(
    ([1.1, 0.5, 0.9], GRID, HILLS),
    ([0.1, 1.4, 1.2], GRID, HILLS),
    random=_apart,
    extreme=[(np.multiply(2, row), GRID, HILLS) for row in HILLS],
    hint="The two stimuli may be equal, so pair each grid point with itself too.",
    mistakes={
        "Those are places in the grid. Return the stimuli themselves.": lambda response, grid, hills: (
            np.searchsorted(grid, best_grid_pair(response, grid, hills))
        ),
        "Square each neuron's error before you add them up.": _judged_by(
            lambda r, a, b: np.sum(r - a - b) ** 2
        ),
        "Gaussian noise calls for the squared error, not the absolute error.": _judged_by(
            lambda r, a, b: np.abs(r - a - b).sum()
        ),
        "Subtract both hills from the response.": _judged_by(lambda r, a, b: np.sum((r - a + b) ** 2)),
        "Put the smaller stimulus first.": lambda *given: best_grid_pair(*given)[::-1],
        "That is the last pair tried. Update the least error, and its pair, only when you do better.": (
            lambda response, grid, hills: grid[[-1, -1]]
        ),
    },
)
def best_grid_pair(response: Array, grid: Array, hills: Array) -> Array:
    least = np.inf
    for i in range(len(grid)):
        for j in range(i, len(grid)):
            error = np.sum((response - hills[i] - hills[j]) ** 2)
            if error < least:
                least, pair = error, [grid[i], grid[j]]
    return np.array(pair)


def _with_narrow_hills(response: Array, start: Array, preferred: Array) -> Array:
    def squared_error(theta: Array) -> float:
        return np.sum((response - np.exp(-((theta[:, None] - preferred) ** 2)).sum(axis=0)) ** 2)

    return np.sort(scipy.optimize.minimize(squared_error, start + np.array([-0.01, 0.01])).x)


def _near_valley(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    truth = rng.uniform([1.5, 4], [2.5, 5.5])
    response = _hills(truth).sum(axis=0) + rng.normal(0, 0.1, len(PREFERRED))
    return response, rng.permutation(truth) + rng.uniform(-0.2, 0.2, 2), PREFERRED


@exercise(
    ([0.1, 0.5, 1.0, 0.9, 0.9, 0.9, 0.4, 0.1], [2.0, 5.0], PREFERRED),
    random=_near_valley,
    extreme=[(_hills([2.5, 4.5]).sum(axis=0).round(2), [3.5, 3.5], PREFERRED)],
    hint="This start is on the diagonal. Nudge its two stimuli apart before you search.",
    tolerance=2e-4,  # any of scipy's optimisers gets this close
    mistakes={
        "The tuning curve's exponent is divided by 2.": _with_narrow_hills,
        "Sort the pair, with the smaller stimulus first.": lambda response, start, preferred: refine_pair(
            response, start, preferred
        )[np.argsort(start)],
    },
)
def refine_pair(response: Array, start: Array, preferred: Array) -> Array:
    def squared_error(theta: Array) -> float:
        mean = np.exp(-((theta[0] - preferred) ** 2) / 2) + np.exp(-((theta[1] - preferred) ** 2) / 2)
        return np.sum((response - mean) ** 2)

    nudged = start + np.array([-0.01, 0.01])
    return np.sort(scipy.optimize.minimize(squared_error, nudged).x)


@exercise(
    (100.0, 0.5),
    (434.0, -0.4),
    (2.0, 0.0),
    random=lambda rng: (rng.uniform(0.5, 20), rng.uniform(-0.45, 0.95)),
    mistakes={
        "That would hold if the other stimulus were known. Invert the matrix, not its entry.": lambda J0, c: (
            1 / J0
        ),
        "That is 1 over the determinant. The entry on top has a J0 too.": lambda J0, c: (
            1 / (J0**2 * (1 - c**2))
        ),
        "Inverting J inverts J0 too: more information means less variance.": lambda J0, c: J0 / (1 - c**2),
        "That is the off-diagonal entry, the covariance.": lambda J0, c: -c / (J0 * (1 - c**2)),
    },
)
def smallest_variance(J0: float, c: float) -> float:
    determinant = J0**2 * (1 - c**2)
    return J0 / determinant


@exercise(
    ([[0.0, 1.0], [1.0, 3.0], [2.0, 2.0], [5.0, 6.0]],),
    random=lambda rng: (rng.normal([-1, 2], 1, (rng.integers(3, 8), 2)),),
    mistakes={
        "Divide by one less than the number of trials.": lambda pairs: np.cov(pairs.T, bias=True),
        "Subtract each column's mean first.": lambda pairs: pairs.T @ pairs / (len(pairs) - 1),
        "np.cov takes each row as a variable, so give it pairs.T.": lambda pairs: np.cov(pairs),
        "That is the correlation. Leave it unscaled.": lambda pairs: np.corrcoef(pairs.T),
    },
)
def covariance_of_pairs(pairs: Array) -> Array:
    centred = pairs - pairs.mean(axis=0)
    return centred.T @ centred / (len(pairs) - 1)


@Symbols
def at_the_midpoint(rng: np.random.Generator) -> dict[str, Any]:
    curves = {name: Each(rng.uniform(0.2, 2, 4), index="a") for name in ("f", "df", "ddf")}
    return {**curves, "sigma": rng.uniform(0.2, 0.8), "h": "ddf / 4"}


formula(
    "information_about_square",
    {"h": "ddf / 4", "J_q": "sum(ddf^2) / (16 sigma^2)"},
    at_the_midpoint,
    without={"h": "h"},
    mistakes={
        "h": {
            "That is one hill's share. There are two.": "ddf / 8",
            "Each stimulus is only Delta / 2 from zero.": "ddf",
            "The Taylor series has a half in front of its second derivative.": "ddf / 2",
        },
        "J_q": {
            "Square the whole slope, with its numerical factor.": "sum(ddf^2) / (4 sigma^2)",
            "That is the information about one stimulus. Use the slope with respect to q.": "sum(df^2) / sigma^2",
        },
    },
)


@Symbols
def two_directions(rng: np.random.Generator) -> dict[str, Any]:
    drawn = {"gamma": rng.uniform(0.2, 1.5), "J0": rng.uniform(1, 5), "c": rng.uniform(-0.4, 0.9)}
    return {**drawn, "J_m": "2 J0 (1 + c)", "J_Delta": "J0 (1 - c) / 2"}


formula(
    "bound_with_gain",
    {"least_variance": "1 / J_m + gamma^2 / (4 J_Delta)", "ratio": "(1 - c) / 2 + gamma^2 (1 + c) / 2"},
    two_directions,
    mistakes={
        "least_variance": {
            "Halving a quantity divides its variance by 4.": "1 / J_m + gamma^2 / (2 J_Delta)",
            "Variances add, even when the quantities are subtracted.": "1 / J_m - gamma^2 / (4 J_Delta)",
            "Only half of the separation is in theta 1.": "1 / J_m + gamma^2 / J_Delta",
        },
        "ratio": {
            "That is the separation's own ratio. The midpoint's share does not shrink with the gain.": "gamma^2",
            "You divided by 1 / J0. The unbiased bound from question 2 depends on c too.": (
                "(1 / (1 + c) + gamma^2 / (1 - c)) / 2"
            ),
            "The separation's term is twice too large. Halving a quantity divides its variance by 4.": (
                "(1 - c) / 2 + gamma^2 (1 + c)"
            ),
            "The separation's term is four times too large. Only half of the separation is in theta 1.": (
                "(1 - c) / 2 + 2 gamma^2 (1 + c)"
            ),
            "Check which bracket cancels in each term.": "(1 + c) / 2 + gamma^2 (1 - c) / 2",
        },
    },
)
