"""The one solver behind every fit: Newton's method on standardised features, and the checks around it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np

from helpers import inputs
from helpers._fitting import diagnosis
from helpers._fitting.families import Data, Family
from helpers._fitting.quick import quick_newton
from helpers._fitting.scaling import FEWEST_ROWS, Scaling, centred, decorrelate, for_each_output, standardise
from helpers.inputs import Array
from helpers.likelihoods import Likelihood
from helpers.optimisers import Climb, ConvergenceError, newton_step

USUAL_STEPS = 14  # ordinary data need about six. Later, separated rows' weights start to vanish in rounding
MAX_ROUNDS = 100


@np.errstate(all="ignore")
def solve(family: Family, data: Data, intercept: bool, prior_sd: Array) -> "Summit":
    """Find the maximum, or say why there is none. ``prior_sd`` is (d,), infinite where a weight has no prior."""
    problem = Problem.pose(family, data, intercept, prior_sd)
    climb = problem.climb(problem.start())
    if problem.settled(climb):
        return problem.summit(climb)
    diagnosis.require_a_maximum(family, data, intercept, free=np.isinf(prior_sd))
    return climb_with_care(problem)


def likelihood(family: Family, data: Data, coef: Array) -> Likelihood:
    """The log-likelihood of coefficients (outputs * p,) for the columns data.X (n, p), by the chain rule."""
    value, slope, curvature = family.terms(
        coef.reshape(*coef.shape[:-1], family.outputs, -1) @ data.X.mT, data
    )
    gradient = (data.weighted(slope) @ data.X).reshape(coef.shape)
    rows = data.X if data.weights is None else data.X * np.sqrt(data.weights)[:, None]
    return Likelihood(data.weighted(value).sum(axis=(-2, -1)), gradient, family.hessian(rows, curvature))


@dataclass(frozen=True, eq=False)
class Summit:
    """A maximum, in the coordinates of its scaling. It holds none of the data."""

    scaling: Scaling
    x: Array
    hessian: Array
    log_likelihood: Any

    def coef(self) -> Array:
        """(p, outputs), in the units of X."""
        return self.scaling.to_user_units() @ self._by_output()

    def scores(self, X: Array) -> Array:
        """(outputs, n). Centring first keeps the digits that a huge intercept would cancel."""
        return self.centred_scores(centred(X, self.scaling.centre, self.scaling.intercept))

    def centred_scores(self, columns: Array) -> Array:
        """The `scores` of features that are already `centred`."""
        return (columns @ (self.scaling.basis @ self._by_output())).T

    def covariance_root(self) -> Array:
        """A matrix R such that R' R is the covariance. Unlike the covariance, it cannot overflow."""
        to_user_units = for_each_output(self.scaling.to_user_units(), self._by_output().shape[-1])
        return np.linalg.solve(np.linalg.cholesky(-self.hessian), to_user_units.mT)

    def standard_errors(self) -> Array:
        """(outputs * p,), in the units of X."""
        return np.hypot.reduce(self.covariance_root(), axis=-2, initial=0)

    def _by_output(self) -> Array:
        return self.x.reshape(*self.x.shape[:-1], -1, self.scaling.basis.shape[-1]).mT


@dataclass(frozen=True, eq=False)
class Problem:
    """A family, its data with standardised features, and its prior. The data may be a stack, with y (r, 1, n)."""

    family: Family
    data: Data
    scaling: Scaling
    prior_sd: Array

    @classmethod
    def pose(cls, family: Family, data: Data, intercept: bool, prior_sd: Array) -> Self:
        """Standardise the features."""
        Z, scaling = standardise(data.X, intercept, family.outputs)
        return cls(family, Data(Z, data.y, data.weights), scaling, prior_sd)

    @cached_property
    def precision(self) -> Array:
        """The inverse of the prior's covariance, which is zero if there is no prior."""
        root = self.scaling.prior_root(self.prior_sd)
        return self.family.prior_precision(root.mT @ root)

    @cached_property
    def has_prior(self) -> bool:
        """Whether any weight has a prior."""
        return bool(np.isfinite(self.prior_sd).any())

    def start(self) -> Array:
        """Weights of zero, and the best intercepts to go with them."""
        *stack, _, p = self.data.X.shape
        coef = np.zeros((*stack, self.family.outputs, p))
        if self.scaling.intercept:
            baseline = self.family.baseline(self.data).reshape(*stack, -1)
            coef[..., 0] = np.where(np.isfinite(baseline), baseline, 0)
        return coef.reshape(*stack, -1)

    def log_prior(self, coef: Array) -> Likelihood:
        """The logarithm of the Gaussian prior, less a constant."""
        pull = -(self.precision @ coef[..., None])[..., 0]
        return Likelihood(np.vecdot(coef, pull) / 2, pull, -self.precision)

    def blocks(self) -> Iterable[Data]:
        """The data, in runs of rows that fit in the cache."""
        n, p = self.data.X.shape[-2:]
        if self.data.X.ndim > 2 or n <= FEWEST_ROWS:
            return [self.data]
        return map(self.data.take, inputs.blocks(n, p * self.family.outputs, FEWEST_ROWS))

    def log_likelihood(self, coef: Array) -> Likelihood:
        """The sum over all the `blocks`."""
        return reduce(add, (likelihood(self.family, block, coef) for block in self.blocks()))

    def log_posterior(self, coef: Array) -> Likelihood:
        """What is maximised: the log-likelihood, plus the log-prior if there is one."""
        total = self.log_likelihood(coef)
        return add(total, self.log_prior(coef)) if self.has_prior else total

    def climb(self, start: Array, max_steps: int = USUAL_STEPS, tolerance: float = 3e-5) -> Climb:
        """Run Newton's method."""
        return quick_newton(self.log_posterior, start, max_steps, tolerance)

    def settled(self, climb: Climb) -> Any:
        """Whether a short climb proves that the maximum exists and is unique.

        On separated data a Newton step always moves some score by a large amount, so a tiny step rules
        separation out. That holds only for an accurate step, so the Hessian must be far from singular too.
        """
        curvature = np.where(np.isfinite(climb.hessian), -climb.hessian, 0)
        events = self.data.weighted(self.data.y).reshape(*climb.x.shape[:-1], -1).sum(axis=-1)
        flattest = np.linalg.eigvalsh(curvature)[..., 0]  # in ordinary data, each event adds about 1 to it
        return climb.converged & (flattest > diagnosis.NEARLY_FLAT * np.maximum(events, 1))

    def summit(self, climb: Climb) -> Summit:
        """The end of a climb."""
        return Summit(self.scaling, climb.x, climb.hessian, climb.value - self.log_prior(climb.x).value)


def add(first: Likelihood, second: Likelihood) -> Likelihood:
    """The sum of two parts of a log-posterior."""
    return Likelihood(
        first.value + second.value, first.gradient + second.gradient, first.hessian + second.hessian
    )


def climb_nearby(problem: Problem, start: Array) -> Climb:
    """Take a few steps, but none to where the hill is vastly flatter: Newton's method could not find its way back."""
    least = 1e-6 * problem.log_posterior(start).hessian

    def fenced(coef: Array) -> Likelihood:
        here = problem.log_posterior(coef)
        curved = np.isfinite(newton_step(here.gradient, here.hessian - least)).all()
        return here if curved else here._replace(value=-np.inf)

    return quick_newton(fenced, start, max_steps=8, tolerance=1e-7)


def climb_with_care(problem: Problem) -> Summit:
    """Climb a hill that is awkward, from nearly parallel columns, wild rows or classes that barely overlap.

    Every few steps, change to coordinates in which the hill is round where we stand.
    """
    family, data = problem.family, problem.data
    coef, prior = problem.start().reshape(family.outputs, -1), problem.scaling.prior_root(problem.prior_sd)
    for _ in range(MAX_ROUNDS):
        doubt = data.weighted(family.doubt(family.terms(coef @ data.X.T, data)[2]))
        rows = np.vstack([data.X * np.sqrt(np.maximum(doubt, 1e-40))[:, None], prior])
        Z, scaling, to_new = decorrelate(data.X, problem.scaling, rows)
        local, start = replace(problem, data=replace(data, X=Z), scaling=scaling), coef @ to_new.T
        climb = climb_nearby(local, start.ravel())
        end = climb.x.reshape(coef.shape)
        # Judge arrival by the rows' scores, which mean the same in any coordinates.
        if climb.converged and np.allclose(start @ Z.T, end @ Z.T, rtol=1e-4, atol=1e-4):
            return local.summit(climb)
        if np.array_equal(start, end):
            break
        coef = np.linalg.solve(to_new, end.T).T
    raise ConvergenceError(
        "Newton's method did not converge. The data are almost separated, or a few values are extreme. "
        "Check for those, or pass prior_sd (a smaller one, if you already do)."
    )
