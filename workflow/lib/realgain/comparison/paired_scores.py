"""Two versions' values by item, and the estimates from them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from realgain.scores.table import (
    Weights,
    compact_codes,
)
from realgain.stats.estimate import Estimate, Margins, combine_margins, make_t_margins
from realgain.stats.means import estimate_mean_difference, estimate_mean_score
from realgain.stats.unpaired import compute_unpaired_weights, estimate_unpaired_difference
from realgain.utils.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class PairedScores:
    """The items on which two versions are compared. The last axis of every array indexes them."""

    units: IntArray
    tasks: IntArray
    clusters: IntArray | None
    # One row per training run, averaged over samples; NaN where a run lacks the item.
    start_runs: FloatArray
    end_runs: FloatArray
    # NaN where only the other version has the item.
    start: FloatArray
    end: FloatArray
    has_matching_runs: bool
    # The range of the values, or 1 if they are constant.
    span: float
    weights: Weights = "task"

    def select_items(self, indices: IntArray) -> PairedScores:
        """Return the paired scores of the items at `indices`."""
        return replace(
            self,
            units=self.units[indices],
            tasks=self.tasks[indices],
            clusters=None if self.clusters is None else self.clusters[indices],
            start_runs=self.start_runs[:, indices],
            end_runs=self.end_runs[:, indices],
            start=self.start[indices],
            end=self.end[indices],
        )

    def select_shared_items(self) -> PairedScores:
        """Return the paired scores of the items that both versions have."""
        return self.select_items(np.flatnonzero(self.is_shared)) if self.has_unshared_items else self

    @cached_property
    def is_shared(self) -> BoolArray:
        return ~np.isnan(self.start + self.end)

    @property
    def has_unshared_items(self) -> bool:
        return not self.is_shared.all()

    @property
    def has_multiple_runs(self) -> bool:
        return len(self.start_runs) + len(self.end_runs) > 2

    @property
    def cluster_count(self) -> int | None:
        return None if self.clusters is None else int(compact_codes(self.clusters).max()) + 1

    @property
    def weight_groups(self) -> IntArray:
        """Each item's code among the groups that count equally."""
        if self.weights == "cluster" and self.clusters is not None:
            return compact_codes(self.clusters)
        return compact_codes(self.tasks) if self.weights == "task" else np.zeros_like(self.units)

    @cached_property
    def means(self) -> tuple[float, float]:
        """The means of the start and of the end, whose difference `estimate_difference` estimates."""
        start, end, tasks, _ = self._observations
        if np.isnan(start + end).any():
            weights = compute_unpaired_weights(start, end, tasks)
            return float(weights @ np.nan_to_num(start)), float(weights @ np.nan_to_num(end))
        # Summing before dividing keeps a mean such as 0.5 exact.
        start_means, end_means = (np.bincount(tasks, values) / np.bincount(tasks) for values in (start, end))
        return float(start_means.mean()), float(end_means.mean())

    def estimate_mean(self, values: FloatArray) -> Estimate:
        """Estimate the mean of `values`, which has one element per item, without those that are NaN."""
        items = replace(self, start=values, end=values).select_shared_items()
        observations, _, tasks, clusters = items._observations
        return estimate_mean_score(observations, tasks=tasks, clusters=clusters)

    def estimate_difference(self) -> Estimate:
        """Estimate end minus start, with the variance from items, clusters and training runs."""
        start, end, tasks, clusters = self._observations
        if np.isnan(changes := end - start).any():
            estimate = estimate_unpaired_difference(
                start, end, span=self.span, tasks=tasks, clusters=clusters
            )
        else:
            estimate = estimate_mean_difference(changes, span=self.span, tasks=tasks, clusters=clusters)
        return self.add_run_variance(estimate)

    def add_run_variance(self, estimate: Estimate) -> Estimate:
        """Return `estimate` of end minus start, widened by the variance between training runs."""
        if not (run_margins := self._compute_run_margins()):
            return estimate
        return replace(
            estimate,
            margins=combine_margins(estimate.margins, *run_margins),
            method=f"{estimate.method}, t over runs",
        )

    @cached_property
    def _observations(self) -> tuple[FloatArray, FloatArray, IntArray, IntArray | None]:
        """The start, end, task and cluster of each item; under weights by cluster, of each cluster."""
        start, end, groups, clusters = self.start, self.end, self.weight_groups, self.clusters
        if self.weights == "cluster":
            with np.errstate(invalid="ignore"):
                start, end = (
                    np.bincount(groups, np.nan_to_num(values)) / np.bincount(groups, ~np.isnan(values))
                    for values in (start, end)
                )
            groups, clusters = np.zeros(len(start), dtype=np.int64), None
        if self.has_unshared_items:
            # Unshared observations on one side alone compare with nothing.
            has_both = (np.bincount(groups, np.isnan(start)) > 0) & (np.bincount(groups, np.isnan(end)) > 0)
            is_kept = ~np.isnan(start + end) | has_both[groups]
            start, end, groups = start[is_kept], end[is_kept], compact_codes(groups[is_kept])
            clusters = None if clusters is None else clusters[is_kept]
        return (
            start,
            end,
            groups,
            compact_codes(clusters) if clusters is not None and np.ptp(clusters) else None,
        )

    def _compute_run_margins(self) -> list[Margins]:
        if not self.has_multiple_runs:
            return []
        weights = 1 / np.bincount(groups := self.weight_groups)[groups]

        def average_by_run(gains: FloatArray) -> FloatArray:
            with np.errstate(invalid="ignore"):
                return np.nan_to_num(gains) @ weights / (~np.isnan(gains) @ weights)

        start, end = (
            np.nan_to_num(values, nan=float(np.nanmean(values))) for values in (self.start, self.end)
        )
        run_gains = [average_by_run(end - self.start_runs), average_by_run(self.end_runs - start)]
        sources = [run_gains[0] + run_gains[1]] if self.has_matching_runs else run_gains
        observed_gains = [gains[~np.isnan(gains)] for gains in sources]
        return [
            make_t_margins(float(gains.std(ddof=1)) / len(gains) ** 0.5, len(gains) - 1)
            for gains in observed_gains
            if len(gains) > 1
        ]
