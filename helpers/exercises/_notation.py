"""Read a formula as people type it, such as ``2 S log(r) - x^2``, into a syntax tree. Nothing is executed."""

import ast
import re
from collections.abc import Collection

from helpers.exercises._spelling import respelled

MAX_LENGTH = 400
CLOSING = {"(": ")", "[": "]", "{": "}"}
TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?|[A-Za-z]\w*|\S", re.ASCII)


class NotationError(ValueError):
    """A formula cannot be read, or has no value."""


def parse(text: str, symbols: Collection[str], functions: Collection[str]) -> ast.expr:
    """Return the tree of one formula in the given symbols and functions."""
    if len(text) > MAX_LENGTH:
        raise NotationError(f"A line can have at most {MAX_LENGTH} characters.")
    if re.search(r"\d,\d", text) and "(" not in text:
        raise NotationError("Write decimals with a point, and thousands with no mark.")
    text = respelled(text, symbols, functions)
    tokens = [piece for token in TOKEN.findall(text) for piece in _split(token, symbols, functions)]
    parser = _Parser(tokens, symbols, functions)
    try:
        tree = parser.sum()
    except RecursionError:
        raise NotationError("The brackets are nested too deeply.") from None
    if parser.tokens:
        raise parser.unexpected()
    return tree


def _split(word: str, symbols: Collection[str], functions: Collection[str]) -> list[str]:
    """Read ``rT`` as r times T, ``k_i`` as k, and ``m_0`` as m0, whenever that gives names that we know."""
    if not (word[0].isascii() and word[0].isalpha()):
        return [word]
    known = sorted({*symbols, *functions, "T"}, key=len, reverse=True)

    def pieces(rest: str) -> list[str] | None:
        for name in known:
            if start := re.match(re.sub(r"_?(\d+)$", r"_?\1", name) + r"(_[a-z][ijkln]?(?![a-z]))?", rest):
                tail = pieces(rest[start.end() :]) if rest[start.end() :] else []
                if tail is not None:
                    return [name, *tail]
        return None

    if found := pieces(word[:30]) if len(word) <= 30 else None:
        return found
    for name in symbols:  # a hat on the unknown, or a subscript without its mark
        if word in (f"{name}_hat", name.replace("_", "")):
            return [name]
    if word in ("nabla", "partial"):
        raise NotationError("Write a derivative or a gradient as diff(formula, symbol).")
    raise NotationError(f"{word} is not a name in this task.")


class _Parser:
    """One method for each level of precedence, loosest first."""

    def __init__(self, tokens: list[str], symbols: Collection[str], functions: Collection[str]) -> None:
        self.tokens, self.symbols, self.functions = tokens, symbols, functions

    def take(self, *wanted: str) -> str:
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in wanted else ""

    def unexpected(self) -> NotationError:
        if not self.tokens:
            return NotationError("The formula stops in the middle.")
        token = self.tokens[0]
        if token in CLOSING.values():
            return NotationError(f"Check the brackets: a {token} closes nothing, or comes too soon.")
        if token in "<>≤≥":
            return NotationError(f"Give the formula alone, with no {token} sign.")
        return NotationError("Write abs(x) for |x|." if token == "|" else f"{token!r} cannot stand there.")

    def sum(self) -> ast.expr:
        tree = self.signed_product()
        while sign := self.take("+", "-"):
            tree = ast.BinOp(tree, ast.Add() if sign == "+" else ast.Sub(), self.signed_product())
        return tree

    def signed_product(self) -> ast.expr:
        if sign := self.take("+", "-"):
            return ast.UnaryOp(ast.USub(), self.signed_product()) if sign == "-" else self.signed_product()
        tree = self.power()
        while (mark := self.take("*", "/", "@")) or self.tokens and re.match(r"[\w.([{]", self.tokens[0]):
            tree = ast.BinOp(tree, {"/": ast.Div(), "@": ast.MatMult()}.get(mark, ast.Mult()), self.power())
        return tree

    def power(self) -> ast.expr:
        if self.take("-"):
            return ast.UnaryOp(ast.USub(), self.power())
        tree = self.atom()
        while mark := self.take("^", "!", "'"):
            if mark == "!":
                tree = _call("factorial", tree)
            elif mark == "'" or self.take("top") or ("T" not in self.symbols and self.take("T")):
                tree = _call("transpose", tree)
            else:
                exponent = self.power()
                is_e = isinstance(tree, ast.Name) and tree.id == "e"
                tree = _call("exp", exponent) if is_e else ast.BinOp(tree, ast.Pow(), exponent)
        return tree

    def atom(self) -> ast.expr:
        if opening := self.take(*CLOSING):
            return self.bracketed(opening, several=False)[0]
        if name := self.take(*self.symbols):
            return ast.Name(name, ast.Load())
        if self.take("frac"):
            return ast.BinOp(self.atom(), ast.Div(), self.atom())
        if name := self.take(*self.functions):
            if f"{name}'" in self.functions:
                name += self.take("'")
            if not self.take(":") and (opening := self.take(*CLOSING)):
                given = self.bracketed(opening, several=True)
                if name == "log" and len(given) == 2:  # the second is the base
                    return ast.BinOp(_call(name, given[0]), ast.Div(), _call(name, given[1]))
                return _call(name, *given)
            if self.take("'"):
                raise NotationError(f"Write a derivative as diff({name}(x), x).")
            if self.take("^"):
                raise NotationError(f"Put the power after the brackets, as in {name}(x)^2.")
            if not self.tokens or self.tokens[0] in "+*/@)]},":
                raise NotationError(
                    f"{name} is a function. Write what goes into it in brackets: {name}(...)."
                )
            return _call(name, self.signed_product() if name in ("sum", "prod") else self.power())
        if self.tokens and re.match(r"\.?[0-9]", self.tokens[0]):
            number = self.tokens.pop(0)
            return ast.Constant(int(number) if number.isdigit() and len(number) < 16 else float(number))
        if self.take("T"):
            raise NotationError("T is not a name in this task. Write a transpose as X^T.")
        raise self.unexpected()

    def bracketed(self, opening: str, several: bool) -> list[ast.expr]:
        inside = [self.sum()]
        while several and self.take(","):
            inside.append(self.sum())
        if not self.take(CLOSING[opening]):
            raise self.unexpected() if self.tokens else NotationError(f"A bracket {opening} is never closed.")
        return inside


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])
