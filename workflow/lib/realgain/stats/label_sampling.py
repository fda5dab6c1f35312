"""The rows of two versions, of which a sample has ground-truth labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, stdtr

from realgain.utils.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class LabelledRows:
    """The labelled rows of a `LabelSample`. Arrays have one element per label."""

    rows: IntArray
    cells: IntArray
    items: IntArray
    # The label's weight in its version's mean, scaled so that the labels represent their whole cell.
    weights: FloatArray
    # The unlabelled fraction of the label's cell.
    unlabelled_fractions: FloatArray
    # Whether the sampling unit is the item rather than the row.
    is_sampled_by_item: bool

    @cached_property
    def signed_weights(self) -> FloatArray:
        return np.where(self.cells % 2, self.weights, -self.weights)

    @cached_property
    def item_versions(self) -> IntArray:
        """A code for each (item, version) pair."""
        return 2 * self.items + self.cells % 2

    @cached_property
    def item_weights(self) -> FloatArray:
        return np.bincount(self.item_versions, self.weights).astype(float)[self.item_versions]

    @property
    def leverage(self) -> FloatArray:
        return self.item_weights / np.bincount(self.cells, self.weights)[self.cells]

    @property
    def sampling_units(self) -> IntArray:
        return self.items if self.is_sampled_by_item else np.arange(len(self.rows))

    @property
    def variance_groups(self) -> IntArray:
        """The groups within which the variance of the sampling units is estimated."""
        return self.cells // 2 if self.is_sampled_by_item else self.cells

    @property
    def df(self) -> int:
        return int(self.sampling_units.max() - self.variance_groups.max())

    def compute_cell_means(self, values: FloatArray) -> FloatArray:
        """Return the weighted mean of `values`, which has one element per label, in each cell."""
        return np.bincount(self.cells, self.weights * values) / np.bincount(self.cells, self.weights)


@dataclass(frozen=True)
class LabelSample:
    """The sampling design of the labels. Arrays have one element per row; codes run from 0 without gaps.

    Labels are assumed to be a random sample of each cell, which is one version's rows in one stratum. Every
    cell has labels on at least two items.
    """

    # The row's weight in its version's mean.
    weights: FloatArray
    is_end: BoolArray
    strata: IntArray
    items: IntArray
    is_labelled: BoolArray

    @cached_property
    def cells(self) -> IntArray:
        return 2 * self.strata + self.is_end

    @cached_property
    def signed_weights(self) -> FloatArray:
        return np.where(self.is_end, self.weights, -self.weights)

    @cached_property
    def labelled_subset(self) -> LabelledRows:
        rows = np.flatnonzero(self.is_labelled)
        cells, items = self.cells[rows], np.unique(self.items[rows], return_inverse=True)[1]
        label_rates = np.minimum(self._compute_cell_means(self.is_labelled), 1)[cells]
        # The fraction of labels in fully labelled items is 1 if items were sampled, and
        # `expected_fraction` if rows were.
        item_sizes = np.bincount(self.items)[self.items[rows]]
        complete_fraction = np.mean(np.bincount(items)[items] == item_sizes)
        expected_fraction = np.mean(self.is_labelled.mean() ** (item_sizes - 1))
        return LabelledRows(
            rows,
            cells,
            items,
            self.weights[rows] / label_rates,
            1 - label_rates,
            bool(2 * complete_fraction > 1 + expected_fraction),
        )

    def standardise_scores(self, score: FloatArray) -> FloatArray:
        """Return `score` minus its cell's mean, in its version's SDs, so that one slope fits both."""
        deviations = score - self._compute_cell_means(score)[self.cells]
        deviations *= np.abs(deviations) > 1e-9
        sd = np.sqrt(np.bincount(self.is_end, self.weights * deviations**2))
        return deviations / np.where(sd > 0, sd, 1)[self.is_end.view(np.int8)]

    def compute_randomness_p_value(self, ranks: FloatArray, units: IntArray) -> float:
        """Return a p-value for the hypothesis that the labelled rows are a random sample.

        It tests each version for a shift in the location and in the dispersion of the labelled rows' score
        `ranks`, which run from 0 to 1. Each of these four tests takes the more conservative of two standard
        errors: that of rows sampled independently, and that observed over `units` (the items or clusters).
        """
        labelled, p_values = self.labelled_subset, [1.0]
        units = np.unique(units[labelled.rows], return_inverse=True)[1]
        for values in (ranks, np.abs(ranks - 0.5)):
            deviations = values - self._compute_cell_means(values)[self.cells]
            cell_variances, deviations = (
                self._compute_cell_means(deviations**2)[labelled.cells],
                deviations[labelled.rows],
            )
            label_deviations = deviations - labelled.compute_cell_means(deviations)[labelled.cells]
            for version in (0, 1):
                weights = labelled.weights * (labelled.cells % 2 == version)
                if (mean_shift := abs(float(weights @ deviations))) > 1e-9:
                    weights *= np.sqrt(labelled.unlabelled_fractions)
                    row_p_value = ndtr(-mean_shift / np.sqrt(weights**2 @ cell_variances))
                    unit_error = max(
                        1e-12, float(np.linalg.norm(np.bincount(units, weights * label_deviations)))
                    )
                    df = max(1, int(np.count_nonzero(np.bincount(units, weights))) - 1)
                    p_values.append(4 * 2 * float(max(row_p_value, stdtr(df, -mean_shift / unit_error))))
        return min(p_values)

    def _compute_cell_means(self, values: FloatArray | BoolArray) -> FloatArray:
        return np.bincount(self.cells, self.weights * values) / self._cell_weights

    @cached_property
    def _cell_weights(self) -> FloatArray:
        return np.bincount(self.cells, self.weights).astype(float)
