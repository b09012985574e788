"""Score a run of priors on held-out rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from helpers._fitting.diagnosis import require_a_baseline
from helpers._fitting.families import Data, Family
from helpers._fitting.quick import quick_newton
from helpers._fitting.scaling import centred, standardise
from helpers._fitting.solver import USUAL_STEPS, Problem, add, solve
from helpers.inputs import Array
from helpers.likelihoods import Likelihood

STALE = 0.2  # until a score moves this far, no row's curvature changes by much more than a fifth
TOLERANCE = 5e-5  # for the last step. The held-out scores then hold about six digits


def usual_priors(X: Array, intercept: bool) -> Array:
    """SDs from one that flattens every column's effect to one that leaves them all free, whatever their units."""
    Z, scaling = standardise(X, intercept)
    varies = Z[:, scaling.intercept :].any(axis=0)
    per_unit = scaling.basis.diagonal()[scaling.intercept :][varies] if varies.any() else np.ones(1)
    low, high = np.log10(0.003 * per_unit.min()), np.log10(30 * per_unit.max())
    count = min(1 + round(3.5 * (high - low)), 60)  # 15, if the columns are of one size
    return np.logspace(low, high, count)


def held_out_scores(
    family: Family, data: Data, test: slice, intercept: bool, priors: list[Array]
) -> Iterator[float]:
    """For each prior (d,), the log-likelihood of the ``test`` rows under a fit to the other rows."""
    training, held_out = data.take(np.delete(np.arange(len(data.y)), test)), data.take(test)
    where = f"the training fold without rows {test.start} to {test.stop - 1}"
    require_a_baseline(family, training, where, "If the rows are sorted by y, shuffle them.")
    problem = Problem.pose(family, training, intercept, priors[0])
    columns = centred(held_out.X, problem.scaling.centre, problem.scaling.intercept)
    start, log_likelihood = problem.start(), Thrifty(problem)

    def log_posterior(coef: Array) -> Likelihood:
        return add(log_likelihood(coef), problem.log_prior(coef))

    for prior_sd in priors:
        problem = replace(problem, prior_sd=prior_sd)
        climb = quick_newton(log_posterior, start, USUAL_STEPS, TOLERANCE)
        if problem.settled(climb):
            summit, start = problem.summit(climb), climb.x  # the next prior's maximum will be close by
        else:
            summit = solve(family, training, intercept, prior_sd)
        yield family.log_likelihood(summit.centred_scores(columns), held_out)


class Thrifty:
    """A problem's log-likelihood that remembers its last answer, and keeps its Hessian while the scores move little."""

    last: Likelihood

    def __init__(self, problem: Problem) -> None:
        self.problem, self.coef, self.scores = problem, np.array(np.nan), np.array(np.inf)

    def __call__(self, coef: Array) -> Likelihood:
        if np.array_equal(coef, self.coef):
            return self.last
        family, data = self.problem.family, self.problem.data
        scores = coef.reshape(family.outputs, -1) @ data.X.T
        if np.abs(scores - self.scores).max() < STALE:
            value, slope = map(data.weighted, family.terms(scores, data)[:2])
            self.last = Likelihood(value.sum(), (slope @ data.X).ravel(), self.last.hessian)
        else:
            self.last, self.scores = self.problem.log_likelihood(coef), scores
        self.coef = coef
        return self.last
