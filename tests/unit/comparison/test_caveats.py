"""What qualifies a gain: each caveat on a planted case, and none on its clean twin."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import make_paired_frame

import realgain
from realgain.simulation.verdict_cases import simulate_accuracy, simulate_judge
from realgain.stats.multiple_testing import count_discoveries


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_plain_gain_has_only_the_seed_caveat(rng):
    rows = simulate_accuracy(rng, gains=[0, 0.2, 0.4], sample_count=4)
    rows = rows.assign(task=rows["item"] % 3, truncated=rng.random(len(rows)) < 0.1)
    assert list(realgain.compare(rows).caveats) == ["seed"]


def test_tasks_that_fell_are_in_the_headline(rng):
    tasks = {"large": (-0.2, 3000), "small": (0.8, 300), "tiny": (0.8, 200)}
    rows = pd.concat(
        simulate_accuracy(rng, gains=[0, gain], item_count=count).assign(task=name)
        for name, (gain, count) in tasks.items()
    )
    card = realgain.audit(rows, held_out=True)
    assert (card.verdict, "Significantly worse on 1 of 3 tasks: large -0.0" in card.headline) == (
        "holds",
        True,
    )


def test_a_gain_from_fewer_truncations_is_named(rng):
    rows = simulate_accuracy(rng, gains=[0, 0])
    truncated = (rows["version"] == 0) & (rng.random(len(rows)) < 0.4)
    result = realgain.compare(rows.assign(truncated=truncated, score=rows["score"].mask(truncated, 0)))
    assert (result.significant, result.caveats["truncation"].startswith("The gain disappears")) == (
        True,
        True,
    )


def test_sharpening_is_named_by_its_pass_at_k():
    version, item, sample = np.indices((2, 100, 4)).reshape(3, -1)
    score = np.where(version, item < 60, sample == 0)
    result = realgain.compare(
        pd.DataFrame({"version": version, "item": item, "sample": sample, "score": score})
    )
    assert (result.difference, "pass@4 fell: -0.400" in result.caveats["pass_at_k"]) == (
        pytest.approx(0.35),
        True,
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_lost_peak_is_named(rng, sign):
    rows = simulate_judge(rng, gains=[0, 0.4, 0.9, 0.4])
    result = realgain.compare(rows.assign(score=sign * rows["score"]), lower_is_better=sign < 0)
    assert result.caveats["peak"].startswith("The peak at '2' was lost")


def test_a_picked_end_gets_bonferronis_limit_and_a_planned_one_does_not(rng):
    noise = rng.normal(size=(11, 400))
    scores = noise - noise.mean(axis=1, keepdims=True) + 0.17 * (np.arange(11) == 5)[:, None]
    version, item = np.indices(scores.shape).reshape(2, -1)
    rows = pd.DataFrame({"version": version, "item": item, "score": scores.ravel()})
    picked = realgain.compare(rows, end="5")
    expected = stats.ttest_rel(scores[5], scores[0]).confidence_interval(1 - 0.05 / 10).low
    assert (picked.p_value < 0.05, picked.significant) == (True, False)
    assert picked.adjusted_ci == pytest.approx((expected, picked.ci[1]), abs=0.003)
    assert realgain.compare(rows[rows["version"].isin((0, 5))]).significant


def test_discoveries_are_those_of_benjamini_and_hochberg(rng):
    for p_values in rng.random((50, 12)) ** 4:
        assert count_discoveries(p_values, 12, 0.05) == (stats.false_discovery_control(p_values) < 0.05).sum()


def test_items_past_a_limit_are_not_missing(rng):
    rows = simulate_accuracy(rng, gains=[0, 0.5], item_count=1000)
    result = realgain.compare(rows[(rows["version"] == 0) | (rows["item"] < 300)])
    assert (result.n_items, result.adjusted_ci, result.significant) == (300, None, True)


def test_fewer_samples_by_design_are_not_missing(rng):
    rows = simulate_accuracy(rng, gains=[0, 0.5], sample_count=4)
    assert realgain.compare(rows[(rows["version"] == 1) | (rows["sample"] == 0)]).adjusted_ci is None


def test_an_interval_stays_within_the_scale():
    start = np.array([40, 39, 38, 40, 36, 39, 28, 37.5])
    result = realgain.compare(
        make_paired_frame(start, np.minimum(start + np.array([0, 0.5, 1, 0, 2, 1, 12, 0]), 40))
    )
    assert result.difference < result.ci[1] <= 12 + 1e-9
    assert result.ci[1] <= 40 - realgain.compare(make_paired_frame(0 * start, start)).ci[0] + 1e-9
    runs = make_paired_frame(
        [0, 0, 0, 0, 0, 0], [0, 0, 1, 1, 1, 1], item=[0, 1, 2] * 2, run=[0] * 3 + [1] * 3
    )
    assert realgain.compare(runs).ci == (-1, 1)


def test_an_absent_task_is_missing_from_a_table_and_named_for_two_files(rng):
    rows = simulate_accuracy(rng, gains=[0, 0.4]).assign(task=lambda rows: rows["item"] % 3)
    rows = rows[(rows["version"] == 0) | (rows["task"] > 0)]
    files = realgain.compare(*(side.drop(columns="version") for _, side in rows.groupby("version")))
    assert (realgain.compare(rows).significant, files.significant) == (False, True)
    assert files.caveats["items"].endswith("Tasks that only one has: 0.")
