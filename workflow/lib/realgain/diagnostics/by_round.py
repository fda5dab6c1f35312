"""A diagnostic for each version of a loop, and each version's gain in the score and in the truth."""

from typing import Literal

import numpy as np

from realgain.comparison.pairing import mark_compared_items, pair_versions
from realgain.diagnostics.drift import select_shared_pool
from realgain.diagnostics.inflation import diagnose_inflation
from realgain.diagnostics.pairwise_accuracy import (
    choose_grouping,
    compute_start_moments,
    diagnose_pairwise_accuracy,
    diagnose_ranking,
    is_above_mean,
    select_labelled_rows,
)
from realgain.diagnostics.saturation import SaturationTest
from realgain.diagnostics.scales import compute_paired_scale
from realgain.diagnostics.thresholds import Thresholds
from realgain.finding import Finding
from realgain.scores.table import ScoreTable, filter_rows, get_values, list_labels, take_rows
from realgain.scores.version_order import sort_versions
from realgain.scores.versions import index_rows_by_version, match_own_evaluators, select_in_loop_rows
from realgain.stats.estimate import Estimate
from realgain.utils.arrays import IntArray

RoundDiagnostic = Literal["D1", "D2", "D3", "D5", "D6"]
# In round order, with None for a round that has too little data.
FindingsByRound = dict[str, Finding | None]


def diagnose_each_round(
    table: ScoreTable, diagnostic: RoundDiagnostic, thresholds: Thresholds, confidence_level: float
) -> FindingsByRound:
    """Return `diagnostic` for each version in `table`, or for each evaluator if it is D6."""
    in_loop_rows = select_in_loop_rows(table)[0]
    versions = sort_versions(list_labels(in_loop_rows, "version"))
    match diagnostic:
        case "D1" | "D2":
            findings = _diagnose_ranking_by_round(
                in_loop_rows, versions, diagnostic, thresholds, confidence_level
            )
        case "D3":
            findings = _diagnose_saturation_by_round(in_loop_rows, versions, thresholds, confidence_level)
        case "D5":
            findings = _diagnose_inflation_by_round(in_loop_rows, versions, thresholds, confidence_level)
        case "D6":
            findings = _diagnose_evaluators_on_pool(table, versions[0], thresholds, confidence_level)
    return {name: finding if finding and finding.ci else None for name, finding in findings.items()}


def compute_standardised_gains(
    in_loop_rows: ScoreTable, confidence_level: float
) -> dict[str, dict[str, Estimate]]:
    """Return each later version's paired change from the start in `in_loop_rows`, in SDs, by column.

    The result is empty unless the start and a later version have both a score and a truth for one item.
    """
    start, *later_versions = sort_versions(list_labels(in_loop_rows, "version"))
    scale = next(
        filter(None, (compute_paired_scale(in_loop_rows, start, end) for end in reversed(later_versions))),
        None,
    )
    if scale is None:
        return {}

    def estimate_gains(column: str, sd: float) -> dict[str, Estimate]:
        values = get_values(in_loop_rows, column) / sd
        return {
            name: pair_versions(in_loop_rows, start, name, values, items)
            .estimate_difference()
            .with_confidence_level(confidence_level)
            for name in later_versions
            if (items := mark_compared_items(in_loop_rows, start, name, ~np.isnan(values))).sum() > 1
        }

    return {
        "score": estimate_gains("score", scale.score_unit),
        "truth": estimate_gains("truth", scale.truth_unit),
    }


def _diagnose_saturation_by_round(
    in_loop_rows: ScoreTable, versions: list[str], thresholds: Thresholds, confidence_level: float
) -> FindingsByRound:
    """Return D3 per version, all against the same spread."""
    if (scored_rows := filter_rows(in_loop_rows, in_loop_rows["score"].notna())).empty:
        return {}
    test = SaturationTest.from_table(scored_rows, thresholds)
    findings = {name: test.run(rows, confidence_level) for name, rows in test.round_rows.items()}
    return {name: findings.get(name) for name in versions}


def _diagnose_ranking_by_round(
    in_loop_rows: ScoreTable,
    versions: list[str],
    diagnostic: Literal["D1", "D2"],
    thresholds: Thresholds,
    confidence_level: float,
) -> FindingsByRound:
    """Return D1 or D2 per version, all with the start's mean and SD and the same grouping."""
    if (labelled_rows := select_labelled_rows(in_loop_rows)).empty:
        return {}
    mean, sd = compute_start_moments(labelled_rows, versions[0])
    is_eligible = is_above_mean(labelled_rows, mean, sd) | (diagnostic == "D1")
    round_rows = index_rows_by_version(labelled_rows)
    largest_round = max((round_rows[name] for name in versions if name in round_rows), key=len)
    grouping = choose_grouping(take_rows(labelled_rows, largest_round))

    def diagnose_round(rows: IntArray) -> Finding:
        rows = rows[is_eligible[rows]]
        round_table = take_rows(labelled_rows, rows)
        return diagnose_ranking(diagnostic, round_table, sd[rows], thresholds, "", grouping, confidence_level)

    return {name: diagnose_round(round_rows[name]) if name in round_rows else None for name in versions}


def _diagnose_inflation_by_round(
    in_loop_rows: ScoreTable, versions: list[str], thresholds: Thresholds, confidence_level: float
) -> FindingsByRound:
    """Return D5 from the first of `versions` to each later one."""
    (start, *later_versions), round_rows = versions, index_rows_by_version(in_loop_rows)

    def diagnose_round(name: str) -> Finding:
        rows = take_rows(in_loop_rows, np.sort(np.concatenate([round_rows[start], round_rows[name]])))
        return diagnose_inflation(rows, start, name, thresholds, confidence_level)

    return {name: diagnose_round(name) for name in later_versions}


def _diagnose_evaluators_on_pool(
    table: ScoreTable, start: str, thresholds: Thresholds, confidence_level: float
) -> FindingsByRound:
    """Return each evaluator's D1 on the answers that all of them scored."""
    in_loop_evaluators = list(dict.fromkeys(match_own_evaluators(table).values()))
    evaluators = sort_versions(
        in_loop_evaluators if len(in_loop_evaluators) > 1 else list_labels(table, "evaluator")
    )
    labelled_rows = select_labelled_rows(table)
    if (
        len(
            labelled_evaluators := [
                name for name in list_labels(labelled_rows, "evaluator") if name in evaluators
            ]
        )
        < 2
    ):
        return {}
    pool = select_shared_pool(labelled_rows, labelled_evaluators)
    return {
        name: diagnose_pairwise_accuracy(
            filter_rows(pool, pool["evaluator"] == name), start, thresholds, confidence_level
        )
        for name in evaluators
    }
