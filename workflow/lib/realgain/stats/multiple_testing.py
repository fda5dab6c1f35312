"""Multiple-testing corrections."""

import numpy as np

from realgain.utils.arrays import FloatArray


def compute_holm_p_values(p_values: FloatArray) -> FloatArray:
    """Return Holm's step-down adjustment of `p_values`, in their original order."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def count_discoveries(p_values: FloatArray, test_count: int, alpha: float) -> int:
    """Return how many of `p_values` Benjamini and Hochberg's procedure rejects at `alpha`.

    Of the `test_count` tests, those that are not among `p_values` count as not significant.
    """
    ranks = np.arange(1, len(p_values) + 1)
    return int(ranks[np.sort(p_values) < alpha * ranks / test_count].max(initial=0))
