import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special
from sklearn.metrics import log_loss
from sklearn.naive_bayes import MultinomialNB

from helpers import datasets
from helpers.classifiers import fit_naive_bayes, least_squares, logistic_ascent, pocket
from helpers.likelihoods import with_ones

X_SMALL, S_SMALL = np.arange(-2.0, 4.0), [-1, -1, 1, -1, 1, 1]


def exact_error(coef, centres):
    scores = np.vecdot(with_ones(centres), coef[:, None]) * [1, -1]
    scores /= np.linalg.norm(coef[:, 1:], axis=1, keepdims=True)
    return special.ndtr(scores).mean()


@pytest.mark.parametrize(
    ("side", "e_out", "e_in"),
    [
        (None, [0.055, 0.049, 0.053], [0.037, 0.046, 0.037]),
        (0, [0.068, 0.460, 0.068], [0.137, 0.451, 0.136]),
        (1, [0.055, 0.103, 0.056], [0.033, 0.084, 0.033]),
    ],
)
def test_reference_errors_with_and_without_outliers(side, e_out, e_in, rng):
    centres = 3 * rng.normal(size=(1000, 2, 2))
    x, s = datasets.two_clouds(centres, rng=rng)
    if side is not None:
        away = centres[:, side] - centres[:, 1 - side]
        place = centres[:, side] + 20 * away / np.linalg.norm(away, axis=1, keepdims=True)
        x, s = np.hstack([x, place[:, None] + rng.normal(size=(1000, 10, 2))]), np.append(s, np.ones(10))
    line = least_squares(x, s)
    fits = pocket(x, s, rng=rng), line, pocket(x, s, start=line.coef, rng=rng)
    assert [exact_error(fit.coef, centres) for fit in fits] == pytest.approx(e_out, abs=0.013)
    # The references are for a perceptron in the raw units, which finds slightly worse lines.
    assert all(-0.02 < fit.training_error.mean() - error < 0.013 for fit, error in zip(fits, e_in))
    assert (fits[2].training_error <= line.training_error).all()
    for fit in fits:
        np.testing.assert_allclose(fit.training_error, np.mean(fit.predict(x) != s, axis=1))
    np.testing.assert_allclose(line.coef[0], np.linalg.lstsq(with_ones(x[0]), s)[0])


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1.7e9, 60), (0, 1e-9)])
def test_pocket_separates_separable_data_in_any_units(offset, unit, rng):
    x, s = datasets.two_clouds([[5, 0], [15, 3]], rng=rng)
    fit = pocket(x * unit + offset, s, rng=rng)
    assert fit.training_error == 0 and fit.updates < 1000 and (fit.predict(x * unit + offset) == s).all()


def test_gradient_ascent_reference_numbers(rng):
    rates = [0.01, 0.1, 0.4, 1, 1.2, 1.32]
    climb = logistic_ascent(np.tile(X_SMALL[:, None], (6, 1, 1)), S_SMALL, rates, max_steps=3000)
    assert climb.steps.tolist() == [2165, 211, 47, 25, 122, 3000]
    assert climb.converged.tolist() == [True] * 5 + [False]
    path = logistic_ascent([[1, 1], [3, 2]], [-1, 1], 0.1, max_steps=10_000).path
    assert np.linalg.norm(path[[100, 1000, 10_000]], axis=1) == pytest.approx(
        [2.762, 7.859, 13.055], abs=1e-3
    )
    centres = 3 * rng.normal(size=(1000, 2, 2))
    x, s = datasets.two_clouds(centres, rng=rng)
    safe = 4 / np.linalg.norm(with_ones(x), 2, axis=(1, 2)) ** 2
    assert exact_error(logistic_ascent(x, s, safe).x, centres) == pytest.approx(0.051, abs=0.013)


def test_a_small_gradient_far_from_a_maximum_is_not_convergence():
    assert logistic_ascent(X_SMALL * 1e-9, S_SMALL, 0.1).reason == "stalled"
    assert logistic_ascent([-1, 1], [0, 1], 1, tolerance=1e-2).reason == "stalled"
    assert logistic_ascent([-1, 1], [0, 1], 5000).reason == "stalled"


def test_naive_bayes_agrees_with_scikit_learn_on_austen():
    counts, novel, _ = datasets.austen()
    for alpha in 0.1, 1:
        peer = MultinomialNB(alpha=alpha).fit(counts[::2], novel[::2])
        ours = fit_naive_bayes(counts[::2], novel[::2], alpha)
        np.testing.assert_allclose(
            ours.predict_log_proba(counts[1::2]), peer.predict_log_proba(counts[1::2]), atol=1e-8
        )
        assert (ours.predict(counts[1::2]) == novel[1::2]).all()


def test_naive_bayes_refuses_what_has_no_answer():
    with pytest.raises(ValueError, match="every class rules out.*alpha"):
        fit_naive_bayes([[1, 0], [0, 1]], [0, 1], alpha=0).predict_proba([[1, 1]])
    with pytest.raises(ValueError, match="no counts"):
        fit_naive_bayes([[1, 0], [0, 0]], [0, 1], alpha=0)
    with pytest.raises(ValueError, match="alpha has a negative"):
        fit_naive_bayes([[1, 0], [0, 1]], [0, 1], alpha=-1)


@given(st.integers(0, 2**32), st.booleans())
def test_pocket_copes_with_any_offset_unit_correlation_or_outlier(seed, own_ones):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(300, 3))
    x[0] *= 10 ** rng.uniform(0, 6)
    y = x @ rng.normal(size=3) > 0.1
    x = (x + rng.choice([0, 20]) * x[:, :1]) * 10 ** rng.uniform(-2, 2, 3) + 10 ** rng.uniform(-1, 3, 3)
    x = with_ones(x) if own_ones else x
    fit = pocket(x, y, intercept=not own_ones, rng=rng)
    assert fit.training_error == np.mean(fit.predict(x) != y) < 0.02


def test_pocket_takes_collinear_columns_and_few_rows(rng):
    assert pocket(np.column_stack([X_SMALL, X_SMALL, np.ones(6)]), X_SMALL > 0, rng=0).training_error == 0
    assert pocket(rng.normal(size=(6, 20)), S_SMALL, rng=0).training_error == 0


def test_too_many_columns_are_refused_and_ties_go_to_the_later_class():
    with pytest.raises(ValueError, match="limit is 2,000"):
        least_squares(np.zeros((100, 8000)), [0, 1] * 50)
    assert fit_naive_bayes([[1, 0], [0, 1]], ["a", "b"]).predict([[1, 1]]) == "b"


def test_naive_bayes_scores_held_out_labels_as_scikit_learn_does(rng):
    counts, y = rng.poisson(3, (80, 6)), rng.choice(["cat", "ant", "bee"], 80)
    ours, theirs = fit_naive_bayes(counts[:50], y[:50]), MultinomialNB().fit(counts[:50], y[:50])
    expected = -log_loss(y[50:], theirs.predict_proba(counts[50:]), normalize=False)
    assert ours.held_out_log_likelihood(counts[50:], y[50:]) == pytest.approx(expected)
    with pytest.raises(ValueError, match="never saw"):
        ours.held_out_log_likelihood(counts[:1], ["dog"])
