"""Selection bias: the apparent gain from picking the best of several equally good scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_ndtr

from realgain.finding import ALPHA
from realgain.stats.estimate import find_boundary
from realgain.utils.arrays import FloatArray

QUADRATURE_GRID = np.linspace(-10, 10, 2001)
QUADRATURE_WEIGHTS = np.exp(-(QUADRATURE_GRID**2) / 2) / np.exp(-(QUADRATURE_GRID**2) / 2).sum()


@dataclass(frozen=True)
class BestOfN:
    """The distribution of the maximum of `n` independent normal scores with SD `sd`, minus the first."""

    n: int
    sd: float

    @property
    def mean(self) -> float:
        return self.sd * float(
            self.n * QUADRATURE_WEIGHTS @ (QUADRATURE_GRID * np.exp((self.n - 1) * log_ndtr(QUADRATURE_GRID)))
        )

    @cached_property
    def critical_value(self) -> float:
        """The gain that selection alone exceeds with probability ALPHA."""
        return find_boundary(lambda gain: self.compute_tail_probability(gain) <= ALPHA, 0, 20 * self.sd)

    def compute_tail_probability(self, gain: float) -> float:
        """Return the probability that selection alone yields at least `gain`."""
        if gain <= 0 or self.sd == 0:
            return float(gain <= 0)
        return float(
            QUADRATURE_WEIGHTS @ -np.expm1((self.n - 1) * log_ndtr(QUADRATURE_GRID + gain / self.sd))
        )


def shrink_means(means: FloatArray, variances: FloatArray) -> FloatArray:
    """Return `means` shrunk toward their grand mean, given their sampling `variances` (empirical Bayes).

    Unlike a raw mean, a shrunk mean is not biased by being selected as the best (Efron 2011).
    """
    true_variance = max(0.0, float(means.var(ddof=1) - variances.mean())) if len(means) > 1 else 0.0
    reliability = np.divide(
        true_variance, true_variance + variances, out=np.ones(len(means)), where=variances > 0
    )
    shrunk: FloatArray = means.mean() + reliability * (means - means.mean())
    return shrunk
