"""Decide whether a table's column holds numbers, and which decimal mark they have."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import Any

import numpy as np

from helpers.files._contents import EXACT_INTEGERS, FileError, Options, as_text, widen
from helpers.inputs import Array

BLANKS = frozenset(["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NULL"])  # missing in any column
MISSING = {*map(str.lower, BLANKS), "-nan", "none"}  # missing among numbers, in any case but sodium's
TRUTH = {"true": 1.0, "false": 0.0}
GROUPING = "'’ \u00a0\u202f"  # besides a point or a comma, these can set thousands apart


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    plain = rf"(?:\d+(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?"
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}{GROUPING}]\d{{3}})+(?:[{decimal}]\d*)?"
    return re.compile(rf"[-+−]?(?:{plain}|{grouped}|inf|infinity)", re.IGNORECASE | re.ASCII)


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


def is_number(cell: Any) -> bool:
    """Whether a cell is a number, under either decimal mark."""
    return not isinstance(cell, str) or bool(NUMBER["."].fullmatch(cell) or NUMBER[","].fullmatch(cell))


def is_word(cell: Any) -> bool:
    """Whether a cell is neither a number nor a missing value."""
    return not is_number(cell) and (cell.lower() not in MISSING or cell == "Na")


def has_number(cells: Iterable[Any]) -> bool:
    return any(map(is_number, cells))


def count_codes(cells: Iterable[Any]) -> int:
    """How many cells are codes with leading zeros, such as 007."""
    return len(re.findall(r"\n0\d+(?=\n)", "\n".join(["", *map(str, cells), ""])))


def mostly_words(cells: Sequence[Any]) -> bool:
    return sum(map(is_word, cells)) > sum(map(is_number, cells))


def spell(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def proven_marks(cells: Iterable[Any]) -> set[str]:
    """Return the decimal marks of the numbers that can be read only one way: 0,5 can, and 1,250 cannot."""
    marks: set[str] = set()
    for cell in cells:
        if not isinstance(cell, str):  # a worksheet's own number
            marks.update("." if cell % 1 else "")
        elif len(readings := [mark for mark in NUMBER if NUMBER[mark].fullmatch(cell)]) == 1:
            marks.update(readings)
    return marks


class Column:
    """A column that is not yet numbers. Each distinct cell is looked at only once."""

    def __init__(self, name: str, cells: Any, lines: Array) -> None:
        import pandas as pd

        self.name, self.lines = name, lines
        if len(cells) > 10_000 and len(set(cells[:1000])) == 1000 and not pd.isna(cells).any():
            self.codes, distinct = (
                np.arange(len(cells)),
                cells,
            )  # such as names: a search for repeats is wasted
        else:
            self.codes, distinct = pd.factorize(cells)  # a missing cell gets the code -1
        self.all_text = pd.api.types.is_string_dtype(distinct)
        tidy = str.strip if self.all_text else lambda cell: cell.strip() if isinstance(cell, str) else cell
        self.cells = [*map(tidy, distinct.tolist()), ""]
        filled = self.codes[self.codes >= 0]
        self.wordy = mostly_words([self.cells[code] for code in filled[:: len(filled) // 1000 + 1]])

    def find(self, marks: str) -> str:
        """Return the first number that is written with one of these marks, if there is any."""
        return next((c for c in self.cells if isinstance(c, str) and {*c} & {*marks} and is_number(c)), "")

    def where(self, cell: Any) -> int:
        return int(self.lines[self.codes == self.cells.index(cell)][0])

    def text(self, blanks: Container[str] = BLANKS) -> Array:
        cells = np.array(self.cells, object)
        if not self.all_text:
            cells[:] = list(map(spell, cells))
        cells[np.fromiter(map(blanks.__contains__, self.cells), bool)] = ""
        words = as_text(cells)
        return words[:-1] if len(words) > len(self.codes) else words.take(self.codes)  # if all differ

    def labels(self) -> Array:
        """Return text, or 1 and 0 for TRUE and FALSE."""
        if all(c.lower() in TRUTH for c in filter(is_word, self.cells)) and not has_number(self.cells):
            return np.array([TRUTH.get(cell.lower(), np.nan) for cell in self.cells])[self.codes]
        return self.text()

    def numbers(self, decimal: str) -> Array:
        plain = str.maketrans({**dict.fromkeys(GROUPING + ".,"), decimal: ".", "−": "-"})
        values: list[Any] = []
        for cell in self.cells:
            if not isinstance(cell, str):
                values.append(cell)
            elif NUMBER[decimal].fullmatch(cell):
                digits = cell.translate(plain)
                values.append(int(digits) if digits.lstrip("+-").isdecimal() else float(digits))
            elif cell.lower() in MISSING:
                values.append(np.nan)
            else:  # a typo is an error, not a reason to turn the whole column into text
                raise FileError(
                    f"Column {self.name!r} holds numbers, but line {self.where(cell)} has {cell!r}. Mend it, "
                    f"pass skip=[{self.where(cell)}], or keep the column as text with text=[{self.name!r}]."
                )
        if any(isinstance(value, float) and value % 1 > 0 for value in values):
            return np.array(values, float)[self.codes]
        if count_codes(self.cells):
            return self.text()
        huge = any(isinstance(value, int) and abs(value) > EXACT_INTEGERS for value in values)
        return np.array(values, object if huge else float)[self.codes]


def convert(table: dict[str, Any], lines: Array, options: Options, known: str) -> dict[str, Array]:
    """Turn each column into numbers or text. ``known`` is the mark of those that are numbers already."""
    columns = {n: Column(n, cells, lines) for n, cells in table.items() if cells.dtype.kind == "O"}
    plain = {n: cells for n, cells in table.items() if n not in columns}
    arrays = {n: c.astype(float) if c.dtype.kind in "bf" else widen(c) for n, c in plain.items()}
    numeric = {n: proven_marks(c.cells) for n, c in columns.items() if not c.wordy and n not in options.text}
    marks = set().union(*numeric.values())
    if numeric and any((array > np.floor(array)).any() for array in arrays.values()):
        marks.add(known)
    grouped = any(own == {","} and columns[name].find(".") for name, own in numeric.items())  # as in 1.200,5
    decimal = options.decimal or ("," if grouped and marks == {","} else None)
    if len(marks) == 2 and options.delimiter in (",", None) and not decimal and not grouped:
        # Here, beside decimal points, a column of "1,2" is a list of keys or channels.
        numeric = {name: own for name, own in numeric.items() if own != {","}}
        marks = {"."}.union(*numeric.values())
    for name, column in columns.items():
        if name in numeric:
            mark = decimal or _decimal_mark(column, numeric[name], marks, options.delimiter)
            arrays[name] = column.numbers(mark)
        else:
            arrays[name] = column.text(blanks=()) if name in options.text else column.labels()
    return {name: arrays[name] for name in table}


def _decimal_mark(column: Column, own: set[str], marks: set[str], delimiter: str | None) -> str:
    """Choose a column's mark, given those that it proves and those that the whole table does."""
    if not (cell := column.find(".,")):
        return "."
    place = f"{cell!r} on line {column.where(cell)}"
    if len(marks) == 2:
        raise FileError(
            f"The table has both decimal points and decimal commas, so {place} is in doubt. Use one mark "
            f"throughout, or pass decimal='.' or ',' and name the columns that are not numbers in text=[...]."
        )
    # A comma in another column never turns 1.234 into 1234 unasked.
    if own or marks == {cell[-4]}:
        return "".join(marks)
    if delimiter != ";" and (marks or {cell[-4]}) == {"."}:
        return "."
    raise FileError(f"The mark in {place} could be for decimals or thousands. Pass decimal=',' or '.'.")
