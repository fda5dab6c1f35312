"""Keep the text of a stream of rollouts, within the size limit of a page."""

import numpy as np
import pandas as pd

from realgain.viewer.texts import convert_to_text
from realgain.viewer_data import MAX_CHARACTER_COUNT, MAX_RESPONSE_COUNT

COLUMNS = ["prompt", "reference", "response", "answer"]


class RolloutTextSample:
    """The texts of all rollouts on a random subset of the prompts, so that a prompt's steps compare."""

    def __init__(self) -> None:
        self._frames: list[pd.DataFrame] = []
        self._character_count = self._row_count = 0
        # An item's id is a hexadecimal hash of its prompt. Those up to this one are kept.
        self._max_item = "g"

    def add_batch(self, batch: pd.DataFrame) -> None:
        """Keep the COLUMNS of those rows of `batch` whose `item` is in the subset, which may then shrink."""
        rows = batch[batch["item"] <= self._max_item].reindex(columns=["item", *COLUMNS])
        rows["response"] = pd.Series(
            map(convert_to_text, rows["response"].tolist()), rows.index, dtype=object
        )
        prompt_lengths = rows["prompt"].str.len() * ~rows["item"].duplicated()
        rows["size"] = np.array(list(map(len, rows["response"])), dtype=int) + prompt_lengths
        self._frames.append(rows)
        self._character_count += int(rows["size"].sum())
        self._row_count += len(rows)
        if self._character_count > 2 * MAX_CHARACTER_COUNT or self._row_count > 2 * MAX_RESPONSE_COUNT:
            self._shrink_subset()

    def get_texts(self, index: pd.Index) -> pd.DataFrame:
        """Return the COLUMNS of the rollouts at `index`, numbered from 0. `is_omitted` marks any not kept."""
        rows = pd.concat(self._frames)[COLUMNS]
        return rows.reindex(index).assign(is_omitted=~index.isin(rows.index)).reset_index(drop=True)

    def _shrink_subset(self) -> None:
        rows = pd.concat(self._frames).sort_values("item", kind="stable")
        # This may cut one item, which is then the last of the subset.
        rows = rows[rows["size"].cumsum() <= MAX_CHARACTER_COUNT].head(MAX_RESPONSE_COUNT)
        self._frames, self._max_item = [rows], max(rows["item"], default="")
        self._character_count, self._row_count = int(rows["size"].sum()), len(rows)
