"""Tell a real step of a derivation from the same line written again."""

import ast
from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np

Term = tuple[float, frozenset[Any]]  # a coefficient, and a set of (factor, power)


def form(tree: ast.AST) -> Hashable:
    """A formula but for its order, its spelling and any padding such as + x - x, so that those are not steps.

    Multiplying out, collecting like terms and cancelling a bracket are steps, and so change the form.
    """
    return frozenset(Counter(_terms(tree)).items())


def form_of_sums(tree: ast.AST) -> Hashable:
    """The `form`, in which sum(a + b) and sum(a) + sum(b) are the same."""
    found: Counter[Hashable] = Counter()
    for size, product in _terms(tree):
        match list(product):
            case [((("sum", inside), True), 1)]:
                found.update({("sum", size * each, term): count for (each, term), count in inside})
            case _:
                found[size, product] += 1
    return frozenset(found.items())


def _terms(tree: ast.AST) -> list[Term]:
    match tree:
        case ast.Constant(int() | float() as value):
            return [(value, frozenset())] if value else []
        case ast.UnaryOp(_, operand):
            return [(-size, product) for size, product in _terms(operand)]
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
            terms = _terms(left)
            for size, product in _terms(right if isinstance(op, ast.Add) else ast.UnaryOp(ast.USub(), right)):
                if (-size, product) in terms:
                    terms.remove((-size, product))
                else:
                    terms.append((size, product))
            return terms
        case ast.BinOp(left, ast.Mult() | ast.MatMult() | ast.Div() as op, right):
            return _product((left, 1), (right, -1 if isinstance(op, ast.Div) else 1))
        case ast.BinOp(left, ast.Pow(), right) if len(power := _terms(right)) == 1 and not power[0][1]:
            return _product((left, power[0][0]))
        case ast.Call(ast.Name("inv"), [inner]):
            return _product((inner, -1))
        case ast.Call(
            ast.Name("sigma" | "sigmoid" | "expit"), [inner]
        ):  # its name is no step from its formula
            falling = ast.Call(ast.Name("exp"), [ast.UnaryOp(ast.USub(), inner)], [])
            return _product((ast.BinOp(ast.Constant(1), ast.Add(), falling), -1))
        case ast.BinOp(left, _, right):
            factor: Hashable = ("^", form(left), form(right))
        case ast.Call(ast.Name(name), given):
            factor = ("log" if name == "ln" else name, *map(form, given))
        case _:
            factor = getattr(tree, "id", "")
    return [(1, frozenset([((factor, True), 1)]))]


def _product(*factors: tuple[ast.AST, float]) -> list[Term]:
    """Each factor is held with whether it is above the line, so that only bare symbols cancel."""
    size = 1.0
    powers: dict[Any, float] = defaultdict(float)
    for tree, power in factors:
        terms = _terms(tree)
        if not terms:
            return []
        coefficient, product = terms[0] if len(terms) == 1 else (1, frozenset([((form(tree), True), 1)]))
        size *= float(np.float64(coefficient) ** power)
        for (factor, on_top), count in product:
            powers[factor, isinstance(factor, str) or on_top == (power > 0)] += count * power
    left = [item for item in powers.items() if item[1]]
    match left:
        case [((frozenset() as bracket, _), 1)] if size == 1:  # 1 (a + b) is only a + b
            return [term for term, count in bracket for _ in range(count)]
    return [(size, frozenset(left))]
