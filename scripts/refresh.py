"""Run the notebooks and store their outputs. A notebook whose results are unchanged is not rewritten.

uv run scripts/refresh.py [--force] [NOTEBOOK ...]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from helpers.display import WIDGET_VIEW

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def results(notebook: Any) -> Any:
    """The notebook without its pictures, whose pixels differ between machines. Their summaries stay."""
    bare = nbformat.from_dict(notebook)
    for cell in bare.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("image/png", None)
    return bare


def refresh(path: Path, force: bool = False) -> bool:
    """Run one notebook, and return whether it was rewritten."""
    stored, fresh = nbformat.read(path, 4), nbformat.read(path, 4)
    NotebookClient(fresh, timeout=600, record_timing=False, coalesce_streams=True).execute(cwd=path.parent)
    fresh.metadata = nbformat.from_dict(METADATA)
    for cell in fresh.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)  # without a kernel, the picture stands in
    if not force and results(fresh) == results(stored):
        return False
    draft = path.with_suffix(".draft")
    nbformat.write(fresh, draft)
    draft.replace(path)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=sorted(Path("notebooks").glob("*.ipynb")))
    parser.add_argument("--force", action="store_true", help="rewrite them all, as after a change of colours")
    chosen = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        for path, changed in zip(
            chosen.notebooks, pool.map(partial(refresh, force=chosen.force), chosen.notebooks)
        ):
            print("rewrote  " if changed else "unchanged", path.name)


if __name__ == "__main__":
    main()
