"""The gain beyond a control's, on planted controls and against scipy."""

import numpy as np
import pandas as pd
import pytest
from objections_support import draw_bernoulli, make_version_scores
from scipy import stats
from support import make_paired_frame

from realgain.errors import Refusal
from realgain.measures.control import compute_controlled_gain
from realgain.measures.gain import compute_gain


def test_a_control_that_gains_as_much_is_caught():
    rng = np.random.default_rng(8)
    start, end, control, no_gain = (draw_bernoulli(rng, rate, 400) for rate in (0.4, 0.65, 0.65, 0.4))
    equal = compute_controlled_gain(make_version_scores(start=start, end=end, control=control), "control")
    unbiased = compute_controlled_gain(make_version_scores(start=start, control=no_gain, end=end), "control")
    assert (equal.details["caught"], unbiased.details["caught"]) == (1, 0)
    assert equal.details["explained_low"] < 1 < equal.details["explained_high"]
    assert unbiased.details["explained_low"] < 0 < unbiased.details["explained_high"]
    same = compute_controlled_gain(make_version_scores(start=start, end=end, control=end), "control").details
    assert same["explained_low"] < 0.99 < 1.01 < same["explained_high"]
    assert unbiased.ci == compute_gain(make_paired_frame(no_gain, end)).ci
    assert compute_controlled_gain(make_version_scores(end=end, control=no_gain), "control").ci == unbiased.ci
    losses = make_version_scores(start=-start, end=-end, control=-control)
    assert compute_controlled_gain(losses, "control", lower_is_better=True).details["caught"] == 1
    with pytest.raises(Refusal, match="did you mean 'control'"):
        compute_controlled_gain(losses, "contrl")


def test_a_control_with_its_own_start_against_scipy_and_fieller():
    rng = np.random.default_rng(9)
    start, end, other_start, other_end = rng.normal([[0], [1], [3], [3.4]], size=(4, 2000))
    scores = make_version_scores(start=[*start, 0], end=[*end, 99], small=other_start, tuned=other_end)
    result = compute_controlled_gain(scores, "tuned", control_start="small")
    gain, control = end - start, other_end - other_start
    assert result.ci == pytest.approx(stats.ttest_rel(gain, control).confidence_interval(), abs=1e-3)
    assert result.details["items_left_out"] == 1
    for limit in ("explained_low", "explained_high"):
        assert stats.ttest_1samp(control - result.details[limit] * gain, 0).pvalue == pytest.approx(
            0.05, rel=0.05
        )


def test_the_interval_includes_the_variance_between_runs():
    rng = np.random.default_rng(10)
    runs = [
        make_version_scores(end=rng.normal(lead, 0.1, 200), control=rng.normal(0, 0.1, 200)).assign(run=lead)
        for lead in (-0.5, 0.5, 1.5)
    ]
    scores = pd.concat([make_version_scores(start=np.zeros(200), small=np.zeros(200)), *runs])
    low, high = compute_controlled_gain(scores, "control", control_start="small").ci
    assert (low, high) == pytest.approx(
        stats.ttest_1samp([-0.5, 0.5, 1.5], 0).confidence_interval(), abs=0.05
    )
