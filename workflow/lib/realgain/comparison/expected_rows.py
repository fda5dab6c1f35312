"""How many answers each version should have for an item, so that a dropped row counts as missing."""

import numpy as np
import pandas as pd

from realgain.comparison.pairing import reduce_to_units
from realgain.scores.table import ScoreTable, get_codes, is_fixed_benchmark
from realgain.utils.arrays import BoolArray, IntArray

# Versions that each lack this proportion of the other's items seem to draw them, and not to lose them.
MIN_DRAWN_PROPORTION = 0.2


def count_expected_rows(table: ScoreTable, row_counts: IntArray) -> IntArray:
    """Return `row_counts`, which is by version and unit of `table`, as if no row had been dropped.

    An item should have as many rows as the other version has for it, or else usually has in its task; but no
    more than this version has for any item of the task, since versions may differ in their samples. Where the
    versions draw their items, an item that one lacks is not expected of it.
    A table of rollouts has the attribute `has_all_rows`: its counts only say how often a prompt was drawn.
    """
    if table.attrs.get("has_all_rows"):
        return row_counts.copy()
    tasks = reduce_to_units(table, get_codes(table, "task"))
    counts_by_task = pd.DataFrame(row_counts.T).replace(0, np.nan).groupby(tasks)
    max_counts, usual_counts = (counts_by_task.transform(name).to_numpy().T for name in ("max", "median"))
    # A harness runs each task by itself, so there an absent task is one that was not requested.
    max_counts = np.nan_to_num(max_counts, nan=0 if is_fixed_benchmark(table) else 1)
    other_counts = np.where(row_counts[::-1] > 0, row_counts[::-1], np.nan_to_num(usual_counts[::-1]))
    expected_counts = np.maximum(row_counts, np.minimum(other_counts, max_counts)).astype(np.int64)
    has_item = row_counts > 0
    is_expected = has_item
    if not _has_drawn_items(row_counts):
        is_expected = has_item | (has_item.any(axis=0) & ~_mark_skipped_items(table, has_item, tasks))
    return expected_counts * is_expected  # type: ignore[no-any-return]


def _has_drawn_items(row_counts: IntArray) -> bool:
    """Whether both versions in `row_counts` have many items that the other lacks."""
    unshared_counts = np.count_nonzero(row_counts * ~row_counts.all(axis=0), axis=1)
    return bool((unshared_counts >= MIN_DRAWN_PROPORTION * np.count_nonzero(row_counts, axis=1)).all())


def _mark_skipped_items(table: ScoreTable, has_item: BoolArray, tasks: IntArray) -> BoolArray:
    """Return, by version and unit, whether the version stopped before the item, as a limit on items does.

    That is so where every item that it lacks in the task has a higher number than any that it has.
    """
    if has_item.all():
        return ~has_item
    ids = table["item"].take(reduce_to_units(table, np.arange(len(table))))
    numbers = pd.to_numeric(ids.str.extract(r"(\d{1,15})$", expand=False)).to_numpy(float)
    is_skipped = []
    for is_present in has_item:
        is_absent = ~is_present & has_item.any(axis=0)
        # An id with no number is in no known order.
        last_present = (
            pd.Series(np.nan_to_num(numbers, nan=np.inf)).where(is_present).groupby(tasks).transform("max")
        )
        first_absent = (
            pd.Series(np.nan_to_num(numbers, nan=-np.inf)).where(is_absent).groupby(tasks).transform("min")
        )
        is_skipped.append(is_absent & (last_present < first_absent).to_numpy())
    return np.array(is_skipped)
