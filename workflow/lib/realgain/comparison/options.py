"""Validate the sizes of gain that a user states."""

from math import inf, isfinite
from numbers import Real

from realgain.errors import Refusal


def validate_min_effect(min_effect: float | None) -> None:
    """Raise a Refusal unless `min_effect` is None or a positive number."""
    if min_effect is not None and not (isinstance(min_effect, Real) and 0 < min_effect < inf):
        raise Refusal(f"the minimum effect must be a number above 0, got {min_effect!r}")


def normalise_claimed_gain(claimed: float | None, lower_is_better: bool) -> float | None:
    """Return the size of the `claimed` improvement. If `lower_is_better`, it may have either sign."""
    if claimed is None:
        return None
    if not isinstance(claimed, Real):
        raise Refusal(f"the claimed gain must be a number, not {claimed!r}")
    if not isfinite(claimed):
        raise Refusal(f"the claimed gain must be finite, got {claimed}")
    if claimed < 0 and not lower_is_better:
        raise Refusal(
            f"the claimed gain must not be negative, got {claimed}; for a loss, pass --lower-is-better"
        )
    return abs(float(claimed))
