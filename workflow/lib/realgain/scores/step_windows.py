"""Turn the steps of a training run into the versions of a score table."""

import re
from dataclasses import dataclass
from math import sqrt

import numpy as np
import pandas as pd

from realgain.errors import Refusal
from realgain.scores.response_features import RESPONSE_COLUMNS
from realgain.scores.table import ScoreTable, build_score_table
from realgain.utils.arrays import IntArray
from realgain.utils.formatting import format_list

STEP_NAME = re.compile(r"\D*(\d{1,12})")
MAX_WINDOW_COUNT = 20
MAX_START_GROUP_COUNT = 1000
# Windows grow in number and in size alike, with this many times as many prompts in one as there are windows.
WINDOW_ASPECT_RATIO = 8
# Steps that share this proportion of their prompts are evaluations of one set, and compare as they are.
MIN_SHARED_PROPORTION = 0.9


@dataclass(frozen=True)
class StepWindows:
    """The rollouts of one split as a score `table`, and the first and last step of each of its versions."""

    table: ScoreTable
    bounds: dict[str, tuple[int, int]]
    # Of each row of `table`, in the rollouts that it was built from.
    source_index: pd.Index

    @classmethod
    def from_rollouts(cls, rows: pd.DataFrame, name: str) -> StepWindows:
        """Return the windows of `rows`, which have a `step` and an `item`. Messages call them `name`."""
        rows = rows.sort_values("step", kind="stable")
        source_index, rows = rows.index, rows.reset_index(drop=True)
        steps, step_codes = np.unique(rows["step"], return_inverse=True)
        item_codes, items = pd.factorize(rows["item"])
        group_counts = np.bincount(pd.unique(step_codes * len(items) + item_codes) // len(items))
        has_fixed_prompts = group_counts.mean() >= MIN_SHARED_PROPORTION * len(items)
        is_validation = (rows["split"] == "validation").all()
        is_stepwise = is_validation or (has_fixed_prompts and len(steps) <= MAX_WINDOW_COUNT)
        window_by_step = np.arange(len(steps)) if is_stepwise else _assign_windows(group_counts)
        extents = pd.Series(steps).groupby(window_by_step).agg(["min", "max"]).to_numpy().tolist()
        bounds = {
            f"steps {first}-{last}" if first < last else f"step {first}": (first, last)
            for first, last in extents
        }
        window_codes = window_by_step[step_codes]
        rows["version"] = pd.Categorical.from_codes(window_codes, pd.Index(list(bounds)))
        rows["sample"] = rows.groupby(window_codes * len(items) + item_codes).cumcount()
        table = build_score_table((name, rows)).assign(
            **{key: rows[key] for key in RESPONSE_COLUMNS if key in rows}
        )
        table.attrs["has_all_rows"] = True
        return cls(ScoreTable(table), bounds, source_index)

    def compute_distance(self, version: str, step: int) -> int:
        """Return how many steps lie between `step` and the window of `version`."""
        first, last = self.bounds[version]
        return max(first - step, step - last, 0)

    def find_nearest_version(self, step: int) -> str:
        """Return the version whose window is nearest to `step`; of two, the later."""
        return min(reversed(self.bounds), key=lambda version: self.compute_distance(version, step))

    def resolve_version(self, name: str | None) -> str | None:
        """Return the version that `name` stands for: itself, or the window of a step or of a checkpoint."""
        if name is None or name in self.bounds or not (match := STEP_NAME.fullmatch(str(name))):
            return name
        if self.compute_distance(version := self.find_nearest_version(int(match[1])), int(match[1])):
            raise Refusal(
                f"there are no rollouts of step {match[1]}; choose from: {format_list(self.bounds)}"
            )
        return version


def _assign_windows(group_counts: IntArray) -> IntArray:
    """Return the window of each step, given its number of prompts in `group_counts`."""
    ideal_count = round(sqrt(group_counts.sum() / WINDOW_ASPECT_RATIO))
    window_count = min(max(ideal_count, 2), MAX_WINDOW_COUNT, step_count := len(group_counts))
    windows = np.arange(step_count) * window_count // step_count
    # What a run learns within its first window is not counted, so a large one is split.
    is_later = group_counts.cumsum() - group_counts >= MAX_START_GROUP_COUNT
    return windows + is_later if is_later[windows == 0].any() else windows
