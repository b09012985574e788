"""A task that asks for a function, which is run beside a reference."""

import inspect
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial, wraps
from typing import Any

import numpy as np

from helpers.exercises._function_advice import advise, show_workings
from helpers.exercises._running import Case, Function, Trial, as_parts, attempt, quietly, raises_alike
from helpers.exercises._task import TOLERANCE, Verdict, close, register, spell
from helpers.inputs import Array

RANDOM_CASES = 25


@dataclass(frozen=True)
class FunctionTask:
    """A reference answer, and how to try others against it.

    Attributes:
        reference: written as a student would, with no ``while``. Wrong answers are explained by making slips in
            it, and by showing the values of its variables, so give those telling names.
        cases: the arguments for each trial, simplest first, since the first failure is the one shown.
        random: rng -> the arguments of a further case.
        mistakes: {advice: a function that makes the mistake}, for errors particular to this task.
        extreme: further cases, which only a careful answer passes.
        hint: how to pass those.
        rules: {advice: a test of (result, *arguments)}, if many results are right. One that passes all is accepted.
    """

    reference: Function
    cases: Sequence[Case]
    random: Callable[[np.random.Generator], Case] | None = None
    mistakes: dict[str, Function] = field(default_factory=dict)
    extreme: Sequence[Case] = ()
    hint: str = ""
    rules: dict[str, Function] = field(default_factory=dict)
    tolerance: float = TOLERANCE

    @cached_property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.reference).parameters)

    @cached_property
    def _key(self) -> list[tuple[Case, Any]]:
        """Each case's arguments, with lists as arrays, and its right result. The extreme ones come last."""
        rng = np.random.default_rng(0)
        drawn = [self.random(rng) for _ in range(RANDOM_CASES)] if self.random else []
        cases = [
            tuple(np.array(a) if isinstance(a, list) else a for a in case)
            for case in (*self.cases, *drawn, *self.extreme)
        ]
        return [(case, self.reference(*case)) for case in cases]

    @property
    def _ordinary(self) -> list[tuple[Case, Any]]:
        return self._key[: len(self._key) - len(self.extreme)]

    def passes(self, function: Function, extremes: bool = True) -> bool:
        """Whether a function is right, without working out why not."""
        with quietly():
            return not any(
                self._fault(attempt(function, *case)) for case in (self._key if extremes else self._ordinary)
            )

    def tidied(self, function: Function) -> Function:
        """A function that has passed, returning what the reference would: an array for a list, say."""
        like = self._key[0][1]

        def convert(value: Any, model: Any) -> Any:
            array = np.asarray(value, dtype=float)
            if np.array_equal(whole := array.astype(np.asarray(model).dtype), array):  # a mask or an index
                array = whole
            return array if np.ndim(model) or array.size > 1 else array.ravel()[0]

        @wraps(function)
        def tidy(*arguments: Any, **named: Any) -> Any:
            with np.errstate(all="ignore"):
                result = function(*arguments, **named)
            return tuple(map(convert, result, like)) if isinstance(like, tuple) else convert(result, like)

        return tidy

    def mark(self, answer: Any) -> Verdict:
        """Try every case, and explain the first that fails."""
        name = self.reference.__name__
        if not callable(answer):
            return Verdict(False, f"Not yet. This task asks for a function: check({name}).")
        with quietly():
            for number, case in enumerate(self._key):
                trial = attempt(answer, *case)
                if fault := self._fault(trial):
                    return Verdict(False, self._explain(answer, trial, fault, len(self._key) - number))
        return Verdict(True, f"Correct: {name} passed all {len(self._key)} cases.")

    def _fault(self, trial: Trial) -> str:
        """What is plainly wrong with one trial, if anything."""
        if trial.error:
            return f"Your function raised {type(trial.error).__name__}: {trial.error}"
        for name, before, after in zip(self.parameters, trial.arguments, trial.lent):
            if isinstance(before, np.ndarray) and not np.array_equal(before, after, equal_nan=True):
                return f"Your function changed its argument {name}. Avoid += and -= on it, or work on a copy."
        got, expected = as_parts(trial.result, trial.expected), as_parts(trial.expected, trial.expected) or []
        if trial.result is None or trial.result is ...:
            return "Your function returns nothing. End it with a return line."
        if got is None:
            return f"Your function returned {_kind(trial.result)}, but should return {_shapes(expected)}."
        if [part.shape for part in got] != [part.shape for part in expected]:
            return f"Wrong shape: yours is {_shapes(got)}, but should be {_shapes(expected)}."
        if self.rules:
            broken = (advice for advice, obeys in self.rules.items() if not obeys(*got, *trial.arguments))
            return next(broken, "")
        if all(close(yours, right, self.tolerance) for yours, right in zip(got, expected)):
            return ""
        return f"  yours:    {spell(trial.result)}\n  expected: {spell(trial.expected)}"

    def _explain(self, answer: Function, trial: Trial, fault: str, cases_left: int) -> str:
        places = traceback.extract_tb(trial.error.__traceback__) if trial.error else []
        if isinstance(trial.error, NotImplementedError):
            if places[-1].name != getattr(answer, "__name__", ""):
                return f"Not attempted yet. This one calls {places[-1].name}, so finish that first."
            return "Not attempted yet. Write your answer in the function above, then run this cell again."
        given = ", ".join(f"{name} = {spell(value)}" for name, value in zip(self.parameters, trial.arguments))
        lines = [f"Not yet. With {given}", fault]
        lines += [f"  at: {place.line}" for place in places[1:2] if place.line]
        if cases_left <= len(self.extreme):
            known = (text for text, slip in self.mistakes.items() if raises_alike(trial, slip))
            lines.append(f"It is right on ordinary inputs, but not on this one. {next(known, self.hint)}")
        elif hasattr(trial.result, "success"):
            lines.append("That is the optimiser's whole result. The point that it found is its .x.")
        elif (
            trial.error
            or not self.rules
            and not fault.startswith(("Your function changed", "Your function returns"))
        ):
            mended = partial(self.passes, extremes=False)
            trials = [
                trial,
                *(attempt(answer, *case) for case in self._ordinary[:8] if case[0] is not trial.arguments),
            ]
            advice = next(advise(answer, trials, self.reference, self.mistakes, mended), None)
            lines.append(advice or show_workings(answer, self.reference, trial.arguments))
        return "\n".join(lines)


def exercise(*cases: Case, **details: Any) -> Callable[[Function], Function]:
    """Register a reference function under its own name, with the fields of `FunctionTask`."""

    def decorate(reference: Function) -> Function:
        register(reference.__name__, FunctionTask(reference, cases, **details))
        return reference

    return decorate


def _shapes(parts: list[Array]) -> str:
    if len(parts) > 2:
        return "results of shapes " + ", ".join(str(part.shape) for part in parts)
    return ", then ".join(f"an array of shape {part.shape}" if part.ndim else "one number" for part in parts)


def _kind(result: Any) -> str:
    if hasattr(result, "free_symbols"):
        return "a formula in symbols (work with the function's own arguments, in numpy)"
    if isinstance(result, tuple | list):
        return f"{len(result)} things"
    return "text" if isinstance(result, str) else f"something of type {type(result).__name__}"
