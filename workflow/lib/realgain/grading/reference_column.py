"""Decide from a whole column of references whether 1,125 and 1.125 are whole numbers or decimals."""

import re
from dataclasses import replace

from realgain.errors import Refusal, RowLocator
from realgain.grading.interface import Answer
from realgain.grading.kinds import NUMERIC_KINDS
from realgain.grading.number_formats import AMBIGUOUS_FORM, convert_decimal_comma, infer_decimal_separators

PLAIN_NUMBER = re.compile(r"\W{0,3}(?P<digits>\d[\d.,]*)(?: ?[^\w\s]| [^\W\d]+)?")


def resolve_decimal_commas(answers: list[Answer], locate_row: RowLocator) -> list[Answer]:
    """Return `answers`, with their ambiguous references rewritten if others have a decimal comma, as in 0,25.

    If others also have a decimal point, raise a Refusal, for which `locate_row` formats the row's index.
    """
    numeric_answers = {index: answer for index, answer in enumerate(answers) if answer.kind in NUMERIC_KINDS}
    if not any("," in reference for answer in numeric_answers.values() for reference in answer.references):
        return answers
    numbers = {
        reference: PLAIN_NUMBER.fullmatch(reference)
        for answer in numeric_answers.values()
        for reference in answer.references
    }
    # Among LaTeX references, 1,2 is a list.
    if any(answer.kind == "math" for answer in numeric_answers.values()) and not all(numbers.values()):
        numeric_answers = {
            index: answer for index, answer in numeric_answers.items() if answer.kind != "math"
        }
    examples: dict[str, str] = {}
    ambiguous_references: dict[int, str] = {}
    for index, answer in numeric_answers.items():
        for number in filter(None, map(numbers.get, answer.references)):
            examples |= dict.fromkeys(infer_decimal_separators(number["digits"]), number[0])
            if AMBIGUOUS_FORM.fullmatch(number["digits"]):
                ambiguous_references[index] = number[0]
    if "," not in examples:
        return answers
    if "." in examples and ambiguous_references:
        index, reference = next(iter(ambiguous_references.items()))
        raise Refusal(
            f"{locate_row(index)}: the reference '{reference}' could be a decimal or a whole number, since "
            f"'{examples[',']}' implies a decimal comma and '{examples['.']}' a decimal point. "
            "Save the references with a decimal point and no thousands separator"
        )
    # A spreadsheet also writes a response that is only a number with a decimal comma.
    return [
        replace(
            answer,
            response=_convert_cell(answer.response) if "," in answer.response else answer.response,
            references=list(map(_convert_cell, answer.references)),
        )
        if index in numeric_answers
        else answer
        for index, answer in enumerate(answers)
    ]


def _convert_cell(cell: str) -> str:
    """Return `cell` without a decimal comma or a thousands point, if it is only an ambiguous number."""
    number = PLAIN_NUMBER.fullmatch(cell)
    if not (number and AMBIGUOUS_FORM.fullmatch(number["digits"])):
        return cell
    return cell.replace(number["digits"], convert_decimal_comma(number["digits"]))
