"""Record which tables a measure compares, so that the viewer lists the very rows that it counted."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from realgain.comparison.result import Comparison
from realgain.scores.table import ScoreTable


@dataclass(frozen=True)
class ComparisonRecord:
    """A `comparison`, which was computed from `column` of `table`."""

    table: ScoreTable
    column: str
    comparison: Comparison


_records: ContextVar[list[ComparisonRecord] | None] = ContextVar("comparison_records", default=None)


@contextmanager
def record_comparisons() -> Iterator[list[ComparisonRecord]]:
    """Yield a list that receives a record from each call of `compare_versions` inside the block."""
    records: list[ComparisonRecord] = []
    with _records.set(records):
        yield records


def add_record(table: ScoreTable, column: str, comparison: Comparison) -> None:
    """Record `comparison` of `column` of `table`, if this runs inside `record_comparisons`."""
    if (records := _records.get()) is not None:
        # The caller may go on to assign to its table's columns.
        records.append(ComparisonRecord(ScoreTable(table.copy(deep=False)), column, comparison))
