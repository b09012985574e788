"""Climb a function by gradient ascent or by Newton's method. To minimise a function, climb its negative.

A start of shape (p,) is one problem. A start of shape (replicates, p) is many, solved together: the function
then gets one row per unfinished replicate, followed by the same rows of each array in ``data``.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from helpers import inputs
from helpers.inputs import Array

CONVERGED = "converged"
DIVERGED = "diverged"
NO_SUMMIT = "not curved downwards"
STEP_LIMIT = "step limit reached"

Objective = Callable[..., tuple[Any, ...]]


class ConvergenceError(ValueError):
    """An optimiser stopped before it reached the maximum."""


@dataclass(frozen=True)
class Climb:
    """Where an optimiser went and why it stopped. With replicates, each field gains an axis for them.

    Attributes:
        path: (steps + 1, p), or (steps + 1, replicates, p). A finished replicate stays where it stopped.
        steps: how many steps were taken.
        reason: "converged", "diverged", "not curved downwards" or "step limit reached".
    """

    path: Array
    steps: Any
    reason: Any

    @property
    def x(self) -> Array:
        """The last point reached: (p,), or (replicates, p)."""
        return self.path[-1]

    @property
    def converged(self) -> Any:
        """Whether the stopping rule was met."""
        return self.reason == CONVERGED


@dataclass(frozen=True)
class NewtonClimb(Climb):
    """A `Climb` that also knows the ``value`` and, to within the last step, the ``hessian`` at its end."""

    value: Any
    hessian: Array


@np.errstate(over="ignore", invalid="ignore", under="ignore")  # a run that blows up is reported as diverged
def gradient_ascent(
    gradient: Callable[..., Any],
    start: ArrayLike,
    learning_rate: ArrayLike,
    *,
    data: Sequence[Array] = (),
    max_steps: int = 1000,
    tolerance: float = 1e-6,
) -> Climb:
    """Repeat ``x += learning_rate * gradient(x, *data)`` until the gradient is shorter than ``tolerance``.

    ``learning_rate`` is one number, or one for each replicate.
    """
    x = _start(start)
    rate = inputs.numbers(learning_rate, "learning_rate")
    inputs.refuse(rate <= 0, "learning_rate", "a value that is zero or negative", "It must be positive.")
    if rate.shape not in ((), x.shape[:-1]):
        raise ValueError(f"learning_rate has shape {rate.shape}, but start has shape {x.shape}.")
    rate = np.broadcast_to(rate, x.shape[:-1])[..., None]
    log = _Logbook(x)
    for _ in range(inputs.whole_number(max_steps, "max_steps", least=0)):
        slope = np.asarray(gradient(x, *data))
        length = np.sqrt(np.vecdot(slope, slope))
        going = (length >= tolerance) & (length < np.inf)
        if not going.all():
            log.explain(~going, np.where(length < tolerance, CONVERGED, DIVERGED))
            if not going.any():
                break
            x, slope, rate, *data = log.keep(going, x, slope, rate, *data)
        x = x + rate * slope
        log.record(x)
    return Climb(*log.close())


@np.errstate(over="ignore", invalid="ignore", under="ignore")  # a step that overshoots is halved
def newton(
    objective: Objective,
    start: ArrayLike,
    *,
    data: Sequence[Array] = (),
    max_steps: int = 100,
    tolerance: float = 1e-5,
) -> NewtonClimb:
    """Repeatedly jump to the top of the parabola that matches a concave function where we stand.

    ``objective(x, *data)`` returns the value, the gradient (p,) and the Hessian (p, p). The climb ends with a
    step that moves no coordinate by more than ``tolerance * (1 + abs(x))``. The error left is about its square.
    """
    x = _start(start)
    log = _Logbook(x)
    value, gradient, hessian = map(np.asarray, objective(x, *data))
    last_value, last_hessian = value.astype(float), hessian.astype(float)
    for _ in range(inputs.whole_number(max_steps, "max_steps", least=0)):
        step = _solve(-hessian, gradient)
        gain = np.vecdot(gradient, step) / 2  # how far the parabola rises
        arrived = (np.abs(step) <= tolerance * (1 + np.abs(x))).all(axis=-1)
        going = ~arrived & (gain > 0)
        if not going.all():
            if x.ndim == 2:  # a single step was solved by Cholesky, which has already made this check
                arrived &= _curved_downwards(hessian, arrived)
            log.explain(~going, np.where(arrived, CONVERGED, NO_SUMMIT))
            # The last step is too small to need checking.
            last_value[log.running] = np.where(arrived, value + gain, value)
            log.record(np.where(arrived[..., None], x + step, x))
            if not going.any():
                break
            x, step, value, *data = log.keep(going, x, step, value, *data)
            log.reopen()
        x, value, gradient, hessian = step_uphill(objective, x, step, value, data)
        last_value[log.running], last_hessian[log.running] = value, hessian
        log.record(x)
    return NewtonClimb(*log.close(), last_value[()], last_hessian)


def step_uphill(
    objective: Objective, x: Array, step: Array, value: Any, data: Sequence[Array] = ()
) -> list[Array]:
    """Halve ``step`` until it does not lose height. Return the new point and the objective's results there."""
    step = step.copy()
    floor = value - 1e-12 * (1 + abs(value))  # near the top, rounding decides which of two values is larger
    results = [np.array(part, dtype=float) for part in objective(x + step, *data)]
    for _ in range(60):
        higher = results[0] >= floor
        if higher.all():
            break
        rows: Any = ~higher if x.ndim == 2 else ...
        step[rows] /= 2
        retried = objective(x[rows] + step[rows], *(array[rows] for array in data))
        for result, part in zip(results, retried):
            result[rows] = part
    return [x + step, *results]


def finite_differences(function: Callable[[Array], ArrayLike], x: ArrayLike, step: float = 1e-5) -> Array:
    """Estimate a derivative at x (p,) by nudging each coordinate both ways, to check a formula.

    A function that returns a number gives its gradient (p,). One that returns a gradient gives its Hessian.
    """
    point = inputs.vector(inputs.numbers(x, "x"), "x")
    nudges = inputs.positive(step, "step") * np.eye(len(point))
    return np.array([np.subtract(function(point + h), function(point - h)) / (2 * step) for h in nudges]).T


def _start(start: ArrayLike) -> Array:
    x = np.atleast_1d(inputs.numbers(start, "start"))
    if x.ndim > 2:
        raise ValueError(f"start must have shape (p,) or (replicates, p), but has shape {x.shape}.")
    return x


def _solve(matrix: Array, vector: Array) -> Array:
    """Solve matrix @ step = vector. A singular replicate gets NaN and leaves the others alone."""
    if vector.ndim == 1:  # for one small problem, numpy's own checks would take longer than the solving
        _, solution, failed = lapack.dposv(matrix, vector)
        return solution * np.nan if failed else solution
    try:
        return np.linalg.solve(matrix, vector[..., None])[..., 0]
    except np.linalg.LinAlgError:
        singular = np.linalg.slogdet(matrix).sign[..., None] == 0
        harmless = np.where(singular[..., None], np.eye(vector.shape[-1]), matrix)
        return np.where(singular, np.nan, np.linalg.solve(harmless, vector[..., None])[..., 0])


def _curved_downwards(hessian: Array, wanted: Array) -> Any:
    """A flat spot may be a saddle or a pit. At a summit, minus the Hessian has a Cholesky factor."""
    try:
        np.linalg.cholesky(-hessian[wanted])
    except np.linalg.LinAlgError:
        return np.linalg.eigvalsh(np.nan_to_num(hessian))[..., -1] < 0
    return True


class _Logbook:
    """Keeps the path, and which replicates are still running, so that finished ones cost nothing."""

    def __init__(self, start: Array) -> None:
        self.path = [start]
        self.unfinished: Array | None = None
        self.running: Any = ...  # all of them, until some finish
        self.steps = np.zeros(start.shape[:-1], dtype=int)
        self.reason = np.full(start.shape[:-1], STEP_LIMIT, dtype="U24")

    def record(self, x: Array) -> None:
        """Note that the running replicates have stepped to ``x``."""
        if self.running is not ...:
            everyone = self.path[-1].copy() if self.unfinished is None else self.unfinished
            everyone[self.running] = x
            x, self.unfinished = everyone, None
        self.path.append(x)

    def reopen(self) -> None:
        """Let the next `record` complete the last row of the path instead of adding one."""
        self.unfinished = self.path.pop()

    def explain(self, stopped: Array, reason: Array) -> None:
        """Note why some of the running replicates have stopped."""
        self.reason[self.running] = np.where(stopped, reason, STEP_LIMIT)

    def keep(self, going: Array, *arrays: Array) -> list[Array]:
        """Go on with only these replicates, and return their rows of each array."""
        self.steps[self.running] = len(self.path) - 1
        self.running = np.arange(len(self.steps))[self.running][going]
        return [array[going] for array in arrays]

    def close(self) -> tuple[Array, Any, Any]:
        self.steps[self.running] = len(self.path) - 1
        if self.steps.ndim == 0:
            return np.array(self.path), int(self.steps), str(self.reason)
        return np.array(self.path), self.steps, self.reason
