import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from helpers._fitting import families, large, quick, solver
from helpers.optimisers import newton
from helpers.regression import (
    CollinearityError,
    SeparationError,
    fit_logistic,
    fit_multinomial,
    fit_poisson,
    fit_probit,
)

FAMILIES = {
    fit_logistic: families.Logistic,
    fit_probit: families.Probit,
    fit_multinomial: families.Multinomial,
    fit_poisson: families.Poisson,
}


def responses(fitter, score, rng):
    if fitter is fit_poisson:
        return rng.poisson(np.exp(score.clip(-5, 5) / 2))
    return np.digitize(score + rng.logistic(size=len(score)), [0, 1] if fitter is fit_multinomial else [0])


def compare(fitter, X, y, intercept=True, prior_sd=np.inf, **sizes):
    """Check the fit against plain Newton on a standardised copy. Return whether it took the quick route."""
    family = FAMILIES[fitter]()
    problem = family, family.read(X, y, **sizes), intercept, np.full(X.shape[1], prior_sd)
    fit, plain = fitter(X, y, intercept, prior_sd, **sizes), solver.solve(*problem)
    np.testing.assert_allclose(
        fit.scores(X[:99]).T.ravel(), plain.scores(X[:99]).ravel(), rtol=1e-6, atol=1e-6
    )
    np.testing.assert_allclose(fit.standard_errors.T.ravel(), plain.standard_errors(), rtol=2e-4)
    assert fit.log_likelihood == pytest.approx(fit.held_out_log_likelihood(X, y, **sizes), rel=1e-9)
    return large.solve_large(*problem) is not None


@pytest.mark.parametrize("fitter", FAMILIES)
def test_the_quick_route_is_taken_and_gives_newtons_answer(fitter, rng):
    X = rng.normal(size=(20_000, 3))
    X[:, 2] = np.arange(20_000) % 24 == 0
    y = responses(fitter, X @ [1, -0.5, 0.2], rng)
    order = np.argsort(y)
    assert (
        compare(fitter, X, y)
        and compare(fitter, X, y, prior_sd=0.02)
        and compare(fitter, X, y, intercept=False)
    )
    assert compare(fitter, X[order], y[order])
    assert compare(fitter, X + [1e12, 5e3, 0], y) and compare(fitter, X * [1e-200, 1e200, 1], y)


def test_the_quick_route_takes_trials_and_exposure(rng):
    X, n = rng.normal(size=(20_000, 3)), rng.integers(1, 20, 20_000)
    assert compare(fit_logistic, X, rng.binomial(n, special.expit(X[:, 0])), trials=n)
    assert compare(fit_poisson, X, rng.poisson(n * np.exp(X[:, 0])), exposure=n)


@pytest.mark.parametrize("fitter", FAMILIES)
@pytest.mark.parametrize("kind", ["rare", "heavy", 1e3, -1e3, 1e6, -1e6, 1e9, -1e9])
def test_rows_that_a_sample_misses_still_count(fitter, kind, rng):
    X = rng.standard_t(1.5, (20_000, 3)) if kind == "heavy" else rng.normal(size=(20_000, 3))
    if kind == "rare":
        X[:, 2] = np.isin(np.arange(20_000), rng.choice(20_000, 20))
    y = responses(fitter, X @ [1, -0.5, 0.2], rng)
    if isinstance(kind, float):
        X[1], y[1] = [kind, 0, 0], 0
    compare(fitter, X, y)


@pytest.mark.parametrize("fitter", FAMILIES)
@pytest.mark.parametrize("silent", [1, 5, 500])
def test_large_data_still_get_their_checks(fitter, silent, rng):
    X = rng.normal(size=(20_000, 2))
    y = responses(fitter, X @ [2, 1], rng)
    y[0] = 0  # the first row is always in the sample
    with pytest.raises(SeparationError, match="by column 2:"):
        fitter(np.column_stack([X, np.isin(np.arange(20_000), np.flatnonzero(y == 0)[:silent])]), y)
    with pytest.raises(CollinearityError):
        fitter(np.column_stack([X, X.sum(axis=1)]), y)


@pytest.mark.parametrize("fitter", FAMILIES)
def test_a_large_fit_does_not_copy_the_features(fitter, rng):
    X = rng.normal(size=(100_000, 20))
    y = responses(fitter, X[:, 0], rng)
    for features in X, pd.DataFrame(X + 1e9):
        tracemalloc.start()
        fitter(features, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < X.nbytes / 2


@pytest.mark.parametrize("fitter", FAMILIES)
@pytest.mark.parametrize("offset", [0, 25, 1e6])
@pytest.mark.parametrize("intercept", [True, False])
def test_reading_in_place_gives_the_likelihood_of_a_standardised_copy(fitter, offset, intercept, rng):
    X = rng.normal(size=(9000, 17))
    family = FAMILIES[fitter]()
    data = family.read((X + offset) * np.geomspace(1e-3, 1e3, 17), responses(fitter, X[:, 0], rng))
    copied = solver.Problem.pose(family, data, intercept, np.full(17, np.inf))
    coef = rng.normal(0, 0.1, copied.start().shape)
    in_place = large.Uncopied(family, data, copied.scaling, copied.prior_sd)
    for ours, expected in zip(in_place.log_likelihood(coef), copied.log_likelihood(coef)):
        np.testing.assert_allclose(ours, expected, atol=1e-10 * np.abs(expected).max(), rtol=0)


@pytest.mark.parametrize("fitter", FAMILIES)
@pytest.mark.parametrize("distance", [0, 1, 10])  # from far away, a full step overshoots
@pytest.mark.parametrize("max_steps", [2, 50])
def test_quick_newton_takes_newtons_path(fitter, distance, max_steps, rng):
    X, family = rng.normal(size=(300, 3)), FAMILIES[fitter]()
    problem = solver.Problem.pose(family, family.read(X, responses(fitter, X[:, 0], rng)), True, np.ones(3))
    start = distance * rng.normal(size=problem.start().shape)
    with np.errstate(all="ignore"):
        ours = quick.quick_newton(problem.log_posterior, start, max_steps, 1e-5)
    expected = newton(problem.log_posterior, start, max_steps=max_steps, tolerance=1e-5)
    assert (ours.steps, ours.reason) == (expected.steps, expected.reason)
    np.testing.assert_allclose(ours.path, expected.path, atol=1e-8)


@pytest.mark.parametrize("fitter", FAMILIES)
@pytest.mark.parametrize("kind", ["plain", "offset", "twins", "tiny", "huge", "wild"])
def test_single_precision_is_used_only_where_it_costs_no_digit(fitter, kind, rng, monkeypatch):
    X = rng.normal(size=(20_000, 16))
    y = responses(fitter, X[:, 0] - X[:, 1] / 2, rng)
    X[:, 3] = {
        "offset": X[:, 3] + 25,
        "twins": X[:, 2] + X[:, 3] / 200,
        "tiny": X[:, 3] * 1e-25,
        "huge": X[:, 3] * 1e25,
        "wild": np.where(np.arange(len(X)) == 1, 1e22, X[:, 3]),
    }.get(kind, X[:, 3])
    used, exact = set(), large.Uncopied.log_posterior
    monkeypatch.setattr(
        large.Uncopied, "log_posterior", lambda own, x: used.add(own.products) or exact(own, x)
    )
    quick_route = compare(fitter, X, y)
    if kind != "wild":
        assert quick_route and used == {np.float32 if kind == "plain" else np.float64}


@pytest.mark.parametrize("mean", [0.1, 50, 1e9])
def test_the_poisson_constant_is_the_same_for_tallied_counts(mean, rng):
    X, exposure = rng.normal(size=(2000, 2)), rng.uniform(0.1, 3, 2000)
    counts = rng.poisson(mean * exposure)
    fit = fit_poisson(X, counts, exposure=exposure)
    expected = stats.poisson.logpmf(counts, exposure * np.exp(fit.scores(X))).sum()
    assert fit.log_likelihood == pytest.approx(expected, rel=1e-5 if mean > 1e6 else 1e-10)
