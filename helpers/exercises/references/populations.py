"""References for notebooks 17 to 20."""

import numpy as np
from scipy import special

from helpers.exercises.marking import exercise
from helpers.inputs import Array
from helpers.populations import GaussianPopulation


@exercise(
    ([[8.0, 1.0, 2.0], [1.0, 6.0, 3.0]], [[2, 0]], 0.5),
    ([[4.0, 1.0], [2.0, 9.0], [0.5, 3.0]], [[1, 0, 2], [0, 0, 0], [3, 1, 1], [0, 4, 0]], 0.2),
    mistakes={
        "The bias is missing: silence is evidence too.": lambda rates, counts, dt: counts @ np.log(rates),
        "The bias is an expected count, so it needs dt.": lambda rates, counts, dt: read_out(
            rates, counts, 1
        ),
        "That ranks the positions correctly, but its weights are log(rates * dt). Use log(rates).": (
            lambda rates, counts, dt: read_out(rates * dt, counts, 1)
        ),
    },
)
def read_out(rates: Array, counts: Array, dt: float) -> Array:
    return np.sum(special.xlogy(counts[:, :, None], rates) - dt * rates, axis=1)


@exercise(
    ([30.0, 350.0, 10.0], [50.0, 10.0, 350.0]),
    ([0.0, 90.0, 200.0, 359.0], [180.0, 90.0, 10.0, 0.0]),
    extreme=[([-170.0, 725.0], [350.0, 0.0])],
    hint="Angles can lie outside 0 to 360. The % operator brings them back.",
    mistakes={
        "Go the short way round: no error is above 180.": lambda estimate, truth: np.abs(estimate - truth),
        "That is the signed error. Return its size.": lambda estimate, truth: (
            (estimate - truth + 180) % 360 - 180
        ),
    },
)
def angular_error(estimate: Array, truth: Array) -> Array:
    return np.abs(np.angle(np.exp(1j * np.radians(estimate - truth)), deg=True))


@exercise(
    ([-0.5, 0.5], [-1.0, 0.0, 2.0], 1.0, 0.5),
    ([0.0, 2.0], [-2.0, -0.5, 1.0, 3.0], 1.5, 0.1),
    mistakes={
        "Divide by the noise variance, which is noise squared.": lambda stimuli, preferred, width, noise: (
            fisher_matrix(stimuli, preferred, width, np.sqrt(noise))
        ),
        "Each slope has width squared under it, not width.": lambda stimuli, preferred, width, noise: (
            fisher_matrix(stimuli, preferred, width, noise) * width**2
        ),
        "Information comes from the curves' slopes, not their heights.": lambda stimuli, preferred, width, noise: (
            np.inner(*[GaussianPopulation(preferred, width=width).tuning(stimuli) / noise] * 2)
        ),
        "The chain rule puts width squared under each slope.": lambda stimuli, preferred, width, noise: (
            fisher_matrix(stimuli, preferred, width, noise) * width**4
        ),
    },
)
def fisher_matrix(stimuli: Array, preferred: Array, width: float, noise: float) -> Array:
    return GaussianPopulation(preferred, width=width, noise=noise).fisher_matrix(stimuli)


@exercise(
    (100.0, 0.5),
    (434.0, -0.4),
    (2.0, 0.0),
    mistakes={
        "That would hold if the other stimulus were known. Invert the matrix, not its entry.": lambda J0, c: (
            1 / J0
        )
    },
)
def smallest_variance(J0: float, c: float) -> float:
    return np.linalg.inv(J0 * np.array([[1, c], [c, 1]]))[0, 0]


@exercise(
    (0.0, 0.5),
    (1.2, 0.3),
    mistakes={
        "That is the interval for the coefficient. Exponentiate both ends.": lambda *given: np.log(
            odds_ratio_interval(*given)
        ),
        "Go either side of the coefficient first, and exponentiate afterwards.": lambda coefficient, error: (
            np.exp(coefficient) + 1.96 * error * np.array([-1, 1])
        ),
    },
)
def odds_ratio_interval(coefficient: float, standard_error: float) -> Array:
    return np.exp(coefficient) * np.exp(standard_error) ** np.array([-1.96, 1.96])
