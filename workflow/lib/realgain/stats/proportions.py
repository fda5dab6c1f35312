"""Proportions, and differences between pass rates."""

from math import sqrt

from scipy.special import betainc, betaincinv

from realgain.finding import CONFIDENCE_LEVEL, MIN_DECISIVE_ITEMS, get_alpha
from realgain.stats.estimate import (
    POWER,
    Estimate,
    Margins,
    combine_margins,
    compute_t_critical,
    compute_z_critical,
    find_boundary,
)
from realgain.utils.arrays import FloatArray

# In items. Without it, coverage dips to 92.7% where all changes have one sign; with it, to 93.8%.
CONTINUITY_CORRECTION = 0.15
MCNEMAR_METHOD = "exact McNemar test, Tango interval"


def make_wilson_margins(proportion: float, sample_size: float, df: float = float("inf")) -> Margins:
    """Return the margins of Wilson's score interval for `proportion`.

    `sample_size` may be an effective size, estimated with `df` degrees of freedom.
    """

    def compute_margins(alpha: float) -> tuple[float, float]:
        shrinkage = compute_t_critical(alpha, df) ** 2 / sample_size
        centre = (proportion + shrinkage / 2) / (1 + shrinkage)
        half_width = sqrt(shrinkage * proportion * (1 - proportion) + shrinkage**2 / 4) / (1 + shrinkage)
        return min(proportion, max(0, proportion - centre + half_width)), min(
            1 - proportion, max(0, centre + half_width - proportion)
        )

    return compute_margins


def compute_clopper_pearson_interval(
    successes: int, trials: int, confidence_level: float = CONFIDENCE_LEVEL
) -> tuple[float, float]:
    """Return the Clopper-Pearson interval for `successes` out of `trials`.

    Its coverage is at least `confidence_level` for any number of trials.
    """
    tail = get_alpha(confidence_level) / 2
    low = betaincinv(successes, trials - successes + 1, tail) if successes else 0.0
    high = betaincinv(successes + 1, trials - successes, 1 - tail) if successes < trials else 1.0
    return float(low), float(high)


def compute_sign_test_p_value(wins: float, losses: float) -> float:
    """Return the exact binomial p-value of `wins` against `losses`, at even odds.

    On the discordant counts, this is McNemar's exact test.

    >>> round(compute_sign_test_p_value(36, 20), 4)
    0.044
    """
    min_count, max_count = sorted((wins, losses))
    return min(1.0, 2 * float(betainc(max_count, min_count + 1, 0.5))) if max_count else 1.0


def make_tango_margins(gained: float, lost: float, item_count: int) -> Margins:
    """Return the margins of Tango's (1998) score interval for (`gained` - `lost`) / `item_count`.

    The interval has a positive width even when both counts are zero.
    """
    observed = (gained - lost) / item_count
    # A p-value evaluates `is_rejected` thousands of times, so it has few operations and no call to `max`.
    slope, curvature = 2 * item_count - gained + lost, 8 * item_count * lost

    def compute_margins(alpha: float) -> tuple[float, float]:
        z = compute_z_critical(alpha)

        def is_rejected(difference: float) -> bool:
            linear = slope * difference - gained - lost
            discriminant = linear * linear + curvature * difference * (1 - difference)
            loss_rate = ((sqrt(discriminant) if discriminant > 0 else 0) - linear) / (4 * item_count)
            variance = item_count * (2 * loss_rate + difference * (1 - difference))
            margin = z * sqrt(variance) if variance > 0 else 0
            return item_count * abs(observed - difference) - CONTINUITY_CORRECTION > margin

        low, high = (find_boundary(is_rejected, observed, limit) for limit in (-1, 1))
        return observed - low, high - observed

    return compute_margins


def estimate_paired_rate_difference(gained: int, lost: int, item_count: int) -> Estimate:
    """Estimate the change in pass rate when, of `item_count` items, `gained` newly pass and `lost` fail."""
    return Estimate(
        (gained - lost) / item_count,
        make_tango_margins(gained, lost, item_count),
        MCNEMAR_METHOD,
        compute_sign_test_p_value(gained, lost),
    )


def compute_detectable_rate_difference(
    discordant_count: int, item_count: int, confidence_level: float = CONFIDENCE_LEVEL
) -> float | None:
    """Return the smallest change in pass rate that McNemar's exact test detects with 80% power.

    This is Connor's (1987) formula with a continuity correction, at `confidence_level` and the discordant
    rate `discordant_count` / `item_count`. It is at least the change that yields MIN_DECISIVE_ITEMS flips
    with that power, and None if there are fewer items than that.
    """
    if item_count < MIN_DECISIVE_ITEMS:
        return None
    discordant_rate = discordant_count / item_count
    z_alpha, z_power = compute_z_critical(get_alpha(confidence_level)), compute_z_critical(2 * (1 - POWER))

    def has_power(gain: float) -> bool:
        change_rate = max(discordant_rate, gain)
        return (gain - 1 / item_count) * sqrt(item_count) >= z_alpha * sqrt(change_rate) + z_power * sqrt(
            change_rate - gain**2
        )

    return max(
        find_boundary(has_power, 0, 1),
        float(betaincinv(MIN_DECISIVE_ITEMS, item_count - MIN_DECISIVE_ITEMS + 1, POWER)),
    )


def estimate_stratified_rate_difference(pass_counts: FloatArray, item_counts: FloatArray) -> Estimate:
    """Estimate the change in pass rate between two independent groups.

    `pass_counts` and `item_counts` have shape (strata, 2).
    """
    proportions, sizes = pass_counts / item_counts, item_counts.prod(axis=1) / item_counts.sum(axis=1)
    weights = sizes / sizes.sum()

    def make_group_margins(weight: float, proportion: float, sample_size: float, side: int) -> Margins:
        return lambda alpha: (
            weight * make_wilson_margins(proportion, sample_size)(alpha)[side],
            weight * make_wilson_margins(proportion, sample_size)(alpha)[1 - side],
        )

    group_margins = (
        make_group_margins(weight, proportions[stratum, group], item_counts[stratum, group], 1 - group)
        for stratum, weight in enumerate(weights)
        for group in (0, 1)
    )
    value = float(weights @ (proportions[:, 1] - proportions[:, 0]))
    return Estimate(value, combine_margins(*group_margins), "Mantel-Haenszel weights, Newcombe interval")
