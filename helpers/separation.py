"""Find out whether a straight boundary separates the classes, in which case no likelihood maximum exists.

The classes are separated if some direction for the coefficients lowers no row's margin (its own class's score
less a rival's) and raises at least one. Going that way improves the fit for ever. The answer is the same for
the logit, probit and multinomial models, and finding it is a linear programme.
"""

from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike

from helpers import inputs
from helpers.design import balanced, standardise
from helpers.inputs import Array, Features
from helpers.optimisers import ConvergenceError

TIE = 1e-10  # an overlap this small, relative to the spread of the data, counts as touching


class SeparationError(ValueError):
    """The classes are separated, so the likelihood has no maximum. ``columns`` lists the columns involved."""

    def __init__(self, message: str, columns: tuple[int, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns


def is_separated(X: Features, y: ArrayLike, *, intercept: bool = True) -> bool:
    """Whether features X (n, d) separate the classes y (n,), completely or with ties on the boundary."""
    table, _, codes = inputs.labelled(X, y)
    return separating_direction(standardise(table, bool(intercept)).Z, codes) is not None


def separating_direction(Z: Array, codes: Array) -> Array | None:
    """Return (K - 1, p) coefficients that separate the class numbers ``codes`` (n,), or None if none do."""
    from scipy.optimize import linprog  # slow to import, and most fits never get here

    rows, unit = balanced(Z)
    _, lengths, directions = np.linalg.svd(np.linalg.qr(rows, mode="r"), full_matrices=False)
    real = lengths > 1e-12 * lengths[0]
    if not real.any():
        return None
    change = directions[real].T / lengths[real] * np.sqrt(len(Z))
    rows = rows @ change  # perpendicular columns, so every unit step moves some margin by a fair amount
    tie = max(TIE, 1e-15 * lengths[0] / lengths[real][-1])
    n_classes, everyone = max(codes.max() + 1, 2), np.arange(len(rows))
    classes = np.eye(n_classes)[:, 1:]  # the first class's coefficients are fixed at zero
    total_margin = ((n_classes * classes[codes] - 1).T @ rows).ravel() / len(rows)

    # Maximise the total margin within a box. Few rows matter, so add each only once it has been violated.
    constraints = np.empty((0, total_margin.size))
    added = np.zeros((len(rows), n_classes), dtype=bool)
    while True:
        # The programme's own tolerance is 1e-7, so its constraints are magnified.
        limits = np.full(len(constraints), 1e4 * tie)
        result = linprog(-total_margin, A_ub=-1e4 * constraints, b_ub=limits, bounds=(-1, 1))
        if result.x is None:
            raise ConvergenceError("Could not decide whether the classes are separated. Pass prior_sd.")
        if np.abs(result.x).max() < 0.5:  # a separating direction would have run to the edge of the box
            return None
        direction = result.x.reshape(n_classes - 1, -1)
        scores = rows @ (classes @ direction).T
        margins = np.where(added, 0, scores[everyone, codes][:, None] - scores).ravel()
        violated = np.flatnonzero(margins < -2 * tie)
        if len(violated) == 0:
            return direction @ change.T / unit
        worst = violated[np.argsort(margins[violated])[: 4 * direction.size + 30]]
        row, rival = np.divmod(worst, n_classes)
        added[row, rival] = True
        new = (classes[codes[row]] - classes[rival])[:, :, None] * rows[row, None, :]
        constraints = np.vstack([constraints, new.reshape(len(row), -1)])


def separating_columns(Z: Array, codes: Array, intercept: bool) -> Array:
    """Mark the features that separate the classes: (d,) booleans, all false if the classes overlap."""
    fixed = [0] * intercept
    rest = np.arange(intercept, Z.shape[1])
    involved = np.zeros(Z.shape[1], dtype=bool)
    for _ in range(5):  # several groups of columns may each separate the classes without the others
        direction = separating_direction(Z[:, [*fixed, *rest]], codes) if len(rest) else None
        if direction is None:
            break
        ranked = rest[np.argsort(-np.abs(direction[:, intercept:]).max(axis=0))]
        needed = _fewest_that_separate(Z, codes, fixed, ranked)
        involved[ranked[:needed]], rest = True, ranked[needed:]
    return involved[intercept:]


def _fewest_that_separate(Z: Array, codes: Array, fixed: list[int], ranked: Array) -> int:
    def enough(count: int) -> bool:
        return separating_direction(Z[:, [*fixed, *ranked[:count]]], codes) is not None

    if len(ranked) > 40:  # each trial is a large programme, and a message cannot list so many anyway
        return bisect_left(range(len(ranked)), True, 1, 20, key=enough) if enough(20) else len(ranked)
    return bisect_left(range(len(ranked)), True, 1, key=enough)
