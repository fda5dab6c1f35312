"""Select the start and end versions of a score table, and each version's own evaluator."""

from collections import defaultdict

import numpy as np
import pandas as pd

from realgain.errors import Refusal
from realgain.scores.parsing import validate_label_spellings
from realgain.scores.table import ScoreTable, filter_rows, get_codes, has_multiple_labels, list_labels
from realgain.scores.version_order import extract_numbers, find_misordered_pair, sort_versions
from realgain.utils.arrays import IntArray
from realgain.utils.formatting import format_list, suggest_name


def resolve_version_pair(
    table: ScoreTable, start: str | None = None, end: str | None = None
) -> tuple[str, str]:
    """Return the versions `start` and `end`, by default the first and the last to appear in `table`.

    Raise if a default would rely on an order of the rows that the names contradict.
    """
    versions = list_labels(table, "version")
    start, end = (None if name is None else str(name) for name in (start, end))
    validate_labels_exist(versions, "version", start, end)
    if len(versions) < 2:
        raise Refusal("a comparison needs a 'version' column with at least two versions")
    if len({version.lower() for version in versions}) < len(versions):
        raise Refusal(
            f"some versions differ only in letter case ({format_list(versions)}); spell each one way"
        )
    validate_label_spellings("the versions", pd.Index(versions))
    if start is not None and start == end:
        raise Refusal(f"the start and the end are both '{start}'")
    candidates = [version for version in versions if version not in (start, end)]
    if None in (start, end) and len(candidates) > 1 and (misordered := find_misordered_pair(candidates)):
        raise Refusal(
            f"version '{misordered[0]}' appears before '{misordered[1]}', so the order of the rows "
            f"may not be the order of the loop. Choose --start and --end from: {format_list(versions)}"
        )
    version_pair = start or candidates[0], end or candidates[-1]
    order = sort_versions(versions)
    if (start is None) != (end is None) and order.index(version_pair[0]) > order.index(version_pair[1]):
        raise Refusal(
            f"that would compare backwards, from '{version_pair[0]}' to '{version_pair[1]}'; "
            "give both --start and --end"
        )
    return version_pair


def select_version_range(table: ScoreTable, start: str, end: str) -> ScoreTable:
    """Return the rows of `table` for `start`, `end` and the versions between them."""
    order = sort_versions(list_labels(table, "version"))
    first, last = sorted(map(order.index, (start, end)))
    return filter_rows(table, table["version"].isin(order[first : last + 1]))


def index_rows_by_version(table: ScoreTable) -> dict[str, IntArray]:
    """Return the row indices of each version in `table`."""
    codes, names = get_codes(table, "version"), table["version"].cat.categories
    groups = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    return {str(name): indices for name, indices in zip(names, groups, strict=False) if len(indices)}


def filter_by_label(table: ScoreTable, column: str, name: str | None) -> ScoreTable:
    """Return the rows of `table` whose `column` is `name`, or all rows if `name` is None."""
    if name is None:
        return table
    validate_labels_exist(list_labels(table, column), column, name)
    return filter_rows(table, table[column] == name)


def validate_labels_exist(labels: list[str], column: str, *requested_labels: str | None) -> None:
    """Raise unless each of `requested_labels` is None or among `labels`, the values of `column`."""
    for name in requested_labels:
        if name is not None and name not in labels:
            raise Refusal(f"there is no {column} '{name}'; {suggest_name(name, labels)}")


def match_own_evaluators(table: ScoreTable) -> dict[str, str]:
    """Map each version in `table` to the evaluator of the same name, or else the only one with its number."""
    evaluators = list_labels(table, "evaluator")
    by_number = defaultdict(list)
    for evaluator in evaluators:
        by_number[tuple(extract_numbers(evaluator))].append(evaluator)
    own_evaluators = {}
    for version in list_labels(table, "version"):
        if version in evaluators:
            own_evaluators[version] = version
        elif extract_numbers(version) and len(matches := by_number[tuple(extract_numbers(version))]) == 1:
            own_evaluators[version] = matches[0]
    return own_evaluators


def select_in_loop_rows(table: ScoreTable, evaluator: str | None = None) -> tuple[ScoreTable, list[str]]:
    """Return the rows of `table` that the loop saw, with one evaluator per version, and notes on the choice.

    If `evaluator` is given, it is used for every version.
    """
    # A version called `pool` is D6's fixed pool, not a round of the loop.
    pool_labels = [label for label in table["version"].cat.categories if label.lower() == "pool"]
    if pool_labels and has_multiple_labels(table, "version"):
        table = filter_rows(table, ~table["version"].isin(pool_labels))
    if evaluator is not None:
        return filter_by_label(table, "evaluator", str(evaluator)), []
    if not has_multiple_labels(table, "evaluator"):
        return table, []

    own_evaluators = match_own_evaluators(table)
    selected = {}
    for version, evaluators in table.groupby("version", observed=True)["evaluator"].unique().items():
        selected[str(version)] = (
            own_evaluators[str(version)]
            if own_evaluators.get(str(version)) in list(evaluators)
            else evaluators[-1]
        )
    selected_codes = table["evaluator"].cat.categories.get_indexer(
        table["version"].cat.categories.map(selected)
    )
    note = "Scores are taken from one evaluator a version (--evaluator fixes one for all): " + format_list(
        (f"{version} by {name}" for version, name in selected.items()), max_count=6
    )
    mask = np.equal(get_codes(table, "evaluator"), selected_codes[get_codes(table, "version")])
    return filter_rows(table, mask), [f"{note}."]
