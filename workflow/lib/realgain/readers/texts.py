"""Read the texts of training or test items, from a step's output or from files in any table format."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from realgain.errors import Refusal
from realgain.io.columns import ColumnSchema
from realgain.io.source import list_sources
from realgain.readers.dataframes import number_rows, read_frame, select_columns_by_role
from realgain.readers.score_tables import COLUMN_ALIASES

Texts = pd.DataFrame | Path | list[Path]
# The keys of a chat message that hold metadata.
MESSAGE_METADATA_KEYS = ("role", "from", "type")


def read_texts(
    name: str, texts: Texts, text_columns: str | Sequence[str], label_columns: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Return each row of `texts` with its `text`, joined from `text_columns`, its `file` and its `number`.

    With `label_columns`, which overrides their names, `item` and `task` are read too. Messages use `name`.
    """
    column_names = [text_columns] if isinstance(text_columns, str) else text_columns
    text_roles = {f"text{index}": column for index, column in enumerate(column_names)}
    if not text_roles or not all(text_roles.values()):
        raise Refusal(f"{name}: name the column that holds the text")
    label_roles = () if label_columns is None else ("item", "task")
    aliases = {role: COLUMN_ALIASES[role] for role in label_roles}
    overrides = text_roles | dict(label_columns or {})
    schema = ColumnSchema((*text_roles, *label_roles), tuple(text_roles), aliases, overrides)
    if isinstance(texts, pd.DataFrame):
        frames = {name: select_columns_by_role(name, number_rows(texts), schema)[0]}
    else:
        paths = texts if isinstance(texts, list) else [texts]
        sources = [source for path in paths for source in list_sources(path)]
        frames = {source.name: read_frame(source, schema)[0] for source in sources}

    def join_text_columns(file_name: str, rows: pd.DataFrame) -> pd.DataFrame:
        columns = (_convert_to_text(rows[role]) for role in text_roles)
        return rows.filter(label_roles).assign(
            text=reduce(lambda left, right: left + " " + right, columns),
            file=f"{Path(file_name).name}, {rows.index.name}",
            number=rows.index,
        )

    text_frames = [join_text_columns(file_name, rows) for file_name, rows in frames.items()]
    if not any((rows["text"] != "").any() for rows in text_frames):
        raise Refusal(f"{name}: found no text in {', '.join(frames) or 'any data file'}")
    return pd.concat(text_frames, ignore_index=True)


def _convert_to_text(cells: pd.Series) -> pd.Series:
    if isinstance(cells.dtype, pd.StringDtype):
        return cells.fillna("")
    # JSON can hold a lone surrogate, which Arrow's strings cannot.
    texts = [" ".join(_iter_leaves(cell)).encode(errors="replace").decode() for cell in cells]
    return pd.Series(texts, cells.index, dtype="str")


def _iter_leaves(cell: object) -> Iterator[str]:
    if isinstance(cell, dict):
        cell = [value for key, value in cell.items() if key not in MESSAGE_METADATA_KEYS]
    if isinstance(cell, list | np.ndarray):
        for element in cell:
            yield from _iter_leaves(element)
    elif cell is not None and cell is not pd.NA and cell == cell:
        yield str(cell)
