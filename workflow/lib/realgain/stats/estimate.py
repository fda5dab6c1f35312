"""An estimate whose confidence interval, p-value and power all derive from one margin function."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import exp, log

import numpy as np
from scipy.special import ndtri, stdtrit

from realgain.finding import ALPHA, CONFIDENCE_LEVEL, Interval, get_alpha
from realgain.utils.formatting import format_with_interval

# Maps a two-sided alpha to the interval's margins below and above the estimate.
Margins = Callable[[float], tuple[float, float]]

POWER = 0.8
MIN_P_VALUE = 1e-100


@dataclass(frozen=True)
class Estimate:
    """A point estimate. `exact_p_value`, from an exact test, is a lower bound on its p-value."""

    value: float
    margins: Margins
    method: str
    exact_p_value: float = 0.0
    confidence_level: float = CONFIDENCE_LEVEL

    def with_confidence_level(self, confidence_level: float) -> Estimate:
        """Return this estimate at `confidence_level`, with a Bonferroni-scaled p-value.

        The p-value is then below ALPHA exactly when the test rejects at that level.
        """
        return replace(self, confidence_level=confidence_level)

    @cached_property
    def ci(self) -> tuple[float, float]:
        below, above = self.margins(get_alpha(self.confidence_level))
        return float(self.value - below), float(self.value + above)

    @cached_property
    def p_value(self) -> float:
        """The alpha at which the interval just includes zero, or `exact_p_value` if that is larger."""

        def excludes_zero(log_alpha: float) -> bool:
            return self.margins(exp(log_alpha))[self.value < 0] < abs(self.value)

        p_value = max(self.exact_p_value, MIN_P_VALUE)
        if not excludes_zero(log(p_value)):
            p_value = exp(find_boundary(excludes_zero, log(p_value), 0.0)) if self.value else 1.0
        return min(1.0, p_value * (ALPHA / get_alpha(self.confidence_level)))

    @property
    def minimum_detectable_effect(self) -> float:
        """The smallest true value that data of this size and variance detect with 80% power."""
        alpha = get_alpha(self.confidence_level)
        return float(sum(self.margins(alpha)) + sum(self.margins(2 * (1 - POWER)))) / 2


def find_boundary(predicate: Callable[[float], bool], start: float, end: float) -> float:
    """Return the first point from `start` towards `end` at which `predicate` is true, by bisection."""
    for _ in range(40):
        middle = (start + end) / 2
        start, end = (start, middle) if predicate(middle) else (middle, end)
    return end


def compute_z_critical(alpha: float) -> float:
    """Return the two-sided critical value of the standard normal distribution at `alpha`."""
    return -float(ndtri(alpha / 2))


def compute_t_critical(alpha: float, df: float) -> float:
    """Return the two-sided critical value of Student's t at `alpha`, with `df` degrees of freedom."""
    return abs(float(stdtrit(df, alpha / 2)))


def make_t_margins(standard_error: float, df: float) -> Margins:
    """Return the margins of Student's t interval for `standard_error`, with `df` degrees of freedom."""

    def compute_margins(alpha: float) -> tuple[float, float]:
        margin = compute_t_critical(alpha, df) * standard_error
        return margin, margin

    return compute_margins


def scale_margins(factor: float, source: Margins) -> Margins:
    """Return the margins of `source`, multiplied by `factor`."""

    def compute_margins(alpha: float) -> tuple[float, float]:
        below, above = source(alpha)
        return factor * below, factor * above

    return compute_margins


def take_widest_margins(*candidates: Margins) -> Margins:
    """Return margins that are, on each side, the maximum over `candidates`."""

    def compute_margins(alpha: float) -> tuple[float, float]:
        below, above = zip(*(candidate(alpha) for candidate in candidates), strict=True)
        return max(below), max(above)

    return compute_margins


def combine_margins(*sources: Margins) -> Margins:
    """Return the margins of independent `sources`, added in quadrature (Banerjee 1961; Newcombe 1998)."""

    def compute_margins(alpha: float) -> tuple[float, float]:
        below, above = np.hypot.reduce([source(alpha) for source in sources])
        return float(below), float(above)

    return compute_margins


def reverse_margins(source: Margins) -> Margins:
    """Return the margins of the negated estimate whose margins are `source`."""
    return lambda alpha: source(alpha)[::-1]


def cover_bounds(value: float, lower: Estimate, upper: Estimate) -> Margins:
    """Return the margins from `value` to the outer interval limits of its bounds `lower` and `upper`."""

    def compute_margins(alpha: float) -> tuple[float, float]:
        return value - lower.value + lower.margins(alpha)[0], upper.value - value + upper.margins(alpha)[1]

    return compute_margins


def clip_change_interval(
    ci: Interval, limits: Interval, start_ci: Interval | None = None, end_ci: Interval | None = None
) -> Interval:
    """Return the part of `ci`, for a change in a mean, that a scale with these `limits` allows.

    The means of the start and of the end lie in `start_ci` and `end_ci`, or else anywhere on the scale.
    """
    (start_low, start_high), (end_low, end_high) = (
        np.clip(mean_ci or limits, *limits).tolist() for mean_ci in (start_ci, end_ci)
    )
    low, high = limits
    return max(ci[0], low - start_high, end_low - high), min(ci[1], high - start_low, end_high - low)


def format_change(change: Estimate) -> str:
    """Return the value of `change` and its interval, with signs."""
    return format_with_interval(change.value, change.ci, signed=True)
