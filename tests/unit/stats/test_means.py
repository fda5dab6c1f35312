"""The interval for a mean difference, and the detection of heavy tails."""

import numpy as np
import pytest
from scipy import stats

from realgain.stats.means import estimate_mean_difference, is_heavy_tailed


def test_without_skew_the_interval_is_students():
    half = np.random.default_rng(0).normal(size=15)
    differences = np.r_[half, -half] + 0.3
    estimate, expected = estimate_mean_difference(differences, span=10), stats.ttest_1samp(differences, 0)
    assert estimate.ci == pytest.approx(expected.confidence_interval())
    assert estimate.p_value == pytest.approx(expected.pvalue)


def test_the_interval_and_the_test_agree_and_follow_a_rescaling():
    rng = np.random.default_rng(1)
    for _ in range(100):
        n = rng.integers(3, 60)
        differences = (rng.exponential(size=n) - 0.7) * (rng.random(n) < rng.random())
        estimate, mirrored = (
            estimate_mean_difference(differences, span=9),
            estimate_mean_difference(-5 * differences, span=45),
        )
        assert mirrored.ci == pytest.approx([-5 * end for end in estimate.ci[::-1]], abs=1e-8)
        assert (estimate.p_value < 0.05) == (
            estimate.exact_p_value < 0.05 and not estimate.ci[0] <= 0 <= estimate.ci[1]
        )


def test_heavy_tails_are_distinguished_from_skew_and_ties():
    rng = np.random.default_rng(0)
    assert is_heavy_tailed(rng.pareto(2, 1000))
    assert not is_heavy_tailed(rng.exponential(size=1000))
    assert not is_heavy_tailed(np.repeat([0.0, 1.0, -1.0], [5000, 20, 10]))
