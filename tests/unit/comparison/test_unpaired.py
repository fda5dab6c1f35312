"""Versions that draw their own items, and the choice of weights."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import realgain
from realgain.simulation.verdict_cases import simulate_accuracy, simulate_judge


def make_disjoint_rows(start, end):
    versions = ["start"] * len(start) + ["end"] * len(end)
    return pd.DataFrame({"version": versions, "item": range(len(versions)), "score": [*start, *end]})


def test_disjoint_pass_rates_get_newcombes_interval():
    # Newcombe (1998), example (a): 56 of 70 against 48 of 80.
    result = realgain.compare(make_disjoint_rows(np.arange(80) < 48, np.arange(70) < 56))
    assert (result.difference, *result.ci) == pytest.approx((0.2, 0.0524, 0.3339), abs=0.004)
    assert (result.n_unpaired, "random draws from one pool" in result.warnings[0]) == (150, True)


def test_disjoint_graded_scores_get_about_welchs_interval():
    rng = np.random.default_rng(0)
    start, end = rng.normal(0, 1, 300), rng.normal(0.3, 2, 200)
    expected = stats.ttest_ind(end, start, equal_var=False).confidence_interval()
    assert realgain.compare(make_disjoint_rows(start, end)).ci == pytest.approx(tuple(expected), abs=0.01)


def test_two_files_of_different_items_are_still_refused():
    rows = make_disjoint_rows([0, 1, 1], [1, 1, 0])
    with pytest.raises(realgain.Refusal, match="no item is scored in both versions"):
        realgain.compare(*(side.drop(columns="version") for _, side in rows.groupby("version")))


def test_a_few_unshared_items_do_not_spoil_precise_pairs():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=210)
    items = [*range(205), *range(5, 210)]
    rows = pd.DataFrame({"version": np.repeat([0, 1], 205), "item": items, "score": scores[items]})
    rows["score"] += rows["version"] * rng.normal(0.02, 0.02, 410)
    assert realgain.compare(rows).ci == pytest.approx((0.017, 0.023), abs=0.004)


@pytest.mark.parametrize("pool_size", [100, 2000])
def test_intervals_cover_with_tasks_and_clusters(pool_size):
    rng, covered_count = np.random.default_rng(0), 0
    for _ in range(30):
        rows = simulate_judge(rng, gains=[0, 0.3], item_count=60, pool_size=pool_size)
        rows = rows.assign(task=rows["item"] % 2, cluster=rows["item"] % 15)
        rows["score"] += 5 * rows["task"] + rows["version"] * rng.normal(0, 0.5, 15)[rows["cluster"]]
        low, high = realgain.compare(rows).ci
        covered_count += low <= 0.3 <= high and high - low < 2
    assert covered_count >= 27


@pytest.mark.parametrize("label_rate", [1, 0.3])
def test_an_audit_of_drawn_prompts_finds_the_gain_and_the_inflation(label_rate):
    design = {"gains": [0, 0.2, 0.5], "pool_size": 20_000, "label_rate": label_rate}
    card = realgain.audit(simulate_judge(np.random.default_rng(0), score_noise=0.3, inflation=0.6, **design))
    assert (card.verdict, card.measures[1].value) == ("holds, overstated", pytest.approx(0.5, abs=0.2))
    assert "random draws from one pool" in card.warnings[0]


@pytest.mark.parametrize("weights", ["task", "item", "cluster"])
def test_weights_give_the_mean_of_that_groups_means(weights):
    rows = simulate_accuracy(np.random.default_rng(0), gains=[0, 0.4], item_count=200)
    rows = rows.assign(task=rows["item"] > 30, cluster=np.sqrt(rows["item"]).astype(int))
    means = rows.groupby([weights, "version"])["score"].mean().unstack()
    result = realgain.compare(rows, weights=weights)
    assert (result.start, result.end) == pytest.approx(tuple(means.mean()))
    assert realgain.audit(rows, weights=weights).measures[0].value == pytest.approx(result.end - result.start)
    if weights == "cluster":
        expected = stats.ttest_rel(means[1], means[0]).confidence_interval()
        assert result.ci == pytest.approx(tuple(expected), abs=0.04)


def test_invalid_weights_and_minimum_effects_are_refused():
    rows = make_disjoint_rows([0, 1, 1], [1, 1, 0])
    messages = {"cluster": "need a `cluster` column", "passage": "must be one of task, item, cluster"}
    for weights, message in messages.items():
        with pytest.raises(realgain.Refusal, match=message):
            realgain.compare(rows, weights=weights)
    with pytest.raises(realgain.Refusal, match="must be a number above 0"):
        realgain.audit(rows, min_effect=-1)


def test_two_shared_items_hardly_widen_the_interval():
    scores = np.random.default_rng(0).random(600)
    scores[[0, 1, 300, 301]] = 0, 1, 1, 0

    def compute_width(shared_count):
        items = [*range(300), *range(shared_count), *range(300 + shared_count, 600)]
        rows = pd.DataFrame({"version": np.repeat(["a", "b"], 300), "item": items, "score": scores})
        return np.ptp(realgain.compare(rows).ci)

    assert compute_width(2) == pytest.approx(compute_width(0), rel=0.05)
