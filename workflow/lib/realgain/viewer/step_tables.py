"""Find a scored response's text, and its other grades, in the tables of an entry's steps.

A value is used only if all rows that match the response's labels agree on it. This module imports no array
library, since the `card` job runs it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from realgain.utils.files import Row, read_rows
from realgain.viewer.texts import MAX_REFERENCE_LENGTH, MAX_TEXT_LENGTH, convert_to_text

# `format` is a fair baseline's prompt format.
KEY_COLUMNS = ("version", "task", "item", "sample", "run", "evaluator", "format")
TEXT_COLUMNS = ("prompt", "question", "reference", "response", "answer", "extracted", "detail")
Labels = Mapping[str, str]


@dataclass
class StepTable:
    """The output at `path` of the step `name`, whose input steps are `inputs`."""

    name: str
    path: Path
    inputs: list[StepTable] = field(default_factory=list)
    # Whether it grades its input's `response` as it stands, and not a judge's reply about another response.
    grades_input: bool = False
    _indices: dict[tuple[str, ...], dict[tuple[str, ...], list[Row]]] = field(default_factory=dict)
    _upstream_by_version: dict[str | None, list[StepTable]] = field(default_factory=dict)

    @cached_property
    def rows(self) -> list[Row]:
        return [_select_fields(row) for row in read_rows(self.path)]

    @cached_property
    def columns(self) -> set[str]:
        """The columns that have a value in some row."""
        return set().union(*self.rows)

    @cached_property
    def upstream(self) -> list[StepTable]:
        """The steps before this one, nearest first."""
        queue = list(self.inputs)
        for table in queue:
            queue += [source for source in table.inputs if all(source is not other for other in queue)]
        return queue

    @cached_property
    def versions(self) -> set[str | None]:
        return {row.get("version") for row in self.rows}

    def may_have_version(self, version: str | None) -> bool:
        """Whether `find_rows` can match labels with `version`, which is None for labels that have none."""
        return version is None or "version" not in self.columns or version in self.versions

    def find_rows(self, labels: Labels) -> list[Row]:
        """Return the rows that have `labels`, in those columns that this table has. `item` must be one."""
        if "item" not in self.columns:
            return []
        columns = tuple(filter(self.columns.__contains__, labels))
        if columns not in self._indices:
            self._indices[columns] = defaultdict(list)
            for row in self.rows:
                self._indices[columns][tuple(row.get(name, "") for name in columns)].append(row)
        return self._indices[columns].get(tuple(map(labels.__getitem__, columns)), [])

    def find_responses(self, labels: Labels) -> list[tuple[str, list[Row]]]:
        """Return each step, up to this one, that has a response with `labels`, and its rows for it.

        The graded response comes first. Those after it were generated from it, as a judge's reply is.
        """
        own_rows, upstream = self.find_rows(labels), self._select_upstream(labels.get("version"))
        if (response := get_unique_value(own_rows, "response")) is not None:
            # The step that generated it has its prompt.
            labels = {**labels, "format": get_unique_value(own_rows, "format") or ""}
            sources = (row for table in upstream for row in table.find_rows(labels))
            return [(self.name, own_rows + [row for row in sources if row.get("response") == response])]
        if "response" in self.columns:
            return [(self.name, own_rows)] if own_rows else []
        matches: dict[str, tuple[str, list[Row]]] = {}
        for table in self.inputs if self.grades_input else reversed(upstream):
            rows = table.find_rows(labels) if {"version", "response"} <= table.columns else []
            if (response := get_unique_value(rows, "response")) is not None:
                matches.setdefault(response, (table.name, rows))
        return list(matches.values())

    def _select_upstream(self, version: str | None) -> list[StepTable]:
        """Each round has its own steps, so searching them all for each response would be quadratic."""
        if version not in self._upstream_by_version:
            tables = [table for table in self.upstream if table.may_have_version(version)]
            self._upstream_by_version[version] = tables
        return self._upstream_by_version[version]


def get_unique_value(rows: Iterable[Row], column: str) -> Any:
    """Return the value in `column` of those `rows` that have one, or None unless they all have the same."""
    values = {row[column] for row in rows if column in row}
    return values.pop() if len(values) == 1 else None


def _select_fields(row: Row) -> Row:
    """Return the labels, texts and numbers of `row` that are not missing, typed as in a score table."""
    fields: Row = {
        name: float(value)
        for name, value in row.items()
        if isinstance(value, int | float) and name not in (*KEY_COLUMNS, *TEXT_COLUMNS)
    }
    for name in KEY_COLUMNS:
        if label := (convert_to_text(row.get(name)) or "").strip():
            fields[name] = label
    for name in TEXT_COLUMNS:
        max_length = MAX_REFERENCE_LENGTH if name == "reference" else MAX_TEXT_LENGTH
        if (text := convert_to_text(row.get(name), max_length)) is not None:
            fields[name] = text
    return fields
