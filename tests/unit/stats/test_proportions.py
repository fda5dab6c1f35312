"""Tests and intervals for proportions, against scipy and known answers."""

import numpy as np
import pytest
from scipy import stats

from realgain.stats.means import estimate_mean_score
from realgain.stats.proportions import (
    compute_detectable_rate_difference,
    compute_sign_test_p_value,
    estimate_paired_rate_difference,
)


@pytest.mark.parametrize(("gained", "lost", "p"), [(36, 20, 0.0440), (7, 0, 0.0156), (0, 0, 1), (5, 5, 1)])
def test_mcnemar_known_answers(gained, lost, p):
    assert round(estimate_paired_rate_difference(gained, lost, 120).p_value, 4) == p


def test_sign_test_and_wilson_match_scipy():
    for wins, losses in np.random.default_rng(0).integers(0, 60, (40, 2)) + np.array([1, 0]):
        expected = stats.binomtest(wins, wins + losses)
        assert compute_sign_test_p_value(wins, losses) == pytest.approx(expected.pvalue)
        passes = np.repeat([1.0, 0.0], [wins, losses])
        assert estimate_mean_score(passes).ci == pytest.approx(expected.proportion_ci(method="wilson"))


@pytest.mark.parametrize(("discordant", "n"), [(0, 20), (0, 500), (10, 50), (60, 200), (436, 1319)])
def test_the_detectable_rate_has_about_80_percent_power(discordant, n):
    gain = compute_detectable_rate_difference(discordant, n)
    changed = max(discordant / n, gain)
    flips = np.random.default_rng(0).multinomial(
        n, [(changed + gain) / 2, (changed - gain) / 2, 1 - changed], 3000
    )
    assert 0.78 < np.mean([compute_sign_test_p_value(up, down) < 0.05 for up, down, _ in flips]) < 0.93
