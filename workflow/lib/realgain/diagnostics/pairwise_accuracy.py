"""D1 and D2: how often the score orders two answers as the ground truth does."""

from dataclasses import replace

import numpy as np

from realgain.diagnostics.thresholds import Thresholds, decide_status, make_blocked_finding
from realgain.finding import CONFIDENCE_LEVEL, Axis, Diagnostic, Finding
from realgain.scores.table import (
    ScoreTable,
    compute_cluster_codes,
    compute_group_codes,
    filter_rows,
    get_values,
    mark_rows,
)
from realgain.stats.concordance import PairCounts, count_concordant_pairs
from realgain.stats.estimate import Estimate
from realgain.stats.ratios import ClusteredRatio
from realgain.utils.arrays import BoolArray, FloatArray, IntArray
from realgain.utils.formatting import format_count, format_number, format_with_interval

PAIRWISE_ACCURACY_AXIS = Axis("Proportion of pairs in the right order (0.5 is chance)", reference=0.5)
POOLED_GROUPING = "answers to different items"
# A loop chooses among one version's answers to one item, so those pairs come first.
GROUPINGS = {
    "one version's answers to the same item": ("unit", "version", "run"),
    "answers to the same item": ("unit",),
}


def diagnose_pairwise_accuracy(
    table: ScoreTable, start: str, thresholds: Thresholds, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return D1: the pairwise accuracy in `table`, on pairs that differ enough in SDs of `start`'s truth."""
    labelled_rows = select_labelled_rows(table)
    if labelled_rows.empty:
        return make_blocked_finding("D1", "a `truth` column")
    sd = compute_start_moments(labelled_rows, start)[1]
    return diagnose_ranking(
        "D1", labelled_rows, sd, thresholds, "a `truth` that varies", None, confidence_level
    )


def diagnose_above_mean_pairwise_accuracy(
    table: ScoreTable, start: str, thresholds: Thresholds, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return D2: the pairwise accuracy among the answers in `table` whose truth exceeds `start`'s mean."""
    requirement = "a `truth` column with graded scores, not pass/fail"
    labelled_rows = select_labelled_rows(table)
    if labelled_rows.empty:
        return make_blocked_finding("D2", requirement)
    mean, sd = compute_start_moments(labelled_rows, start)
    is_eligible = is_above_mean(labelled_rows, mean, sd)
    return diagnose_ranking(
        "D2",
        filter_rows(labelled_rows, is_eligible),
        sd[is_eligible],
        thresholds,
        requirement,
        choose_grouping(labelled_rows),
        confidence_level,
    )


def is_above_mean(table: ScoreTable, mean: FloatArray, sd: FloatArray) -> BoolArray:
    """Return whether each truth in `table` exceeds `mean` by more than rounding error relative to `sd`."""
    return get_values(table, "truth") > mean + 1e-9 * sd


def select_labelled_rows(table: ScoreTable) -> ScoreTable:
    """Return the rows of `table` that have both a score and a truth."""
    return filter_rows(table, ~np.isnan(get_values(table, "score")) & ~np.isnan(get_values(table, "truth")))


def compute_start_moments(table: ScoreTable, start: str) -> tuple[FloatArray, FloatArray]:
    """Return, per row of `table`, the mean and SD of its task's truth: in `start`, if it varies there."""
    tasks, truth = compute_group_codes(table, "task"), get_values(table, "truth")

    def compute_moments(rows: BoolArray) -> tuple[FloatArray, FloatArray]:
        counts = np.bincount(tasks, rows)
        means = (np.bincount(tasks, truth * rows) / np.maximum(counts, 1))[tasks]
        sds = np.sqrt(np.bincount(tasks, (truth - means) ** 2 * rows) / np.maximum(counts - 1, 1))[tasks]
        # Equal values leave rounding error in their mean.
        return means, sds * (sds > 1e-10 * np.abs(means))

    mean, sd = compute_moments(mark_rows(table, "version", start))
    if not sd.all():
        mean, sd = np.where(sd > 0, (mean, sd), compute_moments(np.ones(len(truth), dtype=bool)))
    return mean, np.where(sd > 0, sd, 1.0)


def choose_grouping(table: ScoreTable) -> str:
    """Return the finest grouping in which at least half of the answers in `table` have a partner."""
    for name, columns in GROUPINGS.items():
        group_sizes = np.bincount(compute_group_codes(table, *columns))
        if 2 * np.count_nonzero(group_sizes == 1) <= len(table):
            return name
    return POOLED_GROUPING


def count_ranked_pairs(table: ScoreTable, sd: FloatArray, min_gap: float, grouping: str) -> PairCounts:
    """Return the counts of pairs within `grouping` whose truth differs by at least `min_gap` times `sd`."""
    groups = compute_group_codes(table, *GROUPINGS.get(grouping, ("task",)))
    return count_concordant_pairs(
        get_values(table, "score"), get_values(table, "truth") / sd, groups, min_gap
    )


def compute_concordance_ratio(pairs: PairCounts, units: IntArray, grouping: str) -> ClusteredRatio:
    """Return the proportion of concordant `pairs` within `grouping`, with errors clustered by `units`."""
    return ClusteredRatio.from_counts(
        pairs.concordant_count, pairs.total_count, units, order=2 if grouping == POOLED_GROUPING else 1
    )


def _estimate_accuracy(table: ScoreTable, pairs: PairCounts, grouping: str) -> Estimate:
    units = compute_cluster_codes(table)
    ratio = compute_concordance_ratio(pairs, units, grouping)
    if grouping != POOLED_GROUPING:
        return ratio.to_estimate(max_sample_size=float(pairs.worse_count.sum()))
    # A lone good answer makes a pair with every bad one, yet is a single observation.
    unit_counts = [
        int(np.count_nonzero(np.bincount(units, pair_counts)))
        for pair_counts in (pairs.worse_count, pairs.better_count)
    ]
    return ratio.to_estimate(max_sample_size=min(unit_counts) * (3 if ratio.errors.any() else 1))


def diagnose_ranking(
    diagnostic: Diagnostic,
    table: ScoreTable,
    sd: FloatArray,
    thresholds: Thresholds,
    requirement: str,
    grouping: str | None,
    confidence_level: float,
) -> Finding:
    """Return the pairwise accuracy in `table` as `diagnostic`, or name the `requirement` if it has no pairs.

    `sd` is each row's unit of truth. Pairs are formed within `grouping`, or by `choose_grouping` if None.
    """
    if table.empty:
        return make_blocked_finding(diagnostic, requirement)
    pooled_pairs = count_ranked_pairs(table, sd, thresholds.ranking_gap, POOLED_GROUPING)
    if not pooled_pairs.worse_count.any():
        return make_blocked_finding(diagnostic, requirement)
    grouping = grouping or choose_grouping(table)
    pairs = (
        pooled_pairs
        if grouping == POOLED_GROUPING
        else count_ranked_pairs(table, sd, thresholds.ranking_gap, grouping)
    )
    pooled = _estimate_accuracy(table, pooled_pairs, POOLED_GROUPING).with_confidence_level(confidence_level)
    details: dict[str, int | float | str | None] = {
        "pooled": pooled.value,
        "baseline": 0.5,
        "pairs_among": grouping,
    }
    pooled_note = f"Pooled over items it is {format_with_interval(pooled.value, pooled.ci)}."
    if not pairs.worse_count.any():
        notes = [f"The truth never differs between {grouping}, so there is nothing to rank.", pooled_note]
        return Finding(value=None, diagnostic=diagnostic, status="inconclusive", notes=notes, details=details)

    estimate = _estimate_accuracy(table, pairs, grouping).with_confidence_level(confidence_level)
    pair_count = int(pairs.worse_count.sum())
    notes = [
        f"Of {format_count(pair_count, 'pair')} of {grouping} that truly differ, the score orders "
        f"{format_number(estimate.value)} correctly; giving every answer the most common score orders 0.500.",
        "No item has several answers, so a judge that only spots easy items would also pass."
        if grouping == POOLED_GROUPING
        else pooled_note,
    ]
    if accuracies := _compute_binary_accuracies(table):
        details["accuracy"], details["baseline_accuracy"] = accuracies
        notes.append(
            f"It agrees with the truth on {format_number(accuracies[0])} of answers; always giving the most "
            f"common answer agrees on {format_number(accuracies[1])}."
        )
    return Finding(
        value=estimate.value,
        ci=estimate.ci,
        diagnostic=diagnostic,
        status=decide_status(
            fails=estimate.ci[1] < thresholds.ranking_fails_below,
            holds=estimate.ci[0] > thresholds.ranking_holds_above,
        ),
        notes=notes,
        details=details | {"pairs": pair_count},
        axis=replace(PAIRWISE_ACCURACY_AXIS, thresholds=thresholds.ranking_limits),
    )


def _compute_binary_accuracies(table: ScoreTable) -> tuple[float, float] | None:
    """Return the score's accuracy and the majority class's, or None unless both columns are binary."""
    score, truth = get_values(table, "score"), get_values(table, "truth")
    if not (is_binary(score) and is_binary(truth)):
        return None
    is_pass = truth == truth.max()
    accuracy = float(((score == score.max()) == is_pass).mean())
    return accuracy, float(max(is_pass.mean(), 1 - is_pass.mean()))


def is_binary(values: FloatArray) -> bool:
    """Return whether `values` has exactly two distinct values, which need not be 0 and 1."""
    low, high = values.min(), values.max()
    return bool(low < high and ((values == low) | (values == high)).all())
