"""Ranks of values that mostly have few distinct levels, as scores do."""

import numpy as np
from numpy.typing import NDArray

from realgain.utils.arrays import FloatArray, IntArray

# Up to this many, a binary search for each value is faster than sorting the indices.
MAX_SEARCHED_LEVELS = 256


def encode_levels[Number: np.number](values: NDArray[Number]) -> tuple[NDArray[Number], IntArray]:
    """Return the sorted distinct `values`, with any NaN last, and the index of each value among them."""
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) <= MAX_SEARCHED_LEVELS:
        return levels, np.searchsorted(levels, values)
    codes = np.empty(len(values), dtype=np.int64)
    codes[np.argsort(values)] = np.arange(len(levels)).repeat(counts)
    return levels, codes


def encode_percentiles(values: FloatArray, groups: IntArray) -> tuple[FloatArray, IntArray]:
    """Return a table of percentiles, and the index in it of each of `values` within its group in `groups`.

    A percentile is the midrank minus a half, over the group's count of values. That of NaN is NaN. The table
    has an element for each level and group, so `groups` should be few.
    """
    levels, level_codes = encode_levels(values)
    group_count = int(groups.max(initial=0)) + 1
    codes = level_codes * group_count + groups
    counts = np.bincount(codes, minlength=len(levels) * group_count).reshape(-1, group_count)
    counts[np.isnan(levels)] = 0
    percentiles = (counts.cumsum(axis=0) - counts / 2) / np.maximum(counts.sum(axis=0), 1)
    percentiles[np.isnan(levels)] = np.nan
    return percentiles.ravel(), codes
