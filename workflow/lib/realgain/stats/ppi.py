"""Prediction-powered inference (PPI): the change in a truth that only a sample of the rows has.

The score, known on all rows, reduces the variance. This is PPI with power tuning (Angelopoulos, Duchi and
Zrnic 2023) for two versions: each one's mean prediction over all rows, plus the mean error of the prediction
on its labels.
"""

from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from realgain.finding import ALPHA
from realgain.stats.cluster_robust import compute_cr2_error
from realgain.stats.estimate import (
    Estimate,
    Margins,
    compute_t_critical,
    compute_z_critical,
    make_t_margins,
    scale_margins,
    take_widest_margins,
)
from realgain.stats.label_sampling import LabelledRows, LabelSample
from realgain.stats.means import ROUNDING_TOLERANCE, make_hall_margins
from realgain.stats.proportions import compute_sign_test_p_value, make_tango_margins
from realgain.utils.arrays import FloatArray, IntArray

# The degrees of freedom that the labels need to fit one slope for both versions, and one for each.
MIN_DF_FOR_SLOPES = (8, 40)


@dataclass(frozen=True)
class PPIEstimate:
    estimate: Estimate
    # An unbiased substitute for each row's truth. The change in their mean is the estimate.
    pseudo_outcomes: FloatArray
    # The proportion of the variance that a label on every row would remove.
    reducible_variance: float


def estimate_ppi_difference(
    sample: LabelSample,
    truth: FloatArray,
    score: FloatArray,
    *,
    span: float = 1.0,
    clusters: IntArray | None = None,
) -> PPIEstimate:
    """Estimate end minus start in `truth`, which is read only on the labelled rows of `sample`.

    Arrays have one element per row. `score` comes from `LabelSample.standardise_scores`, and `clusters`
    groups dependent rows. `span` is the assumed size of a difference in truth when no label shows one.
    """
    labelled = sample.labelled_subset
    labels, label_df = truth[labelled.rows], labelled.df
    slope_count = int(np.searchsorted(MIN_DF_FOR_SLOPES, label_df, side="right")) if score.any() else 0
    predicted = (
        score * _fit_slopes(labelled, labels, score[labelled.rows], slope_count)[sample.is_end.view(np.int8)]
    )
    raw_errors = labels - predicted[labelled.rows]
    errors = raw_errors - (cell_biases := labelled.compute_cell_means(raw_errors))[labelled.cells]
    pseudo_outcomes = predicted + cell_biases[sample.cells]
    pseudo_outcomes[labelled.rows] += errors / (1 - labelled.unlabelled_fractions)
    value = float(sample.signed_weights @ pseudo_outcomes)

    # Fitting means and slopes to the labels makes their errors look smaller, and adds error of its own.
    variance_inflation = (
        label_df / (label_df - slope_count) * (1 + slope_count / (label_df - slope_count - 1))
        if slope_count
        else 1
    )
    label_terms = labelled.signed_weights * errors * np.sqrt(variance_inflation / (1 - labelled.leverage))
    terms = np.bincount(sample.items, sample.signed_weights * predicted).astype(float, copy=False)
    terms += np.bincount(sample.items[labelled.rows], label_terms, len(terms))
    variance = float(terms @ terms)

    # A sample with few or no prediction errors does not imply an error rate of zero.
    item_weight = sqrt(np.average(labelled.item_weights**2, weights=labelled.weights * labelled.item_weights))
    error_size, is_graded = _estimate_error_size(labelled, labels, item_weight, span)
    margins = _make_flip_margins(terms, error_size, item_weight)
    if is_graded and variance > (ROUNDING_TOLERANCE * error_size) ** 2:
        df = _compute_satterthwaite_df(labelled, label_terms, variance) - slope_count
        margins = take_widest_margins(margins, make_hall_margins(terms, sqrt(variance), max(1, df)))
    elif slope_count and not labelled.is_sampled_by_item:
        # Without this, ten labels a version and a useless judge cover only 92%.
        margins = scale_margins(
            compute_t_critical(ALPHA, label_df - slope_count) / compute_z_critical(ALPHA), margins
        )

    unobserved_variance = (error_size * item_weight) ** 2 * float(labelled.unlabelled_fractions.mean())
    total_variance = variance + unobserved_variance
    if (
        clusters is not None
        and (cluster_count := int(np.count_nonzero(np.bincount(clusters[labelled.rows])))) > 1
    ):
        cluster_error, df = _compute_cluster_error(sample, pseudo_outcomes, clusters, cluster_count)
        margins = take_widest_margins(margins, make_t_margins(cluster_error * sqrt(variance_inflation), df))
        total_variance = max(total_variance, cluster_error**2 * variance_inflation)
    unit_terms = np.bincount(labelled.sampling_units, label_terms * np.sqrt(labelled.unlabelled_fractions))
    label_variance = float((unit_terms**2).sum()) + unobserved_variance
    min_item_count = int(np.bincount(np.flatnonzero(np.bincount(labelled.item_versions)) % 2).min())
    method = "prediction-powered" if slope_count else "labels alone"
    return PPIEstimate(
        Estimate(
            value if abs(value) > ROUNDING_TOLERANCE * error_size else 0.0,
            margins,
            method,
            compute_sign_test_p_value(min_item_count, 0),
        ),
        pseudo_outcomes,
        # With few pairs of labels the proportion is noisy, and some variance always remains.
        min(label_variance / total_variance if total_variance else 0.0, 1 - len(labels) / len(truth) / 2),
    )


def _fit_slopes(
    labelled: LabelledRows, labels: FloatArray, scores: FloatArray, slope_count: int
) -> FloatArray:
    """Return the start's and the end's slope of `labels` on `scores`, of which `slope_count` are fitted.

    They minimise the variance from sampling labels.
    """
    if not slope_count:
        return np.zeros(2)
    weights = labelled.signed_weights * np.sqrt(labelled.unlabelled_fractions)
    y, x = (
        weights * (values - labelled.compute_cell_means(values)[labelled.cells])
        for values in (labels, scores)
    )
    columns = np.column_stack(
        [
            np.bincount(labelled.sampling_units, x * (labelled.cells % slope_count == index))
            for index in range(slope_count)
        ]
    )
    columns *= np.abs(columns) > 1e-9 * np.abs(weights).max()
    return np.resize(np.linalg.lstsq(columns, np.bincount(labelled.sampling_units, y), rcond=1e-6)[0], 2)


def _estimate_error_size(
    labelled: LabelledRows, labels: FloatArray, item_weight: float, span: float
) -> tuple[float, bool]:
    """Return the size of an item's prediction error, and whether items take more than two values.

    The size is the largest gap between their values, which for pass/fail is one flip, or their SD if larger.
    """

    def compute_max_gap(values: FloatArray) -> float:
        return float(np.diff(np.sort(values)).max())

    means = (
        np.bincount(labelled.item_versions, labelled.weights * labels)[labelled.item_versions]
        / labelled.item_weights
    )
    changes = np.bincount(labelled.items, labelled.signed_weights * labels) / item_weight
    candidates = [means, changes] if labelled.is_sampled_by_item else [means]
    sizes = [max(compute_max_gap(values), float(values.std())) for values in candidates]
    nonzero_sizes = [value for value in sizes if value > ROUNDING_TOLERANCE * span]
    error_size = max(
        min(nonzero_sizes, default=span),
        compute_max_gap(labels) * float(labelled.weights.mean()) / item_weight,
    )
    return error_size, len(np.unique_counts(np.round(means / error_size, 9)).counts) > 2


def _make_flip_margins(terms: FloatArray, error_size: float, item_weight: float) -> Margins:
    """Return Tango's margins for flips of `error_size` that match the variance and skew of `terms`."""
    scaled = terms / (error_size * item_weight)
    flip_count = float(scaled @ scaled)
    net_flips = float(np.clip(scaled @ scaled**2, -flip_count, flip_count))
    item_count = ceil(max(1 / item_weight, 2 * flip_count))
    return scale_margins(
        item_count * error_size * item_weight,
        make_tango_margins((flip_count + net_flips) / 2, (flip_count - net_flips) / 2, item_count),
    )


def _compute_satterthwaite_df(labelled: LabelledRows, label_terms: FloatArray, variance: float) -> float:
    """Return Satterthwaite's degrees of freedom, capped at those that the weights alone imply.

    The cap is needed because a task's few labels may agree by chance.
    """

    def compute_df(groups: IntArray, terms: FloatArray, min_variance: float) -> float:
        group_count = int(groups.max()) + 1
        keys, key_indices = np.unique(labelled.items * group_count + groups, return_inverse=True)
        group_variances = np.bincount(keys % group_count, np.bincount(key_indices, terms) ** 2)
        denominator = float((group_variances**2 / np.maximum(np.bincount(keys % group_count) - 1, 1)).sum())
        return max(min_variance, float(group_variances.sum())) ** 2 / denominator if denominator else np.inf

    return min(
        compute_df(labelled.variance_groups, label_terms, variance),
        compute_df(labelled.cells // 2, labelled.weights, 0),
    )


def _compute_cluster_error(
    sample: LabelSample, pseudo_outcomes: FloatArray, clusters: IntArray, labelled_cluster_count: int
) -> tuple[float, float]:
    """Return the CR2 standard error of the items' contributions, and its degrees of freedom.

    Only clusters with labels reveal the prediction's error, so only they count.
    """
    weights = np.bincount(sample.items, sample.weights) / 2
    strata, item_clusters = np.zeros((2, len(weights)), dtype=np.int64)
    strata[sample.items], item_clusters[sample.items] = sample.strata, clusters
    changes = np.bincount(sample.items, sample.signed_weights * pseudo_outcomes) / weights
    # CR2 weighs its strata equally, so each item's true weight goes into its value.
    changes -= np.average(changes, weights=weights)
    error, df = compute_cr2_error(
        changes * weights * np.bincount(strata)[strata] * (strata.max() + 1), strata, item_clusters
    )
    correction = (
        labelled_cluster_count
        / (labelled_cluster_count - 1)
        * item_clusters.max()
        / (item_clusters.max() + 1)
    )
    return error * sqrt(correction), min(df, labelled_cluster_count - 1)
