"""Find the two Gaussian bumps, of height and width 1, whose sum is closest to each trial's responses.

The squared error has several valleys. A grid finds every valley that might be the deepest, and Newton's
method goes to the bottom of each.
"""

from functools import partial

import numpy as np

from helpers import inputs
from helpers.inputs import Array
from helpers.optimisers import newton

SPACING = 0.25  # of the grid, in widths
REACH = 6  # beyond this many widths a neuron does not respond
MAX_GRID = 5000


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
        # On the diagonal the gradient is the same for both stimuli, so they could never part.
        starts = grid[starts] + SPACING / 4 * (starts[:, :1] == starts[:, 1:]) * [-1, 1]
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
    ends, closeness, going = starts.copy(), np.empty(len(starts)), np.arange(len(starts))
    for steps in 5, 3, 4, 8, 20, 60:  # most arrive in a few steps, and need not wait for the rest
        objective = partial(_closeness, ends[going, :, None] - preferred, responses[trial[going]])
        climb = newton(objective, np.zeros((len(going), 2)), max_steps=steps, tolerance=1e-6)
        ends[going] += climb.x
        closeness[going] = climb.value
        going = going[~climb.converged]
        if len(going) == 0:
            break
    order = np.lexsort((-closeness, trial))
    return ends[order[np.searchsorted(trial[order], np.arange(len(responses)))]]


def _valleys(responses: Array, bumps: Array, overlap: Array, patchy: bool) -> tuple[Array, Array]:
    """Return a trial number (starts,) and two grid indices (starts, 2) for each valley worth exploring."""
    # Up to a constant, half the squared error of the pair (i, j) is alone[i] + alone[j] + overlap[i, j].
    alone = overlap.diagonal()[:, None] / 2 - bumps @ responses.T  # (grid, trials)
    # A valley's true floor lies between grid points. The curvature bounds how far below them it can be.
    size = np.abs(responses) @ bumps.T
    slack = SPACING**2 / 4 * (2 * overlap.diagonal().max() + 2 * size.max(axis=1) + 1)
    # No overlap is negative, so any point of a pair that rivals the greedy choice must be this low by itself.
    # When the trials are of the same stimuli, that rules out most of the grid.
    good_enough = (alone + overlap[:, alone.argmin(axis=0)]).min(axis=0) + slack
    hopeful = np.flatnonzero((alone <= good_enough).any(axis=1))
    least = np.full((len(hopeful), len(responses)), np.inf)
    for j in hopeful:
        np.minimum(least, alone[j] + overlap[hopeful, j, None], out=least)
    profile = np.full(alone.shape, np.inf)  # the error at each i, with the best partner j
    profile[hopeful] = alone[hopeful] + least

    padded = np.pad(profile, [(1, 1), (0, 0)], constant_values=np.inf)
    noisy = 2 * profile.min(axis=0) + np.vecdot(responses, responses) > 0.1 * responses.shape[1]
    dips = patchy | noisy | (profile < padded[:-2]) & (profile <= padded[2:])
    i, trial = np.nonzero(dips & (profile <= profile.min(axis=0) + slack))
    j = (alone.T[trial] + overlap[i]).argmin(axis=1)
    shape = (len(responses), len(bumps), len(bumps))
    distinct = np.unique(np.ravel_multi_index((trial, np.minimum(i, j), np.maximum(i, j)), shape))
    trial, low, high = np.unravel_index(distinct, shape)
    return trial, np.column_stack([low, high])


def _closeness(distance: Array, responses: Array, shift: Array) -> tuple[Array, Array, Array]:
    """Minus half the squared error, with its gradient and a Hessian bent downwards where it is not already."""
    z = distance + shift[:, :, None]  # (starts, 2, neurons)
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
    largest = bend.mean(axis=1) + np.hypot((bend[:, 0] - bend[:, 1]) / 2, cross)  # eigenvalue of the Hessian
    # Subtracting the gradient's length too keeps steps under one width, and costs nothing at the optimum.
    bend -= (np.maximum(2 * largest, 0) + np.hypot(*gradient.T) + 1e-10)[:, None]
    hessian = np.stack([bend[:, 0], cross, cross, bend[:, 1]], axis=1).reshape(-1, 2, 2)
    return -np.vecdot(residual, residual) / 2, gradient, hessian
