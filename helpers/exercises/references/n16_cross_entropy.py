"""References for notebook 16."""

from typing import Any

import numpy as np

from helpers.exercises._kinds import Each, Symbols, argument, choice, derivation, exercise, formula
from helpers.inputs import Array

choice(
    "log_ratio_meaning",
    "D",
    A="The data are on top of the ratio. It is above 1 when the data have more of the outcome than the model does.",
    B="The model fits the middle row perfectly. What is the log ratio there?",
    C="The last two rows are equally common in the data, yet their log ratios differ. The model matters too.",
)

formula(
    "divergence_terms",
    {"first": "log2(1/2) / 2 + log2(1/4) / 4 + log2(1/4) / 4", "second": "2/2 + 2/4 + 1/4"},
    mistakes={
        "first": {
            "That is in nats. For bits, take logarithms to base 2.": "-1.04",
            "That is the entropy. The first term has no minus sign in front.": "1.5",
            "Weight each logarithm by its p before you add.": "-5",
        },
        "second": {
            "That is in nats. For bits, take logarithms to base 2.": "1.213",
            "The second term includes the minus sign in front of its sum.": "-1.75",
            "Take the weights from p, and only the logarithms from q.": "1.5",
            "Weight each logarithm by its p before you add.": "5",
            "That is the whole divergence, with both terms.": "0.25",
        },
    },
)

choice(
    "divergence_signs",
    "A",
    B="The weights are not negative, but the logarithms that they weight can be. Look at your first number.",
    C="That decides the sign of a log ratio. The second term holds log q alone, and q is never above 1.",
    D="Those logarithms are never positive, but the second term has a minus sign in front.",
)


@exercise(
    ([0.5, 0.5], [0.9, 0.1]),
    ([0.2, 0.3, 0.5], [0.25, 0.5, 0.25]),
    random=lambda rng: tuple(rng.dirichlet(np.full(rng.integers(2, 7), 2), size=2)),
    extreme=[
        ([0.5, 0.5, 0.0], [0.25, 0.5, 0.25]),
        ([0.5, 0.5, 0.0], [0.25, 0.75, 0.0]),
        ([0.5, 0.5], [1.0, 0.0]),
    ],
    hint="Outcomes with p = 0 add nothing. One with p > 0 and q = 0 makes the divergence infinite.",
    mistakes={
        "You have swapped p and q. The average is taken under p.": lambda p, q: divergence_in_bits(q, p),
        "You shortened p before you used it to pick from q. Find p > 0 once, and use it for both.": (
            lambda p, q: divergence_in_bits(p[p > 0], q[p[p > 0] > 0])
        ),
        "That is the cross-entropy. Subtract the entropy of p.": lambda p, q: -p @ np.log2(q),
        "Divide first, and then take the logarithm. A ratio of logarithms is something else.": lambda p, q: (
            np.sum(p * np.log2(p) / np.log2(q))
        ),
        "That counts every outcome equally. Weight each log ratio by p.": lambda p, q: np.mean(
            np.log2(p / q)
        ),
    },
)
def divergence_in_bits(p: Array, q: Array) -> float:
    occurs = p > 0
    with np.errstate(divide="ignore"):
        log_ratio = np.log2(p[occurs] / q[occurs])
    return np.sum(p[occurs] * log_ratio)


formula(
    "cross_entropy_stationary",
    {"slope": "-p / q - lambda", "q": "-p / lambda"},
    Symbols(lambda rng: dict(zip(["p", "q", "lambda"], rng.uniform(0.2, 0.9, 3) * [1, 1, -2]))),
    mistakes={
        "slope": {
            "The slope of -p log(q) keeps its minus sign.": "p / q - lambda",
            "Our Lagrangian subtracts lambda q, so that term's slope is negative.": "-p / q + lambda",
            "Both terms have a minus sign, and keep it in their slopes.": "p / q + lambda",
            "The term in lambda has a slope too.": "-p / q",
            "Give the slope alone, with no = 0 after it.": "0",
        },
        "q": {
            "We do not know lambda yet. Leave it in: the constraint will fix it in the next step.": "p",
            "Both terms of the slope have a minus sign, and only one of them moves across.": "p / lambda",
            "That is 1 / q. Turn it over.": "-lambda / p",
            "That is the slope's equation solved for lambda. Solve it for q.": "-p / q",
        },
    },
)

argument(
    "cross_entropy_extremum",
    needs={"E": "", "B": "E", "G": "", "C": "G", "H": "BC"},
    false={
        "A": "The first derivative is -p / q. Differentiating 1 / q brings a second minus sign.",
        "D": "The recipe finds maxima just as readily. Only the curvature tells them apart.",
        "F": "Those slopes are -p / q, which is -1 there. Under a constraint they are equal, not zero.",
    },
)


@Symbols
def tallies(rng: np.random.Generator) -> dict[str, Any]:
    k = rng.integers(1, 8, rng.integers(3, 6))
    q = rng.dirichlet(np.full(len(k), 4))
    return {"k": Each(k), "n": k.sum(), "p": Each(k / k.sum()), "q": Each(q), "H": "-sum(p log(q))"}


derivation(
    "likelihood_as_cross_entropy",
    ["log(prod(q^k))", "sum(k log(q))", "n sum(p log(q))", "-n H"],
    tallies,
    without="sum prod k p q",
    mistakes={
        "The cross-entropy has a minus sign in its definition.": "n H",
        "A count is not a share: k is n times p.": "-H",
        "It is the exponent, k, that comes down in front of the logarithm.": "sum(q log(k))",
        "The logarithm of a product is a sum, not a product.": "prod(k log(q))",
    },
)
