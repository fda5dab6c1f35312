"""Find the test items that also occur in the training data."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from realgain.readers.texts import Texts, read_texts
from realgain.scores.parsing import normalise_label_columns
from realgain.scores.schemas import OVERLAP_KINDS
from realgain.stats.ngrams import MIN_DISTINCTIVE_WORDS, find_best_matches, normalise_texts

# Shorter texts, such as "Why?", recur by chance.
MIN_WORD_COUNT = 4
MAX_EXCERPT_LENGTH = 160


def find_overlap(
    train: Texts,
    test: Texts,
    text: str | list[str],
    train_text: str | list[str] | None = None,
    near_from: Annotated[float, Field(gt=0, le=1)] = 0.6,
    columns: dict[str, str] | None = None,
) -> pd.DataFrame:
    """Return one row per `test` item, whose `overlap` with `train` is exact, near, none or unchecked.

    `text` and `train_text` name the text columns, and `columns` the test's `item` and `task`. A match is near
    if it covers a proportion `near_from` of the item's distinctive words.
    """
    test_rows = normalise_label_columns(read_texts("test", test, text, columns or {}), "task", "item")
    if "item" in test_rows:
        # A table of answers repeats an item for each of its answers.
        test_rows = test_rows.drop_duplicates(list(test_rows.filter(("task", "item", "text"))))
    train_rows = read_texts("train", train, train_text or text)

    text_codes, test_texts = pd.factorize(normalise_texts(test_rows["text"]))
    train_texts = normalise_texts(train_rows["text"]).drop_duplicates()
    matches = find_best_matches(pd.Series(test_texts), train_texts).iloc[text_codes].set_axis(test_rows.index)
    word_counts = np.array([len(test_text.split()) for test_text in test_texts])[text_codes]
    # "Which of these is true?" is the stem of many items, and not an item.
    is_shared_stem = (word_counts < MIN_DISTINCTIVE_WORDS) & (np.bincount(text_codes)[text_codes] > 1)
    kinds = (
        pd.Series("none", test_rows.index)
        .mask(matches["share"] >= near_from, "near")
        .mask(matches["whole"], "exact")
        .mask((word_counts < MIN_WORD_COUNT) | is_shared_stem, "unchecked")
    )
    nearest_rows = train_rows.loc[train_texts.index[matches["match"]]].set_axis(test_rows.index)
    examples = pd.DataFrame(
        {
            "text": test_rows["text"].str[:MAX_EXCERPT_LENGTH],
            "place": _format_locations(test_rows),
            "train_text": nearest_rows["text"].str[:MAX_EXCERPT_LENGTH],
            "train_place": _format_locations(nearest_rows),
        }
    )
    result = test_rows.filter(("task", "item")).assign(
        overlap=kinds, share=matches["share"].mask(kinds == "exact", 1), train_rows=len(train_rows)
    )
    return result.join(examples[kinds.isin(OVERLAP_KINDS)])


def _format_locations(rows: pd.DataFrame) -> pd.Series:
    return rows["file"] + " " + rows["number"].astype("str")
