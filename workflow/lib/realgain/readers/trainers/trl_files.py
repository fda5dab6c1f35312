"""Read one of TRL's completions files, and the trainer state beside it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import PurePath
from typing import Any

import pyarrow

from realgain.errors import Refusal
from realgain.io import parquet
from realgain.io.source import Source
from realgain.readers.trainers.rollout_batches import convert_records, flatten_prompt

REQUIRED_COLUMNS = ("prompt", "completion")
STATE_FILE_NAME = "trainer_state.json"


@dataclass
class Completions:
    """The columns of one completions file."""

    source: Source
    table: Any

    @classmethod
    def from_source(cls, source: Source, *, with_responses: bool = True) -> Completions:
        """Return the content of `source`. The column `completion` is read only `with_responses`."""
        with parquet.open_parquet(source) as reader:
            for name in REQUIRED_COLUMNS:
                if name not in reader.columns:
                    raise Refusal(f"{source.name}: the column '{name}' is missing")
            if len(set(reader.columns)) < len(reader.columns):
                raise Refusal(f"{source.name}: two columns have the same name")
            return cls(
                source,
                reader.read_columns([c for c in reader.columns if with_responses or c != "completion"]),
            )

    @cached_property
    def prompts(self) -> list[str]:
        """Each row's prompt as text."""
        prompts: list[str] = []
        for value, group in groupby(self.get_values("prompt")):
            numbered_values = [(len(prompts) + 1, value)]
            [(_, prompt)] = convert_records(self.source.name, "row", numbered_values, flatten_prompt)
            prompts += [prompt] * len(list(group))
        return prompts

    @property
    def float_columns(self) -> list[str]:
        """The columns that may be reward functions."""
        fields = (field for field in self.table.schema if pyarrow.types.is_floating(field.type))
        return [field.name for field in fields if field.name not in ("step", "advantage")]

    def get_values(self, name: str) -> list[Any]:
        """Return the values of the column `name`; all None if it is absent."""
        if name not in self.table.column_names:
            return [None] * len(self.table)
        column = self.table[name]
        try:
            values: list[Any] = column.to_pylist()
            return [_decode_json(v, column.type) for v in values] if "json" in str(column.type) else values
        except (ValueError, OverflowError, RecursionError) as error:
            raise Refusal(f"{self.source.name}: the column '{name}' is malformed: {error}") from None


def read_history(run_directory: PurePath, sources: Sequence[Source]) -> list[dict[str, Any]]:
    """Return the log of the latest trainer state among `sources` in `run_directory` or its checkpoints."""

    def get_sort_key(source: Source) -> tuple[bool, int, str]:
        name = source.path.parent.name
        return source.path.parent == run_directory, len(name), name

    states = [
        source
        for source in sources
        if source.path.name == STATE_FILE_NAME and run_directory in source.path.parents[:2]
    ]
    for source in sorted(states, key=get_sort_key, reverse=True):
        try:
            history = source.fields.get("log_history")
        except Refusal:
            # The latest checkpoint may be incomplete.
            continue
        if isinstance(history, list):
            return [entry for entry in history if isinstance(entry, dict)]
    return []


def _decode_json(value: Any, arrow_type: Any) -> Any:
    """`datasets` stores a value whose type varies between rows or messages as JSON text."""
    if value is None:
        return None
    if isinstance(arrow_type, pyarrow.JsonType):
        return json.loads(value)
    if pyarrow.types.is_struct(arrow_type):
        return {field.name: _decode_json(value[field.name], field.type) for field in arrow_type}
    if isinstance(value, list) and hasattr(arrow_type, "value_type"):
        return [_decode_json(element, arrow_type.value_type) for element in value]
    return value
