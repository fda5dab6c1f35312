"""Read answers to pair, and verdicts on pairs, from a step's output or a file in any table format."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from realgain.errors import Refusal
from realgain.io.columns import ColumnSchema
from realgain.io.source import make_file_source
from realgain.readers import answers, score_tables
from realgain.readers.dataframes import number_rows, read_frame, read_named_frame
from realgain.readers.eval_log import translate_field_errors
from realgain.readers.harnesses import alpaca_eval, mt_bench
from realgain.scores.rows import require_columns
from realgain.scores.table import LABEL_COLUMNS

SIDES = ("first", "second")
NUMERIC_ROLES = ("first_wins", "first_length", "second_length")
REQUIRED_ROLES = ("item", "first_version", "second_version")
VERDICT_ROLES = (*REQUIRED_ROLES, "verdict", *NUMERIC_ROLES, *SIDES)
COLUMN_ALIASES = {
    **{role: score_tables.COLUMN_ALIASES[role] for role in ("item", "task", "cluster", "run")},
    "first_version": "model_a version_a",
    "second_version": "model_b version_b",
    "first": "response_a answer_a",
    "second": "response_b answer_b",
    "first_length": "length_a",
    "second_length": "length_b",
    "verdict": "winner",
    "pair": "sample",
    "evaluator": "judge",
}


def read_answer_rows(source: pd.DataFrame | Path, columns: Mapping[str, str]) -> tuple[str, pd.DataFrame]:
    """Return the name and rows of the answers in `source`.

    A DataFrame keeps every column. A file keeps the standard ones, and those that `columns` names.
    """
    if isinstance(source, pd.DataFrame):
        return "answers", _validate_step_rows(source, ("version", "item", "response"))
    text_roles = tuple(dict.fromkeys(("response", "prompt", "question", "reference", *columns)))
    aliases = {role: names for role, names in score_tables.COLUMN_ALIASES.items() if role in LABEL_COLUMNS}
    schema = ColumnSchema(
        (*LABEL_COLUMNS, *(role for role in text_roles if role not in LABEL_COLUMNS)),
        ("version", "item", "response"),
        aliases | {"response": answers.COLUMN_ALIASES["response"]},
        columns,
        verbatim=answers.VERBATIM_COLUMNS,
    )
    return read_named_frame(source, schema)


def read_verdict_rows(source: pd.DataFrame | Path, columns: Mapping[str, str]) -> tuple[str, pd.DataFrame]:
    """Return the name and rows of the judgements in `source`. `columns` overrides a file's column names.

    The `response` of a `generate` step becomes the `verdict`.
    """
    if isinstance(source, pd.DataFrame):
        name, rows = "replies", _validate_step_rows(source, REQUIRED_ROLES)
        role_by_column = {"response": "verdict", "answered_by": "evaluator"}
        rows = rows.assign(
            **{role: rows[column] for column, role in role_by_column.items() if column in rows}
        )
    else:
        name, rows = str(source), _read_verdict_file(source, columns)
    if "verdict" not in rows and "first_wins" not in rows:
        raise Refusal(f"{name}: no 'verdict' or 'first_wins' column; name one under `columns`")
    return name, rows


def _read_verdict_file(path: Path, columns: Mapping[str, str]) -> pd.DataFrame:
    source = make_file_source(path)
    if alpaca_eval.is_annotations_file(source):
        with translate_field_errors(path, alpaca_eval.FORMAT):
            return alpaca_eval.read_annotation_verdicts(source)
    if mt_bench.is_pair_file(source):
        with translate_field_errors(path, mt_bench.PAIRWISE):
            return mt_bench.read_pair_verdicts(source)
    roles = (*VERDICT_ROLES, "task", "cluster", "run", "pair", "evaluator")
    schema = ColumnSchema(
        roles, REQUIRED_ROLES, COLUMN_ALIASES, columns, numeric=NUMERIC_ROLES, verbatim=SIDES
    )
    if (rows := read_frame(source, schema)[0]).empty:
        raise Refusal(f"{path}: no rows")
    return rows


def _validate_step_rows(rows: pd.DataFrame, required: Sequence[str]) -> pd.DataFrame:
    require_columns(rows, *required)
    return number_rows(rows)
