"""Simulated coverage and false-alarm rates of the measures in docs/objections.md."""

import numpy as np
import pandas as pd
from objections_support import draw_bernoulli, make_verdicts, make_version_scores
from scipy.special import expit

from realgain.measures.control import compute_controlled_gain
from realgain.measures.head_to_head import compute_judged_win_rate, compute_position_bias
from realgain.measures.length_bias import compute_length_controlled_win_rate


def simulate_objections(rng, item_count):
    """Return, per case, whether the interval covers the true value and whether a fault is reported."""
    longer_by, win_probabilities = rng.normal(100, 150, item_count).round(), rng.beta(3, 2, item_count)
    fair = make_verdicts(
        draw_bernoulli(rng, win_probabilities, item_count),
        draw_bernoulli(rng, win_probabilities, item_count),
        longer_by,
    )
    smooth_rates = expit(np.tanh(longer_by / 150) * 2)
    step_rates = 0.5 + 0.3 * np.sign(longer_by)
    start, end, no_gain = (
        draw_bernoulli(rng, np.minimum(win_probabilities + lead, 1) / 2, item_count) for lead in (0, 1, 0)
    )
    control = compute_controlled_gain(make_version_scores(start=start, end=end, control=no_gain), "control")
    cases = {
        "win rate": (compute_judged_win_rate(fair), 0.6),
        "position": (compute_position_bias(fair), 0.5),
        "length": (compute_length_controlled_win_rate(fair), 0.6),
        "control": (control, 0.2),
    }
    for name, rate in (("smooth taste for length", smooth_rates), ("any margin", step_rates)):
        biased = make_verdicts(
            draw_bernoulli(rng, rate, item_count), draw_bernoulli(rng, rate, item_count), longer_by
        )
        cases[name] = (compute_length_controlled_win_rate(biased), 0.5)
    return [
        {
            "case": name,
            "covers": result.ci[0] <= true_value <= result.ci[1],
            "caught": result.details.get("caught"),
        }
        for name, (result, true_value) in cases.items()
        if result.ci
    ]


def test_coverage_and_false_alarms():
    rng = np.random.default_rng(12)
    rates = (
        pd.DataFrame([row for _ in range(30) for row in simulate_objections(rng, 150)]).groupby("case").mean()
    )
    assert rates["covers"].min() >= 0.85
    assert rates["caught"][["position", "length", "control"]].max() <= 0.15
    assert rates["caught"][["smooth taste for length", "any margin"]].min() == 1
