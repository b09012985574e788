"""What ten times the rows cost, for reading files and for fits."""

import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from scipy.io import savemat

from benchmarks.timing import Task, header, megabytes, row, seconds
from helpers.files import load
from helpers.inputs import Array
from helpers.regression import SeparationError, fit_logistic


def refused(X: Array, y: Array) -> None:
    with suppress(SeparationError):
        fit_logistic(X, y)
        raise AssertionError("separated data were fitted")


def tasks(n: int, folder: Path) -> dict[str, Task]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 10))
    np.savetxt(folder / f"{n}.csv", X, "%.6f", ",", header=",".join("abcdefghij"), comments="")
    (folder / f"{n}.txt").write_text((folder / f"{n}.csv").read_text().replace(",", ";").replace(".", ","))
    savemat(folder / f"{n}.mat", {"X": X})
    return {
        "load, CSV": partial(load, folder / f"{n}.csv"),
        "load, decimal commas": partial(load, folder / f"{n}.txt"),
        "load, .mat": partial(load, folder / f"{n}.mat"),
        "fit_logistic": partial(fit_logistic, X, X[:, 0] > rng.logistic(size=n)),
        "fit_logistic, separated": partial(refused, X, X[:, 0] > X[:, 1]),
    }


def main() -> None:
    header(
        "Work, 10 columns", "100,000 rows, s", "1,000,000 rows, s", "Time ratio", "Peak MB", "Memory ratio"
    )
    with tempfile.TemporaryDirectory() as folder:
        small, large = tasks(100_000, Path(folder)), tasks(1_000_000, Path(folder))
        for name in small:
            short, long = seconds({"small": small[name], "large": large[name]}).values()
            little, much = megabytes(small[name]), megabytes(large[name])
            row(
                name,
                f"{short:.3f}",
                f"{long:.3f}",
                f"{long / short:.1f}",
                f"{much:.0f}",
                f"{much / little:.1f}",
            )
