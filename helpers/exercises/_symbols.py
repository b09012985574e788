"""Give a task's symbols random values, and find what a formula comes to there.

Every value is held as an array (index, rows, columns). So a number is (1, 1, 1), a vector is a column
(1, d, 1), and a number that differs between n observations is (n, 1, 1). `sum` adds up along the first axis.
"""

import ast
import copy
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from helpers.exercises._latex import latex
from helpers.exercises._notation import NotationError, parse
from helpers.inputs import Array

POINTS = 12
STEP = 1e-3  # for derivatives. The rule's error is about its fourth power
CONSTANTS = {
    "pi": np.pi,
    "e": np.e,
    "inf": np.inf,
    "const": 0.577,
    "constant": 0.577,
}  # any number, for those two
Point = dict[str, Any]


def _diag(a: Array) -> Array:
    if a.shape[1:] == (1, 1):  # one number per observation
        return np.diag(a.ravel())[None]
    return a * np.eye(a.shape[1]) if a.shape[2] == 1 else np.diagonal(a, axis1=1, axis2=2)[..., None]


def _phi(a: Array) -> Array:
    return np.exp(-a * a / 2) / np.sqrt(2 * np.pi)


FUNCTIONS: dict[str, Any] = {
    **{
        name: getattr(np, name)
        for name in ("exp", "log", "log2", "log10", "sqrt", "abs", "sin", "cos", "tanh")
    },
    **dict.fromkeys(["sigma", "sigmoid", "expit"], special.expit),
    **dict.fromkeys(["sum", "prod", "diff", "frac", "top"]),  # these need more than their arguments' values
    "ln": np.log,
    "Abs": np.abs,
    "Phi": special.ndtr,
    "phi": _phi,
    "sigma'": lambda a: special.expit(a) * special.expit(-a),
    "Phi'": _phi,
    "phi'": lambda a: -a * _phi(a),
    "factorial": lambda a: special.gamma(a + 1),
    "binomial": special.binom,
    "max": np.maximum,
    "min": np.minimum,
    "transpose": lambda a: a.mT,
    "inv": np.linalg.inv,
    "diag": _diag,
    "trace": lambda a: np.trace(a, axis1=1, axis2=2)[:, None, None],
    "norm": lambda a: np.linalg.norm(a, axis=(1, 2), keepdims=True),
}


@dataclass(frozen=True)
class Each:
    """A symbol with one value for each observation: numbers (n,), or vectors (n, d)."""

    values: ArrayLike
    index: str = "i"


def average(weights: ArrayLike) -> Callable[[Array], Array]:
    """A function such as E, which averages over the index of the `Each` symbols with these probabilities."""
    return lambda a: np.sum(np.reshape(weights, (-1, 1, 1)) * a, axis=0, keepdims=True)


class Symbols:
    """A task's symbols. ``draw(rng)`` returns {name: value}.

    A value is a number, a vector, a matrix, an `Each`, a function, or a formula in the other symbols. Give a
    formula wherever one symbol depends on another, so that derivatives follow the dependence. A symbol
    called ``rest`` serves only to make those formulas, and students are not told of it.
    """

    def __init__(self, draw: Callable[[np.random.Generator], dict[str, Any]]) -> None:
        self.draw = draw

    @cached_property
    def _example(self) -> dict[str, Any]:
        return self.draw(np.random.default_rng(0))

    @cached_property
    def names(self) -> list[str]:
        return [name for name, value in self._example.items() if not callable(value)]

    @cached_property
    def _has_vectors(self) -> bool:
        values = self._example.values()
        return any(np.ndim(v.values) > 1 if isinstance(v, Each) else np.ndim(v) for v in values)

    @cached_property
    def points(self) -> list[Point]:
        rng = np.random.default_rng(0)
        return [self.point(rng) for _ in range(POINTS)]

    def point(self, rng: np.random.Generator) -> Point:
        """One value for each symbol, in the form that `evaluate` takes."""
        return {name: self._hold(value) for name, value in (CONSTANTS | self.draw(rng)).items()}

    def parse(self, text: str) -> ast.expr:
        own = [name for name in self._example if name not in self.names]
        try:
            tree = parse(text, [*self.names, *CONSTANTS], [*own, *FUNCTIONS])
        except NotationError as error:
            if "not a name" not in str(error):
                raise
            usable = (
                f"Its symbols are {', '.join(n for n in self.names if n != 'rest')}"
                if self.names
                else "Type digits, with * for times"
            )
            raise NotationError(f"{error} {usable}.") from None
        if "'" in text and "transpose" in ast.dump(tree) and not self._has_vectors:
            raise NotationError(
                "A prime would be read as a transpose. Write a derivative as diff(formula, x)."
            )
        return tree

    def values_of(self, name: str) -> list[Array]:
        return [evaluate(ast.Name(name), point) for point in self.points]

    def spelled_out(self, tree: ast.expr, but: Collection[str] = ()) -> ast.expr:
        """A copy of a formula with each symbol that stands for a formula replaced by it."""
        example, parse = {name: v for name, v in self._example.items() if name not in but}, self.parse

        class Replace(ast.NodeTransformer):
            def visit_Name(self, node: ast.Name) -> ast.expr:
                return parse(example[node.id]) if isinstance(example.get(node.id), str) else node

        return Replace().visit(copy.deepcopy(tree))

    def latex(self, tree: ast.AST) -> str:
        return latex(
            tree, {name: value.index for name, value in self._example.items() if isinstance(value, Each)}
        )

    def _hold(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.parse(value)
        if callable(value):
            return value
        array = (
            np.asarray(value.values, dtype=float)
            if isinstance(value, Each)
            else np.array([value], dtype=float)
        )
        return array.reshape(array.shape + (1,) * (3 - array.ndim))


def evaluate(tree: ast.AST, point: Point) -> Array:
    """A formula's value. Raises NotationError if its shapes do not fit."""
    try:
        return _value(tree, point, 0)
    except NotationError:
        raise
    except (ValueError, TypeError):
        raise NotationError(
            "A function has the wrong number of arguments, or one of the wrong shape."
        ) from None


def shape_of(value: Array) -> str:
    """What kind of thing a value is, in words."""
    match value.shape[1:]:
        case 1, 1:
            return "a number"
        case (length, 1) | (1, length):
            return f"a {'column' if value.shape[1] > 1 else 'row'} of {length}"
    return "a {} by {} matrix".format(*value.shape[1:])


def _value(tree: ast.AST, point: Point, depth: int) -> Array:
    """``depth`` counts the derivatives that are being taken."""
    match tree:
        case ast.Constant(value):
            return np.full((1, 1, 1), value, dtype=float)
        case ast.Name(name):
            return _value(point[name], point, depth) if isinstance(point[name], ast.AST) else point[name]
        case ast.UnaryOp(_, operand):
            return -_value(operand, point, depth)
        case ast.BinOp(left, op, right):
            return _combine(_value(left, point, depth), op, _value(right, point, depth))
        case ast.Call(ast.Name("diff"), [inner, ast.Name(name)]) if depth < 2:
            return _derivative(inner, name, point, depth + 1)
        case ast.Call(ast.Name("diff")):
            raise NotationError(
                "Write a derivative as diff(formula, symbol), with at most one inside another."
            )
        case ast.Call(ast.Name("sum" | "prod" as name), [inner]):
            terms = _value(inner, point, depth)
            count = max(len(held) for held in point.values() if isinstance(held, np.ndarray))
            if count == 1:  # nothing is numbered, so it must mean a vector's entries
                return getattr(np, name)(terms, keepdims=True)
            return getattr(np, name)(np.broadcast_to(terms, (count, *terms.shape[1:])), axis=0, keepdims=True)
        case ast.Call(ast.Name(name), given):
            function = point[name] if callable(point.get(name)) else FUNCTIONS.get(name)
            if function is None or getattr(function, "nin", len(given)) != len(given):
                raise TypeError
            return function(*(_value(argument, point, depth) for argument in given))
    raise TypeError


def _combine(a: Array, op: ast.operator, b: Array) -> Array:
    is_matrix, has_number = min(a.shape[1:]) > 1, (1, 1) in (a.shape[1:], b.shape[1:])
    two_columns = a.shape[2] == b.shape[2] == 1
    if isinstance(op, ast.Mult | ast.MatMult) and not has_number:
        if two_columns and a.shape[1] == b.shape[1]:
            return a.mT @ b if isinstance(op, ast.MatMult) else a * b
        if a.shape[2] == b.shape[1]:
            return a @ b
        raise NotationError(
            f"In a trial case, you multiply {shape_of(a)} by {shape_of(b)}. "
            "Check the order of each product, and whether a transpose is missing."
        )
    if isinstance(op, ast.Div) and min(b.shape[1:]) > 1:
        raise NotationError("A matrix cannot be a divisor. Multiply by its inverse, as in A^-1 b.")
    if not has_number and a.shape[1:] != b.shape[1:]:
        raise NotationError(
            f"In a trial case, you combine {shape_of(a)} with {shape_of(b)}. "
            "Check your brackets, and whether a term lacks a matrix factor or a transpose."
        )
    match op:
        case ast.Add():
            return a + b
        case ast.Sub():
            return a - b
        case ast.Div():
            return a / b
        case ast.Pow() if is_matrix:
            if not b.item().is_integer():
                raise NotationError("A matrix can be raised only to a whole power.")
            return np.linalg.matrix_power(a, int(b.item()))
        case ast.Pow():
            return a**b
    return a * b


def _derivative(tree: ast.AST, name: str, point: Point, depth: int) -> Array:
    """By a number; or by a vector, which turns a number into its gradient and a gradient into its Hessian.

    By an `Each` symbol, each observation's term is differentiated by that observation's own value.
    """
    here, slopes = _value(ast.Name(name), point, depth), []
    step = STEP * np.clip(np.abs(here).min(), 0.1, 1)
    for nudge in step * np.eye(here.shape[1])[..., None]:
        a, b, c, d = (_value(tree, point | {name: here + k * nudge}, depth) for k in (-2, -1, 1, 2))
        slopes.append((a - 8 * b + 8 * c - d) / (12 * step))
    return np.concatenate(slopes, axis=1 if slopes[0].shape[1:] == (1, 1) else 2)
