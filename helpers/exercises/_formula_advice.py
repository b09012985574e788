"""Work out the likeliest reason why a formula is not equal to the one that it should be."""

import ast
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain

import numpy as np

from helpers.exercises._comparison import Comparison, mentions
from helpers.exercises._slips import describe, insertions, names_in, slips
from helpers.exercises._symbols import shape_of
from helpers.exercises._task import close, spell
from helpers.inputs import Array


class Difference:
    """A wrong formula beside one or more forms of the right one, which the advice calls ``whose``."""

    def __init__(
        self, compare: Comparison, wrong: ast.expr, right: Sequence[ast.expr], whose: str = "the right one"
    ) -> None:
        self.compare, self.symbols, self.wrong, self.whose = compare, compare.symbols, wrong, whose
        self.got, self.expected = compare.values(wrong), compare.values(right[0])
        self.names = [name for name in self.symbols.names if name in names_in(wrong) + names_in(right[0])]
        # Each derivative costs many evaluations, so the searches leave those forms out.
        self.own = [wrong] * ("diff" not in mentions(wrong))
        self.forms = [tree for tree in right if "diff" not in mentions(tree)]
        self.forms += [self.symbols.spelled_out(tree) for tree in self.forms[:1]]

    def advice(self, mistakes: dict[str, str]) -> str:
        """The first explanation that fits at every point. The particular ones are tried first."""
        known = (
            text
            for text, slip in mistakes.items()
            if self.compare.matches(self.symbols.parse(slip), self.got)
        )
        return _as_typed(next(chain(known, self._whole(), self._searches(), self._powers(), self._example())))

    def repair(self, context: Sequence[ast.expr]) -> str:
        """A small change to the wrong formula that would mend it, if there is one."""
        found = chain(self._repairs(None), self._missing_factors(context), self._repairs(self.symbols.names))
        return _as_typed(next(found, ""))

    def _whole(self) -> Iterator[str]:
        """What has happened to the formula as a whole."""
        got, expected, whose, agree = self.got, self.expected, self.whose, self.compare.agree
        if got[0].shape[1:] == expected[0].shape[1:] and len(got[0]) > len(expected[0]):
            if agree((value.sum(axis=0, keepdims=True) for value in got), expected):
                yield "That is one term. Add them all up with sum(...)."
            yield "Something that differs from term to term is outside sum(...). Check where that bracket closes."
        for text, change in (
            (f"The sign is flipped: yours is minus {whose}.", np.negative),
            (
                f"Yours is the transpose of {whose}. Vectors here, gradients included, are columns.",
                lambda v: v.mT,
            ),
            (f"Yours is 1 over {whose}: a fraction is upside down, or an inverse is missing.", np.reciprocal),
            (f"Yours is the square of {whose}.", np.square),
            (f"Yours is the square root of {whose}.", np.sqrt),
            (f"Yours is 1 minus {whose}.", lambda value: 1 - value),
            ("Yours is in nats, and should be in bits: use log2.", lambda value: value * np.log(2)),
            ("Yours is in bits, and should be in nats: use log.", lambda value: value / np.log(2)),
        ):
            if agree(got, map(change, expected)):
                yield text
        if not names_in(self.wrong) and not self.compare.is_constant(expected):
            yield f"Yours is a plain number, but {whose} is a formula that changes with the symbols."

    def _searches(self) -> Iterator[str]:
        if isinstance(self.wrong, ast.Constant):
            return  # any edit that linked two bare numbers would be a coincidence
        yield from self._repairs(None)
        yield from self._spoilings(None)
        yield from self._leftovers()
        yield from self._missing_factors(self.forms)
        yield from self._repairs(self.symbols.names)
        yield from self._spoilings(self.symbols.names)
        if self.got[0].shape[1:] != self.expected[0].shape[1:]:
            yield f"Yours is {shape_of(self.got[0])}, but should be {shape_of(self.expected[0])}. Check the transposes."
        if not all(np.isfinite(value).all() for value in self.got):
            yield "Yours is not always defined. Look for a log or a root of a negative number, or a division by 0."

    def _repairs(self, subtle: Sequence[str] | None) -> Iterator[str]:
        for root in map(ast.Expression, self.own):
            yield from (
                s.mended for s, _ in slips(root, subtle) if self.compare.matches(root.body, self.expected)
            )

    def _spoilings(self, subtle: Sequence[str] | None) -> Iterator[str]:
        for root in map(ast.Expression, self.forms):
            yield from (s.made for s, _ in slips(root, subtle) if self.compare.matches(root.body, self.got))

    def _missing_factors(self, context: Sequence[ast.expr]) -> Iterator[str]:
        factors = self._parts(context)[:20]
        for root in map(ast.Expression, self.own):
            yield from (
                text for text in insertions(root, factors) if self.compare.matches(root.body, self.expected)
            )

    def _parts(self, trees: Sequence[ast.expr]) -> list[ast.expr]:
        """The distinct pieces of these formulas, and the symbols, shortest first."""
        pieces = (
            n for tree in trees for n in ast.walk(tree) if isinstance(n, ast.BinOp | ast.Call | ast.Constant)
        )
        found = {ast.unparse(piece): piece for piece in pieces if "diff" not in mentions(piece)}
        symbols: list[ast.expr] = [ast.Name(name) for name in self.symbols.names]
        return symbols + [self.symbols.parse(text) for text in sorted(found, key=len)]

    def _leftovers(self) -> Iterator[str]:
        """See whether the two differ by a factor or a term that we can recognise."""
        compare, got, expected = self.compare, self.got, self.expected
        if got[0].shape != expected[0].shape or compare.is_constant(
            expected
        ):  # this would give a number away
            return
        ratios, gaps = ([op(g, e) for g, e in zip(got, expected)] for op in (np.divide, np.subtract))
        for values, text in (ratios, "Yours is {} times {}."), (gaps, "Yours differs by {} from {}."):
            first = values[0].flat[0]
            if (
                first
                and np.isfinite(first)
                and compare.agree(values, [np.full((1, 1, 1), first)] * len(values))
            ):
                simple = Fraction(first).limit_denominator(12)
                yield text.format(simple if close(float(simple), first) else f"{first:.4g}", self.whose)
        for part in self._parts([*self.forms, *self.own]):
            if not compare.constant_in and compare.matches(part, (1 / ratio for ratio in ratios)):
                yield f"A factor is missing: {describe(part)}."
            if not compare.constant_in and compare.matches(part, ratios):
                yield f"There is a factor too many, or a divisor is missing: {describe(part)}."
            if compare.matches(part, gaps) or compare.matches(part, (-gap for gap in gaps)):
                yield f"A term is missing or extra: {describe(part)}."

    def _powers(self) -> Iterator[str]:
        """See whether the two differ only by powers of some symbols, which is a straight line in logarithms."""
        columns = {name: self.symbols.values_of(name) for name in self.names}
        sizes = {name: np.abs(np.ravel(values)) for name, values in columns.items() if values[0].size == 1}
        ratios = [np.abs(yours.flat[0] / right.flat[0]) for yours, right in zip(self.got, self.expected)]
        table = np.log([np.full(len(ratios), np.e), *sizes.values(), ratios]).T
        if np.isfinite(table).all() and len(sizes) < len(ratios) - 2:
            powers = np.linalg.lstsq(table[:, :-1], table[:, -1])[0]
            off = [name for name, power in zip(sizes, powers[1:]) if abs(power) > 1e-4]
            if off and np.allclose(table[:, :-1] @ powers, table[:, -1], atol=1e-6):
                yield f"Check the power of {' and of '.join(off)}, and whether each is above or below the line."

    def _example(self) -> Iterator[str]:
        """When nothing else fits, a point at which they differ."""
        got, expected, compare = self.got, self.expected, self.compare
        if compare.is_constant(expected) and compare.is_constant(got):
            yield f"Yours comes to {got[0].item():.4g}, which is too {'high' if got[0] > expected[0] else 'low'}."
        if compare.is_constant(expected):
            yield f"Yours changes with {' and '.join(names_in(self.wrong))}, but {self.whose} does not."
        i = next((i for i in range(len(got)) if not compare.agree([got[i]], [expected[i]])), 0)
        place = ", ".join(f"{name} = {_spell(self.symbols.values_of(name)[i])}" for name in self.names)
        if len(place) > 120:  # nobody can check a page of matrices by eye
            if any(self.symbols.values_of(name)[i][0].size > 1 for name in self.names):
                yield "Work it by hand in the smallest case, with a number for each vector and matrix."
            yield "Work it by hand on a small case, with two terms in each sum."
        what = f"the slope in {compare.constant_in}" if compare.constant_in else "the value"
        yield f"At {place}, {what} is {_spell(got[i])} for yours, but {_spell(expected[i])} for {self.whose}."


def _as_typed(advice: str) -> str:
    return advice.replace(" ** ", "^")


def _spell(value: Array) -> str:
    return spell(np.round(value.squeeze(), 4))
