"""Recognise a rollout table by its header. This module imports pyarrow only for a likely Parquet file."""

import io
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from realgain.errors import Refusal
from realgain.io.columns import ColumnSchema, normalise_column_name
from realgain.io.csv_rules import CsvDocument
from realgain.io.source import PARQUET_SIGNATURE, Source
from realgain.readers.trainers.rollout_log import read_first_record
from realgain.scores.schemas import ITEM_ALIASES

REQUIRED_ROLES = ("step", "prompt", "response", "score")
OPTIONAL_ROLES = ("split", "run", "reference", "truth", "truncated", "task")
COLUMN_ALIASES = {
    "step": "global_step train_step iteration",
    "prompt": "input question query",
    "response": "completion output generation",
    "score": "reward total_reward",
    "run": "run_id run_name experiment_name",
    "reference": "ground_truth gts gold target",
    "task": "data_source env",
}
TEXT_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv", ".txt")
MAX_FOOTER_BYTES = 4 << 20


def has_item_column(header: Sequence[str], overrides: Mapping[str, str]) -> bool:
    """Return whether a table with `header` is a score table, under the user's column names `overrides`."""
    item_overrides = {role: name for role, name in overrides.items() if role in ITEM_ALIASES}
    header = [name for name in header if name not in overrides.values() or name in item_overrides.values()]
    try:
        return "item" in ColumnSchema(list(ITEM_ALIASES), (), ITEM_ALIASES, item_overrides).resolve_columns(
            header
        )
    except Refusal:
        # Several columns could be the item, unless the user's own name is the cause.
        return not item_overrides


def list_missing_roles(header: Sequence[str], overrides: Mapping[str, str]) -> list[str]:
    """Return the REQUIRED_ROLES for which `header` has neither a usual name nor the one in `overrides`."""
    names = set(map(normalise_column_name, header))
    return [role for role in REQUIRED_ROLES if names.isdisjoint(_list_names(role, overrides))]


def read_header(source: Source, overrides: Mapping[str, str]) -> list[str]:
    """Return the column names of `source`; empty if it is unreadable or plainly has no step and response."""
    suffix = source.path.suffix.lower()
    with suppress(Refusal):
        if suffix == ".parquet":
            return _read_parquet_header(source, overrides)
        if suffix not in TEXT_SUFFIXES:
            return []
        if source.is_json:
            return list(read_first_record(source)) if source.is_json_lines else []
        text = source.head_bytes.decode(json.detect_encoding(source.head_bytes), "replace")
        if _mentions_roles(text, overrides):
            roles = ("step", "response")
            aliases = {role: COLUMN_ALIASES[role] for role in roles}
            schema = ColumnSchema(roles, roles, aliases, {r: n for r, n in overrides.items() if r in roles})
            return CsvDocument.from_text(source.name, text, schema).header
    return []


def _list_names(role: str, overrides: Mapping[str, str]) -> list[str]:
    names = [role, *COLUMN_ALIASES[role].split(), *filter(None, [overrides.get(role)])]
    return list(map(normalise_column_name, names))


def _mentions_roles(text: str, overrides: Mapping[str, str]) -> bool:
    text = re.sub(r"[\W_]+", "", text.lower())
    return all(any(name in text for name in _list_names(role, overrides)) for role in ("step", "response"))


def _read_parquet_header(source: Source, overrides: Mapping[str, str]) -> list[str]:
    """The footer holds the column names as plain text, near its start."""
    with source.open() as stream:
        file = stream if stream.seekable() else io.BytesIO(source.read_bytes())
        size = file.seek(0, io.SEEK_END)
        file.seek(max(0, size - 8))
        trailer = file.read(8)
        file.seek(max(0, size - 8 - int.from_bytes(trailer[:4], "little")))
        footer = file.read(MAX_FOOTER_BYTES)
    if not trailer.endswith(PARQUET_SIGNATURE) or not _mentions_roles(
        footer.decode(errors="replace"), overrides
    ):
        return []
    from realgain.io import parquet

    return parquet.list_columns(source)
