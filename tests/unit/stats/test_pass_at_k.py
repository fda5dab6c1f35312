"""pass@k, against its closed form."""

from math import comb

import numpy as np
import pytest

from realgain.stats.pass_at_k import compute_pass_at_k


def test_pass_at_k_is_the_proportion_of_subsets_with_a_pass():
    for k in (1, 3, 10):
        expected = [1 - comb(10 - passes, k) / comb(10, k) for passes in range(11)]
        assert compute_pass_at_k(np.full(11, 10.0), np.arange(11.0), k) == pytest.approx(expected)
