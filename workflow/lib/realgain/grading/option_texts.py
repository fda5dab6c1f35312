"""Identify a multiple-choice option by its text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase

from realgain.grading.characters import fold_characters
from realgain.grading.math_notation import convert_to_number, make_comparison_key, normalise_expression
from realgain.grading.numeric import are_numbers_equal
from realgain.grading.text import normalise_text
from realgain.grading.units import are_units_equal

# LaTeX and emphasis may make an answer this much longer than its option.
MAX_MARKUP_LENGTH = 40
# Punctuation carries the meaning of these: 2/3 is not 2√3.
MATH_SYMBOL = re.compile(r"[/\\^<>=+\u221a\u03c0]|\d[:*]\d")
QUANTITY_START = re.compile(r"\W*(?:[\d\\]|[a-z] ?=)")


def match_option_text(text: str, choices: Sequence[str]) -> str | None:
    """Return the label of the only one of `choices` that `text` equals, in words or else in value."""
    if not choices or len(text) > 2 * max(map(len, choices)) + MAX_MARKUP_LENGTH:
        return None
    # Only a text that starts like a quantity can equal an option in value.
    for is_equal in (_are_spellings_equal, _are_values_equal)[: 2 if QUANTITY_START.match(text) else 1]:
        labels = [
            label for label, choice in zip(ascii_uppercase, choices, strict=False) if is_equal(text, choice)
        ]
        if labels:
            return labels[0] if len(labels) == 1 else None
    return None


def _are_spellings_equal(text: str, choice: str) -> bool:
    return _make_spelling_key(text) == _make_spelling_key(choice)


@lru_cache(maxsize=4096)
def _make_spelling_key(text: str) -> str:
    if not MATH_SYMBOL.search(text):
        return normalise_text(text)
    value, unit = _parse_quantity(text)
    key = re.sub(r"\\frac\{([\w\\]+)\}\{(\w+)\}", r"\1/\2", make_comparison_key(value))
    return f"{key} {unit}" if MATH_SYMBOL.search(key) else normalise_text(f"{key} {unit}")


def _are_values_equal(text: str, choice: str) -> bool:
    (value, unit), (choice_value, choice_unit) = _parse_quantity(text), _parse_quantity(choice)
    number, choice_number = convert_to_number(value), convert_to_number(choice_value)
    if number and choice_number:
        return are_units_equal(unit, choice_unit) and are_numbers_equal(number, choice_number)
    return are_units_equal(unit, choice_unit) and make_comparison_key(value) == make_comparison_key(
        choice_value
    )


@lru_cache(maxsize=4096)
def _parse_quantity(text: str) -> tuple[str, str]:
    return normalise_expression(re.sub(r"\\[()\[\]]", "", fold_characters(text)))
