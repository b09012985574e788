"""References for notebooks 9 to 14."""

import numpy as np
from scipy import linalg, special

from helpers import likelihoods
from helpers.exercises.marking import exercise
from helpers.inputs import Array
from helpers.naive_bayes import fit_naive_bayes

DESIGN = [[1.0, 2.0], [1.0, -1.0], [1.0, 0.5]]
WIDER = [[1.0, 0.0, 3.0], [1.0, 2.0, -1.0], [1.0, 1.0, 1.0], [1.0, -2.0, 0.0]]


@exercise(
    ([0.0, 0.0], DESIGN),
    ([0.5, -1.0, 0.2], WIDER),
    extreme=[([0.0, 900.0], DESIGN)],
    hint="scipy.special.expit is a sigmoid that cannot overflow.",
    mistakes={"The weights are missing. Row i has weight sigma_i (1 - sigma_i).": lambda coef, X: -X.T @ X},
)
def logistic_hessian(coef: Array, X: Array) -> Array:
    return likelihoods.logit(coef, X, np.ones(len(X))).hessian


@exercise(
    ([[-4.0, 1.0], [1.0, -2.0]],),
    ([[-9.0, 2.0, 0.0], [2.0, -3.0, 1.0], [0.0, 1.0, -5.0]],),
    mistakes={
        "Those are variances. Take their square roots.": lambda hessian: standard_errors(hessian) ** 2,
        "Invert the whole matrix before you take its diagonal.": lambda hessian: (
            (-hessian.diagonal()) ** -0.5
        ),
        "The Hessian curves downwards, so change its sign first.": lambda hessian: np.sqrt(
            linalg.inv(hessian).diagonal()
        ),
    },
)
def standard_errors(hessian: Array) -> Array:
    curvatures, directions = linalg.eigh(-hessian)
    return np.sqrt(directions**2 @ (1 / curvatures))


@exercise(
    ([0.5, 2.0], [10.0], [4.0]),
    ([1.0, -1.0, 3.0], [2.0, -5.0], [0.5, 10.0]),
    mistakes={
        "The weights are right. The intercept must also absorb the means.": lambda gamma, mean, sd: (
            gamma / np.append(1, sd)
        ),
        "The intercept's correction uses the new weights, after dividing by sd.": lambda gamma, mean, sd: (
            in_original_units(gamma, mean * sd, sd)
        ),
        "Subtracting a mean lowers the score, so the intercept's correction has the other sign.": (
            lambda gamma, mean, sd: in_original_units(gamma, -mean, sd)
        ),
    },
)
def in_original_units(gamma: Array, mean: Array, sd: Array) -> Array:
    # A linear function is fixed by its values at the origin and at each unit vector.
    points = np.vstack([np.zeros(len(mean)), np.eye(len(mean))])
    return linalg.solve(likelihoods.with_ones(points), likelihoods.with_ones((points - mean) / sd) @ gamma)


@exercise(
    ([0.5, -1.0], DESIGN, [1.0, 0.0, 1.0]),
    ([0.1, 0.4, -0.3], WIDER, [0.0, 1.0, 1.0, 0.0]),
    extreme=[([0.0, 30.0], DESIGN, [0.0, 1.0, 1.0])],
    hint="Phi rounds to exactly 0 or 1 in the tails. Use log_ndtr(a) and log_ndtr(-a).",
    mistakes={
        "That is the logistic model. Use Phi, not the sigmoid.": lambda *given: (
            likelihoods.logit(*given).value
        ),
        "The labels are 0 and 1, so the margin's sign is 2 * y - 1.": lambda coef, X, y: special.log_ndtr(
            y * (X @ coef)
        ).sum(),
    },
)
def probit_log_likelihood(coef: Array, X: Array, y: Array) -> float:
    return likelihoods.probit(coef, X, y).value


@exercise(
    ([[1.0, 2.0]],),
    ([[0.5, -1.0, 0.0], [2.0, 1.0, -3.0]],),
    extreme=[([[1000.0, 999.0], [-1000.0, 0.0]],)],
    hint="Subtract each row's largest score, counting the reference's zero, before you take exp.",
    mistakes={
        "The reference class goes first, not last.": lambda scores: np.roll(
            class_probabilities(scores), -1, 1
        ),
        "Add a column of zeros for the reference class.": lambda scores: special.softmax(scores, axis=1),
    },
)
def class_probabilities(scores: Array) -> Array:
    return np.exp(likelihoods.MULTINOMIAL.log_probabilities(scores))


@exercise(
    ([[3.0, 1.0, 0.0], [0.0, 2.0, 6.0]], 1.0),
    ([[5.0, 0.0], [1.0, 1.0], [0.0, 9.0]], 0.5),
    mistakes={
        "Each row must total 1, so the denominator gains alpha for every word.": lambda totals, alpha: (
            (totals + alpha) / (totals.sum(axis=1, keepdims=True) + alpha)
        ),
        "The pseudo-counts belong in the denominator too.": lambda totals, alpha: (
            (totals + alpha) / totals.sum(axis=1, keepdims=True)
        ),
        "Normalise each class's row, not each word's column.": lambda totals, alpha: (
            smoothed_probabilities(totals.T, alpha).T
        ),
    },
)
def smoothed_probabilities(totals: Array, alpha: float) -> Array:
    return fit_naive_bayes(totals, np.arange(len(totals)), alpha).probabilities


@exercise(
    ([1.0, 0.0], [0.0, 0.0], [6.0, 1.0], [[1.0, 0.0], [0.0, 1.0]], [[4.0, 0.0], [0.0, 1.0]]),
    ([2.0, -1.0], [1.0, 2.0], [0.0, -3.0], [[2.0, 0.5], [0.5, 1.0]], [[1.0, -0.3], [-0.3, 3.0]]),
    mistakes={
        "Add the two standard deviations, not the two variances.": lambda w, m0, m1, c0, c1: (
            1 / (1 + (w @ (m1 - m0)) ** 2 / (w @ (c0 + c1) @ w))
        ),
    },
)
def risk_bound(w: Array, mean_0: Array, mean_1: Array, cov_0: Array, cov_1: Array) -> float:
    spread = sum(linalg.norm(linalg.cholesky(covariance) @ w) for covariance in (cov_0, cov_1))
    return float(np.cos(np.arctan2(w @ (mean_1 - mean_0), spread)) ** 2)
