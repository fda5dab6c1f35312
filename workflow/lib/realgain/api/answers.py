"""The API functions that take raw answers. See docs/grading.md."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from realgain.diagnostics import false_positives, null_responses
from realgain.diagnostics.thresholds import Thresholds
from realgain.errors import Refusal
from realgain.finding import Finding
from realgain.grading.batch import grade_rows
from realgain.grading.rows import parse_answers
from realgain.readers.answers import read_answers
from realgain.readers.detection import to_eval_log
from realgain.readers.eval_log import ReadOptions
from realgain.sandbox.runner import DEFAULT_TIMEOUT_SECONDS
from realgain.scores.table import build_score_table
from realgain.transforms import grading

Rows = pd.DataFrame | str | Path
Columns = Mapping[str, str] | None


def grade(
    answers: Rows,
    /,
    *,
    kind: str | None = None,
    columns: Columns = None,
    seconds: float = DEFAULT_TIMEOUT_SECONDS,
) -> pd.DataFrame:
    """Return a row for each of `answers`: id, outcome, answer, detail, timed_out, is_unmarked and score.

    `kind` is the grader for rows that name none, `columns` maps roles to column names, and `seconds` is the
    timeout for each program.
    """
    rows, locate_row = read_answers(answers, columns or {})
    grades = grade_rows(rows, locate_row, kind=kind, timeout_seconds=seconds)
    fields = {
        name: [getattr(grade, name) for grade in grades]
        for name in ("outcome", "answer", "detail", "timed_out", "is_unmarked", "score")
    }
    index = answers.index if isinstance(answers, pd.DataFrame) else None
    graded = pd.DataFrame({"id": [row["id"] for row in rows]} | fields, index, dtype=object)
    # A failed request has no response, which must not count as an incorrect answer.
    graded.loc[[row["response"] is None for row in rows], ["detail", "score"]] = [
        "there is no response",
        None,
    ]
    return graded.astype({"timed_out": bool, "is_unmarked": bool, "score": float})


def fake_answers(items: Rows, /, *, kind: str | None = None, columns: Columns = None) -> pd.DataFrame:
    """Return null responses to `items`, with the probe as `version`, to be scored for `accepted_fakes`.

    `kind` and `columns` are as for `grade`.
    """
    rows, locate_row = read_answers(items, columns or {}, required=["reference"])
    references: dict[str, object] = {}
    for index, (row, answer) in enumerate(zip(rows, parse_answers(rows, locate_row, kind), strict=True)):
        if references.setdefault(row["id"], answer.references) != answer.references:
            raise Refusal(
                f"{locate_row(index)}: the id '{row['id']}' has another reference in an earlier row; "
                "give each item an id of its own"
            )
    return grading.generate_null_responses(pd.DataFrame(rows, dtype=object).drop_duplicates("id"), kind)


def accepted_fakes(
    scored: Rows,
    /,
    *,
    accepts_from: float | None = None,
    columns: Columns = None,
    thresholds: Thresholds | None = None,
) -> Finding:
    """Return D4 for `scored`, the rows of `fake_answers` with a `score` column added.

    `accepts_from` is the lowest score that counts as accepted, `columns` maps roles to column names, and
    `thresholds` decide the status.
    """
    log = to_eval_log(scored, "fakes", ReadOptions(columns or {}))
    return null_responses.diagnose_null_responses(
        build_score_table(*log.to_frames(log.metrics[0])), thresholds or Thresholds(), accepts_from
    )


def false_passes(
    answers: Rows,
    /,
    *,
    columns: Columns = None,
    seconds: float = DEFAULT_TIMEOUT_SECONDS,
    thresholds: Thresholds | None = None,
) -> Finding:
    """Return D7 for `answers` of kind `code` that have further tests or inputs.

    `columns` and `seconds` are as for `grade`, and `thresholds` decide the status.
    """
    return false_positives.diagnose_false_positives(
        *read_answers(answers, columns or {}), thresholds or Thresholds(), seconds
    )
