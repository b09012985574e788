"""Single fits. Each peer gets the loosest tolerance at which its coefficients are within 1e-6 of ours."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from scipy.signal import lfilter
from sklearn.linear_model import LogisticRegression

from benchmarks.timing import Task, header, race
from helpers.datasets import lagged
from helpers.inputs import Array
from helpers.regression import fit_logistic, fit_multinomial, fit_probit

Peer = Callable[[Array, Array, float], Array]
# model, rows, columns, classes, lagged stimulus, target
WORK = [
    ("logit", 800, 2, 2, False, 2),
    ("logit", 800, 5, 2, False, 2),
    ("logit", 7000, 10, 2, False, 2),
    ("logit", 100_000, 20, 2, False, 2),
    ("logit", 1_000_000, 20, 2, False, 2),
    ("logit", 100_000, 20, 2, True, 3),
    ("logit", 1_000_000, 20, 2, True, 3),
    ("logit", 20_000, 200, 2, True, 3),
    ("logit", 20_000, 200, 2, False, 1),
    ("probit", 1000, 5, 2, False, 2.5),
    ("probit", 10_000, 10, 2, False, 2.5),
    ("probit", 100_000, 20, 2, False, 2.5),
    ("multinomial", 1000, 5, 5, False, 2),
    ("multinomial", 10_000, 10, 5, False, 2),
    ("multinomial", 100_000, 20, 5, False, 2),
    ("multinomial", 1000, 5, 10, False, 1),
    ("multinomial", 10_000, 10, 10, False, 1),
    ("multinomial", 100_000, 20, 10, False, 1),
]


def scikit_learn(solver: str, X: Array, y: Array, tolerance: float) -> Array:
    fit = LogisticRegression(C=np.inf, solver=solver, tol=tolerance, max_iter=500).fit(X, y)
    coef = np.column_stack([fit.intercept_, fit.coef_])
    return coef[0] if len(coef) == 1 else (coef[1:] - coef[0]).T


def statsmodels(model: type, X: Array, y: Array, tolerance: float) -> Array:
    return model(y, np.column_stack([np.ones(len(X)), X])).fit(disp=0, tol=tolerance).params


def glum(X: Array, y: Array, tolerance: float) -> Array:
    fit = GeneralizedLinearRegressor(family="binomial", alpha=0, gradient_tol=tolerance).fit(X, y)
    return np.append(fit.intercept_, fit.coef_)


SCIKIT: dict[str, Peer] = {
    f"scikit-learn {name}": partial(scikit_learn, name) for name in ("lbfgs", "newton-cholesky")
}
PEERS: dict[str, dict[str, Peer]] = {
    "logit": SCIKIT | {"statsmodels": partial(statsmodels, sm.Logit), "glum": glum},
    "probit": {"statsmodels": partial(statsmodels, sm.Probit)},
    "multinomial": SCIKIT,
}
OURS = {"logit": fit_logistic, "probit": fit_probit, "multinomial": fit_multinomial}


def simulate(n: int, d: int, classes: int, correlated: bool) -> tuple[Array, Array]:
    rng = np.random.default_rng(n + d)
    X = (
        lagged(lfilter([0.44], [1, -0.9], rng.normal(size=n)), range(d))
        if correlated
        else rng.normal(size=(n, d))
    )
    scores = X @ rng.normal(size=(d, classes)) / np.sqrt(d) + np.linspace(0, -1, classes)
    return X, np.argmax(scores + rng.gumbel(size=scores.shape), axis=1)


def loosest(peer: Peer, X: Array, y: Array, expected: Array) -> tuple[Task, bool]:
    """The peer at the first tolerance that agrees, or at the last that still helped if none does."""
    best, smallest = 1e-2, np.inf
    for tolerance in 10.0 ** -np.arange(2, 11):
        error = np.abs(peer(X, y, tolerance) - expected).max()
        if error < smallest:
            best, smallest = tolerance, error
        if error < 1e-6:
            break
    return partial(peer, X, y, best), bool(smallest < 1e-6)


def main() -> None:
    warnings.simplefilter("ignore")
    header()
    for model, n, d, classes, correlated, target in WORK:
        X, y = simulate(n, d, classes, correlated)
        ours = partial(OURS[model], X, y)
        tuned = {name: loosest(peer, X, y, ours().coef) for name, peer in PEERS[model].items()}
        assert any(agrees for _, agrees in tuned.values()), "no peer agrees with our coefficients"
        # A peer that stops just short of 1e-6 still races, which can only count against us.
        peers = {name if agrees else f"{name} (misses 1e-6)": task for name, (task, agrees) in tuned.items()}
        kind = f", {classes} classes" * (classes > 2) + ", lagged" * correlated
        race(f"{model.capitalize()} {n:,} × {d}{kind}", ours, peers, target)
