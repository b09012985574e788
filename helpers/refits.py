"""Fit one logistic model to each of many data sets at once, for simulations and the bootstrap."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from helpers import inputs
from helpers.design import BLOCK_CELLS, CollinearityError
from helpers.inputs import Array
from helpers.likelihoods import LOGIT
from helpers.optimisers import ConvergenceError
from helpers.regression import fit_logistic, pose
from helpers.separation import SeparationError

FITTED, SEPARATED, COLLINEAR, NOT_CONVERGED = "fitted", "separated", "collinear", "not converged"


@dataclass(frozen=True, repr=False, eq=False)
class Refits:
    """One fit per replicate. It displays as a count of each outcome.

    Attributes:
        coef: (replicates, p), intercept first. NaN where there is no fit.
        standard_errors: (replicates, p), likewise.
        log_likelihood: (replicates,), likewise.
        outcome: (replicates,) "fitted", "separated" (a lone class included), "collinear" or "not converged".
    """

    coef: Array
    standard_errors: Array
    log_likelihood: Array
    outcome: Array

    @property
    def fitted(self) -> Array:
        """(replicates,) whether each has a finite maximum."""
        return self.outcome == FITTED

    def __repr__(self) -> str:
        counts = zip(*np.unique(self.outcome, return_counts=True))
        return f"{len(self.outcome)} replicates: " + ", ".join(f"{count} {name}" for name, count in counts)


@np.errstate(under="ignore")
def fit_logistic_many(
    X: ArrayLike, y: ArrayLike, intercept: bool = True, prior_sd: float | None = None
) -> Refits:
    """Run `fit_logistic` on X (replicates, n, d) and y (replicates, n), or one y (n,) shared by all."""
    stack, _, codes = inputs.labelled_replicates(X, y)
    group = max(BLOCK_CELLS // 2 // stack.shape[1], 1)  # replicates whose working arrays fit in the cache
    parts = [
        _fit_group(stack[first : first + group], codes[first : first + group], intercept, prior_sd)
        for first in range(0, len(stack), group)
    ]
    return Refits(*(np.concatenate(field) for field in zip(*parts)))


def _fit_group(X: Array, codes: Array, intercept: bool, prior_sd: float | None) -> tuple[Array, ...]:
    problem = pose(LOGIT, X, codes, 2, intercept, prior_sd)
    climb = problem.climb(problem.start(), tolerance=1e-6)
    settled = problem.settled(climb)
    to_user_units = problem.design.to_user_units()
    coef = np.where(settled[:, None], np.matvec(to_user_units, climb.x), np.nan)
    value = np.where(settled, climb.value - problem.log_prior(climb.x), np.nan)
    errors = np.full(coef.shape, np.nan)
    root = np.linalg.solve(np.linalg.cholesky(-climb.hessian[settled]), to_user_units[settled].mT)
    errors[settled] = np.hypot.reduce(root, axis=1, initial=0)
    outcome = np.full(len(X), FITTED, dtype="U16")

    for i in np.flatnonzero(~settled):  # the few doubtful ones get a single fit's full diagnosis
        margins = (2 * codes[i] - 1) * (problem.design.Z[i] @ climb.x[i])
        if codes[i].min() == codes[i].max() or (prior_sd is None and margins.min() > 1e-6):
            outcome[i] = SEPARATED
            continue
        try:
            fit = fit_logistic(X[i], codes[i], intercept, prior_sd)
            coef[i], errors[i], value[i] = fit.coef, fit.standard_errors, fit.log_likelihood
        except SeparationError:
            outcome[i] = SEPARATED
        except CollinearityError:
            outcome[i] = COLLINEAR
        except ConvergenceError:
            outcome[i] = NOT_CONVERGED
    return coef, errors, value, outcome
