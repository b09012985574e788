"""References for notebook 17."""

from typing import Any

import numpy as np
from scipy import special

from helpers.exercises._kinds import Each, Symbols, choice, exercise, formula
from helpers.inputs import Array

RATES = [[8.0, 1.0, 2.0], [1.0, 6.0, 3.0]]
NEEDS_DT = "A rate is per second. The mean count in the window is r dt."


@Symbols
def neurons(rng: np.random.Generator) -> dict[str, Any]:
    return {"r": Each(rng.uniform(1, 4, 3)), "k": Each(rng.integers(1, 4, 3)), "dt": rng.uniform(0.3, 0.9)}


def _windows(rng: np.random.Generator) -> tuple[Array, Array, float]:
    windows, cells, bins = rng.permutation([2, 3, 4])
    return rng.uniform(0.5, 9, (cells, bins)), rng.poisson(1.5, (windows, cells)), rng.uniform(0.1, 0.8)


formula(
    "population_probability",
    "prod(exp(-r dt) (r dt)^k / k!)",
    neurons,
    mistakes={
        "That is one neuron's probability. Combine all the neurons.": "exp(-r dt) (r dt)^k / k!",
        "The probabilities of independent events multiply.": "sum(exp(-r dt) (r dt)^k / k!)",
        NEEDS_DT: "prod(exp(-r) r^k / k!)",
        "The whole mean count is raised to the power k, so put it in brackets.": "prod(exp(-r dt) r dt^k / k!)",
    },
)

formula(
    "population_log_likelihood",
    "sum(k log(r dt) - r dt - log(k!))",
    neurons,
    without="prod",
    mistakes={
        "Keep every term for now, including the one from k!.": "sum(k log(r dt) - r dt)",
        "Keep every term for now, even those with no r.": "sum(k log(r) - r dt)",
        NEEDS_DT: "sum(k log(r) - r - log(k!))",
    },
)

formula(
    "read_out_weights",
    {"weight": "log(r)", "bias": "-dt sum(r)"},
    neurons,
    mistakes={
        "weight": {
            "That would pick the same winner, but it still holds a term with no x. Split the logarithm.": "log(r dt)",
            "The weight is what multiplies the count, so leave k out of it.": "k log(r)",
            "That is the whole weighted sum. Give only what multiplies one neuron's count.": "sum(k log(r))",
            "Look at what multiplies k in the log-likelihood. It is not the rate itself.": "r",
        },
        "bias": {
            "One term has no k but does depend on x, through the rates. It cannot be dropped.": "0",
            "The term from k! has no x, so drop it.": "-dt sum(r) - sum(log(k!))",
        },
    },
)


@exercise(
    (RATES, [[2, 0]], 0.5),
    ([[4.0, 1.0], [2.0, 9.0], [0.5, 3.0]], [[1, 0, 2], [0, 0, 0], [3, 1, 1], [0, 4, 0]], 0.2),
    random=_windows,
    mistakes={
        "The bias is missing: silence is evidence too.": lambda rates, counts, dt: counts @ np.log(rates),
        "The bias is an expected count, so it needs dt.": lambda rates, counts, dt: read_out(
            rates, counts, 1
        ),
        "That ranks the positions correctly, but its weights still hold log(dt), which has no x. Drop it.": (
            lambda rates, counts, dt: read_out(rates * dt, counts, 1)
        ),
    },
)
def read_out(rates: Array, counts: Array, dt: float) -> Array:
    weights = np.log(rates)
    bias = -dt * rates.sum(axis=0)
    return counts @ weights + bias


def _frames(rng: np.random.Generator) -> tuple[Array, Array, float, int]:
    n_bins = int(rng.integers(2, 6))
    bins = rng.permutation(np.append(np.arange(n_bins), rng.integers(0, n_bins, 5)))
    return bins, rng.poisson(2, (len(bins), rng.integers(2, 5))), rng.uniform(0.1, 0.8), n_bins


@exercise(
    ([0, 2, 0, 1], [[1, 0], [4, 1], [2, 0], [0, 3]], 0.5, 3),
    random=_frames,
    mistakes={
        "That is the mean count per frame. A rate is per second.": lambda bins, counts, dt, n_bins: (
            rates_by_bin(bins, counts, 1, n_bins)
        ),
        "That pools the neurons. Sum over the frames only, with axis=0.": lambda bins, counts, dt, n_bins: (
            np.tile(rates_by_bin(bins, counts, dt, n_bins).mean(axis=0), (counts.shape[1], 1))
        ),
        "Those are the total spikes. Divide by the time spent in each bin.": lambda bins, counts, dt, n_bins: (
            rates_by_bin(bins, counts, 1, n_bins) * np.bincount(bins)
        ),
        "The time spent in a bin is dt for each of its frames.": lambda bins, counts, dt, n_bins: (
            rates_by_bin(bins, counts, dt, n_bins) * np.bincount(bins)
        ),
        "Divide by the time spent in that bin, not by the whole recording's.": lambda bins, counts, dt, n_bins: (
            rates_by_bin(bins, counts, dt, n_bins) * np.bincount(bins) / len(bins)
        ),
    },
)
def rates_by_bin(bins: Array, counts: Array, dt: float, n_bins: int) -> Array:
    rates = np.zeros((counts.shape[1], n_bins))
    for j in range(n_bins):
        spikes = counts[bins == j].sum(axis=0)
        time = np.sum(bins == j) * dt
        rates[:, j] = spikes / time
    return rates


# The rates of the silent neuron, of the one that fired twice, and of the one that fired four times.
_TABLE = {"score_255": (53.4, 31.9, 0.5), "score_273": (8.8, 20.5, 18.9), "score_291": (0.3, 1.0, 37.9)}
_SCORES = {part: f"2 log({b}) + 4 log({c}) - 0.2 ({a} + {b} + {c})" for part, (a, b, c) in _TABLE.items()}
_TOTAL = " + ".join(f"exp({score})" for score in _SCORES.values())
_PROBABILITY = f"exp({_SCORES['score_273']}) / ({_TOTAL})"

formula(
    "one_window_by_hand",
    _SCORES | {"probability_273": _PROBABILITY},
    mistakes={
        part: {
            "Use natural logarithms, not base 10.": _SCORES[part].replace("log", "log10"),
            "Use natural logarithms, not base 2.": _SCORES[part].replace("log", "log2"),
            "The bias is missing.": f"2 log({b}) + 4 log({c})",
            "The silent neuron belongs in the bias too.": f"2 log({b}) + 4 log({c}) - 0.2 ({b} + {c})",
            "The score of 3c has no dt inside its logarithms.": f"{_SCORES[part]} + 6 log(0.2)",
        }
        for part, (_, b, c) in _TABLE.items()
    }
    | {
        "probability_273": {
            "That follows from scores in base 10. Mend those first.": _PROBABILITY.replace("log", "log10"),
            "The scores are logarithms. Take their exponentials before you divide by the total.": (
                _PROBABILITY.replace("exp", "")
            ),
        }
    },
)


@exercise(
    (RATES, [[2, 0]], 0.5, [1.0, 1.0, 1.0]),
    (RATES, [[2, 0], [1, 3]], 0.5, [1.0, 2.0, 5.0]),
    random=lambda rng: (*(case := _windows(rng)), rng.uniform(0.2, 3, case[0].shape[1])),
    extreme=[([[50.0, 51.0, 52.0], [30.0, 29.0, 30.0]], [[1020, 600], [0, 1]], 20.0, [1.0, 2.0, 1.0])],
    hint="The scores are out of exp's range. From each row, first subtract that row's own largest value.",
    mistakes={
        "Scale each row so that it totals 1.": lambda rates, counts, dt, prior: (
            np.exp(read_out(rates, counts, dt)) * prior
        ),
        "The scores are logarithms. Take their exponential before you scale them.": lambda rates, counts, dt, prior: (
            (product := read_out(rates, counts, dt) * prior) / product.sum(axis=1, keepdims=True)
        ),
        "The prior is missing.": lambda rates, counts, dt, prior: position_posterior(
            rates, counts, dt, np.ones(len(prior))
        ),
        "The scores are logarithms, so add the prior's logarithm.": lambda rates, counts, dt, prior: (
            position_posterior(rates, counts, dt, np.exp(prior))
        ),
        "Multiply by the prior after the exponential, or add its logarithm before.": (
            lambda rates, counts, dt, prior: special.softmax(read_out(rates, counts, dt) * prior, axis=1)
        ),
        "Each window has its own posterior, so divide each row by its own total.": (
            lambda rates, counts, dt, prior: special.softmax(read_out(rates, counts, dt) + np.log(prior))
        ),
    },
)
def position_posterior(rates: Array, counts: Array, dt: float, prior: Array) -> Array:
    log_posterior = read_out(rates, counts, dt) + np.log(prior)
    belief = np.exp(log_posterior - log_posterior.max(axis=1, keepdims=True))
    return belief / belief.sum(axis=1, keepdims=True)


@exercise(
    ([30.0, 350.0, 10.0], [50.0, 10.0, 350.0]),
    ([0.0, 90.0, 200.0, 359.0], [180.0, 90.0, 10.0, 0.0]),
    random=lambda rng: tuple(rng.uniform(0, 360, (2, 4))),
    extreme=[([-170.0, 725.0], [350.0, 0.0])],
    hint="Angles can lie outside 0 to 360. The % operator brings them back.",
    mistakes={
        "Go the short way round: no error is above 180.": lambda estimate, truth: np.abs(estimate - truth),
        "That always goes round the same way. The other may be shorter.": lambda estimate, truth: (
            (estimate - truth) % 360
        ),
        "A full turn is 360. Beyond 180, the error is what is left of the turn.": lambda estimate, truth: (
            np.abs(estimate - truth) % 180
        ),
        "Past 180 the error falls again, as the other way round gets shorter.": lambda estimate, truth: (
            (estimate - truth) % 180
        ),
        "That is the signed error. Return its size.": lambda estimate, truth: (
            (estimate - truth + 180) % 360 - 180
        ),
    },
)
def angular_error(estimate: Array, truth: Array) -> Array:
    one_way = (estimate - truth) % 360
    return np.minimum(one_way, 360 - one_way)


choice(
    "why_long_folds",
    "B",
    A="Shuffling spreads the headings more evenly, since every fold then samples the whole recording.",
    C="This decoder has no memory. It decodes each window alone, with the same prior.",
    D="Both schemes learn from four fifths of the frames.",
)
