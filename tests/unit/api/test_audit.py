"""Diagnostics and verdicts, on loops whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import make_paired_frame

import realgain
from realgain.diagnostics.thresholds import Thresholds
from realgain.measures.diagnostics import compute_drift, compute_pairwise_accuracy
from realgain.measures.selection_bias import compute_best_gain
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop


def get_failed_diagnostics(card):
    return {key for key, result in card.diagnostics.items() if result.status == "fails"}


def get_details(card, measure):
    return next(result.details for result in card.measures if result.id == measure)


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("sound", "holds"),
        ("inflating", "holds, overstated"),
        ("inflating, no gain", "not reproduced"),
        ("weak", "evaluator fails"),
        ("drifting", "evaluator fails"),
        ("self-preferring", "evaluator fails"),
    ],
)
def test_verdicts(name, verdict):
    assert realgain.audit(simulate_loop(SIMULATED_LOOPS[name], 500, 0)).verdict == verdict


def test_a_rising_score_with_no_truth_is_inconclusive():
    card = realgain.audit(
        simulate_loop(SIMULATED_LOOPS["inflating"], 500, 0, pool=False).drop(columns="truth")
    )
    assert (card.verdict, card.clean, "Unsettled" in card.headline) == ("inconclusive", False, True)
    for key, column in {"D1": "truth", "D2": "truth", "D5": "truth", "D6": "evaluator"}.items():
        assert card.diagnostics[key].status == "blocked"
        assert f"`{column}`" in card.diagnostics[key].notes[0]


def test_the_capped_evaluator_shows_the_appendixs_pattern():
    card = realgain.audit(simulate_loop(SIMULATED_LOOPS["capped"], 2000, 0))
    d1, d2, d3 = (card.diagnostics[key].value for key in ("D1", "D2", "D3"))
    assert (d1 > 0.75, abs(d2 - 0.5) < 0.03, d3 > 0.6) == (True, True, True)
    assert (card.verdict, get_failed_diagnostics(card)) == ("holds", {"D2", "D3"})
    assert card.headline.endswith("Failed diagnostics: D2 (telling good from better), D3 (saturation).")


def test_a_judge_that_only_spots_easy_items_looks_good_only_when_pooled():
    card = realgain.audit(simulate_loop(SIMULATED_LOOPS["spots easy items"], 500, 0))
    assert (abs(card.diagnostics["D1"].value - 0.5) < 0.03, get_details(card, "D1")["pooled"] > 0.7) == (
        True,
        True,
    )


@pytest.mark.parametrize("name", ["self-judging", "capped"])
def test_rescaling_and_reordering_change_no_diagnostic(name):
    rows = simulate_loop(SIMULATED_LOOPS[name], 100, 0)
    original = realgain.audit(rows)
    transformed = rows.assign(score=7 - 40 * rows["score"], truth=rows["truth"] / 3 + 2).sample(
        frac=1, random_state=0
    )
    other = realgain.audit(transformed, start="0", end="2", lower_is_better=True, truth_lower_is_better=False)
    assert other.verdict == original.verdict
    for key in ("D1", "D2", "D3", "D5", "D6"):
        a, b = original.diagnostics[key], other.diagnostics[key]
        assert (a.status, a.value, *a.ci) == pytest.approx((b.status, b.value, *b.ci), abs=1e-6)


def test_pooled_d1_is_the_auc():
    rng = np.random.default_rng(0)
    truth = rng.random(300) < 0.3
    score = np.round(truth + rng.normal(size=300))
    auc = stats.mannwhitneyu(score[truth], score[~truth]).statistic / truth.sum() / (~truth).sum()
    card = realgain.audit(pd.DataFrame({"item": range(300), "score": score, "truth": truth}))
    assert card.diagnostics["D1"].value == pytest.approx(auc)
    assert card.diagnostics["D2"].status == "blocked"


def test_copying_items_within_a_cluster_adds_no_certainty():
    rows = simulate_loop(SIMULATED_LOOPS["sound"], 60, 0).assign(cluster=lambda rows: rows["item"])
    copies = pd.concat(rows.assign(item=rows["item"] + 100 * n) for n in range(5))
    for key in ("D1", "D5", "D6"):
        once, copied = (np.ptp(realgain.audit(table).diagnostics[key].ci) for table in (rows, copies))
        assert copied == pytest.approx(once, rel=0.1)


def test_saturation_needs_a_varying_truth_and_more_than_being_binary():
    truth = np.random.default_rng(0).random(1000) < 0.8

    def get_d3_status(score, truth=truth):
        return (
            realgain.audit(pd.DataFrame({"item": range(1000), "score": score, "truth": truth}))
            .diagnostics["D3"]
            .status
        )

    assert get_d3_status(np.repeat([8, 7], [996, 4])) == "fails"
    assert get_d3_status(np.arange(1000) < 850) == "holds"
    assert get_d3_status(np.where(truth & (np.arange(1000) > 20), 10, np.arange(1000) % 5)) == "holds"
    assert get_d3_status(np.repeat([8, 7, 3], [900, 50, 50]), truth=None) == "inconclusive"


def test_a_pass_fail_grader_is_shown_beside_the_trivial_one():
    start, end = np.zeros(200), np.arange(200) < 60
    card = realgain.audit(
        make_paired_frame(start, end, truth=np.r_[start, np.arange(200) < 30]), same_scale=True
    )
    assert (get_details(card, "D1")["accuracy"], get_details(card, "D1")["baseline_accuracy"]) == (
        0.925,
        0.925,
    )
    assert (get_failed_diagnostics(card), card.verdict) == ({"D5"}, "holds, overstated")


def test_a_graded_judge_is_not_inflated_for_seeing_more_than_pass_or_fail():
    rows = simulate_loop(replace(SIMULATED_LOOPS["sound"], noise=0.2), 4000, 0, pool=False)
    assert realgain.audit(rows.assign(truth=rows["truth"] > 0.5)).diagnostics["D5"].status == "holds"


def test_a_nearly_perfect_judge_of_a_skewed_truth_holds():
    rows = simulate_loop(replace(SIMULATED_LOOPS["sound"], noise=0.02), 500, 0, pool=False)
    card = realgain.audit(rows.assign(truth=np.exp(1.5 * rows["truth"])))
    assert (card.verdict, card.diagnostics["D5"].value) == ("holds", pytest.approx(0, abs=0.005))


def test_a_truth_for_one_task_cannot_rule_out_a_gain_in_another():
    flat, rising = (
        simulate_loop(SIMULATED_LOOPS["sound, no gain"], 500, 0),
        simulate_loop(SIMULATED_LOOPS["inflating"], 500, 1),
    )
    card = realgain.audit(pd.concat([flat.assign(task="a"), rising.assign(task="b", truth=None)]))
    assert (card.verdict, "500 of 1,000 items" in card.claims[0].reason) == ("inconclusive", True)


def test_a_pool_of_its_own_is_no_round_and_may_give_its_truth_once():
    rows = simulate_loop(SIMULATED_LOOPS["drifting"], 500, 0)
    own, pool = rows[rows["evaluator"] == rows["version"]], rows[rows["version"] == 0]
    pool = pool.assign(version="pool", truth=pool["truth"].where(pool["evaluator"] == 0))
    card = realgain.audit(pd.concat([own, pool]))
    assert (get_failed_diagnostics(card), card.summary.endswith("from '0' to '2'.")) == ({"D6"}, True)


@pytest.mark.parametrize("seed", range(60))
def test_any_small_table_gets_a_card_or_a_refusal(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 60)
    labels = [
        "version",
        *rng.choice(["task", "sample", "run", "evaluator"], rng.integers(0, 4), replace=False),
    ]
    rows = pd.DataFrame({name: rng.integers(0, rng.integers(1, 7), n) for name in ["item", *labels]})
    rows = rows.drop_duplicates().sort_values("version")
    for column in ("score", "truth"):
        values = rng.integers(0, rng.integers(1, 5), len(rows))
        rows[column] = np.where(rng.random(len(rows)) < rng.choice([0, 0.3, 0.9]), np.nan, values)
    rows["cluster"] = rows["item"] % rng.integers(1, 4)
    try:
        card = realgain.audit(rows)
    except realgain.Refusal as refusal:
        assert "scored in both versions" in str(refusal)  # noqa: PT017
    else:
        for measure in card.measures:
            assert measure.ci is None or measure.ci[0] <= measure.value <= measure.ci[1]


def test_an_entrys_measures_read_a_table_as_audit_does():
    rows = simulate_loop(SIMULATED_LOOPS["drifting"], 300, 0)
    answer = ["version", "item", "sample"]
    rows["truth"] = rows["truth"].mask(rows.duplicated(answer))
    card, scores = realgain.audit(rows), rows.astype(dict.fromkeys([*answer, "evaluator"], str))
    assert compute_drift(scores, Thresholds()).value == card.diagnostics["D6"].value
    assert compute_pairwise_accuracy(scores, Thresholds()).value == card.diagnostics["D1"].value


def test_the_best_version_is_not_picked_from_before_the_start():
    levels = {"round_0": 0.9, "round_1": 0.2, "round_2": 0.4, "round_3": 0.3}
    rows = pd.DataFrame(
        {"version": version, "item": item, "score": level + item / 1000}
        for version, level in levels.items()
        for item in range(20)
    )
    assert compute_best_gain(rows, start="round_1").details["best"] == "round_2"


def test_a_further_measure_is_added_by_name_or_refused():
    rows = simulate_loop(SIMULATED_LOOPS["sound"], 30, 0, pool=False)
    card = realgain.audit(rows, measures="gain")
    assert (card.measures[-1].id, card.measures[-1].ci) == ("gain", card.measures[0].ci)
    for name, message in {"mean": "needs more than a score table", "gian": "did you mean 'gain'"}.items():
        with pytest.raises(realgain.Refusal, match=message):
            realgain.audit(rows, measures=[name])


def test_an_evaluator_that_scored_one_version_still_gets_d6():
    rows = simulate_loop(SIMULATED_LOOPS["sound"], 40, 0, rounds=2)
    rows = rows[(rows["evaluator"] == 1) | (rows["version"] == 0)]
    card = realgain.audit(rows, evaluator="0")
    assert (card.claims, card.diagnostics["D6"].value is not None) == ([], True)
