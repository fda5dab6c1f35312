"""Tell different LaTeX answers apart in floating point, which spares most wrong answers math-verify.

It never decides that two answers are equal. Syntax that it does not know, or that has two readings, and
arithmetic that loses precision, leave the comparison undecided.
"""

import cmath
import math
import re
from functools import lru_cache

TOKEN = re.compile(r"\d+(?:\.\d+)?|\\(?:begin|end)\{[pb]matrix\}|\\[A-Za-z]+|\\[\\{}]|\S")
# Letters that math-verify reads as an operator, an exponent or a unit: dx, 1E5, A^T, "in".
# Also separators of thousands, and a variable that may be a function.
AMBIGUOUS_SYNTAX = re.compile(r"[A-Za-z]{2}|[dDEIT]|\d,\d{3}|\d\s*,\s*\d{3}\b|\d\s+\d|[A-Za-z]\s*[(\d]")
COMMAND = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+")
TIME_OF_DAY = re.compile(r"0?(\d{1,2}:\d\d)(?:\\text)?([ap]m?)")
CONSTANTS = {r"\pi": math.pi, "e": math.e, "i": 1j}
SEPARATORS = (",", "&", "\\\\")
OPENING_TOKENS = ("(", "[", r"\{", r"\begin{pmatrix}", r"\begin{bmatrix}")
CLOSING_TOKENS = (")", "]", r"\}", r"\end{pmatrix}", r"\end{bmatrix}")
MAX_EXPONENT = 100
# A sum below this proportion of its largest term has lost too many digits.
MIN_RELATIVE_SUM = 1e-4


def are_certainly_different(first: str, second: str) -> bool:
    """Return whether `first` and `second` differ, as expressions, collections of them, or times of day."""
    first_time, second_time = (
        TIME_OF_DAY.fullmatch(re.sub(r"[\s.{}]", "", text.lower())) for text in (first, second)
    )
    if first_time and second_time:
        return first_time.groups() != second_time.groups()
    first_values, second_values = evaluate_latex(first), evaluate_latex(second)
    if not (first_values and second_values):
        return False
    # Equal collections have the same elements, whatever their order and brackets.
    return any(
        all(are_values_different(value, other) for other in others)
        for values, others in ((first_values, second_values), (second_values, first_values))
        for value in values
    )


def are_values_different(first: complex, second: complex) -> bool:
    """Return whether `first` and `second` are finite, and differ by more than any rounding error."""
    return cmath.isfinite(first - second) and not cmath.isclose(first, second, rel_tol=1e-6, abs_tol=1e-9)


@lru_cache(maxsize=4096)
def evaluate_latex(text: str) -> list[complex] | None:
    """Return the value of each element of `text`, with each variable at a fixed point, or None if unsure."""
    if not text.isascii() or AMBIGUOUS_SYNTAX.search(COMMAND.sub("#", text)):
        return None
    tokens = TOKEN.findall(text)
    if set(tokens) & set(SEPARATORS) and tokens[0] in OPENING_TOKENS and tokens[-1] in CLOSING_TOKENS:
        tokens = tokens[1:-1]
    try:
        return _Parser(tokens).parse_elements()
    except ValueError, ArithmeticError, RecursionError:
        return None


class _Parser:
    """A recursive descent parser that evaluates as it goes, and raises ValueError where it is unsure."""

    def __init__(self, tokens: list[str]) -> None:
        # Reversed, above an empty token that marks the end.
        self.stack = ["", *reversed(tokens)]

    def parse_elements(self) -> list[complex]:
        values = [self._parse_sum()]
        while self._accept(*SEPARATORS):
            values.append(self._parse_sum())
        self._expect("")
        return values

    def _accept(self, *tokens: str) -> str | None:
        return self.stack.pop() if self.stack[-1] in tokens else None

    def _expect(self, token: str) -> None:
        if self._accept(token) is None:
            raise ValueError(token)

    def _parse_sum(self) -> complex:
        terms: list[complex] = []
        while (sign := self._accept("+", "-")) or not terms:
            terms.append(self._parse_product() * (-1 if sign == "-" else 1))
        if abs(total := sum(terms)) < MIN_RELATIVE_SUM * max(map(abs, terms)):
            raise ValueError(total)
        return total

    def _parse_product(self) -> complex:
        match self.stack[:-9:-1]:
            case [whole, r"\frac", "{", top, "}", "{", bottom, "}"] if (whole + top + bottom).isdigit():
                del self.stack[-8:]
                return int(whole) + int(top) / int(bottom)
        value = self._parse_power()
        while True:
            if self._accept("/"):
                # Nothing may follow, since 1/2x has two readings.
                return _require_precision(value / self._parse_power())
            if not (self._accept(r"\cdot", r"\times") or self._is_implicit_factor()):
                return value
            value = _require_precision(value * self._parse_power())

    def _is_implicit_factor(self) -> bool:
        # Not a fraction or a bracket, which math-verify may add to a number, as in a mixed number.
        return self.stack[-1].isalpha() or self.stack[-1] in (r"\pi", r"\sqrt")

    def _parse_power(self) -> complex:
        base = self._parse_atom()
        if not self._accept("^"):
            return base
        if len(self.stack[-1]) > 1:
            raise ValueError(self.stack[-1])
        return _raise_to_power(base, self._parse_atom())

    def _parse_atom(self) -> complex:
        if self.stack[-1] == "{":
            return self._parse_group()
        match token := self.stack.pop():
            case "(":
                value = self._parse_sum()
                self._expect(")")
                return value
            case r"\frac":
                return _require_precision(self._parse_group() / self._parse_group())
            case r"\sqrt":
                return _raise_to_power(self._parse_group(), 0.5)
            case _ if token in CONSTANTS:
                return CONSTANTS[token]
            case _ if token.isalpha():
                # math-verify ignores a variable's case.
                return math.log(ord(token.lower()) - 94)
        return _require_precision(float(token))

    def _parse_group(self) -> complex:
        self._expect("{")
        value = self._parse_sum()
        self._expect("}")
        return value


def _raise_to_power(base: complex, exponent: complex) -> complex:
    # A root of a negative or complex number has several values.
    is_single_valued = (not base.imag and base.real > 0) or (not exponent.imag and exponent.real.is_integer())
    if not is_single_valued or abs(exponent) > MAX_EXPONENT:
        raise ValueError(exponent)
    # An underflow gives 0.
    if not (power := base**exponent) and base:
        raise ValueError(exponent)
    return _require_precision(power)


def _require_precision(value: complex) -> complex:
    """Return `value` if it is so far inside the range of a float that no one operation can leave it."""
    if value and not 1e-100 < abs(value) < 1e100:
        raise ValueError(value)
    return value
