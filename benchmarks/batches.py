"""Many small problems at once, against the loop that one would otherwise write."""

import numpy as np
import statsmodels.api as sm
from scipy.optimize import leastsq
from scipy.special import expit

from benchmarks.timing import Race, Task, claim, claims, race
from helpers import datasets
from helpers.classifiers import logistic_ascent, pocket
from helpers.inputs import Array
from helpers.likelihoods import with_ones
from helpers.populations import GaussianPopulation
from helpers.refits import fit_logistic_many

rng = np.random.default_rng(0)
EVERY = 4  # the loops are slow, so they are timed on every fourth problem


def against_loop(work: str, ours: Task, peer: str, loop: Task) -> None:
    claim(work, 10, race(work, ours, {f"{peer} in a loop": loop}, share=1 / EVERY))


def refits() -> None:
    x, y = datasets.linear_neuron((2000, 200), rng=rng)

    def loop() -> Array:
        return np.array(
            [
                sm.Logit(labels, X).fit(disp=0, tol=1e-3).params
                for X, labels in zip(with_ones(x[::EVERY]), y[::EVERY])
            ]
        )

    np.testing.assert_allclose(fit_logistic_many(x, y).coef[::EVERY], loop(), atol=1e-6)
    against_loop("2,000 logistic fits of 200 × 3", lambda: fit_logistic_many(x, y), "statsmodels", loop)


def two_stimuli(case: str, stimuli: Array) -> Race:
    """``stimuli`` is (trials, 2)."""
    population = GaussianPopulation(np.linspace(-5, 5, 50))
    responses = population.tuning(stimuli[:, 0]) + population.tuning(stimuli[:, 1])
    responses += rng.normal(0, population.noise, responses.shape)
    some, grid = responses[::EVERY], np.linspace(-5, 5, 41)
    i, j = np.triu_indices(41, 1)
    templates = population.tuning(grid)[i] + population.tuning(grid)[j]
    sizes = np.sum(templates**2, axis=1) / 2

    def residual(pair: Array, response: Array) -> Array:
        return np.exp(-((pair[:, None] - population.preferred) ** 2) / 2).sum(axis=0) - response

    def loop() -> Array:
        starts = (np.argmax(templates @ response - sizes) for response in some)
        return np.array(
            [leastsq(residual, grid[[i[k], j[k]]], (r,), full_output=True)[0] for k, r in zip(starts, some)]
        )

    ours, theirs = (
        np.array([np.sum(residual(*trial) ** 2) for trial in zip(pairs, some)])
        for pairs in (population.decode(some), loop())
    )
    assert (ours <= theirs + 1e-9).all()
    return race(case, lambda: population.decode(responses), {"leastsq in a loop": loop}, share=1 / EVERY)


def classifiers() -> None:
    x, s = datasets.two_clouds(3 * rng.normal(size=(1000, 2, 2)), rng=rng)
    signed = with_ones(x) * s[:, None]
    rates = 4 / np.linalg.norm(signed, 2, axis=(1, 2)) ** 2

    def one_pocket(rows: Array) -> int:
        coef, fewest = np.zeros(3), len(rows)
        for _ in range(1001):
            wrong = np.flatnonzero(rows @ coef <= 0)
            fewest = min(fewest, len(wrong))
            if fewest == 0:
                break
            coef = coef + rows[wrong[rng.integers(len(wrong))]]
        return fewest

    def one_ascent(rows: Array, rate: float) -> Array:
        coef = np.zeros(3)
        for _ in range(1000):
            gradient = rows.T @ expit(-rows @ coef)
            if np.linalg.norm(gradient) < 1e-6:
                break
            coef = coef + rate * gradient
        return coef

    # Ours runs in units that suit the perceptron, so it may find slightly better lines.
    assert (
        -5e-3
        < pocket(x, s, rng=0).training_error.mean() - np.mean(list(map(one_pocket, signed))) / 100
        < 1e-3
    )

    def ascents() -> list[Array]:
        return list(map(one_ascent, signed[::EVERY], rates[::EVERY]))

    np.testing.assert_allclose(logistic_ascent(x, s, rates).x[::EVERY], ascents(), atol=1e-6)
    against_loop(
        "Pocket, 1,000 experiments",
        lambda: pocket(x, s, rng=0),
        "numpy",
        lambda: list(map(one_pocket, signed[::EVERY])),
    )
    against_loop("Gradient ascent, 1,000 experiments", lambda: logistic_ascent(x, s, rates), "numpy", ascents)


def main() -> None:
    claims()
    refits()
    experiments = np.repeat([0, 0.5, 1, 2], 10_000)[:, None] * [-0.5, 0.5]
    claim("Two stimuli, 40,000 trials of four pairs", 10, two_stimuli("four pairs", experiments))
    claim("The same, all different", 10, two_stimuli("all different", rng.uniform(-4, 4, (40_000, 2))))
    classifiers()
