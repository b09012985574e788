"""A task that asks for the lines that lead from a given start to a result."""

import ast
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeGuard

import numpy as np

from helpers.exercises._comparison import DERIVATIVES, Comparison, mentions
from helpers.exercises._forms import form, form_of_sums
from helpers.exercises._formula import aligned
from helpers.exercises._formula_advice import Difference
from helpers.exercises._notation import NotationError
from helpers.exercises._symbols import Symbols, evaluate
from helpers.exercises._task import BLANK, Verdict, register, typed_lines

MAX_LINES = 30
Line = list[ast.expr]  # the formulas between its equals signs


@dataclass(frozen=True)
class Derivation:
    """Either a chain of equal formulas or, with ``solve_for``, a list of equations.

    Attributes:
        lines: a right derivation, from the given start to the result. Its slips explain a student's.
        solve_for: the unknown. The symbols must give it the value that solves the first line.
        steps: 0 if the student has to find the result. If the question states it, how many different lines
            must come between the start and the result.
        without: names that the result cannot hold.
        mistakes: {advice: a formula that makes the mistake}. With ``solve_for``, the value that it gives the unknown.
    """

    lines: Sequence[str]
    comparison: Comparison
    solve_for: str = ""
    steps: int = 0
    without: str = ""
    mistakes: dict[str, str] = field(default_factory=dict)

    @np.errstate(all="ignore")
    def mark(self, answer: Any) -> Verdict:
        typed = typed_lines(answer)
        if not typed:
            return BLANK
        if len(typed) > MAX_LINES:
            return Verdict(False, f"Not yet. A derivation can have at most {MAX_LINES} lines.")
        lines, fault = [self._read(self.lines[0], [])], ""
        rows = [self._row(lines[0], r"\text{start}", first=True)]
        for number, text in enumerate(typed, 1):
            try:
                line = self._read(text, lines[-1])
                lines.append(self._still_to_differentiate(line, lines[-1]) if number < len(typed) else line)
                rows.append(self._row(lines[-1], rf"\text{{line {number}}}"))
                fault = self._fault(lines[-1], lines[:-1])
            except NotationError as error:
                return Verdict(False, f"Not yet. Line {number} cannot be worked out. {error}", aligned(rows))
            if fault:
                before = f"line {number - 1}" if number > 1 else "the start"
                if not self.solve_for and re.match(r"\w+'+(\(\w\))? *=", text):
                    fault = "Each line must equal the whole of the start. Put a # before a side calculation."
                return Verdict(
                    False, f"Not yet. Line {number} does not follow from {before}. {fault}", aligned(rows)
                )
        if short := self._shortfall(lines):
            return Verdict(False, f"Not yet. Every line so far follows. {short}", aligned(rows))
        return Verdict(True, "Correct: every line follows, and the last is the result.", aligned(rows))

    def _read(self, text: str, before: Line) -> Line:
        parse = self.comparison.read
        first, *rest = text.replace("==", "=").split("=")
        if not first.strip():
            return before[:1] * bool(self.solve_for) + [parse(side) for side in rest]
        if self.solve_for and not rest:
            if self.solve_for in mentions(parse(first)):
                raise NotationError("Each line here is an equation, with an = in it.")
            return [parse(self.solve_for), parse(first)]
        try:
            start = [parse(first)]
        except NotationError:
            if self.solve_for or not rest or set(first) & set("+-*^"):
                raise
            start = []  # a label, as in "slope = ..."
        return start + [parse(side) for side in rest]

    def _still_to_differentiate(self, line: Line, last: Line) -> Line:
        """A line may tidy up the function before its derivative is taken, and leave out the diff(...)."""
        match last:
            case [*_, ast.Call(ast.Name("diff") as diff, [function, by]) as whole] if not self.solve_for:
                compare = self.comparison
                before, after = compare.values(function), compare.values(whole)
                return [
                    ast.Call(diff, [side, by], [])
                    if compare.matches(side, before) and not compare.matches(side, after)
                    else side
                    for side in line
                ]
        return line

    def _row(self, line: Line, label: str, first: bool = False) -> str:
        sides = [self.comparison.symbols.latex(side) for side in line]
        left = sides.pop(0) if self.solve_for else ""
        sign = r"\phantom{=}" if first and not self.solve_for else "="
        return rf"{left} &{sign} {' = '.join(sides)} && {label}"

    def _model(self) -> list[Line]:
        """The right lines as fresh trees, since the search for a slip edits them."""
        return [self._read(text, []) for text in self.lines]

    def _fault(self, line: Line, before: list[Line]) -> str:
        """Why a line does not follow, or nothing if it does."""
        compare = self.comparison
        anchor = line[0] if self.solve_for else self._model()[-1][-1]
        expected = compare.values(anchor)
        for side in line:
            compare.values(side)  # to raise an error about shapes
            if compare.matches(side, expected):
                continue
            if not self.solve_for:
                if _is_derivative(last := before[-1][-1]) and compare.matches(
                    side, compare.values(last.args[0])
                ):
                    return "That is still the function itself. Go on, and take its derivative."
                forms = [earlier[-1] for earlier in (*self._model()[::-1], *before[:0:-1])]
                return Difference(compare, side, forms, "the line before").advice(self.mistakes)
            if (value := self._solution(line)) is not None:
                return Difference(compare, value, [self._model()[-1][-1]], "the right value").advice(
                    self.mistakes
                )
            if known := next((text for text, slip in self.mistakes.items() if self._solves(slip, line)), ""):
                return known
            pairs = (side, anchor), (anchor, side)
            repairs = (Difference(compare, one, [other]).repair(before[-1]) for one, other in pairs)
            usual = "Whatever you do to one side, do to the whole of the other."
            return f"Its two sides are no longer equal. {next(filter(None, repairs), usual)}"
        return ""

    def _solves(self, value: str, line: Line) -> bool:
        """Whether an equation would hold if the unknown had this other value."""
        symbols = self.comparison.symbols
        points = [point | {self.solve_for: evaluate(symbols.parse(value), point)} for point in symbols.points]
        return self.comparison.agree(*([evaluate(side, p) for p in points] for side in (line[0], line[-1])))

    def _solution(self, line: Line) -> ast.expr | None:
        """What a line says that the unknown is, if it has the unknown alone on one side."""
        for alone, other in (line[0], line[-1]), (line[-1], line[0]):
            if getattr(alone, "id", "") == self.solve_for and self.solve_for not in mentions(other):
                return other
        return None

    def _shortfall(self, lines: list[Line]) -> str:
        """Why sound lines are not yet a whole derivation, or nothing if they are."""
        end, result = lines[-1][-1], self._model()[-1][-1]
        if self.solve_for:
            solution = self._solution(lines[-1])
            if solution is None:
                return f"Go on until {self.solve_for} stands alone on one side."
            end = solution
            forms: set[Hashable] = {
                frozenset(map(form, x)) for x in lines[:-1] if self.solve_for in _all_names(x)
            }
            between = len(forms - {frozenset(map(form, lines[-1]))}) - 1
        else:
            sides = [side for line in lines for side in line]
            short_for = partial(self.comparison.symbols.spelled_out, but=mentions(sides[0]))
            arrived = {
                form(x) for x in sides if form_of_sums(short_for(x)) == form_of_sums(short_for(result))
            }
            if self.steps and not arrived:
                return f"Go on until you reach {self.lines[-1]}."
            worked = {form(side) for side in sides if not _is_derivative(side)} - {form(sides[0])}
            between = len(worked) - bool(worked & arrived)
            end = result if self.steps else end
        if between < self.steps:
            more = "one more line" if self.steps - between == 1 else f"{self.steps - between} more lines"
            return f"But the question gave you that result. Show the way to it, with at least {more}."
        left = self.comparison.unfinished(end, self.without)
        return left and f"The last is not finished: write it without {left}."


def derivation(
    name: str, lines: Sequence[str], symbols: Symbols, *, constant_in: str = "", **details: Any
) -> None:
    """Register a `Derivation`. With ``constant_in``, a line may drop terms that do not depend on that symbol."""
    register(name, Derivation(lines, Comparison(symbols, constant_in), **details))


def _is_derivative(tree: ast.expr) -> TypeGuard[ast.Call]:
    """Whether a formula only asks for a derivative, and so has not begun to find it."""
    return isinstance(tree, ast.Call) and mentions(tree.func) <= set(DERIVATIVES)


def _all_names(line: Line) -> set[str]:
    return set().union(*map(mentions, line))
