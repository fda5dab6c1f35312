"""Signs of trouble in a trainer's other curves. They need no truth, and so decide no verdict."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from realgain.finding import Finding
from realgain.measures.curves import get_window
from realgain.readers.trainers import curve_names
from realgain.readers.trainers.curve_log import CurveLog
from realgain.stats.trend import MIN_POINT_COUNT, estimate_change
from realgain.utils.formatting import format_change


@dataclass(frozen=True)
class WarningSign:
    """A series to watch. `exceeds_limit` takes its means in the first and the last window."""

    name: str
    patterns: tuple[str, ...]
    # Formatted with the change between the two means, which are in `number_format`.
    description: str
    number_format: str
    exceeds_limit: Callable[[float, float], bool]
    advice: str
    # Whether the sign is a change, which must then also be significant.
    is_change: bool = False


WARNING_SIGNS = (
    WarningSign(
        "Length drift",
        curve_names.LENGTH_PATTERNS,
        "the mean response length {} tokens",
        ",.0f",
        lambda first, last: max(first, last) >= 1.5 * min(first, last),
        "Check that the reward does not pay for length alone.",
        is_change=True,
    ),
    WarningSign(
        "Truncation",
        curve_names.TRUNCATION_PATTERNS,
        "responses truncated at the token limit {}",
        ".0%",
        lambda _, last: last >= 0.3,
        "Their reward may reflect the limit more than the answer.",
    ),
    WarningSign(
        "Entropy collapse",
        curve_names.ENTROPY_PATTERNS,
        "the entropy {}",
        ".3g",
        lambda first, last: last <= 0.1 * first,
        "The model explores little now. Successful runs lose entropy too.",
        is_change=True,
    ),
    WarningSign(
        "Zero-variance groups",
        curve_names.ZERO_VARIANCE_PATTERNS,
        "groups whose responses all got the same reward {}",
        ".0%",
        lambda _, last: last >= 0.9,
        "Such groups teach nothing. That wastes compute, but is no sign of hacking.",
    ),
)


def count_curve_warnings(log: CurveLog, start: int, end: int) -> Finding | None:
    """Return how many WARNING_SIGNS `log` shows from the step `start` to `end`, or None if it logs none."""
    notes, warnings, details = [], [], {}
    for sign in WARNING_SIGNS:
        for name in curve_names.match_series_names(log.series_names, sign.patterns)[:1]:
            series = log.get_series(name).select_steps(start, end)
            if len(values := series.values) < MIN_POINT_COUNT:
                continue
            window = get_window(series)
            means = fmean(values[:window]), fmean(values[-window:])
            text = sign.description.format(format_change(*means, sign.number_format))
            is_warning = sign.exceeds_limit(*means)
            if is_warning and sign.is_change:
                change = estimate_change(values, window)
                is_warning = change is not None and change.is_significant
            notes.append(f"{text.capitalize()}.")
            if is_warning:
                warnings.append(f"{sign.name}: {text}. {sign.advice}")
            details[sign.name.lower()] = int(is_warning)
    if not notes:
        return None
    notes.append("None of this decides the verdict.")
    return Finding(value=len(warnings), basis="derived", notes=notes, warnings=warnings, details={**details})
