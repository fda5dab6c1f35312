"""Type aliases for NumPy arrays, and centring by group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
# Group codes, counts or indices.
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]


def center_by_group(values: FloatArray, groups: IntArray) -> FloatArray:
    """Return `values` minus the mean of each one's group in `groups`."""
    means = np.bincount(groups, values) / np.maximum(np.bincount(groups), 1)
    return values - means[groups]
