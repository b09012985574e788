"""References for notebook 10."""

import numpy as np

from helpers.exercises._kinds import Symbols, choice, exercise, formula
from helpers.inputs import Array

choice(
    "offset_stalls_ascent",
    "D",
    A="The climb starts with coefficients of zero. Every score is then zero, where the sigmoid is at its steepest.",
    B="The log-likelihood is concave whatever the features are, so it has no second peak.",
    C="A computer keeps about 16 digits, and these points already differ in the sixth.",
)

formula(
    "decimals_for_a_weight",
    "log10(x / (2 epsilon))",
    Symbols(lambda rng: {"x": rng.uniform(10, 1000), "epsilon": rng.uniform(0.01, 0.5), "eps": "epsilon"}),
    mistakes={
        "Rounding moves a number by at most half of its last decimal.": "log10(x / epsilon)",
        "Decimals are powers of ten, so use log10. Plain log is the natural logarithm.": "log(x / (2 epsilon))",
        "That is for the intercept. The weight's error is multiplied by x.": "log10(1 / (2 epsilon))",
        "Half of the last decimal is a smaller error, so the 2 goes underneath.": "log10(2 x / epsilon)",
        "x / 2 epsilon is read as (x / 2) epsilon. Put brackets round the whole denominator.": (
            "log10(x / 2 epsilon)"
        ),
        "That is 10^k. Take its logarithm.": "x / (2 epsilon)",
    },
)


def _standardised_fit(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    d = int(rng.integers(1, 5))
    return rng.normal(size=d + 1), rng.normal(0, 5, d), rng.uniform(0.2, 5, d)


@exercise(
    ([0.5, 2.0], [10.0], [4.0]),
    ([1.0, -1.0, 3.0], [2.0, -5.0], [0.5, 10.0]),
    random=_standardised_fit,
    mistakes={
        "The weights are right. The intercept must also absorb the means.": lambda gamma, mean, sd: (
            gamma / np.append(1, sd)
        ),
        "The intercept's correction uses the new weights, after dividing by sd.": lambda gamma, mean, sd: (
            in_original_units(gamma, mean * sd, sd)
        ),
        "Subtracting a mean lowers the score, so the intercept's correction has the other sign.": (
            lambda gamma, mean, sd: in_original_units(gamma, -mean, sd)
        ),
        "That turns z back into x. A coefficient changes the other way: it is divided by sd.": (
            lambda gamma, mean, sd: np.append(gamma[0], gamma[1:] * sd + mean)
        ),
    },
)
def in_original_units(gamma: Array, mean: Array, sd: Array) -> Array:
    weights = gamma[1:] / sd
    intercept = gamma[0] - weights @ mean
    return np.append(intercept, weights)


def _weighted_rows(rng: np.random.Generator) -> tuple[Array, Array]:
    n = int(rng.integers(3, 8))
    return rng.normal(2, 3, (n, int(rng.integers(1, 4)))), rng.uniform(0.01, 1, n)


def _spread_about(x: Array, weights: Array, centre: Array) -> Array:
    return np.sqrt(np.average((x - centre) ** 2, axis=0, weights=weights))


@exercise(
    ([[0.0, 1.0], [4.0, 3.0], [100.0, 8.0]], [3.0, 1.0, 0.0]),
    random=_weighted_rows,
    extreme=[([[1.9e9], [1.9e9 + 1], [1.9e9 + 3]], [0.25, 0.5, 0.25])],
    hint="These rows are 1.9e9 plus 0, 1 and 3. Subtract the mean before you square: "
    "squares of huge numbers have lost the digits that you need.",
    mistakes={
        "The means are right. The SD needs the weights too.": lambda x, v: (v @ x / v.sum(), x.std(axis=0)),
        "Square the distances before you average them, and take the root afterwards.": lambda x, v: (
            v @ x / v.sum(),
            v @ abs(x - v @ x / v.sum()) / v.sum(),
        ),
        "Measure the distances from the weighted mean, not from the plain one.": lambda x, v: (
            v @ x / v.sum(),
            _spread_about(x, v, x.mean(axis=0)),
        ),
        "The weights need not total 1, so divide by their sum.": lambda x, v: (
            v @ x,
            np.sqrt(v @ (x - v @ x) ** 2),
        ),
        "The means are right. Divide by the sum of the weights for the SD as well.": lambda x, v: (
            v @ x / v.sum(),
            np.sqrt(v @ (x - v @ x / v.sum()) ** 2),
        ),
        "The means are right. For the SD too, divide by the total weight, not by the number of rows.": (
            lambda x, v: (v @ x / v.sum(), np.sqrt(v @ (x - v @ x / v.sum()) ** 2 / len(x)))
        ),
        "Divide by the sum of the weights, not by the number of rows.": lambda x, v: (
            v @ x / len(x),
            np.sqrt(v @ (x - v @ x / len(x)) ** 2 / len(x)),
        ),
    },
)
def weighted_mean_and_sd(x: Array, weights: Array) -> tuple[Array, Array]:
    shares = weights / weights.sum()
    mean = shares @ x
    variance = shares @ (x - mean) ** 2
    return mean, np.sqrt(variance)


def _height(margins: Array) -> float:
    return -np.logaddexp(0, -margins).sum()


def _uphill_step(rng: np.random.Generator) -> tuple[Array, Array]:
    margins, change = rng.normal(0, 2, 4), rng.normal(size=4) * 10 ** rng.uniform(0, 2)
    return margins, change * np.sign(change @ (1 / (1 + np.exp(margins))))


@exercise(
    ([0.0, 5.0], [2.0, -1.0]),
    ([0.0, 5.0], [2.0, -8.0]),
    ([0.0, 5.0], [2.0, -30.0]),
    random=_uphill_step,
    extreme=[([0.0, 0.0], [1e-12, -2e-12]), ([0.0, 50.0], [2.0, -1e9])],
    hint="Allow the height to fall by 1e-10, and keep halving for as long as it takes.",
    mistakes={
        "One halving may not be enough. Use a loop.": lambda *step: max(uphill_fraction(*step), 0.5),
        "Try the whole step first, before any halving.": lambda *step: min(uphill_fraction(*step), 0.5),
        "That is halved once too often. Return the fraction that passed.": lambda *step: (
            uphill_fraction(*step) / 2
        ),
        "That is the shortened change. Return the fraction itself.": lambda margins, change: (
            uphill_fraction(margins, change) * change
        ),
    },
)
def uphill_fraction(margins: Array, change: Array) -> float:
    fraction, old_height = 1.0, _height(margins)
    for _ in range(200):
        new_height = _height(margins + fraction * change)
        if new_height >= old_height - 1e-10:
            break
        fraction /= 2
    return fraction
