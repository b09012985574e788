"""References for notebook 15."""

from typing import Any

import numpy as np

from helpers.exercises._kinds import Each, Symbols, argument, derivation, exercise, formula
from helpers.inputs import Array


def _trials(rng: np.random.Generator) -> tuple[Array, Array]:
    size = rng.integers(6, 15)
    return rng.choice([-1.5, 0.5, 2, 50], size), rng.choice([0.0, 1, 2, 5, 9], size)


def _table(rng: np.random.Generator) -> tuple[Array]:
    counts = rng.integers(1, 9, rng.integers(2, 5, 2)) ** 2
    return (counts / counts.sum(),)


@exercise(
    ([0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 0, 0, 0, 1, 1]),
    ([2, 1, 2, 2, 1], [3, 0, 1, 3, 0]),
    random=_trials,
    mistakes={
        "Those are counts. Divide them by the number of trials.": lambda x, y: joint_table(x, y) * len(x),
        "A cell counts the trials that have both its stimulus and its response. Use &, not |.": lambda x, y: [
            [np.mean((x == s) | (y == r)) for r in np.unique(y)] for s in np.unique(x)
        ],
        "np.histogram2d makes 10 bins each way. Each value needs a row or a column of its own.": lambda x, y: (
            np.histogram2d(x, y)[0] / len(x)
        ),
        "Give each stimulus a row, and each response a column.": lambda x, y: joint_table(y, x),
        "Each of your rows totals 1, which gives p(r | s). The whole table should total 1.": lambda x, y: (
            joint_table(x, y) / joint_table(x, y).sum(axis=1, keepdims=True)
        ),
        "That is p(s) p(r), which holds only for independent variables. Count the pairs.": lambda x, y: (
            np.outer(*table_marginals(joint_table(x, y)))
        ),
        "A value is not its own place in the table. Only values that occur get a row or a column.": (
            lambda x, y: np.histogram2d(x, y, [np.arange(x.max() + 2), np.arange(y.max() + 2)])[0] / len(x)
        ),
    },
)
def joint_table(stimulus: Array, response: Array) -> Array:
    stimuli, responses = np.unique(stimulus), np.unique(response)
    counts = np.zeros((len(stimuli), len(responses)))
    for i, s in enumerate(stimuli):
        for j, r in enumerate(responses):
            counts[i, j] = np.sum((stimulus == s) & (response == r))
    return counts / len(stimulus)


@exercise(
    ([[0.5, 0.0], [0.25, 0.25]],),
    random=_table,
    mistakes={
        "They are the wrong way round. p(s) comes first, and has one entry for each row.": lambda joint: (
            table_marginals(joint.T)
        ),
        "A marginal is a total, not a mean.": lambda joint: (joint.mean(axis=1), joint.mean(axis=0)),
    },
)
def table_marginals(joint: Array) -> tuple[Array, Array]:
    return joint.sum(axis=1), joint.sum(axis=0)


ZEROS = "numpy makes 0 * log(0) NaN, but it should count as 0. Leave out the outcomes with p = 0."


@exercise(
    ([0.5, 0.5],),
    ([0.7, 0.2, 0.1],),
    random=lambda rng: (_table(rng)[0].sum(axis=0),),
    extreme=[([0.5, 0.0, 0.25, 0.25],), ([1.0, 0.0],)],
    hint=ZEROS,
    mistakes={
        "Weight each surprise by its probability.": lambda p: -np.log2(p).sum(),
        "Leave the zeros out of both factors, so that they have the same length.": lambda p: (
            -np.sum(p * np.log2(p[p > 0]))
        ),
        "A plain mean treats the outcomes as equally likely. Weight them by p.": lambda p: -np.log2(p).mean(),
    },
)
def entropy_in_bits(p: Array) -> float:
    possible = p[p > 0]
    surprise = -np.log2(possible)
    return np.sum(possible * surprise)


@Symbols
def cells(rng: np.random.Generator) -> dict[str, Any]:
    (joint,) = _table(rng)
    p_s, p_r = np.meshgrid(*table_marginals(joint), indexing="ij")
    given = {"p": Each(joint.ravel()), "p_s": Each(p_s.ravel()), "p_r": Each(p_r.ravel())}
    entropies = {"H_S": "-sum(p log2(p_s))", "H_R": "-sum(p log2(p_r))", "H_SR": "-sum(p log2(p))"}
    return given | entropies | {"H_RS": "H_SR", "p_sr": "p"}


derivation(
    "information_from_entropies",
    ["H_S + sum(p log2(p / p_r))", "H_S + sum(p log2(p)) - sum(p log2(p_r))", "H_S + H_R - H_SR"],
    cells,
    without="sum p p_s p_r p_sr",
    mistakes={
        "An entropy has a minus sign in front of its sum.": "H_S + H_SR - H_R",
        "The logarithm of a ratio is a difference of logarithms, and not their ratio.": (
            "H_S + sum(p log2(p)) / sum(p log2(p_r))"
        ),
        "A logarithm cannot be split into a ratio of two. The logarithm of a ratio is a difference.": (
            "H_S + sum(p log2(p) / log2(p_r))"
        ),
        "That is the conditional entropy, which is to be taken from H_S.": "H_SR - H_R",
        "Here sum runs over every cell, so weight by p. With p_r, each column counts once for every row.": (
            "H_S - H_SR - sum(p_r log2(p_r))"
        ),
    },
)


@exercise(
    ([[0.4, 0.1], [0.1, 0.4]],),
    ([[0.1, 0.2, 0.3], [0.25, 0.1, 0.05]],),
    random=_table,
    extreme=[([[0.5, 0.0], [0.25, 0.25]],), ([[0.5, 0.0, 0.0], [0.0, 0.0, 0.5]],)],
    hint=ZEROS,
    mistakes={
        "That is H(S | R), the uncertainty that is left. How much was removed?": lambda joint: (
            entropy_in_bits(joint) - entropy_in_bits(joint.sum(axis=0))
        ),
        "H(R) is missing. Your formula from the last task has three entropies.": lambda joint: (
            entropy_in_bits(joint.sum(axis=1)) - entropy_in_bits(joint)
        ),
        "H(S) is missing. Your formula from the last task has three entropies.": lambda joint: (
            entropy_in_bits(joint.sum(axis=0)) - entropy_in_bits(joint)
        ),
        "The joint entropy is missing.": lambda joint: sum(map(entropy_in_bits, table_marginals(joint))),
        "That is the joint entropy alone.": lambda joint: entropy_in_bits(joint),
    },
)
def table_information(joint: Array) -> float:
    stimulus_entropy = entropy_in_bits(joint.sum(axis=1))
    response_entropy = entropy_in_bits(joint.sum(axis=0))
    joint_entropy = entropy_in_bits(joint.ravel())
    return stimulus_entropy + response_entropy - joint_entropy


@Symbols
def outcomes(rng: np.random.Generator) -> dict[str, Any]:
    weights = rng.uniform(1, 2, rng.integers(2, 6))
    return {"p": Each(weights / weights.sum()), "K": len(weights), "n": rng.integers(3, 12), "ddf": "-1 / p"}


derivation(
    "plug_in_entropy_bias",
    [
        "sum(diff(diff(-p log(p), p), p) p (1 - p) / (2 n))",
        "sum(-(1 / p) p (1 - p) / (2 n))",
        "-sum(1 - p) / (2 n)",
        "-(K - 1) / (2 n)",
    ],
    outcomes,
    without="sum p ddf",
    mistakes={
        "You have lost the p in sum(1 - p). The probabilities total 1, and not 0.": "-K / (2 n)",
        "The sum has a 1 for each outcome, so the ones total K.": "0",
        "That is the first derivative. Differentiate once more.": "sum((-log(p) - 1) p (1 - p) / (2 n))",
    },
)

formula(
    "plug_in_information_bias",
    "(K_S - 1) (K_R - 1) / (2 n log(2))",
    Symbols(lambda rng: dict(zip(["K_S", "K_R", "n"], rng.integers(2, 20, 3)))),
    mistakes={
        "That is in nats. Divide by log(2) for bits.": "(K_S - 1) (K_R - 1) / (2 n)",
        "That is the size for a large table. Keep the marginals' parts, and each - 1.": "K_S K_R / (2 n log(2))",
        "A nat is more than a bit, so divide by log(2).": "(K_S - 1) (K_R - 1) log(2) / (2 n)",
        "That is the joint entropy's part. The marginals are biased too.": "(K_S K_R - 1) / (2 n log(2))",
        "The joint entropy has an outcome for each cell: rows times columns.": "1 / (2 n log(2))",
    },
)


def _about_plain_means(table: Array) -> float:
    x, y = (values - values.mean() for values in np.indices(table.shape))
    return np.sum(table * x * y) / np.sqrt(np.sum(table * x**2) * np.sum(table * y**2))


def _covariance(table: Array) -> float:
    return np.cov(np.indices(table.shape).reshape(2, -1), aweights=table.ravel(), ddof=0)[0, 1]


@exercise(
    ([[0.4, 0.1], [0.1, 0.4]],),
    ([[0.1, 0.0, 0.3], [0.4, 0.1, 0.1]],),
    ([[0.0, 0.0, 0.2], [0.0, 0.5, 0.0], [0.3, 0.0, 0.0]],),
    random=_table,
    mistakes={
        "That is the covariance. Divide it by both standard deviations.": _covariance,
        "The covariance is right. Weight the two variances by the table's probabilities too.": lambda table: (
            _covariance(table) / np.indices(table.shape).std(axis=(1, 2)).prod()
        ),
        "Divide by the standard deviations, which are the square roots of the variances.": lambda table: (
            table_correlation(table) ** 2 / (_covariance(table) or 1)
        ),
        "The two means must be weighted by the table's probabilities too.": _about_plain_means,
        "That correlates two rows of probabilities. We want X and Y, with the probabilities as weights.": (
            lambda table: np.corrcoef(table)[0, 1]
        ),
    },
)
def table_correlation(table: Array) -> float:
    x, y = np.indices(table.shape) + 1
    mean_x, mean_y = np.sum(table * x), np.sum(table * y)
    covariance = np.sum(table * (x - mean_x) * (y - mean_y))
    variance_x, variance_y = np.sum(table * (x - mean_x) ** 2), np.sum(table * (y - mean_y) ** 2)
    return covariance / np.sqrt(variance_x * variance_y)


@exercise(
    (4,),
    (50,),
    random=lambda rng: (2 * int(rng.integers(2, 26)),),
    rules={
        "Probabilities cannot be negative, and must total 1.": lambda table, size: (
            table.min() >= 0 and np.isclose(table.sum(), 1)
        ),
        "Each row must have exactly one entry above zero.": lambda table, size: (
            np.count_nonzero(table, axis=1) == 1
        ).all(),
        "X and Y are correlated. Let a rising trend cancel its exact mirror image.": lambda table, size: (
            abs(_covariance(table)) < 1e-8
        ),
        "It holds less than log2(size / 2) bits. Use more of the columns.": lambda table, size: (
            table_information(table) > np.log2(len(table) / 2) - 1e-8
        ),
    },
)
def uncorrelated_table(size: int) -> Array:
    table = np.zeros((size, size))
    for x in range(size):
        table[x, min(x, size - 1 - x)] = 1 / size
    return table


argument(
    "no_uncorrelated_permutation",
    needs={"C": "", "F": "", "A": "CF", "D": "A"},
    false={
        "B": "The square of an odd number is odd: 3 times 3 is 9.",
        "E": "Independent variables are uncorrelated, but not the other way round. Your own table shows that.",
    },
)
