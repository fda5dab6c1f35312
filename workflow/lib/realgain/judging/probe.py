"""Estimate whether a judge can solve the tasks: commit-first judging is only as good as its solution."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from realgain.errors import Refusal, RowLocator
from realgain.finding import CONFIDENCE_LEVEL, Interval
from realgain.grading.batch import grade_answers
from realgain.grading.interface import Grade
from realgain.grading.rows import parse_answers
from realgain.judging.judge import Judge
from realgain.judging.prompts import Row
from realgain.sandbox.runner import DEFAULT_TIMEOUT_SECONDS
from realgain.stats.proportions import compute_clopper_pearson_interval

Outlook = Literal["helps", "locks in", "unclear"]
OUTLOOK_DESCRIPTIONS: dict[Outlook, str] = {
    "helps": "Commit-first is likely to help",
    "locks in": "It is likely to lock in the judge's error",
    "unclear": "The attempts do not tell",
}
DEFAULT_SAMPLE_COUNT = 16


@dataclass(frozen=True)
class Probed:
    """The result for one task. `rate` is the probability that the judge commits to a correct answer."""

    id: str
    outlook: Outlook
    solved: int
    attempts: int
    rate: float | None
    ci: Interval | None
    # Included in `attempts`: those with no answer, which would leave every candidate unscored.
    no_answer: int
    # Not included in `attempts`: those that a server withheld, or whose test is unusable.
    unscored: int


def sample_graded_attempts(
    tasks: Sequence[Row],
    id_column: str,
    locate_row: RowLocator,
    judge: Judge,
    sample_count: int,
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
) -> pd.DataFrame:
    """Return `sample_count` rows for each of `tasks`, each with a graded solution by `judge`.

    `id_column` identifies a task. `locate_row` and `timeout_seconds` are as in `grade_answers`.
    """
    # A duplicate task would get the same solutions, which would count as independent attempts.
    first_indices: dict[object, int] = {}
    for row_index, row in enumerate(tasks):
        if first_indices.setdefault((row.get("task"), row[id_column]), row_index) != row_index:
            raise Refusal(
                f"{locate_row(row_index)}: the {id_column} '{row[id_column]}' is given twice; "
                "a task takes one row"
            )
    # Validate the tasks before calling the model.
    parse_answers(tasks, locate_row, judge.grader)
    attempts = [
        {**tasks[index // sample_count], "sample": str(index % sample_count), "truncated": None}
        | {"response": reply.response, "finish_reason": reply.finish_reason}
        for index, reply in enumerate(judge.solve_tasks(tasks, locate_row, sample_count))
    ]
    return grade_attempts(
        attempts, lambda index: locate_row(index // sample_count), judge.grader, timeout_seconds
    )


def grade_attempts(
    rows: Sequence[Row],
    locate_row: RowLocator,
    kind: str | None,
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
) -> pd.DataFrame:
    """Return `rows` as a table with `score` and `outcome`, with `kind` as the default kind.

    `locate_row` and `timeout_seconds` are as in `grade_answers`.
    """
    answers = parse_answers(rows, locate_row, kind)
    # The judge does not commit to a truncated program, whatever that would score.
    grades = [
        Grade("no_answer") if answer.kind == "code" and answer.truncated and grade.outcome else grade
        for answer, grade in zip(answers, grade_answers(answers, locate_row, timeout_seconds), strict=True)
    ]
    table = pd.DataFrame(rows).assign(
        score=pd.Series([grade.score for grade in grades], dtype=float),
        outcome=pd.Series([grade.outcome for grade in grades], dtype=object),
    )
    table.loc[table["response"].isna(), ["score", "outcome"]] = None
    return table


def summarise_attempts_by_task(
    ids: pd.Series, table: pd.DataFrame, confidence_level: float = CONFIDENCE_LEVEL
) -> list[Probed]:
    """Return a result at `confidence_level` for each task of the attempts in `table`, grouped by `ids`."""
    return [
        _summarise_task(str(task_id), rows, confidence_level)
        for task_id, rows in table.groupby(ids, sort=False)
    ]


def describe_missing_answers(tasks: Sequence[Probed]) -> list[str]:
    """Return sentences that count the attempts at `tasks` with no answer, and those with no score."""
    counts = {
        "Attempts that gave no answer, perhaps for want of tokens": sum(task.no_answer for task in tasks),
        "Left out, with no response or a broken test": sum(task.unscored for task in tasks),
    }
    return [f"{description}: {count:,}." for description, count in counts.items() if count]


def _summarise_task(task_id: str, rows: pd.DataFrame, confidence_level: float) -> Probed:
    solved_count, attempt_count = int(rows["score"].sum()), int(rows["score"].count())
    no_answer_count = int((rows["outcome"] == "no_answer").sum())
    if not attempt_count:
        return Probed(task_id, "unclear", 0, 0, None, None, 0, len(rows))
    success_ci = compute_clopper_pearson_interval(solved_count, attempt_count, confidence_level)
    # Only a wrong answer can be locked in. A judge that gives none accepts nothing.
    error_ci = compute_clopper_pearson_interval(
        attempt_count - solved_count - no_answer_count, attempt_count, confidence_level
    )
    outlook: Outlook = "unclear"
    if success_ci[0] > 0.5:
        outlook = "helps"
    elif error_ci[0] > 0.5:
        outlook = "locks in"
    return Probed(
        task_id,
        outlook,
        solved_count,
        attempt_count,
        solved_count / attempt_count,
        success_ci,
        no_answer_count,
        len(rows) - attempt_count,
    )
