"""The unresolved rate and the bounded gain, with and without hidden failures."""

import numpy as np
import pytest
from support import make_paired_frame

from realgain.measures.consensus import compute_bounded_gain, compute_unresolved_rate
from realgain.transforms.consensus import build_consensus_labels


def test_unresolved_answers_that_hide_the_failures_are_caught():
    # Nothing is gained, but the second model passes the end's wrong answers, which so drop out.
    start, end = np.resize([0, 0, 1, 1], 200), np.resize([0, 1, 0, 1], 200)
    truth = build_consensus_labels(make_paired_frame(start, end), make_paired_frame(start, [1] * 200))
    result, bounded = compute_unresolved_rate(truth), compute_bounded_gain(truth)
    assert (result.value, result.details["share:start"], result.details["share:end"]) == pytest.approx(
        (0.25, 0, 0.5)
    )
    assert [result.details[key] for key in ("resolved_gain", "gain_at_least", "gain_at_most", "caught")] == (
        pytest.approx([0.5, 0, 0.5, 1])
    )
    assert bounded.ci[0] < 0 < 0.5 < bounded.ci[1]

    unbiased = build_consensus_labels(
        make_paired_frame(start, [1] * 200), make_paired_frame(start, [1] * 190 + [0] * 9 + [None])
    )
    details = compute_unresolved_rate(unbiased).details
    assert (details["caught"], details["unresolved"], details["unscored"]) == (0, 10, 1)
    assert compute_bounded_gain(unbiased).ci[0] > 0.3
