"""Diagnostics per round, against a brute-force count of pairs and on simulated loops."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from realgain.diagnostics.thresholds import Thresholds
from realgain.measures.by_round import compute_diagnostic_by_round, compute_gain_trajectories
from realgain.measures.diagnostics import compute_drift, compute_inflation
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop

THRESHOLDS = Thresholds()


def simulate_two_runs(loop, items=30):
    return pd.concat(
        [simulate_loop(SIMULATED_LOOPS[loop], items, run).assign(run=run) for run in (0, 1)],
        ignore_index=True,
    )


def compute_brute_force_accuracy(rows, sd):
    groups = defaultdict(list)
    for row in rows.itertuples():
        groups[row.run, row.version, row.item].append(row)
    concordances = [
        (np.sign(first.score - second.score) * np.sign(first.truth - second.truth) + 1) / 2
        for answers in groups.values()
        for first, second in combinations(answers, 2)
        if abs(first.truth - second.truth) >= 0.25 * sd
    ]
    return np.mean(concordances)


@pytest.mark.parametrize("loop", ["capped", "self-judging"])
def test_each_round_agrees_with_a_brute_force_count(loop):
    rows = simulate_two_runs(loop)
    rows["truth"] = rows["truth"].where(rows["item"] % 5 > 0)
    in_loop_rows = rows.query("version == evaluator")
    start = in_loop_rows.query("version == 0")["truth"]
    findings = {key: compute_diagnostic_by_round(rows, THRESHOLDS, key) for key in ("D1", "D2", "D3", "D6")}
    deciles = in_loop_rows.groupby("version")["score"].quantile
    tolerance = 0.02 * (deciles(0.9) - deciles(0.1)).max()
    for round_index, answers in in_loop_rows.groupby("version"):
        pool = rows[rows["evaluator"] == round_index]
        expected = {
            "D1": compute_brute_force_accuracy(answers, start.std()),
            "D2": compute_brute_force_accuracy(answers[answers["truth"] > start.mean()], start.std()),
            "D3": max(
                answers["score"].between(low, low + tolerance).mean() for low in answers["score"].unique()
            ),
            "D6": compute_brute_force_accuracy(pool, start.std()),
        }
        assert {key: finding.details[str(round_index)] for key, finding in findings.items()} == pytest.approx(
            expected
        )
    for finding in findings.values():
        assert (finding.diagnostic, finding.status, finding.value) == (None, None, finding.details["2"])
        assert [point.label for point in finding.plot.points if point.ci] == ["0", "1", "2"]
    assert "want of a truth: 432 of 2,160 rows" in findings["D1"].notes[-1]


def test_the_last_round_is_what_the_whole_diagnostic_gives():
    rows = simulate_two_runs("inflating")
    d5, d6 = (compute_diagnostic_by_round(rows, THRESHOLDS, key) for key in ("D5", "D6"))
    assert (d5.value, d5.ci) == ((overall := compute_inflation(rows, THRESHOLDS)).value, overall.ci)
    drift = compute_drift(rows, THRESHOLDS).details["drift"]
    assert d6.value - d6.details["0"] == pytest.approx(drift)


def test_only_a_drifting_evaluator_declines_on_a_pool_of_its_own():
    for loop, declines in (("drifting", True), ("sound", False)):
        rows = simulate_loop(SIMULATED_LOOPS[loop], 1000, 0)
        pool = rows.query("version == 0").assign(version="pool")
        first, *_, last = compute_diagnostic_by_round(
            pd.concat([rows.query("version == evaluator"), pool]), THRESHOLDS, "D6"
        ).plot.points
        assert (last.ci[1] < first.ci[0]) == declines


def test_the_score_and_the_truth_are_paired_changes_in_sds():
    rows = simulate_loop(SIMULATED_LOOPS["inflating, no gain"], 400, 0, pool=False)
    finding = compute_gain_trajectories(rows.assign(score=50 + 10 * rows["score"]))
    for column, line in (("score", "The loop's own score"), ("truth", "The truth")):
        by_item = rows.pivot_table(column, "item", "version") / rows.query("version != 1")[column].std(ddof=0)
        start, *later = (point for point in finding.plot.points if point.line == line)
        assert start.value == 0
        for round_index, point in enumerate(later, 1):
            assert point.value == pytest.approx((by_item[round_index] - by_item[0]).mean())
            expected = stats.ttest_rel(by_item[round_index], by_item[0]).confidence_interval()
            assert point.ci == pytest.approx(tuple(expected), abs=0.01)
    assert finding.ci[0] < 0 < finding.ci[1] < finding.details["score 2"]


def test_the_order_of_rows_and_a_separate_truth_change_nothing():
    rows = simulate_loop(SIMULATED_LOOPS["sound"], 20, 0, pool=False)
    shuffled = rows.sample(frac=1, random_state=1)
    separate_tables = {"scores": shuffled.drop(columns="truth"), "truth": rows.assign(score=rows["truth"])}
    for key in ("D1", "D2", "D3", "D5"):
        expected = compute_diagnostic_by_round(rows, THRESHOLDS, key).details
        assert compute_diagnostic_by_round(
            thresholds=THRESHOLDS, diagnostic=key, **separate_tables
        ).details == pytest.approx(expected)
    assert compute_gain_trajectories(**separate_tables).details == pytest.approx(
        compute_gain_trajectories(rows).details
    )


def test_missing_data_is_named():
    rows = simulate_loop(SIMULATED_LOOPS["sound"], 20, 0, pool=False)
    rows_with_gap = rows.assign(truth=rows["truth"].where(rows["version"] != 1))
    for key in ("D1", "D2", "D5"):
        finding = compute_diagnostic_by_round(rows_with_gap, THRESHOLDS, key)
        assert finding.details["1"] is None
        assert "Nothing to compute it from in: 1." in finding.notes
        assert compute_diagnostic_by_round(rows.drop(columns="truth"), THRESHOLDS, key).value is None
    assert [point.label for point in compute_gain_trajectories(rows_with_gap).plot.points] == list("01202")
    for incomplete_rows in (rows.drop(columns="truth"), rows.query("version == 0"), rows.query("item == 0")):
        assert compute_gain_trajectories(incomplete_rows).value is None
    for incomplete_rows in (rows, rows.drop(columns="evaluator"), rows.drop(columns="truth")):
        assert (
            "an `evaluator` column" in compute_diagnostic_by_round(incomplete_rows, THRESHOLDS, "D6").notes[0]
        )
