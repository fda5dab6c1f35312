"""Noise estimated from repeated evaluations, and the best of N scores when the noise is such an estimate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from math import sqrt
from statistics import variance

import numpy as np
from scipy.special import chdtr, chdtri

from realgain.finding import ALPHA, Interval
from realgain.stats.estimate import find_boundary
from realgain.stats.selection import BestOfN
from realgain.utils.arrays import FloatArray

# Gains from selection, in SDs of the noise. A larger one is all but impossible, even among 10^12 scores.
GAIN_GRID = np.linspace(0, 16, 801)


@dataclass(frozen=True)
class Noise:
    """The SD of one evaluation, estimated with `df` degrees of freedom."""

    sd: float
    df: int

    @property
    def ci(self) -> Interval:
        low, high = (self.sd * sqrt(self.df / chdtri(self.df, tail)) for tail in (ALPHA / 2, 1 - ALPHA / 2))
        return low, high

    def compute_tail_probability(self, gain: float, score_count: int) -> float:
        """Return the probability that the best of `score_count` equal attempts beats the first by `gain`.

        It allows for the error in `sd`, which must be above 0 (Dunnett 1955).
        """
        if gain <= 0:
            return 1.0
        sd_ratios = (GAIN_GRID[:-1] + GAIN_GRID[1:]) / 2 * (self.sd / gain)
        return float(_compute_gain_masses(score_count) @ chdtr(self.df, self.df * sd_ratios**2))

    def compute_margin(self, score_count: int) -> float:
        """Return the margin of simultaneous intervals for each of `score_count` scores minus the first."""
        unit_noise = Noise(1, self.df)
        return self.sd * find_boundary(
            lambda gain: unit_noise.compute_tail_probability(gain, score_count) <= ALPHA / 2, 0, 1000
        )


def pool_noise(groups: Iterable[Sequence[float]]) -> Noise | None:
    """Return the pooled noise within `groups` of scores of the same code, or None if none has two."""
    repeated_groups = [group for group in groups if len(group) > 1]
    if not (df := sum(len(group) - 1 for group in repeated_groups)):
        return None
    return Noise(sqrt(sum(variance(group) * (len(group) - 1) for group in repeated_groups) / df), df)


@cache
def _compute_gain_masses(score_count: int) -> FloatArray:
    """Return the probability of each cell of GAIN_GRID, for the best of `score_count` scores."""
    null = BestOfN(score_count, 1)
    tails = [1 - 1 / score_count, *map(null.compute_tail_probability, GAIN_GRID[1:])]
    return -np.diff(tails)
