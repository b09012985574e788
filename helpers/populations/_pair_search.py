"""Find the two Gaussian bumps, of height and width 1, whose sum is closest to each trial's responses.

The squared error has several valleys. A grid finds every valley that might be the deepest, and Newton's
method goes to the bottom of each.
"""

import numpy as np

from helpers import inputs
from helpers.inputs import Array

SPACING = 0.25  # of the grid, in widths
REACH = 6  # beyond this many widths a neuron does not respond
MAX_GRID = 5000
MAX_STEPS = 250  # failed ones included
ARRIVED = 1e-6  # a step of this many widths leaves about its square


@np.errstate(under="ignore")
def best_pairs(responses: Array, preferred: Array) -> Array:
    """(trials, 2) sorted positions, for responses (trials, neurons) of neurons that prefer (neurons,)."""
    near = np.arange(-REACH / SPACING, REACH / SPACING + 1)
    grid = np.unique(np.rint(preferred / SPACING)[:, None] + near) * SPACING
    if len(grid) > MAX_GRID:
        raise ValueError(
            f"The preferred stimuli cover {len(grid) * SPACING:,.0f} tuning widths, and the limit is "
            f"{MAX_GRID * SPACING:,.0f}. Check that they are in the same unit as the width."
        )
    bumps = np.exp(-((grid[:, None] - preferred) ** 2) / 2)
    overlap = bumps @ bumps.T
    # With few neurons, gaps between them or heavy noise, a valley can hide between grid points.
    # Every grid point that is low enough then gets a turn, not only the dips.
    patchy = len(preferred) < 10 or np.diff(np.sort(preferred)).max() > 0.8
    pairs = []
    for trials in inputs.blocks(len(responses), max(len(preferred), len(grid))):
        block = responses[trials]
        trial, starts = _valleys(block, bumps, overlap, patchy)
        # Leave the diagonal, where the two stimuli could never part, and any lone neuron's peak, which is flat.
        starts = grid[starts] + SPACING * np.where(starts[:, :1] == starts[:, 1:], 1 / 4, 1 / 12) * [-1, 1]
        best = _deepest(trial, starts, block, preferred)
        if patchy:
            # A lone neuron responds alike on either side of its peak, too finely for the grid to choose.
            nearest = preferred[np.abs(best[:, :, None] - preferred).argmin(axis=2)]
            mirrored = [np.where(which, 2 * nearest - best, best) for which in np.ndindex(2, 2)]
            best = _deepest(np.tile(np.arange(len(block)), 4), np.vstack(mirrored), block, preferred)
        pairs.append(np.sort(best, axis=1))
    return np.concatenate(pairs)


def _deepest(trial: Array, starts: Array, responses: Array, preferred: Array) -> Array:
    """Refine starts (starts, 2), each for its own trial (starts,), and return each trial's best (trials, 2)."""
    ends, steps, share = starts.copy(), np.zeros(starts.shape), np.ones(len(starts))
    closeness, going = np.full(len(starts), -np.inf), np.arange(len(starts))
    # `optimisers.newton` would keep working on every start until the last arrives, which takes twice as long.
    for _ in range(MAX_STEPS):
        tried = ends[going] + share[going, None] * steps[going]
        value, onward = _closeness(tried[:, :, None] - preferred, responses[trial[going]])
        uphill = value >= closeness[going] - 1e-12 * (1 - value)  # near the top, rounding decides
        moved = going[uphill]
        ends[moved], closeness[moved], steps[moved] = tried[uphill], value[uphill], onward[uphill]
        share[going] = np.minimum(share[going] * np.where(uphill, 2, 0.5), 1)  # of the next step to try
        going = going[np.hypot(*steps[going].T) > ARRIVED]
        if len(going) == 0:
            break
    steps[going] = 0
    ends += steps  # the last step is too small to need a test
    order = np.lexsort((-closeness, trial))
    return ends[order[np.searchsorted(trial[order], np.arange(len(responses)))]]


def _valleys(responses: Array, bumps: Array, overlap: Array, patchy: bool) -> tuple[Array, Array]:
    """Return a trial number (starts,) and two grid indices (starts, 2) for each valley worth exploring."""
    # Up to a constant, half the squared error of the pair (i, j) is alone[i] + alone[j] + overlap[i, j].
    alone = overlap.diagonal() / 2 - responses @ bumps.T  # (trials, grid)
    # A valley's true floor lies between grid points. The curvature bounds how far below them it can be.
    size = (np.abs(responses) @ bumps.T).max(axis=1, keepdims=True)
    slack = SPACING**2 / 4 * (2 * overlap.diagonal().max() + 2 * size + 1)
    # No overlap is negative, so any point of a pair that rivals the greedy choice must be this low by itself.
    hopeful = alone <= (alone + overlap[alone.argmin(axis=1)]).min(axis=1, keepdims=True) + slack
    first, last = np.flatnonzero(hopeful.any(axis=0))[[0, -1]]
    part = slice(first, last + 1)  # which is short when the trials are of the same stimuli
    profile, partner = _best_partners(alone[:, part].copy(), overlap[part, part].copy(), hopeful[:, part])

    least = profile.min(axis=1, keepdims=True)
    padded = np.pad(profile, [(0, 0), (1, 1)], constant_values=np.inf)
    noisy = 2 * least + np.vecdot(responses, responses)[:, None] > 0.1 * responses.shape[1]
    dips = patchy | noisy | (profile < padded[:, :-2]) & (profile <= padded[:, 2:])
    trial, i = np.nonzero(dips & (profile <= least + slack))
    j, shape = partner[trial, i], (len(responses), len(bumps), len(bumps))
    distinct = np.unique(np.ravel_multi_index((trial, np.minimum(i, j), np.maximum(i, j)), shape))
    trial, low, high = np.unravel_index(distinct, shape)
    return trial, first + np.column_stack([low, high])


def _best_partners(alone: Array, overlap: Array, hopeful: Array) -> tuple[Array, Array]:
    """For each ``hopeful`` grid point (trials, grid), the error with its best partner, and that partner."""
    errors, partners = np.full(alone.shape, np.inf), np.zeros(alone.shape, int)
    trials, points = np.nonzero(hopeful)
    for some in inputs.blocks(len(points), len(overlap)):
        trial, i = trials[some], points[some]
        totals = alone.take(trial, axis=0)
        totals += overlap.take(i, axis=0)
        partners[trial, i] = j = totals.argmin(axis=1)
        errors[trial, i] = alone[trial, i] + totals[np.arange(len(j)), j]
    return errors, partners


def _closeness(z: Array, responses: Array) -> tuple[Array, Array]:
    """Minus half the squared error, and Newton's step (starts, 2), for distances z (starts, 2, neurons).

    The Hessian is bent downwards where it is not already. This overwrites z.
    """
    bump = -0.5 * z
    np.exp(np.multiply(bump, z, out=bump), out=bump)  # fresh arrays would take longer than the arithmetic
    fall = z * bump  # minus the slope of each bump
    residual = responses - bump[:, 0]
    residual -= bump[:, 1]
    gradient = -np.vecdot(fall, residual[:, None])
    z *= fall
    z -= bump  # which makes it each bump's second derivative
    bend = np.vecdot(z, residual[:, None]) - np.vecdot(fall, fall)
    cross = -np.vecdot(fall[:, 0], fall[:, 1])
    one, other = bend.T
    largest = (one + other) / 2 + np.hypot((one - other) / 2, cross)  # eigenvalue of the Hessian
    # Subtracting the gradient's length too keeps steps under one width, and costs nothing at the optimum.
    bend -= (np.maximum(2 * largest, 0) + np.hypot(*gradient.T) + 1e-10)[:, None]
    determinant = bend[:, 0] * bend[:, 1] - cross**2
    step = (cross[:, None] * gradient[:, ::-1] - bend[:, ::-1] * gradient) / determinant[:, None]
    return -np.vecdot(residual, residual) / 2, step
