"""Find the task in a code cell, and tell the student's answer from the course's frame around it."""

import re

from helpers._course.cells import Cell, source, tagged, tags

CHECK = re.compile(r"""^check\(\s*["']?(\w+)""", re.MULTILINE)


def is_task(cell: Cell) -> bool:
    """Whether a cell of the course is one for the student to fill in."""
    return bool(task_name(cell) and (tagged(cell, "checks") or "task" in tags(cell)))


def task_name(cell: Cell) -> str | None:
    """The name of the task that a code cell checks: check(name), or check("name", answer)."""
    found = CHECK.search(source(cell))
    return found[1] if found and cell["cell_type"] == "code" else None


def split(cell: Cell) -> tuple[str, str, str] | None:
    """A task's text in three parts: before the answer, the answer, and after it. None for any other cell."""
    name, text = task_name(cell), source(cell)
    if name is None:
        return None
    typed = r'^answer = r?"""\n(.*?)^"""'
    body = rf'^def {name}\([^\n]*\n(?: +r?""".*?"""\n)?(.*?)\n*^check\('
    found = re.search(f"{typed}|{body}", text, re.DOTALL | re.MULTILINE)
    if found is None:
        return None
    start, end = found.span(found.lastindex or 0)
    return text[:start], text[start:end], text[end:]


def with_answer(task: Cell, answered: Cell) -> str:
    """The text of a new edition's task, holding the answer from an older one."""
    new, old = split(task), split(answered)
    if not new or not old or _signatures(new[0]) != _signatures(old[0]):
        return source(answered)  # the answer would not fit the new frame
    blanks = re.findall(r"^(\w+): \.\.\.$", new[1], re.MULTILINE)
    added = [f"{part}: ...\n" for part in blanks if not re.search(rf"^\s*{part}\s*:", old[1], re.MULTILINE)]
    return "".join([new[0], old[1], *added, new[2]])


def _signatures(text: str) -> list[str]:
    return re.findall(r"^def .*", text, re.MULTILINE)
