"""The best-of-n distribution, against closed forms and simulation."""

from math import pi, sqrt

import numpy as np
import pytest
from scipy import stats

from realgain.stats.selection import BestOfN


def test_best_of_n_matches_closed_forms_and_simulation():
    assert BestOfN(2, 1).mean == pytest.approx(1 / sqrt(pi))
    assert BestOfN(2, 1).compute_tail_probability(1) == pytest.approx(stats.norm.sf(1 / sqrt(2)))
    scores = np.random.default_rng(0).normal(0, 2, (100_000, 30))
    selection_gains = scores.max(axis=1) - scores[:, 0]
    assert (BestOfN(30, 2).mean, BestOfN(30, 2).critical_value) == pytest.approx(
        (selection_gains.mean(), np.quantile(selection_gains, 0.95)), abs=0.04
    )
