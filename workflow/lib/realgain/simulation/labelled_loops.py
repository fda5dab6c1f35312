"""Simulated loops whose truth is known for every row, but revealed for only a sample of them."""

from dataclasses import dataclass
from math import hypot
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr

from realgain.simulation.loops import ANSWER_SD, ITEM_SD
from realgain.utils.arrays import FloatArray


@dataclass(frozen=True)
class LabelledLoop:
    """A loop with partial labels. Sizes are in SDs of the start's true quality."""

    # Each round's true quality.
    curve: tuple[float, ...] = (0.0, 0.3)
    # The score is `sensitivity` times the quality, plus noise. By the last round it is shifted by
    # `inflation` and multiplied by `score_scale`.
    sensitivity: float = 1.0
    noise: float = 0.5
    inflation: float = 0.0
    score_scale: float = 1.0
    # Where the truth is pass/fail, the quality that passes; and whether the judge's score is pass/fail too.
    pass_threshold: float | None = None
    pass_fail_score: bool = False
    skewed_score: bool = False
    label_rate: float = 0.1
    label_unit: Literal["row", "item", "cluster"] = "row"
    samples: int = 1
    # The tasks' proportions of the items. Each has its own level, and the mean over them gains `curve`.
    tasks: tuple[float, ...] = (1.0,)
    # Clusters and runs each gain more or less than the curve, unseen by the judge.
    clusters: int = 0
    runs: int = 1

    @property
    def true_means(self) -> FloatArray:
        """Each round's true mean. For a pass/fail truth, only without tasks, clusters and runs."""
        curve = np.array(self.curve)
        if self.pass_threshold is None:
            return curve
        pass_rates: FloatArray = ndtr((curve - self.pass_threshold) / hypot(ITEM_SD, ANSWER_SD))
        return pass_rates

    @property
    def task_gains(self) -> FloatArray:
        """How much more than the curve each task gains."""
        offsets = np.arange(len(self.tasks)) % 3
        return (offsets - offsets.mean()) / 4

    def simulate_rows(self, items: int, rng: np.random.Generator) -> pd.DataFrame:
        """Return a score table of `items` items, drawn with `rng`. Its `known` column has the full truth."""
        shape = (len(self.curve), self.runs, items, self.samples)
        version, run, item, sample = np.indices(shape).reshape(4, -1)
        progress = version / (len(self.curve) - 1)
        task = np.searchsorted(np.cumsum(self.tasks), (item + 0.5) / items)
        cluster = item % max(self.clusters, 1)

        quality = np.array(self.curve)[version] + self.task_gains[task] * (4 + progress)
        quality += rng.normal(0, ITEM_SD, items)[item] + rng.normal(0, ANSWER_SD, len(item))
        score = self.sensitivity * quality + rng.normal(0, self.noise, len(item)) + self.inflation * progress
        if self.clusters:
            quality += rng.normal(0, 0.4, self.clusters)[cluster] * progress
        if self.runs > 1:
            quality += rng.normal(0, 0.2, self.runs)[run] * progress
        true_values = quality if self.pass_threshold is None else 1.0 * (quality > self.pass_threshold)
        if self.pass_fail_score:
            score = 1.0 * (score > (self.pass_threshold or 0))
        score = np.exp(1.5 * score) if self.skewed_score else score * self.score_scale**progress

        label_units = {"row": np.arange(len(item)), "item": item, "cluster": cluster}[self.label_unit]
        is_labelled = (
            rng.permutation(label_units.max() + 1) < round(self.label_rate * (label_units.max() + 1))
        )[label_units]
        keys = {
            "version": version,
            "task": task,
            "item": item,
            "sample": sample,
            "run": run,
            "cluster": cluster,
        }
        return pd.DataFrame(
            keys | {"score": score, "truth": np.where(is_labelled, true_values, np.nan), "known": true_values}
        )
