"""The stratified difference of two rates."""

import numpy as np

from realgain.stats.proportions import estimate_stratified_rate_difference


def test_a_change_within_strata_covers_the_truth():
    rng, items = np.random.default_rng(0), np.array([[200, 20], [30, 150], [15, 15]])
    rates = np.array([0.9, 0.6, 0.5])[:, None] + [0, -0.1]
    intervals = [
        estimate_stratified_rate_difference(rng.binomial(items, rates), items).ci for _ in range(1000)
    ]
    assert 0.935 < np.mean([low < -0.1 < high for low, high in intervals]) < 0.98
