"""Invariants of `realgain.compare` on generated tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import realgain


@st.composite
def generate_tables(draw):
    """Two versions with tasks, clusters, runs and samples, of which some scores and rows are missing."""
    shape = (2, draw(st.integers(1, 3)), draw(st.integers(1, 40)), draw(st.integers(1, 2)))
    version, run, item, sample = np.indices(shape).reshape(4, -1)
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    score = rng.exponential(size=len(item)) + draw(st.sampled_from([0, 0.6])) * version
    score = draw(st.sampled_from([score, score.round(), (score > 1).astype(float)]))
    # Item 0 is complete, so that the versions can be paired.
    is_missing = (rng.random((2, len(item))) < draw(st.sampled_from([0, 0.2]))) & (item > 0)
    rows = pd.DataFrame(
        {
            "version": np.array(["a", "b"])[version],
            "task": rng.integers(draw(st.integers(1, 3)), size=shape[2])[item],
            "cluster": rng.integers(draw(st.sampled_from([1, 6])), size=shape[2])[item],
            "run": run,
            "item": item,
            "sample": sample,
            "score": np.where(is_missing[0], np.nan, score),
        }
    )
    return rows[~is_missing[1]]


def allow_rounding(expected):
    return None if expected is None else pytest.approx(expected, rel=1e-6, abs=1e-9)


def get_task_results(comparison):
    return {task.task: (task.difference, *(task.ci or ()), task.p_holm) for task in comparison.tasks}


@given(rows=generate_tables(), seed=st.integers(0, 2**32 - 1))
def test_row_order_changes_nothing(rows, seed):
    original = realgain.compare(rows, start="a", end="b")
    shuffled = realgain.compare(rows.sample(frac=1, random_state=seed), start="a", end="b")
    for name in ("n_items", "gained", "lost", "method", "n_clusters", "heavy_tailed", "coverage", "warnings"):
        assert getattr(shuffled, name) == getattr(original, name), name
    for name in ("start", "end", "difference", "ci", "p_value", "detectable", "win_rate", "win_rate_ci"):
        assert getattr(shuffled, name) == allow_rounding(getattr(original, name)), name
    assert get_task_results(shuffled) == {
        task: allow_rounding(result) for task, result in get_task_results(original).items()
    }


@given(rows=generate_tables())
def test_swapping_start_and_end_negates_the_gain(rows):
    forward = realgain.compare(rows, start="a", end="b")
    backward = realgain.compare(rows, start="b", end="a")
    for name in ("ci", "adjusted_ci"):
        ci = getattr(forward, name)
        assert getattr(backward, name) == allow_rounding(ci and (-ci[1], -ci[0])), name
    assert backward.gain == allow_rounding(-forward.gain)
    assert (backward.gained, backward.lost, backward.method) == (forward.lost, forward.gained, forward.method)
    assert (backward.p_value, backward.detectable) == (
        allow_rounding(forward.p_value),
        allow_rounding(forward.detectable),
    )


@given(rows=generate_tables())
def test_negated_scores_with_lower_is_better_give_the_same_gain(rows):
    scores = realgain.compare(rows, start="a", end="b")
    losses = realgain.compare(rows.assign(score=-rows["score"]), start="a", end="b", lower_is_better=True)
    assert (losses.gain, losses.gain_ci) == (allow_rounding(scores.gain), allow_rounding(scores.gain_ci))
    assert (losses.gained, losses.lost, losses.p_value) == (
        scores.gained,
        scores.lost,
        allow_rounding(scores.p_value),
    )
