"""Drop the rows of units and of totals that a spreadsheet of prompts or answers has around its data."""

import re
from collections.abc import Mapping

import pandas as pd

from realgain.io.columns import TOTAL_ROW_PATTERN, UNIT_PATTERN
from realgain.utils.formatting import format_list

NUMBER_PATTERN = re.compile(r"[-+$]?[\d.,]*\d\s*%?")
TEXT_ROLES = ["prompt", "question", "response"]


def drop_unit_and_total_rows(name: str, rows: pd.DataFrame, id_role: str) -> tuple[pd.DataFrame, str | None]:
    """Return `rows` without a first row of units and closing rows of totals, and a note if there were any.

    The note calls the table `name`. The column `id_role`, if present, identifies a row.
    """
    # Only ids or prompts tell such rows from data: a response may be empty, or be the word "total".
    has_responses = "response" in rows
    if id_role not in rows and (has_responses or rows.columns.intersection(TEXT_ROLES).empty):
        return rows, None
    start, stop = 0, len(rows)
    while stop and _is_total_row(_get_filled_cells(rows, stop - 1), id_role, has_responses):
        stop -= 1
    if stop > 1 and all(map(UNIT_PATTERN.fullmatch, _get_filled_cells(rows, 0).values())):
        start = 1
    if not stop or not (numbers := [*rows.index[:start], *rows.index[stop:]]):
        return rows, None
    location = f"{rows.index.name or 'row'} {format_list(numbers, 5)}"
    return rows.iloc[start:stop].copy(), f"In {name}, rows of units or totals are left out: {location}."


def _get_filled_cells(rows: pd.DataFrame, index: int) -> dict[str, str]:
    texts = {str(role): str(cell).strip() for role, cell in rows.iloc[index].dropna().items()}
    return {role: text for role, text in texts.items() if text}


def _is_total_row(cells: Mapping[str, str], id_role: str, has_responses: bool) -> bool:
    """A total has a label where its id or else its text would be, and otherwise only numbers."""
    label_role = next((role for role in (id_role, *TEXT_ROLES) if role in cells), None)
    if not all(NUMBER_PATTERN.fullmatch(text) for role, text in cells.items() if role != label_role):
        return False
    # The label may be in a column that is not read. An empty response, however, is an answer.
    return re.fullmatch(TOTAL_ROW_PATTERN, cells[label_role]) is not None if label_role else not has_responses
