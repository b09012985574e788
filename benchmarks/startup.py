"""Waiting: for the imports, for the command, and for each notebook to run in a fresh kernel."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from benchmarks.timing import header, row, seconds
from scripts.course import NOTEBOOKS

NUMERICAL = "regression refits classifiers information estimation populations decoding datasets files"


def run(*command: str) -> None:
    subprocess.run(command, check=True, capture_output=True)


def execute(notebook: Any) -> None:
    NotebookClient(notebook).execute(stderr=subprocess.DEVNULL)


def write_course() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run("likelihood-lab", folder, "--no-launch")


def compare(work: str | Path, ours: Any, baseline: Any, limit: float, budget: float) -> None:
    time, base = seconds({"ours": ours, "baseline": baseline}, budget).values()
    ratio = f"{time / base:.2f}x" if time / base <= limit else f"**{time / base:.2f}x, over**"
    row(work, f"{time:.2f}", f"{base:.2f}", ratio, f"{limit}x")


def main() -> None:
    header("Work", "Seconds", "Baseline, s", "Ratio", "At most")
    python = partial(partial, run, sys.executable, "-c")
    modules = ", ".join(f"helpers.{name}" for name in NUMERICAL.split())
    compare(
        "Importing the numerical helpers",
        python(f"import {modules}"),
        python("import scipy.special, scipy.linalg"),
        1.15,
        10,
    )
    row("`likelihood-lab --no-launch`", f"{seconds({'ours': write_course})['ours']:.2f}", "–", "–", "–")
    empty = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell("import numpy, scipy, matplotlib.pyplot")]
    )
    for path in NOTEBOOKS:
        compare(path.stem, partial(execute, nbformat.read(path, 4)), partial(execute, empty), 5, budget=0)
