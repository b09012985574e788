"""What all kinds of task share: the register, the verdict, and what counts as equal."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from helpers.exercises._spelling import RELATIONS, replaced

TOLERANCE = 1e-6


@dataclass(frozen=True)
class Verdict:
    """Whether an answer is right, what to tell its author, and the answer as mathematics if it was a formula."""

    passed: bool
    message: str
    latex: str = ""


class Task(Protocol):
    def mark(self, answer: Any) -> Verdict: ...


TASKS: dict[str, Task] = {}
BLANK = Verdict(False, "Not attempted yet. Type your answer in place of the dots, then run this cell again.")


def register(name: str, task: Task) -> None:
    """Make a task available to `check`."""
    if name in TASKS:
        raise ValueError(f"Two tasks are called {name!r}.")
    TASKS[name] = task


def typed_lines(answer: Any) -> list[str]:
    """The lines of a typed answer, without comments, blanks, or the dots that held its place."""
    if answer is None or answer is ...:
        return []
    text = "\n".join(map(str, answer)) if isinstance(answer, list | tuple) else str(answer)
    lines = (
        replaced(line.partition("#")[0].replace("...", ""), RELATIONS).strip() for line in text.splitlines()
    )
    return [line for line in lines if line]


def close(got: Any, expected: Any, tolerance: float = TOLERANCE) -> bool:
    """Whether two arrays have the same shape and, but for rounding, the same numbers."""
    got, expected = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
    if got.shape != expected.shape:
        return False
    finite = np.isfinite(expected)
    if not finite.all():
        if not np.array_equal(got[~finite], expected[~finite]):
            return False
        got, expected = got[finite], expected[finite]
    size = np.abs(expected)
    # An entry that should be zero carries the rounding error of the largest.
    return bool((np.abs(got - expected) <= tolerance * (size + 1e-3 * size.max(initial=1))).all())


def spell(value: Any) -> str:
    """A short, one-line form of an argument or a result."""
    if callable(value):
        return value.__doc__ or "a function"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(spell, value)) + ")"
    text = np.array2string(np.asarray(value), separator=", ", threshold=24, formatter={"float_kind": _digits})
    return " ".join(text.split())


def _digits(value: Any) -> str:
    return f"{value:.{12 if abs(value) >= 1e6 else 6}g}"  # large values may differ only far down
