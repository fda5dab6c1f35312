"""Fisher's test, the onset of a rise, and the decomposition's intervals."""

import numpy as np
import pytest
from scipy import stats

from realgain.stats.changepoint import estimate_onset
from realgain.stats.decomposition import decompose_change, estimate_by_jackknife
from realgain.stats.fisher import compute_fisher_p_values


def test_fisher_p_values_match_scipy():
    rng = np.random.default_rng(0)
    counts, other_counts = np.r_[0, 30, rng.integers(0, 31, 40)], np.r_[70, 0, rng.integers(0, 71, 40)]
    expected = [
        stats.fisher_exact([[count, 30 - count], [other, 70 - other]], alternative="greater").pvalue
        for count, other in zip(counts, other_counts, strict=True)
    ]
    assert compute_fisher_p_values(counts, 30, other_counts, 70) == pytest.approx(expected)


def test_the_onset_interval_covers_a_planted_rise():
    rng, signal = np.random.default_rng(1), np.interp(range(40), (14, 26), (0, 1))
    assert estimate_onset(signal, 0) == (15, 15, 15)
    assert estimate_onset(-signal, 0) is None
    onsets = [estimate_onset(signal + rng.normal(0, 0.15, 40), seed) for seed in range(100)]
    assert np.mean([low <= 15 <= high for _, low, high in onsets]) >= 0.9


def test_the_jackknife_covers_each_part_with_clustered_rows():
    rng, clusters = np.random.default_rng(2), np.arange(120).repeat(4)
    periods, is_covered = clusters % 2, []
    for _ in range(300):
        classes = rng.random(480) < 0.4 + 0.2 * periods + rng.uniform(-0.3, 0.3, 120)[clusters]
        feature = rng.normal(size=120)[clusters] + periods
        score = classes + 0.5 * feature + rng.normal(0, 0.3, 480)
        parts = decompose_change(score, classes, [feature], periods, clusters, 0, 1)
        estimates = map(estimate_by_jackknife, (parts.between, parts.within[:, 0, 0], parts.total))
        is_covered.append(
            [e.ci[0] <= value <= e.ci[1] for e, value in zip(estimates, (0.2, 0.25, 0.7), strict=True)]
        )
    assert np.mean(is_covered, axis=0) == pytest.approx([0.95] * 3, abs=0.035)
