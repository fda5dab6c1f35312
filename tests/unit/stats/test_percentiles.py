"""Levels and percentiles, against NumPy's and pandas' own."""

import numpy as np
import pandas as pd
import pytest

from realgain.stats.percentiles import MAX_SEARCHED_LEVELS, encode_levels, encode_percentiles


@pytest.mark.parametrize("level_count", [1, 5, 4 * MAX_SEARCHED_LEVELS])
def test_percentiles_are_midranks_within_groups_and_skip_missing_values(level_count):
    rng = np.random.default_rng(0)
    values = np.where(rng.random(3000) < 0.1, np.nan, rng.integers(level_count, size=3000) / 7)
    groups = rng.integers(2, size=3000)

    np.testing.assert_equal(encode_levels(values), np.unique(values, return_inverse=True))
    percentiles, codes = encode_percentiles(values, groups)
    grouped = pd.Series(values).groupby(groups)
    np.testing.assert_array_equal(percentiles[codes], (grouped.rank() - 0.5) / grouped.transform("count"))
