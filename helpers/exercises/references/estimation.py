"""References for notebooks 0 to 3."""

import math

import numpy as np

from helpers.estimation import poisson_ml
from helpers.exercises.marking import exercise
from helpers.inputs import Array

POSTERIOR = [1.0, 2.0, 4.0, 7.0, 10.0], [0.15, 0.27, 0.26, 0.21, 0.11]


@exercise(
    (0.5, 2, 1),
    (0.2, 1, 3),
    (0.9, 4, 0),
    mistakes={
        "Each tail has a probability too: 1 - p.": lambda p, heads, tails: p**heads,
        "That counts every order of the tosses. We want one particular sequence.": lambda p, heads, tails: (
            math.comb(heads + tails, heads) * sequence_probability(p, heads, tails)
        ),
    },
)
def sequence_probability(p: float, heads: int, tails: int) -> float:
    return math.prod([p] * heads + [1 - p] * tails)


@exercise(
    (*POSTERIOR, 1.0, 1.0),
    (*POSTERIOR, 3.0, 1.0),
    (*POSTERIOR, 1.0, 9.0),
    ([-3.0, 0.0, 0.5], [0.55, 0.4, 0.05], 4.0, 1.0),
    mistakes={
        "You have swapped the costs. If falling short is dear, the estimate should be high.": (
            lambda values, p, under, over: best_under_lopsided_cost(values, p, over, under)
        ),
        "That is the median, which is best only when the two costs are equal.": (
            lambda values, p, under, over: best_under_lopsided_cost(values, p, 1, 1)
        ),
    },
)
def best_under_lopsided_cost(values: Array, p: Array, under: float, over: float) -> float:
    error = values[:, None] - values
    return values[np.argmin(np.where(error > 0, over * error, -under * error) @ p)]


@exercise(([2, 0, 1], 0.5), ([3, 5, 4, 0], 0.2), ([7], 2.0), ([0, 0], 0.1))
def most_likely_rate(counts: Array, dt: float) -> float:
    return poisson_ml(counts, dt)


@exercise(
    ([2, 0, 1], 1.0, 2.0, 1.0),
    ([3, 5, 4, 0], 0.2, 3.0, 0.5),
    extreme=[([0, 0], 1.0, 0.5, 1.0)],
    hint="If the posterior falls from the start, its peak is at a rate of zero.",
    mistakes={
        "That is the posterior mean. The peak is a little lower.": lambda counts, dt, alpha, beta: (
            gamma_map_rate(counts, dt, alpha + 1, beta)
        ),
        "The total time is the number of trials times dt.": lambda counts, dt, alpha, beta: gamma_map_rate(
            counts, 1, alpha, beta
        ),
    },
)
def gamma_map_rate(counts: Array, dt: float, alpha: float, beta: float) -> float:
    # The prior acts like alpha - 1 more spikes in beta more seconds.
    slope_times_rate = np.polynomial.Polynomial([counts.sum() + alpha - 1, -len(counts) * dt - beta])
    return float(slope_times_rate.roots().clip(min=0)[0])


@exercise(
    ([19, 40, 42, 60],),
    ([7],),
    ([88, 3, 51],),
    mistakes={
        "That is the maximum-likelihood estimate, which is too low on average.": np.max,
        "That is unbiased, but noisier than it need be. Use the largest serial number.": lambda x: (
            2 * x.mean() - 1
        ),
    },
)
def unbiased_tank_count(serials: Array) -> float:
    gaps = np.diff(np.sort(serials), prepend=0) - 1
    return serials.max() + gaps.mean()
