"""A population of neurons with Gaussian tuning curves and Gaussian noise, responding to stimuli shown together."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers import inputs
from helpers.inputs import Array, Seed
from helpers.populations._pair_search import best_pairs


@dataclass(frozen=True, eq=False)
class GaussianPopulation:
    """Each neuron responds with the sum of its tuning curve over the stimuli, plus independent noise.

    Attributes:
        preferred: (neurons,) the stimulus at the peak of each tuning curve.
        amplitude: the height of the curves.
        width: their standard deviation, in the stimulus's units.
        noise: the standard deviation of each response.
    """

    preferred: Any
    amplitude: float = 1.0
    width: float = 1.0
    noise: float = 0.1
    _neurons: Any = field(default=None, repr=False, kw_only=True)  # their names, if preferred had any

    def __post_init__(self) -> None:
        if (names := inputs.row_names(self.preferred)) is not None:
            object.__setattr__(self, "_neurons", list(names))
        object.__setattr__(self, "preferred", _stimuli(self.preferred, "preferred").copy())
        for name in ("amplitude", "width", "noise"):
            object.__setattr__(self, name, inputs.positive(getattr(self, name), name))

    @np.errstate(under="ignore")
    def tuning(self, stimuli: ArrayLike) -> Array:
        """(stimuli, neurons) the mean response to each stimulus shown alone."""
        return self.amplitude * np.exp(-(self._distance(stimuli) ** 2) / 2)

    @np.errstate(under="ignore")
    def slopes(self, stimuli: ArrayLike) -> Array:
        """(stimuli, neurons) the derivative of `tuning` with respect to the stimulus."""
        return -self._distance(stimuli) / self.width * self.tuning(stimuli)

    def simulate(self, stimuli: ArrayLike, trials: int, *, rng: Seed = None) -> Array:
        """(trials, neurons) noisy responses to the stimuli shown together."""
        shape = inputs.whole_number(trials, "trials"), len(self.preferred)
        return self.tuning(stimuli).sum(axis=0) + self.noise * np.random.default_rng(rng).standard_normal(
            shape
        )

    @np.errstate(under="ignore")
    def fisher_matrix(self, stimuli: ArrayLike) -> Array:
        """(stimuli, stimuli) the Fisher information of one trial. It is singular if two stimuli coincide."""
        slopes = self.slopes(stimuli) / self.noise
        return slopes @ slopes.T

    def squared_errors(self, response: ArrayLike, stimuli: ArrayLike) -> Array:
        """(stimuli, stimuli) how far one trial's response (neurons,) is from the mean response to each pair."""
        row = inputs.new_features(response, len(self.preferred), self._neurons, "response")
        if len(row) > 1:
            raise ValueError(f"response must be one trial, but has {len(row)} rows.")
        hills = self.tuning(stimuli)
        return np.array([np.sum((row - hill - hills) ** 2, axis=1) for hill in hills])

    def decode(self, responses: ArrayLike) -> Array:
        """(trials, 2) the most likely pair of stimuli, sorted, for responses (trials, neurons).

        One trial (neurons,) gives (2,). If a trial is best explained by one stimulus alone, the other is
        placed where no neuron responds to it: five widths or more from every preferred stimulus.
        """
        table = inputs.new_features(responses, len(self.preferred), self._neurons, "responses")
        middle = np.median(self.preferred)
        pairs = (
            best_pairs(table / self.amplitude, (self.preferred - middle) / self.width) * self.width + middle
        )
        return pairs[0] if np.ndim(responses) == 1 and len(pairs) == 1 else pairs

    def _distance(self, stimuli: ArrayLike) -> Array:
        return (_stimuli(stimuli, "stimuli")[:, None] - self.preferred) / self.width


def _stimuli(values: ArrayLike, name: str) -> Array:
    return inputs.vector(inputs.numbers(values, name), name)
