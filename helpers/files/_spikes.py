"""Spike times in seconds, from any of the formats that hold them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from helpers import inputs
from helpers.files import _matlab, _nwb, _phy, _trains
from helpers.files._clocks import check_seconds
from helpers.files._contents import FileError, reading
from helpers.files._load import check, load
from helpers.inputs import Array


def load_spikes(
    path: str | Path,
    name: str | None = None,
    *,
    units: str | Sequence[str] | None = None,
    unit_axis: int | None = None,
    sample_rate: float | None = None,
    **options: Any,
) -> dict[Any, Array]:
    """Return {unit: sorted spike times in seconds} from an NWB file, a Phy folder, or a file that `load` reads.

    The options are needed only when an error message asks for one. Any others go to `load`.

    Args:
        name: the variable that holds the times. If each unit has its own, write * for the part that
            differs, as in "cells.*.times".
        units: beside one flat vector of times, the variable that gives each spike's unit. Name several if
            units are numbered afresh on each wire, as in ("tetrode", "cluster").
        unit_axis: in a padded matrix, 0 if each row is a unit, and 1 if each column is.
        sample_rate: the file's ticks per second: 1 for seconds, 1000 for milliseconds, or the sampling rate.
    """
    rate = None if sample_rate is None else inputs.positive(sample_rate, "sample_rate")
    if unit_axis not in (None, 0, 1):
        raise FileError(f"unit_axis must be 0 or 1, but is {unit_axis!r}.")
    with reading(path) as file:
        if file.is_dir() or file.name == "params.py" or file.name == "spike_times.npy":
            folder = file if file.is_dir() else file.parent
            trains, noise = _trains.by_unit(*_phy.spikes(folder)), _phy.noise(folder)
            trains = {unit: train for unit, train in trains.items() if unit not in noise}
            if rate is None and not _trains.are_whole(trains):
                raise FileError(
                    "spike_times.npy does not hold sample numbers. For seconds, pass sample_rate=1."
                )
            rate = rate or inputs.positive(_phy.sample_rate(folder), "sample_rate in params.py")
        elif file.suffix.lower() == ".nwb":
            trains, rate = _nwb.spikes(file, name), rate or 1  # the standard says seconds
        else:
            # load would stack trains of equal length into a matrix.
            arrays = _matlab.read(file) if check(file) == ".mat" else load(file, **options)
            if units is not None and not isinstance(units, str):
                arrays["/".join(units)], units = _trains.joined(arrays, units), "/".join(units)
            name, trains = _trains.find(arrays, name, units, unit_axis)
            if name not in arrays or arrays[name].squeeze().ndim > 1:  # flat vectors need no padding
                _trains.check_padding(trains)
        trains = {unit: _in_order(train) for unit, train in trains.items()}
        if not any(map(len, trains.values())):
            raise FileError("It holds no spikes, or only those of clusters labelled noise.")
        if rate is None:
            check_seconds(name or "", list(trains.values()), slowest=10)
        if rate not in (None, 1):
            for unit in trains:
                trains[unit] = trains[unit] / rate
        return trains


def _in_order(train: Array) -> Array:
    """The times, sorted and without the NaNs. Most trains are so already, and need no copy."""
    times = np.require(train, float, ["C_CONTIGUOUS", "WRITEABLE"])
    clean = len(times) > 1 and (times[1:] >= times[:-1]).all()  # a NaN fails every comparison
    return times if clean else np.sort(times[~np.isnan(times)])
