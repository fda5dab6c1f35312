"""Build the viewer's tables from the comparisons that measures recorded."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from realgain.comparison.recording import ComparisonRecord
from realgain.finding import Finding
from realgain.scores.schemas import NUMERIC_COLUMNS
from realgain.scores.table import is_lower_better
from realgain.viewer.collection import GraderColumn, ViewSpec, build_response_table
from realgain.viewer_data import ResponseTable

# The details by which a finding is matched to its comparison.
MATCHED_DETAILS = ("n_items", "start", "end", "gained", "lost")


def find_record(finding: Finding, records: Iterable[ComparisonRecord]) -> ComparisonRecord | None:
    """Return the first of `records` whose comparison `finding` reports, or None."""
    details = [finding.details.get(name) for name in MATCHED_DETAILS]
    return next(
        (
            record
            for record in records
            if [getattr(record.comparison, name) for name in MATCHED_DETAILS] == details
        ),
        None,
    )


def build_measure_tables(
    records: Mapping[str, ComparisonRecord], inputs: Mapping[str, str]
) -> list[ResponseTable]:
    """Return tables without text, with a view for each of `records`, which are by measure.

    Measures share a table if they compared equal rows and have equal `inputs`.
    """
    groups: dict[object, dict[str, ComparisonRecord]] = defaultdict(dict)
    for name, record in records.items():
        content = pd.util.hash_pandas_object(record.table).to_numpy().tobytes()
        groups[inputs[name], content, record.comparison.lower_is_better][name] = record
    return list(map(_build_group_table, groups.values()))


def _build_group_table(records: Mapping[str, ComparisonRecord]) -> ResponseTable:
    table = next(iter(records.values())).table
    directions = {record.column: record.comparison.lower_is_better for record in records.values()}
    graders = [
        GraderColumn(column, table[column], directions.get(column, is_lower_better(table, column)))
        for column in NUMERIC_COLUMNS
        if column == "score" or table[column].notna().any()
    ]
    specs = []
    for name, record in records.items():
        start, end = (side.version for side in record.comparison.coverage)
        specs.append(ViewSpec(name, name, start, end, NUMERIC_COLUMNS.index(record.column)))
    return build_response_table(table, graders, specs)
