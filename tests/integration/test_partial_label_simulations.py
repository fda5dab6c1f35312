"""Estimates from a sample of labels, against ppi-python and on many simulated loops."""

from dataclasses import replace

import numpy as np
import pytest
from labels_support import simulate_labelled_rows
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

import realgain
from realgain.diagnostics.thresholds import Thresholds
from realgain.measures import gain as measures
from realgain.measures.checkpoint_selection import select_best_checkpoint
from realgain.measures.diagnostics import compute_inflation
from realgain.simulation.labelled_loops import LabelledLoop


def compute_differences(rows, column):
    return np.diff(rows[column].to_numpy().reshape(2, -1), axis=0)[0]


@pytest.mark.parametrize(
    "loop",
    [LabelledLoop(noise=0.3), LabelledLoop(pass_threshold=0, pass_fail_score=True)],
    ids=["graded", "pass/fail"],
)
def test_on_whole_items_it_agrees_with_ppi_python(loop):
    rows = simulate_labelled_rows(replace(loop, label_unit="item"), 20_000)
    truth, score = compute_differences(rows, "truth"), compute_differences(rows, "score")
    known = ~np.isnan(truth)
    data = truth[known], score[known], score[~known]
    expected_ci, finding = np.ravel(ppi_mean_ci(*data, alpha=0.05)), measures.compute_true_gain(rows)
    assert finding.value == pytest.approx(
        ppi_mean_pointestimate(*data).item(), abs=0.02 * np.ptp(expected_ci)
    )
    assert finding.ci == pytest.approx(expected_ci, abs=0.03 * np.ptp(expected_ci))


def test_on_rows_of_unrelated_answers_it_agrees_with_ppi_python_on_each_version():
    rows = simulate_labelled_rows(LabelledLoop(), 20_000)
    rows.loc[rows["version"] == 1, "item"] = np.random.default_rng(0).permutation(20_000)
    start, end = (
        np.ravel(ppi_mean_ci(*known.to_numpy().T, side["score"].drop(known.index).to_numpy(), alpha=0.05))
        for _, side in rows.groupby("version")
        for known in [side[["truth", "score"]].dropna()]
    )
    finding, width = measures.compute_true_gain(rows), np.hypot(np.ptp(start), np.ptp(end))
    assert finding.value == pytest.approx(end.mean() - start.mean(), abs=0.03 * width)
    assert np.ptp(finding.ci) == pytest.approx(width, rel=0.03)


@pytest.mark.parametrize(
    "loop",
    [
        LabelledLoop(inflation=1),
        LabelledLoop(curve=(0, 0.5), pass_threshold=2, label_unit="item"),
        LabelledLoop(pass_threshold=0, pass_fail_score=True, noise=0, inflation=0.3),
        LabelledLoop(clusters=20, label_unit="cluster", label_rate=0.25),
    ],
    ids=["inflating", "rare passes", "no visible errors", "whole clusters"],
)
def test_intervals_cover(loop):
    intervals = np.array(
        [measures.compute_true_gain(simulate_labelled_rows(loop, 200, seed)).ci for seed in range(100)]
    )
    gain = np.diff(loop.true_means)[0]
    assert np.mean((intervals[:, 0] <= gain) & (gain <= intervals[:, 1])) >= 0.91


def test_a_flat_loop_is_credited_with_little_of_its_apparent_gain():
    findings = [
        select_best_checkpoint(simulate_labelled_rows(LabelledLoop(curve=(0,) * 8, label_rate=1), 100, seed))
        for seed in range(30)
    ]
    apparent = np.mean([finding.details.get("apparent", 0) for finding in findings])
    assert abs(np.mean([finding.value for finding in findings])) < apparent / 2
    assert np.mean([len(finding.details["within_noise"].split(", ")) for finding in findings]) > 6.5


@pytest.mark.parametrize("seed", range(40))
def test_any_pattern_of_labels_gives_finite_figures_or_says_why_not(seed):
    rng = np.random.default_rng(seed)
    loop = LabelledLoop(
        curve=(0,) * rng.integers(2, 5),
        pass_threshold=rng.choice([None, 0, 3]),
        pass_fail_score=rng.random() < 0.4,
        label_rate=rng.choice([0.03, 0.2, 0.6, 0.98]),
        label_unit=rng.choice(["row", "item", "cluster"]),
        samples=rng.integers(1, 3),
        tasks=tuple(rng.dirichlet(np.ones(rng.integers(1, 5)))),
        clusters=rng.choice([0, 2, 9]),
        runs=rng.integers(1, 3),
    )
    rows = loop.simulate_rows(rng.choice([4, 15, 80]), rng)
    rows["score"] = rows["score"].mask(rng.random(len(rows)) < rng.choice([0, 0.2]))
    rows = rows[(rng.random(len(rows)) < rng.choice([0.8, 1])) | (rows["item"] < 3)]
    findings = [
        *realgain.audit(rows).measures,
        measures.compute_true_gain(rows),
        compute_inflation(rows, Thresholds()),
    ]
    for finding in findings:
        assert finding.notes if finding.value is None else np.isfinite(finding.value)
        assert finding.ci is None or -np.inf < finding.ci[0] <= finding.value <= finding.ci[1] < np.inf
