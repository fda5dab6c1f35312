"""The graders that start a subprocess: math-verify's worker, and the sandbox."""

import pytest
from grading_support import (
    NUMERIC_ITEMS,
    SUBPROCESS_KINDS,
    assert_no_null_response_is_accepted,
    assert_random_responses_are_graded,
    list_disagreements,
    load_cases,
)

from realgain.grading import math_expressions
from realgain.grading.interface import Answer
from realgain.grading.symbolic import SymbolicChecker


def test_a_comparison_timeout_does_not_affect_the_next_answer():
    checker = SymbolicChecker(timeout_seconds=2)
    tower_grade, next_grade = (
        math_expressions.grade_math_answer(Answer("math", rf"\boxed{{{text}}}", [r"\sqrt{2}"]), checker)
        for text in ("9^{9^{9^{9}}}", "2^{1/2}")
    )
    checker.close()
    assert (tower_grade.outcome, next_grade.outcome) == ("incorrect", "correct")


@pytest.mark.parametrize(
    ("answer_unit", "reference_unit", "is_correct"),
    [
        ("miles", "meters", False),
        ("mm", "m", False),
        ("minutes", "months", False),
        ("m/s", "mph", False),
        ("cm", "centimetres", True),
        ("ft.", "feet", True),
        ("lbs", "pounds", True),
        ("mph", "miles per hour", True),
        ("student", "students", True),
    ],
)
def test_units_are_compared_by_name(answer_unit, reference_unit, is_correct):
    row = {"response": rf"\boxed{{5 \text{{ {answer_unit}}}}}", "reference": rf"5 \text{{ {reference_unit}}}"}
    assert list_disagreements([row | {"expected": is_correct}], kind="math") == []


@pytest.mark.parametrize("kind", SUBPROCESS_KINDS)
def test_cases(kind, request):
    if kind == "code":
        request.getfixturevalue("sandbox")
    assert list_disagreements(load_cases(kind), kind=kind) == []


def test_any_text_gets_a_math_grade():
    assert_random_responses_are_graded("math", 60)


@pytest.mark.parametrize(
    ("kind", "references"),
    [
        ("math", NUMERIC_ITEMS["reference"]),
        ("math", [r"\frac{1}{2}", r"\sqrt{3}", "7", "7"] * 30),
        ("code", [f"assert f({index}) == {index + 1}" for index in range(120)]),
    ],
)
def test_no_null_response_is_accepted(kind, references, request):
    if kind == "code":
        request.getfixturevalue("sandbox")
    assert_no_null_response_is_accepted(kind, references)
