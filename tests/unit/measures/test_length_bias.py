"""The length-controlled win rate, on planted judges and against statsmodels."""

import numpy as np
import pytest
from objections_support import (
    draw_bernoulli,
    make_verdicts,
)
from scipy.special import expit

from realgain.measures.head_to_head import compute_judged_win_rate
from realgain.measures.length_bias import compute_length_controlled_win_rate
from realgain.stats import logistic


def test_the_length_fit_is_that_of_statsmodels():
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    rng = np.random.default_rng(1)
    longer_by = rng.normal(80, 200, 3000).round()
    wins = draw_bernoulli(rng, expit(0.4 + longer_by / 200), 3000)
    design = np.column_stack([longer_by > 0, longer_by < 0, np.tanh(longer_by / longer_by.std(ddof=1))])
    expected = GLM(wins, design, Binomial()).fit(cov_type="HC0")
    coefficients, influence = logistic.fit_logistic_regression(design, wins, np.full(3000, 1 / 3000))
    assert coefficients == pytest.approx(expected.params, abs=1e-5)
    assert influence.T @ influence / 3000**2 == pytest.approx(expected.cov_params(), rel=0.01)

    rates = expit(expected.params[:2])
    slope = np.append(rates * (1 - rates) / 2, 0)
    actual = compute_length_controlled_win_rate(make_verdicts(wins, longer_by=longer_by))
    assert actual.value == pytest.approx(rates.mean(), abs=1e-5)
    assert np.ptp(actual.ci) == pytest.approx(
        2 * 1.96 * (slope @ expected.cov_params() @ slope) ** 0.5, rel=0.1
    )


def test_a_judge_that_only_prefers_the_longer_is_caught():
    rng = np.random.default_rng(2)
    longer_by = rng.normal(100, 120, 300).round()
    biased = compute_length_controlled_win_rate(
        make_verdicts((np.sign(longer_by) + 1) / 2, longer_by=longer_by)
    )
    assert (biased.value, biased.details["caught"], biased.p_value) == (pytest.approx(0.5, abs=1e-4), 1, 1)
    assert biased.details["win_rate"] > 0.75
    assert np.ptp(biased.ci) > 0.03
    assert "no significant win is left" in biased.notes[0]

    unbiased = compute_length_controlled_win_rate(
        make_verdicts(draw_bernoulli(rng, 0.8, 300), longer_by=longer_by)
    )
    assert unbiased.details["caught"] == 0
    assert 0.5 < unbiased.ci[0] < 0.8 < unbiased.ci[1]


def test_an_end_that_is_always_longer_gets_no_number_and_equal_lengths_need_no_control():
    result = compute_length_controlled_win_rate(make_verdicts([1] * 200, longer_by=np.arange(-3, 197)))
    assert (result.value, result.details["caught"]) == (None, None)
    assert result.notes[0].startswith("Cannot tell: length and version cannot be told apart")
    assert compute_length_controlled_win_rate(make_verdicts([1, 1, 1, 0] * 9)).value == 0.75


def test_the_length_control_weighs_pairs_as_the_win_rate_does():
    # Each pair comes once longer and once shorter, so there is nothing to take away.
    rng = np.random.default_rng(3)
    item = np.repeat(rng.integers(40, size=100), 2)
    verdict_table = make_verdicts(
        np.repeat(rng.random(100), 2), longer_by=[50, -50], item=item, task=item < 8, pair=range(200)
    )
    assert compute_length_controlled_win_rate(verdict_table).value == pytest.approx(
        compute_judged_win_rate(verdict_table).value, abs=1e-4
    )
