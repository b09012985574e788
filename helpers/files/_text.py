"""Read delimited text. The first lines give the layout, and pandas splits and converts the rest."""

import io
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np

from helpers.files import _cells as cells
from helpers.files import _contents as contents
from helpers.files._contents import Contents, FileError, Options, limit
from helpers.files._lines import COMMENT, Lines
from helpers.files._tables import finish, is_blank, name_columns
from helpers.inputs import Array, blocks


def read(file: Path, encoding: str | None, options: Options) -> Contents:
    limit(file.stat().st_size, contents.MAX_TEXT_BYTES, "bytes of text")
    content = raw = file.read_bytes()
    if encoding or not raw.isascii():
        content = _decode(raw, encoding).removeprefix("\ufeff").encode()
    if b"\0" in content:
        raise FileError("This is not text, unless it needs encoding='utf-16-le'. Save it as .csv or .xlsx.")
    if b"\r" in content and _count(content, "\r") != _count(content, "\n"):
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if content.endswith((b"\n\n", b"\n\r\n")):
        content = content.rstrip(b"\r\n")
    lines = Lines(content, options)
    body = lines.content[sum(map(len, islice(io.BytesIO(content), lines.first - 1))) :]
    height = _count(body, "\n") + (not content.endswith(b"\n"))
    limit(height * lines.width, contents.MAX_CELLS, "cells")
    rows = lines.first + np.arange(height)
    if max(options.skip, default=0) >= lines.first or b"#" in body:
        body, rows = _without_comments(body, rows, lines)

    # Most files have one full row on every line. Any other has its lines checked one by one.
    settings, columns, empty = _settings(lines, options), [], list[int]()
    if b"#" not in body or b"\n#" not in b"\n" + body:
        # Given a large file itself, pandas can use several cores. Otherwise it is quicker with no rows to skip.
        whole = len(body) > 5 * 2**20 and lines.content == raw and lines.first <= 2 and len(rows) == height
        source, above = (file, lines.first - 1) if whole else (body, 0)
        with suppress(ValueError):  # a long row, or a quotation that never ends
            columns = _parse(source, max(lines.width, len(lines.sample[0][1])), skiprows=above, **settings)
    if not (columns and len(columns[0]) == len(rows) and _is_full(columns, lines, body)):
        kept, empty = lines.check()
        body = "".join(kept.values()).encode()
        columns = _parse(body, lines.width, usecols=range(lines.width), index_col=False, **settings)
        rows = np.array(list(kept))
    integers = {j for j, c in enumerate(columns) if c.dtype.kind in "if" and not (c > np.floor(c)).any()}
    if integers and _has_lost_codes(body, columns, lines.mark):
        settings["as_text"] |= integers
        columns = _parse(body, lines.width, usecols=range(lines.width), index_col=False, **settings)
    table = {name: columns[j] for name, j in name_columns(lines.header, lines.sample, columns).items()}
    return finish(table, rows, empty, replace(options, delimiter=lines.mark), settings["decimal"])


def _decode(raw: bytes, encoding: str | None) -> str:
    from charset_normalizer import from_bytes

    advice = "Name its encoding, as in encoding='cp1250', 'cp1251', 'mac_roman', 'shift_jis' or 'utf-16-le'."
    try:
        if encoding:
            return raw.decode(encoding)
        readings = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"], threshold=np.inf)
        reading = min(readings, key=lambda reading: reading.encoding == "cp1252")
    except (ValueError, LookupError):
        raise FileError(f"This is not text in {encoding or 'UTF-8 or Windows-1252'}. {advice}") from None
    if reading.encoding == "cp1252":  # the bytes cannot always tell one such alphabet from another
        if reading.chaos > 0.5:
            raise FileError(f"This is not text in UTF-8, nor plainly in Windows-1252. {advice}")
        word = next(re.finditer(r"[a-zA-Z]{0,20}[^\0-\x7f]\w{0,20}", str(reading)))[0]
        warnings.warn(f"Read as 'cp1252', the file has {word!r}. Is that wrong? {advice}", stacklevel=4)
    return str(reading)


def _without_comments(body: bytes, rows: Array, lines: Lines) -> tuple[bytes, Array]:
    """Take out the skipped lines, and the comments that could not be rows."""
    texts = body.split(b"\n")[: len(rows)]
    kept = ~np.isin(rows, list(lines.skip))
    for i in [i for i, text in enumerate(texts) if text[:1] == b"#"]:
        text = texts[i].decode()
        full = lines.mark != " " and text.count(lines.mark) + 1 == lines.width > 1
        kept[i] &= full or not COMMENT.match(text)
    return b"\n".join([*compress(texts, kept.tolist()), b""]), rows[kept]


def _count(content: bytes, character: str) -> int:
    """Like bytes.count, but several times quicker."""
    text = np.frombuffer(content, np.uint8)
    return sum(int(np.count_nonzero(text[run] == ord(character))) for run in blocks(len(text), 1))


def _settings(lines: Lines, options: Options) -> dict[str, Any]:
    """Tell pandas the delimiter, the decimal mark, and which columns it must leave as text."""
    shown = list(zip(*(row + [""] * (lines.width - len(row)) for _, row in lines.sample)))
    as_text = {j for name, j in name_columns(lines.header, lines.sample).items() if name in options.text}
    as_text |= {j for j, column in enumerate(shown) if cells.count_codes(column)}
    corner = [column[:20] for column in shown[:20]]
    marks = cells.proven_marks(cell for column in corner if not cells.mostly_words(column) for cell in column)
    decimal = options.decimal or ("." if lines.mark == "," else "".join(marks))
    if len(decimal) != 1 or decimal == lines.mark:
        decimal = "\1"  # the mark is in doubt, so pandas is to convert only whole numbers
    # Skipping spaces adds a third to the time, so it is asked for only if there are any.
    spacing = {"sep": r"\s+" if lines.mark == " " else lines.mark, "skipinitialspace": b" " in lines.content}
    return spacing | {"decimal": decimal, "as_text": as_text}


def _parse(source: Path | bytes, size: int, as_text: set[int], **settings: Any) -> list[Any]:
    """Return columns that are numbers or text throughout, with no whole number rounded."""
    import pandas as pd

    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
        settings["float_precision"] = "round_trip"  # or the last digit can change
    blanks = {j: cells.BLANKS for j in range(size) if j not in as_text} if as_text else cells.BLANKS
    with warnings.catch_warnings(action="ignore"):  # mixed columns are read again below
        frame = pd.read_csv(
            io.BytesIO(source) if isinstance(source, bytes) else source,
            names=range(size),
            dtype=dict.fromkeys(as_text, object) or None,
            na_values=blanks,
            keep_default_na=False,
            skip_blank_lines=False,
            compression=None,
            **settings,
        )
    alike = set(frame.dtypes) in ({np.dtype(float)}, {np.dtype(int)})  # a wide table is quicker as one block
    columns = list(frame.values.T) if alike else [column.values for _, column in frame.items()]
    kind = pd.api.types.infer_dtype
    mixed = {j for j, c in enumerate(columns) if c.dtype == object and kind(c) != "string"}
    huge = {
        j for j, c in enumerate(columns) if c.dtype == float and (abs(c) >= contents.EXACT_INTEGERS).any()
    }
    again = as_text | mixed | huge
    return columns if again == as_text else _parse(source, size, again, **settings)


def _is_full(columns: list[Any], lines: Lines, body: bytes) -> bool:
    """Whether no row is too long, too short or empty. pandas pads a short row without a word."""
    mark, unfinished = lines.mark, is_blank(columns[lines.width - 1])
    if not all(is_blank(column).all() for column in columns[lines.width :]):
        return False
    if not unfinished.any():
        return True
    if (unfinished & is_blank(columns[0])).any():  # NaN,NaN is plainly a row, but bare separators may not be
        closed = b"\n%b\n" % body.removesuffix(b"\n")
        if re.search(rb'\n[ "%b]*[\r\n]' % re.escape(mark.encode()), closed):
            return False
    words = [c[~is_blank(c)] for c in columns if c.dtype.kind == "O"] if b'"' in body else []
    quoted = sum("".join(column.tolist()).count(mark) for column in words)
    return mark != " " and _count(body, mark) - quoted == len(unfinished) * (len(columns) - 1)


def _has_lost_codes(body: bytes, columns: list[Any], mark: str) -> bool:
    """Whether the file has more codes such as 007 than its columns of text do. pandas reads one as 7."""
    edges, codes, stream = np.isin(np.arange(256), list(f'{mark} \t\r\n"'.encode())), 0, io.BytesIO(body)
    while block := stream.read(100_000) + stream.readline():  # small enough for the processor's cache
        text = np.frombuffer(b"\n%b\n" % block, np.uint8)
        digit = text - ord("0") < 10
        opens = (text[:-2] <= ord('"')) | (text[:-2] == ord(mark))
        at = np.flatnonzero(opens & (text[1:-1] == ord("0")) & digit[2:]) + 2
        while len(at := at[digit[at]] + 1):  # follow each run of digits to its end
            codes += edges[text[at]].sum()
    return codes > 0 and codes > sum(cells.count_codes(c) for c in columns if c.dtype.kind == "O")
