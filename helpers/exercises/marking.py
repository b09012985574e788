"""Run an answer beside its reference, and work out the likeliest reason for a difference."""

import copy
import inspect
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from helpers.inputs import Array

Function = Callable[..., Any]
Case = tuple[Any, ...]


@dataclass(frozen=True)
class Verdict:
    """Whether an answer is right, and what to tell its author."""

    passed: bool
    message: str


@dataclass(frozen=True)
class Exercise:
    """A reference answer, and how to try others against it.

    Attributes:
        cases: the arguments for each trial, simplest first, since the first failure is the one shown.
        mistakes: {advice: a function that makes the mistake}, for errors particular to this exercise.
        extreme: further cases, which only a numerically careful answer passes.
        hint: how to pass those.
        rules: {advice: a test of the result}, if many results are right. One that passes them all is accepted.
    """

    reference: Function
    cases: Sequence[Case]
    mistakes: dict[str, Function] = field(default_factory=dict)
    extreme: Sequence[Case] = ()
    hint: str = ""
    rules: dict[str, Callable[[Array], Any]] = field(default_factory=dict)


EXERCISES: dict[str, Exercise] = {}


def exercise(*cases: Case, **details: Any) -> Callable[[Function], Function]:
    """Register a reference answer under its own name. Lists among the arguments are passed as arrays."""

    def register(reference: Function) -> Function:
        EXERCISES[reference.__name__] = Exercise(reference, cases, **details)
        return reference

    return register


@dataclass(frozen=True)
class Trial:
    """One case's arguments, with what the answer and the reference returned."""

    arguments: Case
    got: Array
    expected: Array


def mark(function: Function, task: Exercise) -> Verdict:
    """Try every case, and explain the first that fails."""
    trials: list[Trial] = []
    for number, case in enumerate([*task.cases, *task.extreme]):
        outcome = _attempt(function, task, tuple(np.array(a) if isinstance(a, list) else a for a in case))
        if isinstance(outcome, str):
            if not all(_close(trial.got, trial.expected) for trial in trials):
                break  # an earlier, simpler case has more to say
            return Verdict(False, outcome + (f"\n{task.hint}" if number >= len(task.cases) else ""))
        trials.append(outcome)
    for number, trial in enumerate(trials):
        if not _close(trial.got, trial.expected):
            if number >= len(task.cases):
                overflow = "" if np.isfinite(trial.got).all() else "Your result is not finite. "
                advice = f"It is right on ordinary inputs, but not on this extreme one. {overflow}{task.hint}"
            else:
                advice = next(
                    _diagnoses(trials[: len(task.cases)], task),
                    "Work this case by hand, and compare each step.",
                )
            values = f"  yours:    {_spell(trial.got)}\n  expected: {_spell(trial.expected)}"
            return Verdict(False, f"Not yet. {_call(task, trial.arguments)}\n{values}\n{advice}")
    return Verdict(True, f"Correct: {task.reference.__name__} passed all {len(trials)} cases.")


def _run(function: Function, arguments: Case) -> Any:
    # Only the result counts: an overflow on the way to the right limit is no mistake.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return function(*arguments)


def _attempt(function: Function, task: Exercise, arguments: Case) -> Trial | str:
    """Return a trial with comparable numbers, or the reason why there are none."""
    lent, failed = copy.deepcopy(arguments), f"Not yet. {_call(task, arguments)}\n"
    try:
        result = _run(function, lent)
    except NotImplementedError:
        return "Not attempted yet. Write your answer in the function above, then run this cell again."
    except Exception as error:
        own = [
            frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == function.__name__
        ]
        place = f"\n  at: {own[-1].line}" if own and own[-1].line else ""
        return f"{failed}Your function raised {type(error).__name__}: {error}{place}"
    for name, before, after in zip(_parameters(task), arguments, lent):
        if isinstance(before, np.ndarray) and not np.array_equal(before, after):
            return f"{failed}Your function changed its argument {name}. Avoid += and -= on it, or use a copy."
    if result is None or result is ...:
        return "Your function returns nothing yet. End it with a return line, then run this cell again."
    expected = np.asarray(_run(task.reference, arguments), dtype=float)
    try:
        got = np.asarray(result, dtype=float)
    except (TypeError, ValueError):
        return (
            f"{failed}Your function returned a {type(result).__name__}, but should return {_shape(expected)}."
        )
    if got.size == expected.size == 1:
        got = got.reshape(expected.shape)
    if got.shape != expected.shape:
        advice = "Check which axis you sum over, and whether you meant * or @."
        if expected.ndim == 0 and _close(got.sum(), expected):
            advice = "The terms are right: now add them up."
        elif _close(got.T, expected):
            advice = "It is the transpose of the right answer."
        advice = next(
            (text for text, slip in task.mistakes.items() if _close(got, _run(slip, arguments))), advice
        )
        return f"{failed}Wrong shape: yours is {_shape(got)}, but should be {_shape(expected)}. {advice}"
    for advice, obeys in task.rules.items():
        if not obeys(got):
            return failed + advice
    return Trial(arguments, got, got if task.rules else expected)


def _diagnoses(trials: list[Trial], task: Exercise) -> Iterator[str]:
    """Yield each explanation that fits every trial, the most particular first."""

    def explains(predict: Callable[[Trial], Any]) -> bool:
        return all(_close(trial.got, _run(predict, (trial,))) for trial in trials)

    for advice, mistake in task.mistakes.items():
        if explains(lambda trial, mistake=mistake: mistake(*trial.arguments)):  # type: ignore[misc]
            yield advice
    for advice, factors in _factors(trials, _parameters(task)):
        if all(_close(trial.got, trial.expected * factor) for trial, factor in zip(trials, factors)):
            yield advice
    got, expected = (
        np.concatenate([np.ravel(getattr(t, side)) for t in trials]) for side in ("got", "expected")
    )
    if not np.isfinite(got).all():
        yield "Your result is not finite. Look for an overflow in exp, a logarithm of zero, or 0 / 0."
        return
    largest = np.abs(expected).argmax()
    factor, offset = got[largest] / expected[largest], got[largest] - expected[largest]
    if factor and explains(lambda trial: trial.expected * factor):
        yield f"Your result is always {factor:.4g} times the right one. Look for a constant factor."
    if explains(lambda trial: trial.expected + offset):
        yield f"Your result is always off by {offset:+.4g}. Look for a missing or an extra constant."


def _factors(trials: list[Trial], names: list[str]) -> Iterator[tuple[str, list[float]]]:
    """Yield common slips, each with the factor by which it would change each trial."""
    yield "The sign is flipped: your result is minus the right one.", [-1] * len(trials)
    yield "Your result is in nats, and should be in bits: use np.log2.", [np.log(2)] * len(trials)
    yield "Your result is in bits, and should be in nats: use np.log.", [1 / np.log(2)] * len(trials)
    for name, values in zip(names, zip(*(trial.arguments for trial in trials))):
        if all(map(np.ndim, values)) and len(set(map(len, values))) > 1:  # or any constant factor would fit
            yield (
                f"You took a mean where a sum is needed: your result is divided by len({name}).",
                [1 / len(v) for v in values],
            )
            yield (
                f"You took a sum where a mean is needed: your result is len({name}) times too large.",
                [len(v) for v in values],
            )
        elif all(np.isscalar(value) and value != 0 for value in values):
            yield f"Your result is off by the factor {name}: divide by it.", list(values)
            yield f"Your result is off by the factor {name}: multiply by it.", [1 / value for value in values]


def _close(got: Any, expected: Any) -> bool:
    if np.shape(got) != np.shape(expected):
        return False
    size = np.abs(np.asarray(expected, dtype=float))
    floor = 1e-9 * max(size[np.isfinite(size)].max(initial=0), 1)
    return np.allclose(got, expected, rtol=1e-6, atol=floor, equal_nan=True)


def _parameters(task: Exercise) -> list[str]:
    return list(inspect.signature(task.reference).parameters)


def _call(task: Exercise, arguments: Case) -> str:
    return "With " + ", ".join(
        f"{name} = {_spell(value)}" for name, value in zip(_parameters(task), arguments)
    )


def _spell(value: Any) -> str:
    text = np.array2string(
        np.asarray(value), separator=", ", threshold=20, formatter={"float_kind": "{:.7g}".format}
    )
    return " ".join(text.split())


def _shape(array: Array) -> str:
    return f"an array of shape {array.shape}" if array.ndim else "one number"
