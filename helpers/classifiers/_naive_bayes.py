"""Naive Bayes for counts: each class draws its words, or spikes, from its own multinomial distribution."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from helpers import inputs
from helpers.inputs import Array, Features
from helpers.likelihoods import weighted_logs


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    """A fitted model.

    Attributes:
        classes: (K,) the labels, sorted.
        class_probabilities: (K,) each class's share of the training rows.
        probabilities: (K, m) each category's probability within each class.
        names: the column names, if the counts had them.
    """

    classes: Array
    class_probabilities: Array
    probabilities: Array
    names: Sequence[Any] | None

    def log_joint(self, counts: Features) -> Array:
        """(n, K) log P(class, counts), less a term that all classes share. A class ruled out gets -inf."""
        table = inputs.new_features(counts, self.probabilities.shape[1], self.names, "counts")
        scores = weighted_logs(inputs.non_negative(table, "counts"), self.probabilities.T)
        return scores + np.log(self.class_probabilities)

    @np.errstate(under="ignore")
    def predict_log_proba(self, counts: Features) -> Array:
        """(n, K) natural logarithms of the class probabilities."""
        scores = self.log_joint(counts)
        inputs.refuse(
            np.isneginf(scores).all(axis=1),
            "counts",
            "a row that every class rules out",
            "Each class has a zero count for something in it. Fit with alpha above 0.",
        )
        return special.log_softmax(scores, axis=1)

    @np.errstate(under="ignore")
    def predict_proba(self, counts: Features) -> Array:
        """(n, K) class probabilities, in the order of ``classes``."""
        return np.exp(self.predict_log_proba(counts))

    def predict(self, counts: Features) -> Array:
        """(n,) the most probable label for each row. An exact tie goes to the later class."""
        return inputs.likeliest(self.classes, self.predict_log_proba(counts))

    def held_out_log_likelihood(self, counts: Features, y: ArrayLike) -> float:
        """The sum over the rows of log P(its label in y (n,) | its counts), as a regression's fit gives."""
        counts, y = inputs.aligned(counts=counts, y=y)
        logs = self.predict_log_proba(counts)
        codes = inputs.known_classes(inputs.vector(inputs.labels(y, "y"), "y"), self.classes)
        inputs.same_length(counts=logs, y=codes)
        return float(logs[np.arange(len(logs)), codes].sum())


def fit_naive_bayes(counts: Features, y: ArrayLike, alpha: float = 1.0) -> NaiveBayes:
    """Fit to counts (n, m) and labels y (n,), adding ``alpha`` to each class's total for each category."""
    counts, y = inputs.aligned(counts=counts, y=y)
    table = inputs.non_negative(inputs.features(counts, "counts"), "counts")
    _, classes, codes = inputs.labelled(table, y)
    alpha = inputs.number(inputs.non_negative(alpha, "alpha"), "alpha")
    totals = np.array([table[codes == k].sum(axis=0) for k in range(len(classes))]) + alpha
    if empty := classes[~totals.any(axis=1)].tolist():
        raise ValueError(f"The classes {empty} have no counts at all. Fit with alpha above 0.")
    shares = np.bincount(codes) / len(codes)
    return NaiveBayes(
        classes, shares, totals / totals.sum(axis=1, keepdims=True), inputs.column_names(counts)
    )
