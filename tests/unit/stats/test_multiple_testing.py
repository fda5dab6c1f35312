"""Holm's correction, against statsmodels."""

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from realgain.stats.multiple_testing import compute_holm_p_values


def test_holm_matches_statsmodels():
    p_values = np.random.default_rng(0).random(12) ** 3
    assert compute_holm_p_values(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
