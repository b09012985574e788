"""Logistic, probit and multinomial regression by maximum likelihood, or with a Gaussian prior."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers import inputs
from helpers.design import column_titles, standardise
from helpers.fitting import Problem, solve
from helpers.inputs import Array, Features
from helpers.likelihoods import LOGIT, MULTINOMIAL, PROBIT, Model
from helpers.separation import SeparationError
from helpers.shortcut import solve_from_sample

__all__ = ["Fit", "SeparationError", "fit_logistic", "fit_multinomial", "fit_probit"]

MAX_COEFFICIENTS = 2000


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """A fitted model. It displays as a table of coefficients.

    Attributes:
        coef: in the units of X, intercept first. (p,), or (p, K - 1) for a multinomial fit, where
            column k compares class k + 1 with class 0.
        log_likelihood: summed over the rows, in natural logarithms, without the prior.
        classes: (K,) the labels, sorted. Of two, the second is the positive one.
        names: the column names, if X had them.
    """

    coef: Array
    log_likelihood: float
    classes: Array
    names: Sequence[Any] | None
    _problem: Problem
    _solution: Array

    @cached_property
    def covariance(self) -> Array:
        """The inverse of the curvature at the maximum, prior included, in the order of ``coef.T.ravel()``."""
        root = self._covariance_root
        return root @ root.T

    @cached_property
    def standard_errors(self) -> Array:
        """In the shape of ``coef``. With a prior, these approximate the posterior's standard deviations."""
        return np.hypot.reduce(self._covariance_root, axis=1, initial=0).reshape(self.coef.T.shape).T

    @cached_property
    @np.errstate(under="ignore")
    def _covariance_root(self) -> Array:
        problem = self._problem
        curvature = -problem.log_posterior(self._solution, *problem.data()).hessian
        to_user_units = np.kron(np.eye(problem.n_classes - 1), problem.design.to_user_units())
        return np.linalg.solve(np.linalg.cholesky(curvature), to_user_units.T).T

    def scores(self, X: Features) -> Array:
        """The intercept plus X times the weights: (n,), or (n, K - 1) for a multinomial fit."""
        design = self._problem.design
        d = len(design.centre)
        # Centring first keeps the digits that a huge intercept would cancel.
        centred = inputs.new_features(X, d, self.names) - design.centre
        coef = design.basis @ self._solution.reshape(self.coef.T.shape).T
        return centred @ coef[-d:] + coef[:-d].sum(axis=0)

    @np.errstate(under="ignore")
    def predict_log_proba(self, X: Features) -> Array:
        """(n, K) natural logarithms of the class probabilities, accurate far into the tails."""
        return self._problem.model.log_probabilities(self.scores(X).reshape(-1, len(self.classes) - 1))

    @np.errstate(under="ignore")
    def predict_proba(self, X: Features) -> Array:
        """(n, K) class probabilities, in the order of ``classes``."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Features) -> Array:
        """(n,) the most probable label for each row. An exact tie goes to the later class."""
        return self.classes[::-1][self.predict_log_proba(X)[:, ::-1].argmax(axis=1)]

    def held_out_log_likelihood(self, X: Features, y: ArrayLike) -> float:
        """The summed log-likelihood of other data under this fit."""
        log_probabilities = self.predict_log_proba(X)
        codes = inputs.known_classes(inputs.vector(inputs.labels(y, "y"), "y"), self.classes)
        inputs.same_length(X=log_probabilities, y=codes)
        return float(log_probabilities[np.arange(len(codes)), codes].sum())

    def bits_per_event(self, X: Features, y: ArrayLike) -> float:
        """How much better than the training set's constant rate a two-class fit predicts other data.

        The gain in log-likelihood, in bits, is divided by the number of positive labels: bits per spike.
        """
        if len(self.classes) != 2:
            raise ValueError("Bits per event needs two classes. Use held_out_log_likelihood.")
        score = self.held_out_log_likelihood(X, y)
        codes = inputs.known_classes(inputs.labels(y, "y"), self.classes)
        events, rate = int(codes.sum()), self._problem.codes.mean()
        if events == 0:
            raise ValueError(
                f"y has no label {self.classes.tolist()[1]!r}, so there is no event to divide by."
            )
        constant = events * np.log(rate) + (codes.size - events) * np.log1p(-rate)
        return float((score - constant) / np.log(2) / events)

    def __repr__(self) -> str:
        problem, d = self._problem, len(self._problem.design.centre)
        prior = "" if problem.prior_sd is None else f", prior SD {problem.prior_sd:g}"
        lines = [
            f"{problem.model.name.capitalize()} fit to {len(problem.codes)} rows{prior}: "
            f"log-likelihood {self.log_likelihood:.3f}"
        ]
        # repr spells out line breaks and terminal codes, so a name cannot disturb the table.
        names = [
            str(name) if str(name).isprintable() else repr(name)
            for name in self.names or column_titles(None, d)
        ]
        names = ["intercept"] * (len(self.coef) - d) + names
        width = max(map(len, names))
        first, *others = (
            int(c) if isinstance(c, float) and c.is_integer() else c for c in self.classes.tolist()
        )
        columns = (array.reshape(len(names), -1).T for array in (self.coef, self.standard_errors))
        for label, coef, errors in zip(others, *columns):
            lines += [
                "",
                f"y = {label!r} against y = {first!r}",
                f"{'':{width}}  {'coefficient':>12}  standard error",
            ]
            lines += [f"{name:{width}}  {c:12.4g}  {e:14.3g}" for name, c, e in zip(names, coef, errors)]
        return "\n".join(lines)


def fit_logistic(X: Features, y: ArrayLike, intercept: bool = True, prior_sd: float | None = None) -> Fit:
    """Fit P(positive class) = sigmoid(b + x @ w).

    Args:
        X: (n, d) features of any offset and unit, as an array, a data frame or a dict of columns.
        y: (n,) labels of two classes. The later in sorted order is the positive one.
        intercept: whether to fit b. Pass False if X has its own column of ones.
        prior_sd: the SD of a zero-mean Gaussian prior on each weight, in the units of X. The intercept
            has no prior. None means plain maximum likelihood.

    Raises:
        SeparationError: if there is no prior and the likelihood has no maximum.
        ValueError: for collinear columns, missing values, wrong shapes, or a fit that does not converge.
    """
    return _fit(LOGIT, X, y, intercept, prior_sd)


def fit_probit(X: Features, y: ArrayLike, intercept: bool = True, prior_sd: float | None = None) -> Fit:
    """Fit P(positive class) = Phi(b + x @ w), with the arguments of `fit_logistic`.

    Standard errors come from the observed information.
    """
    return _fit(PROBIT, X, y, intercept, prior_sd)


def fit_multinomial(X: Features, y: ArrayLike, intercept: bool = True, prior_sd: float | None = None) -> Fit:
    """Fit a softmax over two or more classes, with the arguments of `fit_logistic`.

    Coefficients are differences from the first class. The prior is on each class's own weights, before
    differences are taken, so renaming the classes does not change the probabilities.
    """
    return _fit(MULTINOMIAL, X, y, intercept, prior_sd)


@np.errstate(under="ignore")
def _fit(model: Model, X: Features, y: ArrayLike, intercept: bool, prior_sd: float | None) -> Fit:
    table, classes, codes = inputs.labelled(X, y, binary=model.binary)
    problem = pose(model, table, codes.copy(), len(classes), intercept, prior_sd)
    names = inputs.column_names(X)
    problem, solution, value = solve_from_sample(problem) or solve(problem, X)
    coef = problem.design.to_user_units() @ solution.reshape(len(classes) - 1, -1).T
    log_likelihood = float(value - problem.log_prior(solution))
    return Fit(coef[:, 0] if model.binary else coef, log_likelihood, classes, names, problem, solution)


def pose(
    model: Model, X: Array, codes: Array, n_classes: int, intercept: bool, prior_sd: float | None
) -> Problem:
    """Check a fit's options and size, and standardise its checked features X (..., n, d)."""
    if intercept not in (True, False):
        raise ValueError(f"intercept must be True or False, but is {intercept!r}.")
    size = (X.shape[-1] + intercept) * (n_classes - 1)
    if size > MAX_COEFFICIENTS:
        raise ValueError(
            f"{X.shape[-1]:,} columns and {n_classes:,} classes need {size:,} coefficients, "
            f"and the limit is {MAX_COEFFICIENTS:,}. If X has one row per feature, transpose it."
        )
    prior_sd = None if prior_sd is None else inputs.positive(prior_sd, "prior_sd")
    return Problem(model, standardise(X, bool(intercept)), codes, n_classes, prior_sd)
