"""The paired comparison of two versions."""

from dataclasses import replace

import numpy as np

from realgain.comparison.caveats import ObservedChange
from realgain.comparison.options import normalise_claimed_gain, validate_min_effect
from realgain.comparison.paired_scores import PairedScores
from realgain.comparison.pairing import count_rows_by_unit, pair_versions
from realgain.comparison.recording import add_record
from realgain.comparison.result import Comparison, Coverage, TaskResult
from realgain.finding import ALPHA, CONFIDENCE_LEVEL, MIN_DECISIVE_ITEMS, Interval
from realgain.scores.table import ScoreTable, get_codes, get_values, get_warnings, mark_rows
from realgain.stats.estimate import Estimate, clip_change_interval
from realgain.stats.means import PROPORTION_LIMITS, ROUNDING_TOLERANCE, is_heavy_tailed
from realgain.stats.multiple_testing import compute_holm_p_values
from realgain.stats.proportions import (
    MCNEMAR_METHOD,
    compute_detectable_rate_difference,
)
from realgain.utils.arrays import FloatArray
from realgain.utils.formatting import format_list, format_with_interval


def compare_versions(
    table: ScoreTable,
    start: str,
    end: str,
    *,
    column: str = "score",
    lower_is_better: bool = False,
    claimed: float | None = None,
    min_effect: float | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Comparison:
    """Compare `column` of `table` between the versions `start` and `end`, paired where they share an item.

    `lower_is_better` sets which direction is a gain. `claimed` is a gain to check against the interval, and
    `min_effect` the smallest that matters. All intervals and p-values are at `confidence_level`.
    """
    validate_min_effect(min_effect)
    values, sign = get_values(table, column), -1 if lower_is_better else 1
    paired = pair_versions(table, start, end, values)
    estimate = paired.estimate_difference().with_confidence_level(confidence_level)
    gains = sign * (paired.end - paired.start)[paired.is_shared]
    signs = compute_change_signs(paired, lower_is_better=lower_is_better)
    start_mean, end_mean = paired.means
    change = ObservedChange(table, start, end, column, values, estimate, sign)
    comparison = Comparison(
        n_items=len(paired.units),
        n_unpaired=len(paired.units) - len(gains),
        start=start_mean,
        end=end_mean,
        difference=estimate.value,
        ci=_compute_interval(paired, estimate, change.limits),
        p_value=None,
        method="one item, so no interval",
        detectable=_compute_detectable_effect(paired, estimate),
        weights=paired.weights,
        gained=int((signs > 0).sum()) if len(gains) else None,
        lost=int((signs < 0).sum()) if len(gains) else None,
        lower_is_better=lower_is_better,
        claimed=normalise_claimed_gain(claimed, lower_is_better),
        min_effect=min_effect,
        n_clusters=paired.cluster_count,
        coverage=_count_coverage(change),
        tasks=_compare_by_task(table, paired, change.limits, confidence_level),
        input_warnings=[*_check_scale_mismatch(paired), *get_warnings(table)],
    )
    add_record(table, column, comparison)
    if comparison.ci is None:
        return comparison
    win_rate, win_rate_ci = _estimate_win_rate(paired, signs, confidence_level)
    return replace(
        comparison,
        p_value=estimate.p_value,
        method=estimate.method,
        adjusted_ci=change.adjusted_ci,
        caveats=_describe_fallen_tasks(comparison.tasks, sign) | change.list_caveats(),
        win_rate=win_rate,
        win_rate_ci=win_rate_ci,
        heavy_tailed=len(gains) > 0 and is_heavy_tailed(gains),
    )


def compute_change_signs(paired: PairedScores, *, lower_is_better: bool) -> FloatArray:
    """Return 1, -1 or 0 for each shared item of `paired` that gained, lost or kept its score."""
    gains = (-1 if lower_is_better else 1) * (paired.end - paired.start)[paired.is_shared]
    signs: FloatArray = np.sign(gains) * (np.abs(gains) > ROUNDING_TOLERANCE * paired.span)
    return signs


def _estimate_win_rate(
    paired: PairedScores, signs: FloatArray, confidence_level: float
) -> tuple[float, Interval] | tuple[None, None]:
    """Return the proportion of items on which the end wins, with ties as half, and its interval.

    Both are None with unshared items or several runs, and for pass/fail scores, where they would only repeat
    the difference.
    """
    if (
        paired.has_unshared_items
        or np.array_equal(np.abs(paired.end - paired.start), np.abs(signs) * paired.span)
        or paired.has_multiple_runs
    ):
        return None, None
    mean_sign = replace(paired, start=np.zeros_like(signs), end=signs, span=1.0).estimate_difference()
    mean_sign = mean_sign.with_confidence_level(confidence_level)
    return (1 + mean_sign.value) / 2, (
        max(0.0, (1 + mean_sign.ci[0]) / 2),
        min(1.0, (1 + mean_sign.ci[1]) / 2),
    )


def _compute_interval(paired: PairedScores, estimate: Estimate, limits: Interval) -> Interval | None:
    """Return the interval of `estimate`, as far as a mean within `limits` allows; or None for one item."""
    if len(paired.units) == 1:
        return None
    start_mean, end_mean = paired.means
    if clip_change_interval(estimate.ci, limits, (start_mean,) * 2, (end_mean,) * 2) == estimate.ci:
        return estimate.ci
    if paired.has_multiple_runs or len(paired.units) < MIN_DECISIVE_ITEMS:
        # A few runs or items do not show the limits of a scale, unless it is a proportion.
        return clip_change_interval(estimate.ci, limits) if limits in PROPORTION_LIMITS else estimate.ci
    start_ci, end_ci = (
        paired.estimate_mean(values).with_confidence_level(estimate.confidence_level).ci
        for values in (paired.start, paired.end)
    )
    low, high = clip_change_interval(estimate.ci, limits, start_ci, end_ci)
    return min(low, estimate.value), max(high, estimate.value)


def _describe_fallen_tasks(tasks: list[TaskResult], sign: int) -> dict[str, str]:
    fallen_tasks = [
        f"{task.task} {format_with_interval(task.difference, task.ci, signed=True)}"
        for task in sorted(tasks, key=lambda task: sign * task.difference)
        if task.p_holm < ALPHA and sign * task.difference < 0
    ]
    text = (
        f"Significantly worse on {len(fallen_tasks)} of {len(tasks)} tasks: {format_list(fallen_tasks, 5)}."
    )
    return {"tasks": text} if fallen_tasks else {}


def _check_scale_mismatch(paired: PairedScores) -> list[str]:
    """Return a warning if one version seems to be in fractions and the other in percent."""
    smaller, larger = sorted(float(np.nanmax(np.abs(side))) for side in (paired.start, paired.end))
    if 0 < smaller <= 1 and 20 * smaller < larger <= 100:
        return [
            f"One side's scores reach {smaller:g} and the other's {larger:g}. "
            "Is one in fractions and one in percent?"
        ]
    return []


def _compute_detectable_effect(paired: PairedScores, estimate: Estimate) -> float | None:
    if len(paired.start) < MIN_DECISIVE_ITEMS:
        return None
    if not estimate.method.startswith(MCNEMAR_METHOD):
        return estimate.minimum_detectable_effect
    rate = compute_detectable_rate_difference(
        int(np.count_nonzero(paired.end - paired.start)), len(paired.start), estimate.confidence_level
    )
    assert rate is not None
    if estimate.method == MCNEMAR_METHOD:
        return rate * paired.span
    return max(rate * paired.span, estimate.minimum_detectable_effect)


def _count_coverage(change: ObservedChange) -> list[Coverage]:
    table, start, end = change.table, change.start, change.end
    is_scored, has_item = ~np.isnan(change.values), change.row_counts > 0
    has_score = has_item if is_scored.all() else count_rows_by_unit(table, start, end, is_scored) > 0
    return [
        Coverage(
            version=version,
            items=int(has_item[side].sum()),
            answers=int((rows := mark_rows(table, "version", version)).sum()),
            runs=int(np.count_nonzero(np.bincount(get_codes(table, "run").compress(rows)))),
            unshared=int((has_item[side] & ~has_item[1 - side]).sum()),
            unmatched=int((has_score[side] & has_item[1 - side] & ~has_score[1 - side]).sum()),
            unscored=int((rows & ~is_scored).sum()),
            truncated=int((rows & table["truncated"].to_numpy()).sum()),
            timed_out=int((rows & table["timed_out"].to_numpy()).sum()),
        )
        for side, version in enumerate((start, end))
    ]


def _compare_by_task(
    table: ScoreTable, paired: PairedScores, limits: Interval, confidence_level: float
) -> list[TaskResult]:
    if not np.ptp(paired.tasks):
        return []
    order = np.argsort(paired.tasks, kind="stable")
    task_scores = [
        paired.select_items(items)
        for items in np.split(order, np.flatnonzero(np.diff(paired.tasks[order])) + 1)
    ]
    estimates = [
        scores.estimate_difference().with_confidence_level(confidence_level) for scores in task_scores
    ]
    adjusted = compute_holm_p_values(np.array([estimate.p_value for estimate in estimates]))
    return [
        TaskResult(
            table["task"].cat.categories[scores.tasks[0]],
            len(scores.tasks),
            *scores.means,
            difference=estimate.value,
            ci=_compute_interval(scores, estimate, limits),
            p_value=estimate.p_value,
            p_holm=float(p_holm),
            detectable=_compute_detectable_effect(scores, estimate),
        )
        for scores, estimate, p_holm in zip(task_scores, estimates, adjusted, strict=True)
    ]
