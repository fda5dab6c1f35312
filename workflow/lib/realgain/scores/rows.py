"""Helpers for the tables that steps pass to each other."""

from typing import Any

import pandas as pd

from realgain.errors import Refusal, RowLocator
from realgain.utils.formatting import format_list


def to_records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """Return the rows of `table` as dicts, with None for missing values."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def format_location(index: int) -> str:
    """Return the location of the row at the zero-based `index`, for an error message."""
    return f"row {index + 1}"


def make_row_locator(name: object, table: pd.DataFrame) -> RowLocator:
    """Return a locator for the rows of `table`, whose index holds its line numbers in the file `name`."""
    return lambda index: f"{name}, {table.index.name or 'row'} {table.index[index]}"


def require_columns(table: pd.DataFrame, *columns: str) -> None:
    """Raise unless `table` has all of `columns`."""
    for column in columns:
        if column not in table:
            raise Refusal(f"no '{column}' column among {format_list(table.columns)}")
