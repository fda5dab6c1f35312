"""Bounds on the change in the truth that goes with one unit of score, when both are measured with noise.

If both columns are linear in one quality, noise in the score attenuates the regression of the truth on it,
and noise in the truth inflates the reverse regression: the slope lies between the two (Frisch 1934). An
item's other answers have noise of their own, and so are instruments that tighten both bounds.
"""

from dataclasses import dataclass
from math import inf, sqrt

import numpy as np

from realgain.utils.arrays import FloatArray, IntArray, center_by_group

# Below this many degrees of freedom within items, the regressions are across items.
MIN_WITHIN_ITEM_DF = 30
# In standard errors. A weaker covariance in the denominator makes a ratio's standard error unreliable.
MIN_INSTRUMENT_STRENGTH = 4


@dataclass(frozen=True)
class Slope:
    """Units of truth per unit of score."""

    value: float
    standard_error: float = 0.0

    @property
    def lower_limit(self) -> float:
        return self.value - 2 * self.standard_error

    @property
    def upper_limit(self) -> float:
        return self.value + 2 * self.standard_error


@dataclass(frozen=True)
class SlopeBounds:
    """The `lower` and the `upper` bound, and the regressions that they tighten. The upper may be infinite."""

    lower: Slope
    upper: Slope
    forward: Slope = Slope(0.0)
    reverse: Slope = Slope(inf)

    @property
    def min_score_reliability(self) -> float:
        """The least proportion of the score's variance that is quality, and not noise."""
        return self.forward.lower_limit / self.upper.upper_limit if self.upper.upper_limit > 0 else 0.0

    @property
    def max_truth_reliability(self) -> float:
        """The greatest proportion of the truth's variance that is quality."""
        return self.upper.value / self.reverse.value if 0 < self.upper.value < inf else 1.0


def bound_slope(
    score: FloatArray, truth: FloatArray, *, groups: IntArray, items: IntArray, clusters: IntArray
) -> SlopeBounds:
    """Return the bounds on the slope of `truth` on `score`.

    Arrays have one element per answer. Each of `groups` is one version's task, whose means are removed so
    that no gain enters the slope. `items` marks the answers to one item, and `clusters` dependent answers.
    """
    score, truth = center_by_group(score, groups), center_by_group(truth, groups)
    cluster_count = int(np.count_nonzero(np.bincount(clusters)))

    def fit_slope(instrument: FloatArray, min_strength: float = MIN_INSTRUMENT_STRENGTH) -> Slope | None:
        products, cross_products = (np.bincount(clusters, instrument * values) for values in (score, truth))
        covariance = float(products.sum())
        spread = sqrt(max(float(products @ products) - covariance**2 / cluster_count, 0))
        if covariance <= max(min_strength * spread, 1e-12 * float(score @ score)) or cluster_count < 3:
            return None
        value = float(cross_products.sum()) / covariance
        error = float(np.linalg.norm(cross_products - value * products)) / covariance
        return Slope(value, error * (cluster_count / (cluster_count - 2)) ** 0.5)

    answer_counts = np.bincount(items)
    within_df = len(items) - np.count_nonzero(answer_counts)
    if within_df < MIN_WITHIN_ITEM_DF:
        forward, reverse = fit_slope(score, 0), fit_slope(truth)
        lower_bounds, upper_bounds = [forward], [reverse]
    else:
        # A gain is a change within items, so those regressions come first.
        score_within, truth_within = center_by_group(score, items), center_by_group(truth, items)
        forward, reverse = fit_slope(score_within, 0), fit_slope(truth_within)
        lower_between, upper_between = (
            # The item's mean keeps a little of each answer's noise, but is never a weak instrument.
            [
                fit_slope(values - within, min_strength),
                fit_slope(values - within - values / answer_counts[items]),
            ]
            for values, within, min_strength in (
                (score, score_within, 0),
                (truth, truth_within, MIN_INSTRUMENT_STRENGTH),
            )
        )
        # A judge that allows for an item's difficulty has another slope between items than within them.
        lower_bounds = [forward] + [
            min(slope, reverse, key=lambda bound: bound.upper_limit)
            if slope and reverse and slope.value > reverse.value
            else slope
            for slope in lower_between
        ]
        upper_bounds = [reverse, *upper_between]

    lower = max([Slope(0.0), *filter(None, lower_bounds)], key=lambda slope: slope.lower_limit)
    upper = min([Slope(inf), *filter(None, upper_bounds)], key=lambda slope: slope.upper_limit)
    upper = max(lower, upper, key=lambda slope: slope.value)
    return SlopeBounds(lower, upper, forward or Slope(0.0), reverse or Slope(inf))
