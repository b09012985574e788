"""Find spike trains among a file's variables, whichever way they are laid out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import Any

import numpy as np

from helpers.files._cells import spell
from helpers.files._contents import FileError
from helpers.inputs import Array, blocks

Trains = dict[Any, Array]
SPIKES = re.compile(r"spike|spk|train", re.IGNORECASE)
UNITS = re.compile(r"unit|clu|neuron|cell|(?<![a-z])ids?$", re.IGNORECASE)
WIRES = re.compile(r"chan|tetrode|electrode|shank|probe|(?<![a-z])(ch|tt)(?![a-z])", re.IGNORECASE)
TRIALS = re.compile(r"(trial|sweep)s?[_ ]?(id|idx|index|n|no|num|number)?$", re.IGNORECASE)
TIMES = re.compile(
    r"(times?|stamps?|samples?|spikes?|spks?|trains?|(?<![a-z])(ts?|st))(_?(m?s|sec|seconds))?$",
    re.IGNORECASE,
)
OTHERS = re.compile(
    r"amp(?![ls]|$)|amplitude|wave|depth|count|rate|trial|stim|lick|reward|event|frame|pos", re.IGNORECASE
)


def find(
    arrays: Mapping[str, Array], name: str | None, units: str | None, unit_axis: int | None
) -> tuple[str, Trains]:
    """Return the name of the variable that holds the spikes, and its trains."""
    if name is not None:
        return name, _named(arrays, name, units, unit_axis)
    if units is not None and units not in arrays:
        raise FileError(f"units is {units!r}, but the variables are {list(arrays)}.")
    found: dict[str, Trains | FileError] = {}
    lone: dict[str, Trains | FileError] = {}
    for candidate in _candidates(arrays, units):
        try:
            trains = _named(arrays, candidate, units, unit_axis, asked=False)
        except FileError as doubt:
            found[candidate] = doubt
            continue
        in_order = all(_rises(train) for train in trains.values())
        if trains and (in_order or TIMES.search(candidate)):
            if any(len(train) > 1 for train in trains.values()):
                found[candidate] = trains
            elif SPIKES.search(candidate) and TIMES.search(candidate):
                lone[candidate] = trains
    found = found or lone  # one number for each unit is more likely a count or a depth
    for pattern in (SPIKES, TIMES if all(map(SPIKES.search, found)) else SPIKES):
        found = {key: value for key, value in found.items() if pattern.search(key)} or found
    # Some labs keep the same spikes twice, in samples and in seconds.
    if len({sum(map(len, t.values())) if isinstance(t, dict) else t for t in found.values()}) == 1:
        found = {k: t for k, t in found.items() if isinstance(t, dict) and not are_whole(t)} or found
    if len(found) != 1:
        shapes = {key: array.shape for key, array in list(arrays.items())[:50]}
        raise FileError(
            f"Several variables could hold the spike times: {list(found)}. Pass one, as in name={next(iter(found))!r}."
            if found
            else f"No spike times were recognised among {shapes}. Pass their variable as name=, with * for the "
            "part that differs between units. If another variable gives each spike's unit, pass it as units=."
        )
    name, result = found.popitem()
    if isinstance(result, FileError):
        raise result
    return name, result


def joined(arrays: Mapping[str, Array], names: Sequence[str]) -> Array:
    """Label each spike by several variables at once, as in "3/1" for tetrode 3's cluster 1."""
    if not set(names) <= set(arrays) or len({arrays[name].size for name in names}) != 1:
        raise FileError(f"units must name variables of one length, among {list(arrays)[:50]}.")
    parts = [map(spell, arrays[name].ravel().tolist()) for name in names]
    return np.array(["" if {"", "nan"} & {*row} else "/".join(row) for row in zip(*parts)])


def check_padding(trains: Trains) -> None:
    """Refuse trains that were filled out with 0 or -1, which would count as spikes."""
    alike = len(set(map(len, trains.values()))) == 1
    for unit, train in trains.items():
        if alike and len(train) > 1 and train[-1] in (0, -1) and train[-2] >= train[-1]:
            raise FileError(f"Unit {unit!r} seems to be padded with {train[-1]:g}. Pad with NaN or blanks.")


def by_unit(times: Array, units: Array) -> Trains:
    """Split (spikes,) times by their (spikes,) units, a run at a time: picking them from all of memory is slow."""
    parts = defaultdict(list)
    for run in blocks(len(units), 1, least=2**18):
        for unit, part in _grouped(times[run], units[run]):
            parts[unit].append(part)
    return {unit: np.concatenate(parts[unit]) for unit in sorted(parts)}


def _grouped(times: Array, units: Array) -> Iterator[tuple[Any, Array]]:
    small = units.dtype.kind in "iuf" and ((units >= 0) & (units < 2**16)).all() and are_whole({0: units})
    order = np.argsort(
        units.astype(np.uint16) if small else units, kind="stable"
    )  # 16 bits sort in linear time
    ordered = units[order]
    starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    labels = [int(u) if isinstance(u, float) and u.is_integer() else u for u in ordered[starts].tolist()]
    return zip(labels, np.split(times[order], starts[1:]))


def are_whole(trains: Trains) -> bool:
    return not any((train > np.floor(train)).any() for train in trains.values())


def _rises(train: Array) -> bool:
    train = train[~np.isnan(train)]
    return bool((train[1:] >= train[:-1]).all() and (len(train) < 2 or train[-1] > train[0]))


def _is_train(array: Any) -> bool:
    return isinstance(array, np.ndarray) and array.dtype.kind == "f" and array.squeeze().ndim <= 1


def _is_index(name: str, array: Array) -> bool:
    """Whether this is the unnamed column of row numbers that pandas and R write."""
    return name == "column 0" and _is_train(array) and len(array) > 2 and bool((np.diff(array) == 1).all())


def _candidates(arrays: Mapping[str, Array], units: str | None) -> Iterator[str]:
    """Yield names, and patterns such as cells.*.times that span one variable for each unit."""
    groups = defaultdict(list)
    for name, array in arrays.items():
        *parents, last = name.split(".")
        if OTHERS.search(last) and not (SPIKES.search(last) and TIMES.search(last)) or name == units:
            continue
        if _is_train(array):
            groups[re.sub(r"\d+[a-z]?", "*", name)].append(name)
            if parents and (
                SPIKES.search(last) or any(SPIKES.search(p) or UNITS.search(p) for p in parents[:-1])
            ):
                groups[".".join([*parents[: min(1, len(parents) - 1)], "*", last])].append(name)
            if parents and (SPIKES.search(parents[-1]) or UNITS.search(parents[-1])):
                groups[".".join([*parents, "*"])].append(name)
    families = {tuple(names): pattern for pattern, names in reversed(groups.items()) if len(names) > 1}
    # The fields of one struct, such as its times and its clusters, are not units.
    families = {
        n: p
        for n, p in families.items()
        if not p.endswith(".*") or not any(TIMES.search(m.rpartition(".")[2]) for m in n)
    }
    sets = [set(names) for names in families]
    yield from (
        pattern for names, pattern in families.items() if not any(set(names) < other for other in sets)
    )
    singles = {name for names in groups.values() for name in names}.difference(*sets)
    for name, array in arrays.items():
        last = name.rpartition(".")[2]
        if name in singles:
            if (
                SPIKES.search(name)
                and TIMES.search(name)
                or _labels(arrays, name, units)
                and not UNITS.search(last)
                or len(arrays) == 1
            ):
                yield name
        elif not _is_train(array) and (not OTHERS.search(last) or SPIKES.search(last) and TIMES.search(last)):
            yield name


def _labels(arrays: Mapping[str, Array], name: str, units: str | None) -> list[str]:
    """Name the variables that could give the unit of each spike in a flat vector."""
    if units is not None:
        return [units] if arrays[units].size == arrays[name].size else []
    alike = [
        key
        for key, array in arrays.items()
        if key != name and array.size == arrays[name].size > 1 and array.squeeze().ndim == 1
        if array.dtype.kind == "U" or array.dtype.kind == "f" and are_whole({0: array})
    ]
    named = [key for key in alike if UNITS.search(key.rpartition(".")[2])]
    return named or (alike if SPIKES.search(name) or len(arrays) == 2 else [])


def _named(
    arrays: Mapping[str, Array], name: str, units: str | None, unit_axis: int | None, asked: bool = True
) -> Trains:
    """Read one variable or pattern as trains. Unless it was ``asked`` for, one that is no such thing gives none."""
    for given in (name, units):
        if given is not None and given not in arrays and not any(fnmatchcase(key, given) for key in arrays):
            raise FileError(f"There is no {given!r}. The variables are {list(arrays)[:50]}.")
    trains: Trains = {}
    if name not in arrays:
        before, after = name[: name.find("*")].rfind(".") + 1, len(name[name.rfind("*") :].partition(".")[2])
        trains = {
            key[before : len(key) - after - bool(after)]: arrays[key]
            for key in arrays
            if fnmatchcase(key, name) and not _is_index(key, arrays[key])
        }
    elif (array := arrays[name]).dtype == object:
        trains = dict(_cells(array))
        if array.ndim > 1 and not asked and all(_is_train(t) and _rises(t.ravel()) for t in trains.values()):
            raise FileError(
                f"{name!r} is a {array.shape} cell matrix, which may hold trials. If every cell is a unit, "
                f"pass name={name!r}. For trials, use load."
            )
    elif _is_train(array):
        return _flat(arrays, name, units)
    elif array.dtype.kind == "f" and array.ndim == 2:
        trains = _matrix(array, name, unit_axis)
    if trains and all(map(_is_train, trains.values())):
        return {unit: train.ravel() for unit, train in trains.items()}
    if asked:
        raise FileError(
            f"{name!r} does not hold one vector of times for each unit. A matrix must be padded with NaN, "
            "and needs unit_axis=0 (a row for each unit) or unit_axis=1 if its times are not in order."
        )
    return {}


def _cells(array: Any, place: tuple[int, ...] = ()) -> Iterator[tuple[Any, Any]]:
    if isinstance(array, np.ndarray) and array.dtype == object:
        for index in np.ndindex(array.shape):
            yield from _cells(array[index], place + index)
    else:
        yield place[0] if len(place) == 1 else place, array


def _flat(arrays: Mapping[str, Array], name: str, units: str | None) -> Trains:
    labels = _labels(arrays, name, units)
    if not labels and units is None:
        if any(
            UNITS.search(key.rpartition(".")[2]) and arrays[key].size > 1 for key in arrays if key != name
        ):
            raise FileError(
                f"No variable gives a unit for each of the {arrays[name].size} spikes in {name!r}."
            )
        return {0: arrays[name].ravel()}
    if len(labels) != 1 or units is None and OTHERS.search(labels[0].rpartition(".")[2]):
        raise FileError(
            f"Pass units=, the variable that gives the unit of each spike in {name!r}. Those as long are {labels}."
        )
    unit = arrays[labels[0]].ravel()
    if (unit == "").any() if unit.dtype.kind == "U" else (unit != unit).any():
        raise FileError(f"Some spikes have a blank in {labels[0]!r}. Give every spike a unit.")
    times = arrays[name].ravel()
    for key, other in arrays.items():
        if units is None and other.size == unit.size and key not in (name, *labels):
            _check_pooling(key, other.ravel(), times, labels[0], unit)
    return by_unit(times, unit)


def _check_pooling(name: str, values: Array, times: Array, units: str, unit: Array) -> None:
    """Refuse to pool spikes that another variable shows to be from different wires, or on different clocks."""
    if WIRES.search(name) and any(len(np.unique(own)) > 1 for own in by_unit(values, unit).values()):
        raise FileError(
            f"The same {units!r} occurs with more than one {name!r}. If those are different neurons, "
            f"pass units={(name, units)}. If they are the same, pass units={units!r}."
        )
    if TRIALS.search(name):
        spans = sorted((own.min(), own.max()) for own in by_unit(times, values).values())
        if 2 * sum(later[0] < earlier[1] for earlier, later in pairwise(spans)) >= len(spans):
            raise FileError(
                f"The times seem to start again with each {name!r}. For trials, use load. "
                f"To pool them, pass units={units!r}."
            )


def _matrix(array: Array, name: str, unit_axis: int | None) -> Trains:
    """Read a matrix padded with NaN, or one whose two columns are the times and the units."""
    if unit_axis is None and 2 in array.shape and array.size > 4 and not np.isnan(array).any():
        pair = array.T if array.shape[1] == 2 else array
        labels = [are_whole({0: column}) and len(np.unique(column)) < 0.8 * len(column) for column in pair]
        if sum(labels) == 1:
            return by_unit(pair[labels.index(False)], pair[labels.index(True)])
    axes = [axis for axis in (0, 1) if all(map(_rises, np.moveaxis(array, axis, 0)))]
    if unit_axis is None and len(axes) == 2:
        raise FileError(
            f"{name!r} could have a row or a column for each unit. Pass unit_axis=0 or unit_axis=1."
        )
    chosen = axes if unit_axis is None else [unit_axis]
    return dict(enumerate(np.moveaxis(array, chosen[0], 0))) if chosen else {}
