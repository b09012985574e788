"""The one solver behind the logit, probit and multinomial fits: Newton's method, and the checks around it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from helpers import design as designs
from helpers.design import Design
from helpers.inputs import Array
from helpers.likelihoods import Likelihood, Model
from helpers.optimisers import ConvergenceError, NewtonClimb, newton
from helpers.separation import SeparationError, separating_columns

USUAL_STEPS = 14  # ordinary data need about six. Later, separated rows' weights start to vanish in rounding
MAX_STEPS = 300


@dataclass(frozen=True)
class Problem:
    """A model, its standardised data and its prior. Coefficients are those of ``design.Z``, class by class."""

    model: Model
    design: Design
    codes: Array
    n_classes: int
    prior_sd: float | None = None

    def data(self) -> list[Array]:
        """The arrays that `log_posterior` takes after the coefficients."""
        data = [self.design.Z, self.model.target(self.codes, self.n_classes)]
        if self.prior_sd is None:
            return data
        root = self.design.prior_root(self.prior_sd)
        if self.model.binary:
            return [*data, root.mT @ root]
        # Every class's weights get the same prior, so the choice of reference class changes nothing.
        contrasts = np.eye(self.n_classes - 1) - 1 / self.n_classes
        return [*data, np.kron(contrasts, root.T @ root)]

    def start(self) -> Array:
        """Coefficients of zero."""
        *stack, _, p = self.design.Z.shape
        return np.zeros((*stack, p * (self.n_classes - 1)))

    def log_posterior(
        self, coef: Array, Z: Array, target: Array, precision: Array | None = None, *, hessian: bool = True
    ) -> Likelihood:
        """The log-likelihood, plus a Gaussian log-prior with this precision matrix if there is one."""
        blocks = designs.row_blocks(Z.shape[-2], coef.shape[-1] if hessian else Z.shape[-1])
        total = self.model.evaluate(coef, Z[..., blocks[0], :], target[..., blocks[0]], hessian)
        for rows in blocks[1:]:
            total = _add(total, self.model.evaluate(coef, Z[..., rows, :], target[..., rows], hessian))
        if precision is None:
            return total
        pull = np.matvec(precision, coef)
        return _add(total, Likelihood(-np.vecdot(coef, pull) / 2, -pull, -precision))

    def log_prior(self, coef: Array) -> Any:
        """The prior's share of `log_posterior`."""
        return 0 if self.prior_sd is None else -np.vecdot(coef, np.matvec(self.data()[-1], coef)) / 2

    def climb(self, start: Array, max_steps: int = USUAL_STEPS, tolerance: float = 1e-5) -> NewtonClimb:
        """Run Newton's method."""
        return newton(self.log_posterior, start, data=self.data(), max_steps=max_steps, tolerance=tolerance)

    def settled(self, climb: NewtonClimb) -> Any:
        """Whether a short climb proves that the maximum exists and is unique.

        On separated data a Newton step always moves some margin by a large amount, so a tiny step rules
        separation out. That holds only for an accurate step, so the Hessian must be far from singular too.
        """
        flattest = np.linalg.eigvalsh(-np.nan_to_num(climb.hessian))[..., 0]
        return climb.converged & (flattest > designs.NEARLY_DEPENDENT * self.design.Z.shape[-2])


def _add(first: Likelihood, second: Likelihood) -> Likelihood:
    hessian = None if first.hessian is None else first.hessian + second.hessian
    return Likelihood(first.value + second.value, first.gradient + second.gradient, hessian)


def solve(problem: Problem, X: Any) -> tuple[Problem, Array, float]:
    """Return the problem as it was solved, its best coefficients and the log-posterior there, or say why not.

    X is the caller's own table, from which error messages take the column names.
    """
    climb = problem.climb(problem.start())
    if problem.settled(climb):
        return problem, climb.x, climb.value

    design, start = problem.design, climb.x
    independent = designs.well_conditioned(design.Z)
    if problem.prior_sd is None:  # with a prior there is always exactly one maximum
        if not independent:
            designs.require_independent(design, X)
        names = designs.column_titles(X, len(design.centre))
        involved = separating_columns(design.Z, problem.codes, design.Z.shape[1] > len(names))
        if involved.any():
            raise SeparationError(
                f"The classes are separated by {designs.listing(names, involved)}: a boundary can be drawn "
                "with no row on its wrong side, so the likelihood keeps rising as the coefficients grow, "
                "and has no maximum. Pass prior_sd (say 1, for features of size about 1) to get a finite fit.",
                tuple(np.flatnonzero(involved).tolist()),
            )
    if not independent:
        problem, start = (
            replace(problem, design=designs.decorrelate(design, problem.prior_sd)),
            problem.start(),
        )
    climb = problem.climb(start, MAX_STEPS, tolerance=1e-7)
    if not climb.converged:
        raise ConvergenceError(
            f"Newton's method did not converge ({climb.reason}, after {climb.steps} steps). The classes are "
            "almost separated, or a few values are extreme. Pass prior_sd, or a smaller one."
        )
    return problem, climb.x, climb.value
