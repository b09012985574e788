"""Check a student's function against a reference, and say what is wrong with it."""

from collections.abc import Callable
from typing import Any

from helpers.exercises import references
from helpers.exercises.marking import EXERCISES, Verdict, mark

__all__ = ["check", "judge", "references"]


def check(function: Callable[..., Any]) -> None:
    """Try your function on several inputs, and print how it did. Its name says which exercise it answers."""
    print(judge(function).message)


def judge(function: Callable[..., Any]) -> Verdict:
    """Return what `check` would print, and whether the function passed."""
    if not callable(function):
        return Verdict(
            False, "Pass the function itself, without calling it: check(name), not check(name(...))."
        )
    name = getattr(function, "__name__", "")
    if name not in EXERCISES:
        return Verdict(
            False, f"No exercise is called {name!r}. Keep the function's name as the notebook gave it."
        )
    return mark(function, EXERCISES[name])
