"""Turn the notation of the page, of LaTeX and of numpy into the few forms that the parser reads."""

import re
from collections.abc import Collection
from typing import Any

GREEK = dict(
    zip(
        "αβγδεηθλμξπρστφϕχωΔΛΣΦ",
        "alpha beta gamma delta epsilon eta theta lambda mu xi pi rho sigma tau phi phi chi omega "  # noqa: SIM905
        "Delta Lambda Sigma Phi".split(),
    )
)
FONTS = "mathcal|mathbf|mathrm|boldsymbol|operatorname|text|tilde|vec"
# {pattern: replacement}, in order. The first table comes before a line is cut at its equals signs.
RELATIONS = {r"<-|←|≈|\\approx|\\leftarrow": "=", r"≤|\\leq?\b": "<=", r"_\{(\w) *= *\d\}\^\{?\w+\}?": r"_\1"}
SPELLINGS = {
    r"(?<=[\d)]) *(bit|nat|tank|degree|spike|trial|step|Hz)s? *$": "",
    r"\b(np|numpy|sympy|sp|math|special|linalg)\.|\$|\u0303|_tilde": "",
    r"\\([,;!: ]|left|right|[bB]igg?[lr]?|q?quad|displaystyle)": " ",
    rf"\\(?:{FONTS}) *(?:\{{([^}}]*)\}}|(?=[\w\\]))": r" \1",
    r"\\(hat|bar) *(?:\{\\?(\w+)\}|\\?([A-Za-z]+))": r" \2\3_\1",
    "\u0302": "_hat",
    r"\\[td]?frac *(\w)(\w)\b": r" frac \1 \2",
    r"\\[td]frac": " frac",
    r"\\varepsilon": " epsilon",
    r"(\\Delta +|Δ *)t\b": " dt",
    r"_(\{?)\\(?=[A-Za-z])": r"_\1",
    r"_\{([\w, ]+)\}": lambda found: "_" + re.sub("[, ]", "", found[1]),
    "∑": r"\\sum ",
    "∏": r"\\prod ",
    # As on the page, "sum_i (y - p) x" covers the whole product. The colon tells the parser so.
    r"(?:\\(?=\w+ )|\b(?=\w+ ?_))(sum|prod) *(?:_[a-z]+'?)? ": r" \1: ",
    r"\*\*": "^",
    r"×|\\times|\\cdot": "*",
    r"\.T|ᵀ": "'",
    r"\\": " ",
}
CHARACTERS = GREEK | {"−": "-", "·": "@", "²": "^2", "³": "^3", "√": " sqrt ", "%": "/100"}


def replaced(text: str, table: dict[str, Any]) -> str:
    for pattern, replacement in table.items():
        text = re.sub(pattern, replacement, text)
    return text


def respelled(text: str, symbols: Collection[str], functions: Collection[str]) -> str:
    """One formula, for a task with these symbols and functions."""
    text = replaced(text, SPELLINGS).translate(str.maketrans(CHARACTERS))
    if "T" not in symbols:
        text = re.sub(r"\^(-T|\(-T\)|\{-T\})", "'^-1", text)
    if "a" in symbols:  # Phi_i, or Phi with nothing after it, is short for Phi(a_i)
        for name in sorted({"Phi", "phi", "sigma"} - set(symbols)):
            text = re.sub(rf"\b{name}(_i\b|(?= *([-+*/)\]}}]|\^[y(]|\(1 *- *{name}|$)))", f"{name}(a)", text)
    primed = r"([A-Za-z])(?:_?(\d))?(?:_[a-z])?('+)(?:\(\s*[A-Za-z]*_?(\d?)\))?"
    text = re.sub(primed, lambda found: _as_derivative(found, symbols), text)
    call = r"\b([A-Za-z]+_?\d?)(?:_[a-z]+)?\(([A-Za-z, ]+|0)\)"
    return re.sub(call, lambda found: _as_symbol(found, symbols, functions), text)


def _as_derivative(primed: re.Match[str], symbols: Collection[str]) -> str:
    """Read ``f1''`` or ``f''(theta_1)`` as ddf1, and ``f''(0)`` as ddf, if that is a symbol."""
    stem = "d" * len(primed[3]) + primed[1]
    names = stem + (primed[2] or primed[4] or ""), stem + (primed[2] or "")
    return next((f" {name} " for name in names if name in symbols), primed[0])


def _as_symbol(call: re.Match[str], symbols: Collection[str], functions: Collection[str]) -> str:
    """Read ``H(S, R)`` as H_SR, or ``F0(t)`` as F0, unless the text could be a product or a function's value."""
    name, inside = call[1].replace("_", ""), re.findall(r"[A-Za-z]+", call[2])
    if name in functions or name in symbols and call[2].strip() in symbols:
        return call[0]
    if (joined := f"{name}_{''.join(inside)}") in symbols:
        return f" {joined} "
    is_unknown_letter = len(call[2]) == 1 and call[2].swapcase() not in symbols and call[2] != "0"
    is_a_place = "," in call[2] or is_unknown_letter or call[2] == "0" and name.endswith("f")
    return f" {name} " if name in symbols and is_a_place else call[0]
