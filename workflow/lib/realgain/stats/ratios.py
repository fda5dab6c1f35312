"""Proportions whose trials are clustered in units, such as the pairs of answers to one item."""

from dataclasses import dataclass

import numpy as np

from realgain.stats.estimate import Estimate, make_t_margins
from realgain.stats.proportions import make_wilson_margins
from realgain.utils.arrays import FloatArray, IntArray


@dataclass(frozen=True)
class ClusteredRatio:
    """A proportion, with each unit's weight in it and contribution to its standard error."""

    value: float
    weights: FloatArray
    errors: FloatArray

    @classmethod
    def from_counts(
        cls, successes: FloatArray, trials: FloatArray | IntArray, units: IntArray, order: int = 1
    ) -> ClusteredRatio:
        """Return the ratio of the sums of `successes` and `trials`, whose rows are clustered by `units`.

        `order` is 2 when a trial is a pair that spans two units, as in a pooled AUC.
        """
        value = float(successes.sum() / trials.sum())
        weights = np.bincount(units, trials) / trials.sum()
        errors = order * np.bincount(units, successes - value * trials) / trials.sum()
        return cls(value, weights, errors / np.sqrt(np.maximum(1 - weights, 1e-9)))

    @property
    def df(self) -> float:
        """Kish's effective number of units, minus one."""
        return max(1.0, 1 / float(self.weights @ self.weights) - 1)

    def to_estimate(self, max_sample_size: float) -> Estimate:
        """Return the estimate with Wilson's interval at the effective sample size.

        That size (Korn and Graubard 1998) is capped at `max_sample_size`.
        """
        variance = float(self.errors @ self.errors)
        effective_size = self.value * (1 - self.value) / variance if variance > 1e-20 else self.df + 1
        return Estimate(
            self.value,
            make_wilson_margins(self.value, min(effective_size, max_sample_size), self.df),
            "Wilson interval over units",
        )

    def estimate_difference(self, other: ClusteredRatio) -> Estimate:
        """Estimate this proportion minus `other`, which is computed from the same trials."""
        standard_error = float(np.linalg.norm(self.errors - other.errors))
        return Estimate(
            self.value - other.value, make_t_margins(standard_error, self.df), "paired t over units"
        )
