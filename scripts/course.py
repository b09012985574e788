"""Run a notebook's code in this process, to get at its slider figures."""

import json
from pathlib import Path
from typing import Any
from unittest.mock import patch

from helpers import display

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def cells(path: Path) -> list[dict[str, Any]]:
    """The notebook's cells, each with its source as one string."""
    return [cell | {"source": "".join(cell["source"])} for cell in json.loads(path.read_bytes())["cells"]]


def explorers(path: Path) -> list[display.Explorer]:
    """Run every code cell, and return the slider figures that they made."""
    made: list[display.Explorer] = []

    def keep(figure: Any, draw: Any, alt: str, **controls: Any) -> None:
        made.append(display.Explorer(figure, draw, alt, controls))

    names: dict[str, Any] = {}
    with patch.object(display, "explore", keep), patch.object(display, "show"):
        for cell in cells(path):
            if cell["cell_type"] == "code":
                exec(cell["source"], names)
    return made


def positions(control: Any) -> list[Any]:
    """Values from one end of a slider to the other."""
    if hasattr(control, "options"):
        return list(control.options)
    steps = [control.min + (control.max - control.min) * i / 6 for i in range(7)]
    if hasattr(control, "base"):
        return [control.base**step for step in steps]
    return list(dict.fromkeys(map(type(control.value), steps)))
