import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from helpers import datasets, decoding


@given(st.integers(0, 2**32))
def test_posterior_is_bayes_rule(seed):
    rng = np.random.default_rng(seed)
    rates, prior = rng.uniform(0, 20, (4, 6)) * (rng.random((4, 6)) > 0.2), rng.random(6)
    counts = rng.poisson(0.3 * rates[:, rng.integers(6, size=5)].T)
    expected = stats.poisson.pmf(counts[:, :, None], 0.3 * rates).prod(axis=1) * prior
    np.testing.assert_allclose(
        decoding.posterior(rates, counts, 0.3, prior), expected / expected.sum(1, keepdims=True)
    )


@pytest.mark.parametrize(
    ("region", "window", "prior", "error", "coverage"),
    [
        ("thalamus", 0.05, False, 12.31, 0.92),
        ("thalamus", 0.2, False, 7.97, 0.76),
        ("thalamus", 0.8, False, 6.43, 0.57),
        ("thalamus", 0.2, True, 6.81, None),
        ("ca1", 0.2, False, 71.8, None),
    ],
)
def test_head_direction_reference_errors(region, window, prior, error, coverage):
    recording, clock = datasets.head_direction(), 671 + np.arange(528 * 120 + 1) / 120
    heading = decoding.mean_position(recording.time, np.degrees(recording.angle), clock, period=360)
    counts = decoding.count_spikes(getattr(recording, region), clock)
    edges = np.linspace(0, 360, 61)
    result = decoding.decode_held_out(
        heading, counts, 1 / 120, edges, window=window, circular=True, occupancy_prior=prior
    )
    # Moving the frame boundaries by a few milliseconds changes these medians by about 2%.
    assert np.median(result.error) == pytest.approx(error, rel=0.02)
    assert coverage is None or result.coverage() == pytest.approx(coverage, abs=0.01)


def test_a_true_model_is_calibrated(rng):
    rates = 20 * np.exp(2 * (np.cos(np.linspace(0, 2 * np.pi, 40, False) - np.arange(6)[:, None]) - 1))
    bins = rng.integers(40, size=20_000)
    result = decoding.decode_held_out(
        bins + 0.5, rng.poisson(0.1 * rates.T[bins]), 0.1, np.arange(41), circular=True
    )
    assert 0.945 < result.coverage() < 0.975


def test_angles_wrap_and_lost_frames_are_left_out():
    mean = decoding.mean_position(
        [0, 0.5, 1, 2, 2.5], [350, 30, np.nan, np.nan, 90], [0, 1, 2, 3], period=360
    )
    np.testing.assert_allclose(mean, [10, np.nan, 90])
    np.testing.assert_allclose(decoding.distance([350, 0], [10, 180], period=360), [20, 180])
    rates = decoding.tuning_curves([-10, 370, np.nan], [2, 4, 99], 0.5, [0, 120, 240, 360], circular=True)
    np.testing.assert_allclose(rates, [[8, np.nan, 4]])


def test_smoothing_does_not_mistake_gaps_or_ends_for_silence():
    rates = decoding.tuning_curves([0.5, 1.5, 3.5], [3, 3, 3], 1, range(5), smoothing=2)
    np.testing.assert_allclose(rates, [[3, 3, np.nan, 3]])


def test_spikes_are_counted_in_any_order_and_silent_neurons_kept():
    assert decoding.count_spikes([[1.5, 0.2, 0.1, 9], []], [0, 1, 2]).tolist() == [[2, 0], [1, 0]]


def test_long_recordings_are_not_copied(rng):
    rates, counts = rng.uniform(1, 9, (50, 200)), rng.integers(0, 3, (100_000, 50), dtype="u1")
    tracemalloc.start()
    decoding.most_probable_bin(rates, counts, 0.1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6  # the whole posterior would take 160 MB


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: decoding.posterior([[1, 0], [0, 1]], [[1, 0], [1, 1]], 1), "Window 1 rules out.*floor"),
        (lambda: decoding.posterior([[np.nan, np.nan]], [[1]], 1), "no position is possible"),
        (lambda: decoding.posterior([[1, 2]], [[-1]], 1), "negative"),
        (lambda: decoding.posterior([[1, 2]], [[1, 2]], 1), "shape"),
        (lambda: decoding.posterior([[1, 2]], [[1]], 1, prior=[1]), "prior has shape"),
        (lambda: decoding.tuning_curves([5], [1], 1, [0, 1]), "outside the edges"),
        (lambda: decoding.tuning_curves([np.nan], [1], 1, [0, 1]), "missing"),
        (lambda: decoding.tuning_curves([0.5], [1], 1, [1, 0]), "increase"),
        (lambda: decoding.count_spikes([[5000, 6000]], [0, 10]), "same clock"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
