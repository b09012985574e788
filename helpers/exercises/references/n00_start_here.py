"""References for the start page."""

import math

from helpers.exercises._kinds import Symbols, derivation, exercise, formula


@exercise(
    (0.2, 2, 1),
    (0.9, 4, 0),
    random=lambda rng: (rng.uniform(0.2, 0.8), int(rng.integers(0, 5)), int(rng.integers(0, 5))),
    mistakes={
        "Each tail has a probability too.": lambda p, heads, tails: p**heads,
        "That counts every order of the tosses. We want one particular sequence.": lambda p, heads, tails: (
            math.comb(heads + tails, heads) * sequence_probability(p, heads, tails)
        ),
        "Each head brings another factor of p. That makes a power, and not a multiple.": lambda p, heads, tails: (
            p * heads * (1 - p) * tails
        ),
        "The probabilities of independent tosses multiply. They do not add.": lambda p, heads, tails: (
            p**heads + (1 - p) ** tails
        ),
    },
)
def sequence_probability(p: float, heads: int, tails: int) -> float:
    return p**heads * (1 - p) ** tails


coin = Symbols(lambda rng: {"p": rng.uniform(0.1, 0.9), "n": rng.integers(2, 7)})

formula(
    "at_least_one_head",
    "1 - (1 - p)^n",
    coin,
    mistakes={
        "That is the mean number of heads, which can pass 1.": "n p",
        "That is the probability that every toss is a head.": "p^n",
        "That is the probability of at least one tail.": "1 - p^n",
        "That is the probability of exactly one head.": "n p (1 - p)^(n - 1)",
    },
)

derivation(
    "two_tosses",
    ["p^2 + 2 p (1 - p)", "p^2 + 2 p - 2 p^2", "2 p - p^2", "p (2 - p)"],
    coin,
    steps=1,
    mistakes={"The 2 multiplies both terms in the bracket.": "p^2 + 2 p - p^2"},
)
