"""Fit response tables into the size limits of one page, with each distinct text stored once."""

from collections.abc import Iterable, Iterator
from typing import Any

from realgain.utils.formatting import format_count
from realgain.viewer_data import (
    MAX_CHARACTER_COUNT,
    MAX_RESPONSE_COUNT,
    Change,
    ResponseFlag,
    ResponseTable,
    ViewerData,
)

NO_TEXT = -1


def pack_tables(tables: Iterable[ResponseTable]) -> ViewerData | None:
    """Return the viewer's data for `tables`, which it modifies; or None if there are none.

    Earlier tables have priority, and within a table the items that changed.
    """
    kept_tables, response_count, omitted_view_count = [], 0, 0
    for table in tables:
        if response_count + len(table["flags"]) <= MAX_RESPONSE_COUNT:
            response_count += len(table["flags"])
            kept_tables.append(table)
        else:
            omitted_view_count += len(table["views"])
    if not kept_tables:
        return None
    pool = _TextPool()
    for table in kept_tables:
        pool.intern_texts(table)
    notices = []
    if omitted_view_count:
        notices.append(
            f"A page lists at most {MAX_RESPONSE_COUNT:,} responses, which leaves out "
            f"{format_count(omitted_view_count, 'further comparison')}."
        )
    flags = (flag for table in kept_tables for flag in table["flags"])
    if omitted_count := sum(map(bool, map(int(ResponseFlag.TEXT_OMITTED).__and__, flags))):
        notices.append(
            f"A page holds at most {MAX_CHARACTER_COUNT:,} characters of text, so {omitted_count:,} of "
            f"{response_count:,} responses have their scores but no text. Search does not cover those."
        )
    return ViewerData(tables=kept_tables, texts=list(pool.indices), notices=notices)


class _TextPool:
    """Distinct texts of up to MAX_CHARACTER_COUNT characters in all. `indices` numbers them."""

    def __init__(self) -> None:
        self.indices: dict[str, int] = {}
        self._character_count = 0

    def intern_texts(self, table: ResponseTable) -> None:
        """Replace each text of `table` by its index, or by NO_TEXT where an item's texts do not fit."""
        columns: list[list[Any]] = [
            *table["texts"].values(),
            *(grader["answers"] for grader in table["graders"] if "answers" in grader),
        ]
        for rows in _iterate_row_groups(table) if columns else ():
            texts = dict.fromkeys(column[row] for column in columns for row in rows)
            new_texts = [text for text in texts if text is not None and text not in self.indices]
            character_count = self._character_count + sum(map(len, new_texts))
            if fits := character_count <= MAX_CHARACTER_COUNT:
                self._character_count = character_count
                for text in new_texts:
                    self.indices[text] = len(self.indices)
            for row in rows:
                table["flags"][row] |= 0 if fits else ResponseFlag.TEXT_OMITTED.value
                for column in columns:
                    column[row] = self.indices.get(column[row], NO_TEXT) if fits else NO_TEXT


def _iterate_row_groups(table: ResponseTable) -> Iterator[list[int]]:
    """Yield each item's rows in the compared versions, changed items first; and then its other rows."""
    compared = {name for view in table["views"] for name in (view["start"], view["end"])}
    is_compared = [name in compared for name in table["versions"]]
    is_changed = [
        Change.GAINED in changes or Change.LOST in changes
        for changes in zip(*(view["changes"] for view in table["views"]), strict=True)
    ]
    tiers: list[dict[int, list[int]]] = [{}, {}, {}]
    for row, (item, version) in enumerate(zip(table["item_indices"], table["version_indices"], strict=True)):
        tier = 2 if not is_compared[version] else 0 if is_changed[item] else 1
        tiers[tier].setdefault(item, []).append(row)
    for rows_by_item in tiers:
        yield from rows_by_item.values()
