"""The unbiased pass@k estimator (Chen et al. 2021)."""

import numpy as np
from scipy.special import gammaln

from realgain.utils.arrays import FloatArray


def compute_pass_at_k(sample_counts: FloatArray, pass_counts: FloatArray, k: int) -> FloatArray:
    """Return the probability that `k` of each item's samples include a pass.

    `sample_counts` and `pass_counts` have one element per item, and `k` must not exceed any sample count.
    """
    failure_counts = sample_counts - pass_counts
    clipped_failures = np.maximum(failure_counts, k)
    all_fail_probability = np.exp(
        gammaln(clipped_failures + 1)
        - gammaln(clipped_failures - k + 1)
        - (gammaln(sample_counts + 1) - gammaln(sample_counts - k + 1))
    )
    return np.where(failure_counts < k, 1.0, np.where(pass_counts == 0, 0.0, 1 - all_fail_probability))
