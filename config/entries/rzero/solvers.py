"""The Solvers on MATH-500."""

import re
from pathlib import Path

import pandas as pd
from mathruler.grader import extract_boxed_content
from training_grader import is_accepted
from votes import NO_BOX, find_majority, read_solver_system_prompt

from realgain.adapter import get_measure, read_rows
from realgain.finding import CONFIDENCE_LEVEL, Finding

ANSWER_KEYS = ["version", "item", "sample"]


def read_problems(questions: Path, code: Path) -> pd.DataFrame:
    """Return MATH-500's `questions`, with the Solver's system prompt from the authors' `code`."""
    return pd.DataFrame(
        {"item": row["unique_id"], "question": row["problem"], "reference": row["answer"]}
        for row in read_rows(questions)
    ).assign(system=read_solver_system_prompt(code))


def grade_with_training_grader(answers: pd.DataFrame) -> pd.DataFrame:
    """Return the accuracy term of the Solver's reward for `answers`: by the last box, and 0 without one."""
    answered = answers.dropna(subset="response")
    verdicts = list(
        map(is_accepted, map(_extract_box, answered["response"]), answered["reference"], strict=True)
    )
    return answers[ANSWER_KEYS].assign(
        score=pd.Series([float(bool(verdict)) for verdict in verdicts], answered.index),
        timed_out=pd.Series([verdict is None for verdict in verdicts], answered.index),
        truncated=answers["finish_reason"] == "length",
    )


def grade_by_majority_vote(answers: pd.DataFrame) -> pd.DataFrame:
    """Return the loop's own score: whether each of `answers` matches the majority of its Solver's boxes."""
    answered = answers.dropna(subset="response")
    boxes, rewards = answered["response"].map(_extract_box), pd.Series(0.0, answered.index)
    voting = boxes[~boxes.isin(["", NO_BOX])]
    for _, group in voting.groupby([answered["version"], answered["item"]]):
        label = find_majority(group)[0]
        rewards.update(pd.Series([float(bool(is_accepted(box, label))) for box in group], group.index))
    return answers[ANSWER_KEYS].assign(score=rewards)


def compute_truncation_rate(
    scores: pd.DataFrame, version: str, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the proportion of truncated answers of `version` in `scores`, at `confidence_level`."""
    rows = scores.assign(score=scores["truncated"].astype(float))
    return get_measure("mean")(rows, version, confidence_level=confidence_level)


def _extract_box(response: str) -> str:
    return str(extract_boxed_content(re.sub(r"\s*([<>/])\s*", r"\1", response)))
