"""References for notebook 11."""

from typing import Any

import numpy as np
import scipy  # which loads scipy.stats only when it is used
from scipy import special

from helpers.exercises._kinds import Each, Symbols, average, choice, derivation, exercise, formula
from helpers.inputs import Array

DESIGN = [[1.0, 2.0], [1.0, -1.0], [1.0, 0.5]]
WIDER = [[1.0, 0.0, 3.0], [1.0, 2.0, -1.0], [1.0, 1.0, 1.0], [1.0, -2.0, 0.0]]
TERM = "y log(Phi(a)) + (1 - y) log(1 - Phi(a))"


def _score(rng: np.random.Generator) -> float:
    return float(rng.uniform(0.3, 1.6) * rng.choice([-1, 1]))


@Symbols
def observations(rng: np.random.Generator) -> dict[str, Any]:
    return {"y": Each(rng.permutation([0, 0, 1, 1, 1])), "a": Each(rng.uniform(-1.5, 1.5, 5))}


@Symbols
def one_coefficient(rng: np.random.Generator) -> dict[str, Any]:
    x, rest = rng.uniform(-1, 1, (2, 5))
    data = {"y": Each(rng.permutation([0, 0, 1, 1, 1])), "x": Each(x), "rest": Each(rest), "x_ij": "x"}
    return data | {"beta_j": _score(rng), "a": "rest + beta_j x", "ell": f"sum({TERM})"}


@Symbols
def either_label(rng: np.random.Generator) -> dict[str, Any]:
    a = _score(rng)
    mean = average(special.ndtr([-a, a]))
    return {"a": a, "y": Each([0, 1], ""), "E": mean, "var": lambda v: mean((v - mean(v)) ** 2)}


def _problem(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    n, p = rng.integers(5, 9), rng.integers(2, 4)
    X = np.column_stack([np.ones(n), rng.uniform(-2, 2, (n, p - 1))])
    return rng.uniform(-0.8, 0.8, p), X, rng.integers(0, 2, n).astype(float)


def _session(rng: np.random.Generator) -> tuple[Any, ...]:
    coef, X, _ = _problem(rng)
    trials = rng.integers(3, 12, len(X))
    return coef, rng.uniform(0.01, 0.2), X, rng.integers(0, trials + 1), trials


formula(
    "crossing_probability",
    {"probability": "Phi((a - t) / c)", "t": "0", "c": "1"},
    Symbols(lambda rng: {"a": rng.normal(), "t": rng.normal(), "c": rng.uniform(0.8, 2.5)}),
    mistakes={
        "probability": {
            "That is the chance of staying below the threshold.": "Phi((t - a) / c)",
            "phi is the density. A probability is an area under it, Phi.": "phi((a - t) / c)",
            "The noise has standard deviation c, so divide by c and not by its square.": "Phi((a - t) / c^2)",
            "Divide by c before you apply Phi.": "Phi(a - t) / c",
        },
        "t": {"That is a threshold on the probability. This one is on the voltage.": "1 / 2"},
        "c": {"With no noise, the curve would be a step.": "0"},
    },
)

derivation(
    "probit_likelihood",
    ["log(prod(Phi(a)^y (1 - Phi(a))^(1 - y)))", "sum(log(Phi(a)^y (1 - Phi(a))^(1 - y)))", f"sum({TERM})"],
    observations,
    steps=1,
    mistakes={
        "The observations with y = 0 count too.": "sum(y log(Phi(a)))",
        "The two logarithms are added, not multiplied.": "0",
        "The logarithms are missing.": "sum(y Phi(a) + (1 - y) (1 - Phi(a)))",
        "The logarithm of 1 - Phi(a) does not split.": "sum(y log(Phi(a)) + (1 - y) (1 - log(Phi(a))))",
    },
)


@exercise(
    ([0.5, -1.0], DESIGN, [1.0, 0.0, 1.0]),
    ([0.1, 0.4, -0.3], WIDER, [0.0, 1.0, 1.0, 0.0]),
    random=_problem,
    extreme=[([0.0, 30.0], DESIGN, [0.0, 1.0, 1.0])],
    hint="Phi rounds to exactly 0 or 1 in the tails. Use log_ndtr(a) and log_ndtr(-a).",
    mistakes={
        "That is the logistic model. Use Phi, not the sigmoid.": lambda coef, X, y: special.log_expit(
            (2 * y - 1) * (X @ coef)
        ).sum(),
        "The labels are 0 and 1, so the margin's sign is 2 * y - 1.": lambda coef, X, y: special.log_ndtr(
            y * (X @ coef)
        ).sum(),
        "1 - Phi(a) is Phi(-a), not Phi(1 - a).": lambda coef, X, y: np.sum(
            y * special.log_ndtr(X @ coef) + (1 - y) * special.log_ndtr(1 - X @ coef)
        ),
        "log(1 - Phi(a)) is not 1 - log(Phi(a)). It is log_ndtr(-a).": lambda coef, X, y: np.sum(
            (2 * y - 1) * special.log_ndtr(X @ coef) + 1 - y
        ),
    },
)
def probit_log_likelihood(coef: Array, X: Array, y: Array) -> float:
    a = X @ coef
    terms = y * special.log_ndtr(a) + (1 - y) * special.log_ndtr(-a)
    return terms.sum()


derivation(
    "probit_gradient",
    [
        "diff(ell, beta_j)",
        "sum((y phi(a) / Phi(a) - (1 - y) phi(a) / (1 - Phi(a))) x)",
        "sum(phi(a) (y (1 - Phi(a)) - (1 - y) Phi(a)) x / (Phi(a) (1 - Phi(a))))",
        "sum(phi(a) (y - Phi(a)) x / (Phi(a) (1 - Phi(a))))",
    ],
    one_coefficient,
    steps=1,
    mistakes={
        "The chain rule also needs the slope of Phi.": "sum((y / Phi(a) - (1 - y) / (1 - Phi(a))) x)",
        "The chain rule also needs the slope of the score.": "sum(phi(a) (y - Phi(a)) / (Phi(a) (1 - Phi(a))))",
        "That is the logit's gradient. Here the denominator does not cancel.": "sum((y - Phi(a)) x)",
    },
)

derivation(
    "probit_curvature",
    [
        "-diff(diff(ell, a), a)",
        "-y diff(phi(a) / Phi(a), a) + (1 - y) diff(phi(a) / (1 - Phi(a)), a)",
        "y (a phi(a) Phi(a) + phi(a)^2) / Phi(a)^2 + (1 - y) (phi(a)^2 - a phi(a) (1 - Phi(a))) / (1 - Phi(a))^2",
        "phi(a) (y (phi(a) + a Phi(a)) / Phi(a)^2 + (1 - y) (phi(a) - a (1 - Phi(a))) / (1 - Phi(a))^2)",
    ],
    Symbols(lambda rng: {"a": _score(rng), "y": rng.integers(2), "ell": TERM}),
    steps=1,
    mistakes={
        "phi depends on a too, so the quotient rule has another term.": (
            "y phi(a)^2 / Phi(a)^2 + (1 - y) phi(a)^2 / (1 - Phi(a))^2"
        ),
        "The slope of 1 - Phi(a) is -phi(a), with a minus sign.": (
            "phi(a) (y (phi(a) + a Phi(a)) / Phi(a)^2 - (1 - y) (phi(a) + a (1 - Phi(a))) / (1 - Phi(a))^2)"
        ),
        "The slope of phi(a) is -a phi(a), with a minus sign.": (
            "phi(a) (y (phi(a) - a Phi(a)) / Phi(a)^2 + (1 - y) (phi(a) + a (1 - Phi(a))) / (1 - Phi(a))^2)"
        ),
    },
)

derivation(
    "probit_information",
    [
        "E((phi(a) (y - Phi(a)) / (Phi(a) (1 - Phi(a))))^2)",
        "phi(a)^2 E((y - Phi(a))^2) / (Phi(a) (1 - Phi(a)))^2",
        "phi(a)^2 Phi(a) (1 - Phi(a)) / (Phi(a) (1 - Phi(a)))^2",
        "phi(a)^2 / (Phi(a) (1 - Phi(a)))",
    ],
    either_label,
    steps=1,
    mistakes={
        "y - Phi(a) averages to zero, but its square does not.": "0",
        "A factor that comes out of the square is squared.": "phi(a)",
        "The denominator is squared too, when it comes out of the square.": "phi(a)^2",
        "phi(a) is squared too, when it comes out of the square.": "phi(a) / (Phi(a) (1 - Phi(a)))",
        "The two labels are not equally likely. Weight them by Phi(a) and 1 - Phi(a).": (
            "phi(a)^2 / Phi(a)^2 + phi(a)^2 / (1 - Phi(a))^2"
        ),
    },
)


@exercise(
    ([0.5, -1.0], DESIGN),
    random=lambda rng: _problem(rng)[:2],
    mistakes={
        "That is the information. The covariance is its inverse.": lambda coef, X: np.linalg.inv(
            probit_covariance(coef, X)
        ),
        "Invert the matrix with np.linalg.inv, not entry by entry.": lambda coef, X: (
            1 / np.linalg.inv(probit_covariance(coef, X))
        ),
        "Those are the standard errors. Return the whole covariance matrix.": lambda coef, X: np.sqrt(
            np.diag(probit_covariance(coef, X))
        ),
        "In the weights, phi is squared.": lambda coef, X: np.linalg.inv(
            X.T * scipy.stats.norm.pdf(X @ coef) / (special.ndtr(X @ coef) * special.ndtr(-X @ coef)) @ X
        ),
        "J already adds up all the observations, so do not divide by n.": lambda coef, X: (
            probit_covariance(coef, X) / len(X)
        ),
        "Those are the logit's weights. The probit's have phi in them.": lambda coef, X: np.linalg.inv(
            X.T * special.ndtr(X @ coef) * special.ndtr(-X @ coef) @ X
        ),
    },
)
def probit_covariance(coef: Array, X: Array) -> Array:
    a = X @ coef
    weights = scipy.stats.norm.pdf(a) ** 2 / (special.ndtr(a) * (1 - special.ndtr(a)))
    information = X.T @ np.diag(weights) @ X
    return np.linalg.inv(information)


def _binomial(p: Array, successes: Array, trials: Array) -> float:
    return float(np.sum(successes * np.log(p) + (trials - successes) * np.log(1 - p)))


@exercise(
    ([0.5, -1.0], 0.1, DESIGN, [1, 9, 4], [10, 10, 8]),
    ([0.5, -1.0], 0.0, DESIGN, [1, 9, 4], [10, 10, 8]),
    random=_session,
    mistakes={
        "The curve loses the lapse rate at both ends, so its range is 1 - 2 * lapse.": (
            lambda coef, lapse, X, k, n: _binomial(lapse + (1 - lapse) * special.ndtr(X @ coef), k, n)
        ),
        "The lapse rate is for each side: the curve starts at lapse, not half of it.": (
            lambda coef, lapse, X, k, n: lapse_log_likelihood(coef, lapse / 2, X, k, n)
        ),
        "A lapse is a coin toss, so only half of the lapses give the answer 'right'.": lambda coef, lapse, X, k, n: (
            _binomial(2 * lapse + (1 - 2 * lapse) * special.ndtr(X @ coef), k, n)
        ),
        "Lapses happen at every tilt, so squeeze the whole curve. Do not clip its ends.": lambda coef, lapse, X, k, n: (
            _binomial(np.clip(special.ndtr(X @ coef), lapse, 1 - lapse), k, n)
        ),
        "The curve starts at the lapse rate, not at zero.": lambda coef, lapse, X, k, n: _binomial(
            (1 - 2 * lapse) * special.ndtr(X @ coef), k, n
        ),
        "The number of other answers is trials - successes, not 1 - successes.": (
            lambda coef, lapse, X, k, n: lapse_log_likelihood(coef, lapse, X, k, np.ones(len(n)))
        ),
        "Leave out the binomial coefficients.": lambda coef, lapse, X, k, n: (
            lapse_log_likelihood(coef, lapse, X, k, n) + np.log(special.binom(n, k)).sum()
        ),
    },
)
def lapse_log_likelihood(coef: Array, lapse: float, X: Array, successes: Array, trials: Array) -> float:
    p = lapse + (1 - 2 * lapse) * special.ndtr(X @ coef)
    terms = successes * np.log(p) + (trials - successes) * np.log(1 - p)
    return terms.sum()


choice(
    "lapse_shape",
    "A",
    B="The figure holds the lapse rate fixed along each curve, and the bend is still there.",
    C="Counts only repeat each term. With no lapses, the same counts give a concave curve.",
    D="The left panel has the same stray answers, and is concave. So the cause is in the model.",
)
