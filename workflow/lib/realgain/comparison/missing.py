"""What the answers that have no score could do to a comparison."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from realgain.comparison.expected_rows import count_expected_rows
from realgain.comparison.paired_scores import PairedScores
from realgain.comparison.pairing import count_rows_by_unit, mark_compared_items, pair_versions
from realgain.finding import Interval
from realgain.scores.table import ScoreTable
from realgain.stats.estimate import Estimate, Margins, cover_bounds, take_widest_margins
from realgain.utils.arrays import FloatArray

# Of each test for a difference in missingness. A difference in rate that they miss is still allowed for.
MISSINGNESS_ALPHA = 0.02


@dataclass(frozen=True)
class MissingAnswers:
    """The `proportions` of the start's and the end's answers that are missing, and their effect."""

    proportions: tuple[float, float]
    # The margins of the observed change that allow for them.
    margins: Margins
    # The least and the greatest change that they allow, if they differ between the versions.
    bounds: Interval | None = None
    # Whether some have no row at all, as opposed to an empty score.
    has_absent_rows: bool = False


def assess_missing_answers(
    table: ScoreTable, start: str, end: str, values: FloatArray, observed: Estimate, limits: Interval
) -> MissingAnswers | None:
    """Return the effect of missing answers on the `observed` change from `start` to `end`, or None.

    `values` is by row of `table`. If missingness differs between the versions, every missing value may lie at
    either of the scale's `limits` (Manski 1989). Otherwise only one version's excess over the other may.
    """
    is_missing = np.isnan(values)
    row_counts, value_counts, truncated_counts = (
        count_rows_by_unit(table, start, end, rows)
        for rows in (True, ~is_missing, is_missing & table["truncated"].to_numpy())
    )
    expected_counts = count_expected_rows(table, row_counts)
    items = mark_compared_items(table, start, end, ~is_missing)
    items |= value_counts.any(axis=0) & expected_counts.all(axis=0)
    with np.errstate(invalid="ignore"):
        missing, truncated = (
            (counts / expected_counts)[:, items]
            for counts in (expected_counts - value_counts, truncated_counts)
        )
    if not np.nanmax(missing):
        return None
    paired = pair_versions(table, start, end, values, items)

    def pair_proportions(proportions: FloatArray) -> PairedScores:
        start_runs, end_runs = proportions[:1], proportions[1:]
        return replace(
            paired, start=start_runs[0], end=end_runs[0], start_runs=start_runs, end_runs=end_runs, span=1.0
        )

    proportions = pair_proportions(missing).means
    p_values = [pair_proportions(rates).estimate_difference().p_value for rates in (missing, truncated)]
    if min(*p_values, _test_pattern(paired, missing)) >= MISSINGNESS_ALPHA:
        return MissingAnswers(proportions, _widen_by_excess(observed, paired, proportions, limits))

    def estimate_filled(start_fill: float, end_fill: float) -> Estimate:
        start_values, end_values = (
            (1 - proportion) * np.nan_to_num(means) + proportion * fill
            for means, proportion, fill in zip(
                (paired.start, paired.end), missing, (start_fill, end_fill), strict=True
            )
        )
        span = limits[1] - limits[0]
        return replace(paired, start=start_values, end=end_values, span=span).estimate_difference()

    lower, upper = estimate_filled(*limits[::-1]), estimate_filled(*limits)
    # With partial labels, the filled values' own margins omit the error from the few labels.
    widened_lower, widened_upper = (
        replace(bound, margins=take_widest_margins(bound.margins, observed.margins))
        for bound in (lower, upper)
    )
    margins = take_widest_margins(
        observed.margins, cover_bounds(observed.value, widened_lower, widened_upper)
    )
    has_absent_rows = bool((expected_counts > row_counts).any())
    return MissingAnswers(proportions, margins, (lower.value, upper.value), has_absent_rows)


def _test_pattern(paired: PairedScores, missing: FloatArray) -> float:
    """Return the p-value for both versions' `missing` answers being to items of equal difficulty.

    An item's difficulty is read from the scores that it does have, in either version.
    """
    deviations = np.array([values - np.nanmean(values) for values in (paired.start, paired.end)])
    ease = np.nanmean(deviations, axis=0)
    start_terms, end_terms = (
        np.nan_to_num((proportions - np.nanmean(proportions)) * ease) for proportions in missing
    )
    terms = end_terms - start_terms
    if paired.clusters is not None:
        terms = np.bincount(paired.clusters, terms)
    if (error := np.linalg.norm(terms)) < 1e-9 * paired.span:
        return 1.0
    return 2 * float(ndtr(-abs(terms.sum()) / error))


def _widen_by_excess(
    observed: Estimate, paired: PairedScores, proportions: tuple[float, float], limits: Interval
) -> Margins:
    """Return the margins of `observed`, with the excess of one version's missing answers at either limit."""
    excess = proportions[1] - proportions[0]
    mean = float(np.clip(np.nanmean(paired.end if excess > 0 else paired.start), *limits))
    lower, upper = sorted(observed.value + excess * (limit - mean) for limit in limits)
    return cover_bounds(observed.value, replace(observed, value=lower), replace(observed, value=upper))
