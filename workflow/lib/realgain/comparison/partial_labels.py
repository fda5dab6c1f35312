"""The change in the truth between two versions, from labels on a sample of the rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from realgain.comparison.paired_scores import PairedScores
from realgain.comparison.pairing import (
    mark_compared_items,
    mark_compared_rows,
    mark_version_pair,
    pair_versions,
)
from realgain.finding import ALPHA
from realgain.scores.table import (
    ScoreTable,
    compact_codes,
    compute_cluster_codes,
    compute_group_codes,
    filter_rows,
    get_codes,
    get_values,
    get_weights,
    has_multiple_labels,
    list_labels,
    mark_rows,
)
from realgain.stats.estimate import Estimate, cover_bounds
from realgain.stats.label_sampling import LabelSample
from realgain.stats.means import infer_limits
from realgain.stats.percentiles import encode_percentiles
from realgain.stats.ppi import PPIEstimate, estimate_ppi_difference
from realgain.utils.arrays import BoolArray, FloatArray, IntArray
from realgain.utils.formatting import format_p_value

MIN_LABELLED_ITEMS = 2
# With this many items labelled in both versions, the variance estimate can choose between samples.
MIN_LABELLED_PAIRS = 30
RANDOMNESS_ALPHA = 0.001
# So few unlabelled rows suggest failures and not a sample, and their worst case costs little.
NEARLY_FULL_LABEL_RATE = 0.9


@dataclass(frozen=True)
class PartialLabels:
    """The `rows` of `start` and `end` that a sample of labels represents.

    `shared_item_count` counts the items on which the versions compare, including those that are excluded.
    """

    rows: ScoreTable
    start: str
    end: str
    sample: LabelSample
    shared_item_count: int
    excluded_tasks: list[str]
    excluded_run_count: int

    @property
    def item_count(self) -> int:
        return int(self.sample.items.max()) + 1

    @cached_property
    def randomness_p_value(self) -> float:
        units = self.sample.items if self._clusters is None else self._clusters
        ranks, codes = self._encoded_ranks
        p_value = self.sample.compute_randomness_p_value(ranks[codes], units)
        if (is_incomplete := self.rows["truncated"].to_numpy() | self.rows["timed_out"].to_numpy()).any():
            return min(p_value, self.sample.compute_randomness_p_value(is_incomplete.astype(float), units))
        return p_value

    @property
    def is_random_sample(self) -> bool:
        is_nearly_full = self.sample.is_labelled.mean() >= NEARLY_FULL_LABEL_RATE
        return self.randomness_p_value >= (ALPHA if is_nearly_full else RANDOMNESS_ALPHA)

    @property
    def warnings(self) -> list[str]:
        if self.is_random_sample:
            return []
        return [
            "The rows that have a truth differ from the rest in their scores or in being cut off "
            f"({format_p_value(self.randomness_p_value)}), "
            "so they are no random sample, and an estimate from them may be biased. Its interval allows the "
            "other rows to be anything. Label a random sample, or remove the other rows to ask about the "
            "labelled ones alone."
        ]

    @cached_property
    def labelled_rows(self) -> ScoreTable:
        """The rows that have a truth."""
        return filter_rows(self.rows, self.sample.is_labelled)

    def pair_values(self, values: FloatArray) -> PairedScores:
        """Pair `values`, which has one element for each of `rows`, by item."""
        return pair_versions(self.rows, self.start, self.end, values)

    def estimate_labelled_change(self, values: FloatArray, span: float) -> Estimate:
        """Estimate end minus start over all rows from `values`, which has one element per label.

        `span` is the assumed size of a change when no label shows one.
        """
        all_values = np.zeros(len(self.rows))
        all_values[self.sample.is_labelled] = values
        return self.estimate_change(all_values, span=span).estimate

    def estimate_change(
        self, values: FloatArray, *, span: float = 1.0, use_scores: bool = True
    ) -> PPIEstimate:
        """Estimate end minus start in `values`, which is read only on the labelled rows.

        `span` is the assumed size of a change when no label shows one. With `use_scores`, the scores serve as
        predictions and reduce the variance.
        """
        score = self._predictor if use_scores else np.zeros(len(self.rows))
        candidates = (
            estimate_ppi_difference(sample, values, score, span=span, clusters=self._clusters)
            for sample in self._samples
        )
        change, *others = candidates
        if others:
            change = min(change, *others, key=lambda candidate: candidate.estimate.minimum_detectable_effect)
        if not has_multiple_labels(self.rows, "run"):
            return change
        estimate = self.pair_values(change.pseudo_outcomes).add_run_variance(change.estimate)
        effect = estimate.minimum_detectable_effect
        variance_ratio = (change.estimate.minimum_detectable_effect / effect) ** 2 if effect else 1
        return PPIEstimate(estimate, change.pseudo_outcomes, change.reducible_variance * variance_ratio)

    def estimate_true_change(self) -> PPIEstimate:
        """Estimate end minus start in the truth.

        If the labels are clearly not a random sample, the interval assumes nothing about the unlabelled rows.
        """
        change = self.estimate_change(get_values(self.rows, "truth"))
        if self.is_random_sample:
            return change
        return replace(change, estimate=self._compute_worst_case_bounds(change.estimate.value))

    def _compute_worst_case_bounds(self, value: float) -> Estimate:
        """Return `value` with Manski's bounds: every unlabelled row at the truth's minimum or maximum."""
        truth = get_values(self.rows, "truth")
        min_truth, max_truth = infer_limits(truth)
        low, high = (
            self.pair_values(
                np.where(self.sample.is_labelled, truth, np.where(self.sample.is_end, *fill))
            ).estimate_difference()
            for fill in ((min_truth, max_truth), (max_truth, min_truth))
        )
        value = min(max(value, low.value), high.value)
        exact_p_value = max(low.exact_p_value, high.exact_p_value)
        return Estimate(value, cover_bounds(value, low, high), "worst-case bounds", exact_p_value)

    @cached_property
    def _encoded_ranks(self) -> tuple[FloatArray, IntArray]:
        """The distinct ranks of scores in their version, from 0 to 1, and each row's index among them.

        No scale or outlier can mislead a rank. A missing score gets the median rank.
        """
        ranks, codes = encode_percentiles(get_values(self.rows, "score"), self.sample.is_end.view(np.int8))
        return np.nan_to_num(ranks, nan=0.5), codes

    @cached_property
    def _predictor(self) -> FloatArray:
        ranks, codes = self._encoded_ranks
        return self.sample.standardise_scores(ndtri(ranks)[codes])

    @cached_property
    def _clusters(self) -> IntArray | None:
        return compute_cluster_codes(self.rows) if has_multiple_labels(self.rows, "cluster") else None

    @cached_property
    def _samples(self) -> list[LabelSample]:
        """The full sample and, if there are enough pairs, the sample of paired labels only.

        Where an item's two versions correlate strongly, an unpaired label adds only variance.
        """
        sample = self.sample
        is_paired_label = sample.is_labelled & _mark_paired_items(
            sample.items, sample.is_end, sample.is_labelled
        )
        if (
            np.array_equal(is_paired_label, sample.is_labelled)
            or not _mark_paired_items(sample.items, sample.is_end, np.ones_like(sample.is_end)).all()
            or np.count_nonzero(np.bincount(sample.items[is_paired_label])) < MIN_LABELLED_PAIRS
            or not _has_enough_labels(sample.strata, sample.items, sample.is_end, is_paired_label).all()
        ):
            return [sample]
        return [sample, replace(sample, is_labelled=is_paired_label)]


def select_partial_labels(table: ScoreTable, start: str, end: str) -> PartialLabels | None:
    """Return the labels of `start` and `end` in `table`, or None if no task has enough in both."""
    rows = filter_rows(table, mark_version_pair(table, start, end))
    units, is_end = get_codes(rows, "unit"), mark_rows(rows, "version", end)
    is_labelled = ~np.isnan(get_values(rows, "truth"))
    has_value = is_labelled | ~np.isnan(get_values(rows, "score"))
    shared_item_count = int(mark_compared_items(rows, start, end, has_value).sum())
    # A training run without labels carries no information about the truth.
    runs = compute_group_codes(rows, "version", "run")
    run_has_labels = np.bincount(runs.compress(is_labelled), minlength=runs.max(initial=-1) + 1) > 0
    is_included = mark_compared_rows(rows, start, end, has_value & run_has_labels[runs])

    # A task with few labels is pooled with tasks of similar size, whose items have similar weights.
    tasks, is_labelled = get_codes(rows, "task").astype(np.int64), is_labelled & is_included
    task_sizes = _count_group_items(tasks, units, is_included)
    size_classes = len(task_sizes) + np.log2(np.maximum(task_sizes, 1)).astype(int)
    is_own_stratum = _has_enough_labels(tasks, units, is_end, is_labelled)
    strata = np.where(is_own_stratum, np.arange(len(task_sizes)), size_classes)[tasks]
    is_included &= _has_enough_labels(strata, units, is_end, is_labelled)[strata]
    if not is_included.any():
        return None

    all_tasks, rows = list_labels(rows, "task"), filter_rows(rows, is_included)
    excluded_tasks = sorted(set(all_tasks) - set(list_labels(rows, "task")))
    items, is_end = compact_codes(get_codes(rows, "unit")), is_end[is_included]
    sample = LabelSample(
        _compute_row_weights(rows, items, is_end),
        is_end,
        compact_codes(strata[is_included]),
        items,
        is_labelled[is_included],
    )
    return PartialLabels(
        rows, start, end, sample, shared_item_count, excluded_tasks, int((~run_has_labels).sum())
    )


def _compute_row_weights(rows: ScoreTable, items: IntArray, is_end: BoolArray) -> FloatArray:
    """Return each row's weight in its version's mean. The weights of a version add up to 1."""
    cells, item_versions = compute_group_codes(rows, "unit", "version", "run"), 2 * items + is_end
    weights = (1 / np.bincount(cells))[cells]
    groups: IntArray
    match get_weights(rows):
        case "task":
            groups = 2 * get_codes(rows, "task").astype(np.int64) + is_end
        case "cluster":
            groups = 2 * compute_cluster_codes(rows) + is_end
        case "item":
            groups = item_versions
    # Every item weighs 1 in its version. Then every task or cluster does, and then every version.
    for codes in (item_versions, groups, is_end.astype(np.int64)):
        weights /= np.bincount(codes, weights)[codes]
    return weights


def _mark_paired_items(items: IntArray, is_end: BoolArray, mask: BoolArray) -> BoolArray:
    """Return, for each row, whether its item has rows within `mask` in both versions."""
    has_rows = np.zeros((2, items.max() + 1), dtype=bool)
    for has_item, side in zip(has_rows, (is_end, ~is_end), strict=True):
        has_item[items.compress(mask & side)] = True
    is_paired: BoolArray = has_rows[0] & has_rows[1]
    return is_paired[items]


def _count_group_items(groups: IntArray, items: IntArray, mask: BoolArray) -> IntArray:
    """Return, by group, how many of its items have rows within `mask`."""
    masked_items = compact_codes(items.compress(mask))
    item_groups = np.empty(masked_items.max(initial=-1) + 1, dtype=np.int64)
    item_groups[masked_items] = groups.compress(mask)
    return np.bincount(item_groups, minlength=groups.max() + 1)


def _has_enough_labels(
    groups: IntArray, items: IntArray, is_end: BoolArray, is_labelled: BoolArray
) -> BoolArray:
    """Return, by group, whether it has MIN_LABELLED_ITEMS labelled items in both versions."""
    counts = [_count_group_items(groups, items, is_labelled & side) for side in (is_end, ~is_end)]
    has_enough: BoolArray = np.minimum(*counts) >= MIN_LABELLED_ITEMS
    return has_enough
