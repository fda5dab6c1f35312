"""The `numeric` and `numeric-strict` graders: answers that are a single number."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, partial

from realgain.errors import Refusal
from realgain.grading.extraction import (
    AmbiguousAnswerError,
    ExtractionMethod,
    extract_final_answer,
    get_first_sentence,
)
from realgain.grading.interface import Answer, ExtractedAnswer, Grade, make_grade
from realgain.grading.languages import join_cues
from realgain.grading.number_formats import (
    MAGNITUDES,
    convert_counts_to_digits,
    normalise_numbers,
    parse_number_words,
)
from realgain.grading.value_selection import ADVERBIAL_PREFIX, EXPLANATION_CUE, select_concluding_values

NUMBER = re.compile(
    r"(?=[-\d.])(?P<minus>(?<![A-Za-z\d)])-\$?)?(?<![\d.])"
    r"(?:(?P<whole>\d{1,9}) (?=\d{1,9}/[1-9]))?"
    r"(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?)"
    r"(?:/(?P<denominator>[1-9]\d*)|(?:[eE]| ?[x*] ?10\^)(?P<exponent>[-+]?\d{1,3})(?!\d))?"
    rf"(?P<suffix> ?%| percent\b| (?:{'|'.join(MAGNITUDES)})\b)?"
)
BARE_NUMBER = re.compile(r"\s*(\d+)\.?")
# These make a number part of a larger expression, as in 2√3, 10+x and 3:30.
EXPRESSION_CONTINUATION = re.compile(
    r" ?(?:[+*^\u221a\u03c0]|\\(?:sqrt|pi|frac)|pi\b|sqrt|[x\u00d7] ?\d|- ?\d|/ ?\d)|:\d\d|[xyn!]\b|_\d"
)
ENCLOSING_EXPRESSION = re.compile(r"(?<!\d)(?:\d++(?:[:^]\d+|\u03c0)|\d*+\u221a\d+)")
OR = rf"(?:{join_cues('alternative')})(?: maybe| perhaps| possibly)?"
ALTERNATIVE_AFTER = re.compile(
    rf"\W{{0,2}}(?:,? and|[,;]) \W{{0,2}}(?P<number>\d[\d.,/]*)(?:\W*$|,| or | and )"
    rf"|(?: \w+(?= )|\W{{0,2}}),? ?{OR} ?\W{{0,2}}(?P<other>\d[\d.,/]*)"
)
ALTERNATIVE_BEFORE = re.compile(rf"\d(?:,? ?{OR} ?|, ?\d[\d.]*, )\W{{0,2}}$")
# Calculator annotations, parenthetical remarks, and the exponent of a unit.
ANNOTATION = re.compile(r"<<[^<>\n]*>>|\((?=[^()\n]*?[a-z]{3})[^()\n]*+\)|\^(?<=[a-z].)[23]\b")
ROOTS_AND_POWERS = ("sqrt", "\u221a", "sqrt(", "^")
MAX_NUMBER_LENGTH = 100
# A number with at least this many decimals and significant digits may be a rounded fraction.
MIN_ROUNDED_DECIMALS, MIN_ROUNDED_DIGITS = 4, 2


def extract_number(response: str, *, truncated: bool = False) -> ExtractedAnswer:
    """Return the final number of `response`. A `truncated` response needs an answer marker."""
    return extract_final_answer(response, partial(_parse_number, response), truncated=truncated)


def grade_numeric_answers(answers: Sequence[Answer], timeout_seconds: float) -> Iterator[Grade]:
    """Yield a grade for each of `answers`, wherever its number is. `timeout_seconds` is unused."""
    for answer in answers:
        yield _grade_extracted_number(extract_number(answer.response, truncated=answer.truncated), answer)


def grade_strict_numeric_answers(answers: Sequence[Answer], timeout_seconds: float) -> Iterator[Grade]:
    """Yield a grade for each of `answers`, as an exact-match harness would.

    The first line must be the number and nothing else. `timeout_seconds` is unused.
    """
    for answer in answers:
        line = answer.response.strip().partition("\n")[0].strip().removesuffix(".")
        if NUMBER.fullmatch(line):
            extracted = ExtractedAnswer(line, ExtractionMethod.UNMARKED)
        else:
            extracted = ExtractedAnswer(None, ExtractionMethod.NONE)
        yield _grade_extracted_number(extracted, answer)


def _parse_number(response: str, text: str, method: ExtractionMethod) -> str | None:
    if bare_number := BARE_NUMBER.fullmatch(text):
        return bare_number[1]
    text = normalise_numbers(text, response)
    if method is ExtractionMethod.UNMARKED:
        return _parse_number_in_prose(convert_counts_to_digits(text))
    sentence = get_first_sentence(text).replace("**", "").replace("$", "").strip()
    first_number = NUMBER.search(sentence)
    if method is ExtractionMethod.STATED and not _starts_with_answer(sentence, first_number):
        return None
    # "A: Let's see" only starts the derivation.
    if method is ExtractionMethod.MARKED and not (first_number and first_number.start() == 0):
        return None
    if "=" in sentence and not sentence.endswith("="):
        sentence = EXPLANATION_CUE.split(sentence)[0].rpartition("=")[2].strip()
        first_number = NUMBER.search(sentence)
    if not first_number:
        return parse_number_words(sentence)
    if EXPRESSION_CONTINUATION.match(sentence, first_number.end()) or sentence[
        : first_number.start()
    ].endswith(ROOTS_AND_POWERS):
        return sentence
    alternative = ALTERNATIVE_AFTER.match(sentence, first_number.end())
    if alternative and not are_numbers_equal(
        first_number[0], (alternative["number"] or alternative["other"]).rstrip(".,")
    ):
        raise AmbiguousAnswerError
    return first_number[0]


def _starts_with_answer(sentence: str, first_number: re.Match[str] | None) -> bool:
    """Return whether `sentence` starts with its answer, rather than with prose."""
    if not first_number:
        return True
    prefix = sentence[: first_number.start()]
    # Chinese, Japanese and Thai have no spaces to count.
    is_short = len(prefix.split()) <= 1 and (prefix.isascii() or len(prefix) <= 2 or prefix.endswith(" "))
    return is_short and not ADVERBIAL_PREFIX.search(prefix) and not prefix.lower().startswith("step")


def _parse_number_in_prose(text: str) -> str | None:
    numbers = list(NUMBER.finditer(stripped := ANNOTATION.sub("", text)))
    text, numbers = (stripped, numbers) if numbers else (text, list(NUMBER.finditer(text)))
    if not numbers:
        last_line = text.rstrip().rpartition("\n")[2]
        return parse_number_words(last_line) if len(last_line.split()) <= 2 and len(last_line) < 20 else None
    if not (candidates := select_concluding_values(text, numbers)):
        return None
    number = candidates[-1]
    expression = ENCLOSING_EXPRESSION.search(text, max(0, number.start() - 8), number.end() + 8)
    if expression and expression.start() <= number.start() < expression.end() and "^" not in number[0]:
        return expression[0]
    others = [candidate[0] for candidate in candidates[:-1]]
    if alternative := ALTERNATIVE_AFTER.match(text, number.end()):
        others.append((alternative["number"] or alternative["other"]).rstrip(".,"))
    if ALTERNATIVE_BEFORE.search(text, max(0, number.start() - 30), number.start()):
        line_start = text.rfind("\n", 0, number.start()) + 1
        others += [other[0] for other in numbers if line_start <= other.start() < number.start()]
    if not all(are_numbers_equal(other, number[0]) for other in others):
        raise AmbiguousAnswerError
    return number[0]


def are_numbers_equal(answer: str, reference: str) -> bool:
    """Return whether `answer` and `reference` are the same number.

    The question decides the unit, so 35% equals both 35 and 0.35, and 2 million both 2 and 2,000,000.
    """
    if answer == reference:
        return True
    answer_match, reference_match = NUMBER.fullmatch(answer), NUMBER.fullmatch(reference)
    if not (answer_match and reference_match) or max(len(answer), len(reference)) > MAX_NUMBER_LENGTH:
        return False
    answer_value, scaled_answer = _parse_values(answer)
    reference_value, scaled_reference = _parse_values(reference)
    both_have_suffix = answer_match["suffix"] and reference_match["suffix"]
    if scaled_answer == scaled_reference or (answer_value == reference_value and not both_have_suffix):
        return True
    fraction, decimal = (answer_match, reference_match)[:: 1 if answer_match["denominator"] else -1]
    decimal_count = len(decimal["digits"].partition(".")[2])
    return (
        bool(fraction["denominator"] and not decimal["exponent"])
        and decimal_count >= MIN_ROUNDED_DECIMALS
        and len(decimal["digits"].lstrip("0.")) >= MIN_ROUNDED_DIGITS
        and abs(answer_value - reference_value) * 10**decimal_count < 1
    )


@lru_cache(maxsize=4096)
def _parse_values(text: str) -> tuple[Fraction | int, Fraction | int]:
    """Return the value of `text` as written, and with its percent sign or magnitude applied."""
    if text.isdecimal():
        return int(text), int(text)
    number = NUMBER.fullmatch(text)
    assert number
    value = Fraction(number["digits"].replace(",", "")) / int(number["denominator"] or 1) + int(
        number["whole"] or 0
    )
    value *= Fraction(10) ** int(number["exponent"] or 0) * (-1 if number["minus"] else 1)
    return value, value * (
        MAGNITUDES.get(number["suffix"].strip(), Fraction(1, 100)) if number["suffix"] else 1
    )


@lru_cache(maxsize=4096)
def parse_reference(reference: str) -> str:
    """Return the number in `reference`, which may be a worked solution."""
    number = reference if reference.isdecimal() else extract_number(reference).text
    if number is None or not NUMBER.fullmatch(number):
        raise Refusal(f"the reference {reference[-60:]!r} is not one number; is the kind `math`?")
    return number


def _grade_extracted_number(extracted: ExtractedAnswer, answer: Answer) -> Grade:
    references = list(map(parse_reference, answer.references))
    return make_grade(
        extracted,
        correct=extracted.text is not None
        and any(are_numbers_equal(extracted.text, reference) for reference in references),
    )
