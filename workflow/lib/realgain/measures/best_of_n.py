"""The best-of-N null: the gain from selecting the best of N equally good submissions."""

from math import isfinite, sqrt

from realgain.finding import Finding
from realgain.measures.published import MAX_COUNT, validate_figures
from realgain.stats.selection import BestOfN
from realgain.utils.formatting import format_number


def compute_best_of_n_null_from_items(gain: float, submissions: int, first: float, items: int) -> Finding:
    """Return the expected gain of the best of `submissions`, with the p-value of `gain` under that null.

    The noise is the binomial SD of the pass rate `first` on `items` items.
    """
    validate_figures(
        0 <= first <= 1 and items > 0, "0 <= first <= 1 and items > 0", f"first={first}, items={items}"
    )
    sd = sqrt(first * (1 - first) / items)
    return _compute_best_of_n_null(gain, submissions, sd, f"a pass rate's noise on {items:,} items")


def compute_best_of_n_null_from_spread(gain: float, submissions: int, sd: float) -> Finding:
    """Return the expected gain of the best of `submissions`, with the p-value of `gain` under that null.

    The noise is `sd`, the SD of the submissions' scores.
    """
    noise_description = "the scores' own spread as the noise, which real differences inflate"
    return _compute_best_of_n_null(gain, submissions, sd, noise_description)


def _compute_best_of_n_null(gain: float, submissions: int, sd: float, noise_description: str) -> Finding:
    validate_figures(
        2 <= submissions <= MAX_COUNT and sd >= 0 and isfinite(sd + gain),
        f"2 <= submissions <= {MAX_COUNT:,}, a finite sd >= 0 and a finite gain",
        f"submissions={submissions}, sd={sd}, gain={gain}",
    )
    null = BestOfN(submissions, sd)
    note = (
        f"With {noise_description} (SD {format_number(sd)}), the best of {submissions:,} equally good, "
        f"independent submissions beats the first by {format_number(null.mean)} on average, and by "
        f"{format_number(null.critical_value)} one time in twenty. "
        f"The gain to explain is {format_number(gain)}."
    )
    return Finding(
        value=null.mean,
        p_value=null.compute_tail_probability(gain),
        basis="derived",
        notes=[note],
        details={"gain": gain, "sd": sd, "limit": null.critical_value},
    )
