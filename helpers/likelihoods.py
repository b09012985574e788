"""Log-likelihoods of the logit, probit and multinomial models, with their gradients and Hessians.

Here X is the whole design matrix: add the column of ones yourself (`with_ones`). `logit`, `probit` and
`multinomial` check their input. The `Model` objects hold the mathematics, and solvers call them directly.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from helpers import inputs
from helpers.inputs import Array

EXP_LIMIT = 700.0  # exp overflows just above 709
SQRT_2_PI = np.sqrt(2 * np.pi)


class Likelihood(NamedTuple):
    """A summed log-likelihood (natural logarithm), its gradient (p,) and its Hessian (p, p)."""

    value: Any
    gradient: Any
    hessian: Any


def with_ones(X: ArrayLike) -> Array:
    """Put a column of ones before the features: (..., n, d) becomes (..., n, d + 1), and (n,) becomes (n, 2)."""
    table = inputs.numbers(X, "X") if np.ndim(X) > 2 else inputs.features(X)
    return np.concatenate([np.ones((*table.shape[:-1], 1)), table], axis=-1)


def weighted_logs(counts: Array, values: Array) -> Array:
    """counts (n, m) @ log(values (m, k)), in which a zero value costs nothing unless its count is positive."""
    zero, weights = values == 0, counts.astype(float, copy=False)
    total = weights @ np.log(np.where(zero, 1, values))
    if zero.any():
        total[weights @ zero.astype(float) > 0] = -np.inf
    return total


def logit(coef: ArrayLike, X: ArrayLike, y: ArrayLike) -> Likelihood:
    """The model P(y = 1) = sigmoid(X @ coef), for coef (p,), X (n, p) and two labels y (n,)."""
    return _checked(LOGIT, coef, X, y)


def probit(coef: ArrayLike, X: ArrayLike, y: ArrayLike) -> Likelihood:
    """The model P(y = 1) = Phi(X @ coef), for coef (p,), X (n, p) and two labels y (n,)."""
    return _checked(PROBIT, coef, X, y)


def multinomial(coef: ArrayLike, X: ArrayLike, y: ArrayLike) -> Likelihood:
    """The softmax model for K classes, in which the first class has score 0 and the others X @ coef.

    coef is (p, K - 1). The gradient and the Hessian list the parameters class by class, as ``coef.T.ravel()``.
    """
    return _checked(MULTINOMIAL, coef, X, y)


@np.errstate(under="ignore")
def _checked(model: "Model", coef: ArrayLike, X: ArrayLike, y: ArrayLike) -> Likelihood:
    table, column = inputs.features(X), inputs.vector(inputs.labels(y, "y"), "y")
    inputs.same_length(X=table, y=column)
    if column[0] in (-1, 0, 1) and (column == column[0]).all():
        n_classes, codes = 2, (column == 1).astype(int)  # a lone 0, -1 or 1 says which class it is
    else:
        levels, codes = inputs.classes(column, binary=model.binary)
        n_classes = len(levels)
    weights = inputs.numbers(coef, "coef")
    shape = (table.shape[1], n_classes - 1)
    if weights.shape != shape and not (n_classes == 2 and weights.shape == shape[:1]):
        raise ValueError(
            f"coef has shape {weights.shape}, but X has {shape[0]} columns and y {n_classes} classes."
        )
    return model.evaluate(weights.T.ravel(), table, model.target(codes, n_classes), True)


@dataclass(frozen=True)
class Model:
    """What a solver needs to know about a model.

    Attributes:
        target: (class numbers (..., n), K) -> the labels in the form that ``evaluate`` takes, n last.
        evaluate: (coef, X, target, whether the Hessian is wanted) -> `Likelihood`.
        log_probabilities: scores (n, K - 1) -> (n, K).
    """

    name: str
    binary: bool
    target: Callable[[Array, int], Array]
    evaluate: Callable[[Array, Array, Array, bool], Likelihood]
    log_probabilities: Callable[[Array], Array]


def _binary(name: str, terms: Callable[[Array], tuple[Any, Array, Array]], log_cdf: Any) -> Model:
    """Build a two-class model, in which a row's probability depends only on its margin, sign * (x @ coef)."""

    def evaluate(coef: Array, X: Array, sign: Array, with_hessian: bool) -> Likelihood:
        value, slope, curvature = terms(sign * (X @ coef[..., None])[..., 0])
        gradient = (X.mT @ (sign * slope)[..., None])[..., 0]  # the chain rule, summed over rows
        return Likelihood(value, gradient, -_weighted_square(X, curvature) if with_hessian else None)

    return Model(name, True, lambda codes, _: 2.0 * codes - 1, evaluate, lambda a: log_cdf(a * [-1, 1]))


def _weighted_square(X: Array, weights: Array) -> Array:
    """X' diag(weights) X."""
    if X.shape[-1] < 16:
        return (X.mT * weights[..., None, :]) @ X
    half = X.mT * np.sqrt(weights)[..., None, :]
    return half @ half.mT  # numpy sees the symmetry, and does half the work


def logit_terms(margin: Array) -> tuple[Any, Array, Array]:
    """Return the sum of log sigmoid(margin), and each term's slope and downward curvature."""
    beyond = 0
    if margin.min(initial=0) < -EXP_LIMIT:  # out there, log sigmoid is a straight line
        beyond = np.minimum(margin + EXP_LIMIT, 0).sum(axis=-1)
        margin = np.maximum(margin, -EXP_LIMIT)
    odds = np.exp(-margin)  # against the observed label
    right = 1 / (1 + odds)
    wrong = odds * right
    return np.log(right).sum(axis=-1) + beyond, wrong, wrong * right


def probit_terms(margin: Array) -> tuple[Any, Array, Array]:
    """Return the sum of log Phi(margin), and each term's slope and downward curvature."""
    near = np.maximum(margin, -30)  # Phi rounds to zero below -37
    cdf = special.ndtr(near)
    log_cdf = np.log(cdf)
    slope = np.exp(-0.5 * near * near) / (SQRT_2_PI * cdf)  # phi / Phi
    excess = slope + margin
    far = margin < -30
    if far.any():  # there the two terms of the excess cancel, so use its continued fraction
        depth = -margin[far]
        excess[far] = 1 / (depth + 2 / (depth + 3 / (depth + 4 / (depth + 5 / depth))))
        slope[far], log_cdf[far] = depth + excess[far], special.log_ndtr(-depth)
    return log_cdf.sum(axis=-1), slope, slope * excess


def _one_hot(codes: Array, n_classes: int) -> Array:
    return codes == np.arange(n_classes)[:, None]


def _evaluate_multinomial(coef: Array, X: Array, chosen: Array, with_hessian: bool) -> Likelihood:
    """``chosen`` is (K, n): whether each row is in each class.

    Wherever the formulas have 1 - p, we add up the other classes instead, which stays accurate as p nears 1.
    """
    K, (n, p) = len(chosen), X.shape
    scores = np.zeros((K, n))
    np.matmul(coef.reshape(K - 1, p), X.T, out=scores[1:])
    scores -= scores.max(axis=0)  # so that exp cannot overflow
    probability = np.exp(scores)
    total = probability.sum(axis=0)
    probability /= total
    value = np.vdot(scores, chosen) - np.log(total).sum()
    wrong = probability * ~chosen
    gradient = ((chosen[1:] * wrong.sum(axis=0) - wrong[1:]) @ X).ravel()
    if not with_hessian:
        return Likelihood(value, gradient, None)
    # Block (k, l) is X' diag(p_k p_l) X. A diagonal block is minus the sum of the others in its row.
    weighted = (probability[:, None, :] * X.T).reshape(K * p, n)
    blocks, k = (weighted @ weighted.T).reshape(K, p, K, p), np.arange(K)
    blocks[k, :, k, :] = 0
    blocks[k, :, k, :] = -blocks.sum(axis=2)
    return Likelihood(value, gradient, blocks.reshape(K * p, K * p)[p:, p:])


def _log_softmax(scores: Array) -> Array:
    return special.log_softmax(np.column_stack([np.zeros(len(scores)), scores]), axis=1)


LOGIT = _binary("logistic", logit_terms, special.log_expit)
PROBIT = _binary("probit", probit_terms, special.log_ndtr)
MULTINOMIAL = Model("multinomial", False, _one_hot, _evaluate_multinomial, _log_softmax)
