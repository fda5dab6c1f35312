"""Make an item id mean one question in all versions, by the content hashes that harnesses log."""

from itertools import combinations

import pandas as pd

from realgain.errors import Refusal

ITEM_KEYS = ["task", "item"]


def align_items(rows: pd.DataFrame) -> tuple[pd.Series | None, list[str]]:
    """Return new item ids, or None if the existing ids are valid, and the warnings about the pairing.

    `rows` has `version`, `task`, `item`, `harness`, and `content`, which changes when the question does.
    """
    harnesses = set(rows["harness"].dropna().unique())
    if len(harnesses) > 1:
        return None, [
            "The logs are from two harnesses, and are paired on ids that each numbers in its own way."
        ]
    if rows["content"].isna().any():
        return None, []

    questions = rows.drop_duplicates(["version", *ITEM_KEYS])
    by_version = [group for _, group in questions.groupby("version", sort=False, observed=True)]
    if len(questions.drop_duplicates([*ITEM_KEYS, "content"])) == len(questions.drop_duplicates(ITEM_KEYS)):
        return None, []
    mismatches = list(filter(None, (_describe_mismatch(*pair) for pair in combinations(by_version, 2))))

    occurrence = questions.groupby(["version", "task", "content"], observed=True).cumcount().astype("str")
    keys = ["version", *ITEM_KEYS]
    question_ids = questions[keys].assign(id=questions["content"] + " " + occurrence)
    new_ids = rows[keys].merge(question_ids, how="left")["id"]
    return new_ids, [f"{mismatches[0]}, so items are paired by their content."]


def _describe_mismatch(start: pd.DataFrame, end: pd.DataFrame) -> str | None:
    """Return how two versions' questions differ, or None. Raise if they share none."""
    shared_ids = start.merge(end, on=ITEM_KEYS)
    changed = shared_ids[shared_ids["content_x"] != shared_ids["content_y"]]
    if changed.empty:
        return None
    description = (
        f"{len(changed):,} of {len(shared_ids):,} ids hold another question or other tests at the end "
        f"than at the start (the first is '{changed['item'].iloc[0]}')"
    )
    if not start["content"].isin(end["content"]).any():
        raise Refusal(
            f"{description}, and none is in both logs. If the ids are correct, pass --pair-by-id, "
            "or `pair_by_id: true` for read_scores"
        )
    return description
