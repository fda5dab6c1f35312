"""Compare units of measurement across their spellings."""

import re

UNIT_SPELLINGS = {
    "millimeter": "mm millimetre",
    "centimeter": "cm centimetre",
    "meter": "m metre",
    "kilometer": "km kilometre",
    "inch": "in inches",
    "foot": "ft feet",
    "yard": "yd",
    "mile": "mi",
    "milligram": "mg",
    "gram": "g",
    "kilogram": "kg",
    "ounce": "oz",
    "pound": "lb",
    "milliliter": "ml millilitre",
    "liter": "l litre",
    "gallon": "gal",
    "second": "s sec",
    "minute": "min",
    "hour": "h hr",
    "year": "yr",
    "degree": "deg",
    "radian": "rad",
    "mile per hour": "mph",
    "kilometer per hour": "kph kmph",
    "per": "/",
}
CANONICAL_NAMES = {
    spelling: name for name, spellings in UNIT_SPELLINGS.items() for spelling in spellings.split()
}


def are_units_equal(first_unit: str, second_unit: str) -> bool:
    """Return whether `first_unit` and `second_unit` name the same unit.

    Trailing words on one side only, as in "feet long", are ignored.
    """
    return all(
        first == second
        for first, second in zip(_tokenize_unit(first_unit), _tokenize_unit(second_unit), strict=False)
    )


def _tokenize_unit(unit: str) -> list[str]:
    tokens = (
        token if token in CANONICAL_NAMES else token.removesuffix("s")
        for token in re.findall(r"[a-z]+|/", unit)
    )
    return [part for token in tokens for part in CANONICAL_NAMES.get(token, token).split()]
