"""Waiting: for the imports, for the command, for each check, and for each notebook to run in a fresh kernel."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from typing import Any

import nbformat
from nbclient import NotebookClient

from benchmarks.timing import figure, header, marked, note, once, row, seconds, span
from scripts.course import NOTEBOOKS

NUMERICAL = "regression refits classifiers information estimation populations decoding datasets files"
INSTANT = 0.3  # seconds


def run(*command: str) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def limited(work: str, values: dict[str, float], unit: str, limit: float) -> None:
    """Print a row for some named values. It names those that are over the limit, or else the largest."""
    over = [name for name in values if values[name] > limit]
    worst = ", ".join(over or [max(values, key=values.__getitem__)])
    row(work, marked(span(values.values()) + unit, not over), worst or "–", f"{limit:g}{unit}")


def importing(modules: str, after: str) -> list[float]:
    """The seconds that one import takes in a fresh Python, and the seconds that another then adds."""
    code = f"import time; t = time.process_time; a = t(); import {after}; b = t(); import {modules}"
    code += "; print(b - a, t() - b)"
    runs = [map(float, run(sys.executable, "-c", code).split()) for _ in range(5)]
    return [statistics.median(times) for times in zip(*runs)]


def write_course() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run("likelihood-lab", folder, "--no-launch")


def run_all(notebook: Any) -> float:
    return once(partial(NotebookClient(notebook).execute, stderr=subprocess.DEVNULL), time.perf_counter)


def notebooks() -> None:
    empty = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell("import numpy, scipy, matplotlib.pyplot")]
    )
    times, baselines = {}, []
    for number, path in enumerate(NOTEBOOKS):
        if number % 3 == 0:
            baselines.append(run_all(empty))
        times[path.stem] = statistics.median(run_all(nbformat.read(path, 4)) for _ in range(3))
        note(f"{path.stem}: {times[path.stem]:.1f} s")
    baseline = statistics.median(baselines)
    work = f"Run All of {len(times)} notebooks, against {figure(baseline)} s for imports alone"
    limited(work, {name: taken / baseline for name, taken in times.items()}, "x", 5)


def main() -> None:
    header("Work", "Time", "Slowest", "At most")
    modules = ", ".join(f"helpers.{name}" for name in NUMERICAL.split())
    scipy, added = importing(modules, after="scipy.special, scipy.linalg")
    limited("Importing the numerical helpers, against scipy alone", {"": 1 + added / scipy}, "x", 1.15)
    added = importing("helpers.exercises", after=f"IPython, {modules}")[1]
    limited("Importing every task, after those and IPython", {"": added}, " s", INSTANT)
    command = seconds({"ours": write_course}, clock=time.perf_counter)["ours"]
    row("`likelihood-lab --no-launch`", f"{figure(command)} s", "–", "–")
    for kind, times in json.loads(run(sys.executable, "-m", "benchmarks.checks")).items():
        limited(f"First `check` of {len(times)} tasks, {kind} answers", times, " s", INSTANT)
    notebooks()
