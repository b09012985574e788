"""From samples to a table of counts."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers import inputs
from helpers.inputs import Array

MAX_TABLE_CELLS = 25_000_000


def joint_counts(x: ArrayLike, y: ArrayLike, bins: Any = None) -> Array:
    """Count the pairs in samples x (n,) and y (n,): one row per value of x and one column per value of y, sorted.

    Args:
        bins: for continuous samples. A number of equal-width bins or an array of edges applies to both
            variables. A pair gives one for each, with None for a discrete one: ``bins=(8, None)``.
            As in numpy, a bin includes its left edge, and the last one its right edge too.
    """
    x, y = inputs.aligned(x=x, y=y)
    pair = isinstance(bins, tuple | list) and len(bins) == 2
    x_bins, y_bins = bins if pair else (bins, bins)
    (x_levels, x_codes), (y_levels, y_codes) = _discretise(x, x_bins, "x"), _discretise(y, y_bins, "y")
    inputs.same_length(x=x_codes, y=y_codes)
    rows, columns = len(x_levels), len(y_levels)
    if rows * columns > MAX_TABLE_CELLS:
        raise ValueError(
            f"A table of {rows:,} by {columns:,} passes the limit of {MAX_TABLE_CELLS:,} cells. "
            "If the samples are continuous, pass bins, or fewer of them."
        )
    table = np.zeros((rows, columns), dtype=int)
    for run in inputs.blocks(len(x_codes), 1):
        np.add.at(table.ravel(), x_codes[run] * columns + y_codes[run], 1)
    if x_bins is None:
        table = _rows_that_occur(table, x_levels, "x")
    return _rows_that_occur(table.T, y_levels, "y").T if y_bins is None else table


def quantile_edges(x: ArrayLike, bins: int) -> Array:
    """Edges of bins that share the samples x (n,) as equally as ties allow.

    There are fewer bins only if x has fewer distinct values. Each value then gets its own.
    """
    samples, bins = inputs.vector(inputs.numbers(x, "x"), "x"), inputs.whole_number(bins, "bins")
    values, repeats = np.unique(samples, return_counts=True)
    if len(values) == 1:
        return np.histogram_bin_edges(values, 1)
    if len(values) > bins + 1 and repeats.max() <= 1 + len(samples) / bins / 50:  # too few ties to matter
        return np.quantile(samples, np.linspace(0, 1, bins + 1))
    # A value that is too common for one bin counts as one binful, and the other values share the other bins.
    bins = min(bins, len(values))
    left_over = np.sort(repeats).cumsum()[-bins:]  # without the commonest bins - 1, ..., 1, 0 values
    binful = np.min(left_over / np.arange(1, bins + 1))
    weights = np.minimum(repeats, binful)
    last = np.flatnonzero(np.diff((weights.cumsum() - weights / 2) // binful))  # each bin's highest value
    return np.concatenate([values[:1], (values[last] + values[last + 1]) / 2, values[-1:]])


def _rows_that_occur(table: Array, levels: Array, name: str) -> Array:
    totals = table.sum(axis=1)
    if inputs.looks_continuous(levels, totals):
        raise ValueError(
            f"{name} looks continuous: its {totals.sum():,} samples take {np.count_nonzero(totals):,} values, many "
            "only once, and counting them would invent information. Pass bins. If they really are "
            f"categories, pass them as text: {name}.astype(str)."
        )
    return table.compress(totals > 0, axis=0)


def _discretise(samples: ArrayLike, bins: Any, name: str) -> tuple[Array, Array]:
    """Return the levels, or the bins' left edges, and which one each sample falls in."""
    if bins is None:
        return inputs.number_off(inputs.vector(inputs.labels(samples, name), name), most=256)
    values = inputs.vector(inputs.numbers(samples, name), name)
    if np.ndim(bins) == 0:
        if inputs.whole_number(bins, "bins") > MAX_TABLE_CELLS:
            raise ValueError(f"{bins:,} bins pass the limit of {MAX_TABLE_CELLS:,} cells.")
        edges = np.histogram_bin_edges(values, int(bins))
    else:
        edges = inputs.bin_edges(bins, "bins")
    codes = inputs.bin_numbers(values, edges)
    inputs.refuse(codes < 0, name, "a value outside the bins", "Widen the edges to cover every sample.")
    return edges[:-1], codes
