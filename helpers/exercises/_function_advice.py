"""Work out the likeliest reason why a function's results are wrong."""

import ast
import inspect
import textwrap
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from types import FunctionType
from typing import Any

import numpy as np

from helpers.exercises._running import Case, Function, Trial, as_parts, attempt, raises_alike, workings
from helpers.exercises._slips import Slip, names_in, slips
from helpers.exercises._task import close, spell
from helpers.inputs import Array

SEARCH_SECONDS = 0.06  # of processor time, for each of the four searches
TOTAL_SECONDS = 0.18  # and for them all, so that a check answers within 0.3 s
ERRORS = {
    "truth value of an array": "An array stands where Python needs one True or False. Put brackets round each "
    "comparison. In place of max, min, if, and or or, use np.maximum, np.minimum, np.where, & or |.",
    "list indices must be integers or slices, not tuple": "A list is being indexed like an array. "
    "Wrap it in np.array first.",
    "integer": "An index or a count must be a whole number. Divide with //, or convert with int() or astype(int).",
    "out of bounds": "An index runs past the end. Check which axis you index, and count from 0.",
    "matmul": "The shapes in a matrix product do not fit. Print the shape of each factor. Check the "
    "order of the factors and of any function's arguments, and whether a transpose or the intercept is missing.",
    "broadcast": "The shapes do not fit. numpy lines a vector v up with the last axis, and v[:, None] with the "
    "first. Check also that every factor has the same mask, and whether you meant * or @.",
    "bitwise_xor": "In Python a power is **, not ^.",
    "for ^": "In Python a power is **, not ^.",
    "converted to Python scalars": "The math module takes single numbers. For arrays, use numpy's function.",
    "NameError": "Check the spelling, and run the notebook's first code cell, which has the imports.",
    "not callable": "A number stands where a function should. Check for a missing * before a bracket, "
    "and that you pass a function itself, and not its result.",
    "'list'": "A plain list stands where an array should. Wrap it in np.array first.",
    "'function'": "A function cannot be used as a number. Call it, or wrap it in a new function.",
}


def advise(
    answer: Function,
    trials: list[Trial],
    reference: Function,
    mistakes: dict[str, Function],
    passes: Callable[[Function], bool],
) -> Iterator[str]:
    """Yield each explanation that fits all the trials, the most particular first. The first trial has failed."""
    # A trial that raised says nothing about the values, unless it is the one to be explained.
    trials = [trials[0], *(trial for trial in trials[1:] if not trial.error)]
    names, end = list(inspect.signature(reference).parameters), time.process_time() + TOTAL_SECONDS
    has_numbers = as_parts(trials[0].result, trials[0].expected) is not None

    def mimics(function: Function) -> bool:
        if trials[0].error:
            return raises_alike(trials[0], function)
        return has_numbers and all(_same(t, attempt(function, t.arguments).result) for t in trials)

    yield from (advice for advice, mistake in mistakes.items() if mimics(mistake))
    if has_numbers and not isinstance(trials[0].expected, tuple):
        for advice, change in _common(names):
            if all(_same(t, attempt(change, (t.expected, *t.arguments)).result) for t in trials):
                yield advice
    for subtle in False, True:
        if has_numbers:
            yield from (slip.made for slip, _, mutant in _mutants(reference, subtle, end) if mimics(mutant))
        repairs = _mutants(answer, subtle, end)
        where = "" if trials[0].error else "\n  at: {}"  # an error has already been placed
        yield from (slip.mended + where.format(line) for slip, line, mutant in repairs if passes(mutant))
        if has_numbers and not subtle:
            yield from _constants(trials)
            for i, j in combinations(range(len(names)), 2):
                if mimics(partial(_swapped, reference, i, j)):
                    yield f"You have swapped the roles of {names[i]} and {names[j]}."
    if has_numbers:
        yield from _patterns(answer, trials, reference, names)
    yield from (advice for sign, advice in ERRORS.items() if sign in repr(trials[0].error))


def show_workings(answer: Function, reference: Function, arguments: Case) -> str:
    """The values on the way to both results, for when no slip fits."""
    (ours, _), (theirs, printed) = workings(reference, arguments), workings(answer, arguments)
    lines = ["Work this case by hand, one step at a time."]
    if right := [
        name for name, value in theirs.items() if any(close(value, other) for other in ours.values())
    ]:
        lines = [f"Your {right[-1]} is right, so look at what you do after that."]
    for title, values in ("On the way, a right answer finds", ours), ("Yours finds", theirs):
        if values:
            lines += [title, *(f"  {name} = {spell(value)}" for name, value in list(values.items())[:8])]
    return "\n".join(lines + [f"Yours printed\n{printed[:1000].rstrip()}"] * bool(printed))


def _same(trial: Trial, result: Any) -> bool:
    got, other = as_parts(trial.result, trial.expected), as_parts(result, trial.expected)
    if got is None or other is None:
        return False
    # A slip may explain a NaN, so here two of them count as equal.
    got, other = ([np.where(np.isnan(part), np.inf, part) for part in parts] for parts in (got, other))
    return all(map(close, got, other))


def _swapped(reference: Function, i: int, j: int, *arguments: Any) -> Any:
    order = list(arguments)
    order[i], order[j] = order[j], order[i]
    return reference(*order)


def _common(names: list[str]) -> Iterator[tuple[str, Function]]:
    """Slips that show in the result however the function is written, as (right result, *arguments) -> that result."""
    changes: dict[str, Function] = {
        "The sign is flipped: your result is minus the right one.": np.negative,
        "Your result is in nats, and should be in bits: use np.log2.": lambda right: right * np.log(2),
        "Your result is in bits, and should be in nats: use np.log.": lambda right: right / np.log(2),
        "Your result is 1 minus the right one.": lambda right: 1 - right,
        "Your result is the transpose of the right one.": np.transpose,
        "Your result is in reverse order.": lambda right: right[::-1],
        "An inverse is missing, or extra: your result is 1 over the right one.": lambda right: 1 / right,
        "A matrix inverse is missing, or extra.": np.linalg.inv,
        "A square root is missing: your result is the square of the right one.": np.square,
        "Your result is the square root of the right one.": np.sqrt,
        "A logarithm is missing: your result is exp of the right one.": np.exp,
        "An exponential is missing: your result is the log of the right one.": np.log,
        "Your result is a percentage, and should be a share of 1.": lambda right: 100 * right,
        "You have added up values that should stay apart.": np.sum,
        "You have averaged values that should stay apart.": np.mean,
    }
    for advice, change in changes.items():
        yield advice, lambda right, *given, change=change: change(right)
    for i, name in enumerate(names):
        for advice, measure, power in (
            (f"You took a mean where a sum is needed: your result is divided by len({name}).", len, -1),
            (f"You took a sum where a mean is needed: your result is len({name}) times too large.", len, 1),
            (f"Your result is off by the factor {name}: divide by it.", float, 1),
            (f"Your result is off by the factor {name}: multiply by it.", float, -1),
        ):
            yield (advice, lambda right, *given, i=i, m=measure, p=power: right * m(given[i]) ** p)


def _mutants(function: Function, subtle: bool, end: float) -> Iterator[tuple[Slip, str, Function]]:
    """Yield each slip, the line that it is in, and the function with that slip made."""
    try:
        source = textwrap.dedent(inspect.getsource(function))
        tree = ast.parse(source)
    except (OSError, TypeError, SyntaxError):
        return
    definition = tree.body[0]
    # A changed while loop might never end.
    if not isinstance(definition, ast.FunctionDef) or any(isinstance(n, ast.While) for n in ast.walk(tree)):
        return
    definition.decorator_list = []
    stored = {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    own = [
        name for name in names_in(tree) if name in stored or name in inspect.signature(function).parameters
    ]
    deadline = min(time.process_time() + SEARCH_SECONDS, end)
    for slip, node in slips(definition, own if subtle else None):
        if time.process_time() > deadline:
            return
        try:
            module = compile(tree, "<a slip>", "exec")
        except (SyntaxError, ValueError):
            continue
        code = next(c for c in module.co_consts if getattr(c, "co_name", "") == definition.name)
        line = source.splitlines()[getattr(node, "lineno", 1) - 1].strip()
        yield slip, line, FunctionType(code, function.__globals__, argdefs=function.__defaults__)


def _patterns(answer: Function, trials: list[Trial], reference: Function, names: list[str]) -> Iterator[str]:
    """What can be read from the numbers alone."""
    first = trials[0]
    got, expected = _flat(first.result, first.expected), _flat(first.expected, first.expected)
    if len(got) != len(expected):
        if len(expected) == 1 and close(got.sum(), expected[0]):
            yield "The terms are right: now add them up."
        if len(expected) == 1 and close(got.mean(), expected[0]):
            yield "The terms are right: now take their mean."
        return
    if close(got, expected):
        yield "The numbers are right. Reshape them."
    if _shapes(first.result, first.expected) != _shapes(first.expected, first.expected):
        return
    if not np.isfinite(got).all():
        yield "That result is not finite. Look for an overflow in exp, a log or root of a negative, or 0 / 0."
    for name, value in workings(reference, first.arguments)[0].items():
        if np.size(value) > 1 and close(got, np.ravel(value)):
            yield f"You stop too soon: yours is a step on the way, the {name.replace('_', ' ')}."
    for i, name in enumerate(names):
        if _ignores(answer, trials, i) and not _ignores(reference, trials, i):
            yield f"Your result does not change with {name}, but it should. Something with {name} is missing."
    is_array = isinstance(first.expected, np.ndarray) and first.expected.ndim > 0
    if is_array and np.allclose(first.expected.sum(axis=-1), 1):
        totals = got.reshape(np.shape(first.expected)).sum(axis=-1, keepdims=True)
        if close(got.reshape(np.shape(first.expected)) / totals, first.expected):
            yield "The proportions are right, but they do not total 1. Divide by the total last of all."
    if len(expected) > 2 and close(np.sort(got), np.sort(expected)):
        yield "The values are right, but they are in the wrong places."
    if (
        len(expected) > 2
        and expected.any()
        and close(got, expected * (factor := got @ expected / (expected @ expected)))
    ):
        yield f"Here every entry is {factor:.4g} times the right one. Check what you multiply or divide them all by."


def _constants(trials: list[Trial]) -> Iterator[str]:
    """A factor or an offset that is the same in every trial."""
    pairs = [(_flat(trial.result, trial.expected), _flat(trial.expected, trial.expected)) for trial in trials]
    got, expected = pairs[0]
    if len(got) == len(expected):
        largest = np.abs(expected).argmax()
        factor, offset = got[largest] / expected[largest], got[largest] - expected[largest]
        if factor not in (0, 1) and all(close(yours, right * factor) for yours, right in pairs):
            yield f"Your result is always {factor:.4g} times the right one. Look for a constant factor."
        if offset and all(close(yours, right + offset) for yours, right in pairs):
            yield f"Your result is always off by {offset:+.4g}. Look for a missing or an extra constant."


def _flat(result: Any, expected: Any) -> Array:
    return np.concatenate([part.ravel() for part in as_parts(result, expected) or [np.empty(0)]])


def _shapes(result: Any, expected: Any) -> list[tuple[int, ...]]:
    return [part.shape for part in as_parts(result, expected) or []]


def _ignores(function: Function, trials: list[Trial], i: int) -> bool:
    """Whether changing argument i leaves every result as it was."""
    for trial in trials:
        given = list(trial.arguments)
        if callable(given[i]):
            return False
        given[i] = given[i] + 1 if np.ndim(given[i]) == 0 else np.roll(given[i], 1) * 2
        before, after = (attempt(function, tuple(case)).result for case in (trial.arguments, given))
        if not close(_flat(after, trial.expected), _flat(before, trial.expected)):
            return False
    return True
