"""Write a formula's tree as LaTeX, just as it was read, so that a misplaced bracket is plain to see."""

import ast
import re
from collections.abc import Mapping

from helpers.exercises._spelling import GREEK

SUM, TERM, PRODUCT, POWER, ATOM = range(5)  # how tightly a formula holds together
NAMES = {
    "dt": r"\Delta t",
    "log": r"\log",
    "ln": r"\ln",
    "log2": r"\log_2",
    "log10": r"\log_{10}",
    "inf": r"\infty",
}
NAMES |= {name: f"\\{name}" for name in GREEK.values()} | {"sigmoid": r"\sigma", "expit": r"\sigma"}
AROUND = {"sqrt": r"\sqrt{%s}", "abs": r"\left|%s\right|", "norm": r"\left\|%s\right\|"}


def latex(tree: ast.AST, indices: Mapping[str, str], least: int = SUM) -> str:
    """``indices`` is {symbol: the letter that numbers it}. Anything looser than ``least`` gets brackets."""
    text, tightness = _write(tree, indices)
    return text if tightness >= least else rf"\left({text}\right)"


def symbol(name: str, index: str = "") -> str:
    """Such as ``\\hat{r}`` for r_hat, and ``m_{0}`` for m0."""
    if name.endswith("'"):
        return symbol(name[:-1]) + "'"
    if name in NAMES:
        stem, below = NAMES[name], ""
    elif accent := re.fullmatch(r"(\w+?)_(hat|bar|tilde)", name):
        stem, below = rf"\{accent[2]}{{{symbol(accent[1])}}}", ""
    elif parts := re.fullmatch(r"([A-Za-z]+)(?:_|(?=\d))(\w+)", name):
        stem, below = symbol(parts[1]), symbol(parts[2])
    else:
        stem, below = name if len(name) == 1 else rf"\mathrm{{{name}}}", ""
    below = ",".join(filter(None, [below, index]))
    return f"{stem}_{{{below}}}" if below else stem


def _write(tree: ast.AST, indices: Mapping[str, str]) -> tuple[str, int]:
    def part(node: ast.AST, least: int = SUM) -> str:
        return latex(node, indices, least)

    match tree:
        case ast.Constant(value):
            return f"{value:.10g}", ATOM  # type: ignore[str-bytes-safe]
        case ast.Name(name):
            return symbol(name, indices.get(name, "")), PRODUCT if name == "dt" else ATOM
        case ast.UnaryOp(_, operand):
            return f"-{part(operand, TERM)}", SUM
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
            return f"{part(left)} {'+' if isinstance(op, ast.Add) else '-'} {part(right, TERM)}", SUM
        case ast.BinOp(left, ast.Div(), right):
            return rf"\frac{{{part(left)}}}{{{part(right)}}}", PRODUCT
        case ast.BinOp(left, ast.Pow(), right):
            return f"{part(left, ATOM)}^{{{part(right)}}}", POWER
        case ast.BinOp(left, op, right):
            first, second = part(left, PRODUCT), part(right, PRODUCT)
            dot = isinstance(op, ast.MatMult) or second[0].isdigit()
            return first + (r" \cdot " if dot else r"\," + " ") + second, PRODUCT
        case ast.Call(ast.Name("exp"), [x]):
            return f"e^{{{part(x)}}}", POWER
        case ast.Call(ast.Name("transpose" | "inv" | "factorial" as name), [x]):
            return part(x, ATOM) + {"transpose": r"^\top", "inv": "^{-1}", "factorial": "!"}[name], POWER
        case ast.Call(ast.Name(name), [x]) if name in AROUND:
            return AROUND[name] % part(x), ATOM
        case ast.Call(ast.Name("sum" | "prod" as name), [x]):
            return rf"\{name}_{{{next(iter(indices.values()), '')}}} {part(x, TERM)}", TERM
        case ast.Call(ast.Name("diff"), [x, by]):
            return rf"\frac{{\partial}}{{\partial {part(by)}}} \left[{part(x)}\right]", TERM
        case ast.Call(ast.Name(name), given):
            return rf"{symbol(name)}\!\left({', '.join(map(part, given))}\right)", ATOM
    raise AssertionError(f"The parser makes no {type(tree).__name__}.")
