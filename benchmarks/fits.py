"""Single fits. Each peer gets the loosest tolerance at which its coefficients are within 1e-6 of ours."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from scipy.signal import lfilter
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, PoissonRegressor
from sklearn.model_selection import KFold

from benchmarks.timing import Race, Task, claim, claims, header, marked, megabytes, race, row, span
from helpers.datasets import lagged
from helpers.inputs import Array
from helpers.regression import Fit, choose_prior, fit_logistic, fit_multinomial, fit_poisson, fit_probit

Peer = Callable[[Array, Array, float], Array]
TRIALS = 10
FAR_BEHIND = 2.5


def scikit_learn(solver: str, X: Array, y: Array, tolerance: float) -> Array:
    fit = LogisticRegression(C=np.inf, solver=solver, tol=tolerance, max_iter=500).fit(X, y)
    coef = np.column_stack([fit.intercept_, fit.coef_])
    return coef[0] if len(coef) == 1 else (coef[1:] - coef[0]).T


def statsmodels(model: Any, X: Array, y: Array, tolerance: float) -> Array:
    return model(y, np.column_stack([np.ones(len(X)), X])).fit(disp=0, tol=tolerance).params


def statsmodels_with_errors(model: Any, X: Array, y: Array, tolerance: float) -> Array:
    fit = model(y, np.column_stack([np.ones(len(X)), X])).fit(disp=0, tol=tolerance)
    assert len(fit.bse) == len(fit.params)  # it works them out only when asked
    return fit.params


def glum(family: str, X: Array, y: Array, tolerance: float) -> Array:
    fit = GeneralizedLinearRegressor(family=family, alpha=0, gradient_tol=tolerance).fit(X, y)
    return np.append(fit.intercept_, fit.coef_)


def scikit_poisson(solver: str, X: Array, y: Array, tolerance: float) -> Array:
    fit = PoissonRegressor(alpha=0, solver=solver, tol=tolerance, max_iter=500).fit(X, y)
    return np.append(fit.intercept_, fit.coef_)


def glum_with_errors(family: str, X: Array, y: Array, tolerance: float) -> Array:
    model = GeneralizedLinearRegressor(family=family, alpha=0, gradient_tol=tolerance, robust=False)
    fit = model.fit(X, y, store_covariance_matrix=True)
    return np.append(fit.intercept_, fit.coef_)


def binomial(y: Array, X: Array) -> Any:
    return sm.GLM(np.column_stack([y, TRIALS - y]), X, sm.families.Binomial())


SOLVERS = "lbfgs", "newton-cholesky"
SCIKIT: dict[str, Peer] = {f"scikit-learn {name}": partial(scikit_learn, name) for name in SOLVERS}
PEERS: dict[str, dict[str, Peer]] = {
    "logit": SCIKIT | {"statsmodels": partial(statsmodels, sm.Logit), "glum": partial(glum, "binomial")},
    "logit with standard errors": {
        "statsmodels": partial(statsmodels_with_errors, sm.Logit),
        "glum": partial(glum_with_errors, "binomial"),
    },
    "poisson with standard errors": {
        "statsmodels": partial(statsmodels_with_errors, sm.Poisson),
        "glum": partial(glum_with_errors, "poisson"),
    },
    "probit": {"statsmodels": partial(statsmodels, sm.Probit)},
    "multinomial": SCIKIT,
    "poisson": {f"scikit-learn {name}": partial(scikit_poisson, name) for name in SOLVERS}
    | {"statsmodels": partial(statsmodels, sm.Poisson), "glum": partial(glum, "poisson")},
    "binomial": {"statsmodels": partial(statsmodels, binomial)},
}
OURS: dict[str, Callable[..., Fit]] = {
    "logit": fit_logistic,
    "probit": fit_probit,
    "multinomial": fit_multinomial,
    "poisson": fit_poisson,
    "binomial": partial(fit_logistic, trials=TRIALS),
}


def simulate(model: str, n: int, d: int, classes: int, correlated: bool) -> tuple[Array, Array]:
    rng = np.random.default_rng(n + d)
    X = (
        lagged(lfilter([0.44], [1, -0.9], rng.normal(size=n)), range(d))
        if correlated
        else rng.normal(size=(n, d))
    )
    scores = X @ rng.normal(size=(d, classes)) / np.sqrt(d) + np.linspace(0, -1, classes)
    if model == "poisson":
        return X, rng.poisson(np.exp(scores[:, 1] / 2))
    if model == "binomial":
        return X, rng.binomial(TRIALS, expit(scores[:, 1]))
    return X, np.argmax(scores + rng.gumbel(size=scores.shape), axis=1)


def contenders(peers: dict[str, Peer], X: Array, y: Array, expected: Array) -> dict[str, Task]:
    """Each peer at the first tolerance that agrees, less those that are already far behind another."""
    tuned, fastest = dict[str, tuple[float, Task]](), np.inf
    for name, peer in peers.items():
        peer(X[:500], y[:500], 1e-2)  # its first call may load or compile code
        smallest = np.inf
        for tolerance in 10.0 ** -np.arange(2, 11):
            start = time.process_time()
            error = np.abs(peer(X, y, tolerance) - expected).max()
            taken = time.process_time() - start
            # A peer that stops just short of 1e-6 still races, which can only count against us.
            if error < smallest:
                tuned[name], smallest = (taken, partial(peer, X, y, tolerance)), error
            if error < 1e-6:
                fastest = min(fastest, taken)
            if error < 1e-6 or taken > FAR_BEHIND * fastest:
                break
    assert fastest < np.inf, "no peer agrees with our answer"
    return {name: task for name, (taken, task) in tuned.items() if taken <= FAR_BEHIND * fastest}


def fit(model: str, n: int, d: int, classes: int = 2, lags: bool = False) -> Race:
    X, y = simulate(model, n, d, classes, lags)
    fitter = partial(OURS[model.split()[0]], X, y)

    def ours() -> Array:
        return fitter().standard_errors if "errors" in model else fitter().coef

    case = f"{model} {n:,} × {d}" + f", {classes} classes" * (classes > 2) + ", lagged" * lags
    return race(case, ours, contenders(PEERS[model], X, y, fitter().coef))


def prior_search(n: int, d: int, lags: bool = False) -> Race:
    """Here it is the mean held-out log-likelihoods that must agree."""
    X, y = simulate("logit", n, d, 2, lags)
    priors = np.geomspace(0.003, 30, 15)

    def ours() -> Array:
        return choose_prior(fit_logistic, X, y, priors).scores / n

    def peer(solver: str, X: Array, y: Array, tolerance: float) -> Array:
        search = LogisticRegressionCV(
            Cs=priors**2, cv=KFold(5), scoring="neg_log_loss", solver=solver, tol=tolerance, max_iter=500
        )
        return search.fit(X, y).scores_[1].mean(axis=0)

    peers: dict[str, Peer] = {f"scikit-learn {name}": partial(peer, name) for name in SOLVERS[::-1]}
    return race(f"choose_prior {n:,} × {d}", ours, contenders(peers, X, y, ours()))


def memory(model: str, n: int) -> float:
    X, y = simulate(model, n, 20, 5 if model == "multinomial" else 2, False)
    return megabytes(partial(OURS[model], X, y)) * 1e6 / X.nbytes


def main() -> None:
    warnings.simplefilter("ignore")
    large = 100_000, 1_000_000
    claims()
    small = [
        ("logit", 800, 2),
        ("logit", 800, 5),
        ("logit", 7000, 10),
        ("probit", 1000, 5),
        ("binomial", 1000, 5),
    ]
    claim("Logit, probit and binomial, 800 × 2 to 7,000 × 10", 1.5, *(fit(*case) for case in small))
    claim("Logit, 100,000 and 1,000,000 × 20", 2, *(fit("logit", n, 20) for n in large))
    claim("The same, lagged", 2.5, *(fit("logit", n, 20, lags=True) for n in large))
    claim("Logit with standard errors, 20,000 × 200", 2, fit("logit with standard errors", 20_000, 200))
    claim("The same, against a peer that gives none", 1, fit("logit", 20_000, 200))
    claim("Probit, 100,000 × 20", 2.5, fit("probit", 100_000, 20))
    claim(
        "Multinomial, 5 and 10 classes, 1,000 × 5 to 100,000 × 20",
        2,
        *(fit("multinomial", n, d, k) for n, d in [(1000, 5), (10_000, 10), (100_000, 20)] for k in (5, 10)),
    )
    sizes = [(1000, 5), (10_000, 10), (30_000, 15), (100_000, 25), (1_000_000, 25)]
    claim(
        "Poisson with standard errors, 1,000 × 5 to 1,000,000 × 25",
        2,
        *(fit("poisson with standard errors", n, d) for n, d in sizes),
    )
    claim("The same, against any peer", 2, *(fit("poisson", n, d) for n, d in sizes))
    claim(
        "`choose_prior`, 15 priors and 5 folds, 1,000 × 5 to 50,000 × 20",
        3,
        *(prior_search(*size) for size in [(1000, 5, False), (8000, 40, True), (50_000, 20, False)]),
    )
    header("Work", "Peak memory, as a share of X", "At most")
    shares = [memory(model, n) for model in ("logit", "probit", "multinomial", "poisson") for n in large]
    row("Each model, 100,000 and 1,000,000 × 20", marked(span(shares), max(shares) <= 0.5), 0.5)
