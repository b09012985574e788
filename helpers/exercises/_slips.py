"""The small slips that people make, as edits to the syntax tree of a function or a formula.

If one edit turns the right answer into the student's, or the student's into the right one, we can name the slip.
"""

import ast
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast


class Slip(NamedTuple):
    """``made`` is what to say if the edit spoils a right answer, and ``mended`` if it repairs a wrong one."""

    made: str
    mended: str


Edits = Iterator[tuple[Slip, ast.AST]]

WRAPPERS = {
    "a logarithm": "log log2 ln log1p logaddexp",
    "an exponential": "exp",
    "a square root": "sqrt",
    "an inverse": "inv pinv",
    "an absolute value": "abs",
    "the sigmoid": "expit sigma sigmoid",
    "the normal cumulative distribution": "ndtr Phi",
    "a sum": "sum",
    "a running total": "cumsum",
    "a mean": "mean E",
    "the taking of a diagonal": "diag diagonal",
    "a sort": "sort sorted",
    "a transpose": "transpose",
    "a length": "norm",
    "a factorial": "factorial",
    "a bound on the value": "max min maximum minimum clip",
}
MEANING = {name: words for words, names in WRAPPERS.items() for name in names.split()}
NOUNS = {name: words for name, words in MEANING.items() if name not in ("sum", "transpose")} | {
    "len": "its length",
    "max": "a largest value",
    "min": "a smallest value",
}
CONFUSED = {
    "the base of the logarithm: nats need log, and bits need log2": "log log2 log10",
    "whether a sum or a mean is needed": "sum mean",
    "whether a sum or a product is needed": "sum prod",
    "whether you need the largest or the smallest": "max min, argmax argmin, maximum minimum",
    "whether you need a value or its index": "max argmax, min argmin, sort argsort",
    "whether you need the variance or the standard deviation": "std var",
    "whether you need the sigmoid or Phi": "expit ndtr, log_expit log_ndtr, sigma Phi",
    "whether you need the density phi or its integral Phi": "phi Phi",
    "whether you need exp or log": "exp log",
    "whether you need the mean or the median": "mean median",
    "whether you need the sine or the cosine": "sin cos",
}
COMPARISONS: dict[type, tuple[type, type]] = {  # the same but for ties, and the reverse
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
}
MODULES = {"np", "numpy", "special", "linalg", "math"}


def slips(tree: ast.AST, subtle: Sequence[str] | None = None) -> Iterator[tuple[Slip, ast.AST]]:
    """Make each slip in ``tree`` in turn, yield it with the node that it replaced, and undo it.

    With ``subtle``, a list of the quantities that could be mistaken for each other, the slips are instead those
    in a single name or number. These can mimic the plainer ones, so try them later. The root is never replaced.
    """
    for put, node in list(_places(tree)):
        for slip, replacement in _plain_edits(node) if subtle is None else _subtle_edits(node, subtle):
            put(ast.fix_missing_locations(ast.copy_location(replacement, node)))
            try:
                yield slip, node
            finally:
                put(node)


def names_in(tree: ast.AST) -> list[str]:
    """The quantities that a tree mentions, in order, without the functions that it calls."""
    functions = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    found = (node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in functions)
    return list(dict.fromkeys(name for name in found if name not in MODULES))


def insertions(tree: ast.AST, factors: Sequence[ast.expr]) -> Iterator[str]:
    """Multiply each term of a sum by each factor in turn, yield what to say if that mends it, and undo it."""
    sums = [n for n in ast.walk(tree) if isinstance(n, ast.BinOp) and isinstance(n.op, ast.Add | ast.Sub)]
    terms = {side for node in sums for side in (node.left, node.right)} - set(sums)
    for put, term in [(put, node) for put, node in _places(tree) if node in terms][:6]:
        for factor in factors:
            put(ast.BinOp(factor, ast.Mult(), cast(ast.expr, term)))
            try:
                yield f"Your term {_quote(term)} lacks a factor."
            finally:
                put(term)


def describe(node: ast.AST) -> str:
    """Point to a part of the right answer without spelling it out."""
    calls = (_function_name(call) for call in ast.walk(node) if isinstance(call, ast.Call))
    indices = [name for n in ast.walk(node) if isinstance(n, ast.Subscript) for name in names_in(n.slice)]
    words = [name for name in names_in(node) if name not in indices][:2] + [
        NOUNS[name] for name in calls if name in NOUNS
    ][:1]
    return (
        f"the one with {', '.join(words[:-1])}{' and ' * (len(words) > 1)}{words[-1]}"
        if words
        else "a plain number"
    )


def _quote(node: ast.AST) -> str:
    """A part of the student's own answer."""
    return f"`{ast.unparse(node)}`"


def _function_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def _places(parent: ast.AST) -> Iterator[tuple[Any, ast.AST]]:
    for field, value in ast.iter_fields(parent):
        for i, child in enumerate(value if isinstance(value, list) else [value]):
            if not isinstance(child, ast.AST) or field in ("annotation", "returns", "decorator_list"):
                continue
            if isinstance(value, list):
                yield (lambda new, value=value, i=i: value.__setitem__(i, new)), child
            elif field != "func":
                yield (lambda new, field=field: setattr(parent, field, new)), child
            yield from _places(child)


def _pointing(made: str, mended: str, part: ast.AST | None) -> Slip:
    if part is None:
        return Slip(f"{made}.", f"{mended}.")
    return Slip(f"{made}: {describe(part)}.", f"{mended}: {_quote(part)}.")


def _check(what: str, part: ast.AST | None = None) -> Slip:
    return _pointing(f"Check {what}", f"Check {what}", part)


def _dropped(what: str, part: ast.AST | None = None) -> Slip:
    return _pointing(f"{what.capitalize()} is missing", f"There is {what} that does not belong", part)


def _plain_edits(node: ast.AST) -> Edits:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
            yield from _sum_edits(left, op, right)
        case ast.BinOp(left, ast.Mult() | ast.MatMult() | ast.Div() as op, right):
            yield from _product_edits(left, op, right)
        case ast.BinOp(left, ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(1))):
            yield _dropped("an inverse", left), left
        case ast.BinOp(left, ast.Pow(), _):
            yield _dropped("a power", left), left
        case ast.BinOp(left, ast.Mod(), _):
            yield _dropped("a wrap-around"), left
        case ast.UnaryOp(ast.USub(), operand):
            yield _dropped("a minus sign", operand), operand
        case ast.Attribute(value, "T" | "mT", ast.Load()):
            yield _dropped("a transpose", value), value
        case ast.Subscript(value, index, ast.Load()):
            if not isinstance(index, ast.Slice | ast.Tuple | ast.Constant):
                yield _check("whether you need a value or its index"), index
            yield (
                _check(f"which entries of {' and '.join(names_in(value)[:1]) or 'the array'} you use"),
                value,
            )
        case ast.Compare(left, [op], rest) if type(op) in COMPARISONS:
            ties, reverse = COMPARISONS[type(op)]
            yield _check("what should happen in an exact tie"), ast.Compare(left, [ties()], rest)
            yield _check("the direction of your comparison"), ast.Compare(left, [reverse()], rest)
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as op], rest):
            opposite = ast.NotEq() if isinstance(op, ast.Eq) else ast.Eq()
            yield _check("whether you count matches or mismatches"), ast.Compare(left, [opposite], rest)
        case ast.AugAssign(target, ast.Add() | ast.Sub() as op, value):
            yield _check("the sign of the update"), ast.AugAssign(target, _other_sign(op), value)
            yield _check("that you add to the old value, and do not replace it"), ast.Assign([target], value)
        case ast.Return(ast.Tuple([first, second])):
            yield _check("the order of the two results"), ast.Return(ast.Tuple([second, first], ast.Load()))
        case ast.For(target, items, body, []):
            once = ast.For(target, items, [*body, ast.Break()], [])
            early = "Your loop stops after one step. Is your return inside it?"
            yield Slip(early, "Your loop should stop sooner."), once
        case ast.Call():
            yield from _call_edits(node)


def _other_sign(op: ast.operator) -> ast.operator:
    return ast.Sub() if isinstance(op, ast.Add) else ast.Add()


def _sum_edits(left: ast.expr, op: ast.operator, right: ast.expr) -> Edits:
    subtracted = isinstance(op, ast.Sub)
    if subtracted and isinstance(left, ast.Constant) and left.value == 1:
        yield _check("whether you need a quantity or 1 minus it", right), right
    yield _dropped("a term", right), left
    yield _dropped("a term", left), ast.UnaryOp(ast.USub(), right) if subtracted else right
    yield _check("the sign of a term", right), ast.BinOp(left, _other_sign(op), right)
    yield _check("the sign of a term", left), ast.BinOp(ast.UnaryOp(ast.USub(), left), op, right)
    if subtracted:
        yield _check("the sign of a difference: which is subtracted from which"), ast.BinOp(right, op, left)
    if subtracted and isinstance(right, ast.BinOp) and isinstance(right.op, ast.Add | ast.Sub):
        opened = ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
        yield _check("that a minus sign before a bracket reaches every term in it"), opened


def _product_edits(left: ast.expr, op: ast.operator, right: ast.expr) -> Edits:
    brackets = _check("your brackets, which change what is multiplied or divided", ast.BinOp(left, op, right))
    if isinstance(op, ast.Div):
        yield _dropped("a divisor", right), left
        yield _check("which way up your fraction goes"), ast.BinOp(right, op, left)
        yield _dropped("a factor", left), ast.BinOp(ast.Constant(1), op, right)
    else:
        yield _dropped("a factor", right), left
        yield _dropped("a factor", left), right
        yield _check("the order of a matrix product"), ast.BinOp(right, op, left)
        other = ast.Mult() if isinstance(op, ast.MatMult) else ast.MatMult()
        yield (
            _check("whether you need *, entry by entry, or the matrix product @"),
            ast.BinOp(left, other, right),
        )
    opposite = ast.Mult() if isinstance(op, ast.Div) else ast.Div()
    yield (
        _check("whether to multiply or divide by a factor", right),
        ast.BinOp(left, opposite, right),
    )
    if isinstance(right, ast.BinOp):
        yield brackets, ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
    if isinstance(left, ast.BinOp):
        yield brackets, ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))


def _call_edits(call: ast.Call) -> Edits:
    function, given, keywords = call.func, call.args, call.keywords
    name = _function_name(call)
    is_method = isinstance(function, ast.Attribute) and bool(names_in(function.value))
    operands = [function.value, *given] if isinstance(function, ast.Attribute) and is_method else given

    def renamed(other: str) -> ast.Call:
        if isinstance(function, ast.Attribute):
            return ast.Call(ast.Attribute(function.value, other, ast.Load()), given, keywords)
        return ast.Call(ast.Name(other, ast.Load()), given, keywords)

    for what, groups in CONFUSED.items():
        for group in (group.split() for group in groups.split(",") if name in group.split()):
            yield from ((_check(what), renamed(other)) for other in group if other != name)
    if name in MEANING:
        yield from ((_dropped(MEANING[name]), operand) for operand in operands)
    for keyword in keywords:
        rest = [other for other in keywords if other is not keyword]
        if keyword.arg == "axis":
            for axis in [], *([ast.keyword("axis", ast.Constant(axis))] for axis in (0, 1)):
                yield (
                    _check(f"the axis along which you take the {name}"),
                    ast.Call(function, given, rest + axis),
                )
        elif keyword.arg == "keepdims":
            yield _check("how the shapes broadcast: keepdims=True may help"), ast.Call(function, given, rest)
    if name in ("inv", "solve") and given:
        entrywise = ast.BinOp(given[1] if given[1:] else ast.Constant(1), ast.Div(), given[0])
        yield _check("that you invert the whole matrix, and not each entry"), entrywise
    if name == "solve" and len(given) == 2:
        yield _dropped("an inverse"), ast.BinOp(given[0], ast.MatMult(), given[1])
        yield _dropped("an inverse matrix"), given[1]
    if name == "range" and given:
        for op, fault, cure in (ast.Sub(), "few", "many"), (ast.Add(), "many", "few"):
            shifted = ast.Call(function, [*given[:-1], ast.BinOp(given[-1], op, ast.Constant(1))], [])
            yield (
                Slip(f"Your loop takes one step too {fault}.", f"Your loop takes one step too {cure}."),
                shifted,
            )
    elif len(given) == 1 and not is_method:
        negated = ast.Call(function, [ast.UnaryOp(ast.USub(), given[0])], keywords)
        yield _check(f"the sign of what goes into {MEANING.get(name, name)}"), negated
    elif len(given) == 2:
        yield _check(f"the order of the arguments of {name}"), ast.Call(function, given[::-1], keywords)


def _subtle_edits(node: ast.AST, names: Sequence[str]) -> Edits:
    match node:
        case ast.Name(name, ast.Load()) if name in names:
            for other in (other for other in names if other != name):
                yield (
                    Slip(f"You use {other} where {name} belongs.", f"You use {name} where {other} belongs."),
                    ast.Name(other, ast.Load()),
                )
            for power in 2, 0.5:
                yield _check(f"the power of {name}"), ast.BinOp(node, ast.Pow(), ast.Constant(power))
        case ast.Constant(int() | float() as value) if not isinstance(value, bool):
            for number in dict.fromkeys([value + 1, value - 1, 2 * value, value / 2]):
                yield (
                    Slip(
                        f"A number is off: {number:g} stands where another should.", f"Check your {value:g}."
                    ),
                    ast.Constant(number),
                )
        case ast.If() | ast.AugAssign():
            yield _dropped("a step", getattr(node, "test", node)), ast.Pass()
