"""The signature that all graders share, and its input and output types."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Outcome = Literal["correct", "incorrect", "no_answer"]


@dataclass(frozen=True, slots=True)
class Answer:
    """A response and the data that it is graded against. docs/grading.md lists the fields of each kind."""

    kind: str
    response: str
    # Matching any one of these is correct. A judge's reply needs none.
    references: Sequence[str] = ()
    truncated: bool = False
    scale: Sequence[Any] = ()
    choices: Sequence[str] = ()
    prompt: str | None = None
    entry_point: str | None = None
    solution: str | None = None


@dataclass(frozen=True, slots=True)
class ExtractedAnswer:
    """A response's final answer. `method` says where `text` was found, or why it is None."""

    text: str | None
    method: str
    # Whether `text` was selected from prose that marks no answer, which is a heuristic.
    is_unmarked: bool = False


@dataclass(frozen=True, slots=True)
class Grade:
    """A grader's result. An `outcome` of None means that the item's test is unusable: there is no score."""

    outcome: Outcome | None
    answer: str | float | None = None
    detail: str = ""
    timed_out: bool = False
    # Whether `answer` was selected from prose that marks no answer.
    is_unmarked: bool = False
    # The score of an incorrect answer, from 0 to 1, for a grader such as token F1.
    partial_credit: float = 0.0

    @property
    def score(self) -> float | None:
        return None if self.outcome is None else 1.0 if self.outcome == "correct" else self.partial_credit


# (answers, timeout_seconds) -> one grade for each answer, in order. It receives all answers of its kind at
# once, so it can share a worker or run them in parallel. A Refusal that is raised during the iteration is
# attributed to the first answer without a grade.
Grader = Callable[[Sequence[Answer], float], Iterable[Grade]]


def make_grade(extracted: ExtractedAnswer, *, correct: bool) -> Grade:
    """Return the grade of `extracted`: no_answer if it has no text, and otherwise according to `correct`."""
    if extracted.text is None:
        return Grade("no_answer", None, extracted.method)
    return Grade(
        "correct" if correct else "incorrect",
        extracted.text,
        extracted.method,
        is_unmarked=extracted.is_unmarked,
    )
