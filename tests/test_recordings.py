from datetime import UTC, datetime

import h5py
import hdf5storage
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pynwb import NWBHDF5IO, NWBFile
from pynwb.behavior import Position, SpatialSeries
from scipy import io

from helpers.decoding import decode_held_out
from helpers.decoding.session import bin_session
from helpers.files import FileError, describe, load_spikes, load_tracking

RATE = 30_000
SAMPLES = [np.sort(np.random.default_rng(n).choice(60 * RATE, n, replace=False)) for n in (40, 25, 60)]
TRAINS = [samples / RATE for samples in SAMPLES]
TIME = np.arange(1800) / 30
XY = np.column_stack([np.sin(TIME), np.cos(TIME)])


def cell(entries):
    return np.fromiter(entries, object)


def structs(**fields):
    return np.array(list(zip(*fields.values())), [(name, "O") for name in fields])


def padded(trains):
    return pd.DataFrame([pd.Series(train) for train in trains]).to_numpy()


def flat(trains):
    times, units = np.concatenate(trains), np.repeat(np.arange(len(trains)), [len(t) for t in trains])
    return times[np.argsort(times)], units[np.argsort(times)]


def save(path, variables):
    if path.suffix == ".npz":
        np.savez(path, **variables)
    elif "73" in path.name:
        hdf5storage.savemat(str(path), variables, store_python_metadata=False)
    else:
        io.savemat(path, variables)
    return path


def write_nwb(path, trains, *series):
    file = NWBFile("a session", "id", datetime(2020, 1, 1, tzinfo=UTC))
    for unit, train in enumerate(trains):
        file.add_unit(spike_times=train, id=10 + unit)
    if series:
        tracked = Position([SpatialSeries(reference_frame="corner", **one) for one in series])
        file.create_processing_module("behavior", "tracking").add(tracked)
    with NWBHDF5IO(path, "w") as stream:
        stream.write(file)
    return path


def write_phy(folder, trains, params="sample_rate = 3e4  # Hz\n"):
    times, units = flat(trains)
    np.save(folder / "spike_times.npy", np.rint(times * RATE).astype("u8")[:, None])
    np.save(folder / "spike_clusters.npy", units.astype("i4"))
    (folder / "params.py").write_text("dat_path = 'C:\\Users\\x.bin'\nraise SystemExit\n" + params)
    return folder


def assert_trains(got, expected=TRAINS):
    assert len(got) == len(expected)
    for train, truth in zip(got.values(), expected):
        assert train.shape == np.shape(truth) and np.allclose(train, truth, rtol=0, atol=1e-9)


FLAT = {
    "padded rows": {"S": padded(TRAINS)},
    "padded columns": {"S": padded(TRAINS).T},
    "two vectors": dict(zip(["st", "clu"], flat(TRAINS))),
    "two vectors, unnamed": dict(zip("ab", flat(TRAINS))),
    "two vectors and others": dict(zip(["spike_times", "spike_clusters"], flat(TRAINS)))
    | {"amplitudes": np.cos(np.arange(125))},
    "two columns": {"spikes": np.column_stack(flat(TRAINS))},
    "a variable each": {f"unit_{i}": train for i, train in enumerate(TRAINS)},
}
NESTED = {
    "cell array": {"S": cell(TRAINS)},
    "struct array": {"cells": structs(ts=TRAINS, depth=[1.0, 2, 3], waveform=[np.sin(np.arange(9))] * 3)},
    "deep struct array": {"day": {"probe": {"units": structs(spikes=[{"times": t} for t in TRAINS])}}},
    "cell of structs": {"S": cell({"t": train, "name": "x"} for train in TRAINS)},
    "a struct each": {"rec": {name: {"spike_times": t, "depth": 2.0} for name, t in zip("abc", TRAINS)}},
    "a field each": {"spikes": dict(zip(["alpha", "beta", "gamma"], TRAINS))},
    "tetrodes": {"tt": structs(unit=[structs(times=TRAINS[:2]), structs(times=TRAINS[2:])])},
    "named tetrodes": {
        "tt1": {"c1": {"t": TRAINS[0]}, "c2": {"t": TRAINS[1]}},
        "tt2": {"c1": {"t": TRAINS[2]}},
    },
    "samples and seconds": {"spikes": {"ts": cell(SAMPLES), "times": cell(TRAINS), "sr": 3e4}},
    "two fields": {"spikes": dict(zip(["times", "clusters"], flat(TRAINS)))},
}


@pytest.mark.parametrize("tracking", [{}, {"time": TIME, "position": XY}], ids=["alone", "with tracking"])
@pytest.mark.parametrize(
    ("layout", "name"),
    [(k, n) for k in FLAT | NESTED for n in ["t.mat", "t73.mat", "t.npz"][: 2 + (k in FLAT)]],
)
def test_spike_layouts(tmp_path, layout, name, tracking):
    path = save(tmp_path / name, (FLAT | NESTED)[layout] | tracking)
    options = {"name": "a", "units": "b"} if tracking and "unnamed" in layout else {}
    assert_trains(load_spikes(path, **options))
    if tracking:
        time, position = load_tracking(path)
        assert (time == TIME).all() and (position == XY).all()


@pytest.mark.parametrize(
    "trains",
    [[[0.5, 1.5], [0.7, 1.9], [0.8, 2.5]], [[], [0.5], [0.1, 0.2]], [[0.1, 0.2]], [[0.3], [0.1]]],
    ids=str,
)
def test_equal_empty_and_single_trains(tmp_path, trains):
    assert_trains(load_spikes(save(tmp_path / "t.mat", {"spikes": cell(map(np.array, trains))})), trains)


@pytest.mark.parametrize(
    ("variables", "message", "options"),
    [
        ({"S": cell(SAMPLES)}, "whole numbers.*sample_rate", {"sample_rate": RATE}),
        ({"S": cell(1000 * t for t in TRAINS)}, "apart.*sample_rate", {"sample_rate": 1000}),
        ({"S_ms": cell(1000 * t for t in TRAINS)}, "named.*sample_rate", {"sample_rate": 1000}),
        ({"a": cell(TRAINS), "b": cell(TRAINS[:2])}, r"\['a', 'b'\].*name=", {"name": "a"}),
        ({"S": padded([t[::-1] for t in TRAINS])}, "name=", {"name": "S", "unit_axis": 0}),
        (
            {"spike_times": flat(TRAINS)[0], "unit": flat(TRAINS)[1], "cell": np.ones(125)},
            "units=",
            {"units": "unit"},
        ),
    ],
)
def test_doubtful_spikes_say_what_to_pass(tmp_path, variables, message, options):
    with pytest.raises(FileError, match=message):
        load_spikes(path := save(tmp_path / "t.mat", variables))
    assert_trains(load_spikes(path, **options))


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"S": cell(TRAINS * 2).reshape(3, 2)}, "may hold trials"),
        ({"S": np.array([[0.1, 0.2, 0.3], [0.4, 0.5, np.nan]])}, "unit_axis"),
        ({"S": np.nan_to_num(padded(TRAINS))}, "No spike times"),
        ({"time": TIME, "x": XY[:, 0]}, "No spike times"),
        ({"spike_times": TRAINS[0], "trial": np.arange(40) // 10}, "units="),
        ({"spike_times": TRAINS[0], "unit": np.ones(39)}, "a unit for each"),
    ],
)
def test_what_is_not_plainly_spikes_is_refused(tmp_path, variables, message):
    with pytest.raises(FileError, match=message):
        load_spikes(save(tmp_path / "t.mat", variables))


@given(st.lists(st.tuples(st.integers(0, 999), st.integers(-3, 3)), min_size=2))
def test_flat_vectors_in_any_order_keep_every_spike_with_its_unit(tmp_path_factory, spikes):
    path = tmp_path_factory.mktemp("spikes") / "t.npz"
    np.savez(path, spike_times=[t for t, _ in spikes], unit=[u for _, u in spikes])
    got = load_spikes(path, sample_rate=8)
    assert [(u, 8 * t) for u in got for t in got[u]] == sorted((u, t) for t, u in spikes)


def test_phy_folder(tmp_path):
    assert_trains(load_spikes(write_phy(tmp_path, TRAINS)))
    (tmp_path / "cluster_KSLabel.tsv").write_text("cluster_id\tKSLabel\n0\tnoise\n1\tgood\n2\tmua\n")
    (tmp_path / "cluster_group.tsv").write_text("cluster_id\tgroup\n0\tgood\n1\tnoise\n")
    assert list(spikes := load_spikes(tmp_path)) == [0, 2]
    assert_trains(spikes, TRAINS[::2])
    assert describe(tmp_path).splitlines()[1].startswith("2  (60,)")
    with pytest.raises(FileError, match="sample_rate=30000"):
        load_spikes(write_phy(tmp_path, TRAINS, "sample_rate = 3 * 10000\n"))
    assert_trains(load_spikes(tmp_path, sample_rate=RATE), TRAINS[::2])


def test_a_long_recording_keeps_every_spike_with_its_unit(tmp_path, rng):
    times = np.sort(rng.uniform(0, 3600, 700_000))
    units = np.where(times > 3000, rng.integers(0, 6, len(times)), rng.integers(2, 5, len(times)))
    np.savez(tmp_path / "long.npz", spike_times=times, units=units)
    spikes = load_spikes(tmp_path / "long.npz")
    assert list(spikes) == list(range(6))
    assert all(np.array_equal(train, times[units == unit]) for unit, train in spikes.items())


def test_nwb(tmp_path):
    head = {"name": "head", "data": XY, "timestamps": TIME}
    track = {"name": "track", "data": np.array([200, 100], "u1"), "starting_time": 5.0, "rate": 4.0}
    path = write_nwb(tmp_path / "t.nwb", [*TRAINS, []], head, track | {"conversion": 2.0, "offset": 1.0})
    with h5py.File(path, "r+") as file:  # 80 GB if it were read
        file.create_dataset("acquisition/voltage", (10**8, 400), "i2", chunks=(1000, 400))
    assert list(spikes := load_spikes(path)) == [10, 11, 12, 13]
    assert_trains(spikes, [*TRAINS, []])
    with pytest.raises(FileError, match="Position/head.*Position/track.*position="):
        load_tracking(path)
    assert [part.tolist() for part in load_tracking(path, "track")] == [[5, 5.25], [401, 201]]
    np.testing.assert_equal(load_tracking(path, "head"), (TIME, XY))
    assert "Position/head   (1800, 2)" in describe(path)
    with pytest.raises(FileError, match="no spatial series"):
        load_tracking(write_nwb(tmp_path / "units.nwb", TRAINS))


@pytest.mark.parametrize(
    ("variables", "message", "options"),
    [
        ({"t": TIME, "x": XY[:, 0], "y": XY[:, 1], "speed": TIME}, None, {}),
        ({"post": TIME, "posy": XY[:, 1], "posx": XY[:, 0]}, None, {}),
        ({"pos": {"timestamps": TIME, "xy": XY.T}}, None, {}),
        ({"pos": np.column_stack([TIME, XY])}, None, {}),
        ({"t": 1000 * TIME, "xy": XY}, "sample_rate=1000", {"sample_rate": 1000}),
        ({"frame": np.arange(1800), "xy": XY}, "whole numbers", {"sample_rate": 30}),
        ({"xy": XY}, "frames per second", {"sample_rate": 30}),
        ({"clock": TIME, "xy": XY}, "time=", {"time": "clock"}),
        ({"t": TIME, "xy": XY, "angle": TIME}, "position=", {"position": "xy"}),
        ({"t": TIME, "pos": np.hstack([-XY, XY])}, "columns=", {"columns": [2, 3]}),
    ],
)
def test_tracking_layouts(tmp_path, variables, message, options):
    path = save(tmp_path / "t.mat", variables)
    if message:
        with pytest.raises(FileError, match=message):
            load_tracking(path)
    time, position = load_tracking(path, **options)
    assert np.allclose(time, TIME) and (position == XY).all()


@pytest.fixture(scope="module")
def track():
    """Place cells on a slanting 200 cm track. Each run of 8 s is followed by 8 s of rest, with random firing."""
    rng, time = np.random.default_rng(0), 100 + np.arange(9600) / 30
    along = np.interp(time % 32, [0, 8, 16, 24, 32], [0, 200, 200, 0, 0])
    rates = 20 * np.exp(-0.5 * ((along[:, None] - np.linspace(0, 200, 25)) / 10) ** 2)
    rates[time % 16 >= 8] = 3
    trains = [np.sort(np.repeat(time, k) + rng.random(k.sum()) / 30) for k in rng.poisson(rates / 30).T]
    xy = [50, 300] + along[:, None] * [0.8, -0.6] + rng.normal(0, 0.5, (len(time), 2))
    xy[1000:1030] = np.nan
    return trains, time, xy, along


@pytest.mark.parametrize("kind", ["nwb", "phy", "mat", "73.mat", "npz", "csv"])
def test_from_files_to_a_decoder(tmp_path, track, kind):
    trains, time, xy, along = track
    spikes = tracking = tmp_path / f"session.{kind}"
    if kind == "nwb":
        write_nwb(spikes, trains, {"name": "led", "data": xy, "timestamps": time})
    elif kind in ("phy", "csv"):
        pd.DataFrame({"time": time, "x": xy[:, 0], "y": xy[:, 1]}).to_csv(
            tracking := tmp_path / "t.csv", index=False
        )
        pd.DataFrame(dict(zip(["time", "unit"], flat(trains)))).to_csv(spikes, index=False)
        spikes = write_phy(tmp_path, trains) if kind == "phy" else spikes
    else:
        save(spikes, {"spikes": padded(trains) if kind == "npz" else cell(trains), "t": time, "pos": xy})
    session = bin_session(load_spikes(spikes), *load_tracking(tracking), 0.1, min_speed=12.5)
    middle, kept = session.windows[:-1] + 0.05, ~np.isnan(session.position)
    assert np.mean(kept == (middle % 16 < 8)) > 0.97 and session.left_out["too slow"] == pytest.approx(
        0.5, abs=0.02
    )
    assert np.abs(session.position - np.interp(middle, time, along))[kept].max() < 3
    assert np.median(session.speed[kept]) == pytest.approx(25, rel=0.02)
    result = decode_held_out(session.position, session.counts, session.dt, session.edges(40), window=0.2)
    assert np.nanmedian(result.error) < 4


def test_epochs_and_the_share_of_spikes():
    time, spikes = np.arange(101) / 10, [np.arange(0.25, 20, 0.5)]
    session = bin_session(spikes, time, 3 * time, 1, epochs=[(2, 4.5), (7, 30)])
    np.testing.assert_allclose(
        session.position, 3 * (np.array([2, 3, np.nan, np.nan, np.nan, 7, 8, 9]) + 0.45)
    )
    assert session.counts.ravel().tolist() == [2] * 8 and np.allclose(session.speed, 3)
    assert str(session) == (
        "neurons: 1; spikes inside the tracked time: 50.0%\n8 s: 62.5% used, 37.5% outside the epochs"
    )


def test_an_angles_speed_goes_the_short_way_round():
    session = bin_session(TRAINS, TIME, 100 * TIME % 360, 0.2, period=360)
    assert np.allclose(session.speed, 100) and session.edges(2).tolist() == [0, 180, 360]


def test_time_before_the_spikes_were_recorded_is_left_out():
    session = bin_session([np.arange(30.05, 60, 0.1)], TIME, TIME, 1)
    assert np.flatnonzero(np.isnan(session.position)).tolist() == list(range(20))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"spikes": SAMPLES}, "clocks differ.*whole number"),
        ({"spikes": [1000 * train for train in TRAINS]}, "clocks differ"),
        ({"spikes": [train + 1000 for train in TRAINS]}, "clocks differ"),
        ({"spikes": [train / 60 for train in TRAINS]}, "clocks differ"),
        ({"time": 1000 * TIME}, "clocks differ"),
        ({"time": np.arange(1800)}, "clocks differ"),
        ({"position": XY}, "straight track"),
        ({"epochs": (100, 200)}, "tracked time"),
        ({"epochs": (20, 10)}, "start < stop"),
        ({"min_speed": 100}, "100% are too slow"),
        ({"period": 360}, "do not fit this period"),
        ({"dt": 1e-9}, "limit"),
    ],
)
def test_sessions_that_are_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        bin_session(**{"spikes": TRAINS, "time": TIME, "position": XY[:, 0], "dt": 0.1} | changes)


def written(tmp_path, columns, **options):
    pd.DataFrame(columns).to_csv(path := tmp_path / "export.csv", **{"index": False} | options)
    return path


def test_units_numbered_afresh_on_each_wire_are_not_pooled(tmp_path):
    path = written(
        tmp_path, {"Channel": [1, 2, 1, 2], "Unit": [1, 1, 1, 2], "Timestamp": [0.1, 0.2, 0.3, 0.4]}
    )
    with pytest.raises(ValueError, match=r"units=\('Channel', 'Unit'\)"):
        load_spikes(path)
    np.testing.assert_equal(
        load_spikes(path, units=("Channel", "Unit")), {"1/1": [0.1, 0.3], "2/1": [0.2], "2/2": [0.4]}
    )
    np.testing.assert_equal(load_spikes(path, units="Unit"), {1: [0.1, 0.2, 0.3], 2: [0.4]})
    path = written(tmp_path, {"channel": [5, 9, 5], "unit": [1, 2, 1], "time": [0.1, 0.2, 0.3]})
    np.testing.assert_equal(load_spikes(path), {1: [0.1, 0.3], 2: [0.2]})


def test_times_that_restart_on_each_trial_are_not_one_recording(tmp_path):
    table = {"trial": [1, 1, 2, 2], "unit": [1, 2, 2, 1]}
    with pytest.raises(ValueError, match="start again with each 'trial'"):
        load_spikes(written(tmp_path, table | {"time": [0.1, 0.8, 0.2, 0.7]}))
    spikes = load_spikes(written(tmp_path, table | {"time": [0.1, 0.8, 1.2, 1.7]}))
    np.testing.assert_equal(spikes, {1: [0.1, 1.7], 2: [0.8, 1.2]})


def test_row_numbers_are_not_a_unit(tmp_path):
    path = written(tmp_path, {0: [0.1, 0.5, 0.9], 1: [0.3, 0.4, np.nan]}, index=True)
    np.testing.assert_equal(load_spikes(path), {"0": [0.1, 0.5, 0.9], "1": [0.3, 0.4]})


@pytest.mark.parametrize("padding", [0, -1])
def test_padding_is_not_taken_for_spikes(tmp_path, padding):
    np.savez(path := tmp_path / "padded.npz", spikes=[[0.1, 0.5, 0.9], [0.3, 0.4, padding]])
    with pytest.raises(ValueError, match=f"Unit 1 seems to be padded with {padding}"):
        load_spikes(path, "spikes", unit_axis=0)


def test_tracking_under_other_names(tmp_path):
    t = np.arange(200) / 30
    x, y = np.sin(t), np.cos(t)
    assert np.allclose(
        load_tracking(written(tmp_path, {"t": t, "cy": y, "cx": x, "area": t}))[1], np.c_[x, y]
    )
    with pytest.raises(ValueError, match="position="):
        load_tracking(written(tmp_path, {"t": t, "cx": x, "cy": y, "heading": x}))
    with pytest.raises(ValueError, match="another unit"):
        load_tracking(written(tmp_path, {"time_minutes": t, "x": x}))
    np.savez(path := tmp_path / "track.npz", pos=np.c_[t, x])
    with pytest.raises(ValueError, match="looks like the time"):
        load_tracking(path, sample_rate=30)
    assert np.allclose(load_tracking(path, columns=[1], sample_rate=30), [t, x])
