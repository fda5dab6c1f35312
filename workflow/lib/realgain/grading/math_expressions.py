"""The `math` grader: LaTeX answers. Most are decided by their text; the rest go to math-verify."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import pairwise

from realgain.errors import Refusal
from realgain.grading import numeric, units
from realgain.grading.characters import fold_characters
from realgain.grading.extraction import (
    AmbiguousAnswerError,
    ExtractionMethod,
    extract_final_answer,
    get_first_sentence,
)
from realgain.grading.interface import Answer, ExtractedAnswer, Grade, make_grade
from realgain.grading.math_notation import (
    TEXT_UNIT,
    convert_to_number,
    is_alphabetic_phrase,
    make_comparison_key,
    normalise_expression,
)
from realgain.grading.symbolic import SymbolicChecker
from realgain.grading.value_selection import select_concluding_values

FORMULA = re.compile(
    r"\$\$([^$]{1,500})\$\$|(?<!\\)\$((?:\\\$|[^$]){1,500})\$|\\\((.{1,500}?)\\\)|\\\[(.{1,500}?)\\\]",
    re.DOTALL,
)
# An expression without delimiters or spaces, such as 2pi/3 or 3*sqrt(2).
PLAIN_FORMULA = r"(?<![\w\\])[-\d.*/(]{0,20}(?:pi\b|sqrt\(|exp\(|[\u03c0\u221a])[-+\w*/^()\u221a]{0,40}"
VALUE = re.compile(f"{FORMULA.pattern}|{PLAIN_FORMULA}|{numeric.NUMBER.pattern}", re.DOTALL)
# The subject of a sentence, as in "the value of $x$" and "triangle $ABC$".
VARIABLE_NAME = re.compile(
    r"(?:\\(?:triangle|angle|overline) ?)?\{?(?:[A-Z]{1,5}|[a-hj-z](?:_\w|\(\w+\))?)\}?"
)
LIST_SEPARATOR = re.compile(r"\s*(?:,|,? ?and|,? ?or)\s*")
# Two words in a row, outside any command, are prose. So is a script other than Latin and Greek.
PROSE = re.compile(
    r"(?<![\\\w{])(?!pi\b)[A-Za-z]{2,} +(?!pi\b|sqrt)[A-Za-z]{2,}|[\u0400-\u1fff\u3040-\ud7af]"
)
# Competition style: the letter of an option, and then its value.
LABELLED_OPTION = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\{\(([A-E])\) ?\}(?:\\[ ,;]| )*(?!\\text)(.+)")
NUMBER_WITH_BASE = re.compile(r"(\w+)_\{?(\d+)\}?")
MAX_EXPRESSION_LENGTH = 1000


def extract_expression(response: str, *, truncated: bool = False) -> ExtractedAnswer:
    """Return the final expression of `response`. A `truncated` response needs an answer marker."""
    return extract_final_answer(response, _parse_expression, truncated=truncated)


def grade_math_answers(answers: Sequence[Answer], timeout_seconds: float) -> Iterator[Grade]:
    """Yield a grade for each of `answers`, sharing one math-verify worker.

    `timeout_seconds` is unused: the worker has its own limit for each comparison.
    """
    with closing(SymbolicChecker()) as checker:
        for answer in answers:
            yield grade_math_answer(answer, checker)


def grade_math_answer(answer: Answer, checker: SymbolicChecker) -> Grade:
    """Return the grade of `answer`, using `checker` where the text does not decide."""
    extracted = extract_expression(answer.response, truncated=answer.truncated)
    references = list(map(parse_reference, answer.references))
    try:
        correct = extracted.text is not None and any(
            are_expressions_equal(extracted.text, reference, checker) for reference in references
        )
    except TimeoutError:
        return Grade(
            "incorrect", extracted.text, "the comparison took too long or too much memory", timed_out=True
        )
    return make_grade(extracted, correct=correct)


def _parse_expression(text: str, method: ExtractionMethod) -> str | None:
    if method in (ExtractionMethod.BOXED, ExtractionMethod.TAGGED):
        return text
    if method is ExtractionMethod.MARKED and not re.match(r"[-(\[$]*[\d\\]", text):
        return None
    text = text.strip() if method is ExtractionMethod.UNMARKED else get_first_sentence(text).strip()
    last_line = text.rpartition("\n")[2].rstrip(".* ")
    if (
        last_line
        and not PROSE.search(TEXT_UNIT.sub("", last_line))
        and not FORMULA.search(text)
        and "=" not in last_line[3:]
    ):
        return last_line.lstrip("* ")

    values = [
        value for value in VALUE.finditer(text) if not VARIABLE_NAME.fullmatch(_strip_delimiters(value))
    ]
    if not values:
        if bold_spans := re.findall(r"\*\*([^*\n:]{1,80})\*\*", last_line + "**"):
            return str(bold_spans[-1])
        if method is ExtractionMethod.STATED:
            return next(map(_strip_delimiters, FORMULA.finditer(text)), None)
        return None
    is_leading = method is not ExtractionMethod.UNMARKED and values[0].start() < 3
    if not (candidates := values[:1] if is_leading else select_concluding_values(text, values)):
        return None
    index = values.index(candidates[-1])
    # Values with only "and", "or" or a comma between them are one answer.
    is_joined = [
        bool(LIST_SEPARATOR.fullmatch(text[left.end() : right.start()])) for left, right in pairwise(values)
    ]
    first = last = index
    while first and is_joined[first - 1]:
        first -= 1
    while last < len(is_joined) and is_joined[last]:
        last += 1
    parts = list(map(_strip_delimiters, values[first : last + 1]))
    if not set(map(_strip_delimiters, candidates)) <= set(parts):
        raise AmbiguousAnswerError
    return ", ".join(parts)


def _strip_delimiters(value: re.Match[str]) -> str:
    return next(filter(None, value.groups()[:4]), value[0]).strip()


@lru_cache(maxsize=4096)
def parse_reference(reference: str) -> str:
    """Return the expression in `reference`: the answer itself, or a worked solution that marks it."""
    extracted = extract_expression(reference)
    text = (
        extracted.text
        if extracted.text and extracted.method is not ExtractionMethod.UNMARKED
        else fold_characters(reference).strip()
    )
    if not text:
        raise Refusal("the reference is empty")
    return text


def are_expressions_equal(answer: str, reference: str, checker: SymbolicChecker) -> bool:
    """Return whether `answer` equals `reference`, using `checker` where the text does not decide.

    Raises TimeoutError if `checker` runs out of time or memory.
    """
    if answer == reference:
        return True
    if len(answer) > max(MAX_EXPRESSION_LENGTH, 2 * len(reference)):
        return False
    if option := LABELLED_OPTION.fullmatch(answer):
        return any(are_expressions_equal(part, reference, checker) for part in option.groups())
    actual, actual_unit = normalise_expression(answer)
    expected, expected_unit = normalise_expression(reference)
    # "x < 2 or x > 3" is a union, of which each inequality is an interval.
    for union, inequalities in ((actual, expected), (expected, actual)):
        if (
            r"\cup" in union
            and re.search(r"[<>]|\\[lg]e", inequalities)
            and inequalities.count(",") == union.count(r"\cup")
        ):
            return all(
                any(are_expressions_equal(part, interval, checker) for part in inequalities.split(","))
                for interval in union.split(r"\cup")
            )
    if not units.are_units_equal(actual_unit, expected_unit):
        return False
    if make_comparison_key(actual) == make_comparison_key(expected):
        return True
    # 3,25 is a list, unless the other side is one number.
    actual_number = convert_to_number(actual, allow_decimal_comma="," not in expected)
    expected_number = convert_to_number(expected, allow_decimal_comma="," not in actual)
    if actual_number and expected_number:
        return numeric.are_numbers_equal(actual_number, expected_number)
    # math-verify drops a subscript, and parses a word as a product of letters.
    if any(
        (NUMBER_WITH_BASE.fullmatch(side) and side[0].isdigit()) or is_alphabetic_phrase(side)
        for side in (actual, expected)
    ):
        return False
    if _have_incompatible_forms(actual, expected) or _have_incompatible_forms(expected, actual):
        return False
    return checker.are_equal(actual, expected)


def _have_incompatible_forms(first: str, second: str) -> bool:
    """Return whether math-verify would wrongly equate `first` with `second`.

    It equates a point with a list in any order, and the equation of a plane with its right side.
    """
    if re.fullmatch(r"\([^()]*,[^()]*\)", first) and "," in second and not re.search(r"[()\[\]]", second):
        return True
    left_side, equals_sign, _ = first.partition("=")
    return bool(
        equals_sign
        and "=" not in second
        and re.search(r"(?<!\\)\b\d*[a-z]\b", left_side)
        and re.search(r"[-+]", left_side)
    )
