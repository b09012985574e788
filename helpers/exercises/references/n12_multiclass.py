"""References for notebook 12."""

from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, special

from helpers.exercises._kinds import Each, Symbols, choice, derivation, exercise, formula
from helpers.inputs import Array


@Symbols
def one_class(rng: np.random.Generator) -> dict[str, Any]:
    """a_k is another name for a, so that it can stand both inside a sum and outside."""
    scores = rng.normal(size=rng.integers(2, 5))
    return {"a_k": "a", "a": Each(scores, "l"), "p0": "1 / (1 + sum(exp(a)))"}


@Symbols
def one_observation(rng: np.random.Generator) -> dict[str, Any]:
    scores = rng.normal(size=rng.integers(2, 4))
    y, p = np.eye(len(scores) + 1)[rng.integers(len(scores) + 1)], special.softmax([0, *scores])
    others = {"y": Each(y[1:], "k"), "a": Each(scores, "k"), "p": Each(p[1:], "k")}
    return others | {"y0": "1 - sum(y)", "p0": p[0], "Z": "1 + sum(exp(a))"}


THREE_CLASSES = {"Z": "1 + exp(a1) + exp(a2)", "p0": "1 / Z", "p1": "exp(a1) / Z", "p2": "exp(a2) / Z"}


@Symbols
def three_classes(rng: np.random.Generator) -> dict[str, Any]:
    vectors = dict(zip(["x", "beta1", "beta2"], rng.normal(0, 0.7, (3, 3))))
    _, y1, y2 = np.eye(3)[rng.integers(3)]
    return vectors | {"y1": y1, "y2": y2, "a1": "beta1' x", "a2": "beta2' x"} | THREE_CLASSES


@Symbols
def stacked(rng: np.random.Generator) -> dict[str, Any]:
    X, Y, P = _problem(rng, n=3, features=2, others=2)
    columns = {"theta": rng.normal(size=4), "y": Y.T.ravel(), "p": P.T.ravel()}
    return {"X": linalg.block_diag(X, X), "W": softmax_weights(P)} | columns


def _problem(rng: np.random.Generator, n: int, features: int, others: int) -> tuple[Array, Array, Array]:
    """A design matrix, indicators and probabilities, without the reference class."""
    X = np.column_stack([np.ones(n), rng.normal(size=(n, features - 1))])
    Y = np.eye(others + 1)[rng.integers(others + 1, size=n), 1:]
    return X, Y, rng.dirichlet(np.full(others + 1, 4), n)[:, 1:]


def _any_problem(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    return _problem(rng, int(rng.integers(6, 10)), int(rng.integers(2, 4)), int(rng.integers(2, 5)))


def _any_step(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    X, Y, _ = _any_problem(rng)
    return rng.normal(0, 0.4, X.shape[1] * Y.shape[1]), X, Y


formula(
    "softmax_probabilities",
    {"reference": "1 / (1 + sum(exp(a)))", "class_k": "exp(a_k) / (1 + sum(exp(a)))"},
    one_class,
    without="p0",
    mistakes={
        "reference": {
            "The reference class has a share of the total too.": "1 / sum(exp(a))",
            "The reference adds its 1 only once, outside the sum.": "1 / sum(1 + exp(a))",
            "exp(a) is a class's odds against the reference, not its probability.": "1 - sum(exp(a))",
            "Take the exponential of each score before you add them.": "1 / (1 + exp(sum(a)))",
        },
        "class_k": {
            "The reference class has a share of the total too.": "exp(a_k) / sum(exp(a))",
            "That is the sigmoid, for two classes. Here all the classes share the total.": "sigma(a_k)",
            "A score is a log-odds, so take its exponential.": "a_k / (1 + sum(a))",
            "Those are the odds against the reference, and not yet a probability.": "exp(a_k)",
        },
    },
)


@exercise(
    ([[1.0, 2.0]],),
    ([[0.5, -1.0, 0.0], [2.0, 1.0, -3.0]],),
    random=lambda rng: (rng.normal(0, 2, rng.integers(1, 5, 2)),),
    extreme=[([[1000.0, 999.0], [-1000.0, 0.0]],), ([[-1000.0, -999.0]],)],
    hint="Subtract each row's largest score, counting the reference's zero, before you take exp.",
    mistakes={
        "The reference class goes first, not last.": lambda scores: np.roll(
            class_probabilities(scores), -1, 1
        ),
        "Add a column of zeros for the reference class.": lambda scores: special.softmax(scores, axis=1),
        "The reference class needs its column too, in front.": lambda scores: class_probabilities(scores)[
            :, 1:
        ],
        "The reference's score is 0. It is its exponential that is 1.": lambda scores: class_probabilities(
            scores - 1
        ),
        "Divide each row by its own sum, with axis=1 and keepdims=True.": lambda scores: special.softmax(
            np.insert(scores, 0, 0, axis=1)
        ),
        "Shift the reference's zero along with the other scores.": lambda scores: class_probabilities(
            scores - scores.max(axis=1, keepdims=True)
        ),
    },
)
def class_probabilities(scores: Array) -> Array:
    all_scores = np.column_stack([np.zeros(len(scores)), scores])
    weights = np.exp(all_scores - all_scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


derivation(
    "softmax_log_likelihood",
    [
        "y0 log(p0) + sum(y log(p))",
        "-y0 log(Z) + sum(y (a - log(Z)))",
        "sum(y a) - (y0 + sum(y)) log(Z)",
        "sum(y a) - log(1 + sum(exp(a)))",
    ],
    one_observation,
    steps=1,
    mistakes={
        "The reference class's term is missing: y0 log(p0) is not zero.": "sum(y (a - log(Z)))",
        "sum(y) leaves out the reference class, so it is 1 - y0, and not 1.": "-y0 log(Z) + sum(y a) - log(Z)",
        "The logarithm of a sum is not the sum of the logarithms.": "sum(y a) - sum(a)",
    },
)

derivation(
    "softmax_class_gradient",
    [
        "diff(y1 a1 + y2 a2 - log(1 + exp(a1) + exp(a2)), beta1)",
        "y1 x - exp(a1) x / (1 + exp(a1) + exp(a2))",
        "(y1 - p1) x",
    ],
    three_classes,
    steps=1,
    mistakes={
        "That is the slope with respect to a1. The chain rule adds the gradient of a1.": "y1 - p1",
        "The chain rule also needs the slope of what is inside the logarithm.": "(y1 - 1 / Z) x",
        "The score a2 does not depend on beta1.": "(y1 + y2 - p1 - p2) x",
    },
)


@exercise(
    ([[1.0, 2.0], [1.0, -1.0]], [[1.0, 0.0], [0.0, 0.0]], [[0.5, 0.3], [0.1, 0.2]]),
    random=_any_problem,
    mistakes={
        "Stack class by class. A plain ravel() goes along the rows, so transpose first.": lambda X, Y, P: (
            X.T @ (Y - P)
        ).ravel(),
        "Stack the residuals class by class: transpose Y - P before you ravel it.": lambda X, Y, P: (
            np.kron(np.eye(Y.shape[1]), X).T @ (Y - P).ravel()
        ),
        "Those are the right numbers. Now stack the columns into one vector.": lambda X, Y, P: X.T @ (Y - P),
    },
)
def stacked_gradient(X: Array, Y: Array, P: Array) -> Array:
    by_class = X.T @ (Y - P)
    return by_class.T.ravel()


formula(
    "softmax_slopes",
    {"own": "p1 (1 - p1)", "other": "-p1 p2"},
    Symbols(lambda rng: dict(zip(["a1", "a2"], rng.normal(size=2))) | THREE_CLASSES),
    without="a1 a2 Z",
    mistakes={
        "own": {
            "The denominator contains a1 too.": "p1",
            "The numerator contains a1 too.": "-p1^2",
            "That is the slope of log(p1).": "1 - p1",
            "With three classes, 1 - p1 is p0 + p2, and not p0 alone.": "p1 p0",
            "The reference counts too: 1 - p1 is p0 + p2, and not p2 alone.": "p1 p2",
        },
        "other": {
            "Raising a2 makes the denominator larger. Which way does p1 move?": "p1 p2",
            "The numerator has no a2 in it, but the denominator has.": "0",
        },
    },
)


def _own_blocks(P: Array) -> Array:
    return np.diag((P * (1 - P)).T.ravel())


@exercise(
    ([[0.5, 0.3]],),
    ([[0.5, 0.3], [0.1, 0.2]],),
    random=lambda rng: _problem(rng, int(rng.integers(1, 5)), 2, int(rng.integers(1, 5)))[2:],
    mistakes={
        "Check the sign of the blocks off the diagonal against your slopes.": lambda P: (
            2 * _own_blocks(P) - softmax_weights(P)
        ),
        "The blocks on the diagonal are right. Those off it use your other slope, not your own slope.": (
            lambda P: np.block([[np.diag(p * (1 - q)) for q in P.T] for p in P.T])
        ),
        "The blocks off the diagonal are right. Those on it use your own slope, not your other slope.": (
            lambda P: softmax_weights(P) - np.diag(P.T.ravel())
        ),
        "That is for three classes only. Loop over all the columns of P.": lambda P: softmax_weights(
            P[:, [0, 1]]
        ),
        "The blocks off the diagonal are not zero: each score moves every probability.": _own_blocks,
        "Order the rows class by class, not observation by observation.": lambda P: linalg.block_diag(
            *(np.diag(p) - np.outer(p, p) for p in P)
        ),
        "Each block is diagonal, since observations do not affect each other.": lambda P: (
            np.diag(P.T.ravel()) - np.outer(P.T, P.T)
        ),
    },
)
def softmax_weights(P: Array) -> Array:
    rows = []
    for k in range(P.shape[1]):
        row = []
        for j in range(P.shape[1]):
            slope = P[:, k] * (1 - P[:, k]) if j == k else -P[:, k] * P[:, j]
            row.append(np.diag(slope))
        rows.append(row)
    return np.block(rows)


choice(
    "softmax_printed_blocks",
    "B",
    A="Then every product is positive. Compare that with your slope of p1 against a2.",
    C="Each block is the product of two of those, so the minus signs cancel.",
    D="Each product is only one block of W, and your blocks are diagonal too.",
)

formula(
    "softmax_least_squares",
    {"response": "X theta + W^-1 (y - p)"},
    stacked,
    mistakes={
        "response": {
            "That gives only the change in theta. The old theta must go inside too.": "W^-1 (y - p)",
            "z has an entry for each entry of y, and theta has not. What turns it into scores?": "theta + W^-1 (y - p)",
            "M multiplies z, so the residuals need something that undoes it.": "X theta + y - p",
            "That is the new theta. The response has one entry for each entry of y.": (
                "theta + (X' W X)^-1 X' (y - p)"
            ),
        },
    },
)


def _step(
    theta: Array, X: Array, Y: Array, weights: Any = softmax_weights, columns: slice = slice(1, None)
) -> Array:
    """A step that can be given the wrong weights, or the wrong columns of the probabilities."""
    P = class_probabilities(X @ theta.reshape(Y.shape[1], -1).T)[:, columns]
    big_X = np.kron(np.eye(Y.shape[1]), X)
    return theta + np.linalg.solve(big_X.T @ weights(P) @ big_X, stacked_gradient(X, Y, P))


def _step_from_scrambled(theta: Array, X: Array, Y: Array) -> Array:
    scrambled = theta.reshape(-1, Y.shape[1]).T.ravel()
    return theta + softmax_step(scrambled, X, Y) - scrambled


@exercise(
    ([0.0, 0.0, 0.0, 0.0], [[1.0, -1.0], [1.0, 0.0], [1.0, 2.0]], [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]),
    random=_any_step,
    mistakes={
        "The reference is the first column of the probabilities. Drop that one, not the last.": partial(
            _step, columns=slice(-1)
        ),
        "class_probabilities returns the reference's column too. Drop it, so that P has the shape of Y.": (
            partial(_step, columns=slice(None))
        ),
        "P still has the reference's column, so Y - P does not fit. Drop that column first.": (
            lambda theta, X, Y: Y - class_probabilities(X @ theta.reshape(Y.shape[1], -1).T)
        ),
        "That is the change. Return the new theta.": lambda theta, X, Y: softmax_step(theta, X, Y) - theta,
        "That step goes downhill. Check its sign.": lambda theta, X, Y: 2 * theta - softmax_step(theta, X, Y),
        "That treats each class by itself. Use the whole of W.": partial(_step, weights=_own_blocks),
        "theta lists one class after another, so reshape it to K - 1 rows, and then transpose.": (
            _step_from_scrambled
        ),
    },
)
def softmax_step(theta: Array, X: Array, Y: Array) -> Array:
    scores = X @ theta.reshape(Y.shape[1], -1).T
    P = class_probabilities(scores)[:, 1:]
    big_X = np.kron(np.eye(Y.shape[1]), X)
    curvature = big_X.T @ softmax_weights(P) @ big_X
    return theta + np.linalg.solve(curvature, stacked_gradient(X, Y, P))
