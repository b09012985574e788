"""From a key press on a slider to the new picture in Chromium, for every slider and its `interact` twin."""

import gc
import itertools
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
from playwright.sync_api import Page, expect

from benchmarks.timing import header, note, row, span, speed_up
from helpers.display import Explorer, _legend
from helpers.display._canvas import SCREEN_DPI, SHARPNESS
from scripts.browser import chromium, course_server, open_notebook, run_all
from scripts.course import NOTEBOOKS, ROOT, explorers

SETUP = f"""%matplotlib inline
import sys
sys.path.insert(0, {str(ROOT)!r})
from benchmarks.sliders import pairs
figures = pairs()"""
# One step of a slider, which turns round at either end. It gives the milliseconds until the picture is decoded.
MOVE = """async ([box, number]) => {
    const handle = box.querySelectorAll(".noUi-handle")[number];
    const [low, now, high] = ["min", "now", "max"].map(name => +handle.getAttribute("aria-value" + name));
    handle.rising = now <= low || now < high && (handle.rising ?? now - low <= high - now);
    const key = handle.rising ? "ArrowRight" : "ArrowLeft";
    const start = performance.now();
    const loaded = new Promise(done => box.addEventListener("load", done, {capture: true, once: true}));
    handle.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    const late = new Promise((_, fail) => setTimeout(() => fail(new Error("the picture did not change")), 10000));
    await (await Promise.race([loaded, late])).target.decode();
    const time = performance.now() - start;
    await new Promise(done => setTimeout(done, 150));
    return time;
}"""
STEPS, TARGET = 6, 4


def twin(explorer: Explorer) -> Any:
    """The same figure under plain interact. Unpickling its fixed part stands in for building it again."""
    blank = pickle.dumps(explorer.canvas.figure)

    def redraw(**values: Any) -> None:
        fresh = pickle.loads(blank)
        fresh.set_dpi(SCREEN_DPI * SHARPNESS)
        explorer.draw(*fresh.axes, **values)
        _legend.add(fresh)
        display(fresh)

    def copy(control: Any) -> Any:
        traits = ("options", "min", "max", "step", "value")
        return type(control)(**{name: getattr(control, name) for name in traits if hasattr(control, name)})

    return widgets.interactive(redraw, **{name: copy(control) for name, control in explorer.controls.items()})


def pairs() -> Iterator[Any]:
    """Runs in the kernel: yield each explorer beside its twin, under the number of its notebook."""
    count = itertools.count()
    for path in NOTEBOOKS:
        with capture_output():
            made = explorers(path)
        for explorer in made:
            always_new(explorer.canvas)
            rivals = [explorer, twin(explorer), idle(bytes(explorer.picture.value))]
            for rival in rivals:
                rival.add_class("rival").layout.width = "33%"
            title = widgets.Label(path.stem[:2]).add_class(f"figure-{next(count)}")
            gc.collect()
            gc.freeze()  # or a step could pay for sweeping all the earlier notebooks, which no student has open
            yield widgets.VBox([title, widgets.HBox(rivals)])
    yield widgets.Label("end").add_class(f"figure-{next(count)}")


def always_new(canvas: Any) -> None:
    """Pad each picture differently. Jupyter would not send one that a step had left the same."""
    jpeg, count = canvas.jpeg, itertools.count(1)
    canvas.jpeg = lambda: jpeg() + bytes(next(count))


def idle(jpeg: bytes) -> Any:
    """A slider that does no work and sends a picture that is ready, to show what Jupyter and the browser cost."""
    control, picture = widgets.IntSlider(5), widgets.Image(value=jpeg, format="jpeg")
    control.observe(lambda _: setattr(picture, "value", jpeg + bytes(control.value)), "value")
    return widgets.VBox([control, picture])


def every_slider(page: Page) -> Iterator[tuple[str, float, float, float]]:
    """Each slider's name and mean time, the speed-up over its twin, and the time of the `idle` slider."""
    for count in itertools.count():
        notebook = page.locator(f".figure-{count}").inner_text(timeout=60_000)
        if notebook == "end":
            return
        expect(page.locator(".rival img")).to_have_count(3, timeout=60_000)
        *boxes, empty = page.locator(".rival").element_handles()
        names = page.locator(".rival").first.locator(".widget-slider .widget-label").all_inner_texts()
        floor = [page.evaluate(MOVE, [empty, 0]) for _ in range(2)][
            -1
        ]  # the first waits for the page to settle
        for number, name in enumerate(names):
            times = [[page.evaluate(MOVE, [box, number]) for box in boxes] for _ in range(STEPS)]
            ours, theirs = map(statistics.mean, zip(*times))
            note(f"{notebook} {name}: {ours:.0f} ms, {theirs / ours:.2f}x interact")
            yield f"{notebook} {name}", ours, theirs / ours, floor
        page.locator(".jp-CodeCell .cm-content").nth(1).press("Control+Enter")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(code) for code in (SETUP, "next(figures)")]
        )
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, Path(folder, "sliders.ipynb"))
        with course_server(Path(folder)) as address, chromium(2000, 1100) as page:
            open_notebook(page, address, "sliders.ipynb")
            run_all(page)
            names, times, ratios, floors = zip(*every_slider(page))
    header("Sliders", "Ours, ms", "Median, ms", "Speed-up", "Target")
    for met in True, False:
        if group := [i for i, ratio in enumerate(ratios) if (ratio >= TARGET) == met]:
            worst = ", ".join(names[i] for i in sorted(group, key=ratios.__getitem__)[:4])
            row(
                f"{len(group)} of {len(names)}" + f". The worst, by notebook: {worst}" * (not met),
                span(times[i] for i in group),
                f"{statistics.median(times[i] for i in group):.0f}",
                speed_up([ratios[i] for i in group], TARGET),
                f"{TARGET}x",
            )
    row("One that sends a ready-made picture", span(floors), f"{statistics.median(floors):.0f}", "–", "–")
