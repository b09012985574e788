"""Re-express features so that a solver sees columns of size about 1, whatever their offset and unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.inputs import Array, column_names

BLOCK_CELLS = 2**16  # this many numbers fit in a processor's cache
FEWEST_ROWS = 2048  # in shorter blocks, Python's own overhead would dominate
NEARLY_DEPENDENT = 1e-6  # below this eigenvalue of the scaled X'X / n, the columns get a closer look
EPSILON = np.finfo(float).eps


class CollinearityError(ValueError):
    """Some columns are combinations of others, so the data cannot tell their coefficients apart."""


@dataclass(frozen=True)
class Design:
    """The matrix ``Z = [1, X - centre] @ basis``. A stack of data sets adds a first axis to every array.

    Attributes:
        Z: (n, p), stored column by column, which makes the solver's products quicker.
        centre: (d,), zero if there is no intercept.
        basis: (p, p). It turns coefficients of Z into coefficients of the centred features.
    """

    Z: Array
    centre: Array
    basis: Array

    def select(self, replicates: Any) -> "Design":
        """Pick some data sets out of a stack."""
        return Design(self.Z[replicates], self.centre[replicates], self.basis[replicates])

    def to_user_units(self) -> Array:
        """The (p, p) matrix that turns coefficients of Z into coefficients of [1, X]."""
        matrix = self.basis.copy()
        if matrix.shape[-1] > self.centre.shape[-1]:
            matrix[..., :1, :] -= self.centre[..., None, :] @ self.basis[..., 1:, :]
        return matrix

    def prior_root(self, prior_sd: float) -> Array:
        """The (d, p) matrix that gives each weight in units of the prior's SD. The intercept has no prior."""
        return self.basis[..., -self.centre.shape[-1] :, :] / prior_sd


def row_blocks(n: int, width: int) -> list[slice]:
    """Split n rows into cache-sized runs."""
    rows = max(BLOCK_CELLS // width, FEWEST_ROWS)
    return [slice(first, first + rows) for first in range(0, n, rows)]


def standardise(X: Array, intercept: bool) -> Design:
    """Centre the columns of X (..., n, d), if an intercept can absorb the shift, and scale them."""
    *stack, n, d = X.shape
    columns = np.empty((*stack, d + intercept, n))
    centre = np.zeros((*stack, d))
    if intercept:
        columns[..., 0, :] = 1
        # A median of a few rows: an outlier cannot drag it off and round the other rows' digits away.
        few = np.sort(X[..., :: max(n // 7, 1), :], axis=-2)
        centre = few[..., few.shape[-2] // 2, :]
    for rows in row_blocks(n, d):
        block = columns[..., intercept:, rows]
        block[:] = X[..., rows, :].mT
        block -= centre[..., None]
    with np.errstate(over="ignore"):
        scale = np.sqrt(np.vecdot(columns, columns) / n)
    if not 1e-140 < scale.min() <= scale.max() < 1e140:  # a constant column, or squares out of range
        scale = np.abs(columns).max(axis=-1)
    # A column that varies only in its last digits is a constant plus rounding error.
    flat = scale[..., intercept:] <= 2 * EPSILON * np.abs(centre)
    if flat.any():
        columns[..., intercept:, :][flat], scale[..., intercept:][flat] = 0, 1
    columns *= 1 / scale[..., None]
    return Design(columns.mT, centre, np.eye(d + intercept) / scale[..., None])


def well_conditioned(Z: Array) -> Array:
    """Whether the columns of Z (..., n, p) are plainly independent."""
    return np.linalg.eigvalsh(Z.mT @ Z)[..., 0] > NEARLY_DEPENDENT * Z.shape[-2]


def require_independent(design: Design, X: Any) -> None:
    """Raise CollinearityError if a combination of columns is zero, to the precision of the caller's X."""
    (n, p), d = design.Z.shape, len(design.centre)
    names = column_titles(X, d)
    if n < p:
        raise CollinearityError(
            f"There are {p} coefficients but only {n} rows, so the columns are collinear. "
            "Use fewer columns, or pass prior_sd. If X has one row per feature, transpose it."
        )
    # Giving every row the same size stops one wild row from making all columns look alike.
    Z, unit = balanced(design.Z)
    _, lengths, directions = np.linalg.svd(np.linalg.qr(Z, mode="r"))
    offset = np.abs(np.append(np.zeros(p - d), design.centre)) * design.basis.diagonal() / unit
    rounding = 2 * _precision(X) * (np.abs(directions) @ (1 + offset)) + 1e-12
    null = directions[lengths / np.sqrt(n) < np.minimum(rounding, np.sqrt(NEARLY_DEPENDENT))]
    if len(null) == 0:
        return
    involved = (np.abs(null).max(axis=0) > 1e-4)[p - d :]
    constant = involved & (np.ptp(design.Z[:, p - d :], axis=0) == 0)
    message = f"Collinear columns: {listing(names, involved)}. "
    if p > d and (constant & (design.centre != 0)).any():
        raise CollinearityError(
            f"{message}X has a constant ({listing(names, constant)}), which repeats the intercept. "
            "Remove it, or pass intercept=False if it is your own column of ones."
        )
    raise CollinearityError(
        f"{message}A weighted sum of them is the same in every row, so their coefficients cannot be "
        "told apart. Remove one of them, or pass prior_sd."
    )


def balanced(Z: Array) -> tuple[Array, Array]:
    """Divide each column by its typical size, then each row by its largest entry. Also return those sizes."""
    sizes = (np.abs(column[column != 0]) for column in Z.T)
    unit = np.array([np.median(size[:: len(size) // 1000 + 1]) if len(size) else 1.0 for size in sizes])
    scaled = Z / unit
    largest = np.abs(scaled).max(axis=1, keepdims=True)
    scaled /= np.where(largest > 0, largest, 1)
    return scaled, unit


def decorrelate(design: Design, weights: Array, prior_sd: float | None = None) -> tuple[Design, Array]:
    """Change to columns that are perpendicular under these row weights (n,), with the prior if there is one.

    A Hessian of nearly parallel columns would lose twice as many digits as this does. Also return the
    (p, p) matrix that takes old coefficients to new ones.
    """
    rows = design.Z * np.sqrt(weights)[:, None]
    if prior_sd is not None:
        rows = np.vstack([rows, design.prior_root(prior_sd)])
    to_new: Any = np.linalg.qr(rows, mode="r")
    to_old = np.linalg.inv(to_new)
    return Design((to_old.T @ design.Z.T).T, design.centre, design.basis @ to_old), to_new


def column_titles(X: Any, d: int) -> list[str]:
    """What error messages call the d columns of the caller's X."""
    names = column_names(X)
    return [f"column {j}" for j in range(d)] if names is None else [repr(name) for name in names]


def _precision(X: Any) -> float:
    """The relative rounding error in the caller's X: larger if any of it was float32."""
    names = column_names(X)
    kinds = [getattr(part, "dtype", None) for part in ([X] if names is None else [X[name] for name in names])]
    return float(np.finfo(np.float32).eps if any(kind == np.float32 for kind in kinds) else EPSILON)


def listing(names: Sequence[str], chosen: Array) -> str:
    """Name the chosen columns for an error message."""
    picked = [name for name, wanted in zip(names, chosen) if wanted]
    return ", ".join(picked[:20]) + (f" and {len(picked) - 20} more" if len(picked) > 20 else "")
