"""The data that ship with the course, and seeded simulators. data/README.md gives origins and licences."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from helpers import inputs
from helpers.files import load
from helpers.inputs import Array, Seed


def data_path(name: str) -> Path:
    """Where a shipped file is, such as "anes96.csv"."""
    folder = Path(str(files("helpers.data")))
    if not (folder / name).is_file():
        shipped = sorted(path.name for path in folder.iterdir() if path.suffix in (".csv", ".mat", ".npz"))
        raise ValueError(f"No file called {name!r} ships with the course. These do: {', '.join(shipped)}.")
    return folder / name


def grasshopper(recording: int = 1) -> tuple[Array, Array]:
    """An auditory receptor in 1 ms bins: the sound level in dB, z-scored (10000,), and spikes, 0 or 1 (10000,).

    The sound's level fluctuates up to 200 Hz in recording 1, and up to 800 Hz in recording 2.
    """
    if recording not in (1, 2):
        raise ValueError(f"recording must be 1 or 2, but is {recording!r}.")
    data = load(data_path("grasshopper.npz"))
    decibels = data["decibels"][recording - 1]
    return (decibels - decibels.mean()) / decibels.std(), data["spikes"][recording - 1].astype(int)


def lagged(signal: ArrayLike, lags: ArrayLike) -> Array:
    """(n, lags) copies of a signal (n,): row t holds signal[t - lag], and zero before the signal starts."""
    values = inputs.vector(inputs.numbers(signal, "signal"), "signal")
    delays = np.rint(inputs.vector(inputs.whole_counts(lags, "lags"), "lags")).astype(int)
    table = np.zeros((len(values), len(delays)))
    for column, delay in enumerate(delays):
        table[delay:, column] = values[: max(len(values) - delay, 0)]
    return table


@dataclass(frozen=True)
class HeadDirection:
    """A recording of head-direction cells.

    Attributes:
        time: (frames,) seconds, at 120 Hz.
        angle: (frames,) radians, from 0 to 2 pi.
        thalamus: the spike times of 7 anterodorsal thalamus units, in seconds.
        ca1: the spike times of 8 hippocampal units.
    """

    time: Array
    angle: Array
    thalamus: list[Array]
    ca1: list[Array]


def head_direction() -> HeadDirection:
    """529 s of head angle and spikes."""
    data = load(data_path("head_direction.npz"))
    units = [data["spike_time"][data["spike_unit"] == unit] for unit in range(len(data["region"]))]
    thalamus, ca1 = ([units[i] for i in np.flatnonzero(data["region"] == name)] for name in ("adn", "ca1"))
    return HeadDirection(data["time"], data["angle"], thalamus, ca1)


def anes() -> dict[str, Array]:
    """944 voters of 1996, as (944,) columns.

    PID is party identification, from 0 (strong Democrat) to 6 (strong Republican), and vote is 0 for Clinton
    and 1 for Dole. selfLR, ClinLR and DoleLR place the voter and the candidates from 1 (left) to 7 (right).
    educ (1 to 7) and income (1 to 24) are ordered bands, age is in years, and TVnews in days per week.
    popul is the population of the home town in thousands, and logpopul is log(popul + 0.1).
    """
    table = load(data_path("anes96.csv"))
    return table | {"logpopul": np.log(table["popul"] + 0.1)}


def endometrial() -> dict[str, Array]:
    """79 patients, as (79,) columns: high grade HG, neovasculation NV, pulsatility PI, endometrium height EH."""
    return load(data_path("endometrial.csv"))


def austen() -> tuple[Array, Array, Array]:
    """Word counts (269 chapters, 2000), each chapter's novel (269,), and the words (2000,), commonest first."""
    data = load(data_path("austen.npz"))
    return data["counts"], data["novel"], data["words"]


Size = int | tuple[int, ...]  # trials, or (replicates, trials)


def linear_neuron(size: Size, *, rng: Seed = None) -> tuple[Array, Array]:
    """Standard normal stimuli (size, 2), and spikes (size,) with log-odds 2 x1 + x2 - 1."""
    generator = np.random.default_rng(rng)
    x = generator.standard_normal((*np.atleast_1d(size), 2))
    return x, _spikes(x @ [2, 1] - 1, generator)


def ring_neuron(size: Size, *, rng: Seed = None) -> tuple[Array, Array]:
    """Standard normal stimuli (size, 2), and spikes (size,) with log-odds 3 (x1^2 + x2^2) - 4."""
    generator = np.random.default_rng(rng)
    x = generator.standard_normal((*np.atleast_1d(size), 2))
    return x, _spikes(3 * np.vecdot(x, x) - 4, generator)


def intensity_neuron(size: Size, *, rng: Seed = None) -> tuple[Array, Array]:
    """Intensities S (size,), equally likely from 1 to 10, and Poisson spike counts R (size,) with mean S."""
    generator = np.random.default_rng(rng)
    intensity = generator.integers(1, 11, size)
    return np.asarray(intensity), np.asarray(generator.poisson(intensity))


def two_clouds(centres: ArrayLike, *, rng: Seed = None) -> tuple[Array, Array]:
    """50 unit-variance points around each of two centres (..., 2, d): points (..., 100, d) and labels (100,).

    The first centre's points are labelled -1, and the second's +1.
    """
    pairs = inputs.numbers(centres, "centres")
    if pairs.ndim < 2 or pairs.shape[-2] != 2:
        raise ValueError(f"centres must have shape (..., 2, d), but has shape {pairs.shape}.")
    return np.random.default_rng(rng).normal(np.repeat(pairs, 50, axis=-2)), np.repeat([-1, 1], 50)


def _spikes(log_odds: Array, generator: np.random.Generator) -> Array:
    return (generator.random(log_odds.shape) < special.expit(log_odds)).astype(int)
