"""Mean scores, and paired gains in the score and in the ground truth."""

from dataclasses import replace

import numpy as np
import pandas as pd

from realgain.comparison.compare import compare_versions
from realgain.comparison.findings import CHANGE_AXIS, build_comparison_finding, mark_direction
from realgain.comparison.labels import FullLabels, select_labels
from realgain.comparison.pairing import can_pair_versions, mark_version_pair, pair_versions
from realgain.comparison.partial_gain import TOO_FEW_LABELS_NOTE, PartialGain
from realgain.comparison.pass_at_k import apply_pass_at_k
from realgain.comparison.rounds import compute_version_means
from realgain.diagnostics.pairwise_accuracy import is_binary, select_labelled_rows
from realgain.diagnostics.scales import compute_latent_sd, compute_min_truth_per_score
from realgain.diagnostics.truth_relation import mark_truth_relation
from realgain.errors import Refusal
from realgain.finding import CONFIDENCE_LEVEL, MAX_PLOT_POINTS, Axis, Finding, Plot, Point
from realgain.scores.joining import select_in_loop_scores
from realgain.scores.table import (
    ScoreTable,
    Weights,
    get_values,
    has_multiple_labels,
    is_lower_better,
    list_labels,
    orient_scores,
    select_score_columns,
    set_weights,
)
from realgain.scores.unmarked_credit import compute_unmarked_credit, describe_unmarked_credit
from realgain.scores.versions import filter_by_label, resolve_version_pair
from realgain.stats.estimate import Estimate
from realgain.utils.arrays import FloatArray
from realgain.utils.formatting import format_count, format_number


@select_score_columns
def compute_mean_score(
    scores: pd.DataFrame,
    version: str,
    task: str | None = None,
    weights: Weights | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the mean of `scores` for `version` on `task`, or else over all tasks."""
    table = filter_by_label(filter_by_label(select_in_loop_scores(scores), "task", task), "version", version)
    paired = pair_versions(set_weights(table, weights), version, version, get_values(table, "score"))
    estimate = paired.estimate_mean(paired.end).with_confidence_level(confidence_level)
    note = f"Over {format_count(len(paired.end), 'item')}"
    if unscored_count := int(table["score"].isna().sum()):
        note += f"; {unscored_count:,} unscored are left out"
    ci = estimate.ci if len(paired.end) > 1 else None
    return Finding(value=estimate.value, ci=ci, notes=[f"{note}."], axis=Axis("Mean score"))


@select_score_columns
def count_passing_answers(scores: pd.DataFrame, version: str) -> Finding:
    """Return the number of answers of `version` with a score of 1 in `scores`, which must be binary."""
    values = filter_by_label(select_in_loop_scores(scores), "version", version)["score"].dropna()
    if not (is_valid := values.isin((0, 1))).all():
        raise Refusal(f"counting passes requires scores of 0 or 1, got {values[~is_valid].iloc[0]:g}")
    note = f"Out of {format_count(len(values), 'answer')}, a pass rate of {format_number(values.mean())}."
    return Finding(value=int(values.sum()), notes=[note])


@select_score_columns
def compute_gain(
    scores: pd.DataFrame,
    start: str | None = None,
    end: str | None = None,
    lower_is_better: bool = False,
    pass_at: int | None = None,
    task: str | None = None,
    claimed: float | None = None,
    plot_versions: bool = False,
    weights: Weights | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the paired change in `scores` from `start` to `end`, on `task` or over all tasks.

    `pass_at` is k for pass@k, the notes say whether the gain `claimed` lies in the interval, and
    `plot_versions` plots every version's mean.
    """
    table = filter_by_label(set_weights(select_in_loop_scores(scores), weights), "task", task)
    is_loss = is_lower_better(table)
    if pass_at is not None:
        table = apply_pass_at_k(table, pass_at)
    versions = resolve_version_pair(table, start, end)
    comparison = compare_versions(
        table,
        *versions,
        lower_is_better=lower_is_better or is_loss,
        claimed=claimed,
        confidence_level=confidence_level,
    )
    finding = build_comparison_finding(comparison)
    if "is_unmarked" in scores:
        notes = describe_unmarked_credit(compute_unmarked_credit(scores.iloc[table.index], versions))
        finding = replace(finding, notes=[*finding.notes, *notes])
    if plot_versions:
        finding = _plot_version_means(finding, table, "score")
    compared_scores = get_values(table, "score")[mark_version_pair(table, *versions)]
    if unscored_proportion := float(np.isnan(compared_scores).mean()):
        finding = replace(finding, details=finding.details | {"unscored_share": unscored_proportion})
    return mark_direction(_add_scale_details(finding, compared_scores), is_loss=is_loss)


@select_score_columns
def compute_true_gain(
    scores: pd.DataFrame,
    truth: pd.DataFrame | None = None,
    start: str | None = None,
    end: str | None = None,
    lower_is_better: bool = False,
    plot_versions: bool = False,
    weights: Weights | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the change in `truth` from `start` to `end`, with `scores` as the predictor of missing labels.

    The details `score_change` and `truth_per_score` let a claim convert the score's gain to the truth's
    scale.
    """
    table = set_weights(select_in_loop_scores(scores, truth), weights)
    start, end = resolve_version_pair(table, start, end)
    is_loss = is_lower_better(table, "truth")
    if (labels := select_labels(table, start, end)) is None:
        return Finding(value=None, notes=[TOO_FEW_LABELS_NOTE])
    if isinstance(labels, FullLabels):
        comparison = compare_versions(
            table,
            start,
            end,
            column="truth",
            lower_is_better=lower_is_better or is_loss,
            confidence_level=confidence_level,
        )
        finding, covered_rows = build_comparison_finding(comparison), labels.labelled_rows
        if plot_versions:
            finding = _plot_version_means(finding, table, "truth")
    else:
        # A mean over a few labels is too noisy to plot.
        finding, covered_rows = (
            PartialGain(table, labels, lower_is_better or is_loss, confidence_level).to_finding(),
            labels.rows,
        )
    details = dict(finding.details)
    # The truth applies only to the items that it covers, where the score may have gained more or less.
    scale_rows = select_labelled_rows(labels.labelled_rows)
    if has_multiple_labels(scale_rows, "version") and can_pair_versions(covered_rows, start, end, "score"):
        means = pair_versions(covered_rows, start, end, get_values(covered_rows, "score")).means
        details["score_change"] = means[1] - means[0]
        details["truth_per_score"] = compute_min_truth_per_score(orient_scores(scale_rows), start)
    finding = replace(finding, details=details, axis=Axis("Change in the truth", reference=0))
    finding = mark_truth_relation(finding, table)
    compared_truth = get_values(table, "truth")[mark_version_pair(table, start, end)]
    return mark_direction(_add_scale_details(finding, compared_truth), is_loss=is_loss)


@select_score_columns
def compute_gain_difference(
    scores: pd.DataFrame,
    truth: pd.DataFrame,
    start: str | None = None,
    end: str | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the gain from `start` to `end` in `scores` minus that in `truth`, on the same answers."""
    table = select_in_loop_scores(scores, truth)
    differences = get_values(table, "score") - get_values(table, "truth")
    paired = pair_versions(table, *resolve_version_pair(table, start, end), differences)
    estimate = paired.estimate_difference().with_confidence_level(confidence_level)
    return Finding(value=estimate.value, ci=estimate.ci, p_value=estimate.p_value, axis=CHANGE_AXIS)


@select_score_columns
def count_matching_scores(scores: pd.DataFrame, truth: pd.DataFrame) -> Finding:
    """Return the number of answers that have the same score in `scores` and in `truth`."""
    table = select_in_loop_scores(scores, truth)
    return Finding(
        value=int(np.count_nonzero(table["score"] == table["truth"])),
        notes=[f"Out of {format_count(len(table), 'answer')}."],
        details={"answers": len(table)},
    )


def estimate_score_change(
    table: ScoreTable, start: str, end: str, confidence_level: float
) -> Estimate | None:
    """Return the paired change in the score of `table` from `start` to `end`, or None if no item pairs."""
    if not can_pair_versions(table, start, end, "score"):
        return None
    paired = pair_versions(table, start, end, get_values(table, "score"))
    return paired.estimate_difference().with_confidence_level(confidence_level)


def copy_scale_details(source: Finding, target: Finding) -> Finding:
    """Return `target` with the details `sd` and `scale` of `source`."""
    return replace(target, details=target.details | {key: source.details[key] for key in ("sd", "scale")})


def _add_scale_details(finding: Finding, column: FloatArray) -> Finding:
    """Add the `sd` and `scale` of `column`, by which a claim knows whether two gains compare as they are."""
    values = column[~np.isnan(column)]
    sd = compute_latent_sd(values) if is_binary(values) else values.std()
    scale = "share" if ((values == 0) | (values == 1)).all() else "other"
    return replace(finding, details=finding.details | {"sd": float(sd), "scale": scale})


def _plot_version_means(finding: Finding, table: ScoreTable, column: str) -> Finding:
    """Return `finding` with a plot of each version's mean of `column`, if `table` has more than two."""
    if not 2 < len(list_labels(table, "version")) <= MAX_PLOT_POINTS:
        return finding
    points = [Point(str(name), float(mean)) for name, mean in compute_version_means(table, column).items()]
    return replace(finding, plot=Plot("from each version's mean", Axis(f"Mean {column}"), points))
