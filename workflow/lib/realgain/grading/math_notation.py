"""Rewrite a mathematical answer, in LaTeX, Unicode or plain text, in one spelling of LaTeX."""

import re
from fractions import Fraction
from functools import lru_cache
from unicodedata import normalize

from realgain.grading import numeric
from realgain.grading.number_formats import MAGNITUDES

LATEX_UNIT = re.compile(
    r"(?<=[\d})a-z])[ ]{0,3}\\(?:text|mbox|mathrm|textrm)"
    r"\{\s*(?![eid]\})([A-Za-z][A-Za-z ./]*)(?:\^\{?[23]\}?)?\}(\^\{?[23]\}?)?$"
)
TEXT_UNIT = re.compile(r"(?<=[\d}]) (?!pi$|sqrt)([a-z]{2,}(?: [a-z]{2,})?)(\^[23])?$")
SYMBOL_COMMANDS = {
    "\N{MINUS SIGN}": "-",
    "\N{EN DASH}": "-",
    "\N{GREEK SMALL LETTER PI}": r"\pi ",
    "\N{SQUARE ROOT}": r"\sqrt",
    "\N{INFINITY}": r"\infty ",
    "\N{MULTIPLICATION SIGN}": r"\times ",
    "\N{MIDDLE DOT}": r"\cdot ",
    "\N{LESS-THAN OR EQUAL TO}": r"\le ",
    "\N{GREATER-THAN OR EQUAL TO}": r"\ge ",
    "\N{PLUS-MINUS SIGN}": r"\pm ",
    "\N{UNION}": r"\cup ",
}
SYMBOL_TABLE = str.maketrans(SYMBOL_COMMANDS)
SUPERSCRIPT = re.compile("[\u207b\u00b9\u00b2\u00b3\u2070\u2074-\u2079]+")
# The Unicode root sign covers a whole number, where LaTeX's \sqrt takes one digit.
UNICODE_ROOT = re.compile(r"\u221a\s*(\d+(?:\.\d+)?|[A-Za-z\u03c0])")
PLAIN_COMMAND = re.compile(
    r"(?<![\\A-Za-z])(?<!text\{)(?:[Pp]i|sqrt|exp|ln|log|sin|cos|tan|inf(?:inity)?)(?![A-Za-z])"
)
PARENTHESISED_ARGUMENT = re.compile(r"(\\sqrt|\\exp|\^)\s*\(((?:[^()]|\([^()]*\))*+)\)")
MATRIX = re.compile(
    r"[(\[]\s*\\begin\{(?:array\}\{[clr ]*|matrix)\}(?P<array>[^\n]*?)\\end\{(?:array|matrix)\}\s*[)\]]"
    r"|\\begin\{[pb]matrix\}(?P<matrix>[^\n]*?)\\end\{[pb]matrix\}"
)
# math-verify does not equate the complex numbers 6.0 - 1.0i and 6 - i, nor 0.5i and i/2.
IMAGINARY_TERM = re.compile(r"\d ?\*? ?i(?![A-Za-z])")
COEFFICIENT = re.compile(r"(?<![\d.^_])(?:\d{1,15}\.\d{1,15}|1(?= ?\*? ?i))(?![\d^])(?P<unit> ?\*? ?i)?")
LATEX_SUBSTITUTIONS = (
    # Python's power operator, before ** is dropped as emphasis.
    (re.compile(r"\*\*(?<=[\w)]..)(?=[-\w(])"), "^"),
    (
        re.compile(
            r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|q?quad)\b"
            r"|(?<!\\)\\[ ,;:]|~|\\?\$|\*\*|\^\s*\{?\\circ\}?|\u00b0"
        ),
        " ",
    ),
    (re.compile(r"(?<=\d)(?:,\\!\s*|(?<!\b0)\{,\})(?=\d{3}(?!\d))|\\!"), ""),
    (re.compile(r"\\[dtc]frac"), r"\\frac"),
    (
        re.compile(r"\\frac\s*(\w|\{[^{}]*\})\s*(\w)"),
        lambda match: rf"\frac{{{match[1].strip('{}')}}}{{{match[2]}}}",
    ),
    (re.compile(r"\\frac\s*(\w)"), r"\\frac{\1}"),
    (re.compile(r"\\sqrt\s*(\w)"), r"\\sqrt{\1}"),
    (re.compile(r"\\text\{\s*(?:and|or)\s*\}| (?:and|or) "), ","),
    (re.compile(r"\{,\}"), "."),
    (re.compile(r"\^(-\d+|\d{2,})"), r"^{\1}"),
)
RATIONAL = re.compile(r"(-?)(?:(\d+) ?)?\\frac\{(-?\d+)\}\{([1-9]\d*)\}")
LATEX_TEXT_COMMAND = re.compile(r"\\(?:text\w*|mbox|mathrm|mathbf)\s*\{([^{}]*)\}")


@lru_cache(maxsize=4096)
def normalise_expression(text: str) -> tuple[str, str]:
    """Return the value of `text` in canonical spelling, and its unit."""
    text = _convert_plain_notation(text)
    for pattern, replacement in LATEX_SUBSTITUTIONS:
        text = pattern.sub(replacement, text)
    while (braced := PARENTHESISED_ARGUMENT.sub(_brace_argument, text)) != text:
        text = braced
    if IMAGINARY_TERM.search(text):
        text = COEFFICIENT.sub(_format_coefficient, text)
    if r"\begin" in text:
        text = MATRIX.sub(_format_matrix, " ".join(text.split()))
    text = text.strip().removesuffix(".").strip()
    unit = LATEX_UNIT.search(text) or TEXT_UNIT.search(text)
    if not unit or re.fullmatch(rf"[ap]\.?m\.?|{'|'.join(MAGNITUDES)}", unit[1].strip()):
        return text, ""
    return text[: unit.start()].strip(), re.sub(r"^(square|sq\.?|cubic) ", "", unit[1].strip().lower())


def make_comparison_key(text: str) -> str:
    """Return `text` without spaces and text commands, and in lowercase if it is a phrase."""
    if is_alphabetic_phrase(text):
        return re.sub(r"\W", "", LATEX_TEXT_COMMAND.sub(r"\1", text)).lower()
    text = re.sub(r"(?<=[_^])\{(\w)\}|(?<=_)\{(\d+)\}", r"\1\2", LATEX_TEXT_COMMAND.sub(r"\1", text))
    return re.sub(r"^\(([A-J])\)$", r"\1", re.sub(r"(?<!\d)\s+|\s+(?!\d)|\.+$|(?<=[ap])\.", "", text))


def is_alphabetic_phrase(text: str) -> bool:
    """Return whether `text` is words, not a product of variables."""
    return bool(re.fullmatch(r"[A-Za-z]{4,}( [A-Za-z]+)*", LATEX_TEXT_COMMAND.sub(r"\1", text).strip()))


def convert_to_number(text: str, *, allow_decimal_comma: bool = False) -> str | None:
    """Return `text` in the numeric grader's notation, or None if it is more than a number.

    With `allow_decimal_comma`, 3,25 is 3.25.
    """
    text = re.sub(r"^[a-z]\s*=\s*", "", LATEX_TEXT_COMMAND.sub(r"\1", text)).replace(r"\%", "%")
    if allow_decimal_comma and re.fullmatch(r"-?(?:0,\d+|\d+,(?!\d{3}$)\d+|\d{4,},\d+)", text):
        text = text.replace(",", ".")
    if fraction := RATIONAL.fullmatch(text):
        minus, whole, numerator, denominator = fraction.groups()
        sign = "-" if bool(minus) != numerator.startswith("-") else ""
        text = f"{sign}{whole + ' ' if whole else ''}{numerator.lstrip('-')}/{denominator}"
    return text if numeric.NUMBER.fullmatch(text) else None


def _convert_plain_notation(text: str) -> str:
    """Return `text` with LaTeX commands for its Unicode symbols and for names such as pi and sqrt."""
    if not text.isascii():
        text = SUPERSCRIPT.sub(lambda power: f"^{normalize('NFKC', power[0])}", text)
        text = UNICODE_ROOT.sub(r"\\sqrt{\1}", text).translate(SYMBOL_TABLE)
    return PLAIN_COMMAND.sub(
        lambda name: r"\infty " if name[0].startswith("inf") else rf"\{name[0].lower()} ", text
    )


def _brace_argument(match: re.Match[str]) -> str:
    command = "e^" if match[1] == r"\exp" else match[1]
    return f"{command}{{{match[2]}}}"


def _format_matrix(match: re.Match[str]) -> str:
    """Return the matrix in `match` as a pmatrix, without a row separator after its last row."""
    rows = (match["array"] or match["matrix"] or "").strip().removesuffix("\\\\")
    return rf"\begin{{pmatrix}}{rows}\end{{pmatrix}}"


def _format_coefficient(match: re.Match[str]) -> str:
    """Return the decimal in `match` as an integer or a fraction, omitting a 1 before i."""
    value, unit = Fraction(match[0].removesuffix(match["unit"] or "")), "i" if match["unit"] else ""
    if value.is_integer():
        return unit if unit and value == 1 else f"{value}{unit}"
    return rf"\frac{{{value.numerator}}}{{{value.denominator}}}{unit}"
