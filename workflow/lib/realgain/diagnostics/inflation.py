"""D5: did the loop's own score rise by more than the truth did, on any scale that the data allow?"""

from dataclasses import replace
from math import inf

import numpy as np

from realgain.comparison.labels import select_labels
from realgain.comparison.partial_labels import PartialLabels
from realgain.diagnostics.scales import (
    bound_gain_conversion,
    compute_common_scale,
    compute_min_truth_per_score,
    to_normal_scores,
)
from realgain.diagnostics.thresholds import Thresholds, decide_status, make_blocked_finding
from realgain.finding import ALPHA, CONFIDENCE_LEVEL, MIN_DECISIVE_ITEMS, Axis, Finding
from realgain.scores.table import ScoreTable, filter_rows, get_values
from realgain.stats.estimate import Estimate, combine_margins, make_t_margins
from realgain.stats.slopes import Slope
from realgain.utils.arrays import FloatArray
from realgain.utils.formatting import format_number

PARTIAL_LABELS_NOTE = "These and the value are each estimated from the labels, and so need not add up."


def diagnose_inflation(
    table: ScoreTable,
    start: str,
    end: str,
    thresholds: Thresholds,
    confidence_level: float = CONFIDENCE_LEVEL,
    *,
    same_scale: bool = False,
) -> Finding:
    """Return D5: the least gain in the truth that the score of `table` implies, minus the actual one.

    The gains are from `start` to `end`, in the truth's SDs. `same_scale` declares the columns' units equal.
    """
    # Only a label whose row also has a score can be used.
    labels = select_labels(filter_rows(table, table["score"].notna()), start, end)
    scale = None
    if labels:
        rows = labels.labelled_rows
        scale = compute_common_scale(rows if same_scale else to_normal_scores(rows), end)
    if labels is None or scale is None:
        return make_blocked_finding("D5", "a `truth` column, for some rows of the start and of the end")
    if not labels.is_random_sample:
        return _make_inconclusive_finding(
            "The rows that have a truth are no random sample, so its gain cannot be set beside the score's."
        )
    rows = scale.table
    if np.count_nonzero(np.bincount(rows["unit"])) < MIN_DECISIVE_ITEMS:
        return _make_inconclusive_finding(f"It takes a truth on at least {MIN_DECISIVE_ITEMS} items.")
    score = get_values(rows, "score") / (scale.truth_unit if same_scale else scale.score_unit)
    truth = get_values(rows, "truth") / scale.truth_unit
    span = float(np.ptp(truth)) if scale.is_binary else 1.0

    def estimate_change(values: FloatArray) -> Estimate:
        return labels.estimate_labelled_change(values, span).with_confidence_level(confidence_level)

    score_gain, truth_gain = estimate_change(score).value, estimate_change(truth).value

    def estimate_excess(slope: Slope) -> Estimate:
        excess = estimate_change(np.round(slope.value * (score - score.min()) - (truth - truth.min()), 12))
        slope_margins = make_t_margins(abs(score_gain) * slope.standard_error, len(rows) - 2)
        return replace(excess, margins=combine_margins(excess.margins, slope_margins))

    lower, upper, curvature_error = (
        (Slope(1), Slope(1), 0) if same_scale else bound_gain_conversion(rows, start, score, truth)
    )
    # The slopes at which the score overstates the truth the least and the most.
    lenient, strict = (lower, upper) if score_gain >= 0 else (upper, lower)
    least = estimate_excess(lower if lenient.value == inf else lenient)
    most = None if strict.value == inf else least if strict == lenient else estimate_excess(strict)
    # D6 can accuse the evaluator too, so each gets half of the error rate.
    is_inflated = (
        lenient.value < inf
        and least.p_value < ALPHA / 2
        and least.ci[0] > curvature_error * abs(lenient.value * score_gain)
    )
    return Finding(
        value=least.value,
        ci=least.ci,
        p_value=least.p_value,
        diagnostic="D5",
        status=decide_status(
            fails=is_inflated, holds=most is not None and most.ci[1] < thresholds.inflation_margin
        ),
        notes=[
            f"The score gained {format_number(score_gain, signed=True)} SD and the truth "
            f"{format_number(truth_gain, signed=True)} SD; "
            "a grader that always gives its most common answer gains 0.",
            "Their scales are declared equal." if same_scale else _describe_slopes(lower, upper),
            *([PARTIAL_LABELS_NOTE] if isinstance(labels, PartialLabels) else []),
        ],
        details={
            "score_gain": score_gain,
            "truth_gain": truth_gain,
            "baseline": -truth_gain,
            "at_most": most.value if most else None,
            "truth_per_score": 1.0
            if same_scale
            else compute_min_truth_per_score(labels.labelled_rows, start),
        },
        axis=Axis(
            "The score's gain beyond the truth's, in SDs",
            reference=0,
            thresholds=(("can fail above", 0), ("can hold below", thresholds.inflation_margin)),
        ),
    )


def _make_inconclusive_finding(note: str) -> Finding:
    return Finding(value=None, diagnostic="D5", status="inconclusive", notes=[note])


def _describe_slopes(lower: Slope, upper: Slope) -> str:
    low, high = (f"{slope.value:.2f}" for slope in (lower, upper))
    extent = low if low == high else f"at least {low}" if upper.value == inf else f"{low} to {high}"
    text = f"Within versions, one SD of the score corresponds to {extent} SD of the truth."
    return text if low == high else f"{text} The value takes the slope that favours the score."
