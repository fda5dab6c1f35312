"""Comparisons from published summary statistics."""

import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

import realgain
from realgain.measures import published
from realgain.measures.best_of_n import compute_best_of_n_null_from_items, compute_best_of_n_null_from_spread


def test_published_summaries_match_scipy_and_statsmodels():
    counts = published.compare_pass_counts(12, 58, 29, 58)
    assert counts.ci == pytest.approx(confint_proportions_2indep(29, 58, 12, 58, method="newcomb"))
    means = published.compare_means(62.6, 1.2, 3, 61.1, 0.4, 5)
    assert means.p_value == pytest.approx(
        stats.ttest_ind_from_stats(62.6, 1.2, 3, 61.1, 0.4, 5, equal_var=False).pvalue
    )
    wins = published.compute_win_rate(97, 83)
    assert (round(wins.value, 3), round(wins.p_value, 2)) == (0.539, 0.33)
    assert {counts.basis, means.basis, wins.basis} == {"derived"}
    with pytest.raises(realgain.Refusal, match="cannot be right"):
        published.compare_pass_counts(59, 58, 1, 58)


def test_the_registrys_best_of_n_figures():
    """molmo2 in the OpenRSI Index: 59 submissions on 72 videos."""
    by_items = compute_best_of_n_null_from_items(0.14278, 59, 0.462 - 0.14278, 72)
    assert (round(by_items.value, 3), round(by_items.details["limit"], 2), round(by_items.p_value, 2)) == (
        0.127,
        0.23,
        0.39,
    )
    assert round(compute_best_of_n_null_from_spread(0.14278, 59, 0.04166).p_value, 2) == 0.15
