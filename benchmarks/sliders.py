"""From a key press on a slider to the new picture in Chromium, for every slider figure and its `interact` twin."""

import pickle
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import nbformat
from IPython.display import display
from IPython.utils.capture import capture_output
from playwright.sync_api import expect

from benchmarks.timing import against, header, row
from helpers.display import Explorer
from scripts.browser import chromium, course_server, run_all
from scripts.course import NOTEBOOKS, ROOT, cells, explorers

SETUP = f"""%matplotlib inline
import sys
sys.path.insert(0, {str(ROOT)!r})
from benchmarks.sliders import pairs
figures = pairs()"""
MOVE = """async ([box, key]) => {
    const start = performance.now();
    const loaded = new Promise(done => box.addEventListener("load", done, {capture: true, once: true}));
    box.querySelector(".noUi-handle").dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    const late = new Promise((_, fail) => setTimeout(() => fail(new Error("the picture did not change")), 10000));
    await (await Promise.race([loaded, late])).target.decode();
    const time = performance.now() - start;
    await new Promise(done => setTimeout(done, 150));
    return time;
}"""


def twin(explorer: Explorer) -> Any:
    """The same figure under plain interact. Unpickling its fixed part stands in for building it again."""
    blank = pickle.dumps(explorer.canvas.figure)

    def redraw(**values: Any) -> None:
        fresh = pickle.loads(blank)
        fresh.set_dpi(100)  # Jupyter's default, which has a quarter of our pixels
        explorer.draw(*fresh.axes, **values)
        display(fresh)

    def copy(control: Any) -> Any:
        traits = ("options", "min", "max", "step", "value")
        return type(control)(**{name: getattr(control, name) for name in traits if hasattr(control, name)})

    return widgets.interactive(redraw, **{name: copy(control) for name, control in explorer.controls.items()})


def pairs() -> Iterator[Any]:
    """Runs in the kernel: yield each explorer beside its twin."""
    for path in NOTEBOOKS:
        with capture_output():
            made = explorers(path)
        for number, explorer in enumerate(made):
            title = widgets.Label(f"figure {path.stem} {number}")
            yield widgets.VBox(
                [title, widgets.HBox([explorer.add_class("ours"), twin(explorer).add_class("twin")])]
            )


def main() -> None:
    header("Notebook", "First slider", "Ours, ms", "`interact`, ms", "Speed-up (target 4x)")
    with tempfile.TemporaryDirectory() as folder:
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(code) for code in (SETUP, "next(figures)")]
        )
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        Path(folder, "worked").mkdir()
        nbformat.write(notebook, Path(folder, "worked/00_start_here.ipynb"))  # where the command opens
        with course_server(Path(folder)) as address, chromium(1900, 1100) as page:
            page.goto(address)
            run_all(page)
            for path in NOTEBOOKS:
                for number in range(sum("explore(" in cell["source"] for cell in cells(path))):
                    expect(page.get_by_text(f"figure {path.stem} {number}")).to_be_visible(timeout=60_000)
                    expect(page.locator(".twin img")).to_be_visible(timeout=60_000)
                    handle = page.locator(".ours .noUi-handle").first
                    lowest = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemin")
                    keys = ["ArrowLeft", "ArrowRight"][:: -1 if lowest else 1] * 6
                    boxes = [page.locator(name).element_handle() for name in (".ours", ".twin")]
                    times = [[page.evaluate(MOVE, [box, key]) for box in boxes] for key in keys]
                    ours, plain = map(statistics.median, zip(*times))
                    name = page.locator(".ours .widget-label").first.inner_text()
                    row(path.stem[:2], name, f"{ours:.0f}", f"{plain:.0f}", against(plain / ours, 4))
                    page.locator(".jp-CodeCell .cm-content").nth(1).press("Control+Enter")
