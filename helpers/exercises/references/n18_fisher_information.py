"""References for notebook 18."""

from typing import Any

import numpy as np

from helpers.exercises._kinds import Each, Symbols, choice, derivation, exercise, formula
from helpers.inputs import Array

SLOPES = "Information comes from the curves' slopes, not their heights."


@Symbols
def tuned_neurons(rng: np.random.Generator) -> dict[str, Any]:
    symbols: dict[str, Any] = {
        "r": Each(rng.uniform(0, 2, 4), index="a"),
        "g": "f1 + f2",
        "sigma": rng.uniform(0.4, 0.9),
        "phi": Each(rng.uniform(-2, 2, 4), index="a"),
    }
    for i in 1, 2:
        symbols |= {
            f"theta{i}": rng.choice([-1, 1]) * rng.uniform(0.3, 1.5),
            f"f{i}": f"exp(-(theta{i} - phi)^2 / 2)",
            f"df{i}": f"(phi - theta{i}) f{i}",
            f"ddf{i}": f"((phi - theta{i})^2 - 1) f{i}",
        }
    return symbols


@Symbols
def dense_population(rng: np.random.Generator) -> dict[str, Any]:
    return dict(zip(["rho", "A", "w", "sigma", "Delta"], rng.uniform(0.6, 2.5, 5)))


derivation(
    "population_curvature",
    [
        "diff(diff(-sum((r - g)^2) / (2 sigma^2), theta1), theta1)",
        "diff(sum((r - g) df1) / sigma^2, theta1)",
        "sum((r - g) ddf1 - df1^2) / sigma^2",
    ],
    tuned_neurons,
    mistakes={
        "The slope df1 depends on theta1 too, so use the product rule.": "-sum(df1^2) / sigma^2",
        "The mean response g depends on theta1 too, so use the product rule.": "sum((r - g) ddf1) / sigma^2",
    },
)

formula(
    "fisher_entries",
    {"J11": "sum(df1^2) / sigma^2", "J12": "sum(df1 df2) / sigma^2"},
    tuned_neurons,
    mistakes={
        "J11": {
            "That is for one trial. Average it over the noise in r.": "sum(df1^2 - (r - g) ddf1) / sigma^2",
            "Square each neuron's slope before you add them up.": "sum(df1)^2 / sigma^2",
            SLOPES: "sum(f1^2) / sigma^2",
        },
        "J12": {
            "The factor r - g depends on theta2, through g.": "0",
            "Multiply each neuron's own two slopes before you add them up.": "sum(df1) sum(df2) / sigma^2",
            SLOPES: "sum(f1 f2) / sigma^2",
        },
    },
)


def _population(rng: np.random.Generator) -> tuple[Array, float, float]:
    return np.sort(rng.uniform(-3, 3, rng.integers(3, 7))), rng.uniform(0.6, 2), rng.uniform(0.1, 0.8)


def _from_heights(stimuli: Array, preferred: Array, width: float, noise: float) -> Array:
    heights = np.exp(-((stimuli[:, None] - preferred) ** 2) / (2 * width**2))
    return heights @ heights.T / noise**2


@exercise(
    ([-0.5, 0.5], [-1.0, 0.0, 2.0], 1.0, 0.5),
    ([0.0, 2.0], [-2.0, -0.5, 1.0, 3.0], 1.5, 0.1),
    random=lambda rng: (rng.uniform(-2, 2, 2), *_population(rng)),
    mistakes={
        "Divide by the noise variance, which is noise squared.": lambda stimuli, preferred, width, noise: (
            fisher_matrix(stimuli, preferred, width, np.sqrt(noise))
        ),
        "Each slope has width squared under it, not width.": lambda stimuli, preferred, width, noise: (
            fisher_matrix(stimuli, preferred, width, noise) * width**2
        ),
        SLOPES: _from_heights,
        "The chain rule puts width squared under each slope.": lambda stimuli, preferred, width, noise: (
            fisher_matrix(stimuli, preferred, width, noise) * width**4
        ),
    },
)
def fisher_matrix(stimuli: Array, preferred: Array, width: float, noise: float) -> Array:
    offset = stimuli[:, None] - preferred
    heights = np.exp(-(offset**2) / (2 * width**2))
    slopes = -offset / width**2 * heights
    return slopes @ slopes.T / noise**2


formula(
    "dense_integrand",
    {"K": "A^2 exp(-Delta^2 / (4 w^2)) / (sigma^2 w^4)", "B": "Delta^2 / 4"},
    dense_population,
    mistakes={
        "K": {
            "Part of the exponent has no phi. That factor belongs in K.": "A^2 / (sigma^2 w^4)",
            "The term in J12 is divided by the noise variance.": "A^2 exp(-Delta^2 / (4 w^2)) / w^4",
            "Each of the two slopes has w^2 under it.": "A^2 exp(-Delta^2 / (4 w^2)) / (sigma^2 w^2)",
            "The squares add up to 2 phi^2 + Delta^2 / 2, and that is still to be divided by 2 w^2.": (
                "A^2 exp(-Delta^2 / (2 w^2)) / (sigma^2 w^4)"
            ),
        },
        "B": {"Each stimulus is only Delta / 2 from the origin.": "Delta^2"},
    },
)

formula(
    "dense_information",
    {"J0": "sqrt(pi) rho A^2 / (2 w sigma^2)", "c": "(1 - Delta^2 / (2 w^2)) exp(-Delta^2 / (4 w^2))"},
    dense_population,
    mistakes={
        "J0": {"The sum becomes the integral times the density, rho.": "sqrt(pi) A^2 / (2 w sigma^2)"},
        "c": {
            "The exponential is the one in K, which has 4 w^2 underneath.": (
                "(1 - Delta^2 / (2 w^2)) exp(-Delta^2 / (2 w^2))"
            ),
            "The term with B is missing.": "exp(-Delta^2 / (4 w^2))",
            "The exponential in K depends on Delta, so it does not cancel.": "1 - Delta^2 / (2 w^2)",
            "The two integrals differ by a factor of w^2 / 2, not w^2.": (
                "(1 - Delta^2 / (4 w^2)) exp(-Delta^2 / (4 w^2))"
            ),
        },
    },
)


def _uncentred(separations: Array, preferred: Array, width: float, noise: float) -> tuple[Array, ...]:
    return tuple(
        np.transpose([fisher_matrix(np.array([0, gap]), preferred, width, noise)[0] for gap in separations])
    )


@exercise(
    ([0.0, 1.0, 3.0], [-1.0, 0.0, 2.0], 1.0, 0.5),
    random=lambda rng: (rng.uniform(-4, 4, 3), *_population(rng)),
    mistakes={
        "Each stimulus is half the separation from zero.": lambda separations, *rest: entries_by_separation(
            2 * separations, *rest
        ),
        "That is J22. The first stimulus is at minus half the separation, and its entry is J[0, 0].": (
            lambda separations, *rest: entries_by_separation(-separations, *rest)
        ),
        "Centre the pair on zero. In a finite population, its place matters.": _uncentred,
    },
)
def entries_by_separation(
    separations: Array, preferred: Array, width: float, noise: float
) -> tuple[Array, Array]:
    diagonal, off_diagonal = [], []
    for gap in separations:
        J = fisher_matrix(np.array([-gap / 2, gap / 2]), preferred, width, noise)
        diagonal.append(J[0, 0])
        off_diagonal.append(J[0, 1])
    return np.array(diagonal), np.array(off_diagonal)


choice(
    "why_negative_entry",
    "D",
    A="The two responses simply add, with no competition. And J12 is highest where the stimuli share most neurons.",
    B="In this model every neuron's noise is independent of every other's.",
    C="The size of a response is not in your formula for J12. Look at what is, and at its sign.",
)

formula(
    "off_diagonal_landmarks",
    {"zero_at": "sqrt(2) w", "lowest_at": "sqrt(6) w"},
    Symbols(lambda rng: {"w": rng.uniform(0.5, 3)}),
    mistakes={
        "zero_at": {
            "That is each stimulus's distance from the midpoint.": "w / sqrt(2)",
            "It is the bracket in c that is zero, and its divisor is not the exponent's.": "2 w",
        },
        "lowest_at": {
            "That is each stimulus's distance from the midpoint.": "sqrt(3 / 2) w",
            "Differentiate c by the product rule. The bracket and the exponent have different divisors.": "2 w",
            "That is where c itself is zero. At the lowest point, its slope is.": "sqrt(2) w",
        },
    },
)

EIGENVALUE = "That is an eigenvalue, which is for a vector of length 1. How far does each stimulus move?"

formula(
    "midpoint_and_separation",
    {"midpoint": "2 J0 (1 + c)", "separation": "J0 (1 - c) / 2"},
    Symbols(lambda rng: {"J0": rng.uniform(1, 5), "c": rng.uniform(-0.4, 0.9)}),
    mistakes={
        "midpoint": {
            EIGENVALUE: "J0 (1 + c)",
            "When the midpoint rises by 1, each stimulus moves by a whole 1.": "J0 (1 + c) / 2",
            "The off-diagonal entry appears twice.": "J0 (2 + c)",
        },
        "separation": {
            EIGENVALUE: "J0 (1 - c)",
            "When the separation rises by 1, each stimulus moves by only a half.": "2 J0 (1 - c)",
            "The off-diagonal entry appears twice.": "J0 (2 - c) / 4",
            "The two stimuli move in opposite directions.": "J0 (1 + c) / 2",
        },
    },
)
