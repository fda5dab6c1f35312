"""Step functions that call a judge model, which an entry passes to them under `asks`."""

from collections.abc import Sequence
from typing import Annotated

import pandas as pd
from pydantic import Field

from realgain.judging.judge import Judge, JudgeSettings
from realgain.judging.probe import DEFAULT_SAMPLE_COUNT, sample_graded_attempts
from realgain.judging.prompts import JudgeMode, Row, Rubric
from realgain.models.responder import Responder
from realgain.scores.rows import format_location, require_columns, to_records
from realgain.scores.table import LABEL_COLUMNS


def judge_answers(
    answers: pd.DataFrame,
    judge: Responder,
    mode: JudgeMode = "holistic",
    grader: str | None = None,
    rubric: Rubric | None = None,
    settings: JudgeSettings | None = None,
) -> pd.DataFrame:
    """Return a score table of `answers`, scored from 0 to 1 by `judge` in `mode` (see docs/judging.md).

    Each row also has the judge's `reply`, and the answer that it `committed` to.
    """
    require_columns(answers, "response")
    answered_rows = answers[answers["response"].notna()]
    judgements = Judge(judge, settings or JudgeSettings()).score_answers(
        _to_judge_rows(answered_rows, grader),
        lambda index: format_location(int(answered_rows.index[index])),
        mode,
        rubric or Rubric(),
    )
    columns = pd.DataFrame(map(vars, judgements), answered_rows.index, ["score", "reply", "committed"])
    return answers.filter(LABEL_COLUMNS).join(columns.astype({"score": float}))


def solve_tasks(
    tasks: pd.DataFrame,
    judge: Responder,
    grader: str | None = None,
    samples: Annotated[int, Field(ge=1)] = DEFAULT_SAMPLE_COUNT,
    settings: JudgeSettings | None = None,
) -> pd.DataFrame:
    """Return a score table of `samples` attempts by `judge` at each of `tasks`, graded by `grader`."""
    require_columns(tasks, "item")
    solver = Judge(judge, settings or JudgeSettings())
    attempts = sample_graded_attempts(_to_judge_rows(tasks, grader), "item", format_location, solver, samples)
    return attempts.filter([*LABEL_COLUMNS, "score", "outcome", "response"])


def _to_judge_rows(table: pd.DataFrame, grader: str | None) -> Sequence[Row]:
    return to_records(table.assign(kind=grader) if grader else table)
