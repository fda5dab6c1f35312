"""Tell tiny values apart. math-verify equates any two whose difference is below about 1e-15."""

from contextlib import suppress
from typing import Any

RELATIVE_TOLERANCE = 1e-6


def differ_relatively(first: Any, second: Any) -> bool:
    """Return whether the SymPy objects `first` and `second`, which math-verify equates, differ in ratio.

    Points and matrices are compared by element, sets in numeric order, and variables at one fixed point.
    """
    # SymPy raises errors of many types for what it cannot evaluate, and then math-verify's result stands.
    with suppress(Exception):
        return any(
            abs(left - right) > RELATIVE_TOLERANCE * max(abs(left), abs(right))
            for left, right in list(zip(_evaluate_elements(first), _evaluate_elements(second), strict=True))
        )
    return False


def _evaluate_elements(value: Any) -> list[Any]:
    """Return the numbers in `value`, as SymPy floats, whose exponent cannot underflow."""
    from sympy import Expr, FiniteSet, Interval, Rational, Tuple, UnevaluatedExpr

    if value.is_Equality and value.lhs.is_Symbol and value.rhs.is_number:
        return _evaluate_elements(value.rhs)
    if isinstance(value, Interval):
        return _evaluate_elements(Tuple(value.start, value.end))
    if value.is_Matrix or isinstance(value, Tuple | FiniteSet):
        numbers = [number for element in value for number in _evaluate_elements(element)]
        return sorted(numbers) if isinstance(value, FiniteSet) else numbers
    # A percentage is an UnevaluatedExpr, and equals its number with or without the factor.
    if not isinstance(value, Expr) or value.has(UnevaluatedExpr):
        raise TypeError
    point = {symbol: Rational(sum(map(ord, str(symbol).lower())), 71) for symbol in value.free_symbols}
    # `strict` raises where cancellation leaves only rounding error, as in sin(pi).
    return [value.evalf(subs=point, strict=True)]
