"""Re-express features so that a solver sees columns of size about 1, whatever their offset and unit.

A stack of data sets adds a first axis to every array.
"""

from dataclasses import dataclass

import numpy as np

from helpers import inputs
from helpers.inputs import Array

MAX_COEFFICIENTS = 2000
FEWEST_ROWS = 2048  # in a shorter block of rows, Python's own overhead would dominate


@dataclass(frozen=True, eq=False)
class Scaling:
    """The change from X to ``Z = [1, X - centre] @ basis``.

    Attributes:
        centre: (d,), zero if there is no intercept.
        basis: (p, p). It turns coefficients of Z into coefficients of the centred features.
    """

    centre: Array
    basis: Array

    @property
    def intercept(self) -> bool:
        """Whether Z has a column for the intercept."""
        return self.basis.shape[-1] > self.centre.shape[-1]

    def to_user_units(self) -> Array:
        """The (p, p) matrix that turns coefficients of Z into coefficients of [1, X]."""
        matrix = self.basis.copy()
        if self.intercept:
            matrix[..., :1, :] -= self.centre[..., None, :] @ self.basis[..., 1:, :]
        return matrix

    def prior_root(self, prior_sd: Array) -> Array:
        """The (d, p) matrix that gives each weight in units of its prior's SD (d,). The intercept has no prior."""
        return self.basis[..., self.intercept :, :] / prior_sd[:, None]


def for_each_output(matrix: Array, outputs: int) -> Array:
    """A copy of the matrix for each output's coefficients, down the diagonal."""
    return matrix if outputs == 1 else np.kron(np.eye(outputs), matrix)


def centred(X: Array, centre: Array, intercept: bool) -> Array:
    """[1, X - centre], stored column by column, which makes the solver's products quicker."""
    *stack, n, d = X.shape
    columns = np.empty((*stack, intercept + d, n), X.dtype)
    columns[..., :intercept, :] = 1
    for rows in inputs.blocks(n, d, FEWEST_ROWS):
        np.subtract(X[..., rows, :].mT, centre[..., None], out=columns[..., intercept:, rows])
    return columns.mT


def standardise(X: Array, intercept: bool, outputs: int = 1) -> tuple[Array, Scaling]:
    """Return Z (n, p): the columns of X (n, d), centred if an intercept can absorb the shift, and scaled."""
    n, d = X.shape[-2:]
    if intercept not in (True, False):
        raise ValueError(f"intercept must be True or False, but is {intercept!r}.")
    intercept = bool(intercept)
    if (size := (intercept + d) * outputs) > MAX_COEFFICIENTS:
        raise ValueError(
            f"With {d:,} columns the model needs {size:,} coefficients, and the limit is "
            f"{MAX_COEFFICIENTS:,}. If X has one row per feature, transpose it."
        )
    # A median of a few rows: an outlier cannot drag it off and round the other rows' digits away.
    few = np.sort(X[..., :: max(n // 7, 1), :], axis=-2)
    centre = few[..., few.shape[-2] // 2, :] * intercept
    columns = centred(X, centre, intercept).mT
    with np.errstate(over="ignore"):
        scale = np.sqrt(np.vecdot(columns, columns) / n)
    if not 1e-140 < scale.min() <= scale.max() < 1e140:  # a constant column, or squares out of range
        scale = np.abs(columns).max(axis=-1)
    # A column that varies only in its last digits is a constant plus rounding error.
    flat = scale[..., intercept:] <= 2 * np.finfo(float).eps * np.abs(centre)
    if flat.any():
        columns[..., intercept:, :][flat], scale[..., intercept:][flat] = 0, 1
    columns *= 1 / scale[..., None]
    return columns.mT, Scaling(centre, np.eye(intercept + d) / scale[..., None])


def decorrelate(Z: Array, scaling: Scaling, rows: Array) -> tuple[Array, Scaling, Array]:
    """Change Z and its scaling to coordinates in which the columns of ``rows`` (m, p) are perpendicular.

    A Hessian of nearly parallel columns would lose twice as many digits as this does. Also return the
    (p, p) matrix that takes old coefficients to new ones.
    """
    to_new = np.asarray(np.linalg.qr(rows, mode="r"))
    to_old = np.linalg.inv(to_new)
    return (to_old.T @ Z.T).T, Scaling(scaling.centre, scaling.basis @ to_old), to_new


def balanced(Z: Array) -> tuple[Array, Array]:
    """Divide each column by its typical size (p,), then each row by its largest entry. Also return those sizes.

    No row changes its side of any boundary, and one wild row can no longer make all the columns look alike.
    """
    sizes = np.sort(np.abs(Z), axis=-2)
    middle = (Z.shape[-2] - 1 + (sizes == 0).sum(axis=-2, keepdims=True)) // 2  # of those that are not zero
    unit = np.take_along_axis(sizes, middle, axis=-2)
    unit[unit == 0] = 1
    scaled = Z / unit
    largest = np.abs(scaled).max(axis=-1, keepdims=True)
    scaled /= np.where(largest > 0, largest, 1)
    return scaled, unit[..., 0, :]


def principal_axes(Z: Array) -> tuple[Array, Array]:
    """The root-mean-square length (p,) of the rows of Z along each of their axes (p, p), longest first."""
    _, lengths, axes = np.linalg.svd(np.linalg.qr(Z, mode="r"))
    missing = np.zeros((*Z.shape[:-2], Z.shape[-1] - lengths.shape[-1]))  # if there are few rows
    return np.concatenate([lengths, missing], axis=-1) / np.sqrt(Z.shape[-2]), axes
