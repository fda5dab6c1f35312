"""Split the change in a mean score between two classes of rows and the features of each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from realgain.stats.estimate import Estimate, make_t_margins
from realgain.utils.arrays import BoolArray, FloatArray, IntArray, center_by_group

MAX_JACKKNIFE_GROUPS = 50


@dataclass(frozen=True)
class Decomposition:
    """The parts of a change, which add up to it. The first row of each array is from all of the data.

    Each further row leaves out one group of clusters.
    """

    # From the change in the classes' proportions.
    between: FloatArray
    # Of shape (replicates, 2 classes, features + 1). The last column is what no feature explains.
    within: FloatArray

    @property
    def total(self) -> FloatArray:
        total: FloatArray = self.between + self.within.sum(axis=(1, 2))
        return total


def decompose_change(
    score: FloatArray,
    classes: BoolArray,
    features: Sequence[FloatArray],
    periods: IntArray,
    clusters: IntArray,
    start: int,
    end: int,
) -> Decomposition:
    """Return the decomposition of the change in `score` from the rows of period `start` to those of `end`.

    It is Kitagawa's (1955) between the two `classes`, and Oaxaca's and Blinder's (1973) within each, on
    at least one of `features`. Slopes are fitted within all `periods`. `clusters` are independent.
    """
    groups = np.unique(clusters, return_inverse=True)[1] % MAX_JACKKNIFE_GROUPS
    cells, group_count = 2 * groups + classes, int(groups.max()) + 1

    def sum_replicates(values: FloatArray | BoolArray) -> FloatArray:
        sums = np.bincount(cells, values, 2 * group_count).reshape(-1, 2)
        return np.concatenate([[sums.sum(axis=0)], sums.sum(axis=0) - sums])

    columns = [*features, score]
    counts = np.array([sum_replicates(periods == period) for period in (start, end)])
    sums = np.array(
        [[sum_replicates(column * (periods == period)) for period in (start, end)] for column in columns]
    )
    # A class that one period lacks takes its means from the other, and so shows no change.
    pooled_means = sums.sum(axis=1, keepdims=True) / np.maximum(counts.sum(axis=0), 1)
    means = np.where(counts > 0, sums / np.maximum(counts, 1), pooled_means)
    proportions = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
    changes = np.moveaxis(means[:, 1] - means[:, 0], 0, -1)

    centered = [center_by_group(column, 2 * periods + classes) for column in columns]
    moments = np.stack([sum_replicates(left * right) for left, right in product(centered[:-1], centered)], -1)
    moments = moments.reshape(-1, 2, len(columns) - 1, len(columns))
    slopes = (np.linalg.pinv(moments[..., :-1], hermitian=True, rtol=1e-12) @ moments[..., -1:])[..., 0]
    explained = slopes * changes[..., :-1]
    unexplained = changes[..., -1:] - explained.sum(axis=-1, keepdims=True)
    return Decomposition(
        between=((proportions[1] - proportions[0]) * means[-1].mean(axis=0)).sum(axis=1),
        within=proportions.mean(axis=0)[..., None] * np.concatenate([explained, unexplained], axis=-1),
    )


def estimate_by_jackknife(replicates: FloatArray) -> Estimate:
    """Return the estimate that is first in `replicates`, with the jackknife interval from the others."""
    # Rounding error would otherwise make a part that is exactly zero significant.
    value, *others = replicates.round(12)
    standard_error = np.sqrt((len(others) - 1) * np.var(others))
    return Estimate(float(value) + 0.0, make_t_margins(standard_error, len(others) - 1), "grouped jackknife")
