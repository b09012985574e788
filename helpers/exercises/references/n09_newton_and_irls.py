"""References for notebook 9."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from helpers.exercises._kinds import Each, Symbols, choice, derivation, exercise, formula
from helpers.inputs import Array

DESIGN = [[1.0, 2.0], [1.0, -1.0], [1.0, 0.5]]
Derivatives = Callable[[Array], tuple[Array, Array]]


def _problem(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    n, d = rng.integers(6, 10), rng.integers(1, 4)
    X = np.column_stack([np.ones(n), rng.normal(size=(n, d))])
    return rng.normal(0, 0.6, d + 1), X, rng.permutation(np.arange(n) % 2)


def _bowl(rng: np.random.Generator, size: int = 3) -> Array:
    root = rng.normal(size=(size + 3, size))
    return root.T @ root + np.eye(size)


@Symbols
def one_coefficient(rng: np.random.Generator) -> dict[str, Any]:
    """``c`` is the rest of each score."""
    drawn = {"y": Each([0, 1, *rng.integers(0, 2, 3)]), "x": Each(rng.normal(size=5)), "beta_j": rng.normal()}
    return drawn | {"p": "sigma(a)", "a": "beta_j x + rest", "rest": Each(rng.normal(size=5))}


@Symbols
def matrices(rng: np.random.Generator) -> dict[str, Any]:
    beta, X, y = _problem(rng)
    return {"X": X, "y": y, "beta": beta, "p": "sigma(X beta)", "W": "diag(p (1 - p))"}


derivation(
    "odds_to_sigmoid",
    ["log(p / (1 - p)) = a", "p / (1 - p) = e^a", "p (1 + e^a) = e^a", "p = e^a / (1 + e^a)"],
    Symbols(lambda rng: {"p": "sigma(a)", "a": rng.normal(0, 1.5)}),
    solve_for="p",
    steps=1,
    mistakes={"That gives the odds, p / (1 - p), and not p itself.": "e^a"},
)

derivation(
    "bernoulli_log_likelihood",
    [
        "log(prod(p^y (1 - p)^(1 - y)))",
        "sum(log(p^y (1 - p)^(1 - y)))",
        "sum(y log(p) + (1 - y) log(1 - p))",
    ],
    one_coefficient,
    steps=1,
    mistakes={
        "The logarithm turns the product over the observations into a sum.": "prod(y log(p) + (1 - y) log(1 - p))",
        "Inside each term too, the logarithm of a product is a sum.": "sum(log(p^y) log((1 - p)^(1 - y)))",
        "Each term of the sum needs its own logarithm.": "sum(p^y (1 - p)^(1 - y))",
    },
)

formula(
    "log_sigmoid_slopes",
    {"log_p": "(1 - p) x", "log_one_minus_p": "-p x"},
    one_coefficient,
    mistakes={
        "log_p": {
            "That is the slope of p itself. The logarithm adds a link to the chain.": "p (1 - p) x",
            "The sigmoid's slope is a link in the chain too.": "x / p",
            "That is the slope with respect to the score. The last link is the score's own slope.": "1 - p",
        },
        "log_one_minus_p": {
            "The sigmoid's slope is a link in the chain too.": "-x / (1 - p)",
            "That is the slope with respect to the score. The last link is the score's own slope.": "-p",
        },
    },
)

derivation(
    "logistic_partial_derivative",
    [
        "diff(sum(y log(p) + (1 - y) log(1 - p)), beta_j)",
        "sum(y (1 - p) x - (1 - y) p x)",
        "sum((y - p) x)",
    ],
    one_coefficient,
    mistakes={"The slope of log(1 - p) is negative.": "sum(y (1 - p) x + (1 - y) p x)"},
)

formula("logistic_matrix_gradient", "X^T (y - p)", matrices)


@exercise(
    ([0.0, 0.0], DESIGN),
    ([0.5, -1.0], DESIGN),
    random=lambda rng: _problem(rng)[:2],
    extreme=[([0.0, 900.0], DESIGN)],
    hint="special.expit is a sigmoid that cannot overflow.",
    mistakes={
        "The weights are missing: each row counts by the sigmoid's slope there.": lambda coef, X: -X.T @ X,
        "A weight is the sigmoid's slope, and not its value.": lambda coef, X: (
            -(X.T * special.expit(X @ coef)) @ X
        ),
    },
)
def logistic_hessian(coef: Array, X: Array) -> Array:
    p = special.expit(X @ coef)
    weights = p * (1 - p)
    return -(X.T * weights) @ X


formula(
    "limit_law_covariance",
    {"variance": "1 / j1", "covariance": "J1^-1"},
    Symbols(lambda rng: {"j1": rng.uniform(0.2, 4), "J1": _bowl(rng)}),
    mistakes={
        "variance": {
            "Dividing by j1 divides the variance by j1 squared.": "1",
            "That is the variance of the top alone.": "j1",
            "That is the standard deviation.": "1 / sqrt(j1)",
            "The top has a variance of its own, which is not 1.": "1 / j1^2",
        },
        "covariance": {
            "That is the covariance of the top alone. In A C A^T, both A are the inverse.": "J1",
            "The inverse multiplies the covariance from both sides.": "J1^-1 J1",
            "The top has a covariance of its own, which stands between the two inverses.": "J1^-2",
        },
    },
)


@exercise(
    ([[-4.0, 1.0], [1.0, -2.0]],),
    random=lambda rng: (-_bowl(rng, int(rng.integers(2, 5))),),
    mistakes={
        "Those are variances. Take their square roots.": lambda hessian: standard_errors(hessian) ** 2,
        "Invert the whole matrix before you take its diagonal.": lambda hessian: (
            (-hessian.diagonal()) ** -0.5
        ),
        "The Hessian curves downwards, so change its sign first.": lambda hessian: np.sqrt(
            np.linalg.inv(hessian).diagonal()
        ),
    },
)
def standard_errors(hessian: Array) -> Array:
    covariance = np.linalg.inv(-hessian)
    return np.sqrt(np.diag(covariance))


derivation(
    "newton_step_formula",
    ["diff(g^T delta + delta^T H delta / 2, delta) = 0", "g + H delta = 0", "delta = -H^-1 g"],
    Symbols(lambda rng: {"g": rng.normal(size=3), "H": _bowl(rng), "delta": "-H^-1 g"}),
    solve_for="delta",
    mistakes={"The 2 from the derivative cancels the half.": "-2 H^-1 g"},
)


def _hill(c: Array) -> Derivatives:
    def derivatives(theta: Array) -> tuple[Array, Array]:
        return np.exp(theta) + theta + theta.sum() - c, np.diag(np.exp(theta) + 1) + 1

    derivatives.__doc__ = f"those of sum(exp(t) + t^2/2 - c t) + sum(t)^2/2 for c = {c.round(2).tolist()}"
    return derivatives


@exercise(
    (_hill(np.array([4.0])), [0.0], 1),
    (_hill(np.array([4.0, -1.0])), [2.0, 1.0], 2),
    (_hill(np.array([4.0, -1.0])), [2.0, 1.0], 0),
    random=lambda rng: (_hill(rng.normal(2, 2, 3)), rng.normal(1, 1, 3), int(rng.integers(1, 4))),
    mistakes={
        "The gradient and the Hessian change as theta moves. Compute them again inside the loop.": (
            lambda derivatives, start, steps: start - steps * np.linalg.solve(*derivatives(start)[::-1])
        ),
    },
)
def newton_method(derivatives: Derivatives, start: Array, steps: int) -> Array:
    theta = start
    for _ in range(steps):
        gradient, hessian = derivatives(theta)
        theta = theta - np.linalg.solve(hessian, gradient)
    return theta


formula(
    "irls_working_response",
    "X beta + W^-1 (y - p)",
    matrices,
    mistakes={
        "That gives only the step. The old beta must come inside the bracket too.": "W^-1 (y - p)",
        "z has n entries, and beta has not. What turns coefficients into scores?": "beta + W^-1 (y - p)",
        "That gives the right step, but each z_i should come from its own row and label alone.": (
            "X beta + X (X^T W X)^-1 X^T (y - p)"
        ),
        "The factor in front ends in W, which the gradient does not have. Cancel it.": "X beta + y - p",
    },
)

choice(
    "irls_name",
    "C",
    A="That fits a line to the labels themselves. Look at which column the update acts on.",
    B="W_ii is the variance of y_i, but z_i has variance 1 / W_ii. That sum would put W^-1 in the update.",
    D="That would give the same update without W. The weights in the name belong to the observations.",
)


@exercise(
    ([0.0, 0.0], DESIGN, [1, 0, 0]),
    ([0.5, -1.0], DESIGN, [1, 0, 0]),
    random=_problem,
    mistakes={
        "z already holds the old scores, so the weighted fit is the new coef, and not a step to add.": (
            lambda coef, X, y: (*(parts := irls_step(coef, X, y))[:2], coef + parts[2])
        ),
    },
)
def irls_step(coef: Array, X: Array, y: Array) -> tuple[Array, Array, Array]:
    score = X @ coef
    p = special.expit(score)
    weights = p * (1 - p)
    z = score + (y - p) / weights
    new_coef = np.linalg.solve((X.T * weights) @ X, (X.T * weights) @ z)
    return weights, z, new_coef
