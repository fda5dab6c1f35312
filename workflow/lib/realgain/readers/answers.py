"""Read files of answers to grade, in any table format."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from realgain.errors import Refusal, RowLocator
from realgain.io.columns import ColumnSchema
from realgain.io.source import list_sources
from realgain.readers.dataframes import read_frame, select_columns_by_role
from realgain.readers.spreadsheet_rows import drop_unit_and_total_rows
from realgain.scores.rows import make_row_locator

# The columns that a grader may use.
ANSWER_FIELDS = (
    "response",
    "reference",
    "scale",
    "choices",
    "prompt",
    "entry_point",
    "solution",
    "finish_reason",
)
VERBATIM_COLUMNS = ("response", "prompt", "solution")
COLUMN_ALIASES = {
    "id": "item task_id question_id",
    "response": "completion generation output prediction",
    "reference": "target gold ground_truth test",
    "solution": "canonical_solution",
}


def read_answers(
    answers: pd.DataFrame | str | Path, columns: Mapping[str, str], required: Sequence[str] = ("response",)
) -> tuple[list[dict[Any, Any]], RowLocator]:
    """Return the rows of `answers`, each with a text `id`, and a function from a row's index to its location.

    `columns` overrides column names, and the `required` roles must be present.
    """
    roles = ("id", "kind", *ANSWER_FIELDS, "truncated", "further_tests", "further_inputs", "question")
    schema = ColumnSchema(roles, required, COLUMN_ALIASES, columns, verbatim=VERBATIM_COLUMNS)
    if isinstance(answers, pd.DataFrame):
        name, frame = "answers", select_columns_by_role("answers", answers, schema)[0]
    elif len(files := list_sources(Path(answers))) != 1:
        raise Refusal(f"{answers} holds {len(files)} data files; give one file of answers")
    else:
        name, frame = files[0].name, read_frame(files[0], schema)[0]
    if frame.empty:
        raise Refusal(f"{name}: no rows")
    frame, note = drop_unit_and_total_rows(name, frame, "id")
    if note:
        logging.getLogger(__name__).warning(note)

    header = list(frame)
    rows = [
        dict(zip(header, row, strict=True))
        for row in frame.astype(object).where(frame.notna(), None).to_numpy()
    ]
    for number, row in enumerate(rows, 1):
        row["id"] = str(number if row.get("id") in (None, "") else row["id"])
    return rows, make_row_locator(name, frame)
