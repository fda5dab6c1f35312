"""The gain in the truth, where only some rows have one."""

from dataclasses import replace

import numpy as np
import pytest
from labels_support import simulate_labelled_rows
from scipy import stats

from realgain.measures import gain as measures
from realgain.simulation.labelled_loops import LabelledLoop


@pytest.mark.parametrize(
    ("sensitivity", "min_ratio", "max_ratio"), [(1, 0.45, 0.6), (-1, 0.45, 0.6), (0, 0.97, 1.03)]
)
def test_an_informative_score_narrows_the_interval_and_a_useless_one_does_not_widen_it(
    sensitivity, min_ratio, max_ratio
):
    rows = simulate_labelled_rows(LabelledLoop(sensitivity=sensitivity), 3000)
    alone = stats.ttest_ind(*(side.dropna() for _, side in rows.groupby("version")["truth"]), equal_var=False)
    assert (
        min_ratio
        < np.ptp(measures.compute_true_gain(rows).ci) / np.ptp(alone.confidence_interval())
        < max_ratio
    )


def test_each_versions_score_may_have_a_scale_of_its_own_and_rows_any_order():
    rows = simulate_labelled_rows(LabelledLoop(samples=2, tasks=(0.7, 0.3)), 300)
    original = measures.compute_true_gain(rows)
    rescaled = rows.assign(score=np.where(rows["version"] == 1, 50 + np.exp(rows["score"]), rows["score"]))
    transformed = measures.compute_true_gain(rescaled.sample(frac=1, random_state=0), start="0", end="1")
    assert (transformed.value, *transformed.ci) == pytest.approx((original.value, *original.ci))


def test_tasks_count_equally_whatever_proportion_of_each_is_labelled():
    rows = simulate_labelled_rows(LabelledLoop(tasks=(0.9, 0.1), noise=0.1), 4000)
    rows["truth"] = rows["known"].where(rows["task"] == 1, rows["truth"])
    full = rows.groupby(["version", "task"])["known"].mean().groupby("version").mean().diff().iloc[1]
    finding = measures.compute_true_gain(rows)
    assert (finding.value, finding.details["method"]) == (
        pytest.approx(full, abs=0.015),
        "prediction-powered",
    )


def test_a_task_or_run_without_labels_is_left_out_and_named():
    rows = simulate_labelled_rows(LabelledLoop(tasks=(0.5, 0.5), runs=3), 200)
    rows["truth"] = rows["truth"].where((rows["task"] == 0) & (rows["run"] < 2))
    notes = " ".join(measures.compute_true_gain(rows).notes)
    assert ("100 of 200 items" in notes, "too few: 1." in notes, "training runs" in notes) == (True,) * 3


def test_a_few_missing_labels_cost_little_where_the_versions_mostly_agree():
    rng = np.random.default_rng(0)
    start = rng.random(1000) < 0.5
    rows = simulate_labelled_rows(LabelledLoop(sensitivity=0, label_rate=0.9), 1000)
    rows["known"] = 1.0 * np.r_[start, start | (rng.random(1000) < 0.05)]
    partial = measures.compute_true_gain(rows.assign(truth=rows["known"].where(rows["truth"].notna())))
    assert np.ptp(partial.ci) < 1.2 * np.ptp(measures.compute_gain(rows.assign(score=rows["known"])).ci)


def test_with_every_label_it_equals_the_paired_comparison():
    rows = simulate_labelled_rows(LabelledLoop(label_rate=1, pass_threshold=0), 200)
    finding = measures.compute_true_gain(rows)
    expected = measures.compute_gain(rows.assign(score=rows["truth"]))
    # It has its own axis, and further details that relate the score to the truth.
    assert finding.details.items() >= expected.details.items()
    assert replace(finding, details=expected.details, axis=expected.axis) == expected
