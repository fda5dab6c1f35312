"""The `judge_score` and `judge_verdict` graders. An invalid reply is no answer, never clamped or guessed."""

import re
from collections.abc import Iterator, Sequence

from realgain.errors import Refusal
from realgain.grading.characters import fold_characters
from realgain.grading.extraction import ExtractionMethod
from realgain.grading.interface import Answer, Grade
from realgain.grading.judge_scores import parse_score
from realgain.grading.judge_verdicts import match_label, parse_verdict
from realgain.grading.reasoning import strip_reasoning

# "Score: 4/5" or "Yes," at the very start, but not the "1. " of a list.
LEADING_VERDICT = re.compile(
    r"(?!\W{0,9}\d[.)]\s)\W{0,9}(?:(?:final |overall )?\w{1,20}\W{0,3}[:=]\W{0,9})?[\w.>=]{1,20}"
    r"(?: ?(?:/|out of) ?\d{1,9})?[^\w\s]{0,9}(?= *(?:\n|\Z)|(?<=[.,;!\]]) )",
    re.IGNORECASE,
)


def grade_score_replies(answers: Sequence[Answer], timeout_seconds: float) -> Iterator[Grade]:
    """Yield `grade_score_reply` of each of `answers`. `timeout_seconds` is unused."""
    return map(grade_score_reply, answers)


def grade_verdict_replies(answers: Sequence[Answer], timeout_seconds: float) -> Iterator[Grade]:
    """Yield `grade_verdict_reply` of each of `answers`. `timeout_seconds` is unused."""
    return map(grade_verdict_reply, answers)


def grade_score_reply(answer: Answer) -> Grade:
    """Return the grade of `answer`, a judge's reply, with its score on `answer.scale` as the answer."""
    try:
        low, high = sorted(map(float, answer.scale))
        references = list(map(float, answer.references))
    except TypeError, ValueError, OverflowError:
        raise Refusal(
            "a judge_score needs a `scale` of [low, high], and a reference, if any, that is a number; "
            f"got the scale {list(answer.scale)} and the references {list(answer.references)}"
        ) from None
    parsed = parse_score(_get_verdict_text(answer))
    if parsed is None:
        return Grade("no_answer", None, ExtractionMethod.NONE)
    value, maximum = parsed
    if not low <= value <= high or maximum not in (None, high):
        return Grade("no_answer", None, "the score is not on the scale")
    return _grade_parsed_value(int(value) if value.is_integer() else value, references)


def grade_verdict_reply(answer: Answer) -> Grade:
    """Return the grade of `answer`, a judge's reply, with its label from `answer.scale` as the answer."""
    labels = [str(label) for label in answer.scale]
    if len(labels) < 2 or not all(labels):
        raise Refusal(f"a judge_verdict needs a `scale` that lists its labels, at least two; got {labels}")
    label = parse_verdict(_get_verdict_text(answer), labels)
    references = [match_label(reference, labels) or reference for reference in answer.references]
    return (
        Grade("no_answer", None, ExtractionMethod.NONE)
        if label is None
        else _grade_parsed_value(label, references)
    )


def _get_verdict_text(answer: Answer) -> str:
    """Return the part of `answer` that may hold the verdict: only the start, if it is truncated.

    Truncated reasoning may have mentioned any number or label, and none of those is its verdict.
    """
    text = fold_characters(strip_reasoning(answer.response)).strip()
    if not answer.truncated:
        return text
    leading_verdict = LEADING_VERDICT.match(text)
    return leading_verdict[0] if leading_verdict else ""


def _grade_parsed_value(value: str | float, references: Sequence[object]) -> Grade:
    return Grade("correct" if not references or value in references else "incorrect", value)
