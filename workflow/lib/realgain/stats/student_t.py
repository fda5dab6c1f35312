"""Student's t without scipy, which takes longer to import than the audit of a curve takes to run."""

from functools import cache
from math import cos, pi, sin, sqrt, tan

# More degrees of freedom would lower a 95% critical value by under 1%.
MAX_DF = 200


@cache
def compute_t_critical(alpha: float, df: int) -> float:
    """Return the two-sided critical value at `alpha`, with `df` degrees of freedom, or MAX_DF if fewer."""
    df, low, high = min(df, MAX_DF), 0.0, pi / 2
    for _ in range(45):
        angle = (low + high) / 2
        low, high = (angle, high) if _compute_central_probability(angle, df) < 1 - alpha else (low, angle)
    return sqrt(df) * tan(high)


def _compute_central_probability(angle: float, df: int) -> float:
    """Return P(|T| < sqrt(`df`) tan(`angle`)), by the finite series for an integer `df`."""
    is_odd, cosine = df % 2, cos(angle)
    total, term = 0.0, cosine if is_odd else 1.0
    for power in range(is_odd, df - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return 2 / pi * (angle + sin(angle) * total) if is_odd else sin(angle) * total
