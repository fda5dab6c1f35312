"""Read the columns of a schema from a table in any format: CSV, TSV, xlsx, JSON Lines, JSON or Parquet."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from realgain.errors import Refusal
from realgain.io import delimited, parquet, workbook
from realgain.io.columns import TOTAL_ROW_PATTERN, ColumnSchema, normalise_column_name
from realgain.io.source import Source, make_file_source
from realgain.scores.parsing import parse_labels, parse_numbers
from realgain.scores.rows import make_row_locator
from realgain.utils.chat import decode_prompt

# The columns by role, indexed by location in the file; and the file's column name by role.
FrameWithSourceNames = tuple[pd.DataFrame, dict[str, str]]
# Printing or hashing a cell recurses into it.
MAX_DEPTH = 100
CONVERSATION_ROLES = ("prompt", "question")


def read_frame(
    source: Source, schema: ColumnSchema, conversation_roles: Sequence[str] = CONVERSATION_ROLES
) -> FrameWithSourceNames:
    """Return the columns of `schema` in `source`, with the chat messages in `conversation_roles` decoded."""
    rows, column_names = _read_any_format(source, schema)
    for role in rows.columns.intersection(list(conversation_roles)):
        rows[role] = decode_conversations(rows[role])
    return rows, column_names


def decode_conversations(cells: pd.Series) -> pd.Series:
    """Return `cells` with each list of chat messages decoded, which CSV and xlsx hold as text."""

    def decode_cell(cell: object) -> object:
        # A malformed prompt is no error for a command that never calls a model.
        with suppress(Refusal):
            return decode_prompt(cell)
        return cell

    is_text = isinstance(cells.dtype, pd.StringDtype)
    return cells if is_text and not cells.str.lstrip().str.startswith("[").any() else cells.map(decode_cell)


def read_named_frame(
    table: pd.DataFrame | str | Path,
    schema: ColumnSchema,
    conversation_roles: Sequence[str] = CONVERSATION_ROLES,
) -> tuple[str, pd.DataFrame]:
    """Return the name of `table` for messages, and its columns of `schema`, which must have a row.

    A file's `conversation_roles` are decoded as in `read_frame`.
    """
    if isinstance(table, pd.DataFrame):
        name, (rows, _) = "the table", select_columns_by_role("the table", table, schema)
    else:
        name, (rows, _) = str(table), read_frame(make_file_source(Path(table)), schema, conversation_roles)
    if rows.empty:
        raise Refusal(f"{name}: no rows")
    return name, rows


def read_typed_frame(table: pd.DataFrame | str | Path, schema: ColumnSchema) -> tuple[str, pd.DataFrame]:
    """Return the name and rows of `table`, with the roles of `schema` as floats or categoricals."""
    name, rows = read_named_frame(table, schema)
    first_cell, second_cell, *_ = rows.iloc[-1][list(schema.required)]
    if len(rows) > 1 and second_cell == "" and re.fullmatch(TOTAL_ROW_PATTERN, str(first_cell)):
        rows = rows.iloc[:-1]

    locate_row = make_row_locator(name, rows)
    for role in rows:
        if role in schema.numeric:
            rows[role] = parse_numbers(rows[role], locate_row)
            continue
        codes, labels = parse_labels(rows[role])
        if "" in labels and role in schema.required:
            raise Refusal(f"{locate_row(int((codes == labels.get_loc('')).argmax()))}: the {role} is empty")
        rows[role] = pd.Categorical.from_codes(codes, labels)
    return name, rows


def select_columns_by_role(name: str, frame: pd.DataFrame, schema: ColumnSchema) -> FrameWithSourceNames:
    """Return the columns of `schema` in `frame`, renamed to their roles. Messages call the frame `name`."""
    header = list(map(str, frame.columns))
    index_by_role = _resolve_columns(name, header, schema)
    rows = frame.iloc[:, list(index_by_role.values())].set_axis(list(index_by_role), axis=1)
    return rows, {role: header[index] for role, index in index_by_role.items()}


def number_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """Return `frame` indexed by row number, from 1."""
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))


def _read_any_format(source: Source, schema: ColumnSchema) -> FrameWithSourceNames:
    if workbook.is_workbook(source):
        return workbook.read_workbook(source, schema)
    if parquet.is_parquet(source):
        with parquet.open_parquet(source) as reader:
            indices = _resolve_columns(source.name, reader.columns, schema).values()
            table = reader.read_columns([reader.columns[index] for index in indices])
            frame = table.replace_schema_metadata().to_pandas()
        return select_columns_by_role(source.name, number_rows(frame), schema)
    if source.is_json:
        return select_columns_by_role(source.name, _read_json_frame(source, schema), schema)
    return delimited.read_delimited(source, schema)


def _read_json_frame(source: Source, schema: ColumnSchema) -> pd.DataFrame:
    """Keep only the keys that `schema` can match, since a record may also hold a long transcript."""
    accepted_names = schema.accepted_names
    is_accepted: dict[str, bool] = {}
    numbers, rows = [], []
    for number, record in source.read_records():
        if not record.keys() <= is_accepted.keys():
            is_accepted.update({key: normalise_column_name(key) in accepted_names for key in record})
        numbers.append(number)
        rows.append({key: value for key, value in record.items() if is_accepted[key]})
    if not rows:
        raise Refusal(f"{source.name}: the file is empty")
    # With all keys, so that an error can list those that were dropped.
    _resolve_columns(source.name, sorted(is_accepted), schema)
    frame = pd.DataFrame(rows, pd.Index(numbers, name=source.record_unit), dtype=object)
    for _, cells in frame.items():
        if pd.api.types.infer_dtype(cells).startswith("mixed") and _exceeds_max_depth(list(cells)):
            index = next(index for index, cell in enumerate(cells) if _exceeds_max_depth([cell]))
            location = make_row_locator(source.name, frame)(index)
            raise Refusal(f"{location}: nested past the limit of {MAX_DEPTH} levels")
    return frame


def _exceeds_max_depth(values: list[Any]) -> bool:
    for _ in range(MAX_DEPTH):
        containers = (value for value in values if isinstance(value, dict | list))
        children = (value.values() if isinstance(value, dict) else value for value in containers)
        values = list(chain.from_iterable(children))
    return any(isinstance(value, dict | list) for value in values)


def _resolve_columns(name: str, header: Sequence[str], schema: ColumnSchema) -> dict[str, int]:
    try:
        return schema.resolve_columns(header)
    except Refusal as error:
        raise Refusal(f"{name}: {error}") from None
