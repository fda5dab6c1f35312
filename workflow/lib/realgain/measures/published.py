"""Comparisons and arithmetic on published summary statistics. Their basis is `derived`."""

from collections.abc import Sequence
from dataclasses import replace
from math import hypot, isfinite, sqrt
from statistics import fmean
from typing import Literal

import numpy as np

from realgain.comparison.findings import CHANGE_AXIS, WIN_RATE_AXIS, build_comparison_finding
from realgain.comparison.result import Comparison
from realgain.errors import Refusal
from realgain.finding import ALPHA, Finding
from realgain.stats.estimate import Estimate, combine_margins, make_t_margins
from realgain.stats.multiple_testing import compute_holm_p_values
from realgain.stats.proportions import (
    compute_detectable_rate_difference,
    compute_sign_test_p_value,
    estimate_paired_rate_difference,
    make_wilson_margins,
)
from realgain.utils.formatting import format_count, format_list, format_number, format_p_value

UNPAIRED_NOTE = "Totals cannot be paired. Per-item results on the same items would give a shorter interval."
MAX_COUNT = 10**9
# The mean, the SD and the sample size.
SummaryStatistics = tuple[float, float, int]


def validate_figures(is_valid: bool, expected: str, received: str) -> None:
    """Raise a Refusal with the `expected` condition and the `received` figures, unless `is_valid`."""
    if not is_valid:
        raise Refusal(f"these figures cannot be right: expected {expected}, got {received}")


def compare_flip_counts(gained: int, lost: int, items: int, lower_is_better: bool = False) -> Comparison:
    """Return the paired comparison in which, of `items`, `gained` improved and `lost` regressed."""
    validate_figures(
        min(gained, lost) >= 0 and gained + lost <= items and 0 < items <= MAX_COUNT,
        f"non-negative counts with gained + lost <= items and 0 < items <= {MAX_COUNT:,}",
        f"gained={gained}, lost={lost}, items={items}",
    )
    increase_count, decrease_count = (lost, gained) if lower_is_better else (gained, lost)
    estimate = estimate_paired_rate_difference(increase_count, decrease_count, items)
    return Comparison(
        n_items=items,
        start=None,
        end=None,
        difference=estimate.value,
        ci=estimate.ci,
        p_value=estimate.p_value,
        method=estimate.method,
        detectable=compute_detectable_rate_difference(gained + lost, items),
        basis="derived",
        gained=gained,
        lost=lost,
    )


def compare_pass_counts(start_passed: int, start_items: int, end_passed: int, end_items: int) -> Comparison:
    """Return the unpaired comparison of `start_passed` of `start_items` with `end_passed` of `end_items`."""
    from scipy.stats import fisher_exact

    counts = ((start_passed, start_items), (end_passed, end_items))
    for passed, items in counts:
        validate_figures(
            0 <= passed <= items and 0 < items <= MAX_COUNT,
            f"0 <= passed <= items and 0 < items <= {MAX_COUNT:,}",
            f"passed={passed}, items={items}",
        )
    start, end = start_passed / start_items, end_passed / end_items
    start_margins = make_wilson_margins(start, start_items)
    margins = combine_margins(make_wilson_margins(end, end_items), lambda alpha: start_margins(alpha)[::-1])
    p_value = float(fisher_exact(np.array([[passed, items - passed] for passed, items in counts])).pvalue)
    estimate = Estimate(end - start, margins, "Fisher's exact test, Newcombe interval", p_value)
    return _build_unpaired_comparison(estimate, min(start_items, end_items), start, end)


def compare_means(
    start: float, start_sd: float, start_n: int, end: float, end_sd: float, end_n: int
) -> Comparison:
    """Return Welch's comparison of the means `start` and `end`, given each one's SD and sample size."""
    estimate = compute_welch_estimate(end - start, [(start_sd, start_n), (end_sd, end_n)])
    return _build_unpaired_comparison(estimate, min(start_n, end_n), start, end)


def compute_welch_estimate(value: float, terms: Sequence[tuple[float, int]]) -> Estimate:
    """Return the estimate of `value`, a sum or difference of independent means with (SD, n) in `terms`."""
    sds, sample_sizes = zip(*terms, strict=True)
    validate_figures(
        all(map(isfinite, (value, *sds))), "finite means and SDs", f"difference={value}, SDs={list(sds)}"
    )
    validate_figures(
        min(sample_sizes) > 1 and min(sds) >= 0 and sum(sds) > 0,
        "every n above 1, no SD below 0 and an SD above 0",
        f"n={list(sample_sizes)}, SDs={list(sds)}",
    )
    errors = [sd / sqrt(size) for sd, size in terms]
    total_error = hypot(*errors)
    df = 1 / sum(
        (error / total_error) ** 4 / (size - 1) for error, size in zip(errors, sample_sizes, strict=True)
    )
    return Estimate(value, make_t_margins(total_error, df), "Welch's t")


def compute_gain_from_counts(start: tuple[int, int], end: tuple[int, int]) -> Finding:
    """Return the change in pass rate from `start` to `end`, each given as (passed, items)."""
    return build_comparison_finding(compare_pass_counts(*start, *end))


def compute_gain_from_flips(gained: int, lost: int, items: int) -> Finding:
    """Return the change in pass rate when, of `items`, `gained` start to pass and `lost` stop passing."""
    return build_comparison_finding(compare_flip_counts(gained, lost, items))


def compute_gain_from_means(start: SummaryStatistics, end: SummaryStatistics) -> Finding:
    """Return the change from `start` to `end`, each given as (mean, SD, n) over items."""
    return build_comparison_finding(compare_means(*start, *end))


def compute_gain_over_runs(start: SummaryStatistics, end: SummaryStatistics) -> Finding:
    """Return the change from `start` to `end`, each (mean, SD, n) over n runs on one set of items."""
    estimate = compute_welch_estimate(end[0] - start[0], [start[1:], end[1:]])
    return _build_run_finding(
        estimate,
        f"From {format_number(start[0])} to {format_number(end[0])}, over {format_count(end[2], 'run')}",
    )


def compute_gain_over_control(
    start: SummaryStatistics,
    end: SummaryStatistics,
    control_start: SummaryStatistics,
    control_end: SummaryStatistics,
) -> Finding:
    """Return (`end` - `start`) - (`control_end` - `control_start`), each (mean, SD, n) over n runs."""
    gain, control_gain = end[0] - start[0], control_end[0] - control_start[0]
    terms = [summary[1:] for summary in (start, end, control_start, control_end)]
    return _build_run_finding(
        compute_welch_estimate(gain - control_gain, terms),
        f"A gain of {format_number(gain)} against the control's {format_number(control_gain)}",
    )


def compute_gain_over_benchmarks(
    benchmarks: dict[str, dict[Literal["start", "end"], SummaryStatistics]],
) -> Finding:
    """Return the unweighted mean gain over `benchmarks`, and list those significant by Holm's correction."""
    if not benchmarks or any(len(sides) < 2 for sides in benchmarks.values()):
        raise Refusal("`benchmarks` must have at least one benchmark, each with a `start` and an `end`")
    gains = {name: compute_gain_over_runs(sides["start"], sides["end"]) for name, sides in benchmarks.items()}
    p_values = compute_holm_p_values(np.array([gain.p_value for gain in gains.values()]))
    significant_benchmarks = [
        f"{name} ({format_p_value(p_value)})"
        for name, p_value in zip(gains, p_values, strict=True)
        if p_value < ALPHA
    ]
    terms = [(sd / len(gains), size) for sides in benchmarks.values() for _, sd, size in sides.values()]
    estimate = compute_welch_estimate(fmean(gain.value or 0 for gain in gains.values()), terms)
    finding = _build_run_finding(estimate, f"The unweighted mean of {', '.join(gains)}")
    note = f"Significant after Holm's correction: {format_list(significant_benchmarks)}."
    return replace(
        finding, notes=[*finding.notes, note], details={"significant": len(significant_benchmarks)}
    )


def compute_change(start: float, end: float) -> Finding:
    """Return `end` minus `start`, with no interval."""
    note = f"From {start:g} to {end:g}. Nothing was published from which to get an interval."
    return Finding(value=float(end - start), basis="derived", notes=[note])


def compute_retained_gain(start: float, end: float, reference_start: float, reference_end: float) -> Finding:
    """Return (`end` - `start`) / (`reference_end` - `reference_start`)."""
    return compute_ratio(end - start, reference_end - reference_start)


def compute_ratio(part: float, whole: float) -> Finding:
    """Return `part` divided by `whole`."""
    if not whole:
        raise Refusal(f"cannot compute the ratio of {part:g} to a denominator of 0")
    return Finding(value=part / whole, basis="derived", notes=[f"{part:.4g} over {whole:.4g}."])


def compute_proportion(count: int, of: int) -> Finding:
    """Return `count` divided by `of`, with Wilson's interval."""
    validate_figures(0 <= count <= of and of > 0, "0 <= count <= of and of > 0", f"count={count}, of={of}")
    estimate = Estimate(count / of, make_wilson_margins(count / of, of), "Wilson interval")
    return Finding(value=estimate.value, ci=estimate.ci, basis="derived", notes=[f"{count:,} of {of:,}."])


def compute_win_rate(wins: int, losses: int, ties: int = 0) -> Finding:
    """Return the win rate of `wins`, `losses` and `ties`, which count half, with the sign test's p-value."""
    total = wins + losses + ties
    validate_figures(
        min(wins, losses, ties) >= 0 and 0 < total <= MAX_COUNT,
        f"non-negative counts with a total from 1 to {MAX_COUNT:,}",
        f"wins={wins}, losses={losses}, ties={ties}",
    )
    low, high = estimate_paired_rate_difference(wins, losses, total).ci
    note = (
        f"Over {format_count(total, 'judgement')}, taken as independent; "
        "repeats on one pair make it less sure."
    )
    return Finding(
        value=(wins + ties / 2) / total,
        ci=((1 + low) / 2, (1 + high) / 2),
        p_value=compute_sign_test_p_value(wins, losses),
        basis="derived",
        notes=[note],
        axis=WIN_RATE_AXIS,
    )


def _build_unpaired_comparison(estimate: Estimate, item_count: int, start: float, end: float) -> Comparison:
    return Comparison(
        n_items=item_count,
        start=start,
        end=end,
        difference=estimate.value,
        ci=estimate.ci,
        p_value=estimate.p_value,
        method=estimate.method,
        detectable=estimate.minimum_detectable_effect,
        basis="derived",
        input_notes=[UNPAIRED_NOTE],
    )


def _build_run_finding(estimate: Estimate, description: str) -> Finding:
    note = (
        f"{description} (Welch's t, which holds the items fixed). "
        f"It could detect {format_number(estimate.minimum_detectable_effect)}."
    )
    return Finding(
        value=estimate.value,
        ci=estimate.ci,
        p_value=estimate.p_value,
        basis="derived",
        notes=[note],
        axis=CHANGE_AXIS,
    )
