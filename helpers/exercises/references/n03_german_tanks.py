"""References for notebook 3."""

import numpy as np

from helpers.exercises._kinds import Symbols, exercise, formula
from helpers.inputs import Array

tanks = Symbols(lambda rng: {"N": rng.integers(40, 90), "m": rng.integers(10, 40), "n": rng.integers(2, 9)})


def _belief(rng: np.random.Generator) -> tuple[Array, Array]:
    """A prior, and its fleet sizes. The largest fleet can give any serial number up to 20."""
    fleets = np.append(np.sort(rng.choice(np.arange(6, 20), 5, replace=False)), rng.integers(20, 40))
    return rng.dirichlet(np.full(6, 3)), fleets


def _serials(rng: np.random.Generator) -> Array:
    return rng.choice(np.arange(1, 16), rng.integers(1, 5), replace=False)


def _scaled(weights: Array) -> Array:
    return weights / weights.sum()


formula(
    "one_tank_likelihood",
    {"m_at_most_N": "1 / N", "m_above_N": "0"},
    tanks,
    mistakes={
        "m_at_most_N": {
            "That is the chance of a number up to m. We want exactly m.": "m / N",
            "The probability is shared among all N tanks, not only the first m.": "1 / m",
        },
        "m_above_N": {"Can a fleet of 50 contain tank 60?": "1 / N"},
    },
)


@exercise(
    ([0.2, 0.5, 0.3], [50, 100, 200], 60),
    ([0.2, 0.5, 0.3], [50, 100, 200], 100),
    random=lambda rng: (*_belief(rng), rng.integers(1, 20)),
    mistakes={
        "That is the prior times the likelihood. Divide by its total.": lambda prior, fleets, serial: (
            prior * (fleets >= serial) / fleets
        ),
        "A fleet of N does contain tank N, so use >= and not >.": lambda prior, fleets, serial: (
            update_on_tank(prior, fleets, serial + 1)
        ),
        "A fleet that is smaller than the serial number has likelihood 0.": lambda prior, fleets, serial: (
            _scaled(prior / fleets)
        ),
        "The possible fleets are not equally likely to give this tank. Use your answer to 5a.": (
            lambda prior, fleets, serial: _scaled(prior * (fleets >= serial))
        ),
        "You have left out the prior, which need not be flat.": lambda prior, fleets, serial: _scaled(
            (fleets >= serial) / fleets
        ),
    },
)
def update_on_tank(prior: Array, fleets: Array, serial: int) -> Array:
    likelihood = np.where(fleets >= serial, 1 / fleets, 0)
    product = prior * likelihood
    return product / product.sum()


formula(
    "most_likely_fleet",
    "m",
    tanks,
    mistakes={
        "That may be a sensible guess, but a smaller fleet gives tank m more often.": "2 m",
        "That is right on average, but it is not where the likelihood is highest.": "2 m - 1",
        "That is the height of the peak. At which N does it stand?": "1 / m",
        "A smaller fleet is still possible: the tanks are numbered from 1 to N, including N.": "m + 1",
        "That is right for our tank. Now give it for any serial number m.": "60",
        "N is what we do not know. The estimate can use only the data, m.": "N",
        "A fleet of one tank cannot give tank m.": "1",
    },
)

formula(
    "one_tank_bias",
    {"mean_serial": "(N + 1) / 2", "unbiased": "2 m - 1"},
    tanks,
    mistakes={
        "mean_serial": {"The numbers start at 1, not at 0. Try a fleet of five.": "N / 2"},
        "unbiased": {
            "An estimator can use only the data, m. We do not know N.": "N",
            "The mean of that is N + 1, which is one too many.": "2 m",
            "That is too low on average. Solve your first formula for N.": "m",
        },
    },
)


@exercise(
    ([0.2, 0.5, 0.3], [4, 6, 10], [5, 2]),
    ([0.2, 0.5, 0.3], [4, 6, 10], [1, 6, 3]),
    random=lambda rng: (*_belief(rng), _serials(rng)),
    mistakes={
        "That sends each tank back. After one capture, only N - 1 tanks are at large.": (
            lambda prior, fleets, serials: _scaled(prior * (fleets >= max(serials)) / fleets ** len(serials))
        ),
        "Only the last tank counts in yours. Multiply the latest belief, not the first prior.": (
            lambda prior, fleets, serials: _scaled(
                prior * (fleets >= serials[-1]) / (fleets - len(serials) + 1)
            )
        ),
        "The first capture is made from all N tanks, the second from N - 1, and so on.": (
            lambda prior, fleets, serials: _scaled(
                fleet_posterior(prior, fleets, serials) * fleets / (fleets - len(serials))
            )
        ),
        "Only the first tank counts in yours. Is your return line inside the loop?": (
            lambda prior, fleets, serials: update_on_tank(prior, fleets, serials[0])
        ),
        "The tanks keep their numbers. Compare each serial with the whole fleet, not with those at large.": (
            lambda prior, fleets, serials: _scaled(
                fleet_posterior(prior, fleets, serials) * (fleets >= max(serials + np.arange(len(serials))))
            )
        ),
    },
)
def fleet_posterior(prior: Array, fleets: Array, serials: Array) -> Array:
    belief = prior
    for taken, serial in enumerate(serials):
        likelihood = np.where(fleets >= serial, 1 / (fleets - taken), 0)
        belief = belief * likelihood
    return belief / belief.sum()


formula(
    "tank_gaps",
    {"mean_gap": "(N - n) / (n + 1)", "mean_largest": "N - (N - n) / (n + 1)"},
    tanks,
    mistakes={
        "mean_gap": {
            "Count the gaps again. Two tanks make three.": "(N - n) / n",
            "Only the unseen tanks are in the gaps, and there is one more gap than captured tanks.": "N / n",
            "The gaps hold only the tanks that we have not seen.": "N / (n + 1)",
        },
        "mean_largest": {
            "That leaves out the captured tanks themselves, which also count towards m.": "n (N - n) / (n + 1)",
            "The method is right. Count the gaps again: two tanks make three.": "N - (N - n) / n",
            "Take away the last gap, which holds only unseen tanks.": "n N / (n + 1)",
        },
    },
)


@exercise(
    ([19, 40, 42, 60],),
    ([7],),
    ([88, 3, 51],),
    random=lambda rng: (rng.choice(np.arange(1, 300), rng.integers(1, 9), replace=False),),
    mistakes={
        "That is the maximum-likelihood estimate, which is too low on average.": np.max,
        "That is unbiased, but noisier than it need be. Use the largest serial number.": lambda x: (
            2 * x.mean() - 1
        ),
        "Leave the estimate as it is. Rounding it would bring back a bias.": lambda x: np.round(
            unbiased_tank_count(x)
        ),
        "Check the order: multiply m by the fraction first, and subtract afterwards.": lambda x: (
            (x.max() - 1) * (1 + 1 / len(x))
        ),
        "Your fraction is upside down. The estimate should lie above the largest number.": lambda x: (
            x.max() * len(x) / (len(x) + 1) - 1
        ),
        "That is the rule for one tank. With more, the last gap is smaller.": lambda x: 2 * x.max() - 1,
        "The serial numbers are not sorted, so the last need not be the largest.": lambda x: (
            x[-1] * (1 + 1 / len(x)) - 1
        ),
        "That is the formula for the mean of m. Solve it for N.": lambda x: (
            len(x) * (x.max() + 1) / (len(x) + 1)
        ),
    },
)
def unbiased_tank_count(serials: Array) -> float:
    largest = serials.max()
    n = len(serials)
    return largest * (n + 1) / n - 1


formula(
    "tanks_needed",
    {"proper": "2", "finite_mean": "3"},
    mistakes={
        "proper": {
            "With one tank the terms fall as 1 / N, and that sum has no limit.": "1",
            "Fewer will do. The power of N need only be above 1.": "3",
        },
        "finite_mean": {
            "The mean multiplies each term by N. With two tanks, that leaves 1 / N.": "2",
            "Fewer will do. The mean costs only one power of N.": "4",
        },
    },
)
