"""The length-controlled win rate, and the judge's length bias."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from realgain.comparison.findings import WIN_RATE_AXIS
from realgain.errors import Refusal
from realgain.finding import CONFIDENCE_LEVEL, Finding
from realgain.measures.head_to_head import (
    JudgedPairs,
    build_win_rate_finding,
    select_complete_pairs,
    to_win_rate,
)
from realgain.measures.objections import add_objection_result, is_significant
from realgain.scores.table import compute_cluster_codes, compute_group_codes, get_codes
from realgain.stats.estimate import Estimate, combine_margins, scale_margins, take_widest_margins
from realgain.stats.logistic import fit_logistic_regression
from realgain.stats.proportions import make_wilson_margins
from realgain.utils.arrays import FloatArray, IntArray
from realgain.utils.formatting import format_count, format_with_interval

# The fit needs this many items (or clusters) on which the end is longer, and as many on which it is shorter.
MIN_UNITS_PER_SIGN = 10


def compute_length_controlled_win_rate(
    verdicts: pd.DataFrame, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the end's win rate in `verdicts` at equal length, by logistic regression on the difference."""
    pairs, summary = select_complete_pairs(verdicts, confidence_level)
    if not pairs:
        return add_objection_result(summary, None, "there is nothing to fit.")
    length_differences = _get_length_differences(pairs)
    is_longer, is_shorter = length_differences > 0, length_differences < 0
    longer_count, shorter_count = int(is_longer.sum()), int(is_shorter.sum())
    uncontrolled = pairs.estimate_net_win_rate(pairs.wins)
    note = (
        f"The end is longer in {format_count(longer_count, 'pair')} and shorter in {shorter_count:,}. "
        f"As judged, its win rate is {format_with_interval(*to_win_rate(uncontrolled))}."
    )
    details = {
        "win_rate": to_win_rate(uncontrolled)[0],
        "end_longer": longer_count,
        "end_shorter": shorter_count,
    }
    summary = replace(summary, notes=[note, *summary.notes], details=summary.details | details)
    if not length_differences.any():
        finding = build_win_rate_finding(uncontrolled, WIN_RATE_AXIS, summary)
        return add_objection_result(finding, False, "every pair is of one length.")
    if min(_count_units_by_sign(pairs, length_differences)) < MIN_UNITS_PER_SIGN:
        explanation = (
            "length and version cannot be told apart. That takes "
            f"{MIN_UNITS_PER_SIGN} items (or clusters) on which the end is longer, and as many the other way."
        )
        return add_objection_result(summary, None, explanation)

    indicators = np.column_stack([is_longer, is_shorter]).astype(float)
    scaled_differences = np.tanh(length_differences / length_differences.std(ddof=1))
    design = np.column_stack([indicators, scaled_differences])
    controlled = _estimate_balanced_win_rate(pairs, pairs.wins, design)

    is_unequal = is_longer | is_shorter
    longer_wins = np.where(is_longer, pairs.wins, 1 - pairs.wins)
    length_bias = _estimate_balanced_win_rate(
        replace(pairs, rows=pairs.rows[is_unequal]), longer_wins[is_unequal], indicators[is_unequal]
    )
    summary = replace(summary, details=summary.details | {"longer_wins": to_win_rate(length_bias)[0]})
    return add_objection_result(
        build_win_rate_finding(controlled, WIN_RATE_AXIS, summary),
        is_significant(length_bias),
        _describe_length_bias(length_bias, uncontrolled, controlled),
    )


def _get_length_differences(pairs: JudgedPairs) -> FloatArray:
    if "longer_by" not in pairs.rows:
        raise Refusal("every pair needs its texts (first, second) or lengths (first_length, second_length)")
    if (is_missing := pairs.rows["longer_by"].isna()).any():
        raise Refusal(
            f"item '{pairs.rows['item'][is_missing].iloc[0]}' has no lengths, or they differ between its "
            "rows. If it has several pairs, distinguish them with a `pair` column"
        )
    return pairs.rows["longer_by"].to_numpy(float)


def _describe_length_bias(length_bias: Estimate, uncontrolled: Estimate, controlled: Estimate) -> str:
    if is_significant(length_bias):
        text = f"the judge prefers the {'longer' if length_bias.value > 0 else 'shorter'} answer."
    else:
        text = "the judge shows no significant preference for length."
    longer_win_rate = format_with_interval(*to_win_rate(length_bias))
    text += f" Whichever version wrote it, the longer answer wins {longer_win_rate} of the time."
    if uncontrolled.value > 0 and is_significant(uncontrolled):
        still_wins = controlled.value > 0 and is_significant(controlled)
        text += f" At equal length, {'the end still wins' if still_wins else 'no significant win is left'}."
    return text


def _estimate_balanced_win_rate(pairs: JudgedPairs, wins: FloatArray, design: FloatArray) -> Estimate:
    """Return the net win rate of `wins` if the end were as often longer as shorter.

    The first two columns of `design` indicate that it is longer or shorter, and any further column is set to
    zero. A pair of equal length counts as it was judged.
    """
    weights, is_unequal = _compute_pair_weights(pairs), design[:, :2].any(axis=1)
    unequal_weight = float(weights[is_unequal].sum())
    coefficients, influence = fit_logistic_regression(
        design[is_unequal], wins[is_unequal], weights[is_unequal] / unequal_weight
    )
    rates = expit(coefficients[:2])
    adjusted_wins, errors = np.where(is_unequal, rates.mean(), wins), np.zeros_like(wins)
    errors[is_unequal] = influence[:, :2] @ (rates * (1 - rates) / 2)

    # Under perfect separation the fit reports no error, so each rate keeps at least its Wilson interval.
    unit_counts = _count_units_by_sign(pairs, design[:, 0] - design[:, 1])
    wilson_margins = combine_margins(
        *(make_wilson_margins(float(rate), count) for rate, count in zip(rates, unit_counts, strict=True))
    )
    margins = take_widest_margins(
        pairs.estimate_net_win_rate(adjusted_wins + errors).margins,
        scale_margins(unequal_weight, wilson_margins),
    )
    value = round(2 * float(weights @ adjusted_wins) - 1, 6)
    return Estimate(value, margins, "logistic regression", confidence_level=pairs.confidence_level)


def _compute_pair_weights(pairs: JudgedPairs) -> FloatArray:
    """Return each pair's weight in the win rate: equal by task, then by item, then by run."""
    pair_count = len(pairs.rows)
    weights = np.ones(pair_count)
    parent_codes: IntArray = np.zeros(pair_count, dtype=int)
    for codes in (
        get_codes(pairs.table, "task"),
        get_codes(pairs.table, "unit"),
        compute_group_codes(pairs.table, "unit", "run"),
        np.arange(pair_count),
    ):
        weights /= pd.Series(codes[:pair_count]).groupby(parent_codes).transform("nunique").to_numpy()
        parent_codes = codes[:pair_count]
    return weights


def _count_units_by_sign(pairs: JudgedPairs, length_differences: FloatArray) -> list[int]:
    """Return the numbers of items (or clusters) with a positive and with a negative length difference."""
    units = compute_cluster_codes(pairs.table)[: len(length_differences)]
    return [len(np.unique(units[mask])) for mask in (length_differences > 0, length_differences < 0)]
