"""A task that asks for a formula or a number, or for several named ones."""

import ast
import copy
import math
import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from helpers.exercises._comparison import Comparison
from helpers.exercises._forms import form
from helpers.exercises._formula_advice import Difference
from helpers.exercises._notation import MAX_LENGTH, NotationError
from helpers.exercises._slips import names_in
from helpers.exercises._symbols import Symbols
from helpers.exercises._task import BLANK, Verdict, register, typed_lines
from helpers.inputs import Array

NO_SYMBOLS = Symbols(lambda rng: {})
FIGURES = 3
UNMARKED = " The working before it was not checked."


@dataclass(frozen=True)
class Formula:
    """One right formula. Any that has the same values is right too.

    Attributes:
        without: names that a finished answer cannot hold, such as the very quantity that is asked for.
        mistakes: {advice: a formula that makes the mistake}.
    """

    answer: str
    comparison: Comparison
    without: str = ""
    mistakes: dict[str, str] = field(default_factory=dict)

    def mark(self, answer: Any) -> Verdict:
        lines = typed_lines(answer)
        if not lines:
            return BLANK
        try:
            # "J = S / r^2" names the answer before giving it, and working may come before that.
            tree = self.comparison.read(lines[-1].rpartition("=")[2])
        except NotationError as error:
            return Verdict(False, f"Not yet. That cannot be worked out. {error}")
        shown, fault = self.comparison.symbols.latex(tree), self._fault(tree)
        if fault:
            return Verdict(False, f"Not yet. {fault}", shown)
        has_working = len(lines) > 1 or lines[-1].count("=") > 1
        return Verdict(True, "Correct: that is the right answer." + UNMARKED * has_working, shown)

    @np.errstate(all="ignore")
    def _fault(self, tree: ast.expr) -> str:
        right = self.comparison.symbols.parse(self.answer)
        expected = self.comparison.values(right)
        try:
            got = self.comparison.values(tree)
        except NotationError as error:
            known = (
                text for text, slip in self.mistakes.items() if form(self.comparison.read(slip)) == form(tree)
            )
            return next(known, "") or self._missing_diag(tree, expected) or str(error)
        if self.comparison.matches(tree, expected):
            left = self.comparison.unfinished(tree, self.without)
            return left and f"That is true, but not finished: write it without {left}."
        if _is_decimal(tree) and self.comparison.is_constant(expected):
            typed, exact = got[0].item(), expected[0].item()
            figures = len(f"{abs(typed):.12e}".partition("e")[0].replace(".", "").rstrip("0"))
            unit = 10.0 ** (math.floor(math.log10(abs(exact))) + 1) if 0 < abs(exact) < np.inf else 0
            if abs(typed - exact) < 0.999 * unit / 10 ** max(figures, FIGURES):  # rounded or cut short
                return ""
            if figures == FIGURES - 1 and abs(typed - exact) <= unit / 10**figures / 2:
                return f"That is close. Give {FIGURES} significant figures, or an exact expression."
            rounded = replace(self.comparison, tolerance=10 ** (1 - FIGURES) / 2)
            return Difference(rounded, tree, [right]).advice(self.mistakes)
        rounded_on_the_way = any(isinstance(getattr(node, "value", 0), float) for node in ast.walk(tree))
        near = replace(self.comparison, tolerance=10**-FIGURES).agree(got, expected)
        if rounded_on_the_way and near and self.comparison.is_constant(expected):
            return ""
        if rounded_on_the_way and near:
            return "That is right but for a rounded number. Type each constant exactly, as in 1/3 or log(2)."
        return Difference(self.comparison, tree, [right]).advice(self.mistakes)

    def _missing_diag(self, tree: ast.expr, expected: list[Array]) -> str:
        """Advice for a vector that stands where its diagonal matrix should, whatever the formula's sign."""
        for name in names_in(tree):
            if self.comparison.symbols.values_of(name)[0].shape[2] > 1:  # a matrix already
                continue
            mended = _with_diag(tree, name)
            if any(self.comparison.matches(mended, (sign * v for v in expected)) for sign in (1, -1)):
                return f"The shapes do not fit, because {name} is a vector. Here you need the matrix diag({name})."
        return ""


@dataclass(frozen=True)
class Formulas:
    """Several formulas, typed one to a line as ``name: formula``."""

    parts: dict[str, Formula]

    def mark(self, answer: Any) -> Verdict:
        if isinstance(answer, dict):
            answer = [f"{name}: {value}" for name, value in answer.items()]
        typed: dict[str, str] = {}
        labels, has_working = {_plain(name): name for name in self.parts}, False
        for line in typed_lines(answer):
            name, *rest = (piece.strip() for piece in re.split("[:=]", line, maxsplit=1))
            name = name or next(reversed(typed), "")  # a line that starts with = carries on from the last
            if rest and (label := labels.get(_plain(name), labels.get(_plain(re.sub("_[a-z]$", "", name))))):
                typed[label] = self._with_earlier_parts(rest[0], label, typed)
            else:
                has_working = True
        if has_working and len(typed) < len(self.parts):
            return Verdict(False, f"Not yet. Start each line with one of: {': '.join([*self.parts, ''])}")
        if not any(typed.values()):
            return BLANK
        verdicts = {name: part.mark(typed.get(name)) for name, part in self.parts.items()}
        rows = (
            rf"\text{{{name.replace('_', ' ')}:}} &\quad {v.latex}" for name, v in verdicts.items() if v.latex
        )
        if all(verdict.passed for verdict in verdicts.values()):
            return Verdict(
                True, "Correct: every part is right." + UNMARKED * has_working, aligned(list(rows))
            )
        said = (f"  {name}: {_brief(verdict)}" for name, verdict in verdicts.items())
        return Verdict(False, "\n".join(["Not yet.", *said]), aligned(list(rows)))

    def _with_earlier_parts(self, text: str, label: str, typed: dict[str, str]) -> str:
        """Put the student's own earlier answers in place of their labels, unless those are symbols too."""
        for name in typed.keys() - set(self.parts[label].comparison.symbols.names):
            if own := typed[name].rpartition("=")[2].strip():
                text = f"({own})".join(re.split(rf"\b{name}\b", text))[: MAX_LENGTH + 1]
        return text


def formula(
    name: str,
    answer: str | dict[str, str],
    symbols: Symbols = NO_SYMBOLS,
    *,
    without: Any = "",
    constant_in: str = "",
    mistakes: Any = None,
) -> None:
    """Register a `Formula`. For several, ``answer`` is {part: formula}, and ``mistakes`` is {part: its mistakes}.

    ``without`` then holds for every part, unless it is {part: its names}.
    """
    comparison, known = Comparison(symbols, constant_in), mistakes or {}
    if isinstance(answer, str):
        register(name, Formula(answer, comparison, without, known))
    else:
        barred = without if isinstance(without, dict) else dict.fromkeys(answer, without)
        parts = {
            part: Formula(text, comparison, barred.get(part, ""), known.get(part, {}))
            for part, text in answer.items()
        }
        register(name, Formulas(parts))


def aligned(rows: list[str]) -> str:
    """Several rows of LaTeX as one."""
    return r"\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}" if rows else ""


def _with_diag(tree: ast.expr, name: str) -> ast.expr:
    class Wrap(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return ast.Call(ast.Name("diag"), [node], []) if node.id == name else node

    return Wrap().visit(copy.deepcopy(tree))


def _plain(label: str) -> str:
    """A label without its subscript marks or capitals, so that J_11 is J11."""
    return re.sub(r"[_{} ]", "", label).lower()


def _is_decimal(tree: ast.expr) -> bool:
    return isinstance(getattr(tree, "operand", tree), ast.Constant)


def _brief(verdict: Verdict) -> str:
    if verdict is BLANK:
        return "still to do."
    return "right." if verdict.passed else verdict.message.removeprefix("Not yet. ")
