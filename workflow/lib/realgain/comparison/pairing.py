"""Pair two versions item by item, and keep the items that only one has where they are random draws."""

import numpy as np

from realgain.comparison.paired_scores import PairedScores
from realgain.errors import Refusal
from realgain.scores.table import (
    ScoreTable,
    compact_codes,
    compute_cluster_codes,
    get_codes,
    get_values,
    get_weights,
    has_multiple_labels,
    is_fixed_benchmark,
    mark_rows,
)
from realgain.utils.arrays import BoolArray, FloatArray, IntArray
from realgain.utils.formatting import format_list

MAX_RUN_ITEM_CELLS = 100_000_000
# In each version. Fewer have no variance.
MIN_UNSHARED_ITEMS = 2


def mark_version_pair(table: ScoreTable, start: str, end: str) -> BoolArray:
    """Return whether each row of `table` belongs to `start` or to `end`."""
    return mark_rows(table, "version", start) | mark_rows(table, "version", end)


def mark_compared_items(table: ScoreTable, start: str, end: str, has_value: BoolArray) -> BoolArray:
    """Return, by unit, whether `start` and `end` are compared on it. `has_value` is by row of `table`.

    That takes a value in both versions; or in one, if the other has no row for the item but has other such
    items in its task, as when each step of training draws new prompts.
    """
    units = get_codes(table, "unit")
    unit_count = units.max(initial=0) + 1
    masks = [mark_rows(table, "version", version) for version in (start, end)]

    def mark_units(rows: BoolArray) -> BoolArray:
        is_marked = np.zeros(unit_count, dtype=bool)
        is_marked[units.compress(rows)] = True
        return is_marked

    in_start, in_end = (mark_units(mask & has_value) for mask in masks)
    if is_fixed_benchmark(table) or np.array_equal(in_start, in_end):
        return in_start & in_end
    only_start, only_end = in_start & ~mark_units(masks[1]), in_end & ~mark_units(masks[0])
    tasks = reduce_to_units(table, get_codes(table, "task"))
    has_both = ((np.bincount(tasks, only_start) > 0) & (np.bincount(tasks, only_end) > 0))[tasks]
    if min((only_start & has_both).sum(), (only_end & has_both).sum()) < MIN_UNSHARED_ITEMS:
        return in_start & in_end
    is_compared: BoolArray = in_start & in_end | (only_start | only_end) & has_both
    return is_compared


def count_rows_by_unit(table: ScoreTable, start: str, end: str, rows: BoolArray | bool = True) -> IntArray:
    """Return how many of `rows` of `table` each unit has, in an array of two rows: `start` and `end`."""
    units = get_codes(table, "unit")
    masks = (mark_rows(table, "version", name) & rows for name in (start, end))
    return np.array([np.bincount(units.compress(mask), minlength=units.max() + 1) for mask in masks])


def mark_compared_rows(table: ScoreTable, start: str, end: str, has_value: BoolArray) -> BoolArray:
    """Return the rows of `table` in `has_value` whose item is one on which `start` and `end` are compared."""
    return has_value & mark_compared_items(table, start, end, has_value)[get_codes(table, "unit")]


def reduce_to_units(table: ScoreTable, codes: IntArray) -> IntArray:
    """Return, by unit of `table`, its element of `codes`, which are by row and constant within an item."""
    units = get_codes(table, "unit")
    unit_codes = np.zeros(units.max() + 1, dtype=np.int64)
    if codes.any():
        unit_codes[units] = codes
    return unit_codes


def can_pair_versions(table: ScoreTable, start: str, end: str, column: str) -> bool:
    """Whether `column` of `table` has values on which to compare `start` with `end`."""
    return bool(mark_compared_items(table, start, end, ~np.isnan(get_values(table, column))).any())


def pair_versions(
    table: ScoreTable, start: str, end: str, values: FloatArray, items: BoolArray | None = None
) -> PairedScores:
    """Pair `start` with `end` on task and item. `values` has one element per row of `table`.

    Rows whose value is NaN are excluded. `items` is a mask by unit, by default `mark_compared_items`.
    Raise if there is nothing to compare.
    """
    is_scored = ~np.isnan(values)
    version_rows = [np.flatnonzero(mark_rows(table, "version", name) & is_scored) for name in (start, end)]
    units, runs = get_codes(table, "unit"), get_codes(table, "run")
    unit_count = int(units.max()) + 1
    compared_units = np.flatnonzero(
        mark_compared_items(table, start, end, is_scored) if items is None else items
    )
    if not compared_units.size:
        examples = [
            f"'{version}' has {format_list(_format_item_ids(table, rows[:3]))}"
            for version, rows in zip((start, end), version_rows, strict=True)
        ]
        raise Refusal(f"no item is scored in both versions, so nothing can be paired: {'; '.join(examples)}")

    version_runs = [runs.take(rows) for rows in version_rows]
    version_values = [values.take(rows) for rows in version_rows]

    def average_over_samples(rows: IntArray, run_codes: IntArray, row_values: FloatArray) -> FloatArray:
        run = compact_codes(run_codes)
        cells, size = run * unit_count + units[rows], (int(run.max()) + 1) * unit_count
        if size > MAX_RUN_ITEM_CELLS:
            raise Refusal(
                f"{run.max() + 1:,} runs by {unit_count:,} items exceed the limit of {MAX_RUN_ITEM_CELLS:,} "
                "pairs. If the run column does not identify training runs, exclude it with --column run="
            )
        with np.errstate(invalid="ignore"):
            means = np.bincount(cells, row_values, size) / np.bincount(cells, minlength=size)
        return means.reshape(-1, unit_count).take(compared_units, axis=1)

    start_runs, end_runs = map(average_over_samples, version_rows, version_runs, version_values, strict=True)
    return PairedScores(
        units=compared_units,
        tasks=reduce_to_units(table, get_codes(table, "task"))[compared_units],
        clusters=reduce_to_units(table, compute_cluster_codes(table))[compared_units]
        if has_multiple_labels(table, "cluster")
        else None,
        start_runs=start_runs,
        end_runs=end_runs,
        start=_average_over_runs(start_runs),
        end=_average_over_runs(end_runs),
        has_matching_runs=len({(np.bincount(codes) > 0).tobytes() for codes in version_runs}) == 1,
        span=float(np.ptp(np.concatenate(version_values))) or 1.0,
        weights=get_weights(table),
    )


def _average_over_runs(run_means: FloatArray) -> FloatArray:
    if len(run_means) == 1:
        return run_means[0]  # type: ignore[no-any-return]
    with np.errstate(invalid="ignore"):
        return np.nansum(run_means, axis=0) / (~np.isnan(run_means)).sum(axis=0)  # type: ignore[no-any-return]


def _format_item_ids(table: ScoreTable, indices: IntArray) -> list[str]:
    selected = table.iloc[indices]
    return [
        f"{task}/{item}" if task else item
        for task, item in zip(selected["task"], selected["item"], strict=True)
    ]
