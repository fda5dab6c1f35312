"""Measures of consensus labels: the unresolved rate, and worst-case bounds on the gain."""

from dataclasses import replace

import numpy as np
import pandas as pd

from realgain.comparison.findings import CHANGE_AXIS
from realgain.comparison.pairing import pair_versions
from realgain.finding import CONFIDENCE_LEVEL, Axis, Finding, Plot, Point
from realgain.measures.gain import compute_gain, copy_scale_details, estimate_score_change
from realgain.measures.objections import add_objection_result, is_significant, validate_step_output
from realgain.scores.table import ScoreTable, build_score_table, get_values, list_labels
from realgain.scores.versions import resolve_version_pair
from realgain.stats.estimate import Estimate, format_change
from realgain.utils.formatting import format_count, format_list, format_number

UNRESOLVED_AXIS = Axis("Proportion of answers left unresolved")


def compute_unresolved_rate(
    truth: pd.DataFrame,
    start: str | None = None,
    end: str | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the proportion of answers in `truth` on which the reference models reach no consensus.

    With several versions, the finding also bounds the gain from `start` to `end`.
    """
    table = _build_consensus_table(truth)
    unresolved_count, unscored_count = int(table["score"].isna().sum()), int(truth["unscored"].sum())
    overall_rate = _estimate_unresolved_rate(truth, confidence_level)
    finding = Finding(
        value=overall_rate.value,
        ci=overall_rate.ci,
        notes=[
            f"Of {format_count(len(table), 'answer')}, the models disagree on "
            f"{unresolved_count - unscored_count:,}, and {unscored_count:,} lack a score from one of them."
        ],
        details={"answers": len(table), "unresolved": unresolved_count, "unscored": unscored_count},
        axis=UNRESOLVED_AXIS,
    )
    if len(versions := list_labels(table, "version")) < 2:
        return finding
    rates = {
        name: _estimate_unresolved_rate(truth[table["version"] == name], confidence_level)
        for name in versions
    }
    bounds = _compute_gain_bounds(truth, table, start, end, confidence_level)
    rates_text = format_list(
        (f"'{name}' {format_number(rate.value)}" for name, rate in rates.items()), len(rates)
    )
    points = [Point(name, rate.value, rate.ci) for name, rate in rates.items()]
    return replace(
        finding,
        notes=[*bounds.notes, *finding.notes, f"Unresolved by version: {rates_text}."],
        details=bounds.details | finding.details | {f"share:{point.label}": point.value for point in points},
        plot=Plot("by version", UNRESOLVED_AXIS, points),
    )


def compute_bounded_gain(
    truth: pd.DataFrame,
    start: str | None = None,
    end: str | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the gain in `truth` from `start` to `end`, with an interval valid for any unresolved labels."""
    finding = _compute_gain_bounds(truth, _build_consensus_table(truth), start, end, confidence_level)
    return copy_scale_details(compute_gain(truth.assign(score=truth["low"]), start, end), finding)


def _build_consensus_table(truth: pd.DataFrame) -> ScoreTable:
    validate_step_output(truth, "truth", "agreed_truth", ("low", "high", "unscored"))
    return build_score_table(("truth", truth))


def _estimate_unresolved_rate(rows: pd.DataFrame, confidence_level: float) -> Estimate:
    table = build_score_table(("truth", rows.assign(version="all", sample=range(len(rows)))))
    paired = pair_versions(table, "all", "all", np.isnan(get_values(table, "score")).astype(float))
    return paired.estimate_mean(paired.end).with_confidence_level(confidence_level)


def _compute_gain_bounds(
    truth: pd.DataFrame, table: ScoreTable, start: str | None, end: str | None, confidence_level: float
) -> Finding:
    """Return the midpoint of the worst-case bounds, with an interval that covers both of their intervals."""
    start, end = resolve_version_pair(table, start, end)
    is_end, low, high = table["version"] == end, truth["low"].to_numpy(float), truth["high"].to_numpy(float)
    lower_bound, upper_bound = (
        pair_versions(table, start, end, values).estimate_difference().with_confidence_level(confidence_level)
        for values in (np.where(is_end, low, high), np.where(is_end, high, low))
    )
    # The bound nearer to zero, if the bounds exclude zero.
    inner_bound = lower_bound if lower_bound.value > 0 else upper_bound if upper_bound.value < 0 else None
    resolved_gain = estimate_score_change(table, start, end, confidence_level)
    note = (
        f"From '{start}' to '{end}', the change is {format_change(lower_bound)} if every unresolved answer "
        f"counts against the end, and {format_change(upper_bound)} if every one counts for it."
    )
    if resolved_gain:
        note += f" On resolved answers alone it is {format_change(resolved_gain)}."
    finding = Finding(
        value=(lower_bound.value + upper_bound.value) / 2,
        ci=(lower_bound.ci[0], upper_bound.ci[1]),
        p_value=inner_bound.p_value if inner_bound else 1.0,
        notes=[note],
        details={
            "gain_at_least": lower_bound.value,
            "gain_at_most": upper_bound.value,
            "resolved_gain": resolved_gain.value if resolved_gain else None,
        },
        axis=CHANGE_AXIS,
    )
    return add_objection_result(finding, *_assess_bounds(resolved_gain, inner_bound))


def _assess_bounds(resolved_gain: Estimate | None, inner_bound: Estimate | None) -> tuple[bool | None, str]:
    """Return whether the unresolved answers could erase `resolved_gain`, and the explanation."""
    if not resolved_gain:
        return None, "no item is resolved in both versions."
    if not is_significant(resolved_gain):
        return False, "the resolved answers show no significant change to explain."
    if inner_bound and inner_bound.value * resolved_gain.value > 0:
        caveat = "" if is_significant(inner_bound) else ", though at worst it would not be significant"
        return False, f"the change keeps its sign whatever the unresolved answers are{caveat}."
    return True, "the unresolved answers could erase the change that the resolved ones show."
