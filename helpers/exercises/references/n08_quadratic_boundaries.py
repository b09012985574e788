"""References for notebook 8."""

import numpy as np

from helpers.exercises._kinds import choice, exercise
from helpers.inputs import Array
from helpers.regression import fit_logistic

choice(
    "straight_boundary_verdict",
    "B",
    A="Two equally common classes can lie on opposite sides of a line. What matters is where they lie.",
    C="Overlap is no trouble: notebook 7's classes overlapped too. It is a clean separation that breaks the fit.",
    D="More trials pin the best line down more precisely. They do not make it a better line.",
)


def _trials(rng: np.random.Generator) -> tuple[Array, Array, int]:
    features = rng.normal(size=(rng.integers(70, 90), 2))
    return (
        features,
        (features @ [1, -0.5] > rng.logistic(size=len(features))).astype(int),
        int(rng.integers(45, 60)),
    )


def _error(features: Array, y: Array, fitted_on: slice, scored_on: slice) -> float:
    fit = fit_logistic(features[fitted_on], y[fitted_on])
    return np.mean(fit.predict(features[scored_on]) != y[scored_on])


@exercise(
    (np.arange(-2.0, 8.0)[:, None], [0, 0, 1, 0, 1, 1, 0, 0, 1, 0], 6),
    random=_trials,
    mistakes={
        "Your fit has seen the test rows. Fit on the training rows alone.": lambda features, y, n: (
            _error(features, y, slice(None), slice(n)),
            _error(features, y, slice(None), slice(n, None)),
        ),
        "Divide each set's mistakes by that set's own size.": lambda features, y, n: tuple(
            np.multiply(train_and_test_errors(features, y, n), [n / len(y), 1 - n / len(y)])
        ),
        "Do not fit again on the test rows. Score the same fit on both.": lambda features, y, n: (
            _error(features, y, slice(n), slice(n)),
            _error(features, y, slice(n, None), slice(n, None)),
        ),
    },
)
def train_and_test_errors(features: Array, y: Array, n_train: int) -> tuple[float, float]:
    fit = fit_logistic(features[:n_train], y[:n_train])
    wrong = fit.predict(features) != y
    return wrong[:n_train].mean(), wrong[n_train:].mean()


@exercise(
    ([[2.0, 3.0], [-1.0, 5.0]],),
    random=lambda rng: (rng.normal(size=(rng.integers(1, 8), 2)),),
    mistakes={
        "Keep x1 and x2 as well as the three new columns.": lambda x: quadratic_features(x)[:, 2:],
        "Leave out the column of ones: the fit adds it.": lambda x: np.insert(
            quadratic_features(x), 0, 1, axis=1
        ),
        "x[0] is the first trial. The first column is x[:, 0].": lambda x: quadratic_features(x[:2].T),
        "Put the product last, after both squares.": lambda x: quadratic_features(x)[:, [0, 1, 2, 4, 3]],
    },
)
def quadratic_features(x: Array) -> Array:
    x1, x2 = x[:, 0], x[:, 1]
    return np.column_stack([x1, x2, x1**2, x2**2, x1 * x2])


@exercise(
    (-4.0, [0.0, 0.0], 1.0),
    (-4.0, [2.0, -1.0], 3.0),
    (1.0, [0.5, 3.0], -2.0),
    random=lambda rng: (-rng.uniform(0.5, 4), rng.normal(0, 2, 2), rng.uniform(0.3, 3)),
    mistakes={
        "A radius is never negative, though v may be.": lambda b, w, v: boundary_radius(b, w, v) * np.sign(v),
        "When you square the centre, square its 2 as well.": lambda b, w, v: np.sqrt(
            w @ w / (2 * v**2) - b / v
        ),
        "The linear terms move the centre, and change the radius too.": lambda b, w, v: np.sqrt(-b / v),
    },
)
def boundary_radius(b: float, w: Array, v: float) -> float:
    centre = -w / (2 * v)
    return float(np.sqrt(centre @ centre - b / v))


choice(
    "nested_models_guarantee",
    "D",
    A="It could copy the linear model, but the fit does not look for the fewest errors, so it may choose not to.",
    B="A needless weight is fitted to the noise, and is never exactly zero. That can cost errors on new trials.",
    C="The fit never sees the test trials, so it can promise nothing about them.",
)


@exercise(
    ([1, 1, 0, 0], [1, 0, 1, 0]),
    random=lambda rng: tuple(rng.integers(0, 2, (2, 9))),
    mistakes={
        "Misses and false alarms are swapped. A miss is a real spike that we did not predict.": (
            lambda y, predicted: outcome_kinds(predicted, y)
        ),
        "Return which trials are of each kind, and not how many.": lambda y, predicted: tuple(
            kind.sum() for kind in outcome_kinds(y, predicted)
        ),
    },
)
def outcome_kinds(y: Array, predicted: Array) -> tuple[Array, ...]:
    spiked, said_spike = y == 1, predicted == 1
    return spiked & said_spike, spiked & ~said_spike, ~spiked & said_spike, ~spiked & ~said_spike


@exercise(
    ([0.9, 0.6, 0.3, 0.7, 0.1], [1, 1, 1, 0, 0], 0.5),
    ([0.2, 0.4, 0.4, 0.8, 0.1, 0.3], [1, 1, 0, 1, 0, 0], 0.4),
    random=lambda rng: (
        rng.random(11),
        rng.permutation(np.arange(11) % 3 == 0).astype(int),
        rng.uniform(0.2, 0.8),
    ),
    mistakes={
        "Divide hits by the number of spikes and false alarms by the number of silences, not by n.": (
            lambda p, y, threshold: np.multiply(
                hit_and_false_alarm_rates(p, y, threshold), [y.mean(), 1 - y.mean()]
            )
        ),
        "Divide the false alarms by the number of silent trials, not by the number of spikes.": (
            lambda p, y, threshold: np.multiply(
                hit_and_false_alarm_rates(p, y, threshold), [1, 1 / y.mean() - 1]
            )
        ),
        "A probability equal to the threshold counts as a predicted spike.": lambda p, y, threshold: (
            hit_and_false_alarm_rates(p, y, threshold + 1e-9)
        ),
    },
)
def hit_and_false_alarm_rates(p: Array, y: Array, threshold: float) -> tuple[float, float]:
    said_spike = p >= threshold
    return said_spike[y == 1].mean(), said_spike[y == 0].mean()
