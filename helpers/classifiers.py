"""Linear classifiers trained by least squares, the pocket algorithm and gradient ascent, and naive Bayes.

The first three take one data set, X (n, d) and y (n,), or many at once: X (replicates, n, d) and
y (replicates, n) or (n,). They add the intercept themselves, and put it first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers import design, inputs
from helpers.inputs import Array, Features, Seed
from helpers.likelihoods import logit_terms, with_ones
from helpers.naive_bayes import NaiveBayes, fit_naive_bayes
from helpers.optimisers import Climb, gradient_ascent

__all__ = ["LinearClassifier", "NaiveBayes", "fit_naive_bayes", "least_squares", "logistic_ascent", "pocket"]

STALLED = "stalled"


@dataclass(frozen=True, eq=False)
class LinearClassifier:
    """The rule "positive class where b + x @ w >= 0". With replicates, results gain a first axis.

    Attributes:
        coef: (p,), intercept first.
        classes: (2,) the labels, sorted. The second is the positive one.
        training_error: the share of training rows that are not strictly on their own side.
        updates: how many perceptron updates were made.
        names: the column names, if X had them.
    """

    coef: Array
    classes: Array
    training_error: Any
    updates: Any
    intercept: bool
    names: Sequence[Any] | None

    def predict(self, X: Features) -> Array:
        """The label for each row of X (n, d), or of X (replicates, n, d)."""
        d = self.coef.shape[-1] - self.intercept
        table = inputs.numbers(X, "X") if _is_stack(X) else inputs.new_features(X, d, self.names)  # type: ignore[arg-type]
        if table.shape[-1] != d:
            raise ValueError(f"X has shape {table.shape}, but the model was fitted on {d} columns.")
        scores = np.matvec(with_ones(table) if self.intercept else table, self.coef)
        return self.classes[(scores >= 0).astype(int)]


def least_squares(X: Features, y: ArrayLike, intercept: bool = True) -> LinearClassifier:
    """Fit a straight line to labels coded as -1 and +1, and classify by its sign."""
    table, classes, sign = _training_set(X, y)
    scaled = design.standardise(table, intercept)
    coef = np.empty(scaled.basis.shape[:-1])
    easy = design.well_conditioned(scaled.Z)
    coef[easy] = _normal_equations(scaled.select(easy), sign[easy])
    for i in np.flatnonzero(~easy):
        design.require_independent(scaled.select(i), X)
        coef[i] = _normal_equations(design.decorrelate(scaled.select(i), np.ones(sign.shape[1]))[0], sign[i])
    errors = np.count_nonzero(np.vecmat(coef, _signed_columns(table, sign, intercept)) <= 0, axis=1)
    return _classifier(X, coef, classes, errors / sign.shape[1], np.zeros(len(coef), int), intercept)


def _normal_equations(scaled: design.Design, sign: Array) -> Array:
    Z = scaled.Z
    return np.matvec(scaled.to_user_units(), np.linalg.solve(Z.mT @ Z, Z.mT @ sign[..., None])[..., 0])


def pocket(
    X: Features,
    y: ArrayLike,
    intercept: bool = True,
    *,
    start: ArrayLike | None = None,
    max_updates: int = 1000,
    rng: Seed = None,
) -> LinearClassifier:
    """Run the perceptron on randomly chosen wrong rows, and keep the coefficients that made the fewest errors.

    It begins at ``start`` (zeros by default), which counts as a candidate, and stops early at no errors. The
    perceptron cannot cope with features far from size 1, so it standardises those first.
    """
    table, classes, sign = _training_set(X, y)
    signed, to_user_units = _perceptron_units(table, sign, intercept)
    replicates, p, n = signed.shape
    generator = np.random.default_rng(rng)
    current = np.linalg.solve(to_user_units, _starting_point(start, replicates, p)[..., None])[..., 0]
    best, fewest, updates = current.copy(), np.full(replicates, n + 1), np.zeros(replicates, int)
    running = np.arange(replicates)
    for update in range(inputs.whole_number(max_updates, "max_updates", least=0) + 1):
        # Wrong rows of all replicates, in one sorted list. A margin of 0 is wrong, or zeros would never move.
        wrong = np.flatnonzero((current[:, None, :] @ signed) <= 0)
        bounds = np.searchsorted(wrong, n * np.arange(len(running) + 1))
        first, errors = bounds[:-1], bounds[1:] - bounds[:-1]
        better = errors < fewest[running]
        best[running[better]], fewest[running[better]] = current[better], errors[better]
        updates[running] = update
        if not errors.all():
            going = errors > 0
            running, current, signed, first, errors = (
                a[going] for a in (running, current, signed, first, errors)
            )
            if len(running) == 0:
                break
        chosen = wrong[first + (generator.random(len(running)) * errors).astype(int)] % n
        current += signed[np.arange(len(running)), :, chosen]
    return _classifier(X, np.matvec(to_user_units, best), classes, fewest / n, updates, intercept)


def _perceptron_units(X: Array, sign: Array, intercept: bool) -> tuple[Array, Array]:
    """Return `_signed_columns`, standardised where features are awkward, and the way back to the user's units."""
    scaled, signed = design.standardise(X, intercept), _signed_columns(X, sign, intercept)
    back = scaled.to_user_units()
    spread = 1 / np.diagonal(back, axis1=1, axis2=2)
    awkward = ((spread < 0.1) | (spread > 30)).any(axis=1) | (np.abs(scaled.centre) > 30).any(axis=1)
    signed[awkward] = scaled.Z[awkward].mT * sign[awkward, None, :]
    back[~awkward] = np.eye(back.shape[-1])
    return signed, back


@np.errstate(over="ignore", under="ignore", invalid="ignore")
def logistic_ascent(
    X: Features,
    y: ArrayLike,
    learning_rate: ArrayLike,
    intercept: bool = True,
    *,
    start: ArrayLike | None = None,
    max_steps: int = 1000,
    tolerance: float = 1e-6,
) -> Climb:
    """Climb the summed logistic log-likelihood by plain `gradient_ascent`, on the features as they are.

    This is for studying the method: use `fit_logistic` to get the answer. If the gradient becomes small far
    from any maximum, as it does on separated or badly scaled data, the reason given is "stalled".
    """
    table, _, sign = _training_set(X, y)
    signed = _signed_columns(table, sign, intercept)
    first = _starting_point(start, *signed.shape[:2])
    climb = gradient_ascent(
        _logistic_gradient, first, learning_rate, data=[signed], max_steps=max_steps, tolerance=tolerance
    )
    # At a true maximum, a Newton step would hardly move any margin.
    done = climb.converged
    Z = design.standardise(table[done], intercept).Z if done.any() else signed[done].mT
    margins = np.vecmat(climb.x[done], signed[done])
    _, slope, curvature = logit_terms(margins)
    inverse = np.linalg.pinv((Z.mT * curvature[:, None, :]) @ Z, hermitian=True)
    shift = np.matvec(Z, np.matvec(inverse, np.vecmat(sign[done] * slope, Z)))
    reason = climb.reason.copy()
    reason[np.flatnonzero(done)[(np.abs(shift).max(axis=1) > 0.5) | (margins > 0).all(axis=1)]] = STALLED
    if _is_stack(X):
        return replace(climb, reason=reason)
    return Climb(climb.path[:, 0], int(climb.steps[0]), str(reason[0]))


def _logistic_gradient(coef: Array, signed: Array) -> Array:
    """The sum over rows of sign * x / (1 + exp(margin)). If exp overflows, the row rightly counts for nothing."""
    weight = coef[:, None, :] @ signed
    np.exp(weight, out=weight)  # working in place saves making an array per operation
    weight += 1
    np.reciprocal(weight, out=weight)
    return (signed @ weight.mT)[..., 0]


def _is_stack(X: Any) -> bool:
    return inputs.column_names(X) is None and inputs.as_array(X, "X").ndim == 3


def _training_set(X: Any, y: ArrayLike) -> tuple[Array, Array, Array]:
    """Return features (replicates, n, d), the two classes, and signs (replicates, n). One data set is one replicate."""
    table, classes, codes = (
        inputs.labelled_replicates(X, y) if _is_stack(X) else inputs.labelled(X, y, binary=True)
    )
    return table.reshape(-1, *table.shape[-2:]), classes, np.atleast_2d(2.0 * codes - 1)


def _signed_columns(X: Array, sign: Array, intercept: bool) -> Array:
    """(replicates, p, n) features times their labels' signs, so that coef @ signed gives the margins."""
    return np.ascontiguousarray((with_ones(X) if intercept else X).mT * sign[:, None, :])


def _starting_point(start: ArrayLike | None, replicates: int, p: int) -> Array:
    first = np.zeros(p) if start is None else inputs.numbers(start, "start")
    if first.shape not in ((p,), (replicates, p)):
        raise ValueError(f"start has shape {first.shape}, but each fit has {p} coefficients.")
    return np.broadcast_to(first, (replicates, p))


def _classifier(
    X: Any, coef: Array, classes: Array, error: Array, updates: Array, intercept: bool
) -> LinearClassifier:
    which: Any = ... if _is_stack(X) else 0
    return LinearClassifier(
        coef[which], classes, error[which], updates[which], bool(intercept), inputs.column_names(X)
    )
