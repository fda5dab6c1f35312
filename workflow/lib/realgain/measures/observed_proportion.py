"""A proportion that an entry's code has counted itself. The measure `share` is for published counts."""

from realgain.finding import CONFIDENCE_LEVEL, Finding
from realgain.stats.estimate import Estimate
from realgain.stats.proportions import make_wilson_margins


def estimate_proportion(count: int, total: int, confidence_level: float = CONFIDENCE_LEVEL) -> Finding:
    """Return `count` of `total` independent items, with Wilson's interval at `confidence_level`."""
    proportion = count / total
    estimate = Estimate(proportion, make_wilson_margins(proportion, total), "Wilson interval")
    ci = estimate.with_confidence_level(confidence_level).ci
    return Finding(value=proportion, ci=ci, notes=[f"{count:,} of {total:,}."])
