"""Dispatch answers of mixed kinds to the registered graders."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

from realgain.errors import Refusal, RowLocator
from realgain.grading.interface import Answer, Grade, Grader, Outcome
from realgain.grading.rows import parse_answers
from realgain.registry import GRADERS
from realgain.sandbox.runner import DEFAULT_TIMEOUT_SECONDS

VALID_OUTCOMES = (*get_args(Outcome), None)


def grade_rows(
    rows: Sequence[Mapping[Any, Any]],
    locate_row: RowLocator,
    *,
    kind: str | None = None,
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
) -> list[Grade]:
    """Parse `rows`, with `kind` as the default kind, and return their grades as `grade_answers` does."""
    return grade_answers(parse_answers(rows, locate_row, kind), locate_row, timeout_seconds)


def grade_answers(
    answers: Sequence[Answer], locate_row: RowLocator, timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS
) -> list[Grade]:
    """Return one grade for each of `answers`, in order, calling each kind's grader once.

    `locate_row` formats an answer's index for error messages. `timeout_seconds` limits each program.
    """
    indices_by_kind = defaultdict(list)
    for index, answer in enumerate(answers):
        indices_by_kind[answer.kind].append(index)
    grades: dict[int, Grade] = {}
    # Programs are slow and go last, so that an invalid reference of another kind is reported first.
    for kind in sorted(indices_by_kind, key=lambda kind: kind == "code"):
        grades |= _run_grader(kind, answers, indices_by_kind[kind], locate_row, timeout_seconds)
    return [grades[index] for index in range(len(answers))]


def _run_grader(
    kind: str, answers: Sequence[Answer], indices: list[int], locate_row: RowLocator, timeout_seconds: float
) -> dict[int, Grade]:
    """Return the grades of the `answers` at `indices`, by index, validated as another package's output."""
    grader: Grader = GRADERS.load(kind)
    output = grader([answers[index] for index in indices], timeout_seconds)
    if not isinstance(output, Iterable):
        raise Refusal(f"the grader '{kind}' must return an iterable of Grade, got {type(output).__name__}")
    grades: list[Grade] = []
    try:
        for grade in output:
            if not isinstance(grade, Grade) or grade.outcome not in VALID_OUTCOMES:
                raise Refusal(
                    f"the grader '{kind}' must return a Grade with an outcome in {VALID_OUTCOMES}, "
                    f"got {grade!r}"
                )
            grades.append(grade)
    except Refusal as refusal:
        if len(grades) >= len(indices):
            raise
        raise Refusal(f"{locate_row(indices[len(grades)])}: {refusal}") from None
    if len(grades) != len(indices):
        raise Refusal(
            f"the grader '{kind}' must return one grade for each answer: "
            f"expected {len(indices):,}, got {len(grades):,}"
        )
    return dict(zip(indices, grades, strict=True))
