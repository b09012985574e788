"""The one solver behind the logit, probit and multinomial fits: Newton's method, and the checks around it."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from helpers import design as designs
from helpers.design import Design
from helpers.inputs import Array
from helpers.likelihoods import Likelihood, Model
from helpers.optimisers import ConvergenceError, NewtonClimb, newton
from helpers.separation import SeparationError, separating_columns

USUAL_STEPS = 14  # ordinary data need about six. Later, separated rows' weights start to vanish in rounding
MAX_ROUNDS = 100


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
        if Z.shape[-2] <= designs.FEWEST_ROWS:
            total = self.model.evaluate(coef, Z, target, hessian)
        else:
            blocks = designs.row_blocks(Z.shape[-2], coef.shape[-1] if hessian else self.n_classes * 4)
            total = reduce(
                _add, (self.model.evaluate(coef, Z[..., i, :], target[..., i], hessian) for i in blocks)
            )
        if precision is None:
            return total
        pull = np.matvec(precision, coef)
        return _add(total, Likelihood(-np.vecdot(coef, pull) / 2, -pull, -precision))

    def log_prior(self, coef: Array) -> Any:
        """The prior's share of `log_posterior`."""
        return 0 if self.prior_sd is None else -np.vecdot(coef, np.matvec(self.data()[-1], coef)) / 2

    def climb(self, start: Array, max_steps: int = USUAL_STEPS, tolerance: float = 3e-5) -> NewtonClimb:
        """Run Newton's method."""
        return newton(self.log_posterior, start, data=self.data(), max_steps=max_steps, tolerance=tolerance)

    def settled(self, climb: NewtonClimb) -> Any:
        """Whether a short climb proves that the maximum exists and is unique.

        On separated data a Newton step always moves some margin by a large amount, so a tiny step rules
        separation out. That holds only for an accurate step, so the Hessian must be far from singular too.
        """
        flattest = np.linalg.eigvalsh(np.where(np.isfinite(climb.hessian), -climb.hessian, 0))[..., 0]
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

    if problem.prior_sd is None:  # with a prior there is always exactly one maximum
        _require_a_maximum(problem, X)
    return _climb_with_care(problem)


def _require_a_maximum(problem: Problem, X: Any) -> None:
    design = problem.design
    if not designs.well_conditioned(design.Z):
        designs.require_independent(design, X)
    names = designs.column_titles(X, len(design.centre))
    involved = separating_columns(design.Z, problem.codes, intercept=design.Z.shape[1] > len(names))
    if involved.any():
        raise SeparationError(
            f"The classes are separated by {designs.listing(names, involved)}: a boundary can be drawn "
            "with no row on its wrong side, so the likelihood keeps rising as the coefficients grow, "
            "and has no maximum. Pass prior_sd (say 1, for features of size about 1) to get a finite fit.",
            tuple(np.flatnonzero(involved).tolist()),
        )


def _climb_with_care(problem: Problem) -> tuple[Problem, Array, float]:
    """Climb a hill that is awkward, from nearly parallel columns, wild rows or classes that barely overlap.

    Every few steps, change to coordinates in which the hill is round where we stand.
    """
    Z = problem.design.Z
    coef = np.zeros((problem.n_classes - 1, Z.shape[1]))
    for _ in range(MAX_ROUNDS):
        likeliest = problem.model.log_probabilities(Z @ coef.T).max(axis=1)
        doubt = np.maximum(-np.expm1(likeliest), 1e-40)  # a row that the model is sure of adds no curvature
        design, to_new = designs.decorrelate(problem.design, doubt, problem.prior_sd)
        local, start = replace(problem, design=design), coef @ to_new.T
        climb = local.climb(start.ravel(), max_steps=8, tolerance=1e-7)
        end = climb.x.reshape(coef.shape)
        # Judge arrival by the rows' scores, which mean the same in any coordinates.
        before, after = design.Z @ start.T, design.Z @ end.T
        if climb.converged and np.allclose(before, after, rtol=1e-4, atol=1e-4):
            return local, climb.x, climb.value
        if np.array_equal(start, end):
            break
        coef = np.linalg.solve(to_new, end.T).T
    raise ConvergenceError(
        "Newton's method did not converge. The classes are almost separated, or a few values are extreme. "
        "Check for those, or pass prior_sd (a smaller one, if you already do)."
    )
