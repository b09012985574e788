"""A quicker route to the same maximum on large data sets. Nothing here is needed to understand the fit.

Newton's method spends its time building Hessians. A sample of the rows gives a good start and a good Hessian,
and the BFGS update then refines that Hessian from gradients alone. If the sample is neither separated nor
collinear then the whole data set cannot be, so the checks come free.
"""

from dataclasses import replace

import numpy as np

from helpers.fitting import Problem
from helpers.inputs import Array
from helpers.optimisers import step_uphill

ROWS_PER_COEFFICIENT = 20
TOLERANCE = 1e-6  # for the last step, which leaves an error some ten times smaller


def solve_from_sample(problem: Problem) -> tuple[Problem, Array, float] | None:
    """Return what `fitting.solve` would, or None if the data are small or the sample does not represent them."""
    n, size = len(problem.codes), problem.start().size
    count = max(ROWS_PER_COEFFICIENT * size, n // 24, 1000)
    if 3 * count > n or n * size < 60_000:
        return None
    # Golden-ratio spacing covers the rows evenly without falling into step with a periodic stimulus.
    rows = np.sort((np.arange(count) * (np.sqrt(5) - 1) / 2 % 1 * n).astype(int))
    sample = replace(
        problem,
        design=replace(problem.design, Z=problem.design.Z.T.take(rows, axis=1).T),
        codes=problem.codes[rows],
        prior_sd=problem.prior_sd and problem.prior_sd * np.sqrt(n / count),  # the same pull per row
    )
    rough = sample.climb(sample.start(), tolerance=1e-3)
    if not sample.settled(rough):  # as when a rare feature is missing from the sample
        return None

    data = problem.data()

    def objective(coef: Array) -> tuple[float, Array]:
        return problem.log_posterior(coef, *data, hessian=False)[:2]

    coef, inverse = rough.x, np.linalg.inv(-rough.hessian * n / count)
    value, gradient = objective(coef)
    for _ in range(40):
        step = inverse @ gradient
        if np.abs(step).max() < TOLERANCE:
            return problem, coef + step, value + gradient @ step / 2
        new_coef, new_value, new_gradient = step_uphill(objective, coef, step, value)
        moved, bent = new_coef - coef, gradient - new_gradient
        curvature = moved @ bent
        if not curvature > 0:
            return None
        # BFGS: the smallest change that makes inverse @ bent equal moved.
        guess = inverse @ bent
        cross = np.outer(moved, (1 + bent @ guess / curvature) / 2 * moved - guess) / curvature
        inverse += cross + cross.T
        coef, value, gradient = new_coef, float(new_value), new_gradient
    return None
