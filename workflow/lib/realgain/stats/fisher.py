"""Fisher's exact test for many features of the same two samples."""

import numpy as np
from scipy.special import gammaln

from realgain.utils.arrays import FloatArray, IntArray


def compute_fisher_p_values(
    counts: IntArray, size: int, other_counts: IntArray, other_size: int
) -> FloatArray:
    """Return one-sided p-values for `counts` of `size` exceeding `other_counts` of `other_size`.

    scipy.stats has the same tail, but importing it would double the time of a small audit.
    """

    def compute_log_binomial(n: int, k: IntArray) -> FloatArray:
        return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)

    totals, total_indices = np.unique(counts + other_counts, return_inverse=True)
    outcomes, totals = np.arange(size + 1), totals[:, None]
    probabilities = np.exp(
        compute_log_binomial(size, outcomes)
        + compute_log_binomial(other_size, totals - outcomes)
        - compute_log_binomial(size + other_size, totals)
    )
    tails = probabilities[:, ::-1].cumsum(axis=1)[:, ::-1]
    return np.minimum(tails[total_indices, counts], 1)
