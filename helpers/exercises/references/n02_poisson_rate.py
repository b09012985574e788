"""References for notebook 2."""

from typing import Any

import numpy as np

from helpers.exercises._kinds import Each, Symbols, derivation, exercise, formula
from helpers.inputs import Array


@Symbols
def trials(rng: np.random.Generator) -> dict[str, Any]:
    counts = rng.integers(1, 6, rng.integers(3, 7))
    given = {"r": rng.uniform(0.5, 4), "k": Each(counts), "dt": rng.uniform(0.3, 2), "n": len(counts)}
    return given | {"S": "sum(k)", "T": "n dt", "r_hat": "S / T"}


def _experiment(rng: np.random.Generator) -> tuple[Array, float]:
    return rng.poisson(rng.uniform(0.3, 4), rng.integers(1, 9)), rng.uniform(0.1, 3)


derivation(
    "poisson_log_likelihood",
    [
        "log(prod(P))",
        "sum(k log(r dt) - r dt - log(k!))",
        "S log(r) - n dt r",
        "S log(r) - T r",
    ],
    Symbols(lambda rng: trials.draw(rng) | {"P": "exp(-r dt) (r dt)^k / k!"}),
    constant_in="r",
    without="sum prod k P",
    mistakes={
        "A term that is the same on every trial is counted n times by the sum.": "S log(r) - r dt",
        "That is the likelihood itself. Take its logarithm.": "exp(-r T) (r dt)^S / prod(k!)",
    },
)


@exercise(
    ([2, 0, 1], 0.5),
    ([0, 0], 0.1),
    random=_experiment,
    mistakes={"That is the mean count per trial. A rate is per second.": lambda counts, dt: counts.mean()},
)
def most_likely_rate(counts: Array, dt: float) -> float:
    total_time = len(counts) * dt
    return counts.sum() / total_time


@exercise(
    ([1.0, 2.0, 4.0], [2, 0, 1], 0.5),
    random=lambda rng: (np.linspace(0.2, rng.uniform(2, 6), 6), *_experiment(rng)),
    extreme=[([19.0, 20.0, 21.0], np.full(400, 20), 1.0)],
    hint="The likelihood is out of a computer's range. Subtract the largest log-likelihood before you take exp.",
    mistakes={
        "You have scaled the log-likelihood. Take its exponential first.": lambda rates, counts, dt: (
            (logs := counts.sum() * np.log(rates) - len(counts) * dt * rates) / logs.sum()
        ),
        "The total time is the number of trials times dt.": lambda rates, counts, dt: rate_curve(
            rates, counts, dt / len(counts)
        ),
        "That has area 1. Here the values themselves should sum to 1.": lambda rates, counts, dt: (
            rate_curve(rates, counts, dt) / (rates[1] - rates[0])
        ),
    },
)
def rate_curve(rates: Array, counts: Array, dt: float) -> Array:
    log_likelihood = counts.sum() * np.log(rates) - len(counts) * dt * rates
    likelihood = np.exp(log_likelihood - log_likelihood.max())
    return likelihood / likelihood.sum()


formula(
    "gaussian_information",
    "1 / sigma^2",
    Symbols(lambda rng: dict(zip(["A", "r", "r_hat", "sigma"], rng.uniform(0.5, 3, 4)))),
    mistakes={
        "That is the curvature of the likelihood itself. Take the logarithm first.": "A / sigma^2",
        "That is minus the slope. Differentiate once more.": "(r - r_hat) / sigma^2",
        "Differentiating the square brings down a 2.": "1 / (2 sigma^2)",
    },
)

formula(
    "standard_error_from_information",
    "1 / sqrt(J)",
    Symbols(lambda rng: {"J": rng.uniform(0.2, 5)}),
    mistakes={
        "That is the square of the width.": "1 / J",
        "A sharper peak has a larger J, and is narrower.": "sqrt(J)",
        "J has the width squared in it, so undo that with a square root.": "1 / J^2",
    },
)
formula(
    "poisson_information",
    "n dt / r_hat",
    trials,
    without="S k",
    mistakes={
        "That is the curvature at any rate. Put in the estimate, r_hat.": "S / r^2",
        "The curvature has the total count S on top, and S is r_hat times the total time.": "n dt / r_hat^2",
        "That is one trial's share. J is for all n of them.": "dt / r_hat",
    },
)

formula(
    "poisson_fisher_information",
    {"about_rate": "dt^2 / mu", "about_log_rate": "mu"},
    Symbols(lambda rng: {"mu": rng.uniform(0.3, 5), "dt": rng.uniform(0.2, 3), "r": "mu / dt"}),
    mistakes={
        "about_rate": {"That is the information about mu itself. The rate is mu / dt.": "1 / mu"},
        "about_log_rate": {
            "The chain rule gives a factor r for each of the two derivatives.": "dt",
            "Change the parameter before you differentiate, not afterwards.": "log(dt^2 / mu)",
            "Differentiate with respect to u. Do not just put u in place of r.": "dt / log(mu / dt)",
        },
    },
)

formula(
    "lognormal_pull",
    {"pull": "(1 + (log(r) - m) / s^2) / T", "zero_at": "exp(m - s^2)"},
    Symbols(lambda rng: dict(zip(["r", "m", "s", "T"], rng.uniform(0.4, 3, 4)))),
    mistakes={
        "pull": {"The prior's factor 1 / r has a logarithm too.": "(log(r) - m) / (s^2 T)"},
        "zero_at": {"That is the prior's median. Its factor 1 / r moves the peak.": "exp(m)"},
    },
)


@exercise(
    ([2, 0, 1], 0.5, 2.0, 1.5),
    random=lambda rng: (*_experiment(rng), rng.uniform(1, 5), rng.uniform(0.2, 3)),
    extreme=[([0, 0], 1.0, 0.5, 1.0), ([1, 0], 1.0, 0.25, 1.0)],
    hint="If the posterior falls from the start, and only then, its peak is at a rate of zero.",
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
    spikes = counts.sum() + alpha - 1
    time = len(counts) * dt + beta
    return max(spikes, 0) / time
