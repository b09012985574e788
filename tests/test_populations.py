import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.populations import GaussianPopulation

SHEET = GaussianPopulation(np.linspace(-5, 5, 50))


@pytest.mark.parametrize(
    ("gap", "diagonal", "off"),
    [
        (0, 434.251, 434.251),
        (0.5, 434.251, 356.949),
        (2**0.5, 434.251, 0),
        (6**0.5, 434.251, -193.789),
        (4, 434.201, -55.675),
    ],
)
def test_reference_fisher_matrix(gap, diagonal, off):
    np.testing.assert_allclose(
        SHEET.fisher_matrix([-gap / 2, gap / 2]), [[diagonal, off], [off, diagonal]], atol=1e-3
    )


@pytest.mark.parametrize(
    ("gap", "variance", "correlation", "bias", "merged"),
    [
        (0, 0.00955, -0.88, 0.1599, 0.508),
        (0.25, 0.01136, -0.90, -0.0166, 0.35),
        (0.5, 0.00925, -0.86, -0.0307, 0.057),
        (1, 0.00277, -0.41, -0.0047, 0),
        (2, 0.00268, 0.37, -0.0006, 0),
        (4, 0.00236, 0.13, 0.0005, 0),
    ],
)
def test_reference_decoding_statistics(gap, variance, correlation, bias, merged, rng):
    pairs = SHEET.decode(SHEET.simulate([-gap / 2, gap / 2], 10_000, rng=rng))
    assert pairs.var(axis=0).mean() == pytest.approx(variance, rel=0.065)
    assert np.corrcoef(pairs.T)[0, 1] == pytest.approx(correlation, abs=0.06)
    assert np.diff(pairs).mean() - gap == pytest.approx(bias, abs=0.012)
    assert np.mean(np.diff(pairs) < 0.001) == pytest.approx(merged, abs=0.03)


def excess_error(seed, trials=20):
    """How much worse the decoder does than the best pair on a fine grid, in a random population."""
    rng = np.random.default_rng(seed)
    unit, size = 10 ** rng.uniform(-6, 3), rng.integers(3, 60)
    preferred = unit * (100 + (rng.uniform(-5, 5, size) if seed % 2 else np.linspace(-5, 5, size)))
    amplitude, width = 10 ** rng.uniform(-3, 3), unit * 10 ** rng.uniform(-0.7, 0.7)
    population = GaussianPopulation(preferred, amplitude, width, amplitude * 10 ** rng.uniform(-2.5, 0.3))
    first = unit * rng.uniform(95, 105)
    responses = population.simulate([first, first + width * rng.choice([0, 0.3, 1, 3])], trials, rng=rng)
    pairs = population.decode(responses)
    assert (np.diff(pairs) >= 0).all()
    found = np.array([np.sum((r - population.tuning(pair).sum(0)) ** 2) for r, pair in zip(responses, pairs)])
    hills = population.tuning(np.arange(preferred.min() - 7 * width, preferred.max() + 7 * width, width / 15))
    overlap = hills @ hills.T
    alone = overlap.diagonal() - 2 * responses @ hills.T
    best = [r @ r + (a[:, None] + a + 2 * overlap).min() for r, a in zip(responses, alone)]
    return (found - best) / amplitude**2


@given(st.integers(0, 2**32))
def test_the_optimum_is_global_in_any_population(seed):
    assert excess_error(seed).max() < 1e-6


def test_noiseless_responses_and_refusals():
    np.testing.assert_allclose(SHEET.decode(SHEET.tuning([3.3, -1.234]).sum(0)), [-1.234, 3.3], atol=1e-7)
    with pytest.raises(ValueError, match="shape"):
        SHEET.decode(np.ones((50, 3)))
    with pytest.raises(ValueError, match="width must be positive"):
        GaussianPopulation([0, 1], width=0)
    with pytest.raises(ValueError, match="limit"):
        GaussianPopulation(np.arange(500), width=0.01).decode(np.ones(500))


def test_the_error_surface_is_zero_at_the_true_pair_and_agrees_with_the_decoder(rng):
    population, axis = GaussianPopulation(np.linspace(-5, 5, 30)), np.linspace(-3, 3, 121)
    surface = population.squared_errors(population.tuning([-1, 2]).sum(axis=0), axis)
    assert surface[40, 100] == pytest.approx(0, abs=1e-20) and np.allclose(surface, surface.T)
    noisy = population.simulate([-1, 2], 2, rng=rng)
    lowest = np.unravel_index(population.squared_errors(noisy[0], axis).argmin(), surface.shape)
    np.testing.assert_allclose(np.sort(axis[list(lowest)]), population.decode(noisy[0]), atol=0.05)
    with pytest.raises(ValueError, match="one trial"):
        population.squared_errors(noisy, axis)


def test_a_search_does_not_stall_on_a_lone_neurons_peak(rng):
    population = GaussianPopulation([-5, 5])
    pairs = np.array([-5, 5]) + rng.uniform(-0.12, 0.12, (200, 2))
    responses = population.tuning(pairs[:, 0]) + population.tuning(pairs[:, 1])
    found = population.decode(responses)
    assert np.allclose(population.tuning(found[:, 0]) + population.tuning(found[:, 1]), responses, atol=1e-7)
