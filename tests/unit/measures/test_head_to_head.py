"""The judged win rate and position bias, on planted judges and against closed forms."""

import numpy as np
import pytest
from objections_support import draw_bernoulli, make_verdicts
from scipy import stats

from realgain.measures.head_to_head import compute_judged_win_rate, compute_position_bias
from realgain.measures.length_bias import compute_length_controlled_win_rate
from realgain.measures.published import compute_win_rate


def test_a_consistent_judge_gives_the_win_rate_of_its_counts():
    actual = compute_judged_win_rate(make_verdicts([1] * 36 + [0] * 20 + [0.5] * 9))
    expected = compute_win_rate(36, 20, 9)
    assert (actual.value, *actual.ci, actual.axis) == (
        *map(pytest.approx, (expected.value, *expected.ci)),
        expected.axis,
    )
    assert actual.p_value == pytest.approx(stats.binomtest(36, 56).pvalue)


def test_repeats_of_an_item_add_no_certainty_and_clusters_take_some_away():
    wins = np.repeat(draw_bernoulli(np.random.default_rng(0), 0.6, 20), 10)
    single, independent = (compute_judged_win_rate(make_verdicts(values)) for values in (wins[::10], wins))
    repeated = compute_judged_win_rate(make_verdicts(wins, item=np.arange(200) // 10, pair=range(200)))
    clustered = compute_judged_win_rate(make_verdicts(wins, cluster=np.arange(200) // 10))
    assert repeated.ci == pytest.approx(single.ci)
    assert np.ptp(clustered.ci) > 2.5 * np.ptp(independent.ci)


def test_verdicts_of_one_order_give_a_win_rate_and_leave_position_bias_unknown():
    both_orders = make_verdicts([1] * 30 + [0] * 10 + [np.nan] * 10)
    one_order = both_orders[both_orders["end_first"]]
    actual, expected = compute_judged_win_rate(one_order), compute_win_rate(30, 10, 0)
    assert (actual.value, *actual.ci) == pytest.approx((0.75, *expected.ci))
    assert (actual.details["win_rate_at_least"], actual.details["win_rate_at_most"]) == pytest.approx(
        (0.6, 0.8)
    )
    assert "position bias is unknown" in actual.warnings[0]
    assert compute_length_controlled_win_rate(one_order).warnings == actual.warnings
    assert compute_position_bias(one_order).notes[0].startswith("Cannot tell: position bias is unknown")
    # In a file that is merely cut off, the pairs that lost one order are still left out.
    assert compute_judged_win_rate(both_orders[:-15]).details["pairs"] == 35


def test_a_judge_that_only_prefers_the_first_is_caught_even_if_one_order_goes_unread():
    biased = make_verdicts([1] * 100, [0] * 40 + [np.nan] * 60)
    bias, wins = compute_position_bias(biased), compute_judged_win_rate(biased)
    assert (bias.value, bias.details["flipped"], bias.details["caught"]) == (1, 1, 1)
    assert bias.notes[0] == "Caught: the judge prefers the answer that it is shown first."
    assert (wins.value, wins.details["unread"], wins.details["pairs_left_out"]) == (0.5, 60, 60)
    assert (wins.details["win_rate_at_least"], wins.details["win_rate_at_most"]) == pytest.approx((0.5, 0.8))

    unbiased = compute_position_bias(make_verdicts([1] * 80 + [0] * 20))
    assert (unbiased.value, unbiased.details["flipped"], unbiased.details["caught"]) == (0.5, 0, 0)
    for measure in (compute_judged_win_rate, compute_position_bias, compute_length_controlled_win_rate):
        assert measure(make_verdicts([1] * 50, [np.nan] * 50)).value is None
