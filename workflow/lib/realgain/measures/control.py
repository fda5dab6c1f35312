"""The gain in excess of a matched control's, paired by item."""

from dataclasses import replace
from math import atan, cos, pi, sin, tan

import numpy as np
import pandas as pd

from realgain.comparison.compare import compare_versions
from realgain.comparison.findings import build_comparison_finding, mark_direction
from realgain.comparison.paired_scores import PairedScores
from realgain.comparison.pairing import pair_versions
from realgain.errors import Refusal
from realgain.finding import CONFIDENCE_LEVEL, Axis, Finding, Interval
from realgain.measures.gain import compute_gain, copy_scale_details
from realgain.measures.objections import add_objection_result, is_significant
from realgain.scores.joining import select_in_loop_scores
from realgain.scores.table import ScoreTable, filter_rows, get_codes, get_values, is_lower_better, list_labels
from realgain.scores.versions import resolve_version_pair, validate_labels_exist
from realgain.stats.estimate import Estimate, find_boundary, format_change
from realgain.stats.proportions import estimate_paired_rate_difference
from realgain.utils.arrays import FloatArray
from realgain.utils.formatting import format_count, format_number, format_with_interval

EXCESS_GAIN_AXIS = Axis("Change beyond the control's", reference=0)


def compute_controlled_gain(
    scores: pd.DataFrame,
    control: str,
    start: str | None = None,
    end: str | None = None,
    control_start: str | None = None,
    lower_is_better: bool = False,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the change in `scores` from `start` to `end`, minus that from `control_start` to `control`.

    `control_start` defaults to `start`. If `scores` has no start, `end` is compared with `control` directly.
    """
    table = select_in_loop_scores(scores)
    lower_is_better |= is_lower_better(table)
    validate_labels_exist(list_labels(table, "version"), "version", control, control_start)
    if control in (start, end, control_start):
        raise Refusal(f"`control` must differ from `start`, `end` and `control_start`, got '{control}' twice")
    if end is not None and end == control_start:
        raise Refusal(f"`control_start` must differ from `end`, got '{end}' for both")
    treatment_rows = filter_rows(table, ~table["version"].isin({control, control_start} - {start}))
    treatment_versions = list_labels(treatment_rows, "version")
    if len(treatment_versions) == 1 and start is control_start is None and end in (None, *treatment_versions):
        start, end = control, treatment_versions[0]
        finding = _compare_final_scores(table, end, control, lower_is_better, confidence_level)
    else:
        start, end = resolve_version_pair(treatment_rows, start, end)
        finding = _compare_gains(
            table, start, end, control_start or start, control, lower_is_better, confidence_level
        )
    gain = compute_gain(table, start, end, lower_is_better, confidence_level=confidence_level)
    finding = copy_scale_details(gain, finding)
    if start != control:
        finding = _allow_for_adjustment(finding, gain)
    return mark_direction(finding, is_loss=is_lower_better(table))


def _allow_for_adjustment(finding: Finding, gain: Finding) -> Finding:
    """Widen `finding` by as much as missing answers and a picked end widen the plain `gain`."""
    if not (finding.ci and gain.ci and gain.adjusted_ci):
        return finding
    low, high = np.add(finding.ci, gain.adjusted_ci) - gain.ci
    caveats = {topic: text for topic, text in gain.caveats.items() if topic in ("missing", "selection")}
    return replace(finding, adjusted_ci=(float(low), float(high)), caveats=caveats)


def _compare_final_scores(
    table: ScoreTable, end: str, control: str, lower_is_better: bool, confidence_level: float
) -> Finding:
    comparison = compare_versions(
        table, control, end, lower_is_better=lower_is_better, confidence_level=confidence_level
    )
    finding = replace(build_comparison_finding(comparison), axis=EXCESS_GAIN_AXIS)
    if comparison.significant and comparison.gain > 0:
        return add_objection_result(finding, False, "the end is significantly better than the control.")
    return add_objection_result(
        finding,
        None,
        "the end is not significantly better than the control, and there is no start to show who gained.",
    )


def _compare_gains(
    table: ScoreTable,
    start: str,
    end: str,
    control_start: str,
    control: str,
    lower_is_better: bool,
    confidence_level: float,
) -> Finding:
    """Return the difference in differences, on the items that all of these versions have a score for."""
    versions = list(dict.fromkeys((start, end, control_start, control)))
    units, is_scored = get_codes(table, "unit"), ~np.isnan(get_values(table, "score"))
    is_shared = np.logical_and.reduce(
        [np.isin(units, units[is_scored & (table["version"] == name)]) for name in versions]
    )
    if not is_shared.any():
        raise Refusal(f"no item is scored in all of {', '.join(versions)}")
    scores = np.where(is_shared, get_values(table, "score"), np.nan)
    treatment_pairs = pair_versions(table, start, end, scores)
    control_pairs = pair_versions(table, control_start, control, scores)
    final_pairs, has_shared_start = pair_versions(table, control, end, scores), start == control_start
    gain_pairs = _pair_gains(final_pairs, treatment_pairs, control_pairs, has_shared_start)
    excess_gain, gain, control_gain = (
        paired.estimate_difference().with_confidence_level(confidence_level)
        for paired in (final_pairs if has_shared_start else gain_pairs, treatment_pairs, control_pairs)
    )

    is_compared, item_count = table["version"].isin(versions), len(treatment_pairs.end)
    excluded_count = len(np.unique(units[is_compared & ~is_shared]))
    notes = [
        f"On {format_count(item_count, 'item')}, '{end}' changes by {format_change(gain)} from '{start}', "
        f"and '{control}' by {format_change(control_gain)} from '{control_start}' ({excess_gain.method})."
    ]
    details: dict[str, int | float | str | None] = {
        "n_items": item_count,
        "items_left_out": excluded_count,
        "gain": gain.value,
        "control_gain": control_gain.value,
        "detectable": excess_gain.minimum_detectable_effect,
        "explained": None,
    }
    if is_significant(gain):
        ratio, ci = _estimate_gain_ratio(gain_pairs, control_gain.value, gain.value, confidence_level)
        notes.append(
            f"The proportion of that change that the control explains is {format_with_interval(ratio, ci)}."
        )
        details |= {"explained": ratio, "explained_low": ci[0], "explained_high": ci[1]}
    else:
        notes.append("The end's own change is not significant, so no proportion is given.")
    if excluded_count:
        notes.append(f"Not scored in every version, and left out: {format_count(excluded_count, 'item')}.")
    if unscored_count := int((is_compared & ~is_scored).sum()):
        notes.append(f"Unscored: {format_count(unscored_count, 'answer')}.")
    notes.append(
        "The smallest lead that these data detect with 80% power is "
        f"{format_number(excess_gain.minimum_detectable_effect)}."
    )
    if min(len(treatment_pairs.end_runs), len(control_pairs.end_runs)) == 1:
        notes.append("With one training run on a side, this is about these checkpoints, not the method.")

    finding = Finding(
        value=excess_gain.value,
        ci=excess_gain.ci,
        p_value=excess_gain.p_value,
        notes=notes,
        details=details,
        axis=EXCESS_GAIN_AXIS,
    )
    return add_objection_result(finding, *_assess_control(excess_gain, control_gain, lower_is_better))


def _assess_control(
    excess_gain: Estimate, control_gain: Estimate, lower_is_better: bool
) -> tuple[bool | None, str]:
    """Return whether the control accounts for the gain, and the explanation."""
    if is_significant(excess_gain) and (excess_gain.value < 0) == lower_is_better:
        return False, "the end gains significantly more than the control."
    if is_significant(control_gain) and (control_gain.value < 0) == lower_is_better:
        return True, "the control gains too, and the end does not gain significantly more."
    return None, "the control shows no significant gain, but nor does the end over the control."


def _pair_gains(
    final_pairs: PairedScores, treatment: PairedScores, control: PairedScores, has_shared_start: bool
) -> PairedScores:
    """Return `final_pairs` with the gains of `control` as its start and those of `treatment` as its end."""
    treatment_runs = _compute_gains_by_run(treatment, has_shared_start)
    control_runs = _compute_gains_by_run(control, has_shared_start)
    return replace(
        final_pairs,
        start=control.end - control.start,
        end=treatment.end - treatment.start,
        start_runs=control_runs,
        end_runs=treatment_runs,
        has_matching_runs=final_pairs.has_matching_runs and len(treatment_runs) == len(control_runs),
    )


def _compute_gains_by_run(paired: PairedScores, has_shared_start: bool) -> FloatArray:
    if paired.has_matching_runs or 1 in (len(paired.start_runs), len(paired.end_runs)):
        return paired.end_runs - paired.start_runs
    if has_shared_start:
        return paired.end_runs - paired.start
    raise Refusal("a version and its start both have several runs, so their `run` values must match")


def _estimate_gain_ratio(
    gain_pairs: PairedScores, control_gain: float, gain: float, confidence_level: float
) -> tuple[float, Interval]:
    """Return `control_gain / gain` with Fieller's interval: each r where `control_gain - r * gain` may be 0.

    The search is over atan(r), since r is unbounded.
    """

    def is_rejected(angle: float) -> bool:
        contrast = replace(
            gain_pairs,
            start=cos(angle) * gain_pairs.start,
            start_runs=cos(angle) * gain_pairs.start_runs,
            end=sin(angle) * gain_pairs.end,
            end_runs=sin(angle) * gain_pairs.end_runs,
        )
        low, high = contrast.estimate_difference().with_confidence_level(confidence_level).ci
        return not low <= 0 <= high

    ratio = control_gain / gain
    low, high = (tan(find_boundary(is_rejected, atan(ratio), sign * pi / 2)) for sign in (-1, 1))
    # If both gain on exactly the same items, that interval has zero width, yet other items could differ.
    discordance = estimate_paired_rate_difference(0, 0, len(gain_pairs.end))
    max_discordance = discordance.with_confidence_level(confidence_level).ci[1]
    min_margin = max_discordance * float(np.abs(gain_pairs.end).max() / abs(gain))
    return ratio, (min(low, ratio - min_margin), max(high, ratio + min_margin))
