"""A quicker route to the same maximum on large data sets. Nothing here is needed to understand the fit.

Newton's method spends its time copying X and building Hessians. Here a sample of the rows gives the scaling,
a start and a rough Hessian. Passes over X that find only the gradient then get close to the maximum. One
exact Newton step finishes the climb, and its Hessian gives the standard errors.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from helpers._fitting.families import Data, Family
from helpers._fitting.scaling import for_each_output
from helpers._fitting.solver import Problem, Summit, add
from helpers.inputs import Array
from helpers.likelihoods import Likelihood
from helpers.optimisers import CONVERGED, Climb, newton_step, step_uphill

ROWS_PER_COEFFICIENT = 20
ARRIVED = 2e-4  # an exact step of this size leaves about its square
ROUND = 100  # up to this condition number, a Hessian in single precision gives standard errors to five digits


@np.errstate(all="ignore")
def solve_large(family: Family, data: Data, intercept: bool, prior_sd: Array) -> Summit | None:
    """Return what `solver.solve` would, or None if the data are small or a sample does not represent them."""
    n, size = len(data.y), (data.X.shape[1] + 1) * family.outputs
    count = max(ROWS_PER_COEFFICIENT * size, n // 24, 1000)
    if 3 * count > n or n * size < 60_000:
        return None
    # Golden-ratio spacing covers the rows evenly without falling into step with a periodic stimulus.
    rows = np.sort((np.arange(count) * (np.sqrt(5) - 1) / 2 % 1 * n).astype(int))
    widths = prior_sd * np.sqrt(n / count)  # so that the prior pulls as hard against each row
    sample = Problem.pose(family, data.take(rows), intercept, widths)
    rough = sample.climb(sample.start(), tolerance=0.1)
    if not sample.settled(rough):  # as when a rare feature is missing from the sample
        return None

    whole, expected = Uncopied(family, data, sample.scaling, prior_sd), rough.hessian * n / count
    if n * size > 200_000 and whole.is_round(expected):  # on less, the test would cost what it saves
        whole = replace(whole, products=np.float32)
    length = ruler(sample)
    coef = approach(whole, rough.x, expected, length)
    for _ in range(3):
        value, gradient, hessian = whole.log_posterior(coef)
        step = newton_step(gradient, hessian)
        coef = coef + step
        # A wild row that the sample missed can make steps tiny far from the top. It shows in the curvature.
        if length(step) < ARRIVED and (hessian.diagonal() > 30 * expected.diagonal()).all():
            climb = Climb(coef[None], 1, CONVERGED, value + gradient @ step / 2, hessian)
            return whole.summit(climb) if whole.settled(climb) else None
    return None


def ruler(sample: Problem) -> Callable[[Array], float]:
    """A function that measures a step, by the most that any one coefficient moves the scores."""
    Z = sample.data.X
    reach = np.diag(np.maximum(np.abs(Z).max(axis=0) / 4, 1))  # a rare feature is large where it occurs
    if sample.scaling.intercept:
        reach[:, 0] = Z.mean(axis=0)  # the part of its step that only offsets the others does not count
    return lambda step: np.abs(step.reshape(-1, len(reach)) @ reach).max()


@dataclass(frozen=True, eq=False)
class Uncopied(Problem):
    """A problem whose data are still in the caller's units. X is read where it lies, a run of rows at a time."""

    products: type = np.float64  # the precision of each run's share of the Hessian

    @cached_property
    def awkward(self) -> bool:
        """Whether a column's offset would cost the Hessian digits, or its unit would make squares overflow."""
        per_unit = self.scaling.basis.diagonal()[self.scaling.intercept :]
        return np.abs(self.scaling.centre * per_unit).max() > 30 or np.abs(np.log10(per_unit)).max() > 100

    @cached_property
    def to_columns(self) -> Array:
        """The (p, p) matrix that turns our coefficients into those of the `blocks`."""
        return np.eye(len(self.scaling.basis)) if self.awkward else self.scaling.to_user_units()

    def is_round(self, hessian: Array) -> bool:
        """Whether the columns of the `blocks` are so far from parallel that single precision will do."""
        back = for_each_output(np.linalg.inv(self.to_columns), self.family.outputs)
        curvature = -back.T @ hessian @ back
        size = np.sqrt(curvature.diagonal())
        least, *_, most = np.linalg.eigvalsh(curvature / size / size[:, None])
        return most < ROUND * least and size.min() > 1e-9 and size.max() < 1e12

    @cached_property
    def runs(self) -> list[Data]:
        """Views of the caller's rows."""
        return list(super().blocks())

    def blocks(self) -> Iterator[Data]:
        """Runs of rows, with no column of ones. They are standardised only if they are `awkward`."""
        for block in self.runs:
            if self.awkward:
                block = replace(block, X=block.X - self.scaling.centre)
                block.X[:] *= self.scaling.basis.diagonal()[self.scaling.intercept :]
            yield block

    @cached_property
    def workspace(self) -> Array:
        """Room for one run of rows, after its column of ones, in the shape that makes its Hessian quickest."""
        p, several = len(self.to_columns), self.family.outputs > 1
        width = p if several else p + -p % 4  # the processor multiplies four columns at once
        return np.ones((len(self.runs[0].y), width), self.products, order="F" if several or p <= 8 else "C")

    def log_likelihood(self, coef: Array, curved: bool = True) -> Likelihood:
        """The sum over all the `blocks`. The Hessian is left at zero unless it is to be ``curved``."""
        family, first, p = self.family, int(self.scaling.intercept), len(self.to_columns)
        weights = coef.reshape(family.outputs, p) @ self.to_columns.T
        intercepts = weights[:, :1] * first
        value, gradient, hessian = 0.0, np.zeros(weights.shape), np.zeros(())
        for block in self.blocks():
            scores = weights[:, first:] @ block.X.T
            scores += intercepts
            terms, slope, curvature = family.terms(scores, block)
            slope = block.weighted(slope)
            value += block.weighted(terms).sum()
            gradient[:, :first] += slope.sum(axis=1, keepdims=True)
            gradient[:, first:] += slope @ block.X
            if curved:
                rows = self.workspace[: len(block.y)]
                rows[:, first:p] = block.X
                share = family.hessian(rows, block.weighted(curvature).astype(self.products, copy=False))
                hessian = np.add(hessian, share, dtype=float)
        if curved:
            change = np.eye(rows.shape[1], p) @ self.to_columns  # which drops the spare columns
            change = for_each_output(change, family.outputs)
            hessian = change.T @ hessian @ change
        return Likelihood(value, (gradient @ self.to_columns).ravel(), hessian)

    def value_and_gradient(self, coef: Array) -> tuple[float, Array]:
        """The log-posterior without its Hessian."""
        total = self.log_likelihood(coef, curved=False)
        return (add(total, self.log_prior(coef)) if self.has_prior else total)[:2]


def approach(problem: Uncopied, coef: Array, hessian: Array, length: Callable[[Array], float]) -> Array:
    """Get close to the maximum by the BFGS method, which refines a rough Hessian from gradients alone."""
    inverse, before = np.linalg.inv(-hessian), 0.0
    value, gradient = problem.value_and_gradient(coef)
    for _ in range(30):
        step = inverse @ gradient
        now = length(step)
        if not now > ARRIVED or now * now < ARRIVED * before:  # the next step should shrink as this one did
            return coef + step
        new_coef, (value, new_gradient) = step_uphill(problem.value_and_gradient, coef, step, value)
        moved, bent = new_coef - coef, gradient - new_gradient
        # The smallest change that makes inverse @ bent equal moved.
        guess, curvature = inverse @ bent, moved @ bent
        cross = np.outer(moved, (1 + bent @ guess / curvature) / 2 * moved - guess) / curvature
        inverse += cross + cross.T
        coef, gradient, before = new_coef, new_gradient, now
    return coef
