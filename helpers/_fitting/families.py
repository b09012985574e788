"""What differs between models: how a response is read, each row's terms, and when there is no maximum.

Scores have shape (outputs, n). There is one output, except in the multinomial model, which has K - 1.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from helpers import inputs, likelihoods
from helpers.inputs import Array
from helpers.likelihoods import Terms


@dataclass(frozen=True, eq=False)
class Data:
    """Checked features X (n, d), responses y (n,), and how many times each row counts, if not once."""

    X: Array
    y: Array
    weights: Array | None = None
    names: Sequence[Any] | None = None

    def take(self, rows: Any) -> "Data":
        """Some of the rows."""
        return Data(
            self.X[rows], self.y[rows], None if self.weights is None else self.weights[rows], self.names
        )

    def weighted(self, per_row: Array) -> Array:
        """Multiply (..., n) values by the rows' weights."""
        return per_row if self.weights is None else per_row * self.weights

    def mean(self) -> Array:
        """(1,) the weighted mean response."""
        total = self.y.shape[-1] if self.weights is None else self.weights.sum()
        return self.weighted(self.y).sum(axis=-1, keepdims=True) / total


class Family(ABC):
    """One kind of model. Each fit has its own instance, which remembers how the training responses were coded."""

    classes: Any = None
    outputs = 1
    no_maximum: str  # the reason, with {} in place of the columns to blame

    def read(self, X: Any, y: ArrayLike, **sizes: Any) -> Data:
        """The door: check a caller's data. The caller's own objects go no further."""
        sizes = {name: size for name, size in sizes.items() if size is not None}  # trials, or exposure
        X, y, *given = inputs.aligned(X=X, y=y, **sizes)
        table, (response, weights) = inputs.features(X), self.response(y, **dict(zip(sizes, given)))
        inputs.same_length(X=table, y=response)
        data = Data(table, response, weights, inputs.column_names(X))
        return data if weights is None or weights.all() else data.take(weights > 0)

    @abstractmethod
    def response(self, y: ArrayLike) -> tuple[Array, Array | None]:
        """Check y, and return it as `terms` takes it, with the rows' weights if it has any."""

    @abstractmethod
    def terms(self, scores: Array, data: Data) -> Terms:
        """Each row's log-likelihood, slope and curvature, before weights."""

    @abstractmethod
    def baseline(self, data: Data) -> Array:
        """(outputs,) the best scores for a model with no features."""

    @abstractmethod
    def pulls(self, y: Array) -> tuple[Array, Array]:
        """Row numbers, and the class that each is pulled towards. A maximum exists unless these are separated."""

    @abstractmethod
    def predict(self, scores: Array) -> Array:
        """(n,) the predicted responses."""

    @abstractmethod
    def log_probabilities(self, scores: Array) -> Array:
        """(n, K) natural logarithms of the class probabilities."""

    @abstractmethod
    def headings(self) -> list[str]:
        """What each output's score means, for a table of coefficients."""

    @np.errstate(under="ignore", over="ignore")
    def log_likelihood(self, scores: Array, data: Data) -> float:
        """The sum over the rows."""
        return float(data.weighted(self.terms(scores, data)[0]).sum()) + self.constant(data)

    def constant(self, data: Data) -> float:
        """The part of the log-likelihood that `terms` leaves out, since no coefficient changes it."""
        return 0.0

    def hessian(self, X: Array, curvature: Array) -> Array:
        """The Hessian, from the last of the `terms`."""
        return likelihoods.hessian(X, curvature)

    def doubt(self, curvature: Array) -> Array:
        """(n,) roughly how much each row adds to the `hessian`."""
        return curvature[0]

    def prior_precision(self, precision: Array) -> Array:
        """The prior's precision matrix for all the outputs, given that for one."""
        return precision


class Classes(Family):
    """A model of class labels, which it codes as 0, 1 and so on."""

    binary = True
    no_maximum = (
        "The classes are separated by {}: a boundary has no row on its wrong side (some may lie on it)"
    )

    def response(self, y: ArrayLike) -> tuple[Array, Array | None]:
        labels = inputs.vector(inputs.labels(y, "y"), "y")
        if self.classes is not None:
            return inputs.known_classes(labels, self.classes), None
        self.classes, codes = inputs.classes(labels, binary=self.binary)
        self.outputs = len(self.classes) - 1
        return codes, None

    def predict(self, scores: Array) -> Array:
        return inputs.likeliest(self.classes, self.log_probabilities(scores))

    def headings(self) -> list[str]:
        first, *others = (
            int(c) if isinstance(c, float) and c.is_integer() else c for c in self.classes.tolist()
        )
        return [f"y = {label!r} against y = {first!r}" for label in others]


class TwoClasses(Classes):
    """P(y = 1) = cdf(score). A row of k successes in n trials has response k / n, and weight n."""

    signed_terms: Callable[[Array, Any], Terms]
    log_cdf: Callable[[Array], Array]
    inverse_cdf: Callable[[Array], Array]

    def response(self, y: ArrayLike, trials: ArrayLike | None = None) -> tuple[Array, Array | None]:
        if trials is None:
            return super().response(y)
        k = np.rint(inputs.vector(inputs.whole_counts(y, "y"), "y"))
        n = np.rint(inputs.one_each(inputs.whole_counts(trials, "trials"), k.shape, "trials"))
        inputs.refuse(
            k > n, "y", "more successes than trials", "trials counts the successes and the failures."
        )
        if self.classes is None:
            self.classes = np.array([0, 1])
        return k / np.maximum(n, 1), n

    def terms(self, scores: Array, data: Data) -> Terms:
        if data.weights is None:
            return self.signed_terms(scores, 2.0 * data.y - 1)
        success, failure = (np.array(self.signed_terms(scores, sign)) for sign in (1, -1))
        # Many trials would magnify the rounding in the logarithm of a probability near 1.
        success[0], failure[0] = self.log_cdf(scores), self.log_cdf(-scores)
        return tuple(data.y * success + (1 - data.y) * failure)

    def constant(self, data: Data) -> float:
        if data.weights is None:
            return 0.0
        k, n = data.weighted(data.y), data.weights
        return float(np.sum(special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)))

    def baseline(self, data: Data) -> Array:
        return self.inverse_cdf(data.mean())

    def pulls(self, y: Array) -> tuple[Array, Array]:
        towards, rows = np.nonzero([y < 1, y > 0])
        return rows, towards

    def log_probabilities(self, scores: Array) -> Array:
        return self.log_cdf(scores.T * [-1, 1])


class Logistic(TwoClasses):
    signed_terms, log_cdf, inverse_cdf = (
        staticmethod(likelihoods.logit_terms),
        special.log_expit,
        special.logit,
    )


class Probit(TwoClasses):
    signed_terms, log_cdf, inverse_cdf = (
        staticmethod(likelihoods.probit_terms),
        special.log_ndtr,
        special.ndtri,
    )


class Multinomial(Classes):
    """The softmax, in which the first class has score 0. The last of its `terms` is the probabilities."""

    binary = False

    def terms(self, scores: Array, data: Data) -> Terms:
        return likelihoods.softmax_terms(scores, data.y)

    def baseline(self, data: Data) -> Array:
        logs = np.log(np.bincount(data.y, data.weights, len(self.classes)))
        return logs[1:] - logs[0]

    def pulls(self, y: Array) -> tuple[Array, Array]:
        return np.arange(len(y)), y

    def log_probabilities(self, scores: Array) -> Array:
        return special.log_softmax(np.insert(scores.T, 0, 0, axis=1), axis=1)

    def hessian(self, X: Array, curvature: Array) -> Array:
        return likelihoods.softmax_hessian(X, curvature)

    def doubt(self, curvature: Array) -> Array:
        return np.sort(curvature, axis=0)[:-1].sum(axis=0)  # the chance of any class but the likeliest

    def prior_precision(self, precision: Array) -> Array:
        # Every class's weights get the same prior, so the choice of reference class changes nothing.
        return np.kron(np.eye(self.outputs) - 1 / len(self.classes), precision)


class Poisson(Family):
    """Counts with mean exposure * exp(score). A row's response is its rate, and its weight is its exposure."""

    no_maximum = (
        "The counts are separated by {}: every row beyond some boundary is zero, and all others lie on it"
    )

    def response(self, y: ArrayLike, exposure: ArrayLike | None = None) -> tuple[Array, Array | None]:
        counts = inputs.vector(inputs.whole_counts(y, "counts"), "counts")
        if exposure is None:
            return counts, None
        time = inputs.one_each(inputs.non_negative(exposure, "exposure"), counts.shape, "exposure")
        inputs.refuse(
            (time == 0) & (counts > 0), "exposure", "a zero beside a count", "Events need time to happen."
        )
        return counts / np.where(time > 0, time, 1), time

    def terms(self, scores: Array, data: Data) -> Terms:
        return likelihoods.poisson_terms(scores, data.y)

    def constant(self, data: Data) -> float:
        counts = data.weighted(data.y)
        exposure = 0 if data.weights is None else counts @ np.log(data.weights)
        if counts.max() > len(counts):
            return float(exposure - special.gammaln(counts + 1).sum())
        tally = np.bincount(np.rint(counts).astype(int))  # small counts repeat, and gammaln is slow
        return float(exposure - tally @ special.gammaln(np.arange(len(tally)) + 1))

    def baseline(self, data: Data) -> Array:
        return np.log(data.mean())

    def pulls(self, y: Array) -> tuple[Array, Array]:
        # Every row pulls its rate down, and only a count above zero also pulls it up.
        towards, rows = np.nonzero([y >= 0, y > 0])
        return rows, towards

    def predict(self, scores: Array) -> Array:
        return np.exp(scores[0])

    def log_probabilities(self, scores: Array) -> Array:
        raise ValueError("A Poisson fit has no classes. Use predict for the mean count.")

    def headings(self) -> list[str]:
        return ["log of the rate"]
