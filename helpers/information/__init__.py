"""Entropy, divergence and mutual information, in bits. Distributions may be probabilities or counts."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from helpers import inputs
from helpers.information._counting import joint_counts, quantile_edges
from helpers.information._few_trials import InformationEstimate, estimate_information
from helpers.inputs import Array, Seed

__all__ = [
    "InformationEstimate",
    "cross_entropy",
    "entropy",
    "estimate_information",
    "joint_counts",
    "kl_divergence",
    "mutual_information",
    "quantile_edges",
    "shuffle_p_value",
    "shuffled_information",
]

NATS_PER_BIT = np.log(2)


def entropy(p: ArrayLike) -> float:
    """-sum(p log2 p), over every entry of p. A joint table gives the joint entropy."""
    return float(special.entr(_distribution(p, "p")).sum() / NATS_PER_BIT) + 0.0  # never minus zero


def cross_entropy(p: ArrayLike, q: ArrayLike) -> float:
    """-sum(p log2 q). It is infinite if q rules out an outcome that p allows."""
    p, q = inputs.same_outcomes(p, q)
    return entropy(p) + kl_divergence(p, q)


def kl_divergence(p: ArrayLike, q: ArrayLike) -> float:
    """sum(p log2(p / q)). It is infinite if q rules out an outcome that p allows."""
    p, q = inputs.same_outcomes(p, q)
    data, model = _distribution(p, "p"), _distribution(q, "q")
    if data.squeeze().shape != model.squeeze().shape:
        raise ValueError(
            f"p has shape {data.shape} and q has shape {model.shape}. They need the same outcomes."
        )
    return max(float(special.rel_entr(data.squeeze(), model.squeeze()).sum() / NATS_PER_BIT), 0.0)


def mutual_information(table: ArrayLike, *, correction: Literal["miller-madow"] | None = None) -> Any:
    """The information between the rows and the columns of a table (r, c), or of each in a stack (..., r, c).

    Args:
        correction: None gives the plug-in estimate, which is biased upwards. "miller-madow" subtracts the
            leading term of that bias. It needs counts, and its result can be negative.
    """
    if correction not in (None, "miller-madow"):
        raise ValueError(f"correction must be None or 'miller-madow', but is {correction!r}.")
    counts = _table(table, whole=correction is not None)
    bits = _plug_in(counts)
    if correction is not None:
        seen = counts > 0
        freedom = seen.sum((-2, -1)) - seen.any(-1).sum(-1) - seen.any(-2).sum(-1) + 1
        bits = bits - freedom / (2 * counts.sum((-2, -1)) * NATS_PER_BIT)
    return inputs.plain(bits)


def shuffled_information(table: ArrayLike, shuffles: int = 1000, *, rng: Seed = None) -> Array:
    """(shuffles,) plug-in estimates after pairing the samples at random, which keeps only the table's totals.

    This null distribution assumes independent samples. For a time series, shift one variable instead.
    """
    from scipy.stats import random_table  # slow to import, and only needed here

    counts = np.rint(_table(table, whole=True)).astype(np.int64)
    if counts.ndim != 2:
        raise ValueError(f"table must have shape (rows, columns), but has shape {counts.shape}.")
    shuffles, generator = inputs.whole_number(shuffles, "shuffles"), np.random.default_rng(rng)
    rows, columns = (totals[totals > 0] for totals in (counts.sum(axis=1), counts.sum(axis=0)))
    if min(len(rows), len(columns)) == 1:
        return np.zeros(shuffles)
    # Drawing whole tables costs the same for a million samples as for a thousand.
    sizes = (len(range(shuffles)[run]) for run in inputs.blocks(shuffles, counts.size))
    tables = (random_table.rvs(rows, columns, size=size, random_state=generator) for size in sizes)
    return np.concatenate([_plug_in(stack) for stack in tables])


def shuffle_p_value(observed: float, null: ArrayLike) -> float:
    """The share of the null values (shuffles,) that reach the observed one, which is counted among them."""
    values = inputs.numbers(null, "null")
    reached = np.count_nonzero(values >= inputs.number(observed, "observed") - 1e-12)  # ties survive rounding
    return float((1 + reached) / (1 + values.size))


@np.errstate(under="ignore", invalid="ignore")
def _plug_in(counts: Array) -> Array:
    joint = counts / counts.sum((-2, -1), keepdims=True)
    ratio = joint / joint.sum(-1, keepdims=True)
    ratio /= joint.sum(-2, keepdims=True)
    ratio[joint == 0] = 1  # an empty cell adds 0 log 0 = 0
    return np.maximum((joint * np.log2(ratio)).sum((-2, -1)), 0)  # rounding could leave it just below zero


@np.errstate(under="ignore")
def _distribution(p: ArrayLike, name: str) -> Array:
    weights = inputs.non_negative(inputs.outcome_weights(p, name), name)
    if not weights.any():
        raise ValueError(f"{name} is all zeros, so it is not a distribution.")
    weights = weights / weights.max()  # so that the sum cannot overflow
    return weights / weights.sum()


def _table(table: ArrayLike, *, whole: bool) -> Array:
    counts = (inputs.whole_counts if whole else inputs.non_negative)(
        inputs.outcome_weights(table, "table"), "table"
    )
    if counts.ndim < 2:
        raise ValueError(f"table has shape {counts.shape}. Make a two-way table with joint_counts(x, y).")
    if not counts.any((-2, -1)).all():
        raise ValueError("table is all zeros, so it is not a distribution.")
    return counts
