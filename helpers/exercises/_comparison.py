"""Compare two formulas by their values at several points."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from helpers.exercises._notation import NotationError
from helpers.exercises._symbols import Point, Symbols, evaluate
from helpers.exercises._task import close
from helpers.inputs import Array

DERIVATIVES = "diff", "sigma'", "Phi'", "phi'"


@dataclass(frozen=True)
class Comparison:
    """Equality in some symbols. With ``constant_in``, terms without that symbol are free to differ."""

    symbols: Symbols
    constant_in: str = ""
    tolerance: float = 2e-6

    def read(self, text: str) -> ast.expr:
        """Parse a student's formula. Where a constant is free, it may end in + C."""
        if self.constant_in and not {"C", "c"} & set(self.symbols.names):
            text = re.sub(r"\+ *[Cc] *$", "+ const", text)
        return self.symbols.parse(text)

    def value(self, tree: ast.expr, point: Point) -> Array:
        if self.constant_in:
            tree = ast.Call(ast.Name("diff"), [tree, ast.Name(self.constant_in)], [])
        return evaluate(tree, point)

    def values(self, tree: ast.expr) -> list[Array]:
        return [self.value(tree, point) for point in self.symbols.points]

    def matches(self, tree: ast.expr, values: Iterable[Array]) -> bool:
        """Whether a formula has these values, one at each point."""
        try:
            return self.agree((self.value(tree, point) for point in self.symbols.points), values)
        except NotationError:
            return False

    def agree(self, got: Iterable[Array], expected: Iterable[Array]) -> bool:
        return all(map(self._same, got, expected))

    def is_constant(self, values: list[Array]) -> bool:
        return values[0].size == 1 and self.agree(values, [values[0]] * len(values))

    def unfinished(self, tree: ast.expr, without: str) -> str:
        """Which names a true formula must still be rid of. A term that it was free to drop does not count."""
        zeros = [np.zeros((1, 1, 1))] * len(self.symbols.points)
        kept = [term for term in terms(tree) if not (self.constant_in and self.matches(term, zeros))]
        left = [
            name for name in [*DERIVATIVES, *without.split()] if any(name in mentions(term) for term in kept)
        ]
        return " or ".join(left)

    def _same(self, got: Array, expected: Array) -> bool:
        # A plain 0 may stand for a vector of zeros, and one value for the same one in every observation.
        if got.size == 1 or expected.size == 1 or got.shape[1:] == expected.shape[1:]:
            try:
                got, expected = np.broadcast_arrays(got, expected)
            except ValueError:
                return False
        return close(got, expected, self.tolerance) or close(got + 1, expected + 1, 1e-7)


def terms(tree: ast.expr) -> Iterator[ast.expr]:
    """The parts of a formula that are added or subtracted, without their signs."""
    if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add | ast.Sub):
        yield from (*terms(tree.left), *terms(tree.right))
    else:
        yield tree


def mentions(tree: ast.AST) -> set[str]:
    """Every symbol and function in a formula, and ^ if it has a power."""
    return {getattr(node, "id", "^") for node in ast.walk(tree) if isinstance(node, ast.Name | ast.Pow)}
