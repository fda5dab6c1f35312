"""The mean of per-item values, with an interval that is valid for small, skewed and discrete samples."""

from math import cbrt, sqrt

import numpy as np

from realgain.finding import Interval
from realgain.stats.cluster_robust import compute_cr2_error
from realgain.stats.estimate import (
    Estimate,
    Margins,
    combine_margins,
    compute_t_critical,
    make_t_margins,
    scale_margins,
    take_widest_margins,
)
from realgain.stats.proportions import (
    MCNEMAR_METHOD,
    compute_sign_test_p_value,
    make_tango_margins,
    make_wilson_margins,
)
from realgain.utils.arrays import FloatArray, IntArray

# If fewer items than this differ from the median, their sample variance is unreliable.
MIN_CHANGES_FOR_VARIANCE = 10
ROUNDING_TOLERANCE = 1e-12
# Of a proportion, and of one that is negated to make a loss a reward.
PROPORTION_LIMITS = ((0.0, 1.0), (-1.0, 0.0))
COMBINED_METHOD = "intervals combined over tasks"


def estimate_mean_difference(
    differences: FloatArray,
    *,
    span: float,
    tasks: IntArray | None = None,
    clusters: IntArray | None = None,
    task_weights: FloatArray | None = None,
) -> Estimate:
    """Estimate the mean of paired `differences`; with `tasks`, the unweighted mean of the task means.

    Arrays have one element per item, and the codes in `tasks` and `clusters` run from 0 without gaps. `span`
    is the range of the scores, which is the assumed size of a change when no item changed. Without
    `clusters`, `task_weights` may replace the equal weights of the task means.
    """
    item_count = len(differences)
    tasks = np.zeros(item_count, dtype=int) if tasks is None else tasks
    task_sizes = np.bincount(tasks)
    if task_weights is None:
        task_weights = np.full(len(task_sizes), 1 / len(task_sizes))
    weights = (task_weights / task_sizes)[tasks]
    # Averaging samples leaves rounding error, which must not count as a change.
    tolerance = ROUNDING_TOLERANCE * span
    differences = differences * (np.abs(differences) > tolerance)
    value = float(weights @ differences)

    # An item of a small task weighs far more than one of a large task, so a large task's many
    # changes must not narrow the interval of a small one. Only tasks of similar size are pooled.
    size_classes = np.log2(task_sizes * (task_weights.max() / task_weights)).astype(int)
    if np.ptp(size_classes):
        pools = [size_classes[tasks] == size for size in np.unique(size_classes)]
        pool_results = [
            _compute_pooled_margins(
                differences[pool], np.unique(tasks[pool], return_inverse=True)[1], weights[pool], span
            )
            for pool in pools
        ]
        margins, method = combine_margins(*(result[0] for result in pool_results)), COMBINED_METHOD
    else:
        margins, method = _compute_pooled_margins(differences, tasks, weights, span)
        if method == MCNEMAR_METHOD and len(task_sizes) > 1:
            method = COMBINED_METHOD

    # Whatever their sizes, k changes all have the same sign with probability 2 ** (1 - k).
    change_count = int(np.count_nonzero(differences))
    exact_p_value = compute_sign_test_p_value(change_count, 0)
    if _has_only_flips(differences, span) or (
        change_count < MIN_CHANGES_FOR_VARIANCE and 2 * change_count < item_count
    ):
        exact_p_value = max(
            exact_p_value, compute_sign_test_p_value(*_approximate_by_flips(weights * differences, span)[:2])
        )
    if clusters is not None:
        cluster_margins = make_t_margins(*compute_cr2_error(differences, tasks, clusters))
        margins, method = take_widest_margins(margins, cluster_margins), f"{method}, CR2"
    return Estimate(value if abs(value) > tolerance else 0.0, margins, method, exact_p_value)


def _has_only_flips(differences: FloatArray, span: float) -> bool:
    """Whether every difference is 0 or plus or minus `span`, as with pass/fail scores."""
    magnitudes = np.abs(differences)
    return bool(np.minimum(magnitudes, np.abs(span - magnitudes)).max() <= ROUNDING_TOLERANCE * span)


def _compute_pooled_margins(
    differences: FloatArray, tasks: IntArray, weights: FloatArray, span: float
) -> tuple[Margins, str]:
    """Return the margins of `weights @ differences` and the method's name, for similar `weights`."""
    item_count, has_only_flips = len(differences), _has_only_flips(differences, span)
    changes = differences if has_only_flips else differences - np.median(differences)
    changes = changes * (np.abs(changes) > ROUNDING_TOLERANCE * span)
    change_count = np.count_nonzero(changes)
    is_discrete = has_only_flips or (
        change_count < MIN_CHANGES_FOR_VARIANCE and 2 * change_count < item_count
    )
    if not is_discrete and (t_margins := _compute_skew_corrected_margins(differences, tasks, weights)):
        return t_margins, "skew-corrected t"

    gained, lost, flip_size = _approximate_by_flips(weights * changes, span * float(weights.max()))
    margins = scale_margins(item_count * flip_size, make_tango_margins(gained, lost, item_count))
    return margins, MCNEMAR_METHOD if has_only_flips else "Tango interval for few changes"


def _approximate_by_flips(changes: FloatArray, default_size: float) -> tuple[float, float, float]:
    """Return the counts of upward and downward flips, and their size, that match `changes`.

    The flips have the same sum and sum of squares. If nothing changed, their size is `default_size`.
    """
    flip_size = float(changes @ changes / np.abs(changes).sum()) if changes.any() else default_size
    gained, lost = (round(float(np.maximum(sign * changes, 0).sum()) / flip_size, 6) for sign in (1, -1))
    return gained, lost, flip_size


def _compute_skew_corrected_margins(
    values: FloatArray, tasks: IntArray, weights: FloatArray
) -> Margins | None:
    """Return Hall's margins for `weights @ values`, or None if the variance is zero."""
    task_sizes = np.bincount(tasks)
    if task_sizes.min() == 1:
        # The variance of a task with one item cannot be estimated, so compare items across tasks.
        tasks, task_sizes = np.zeros_like(tasks), np.array([len(values)])
    means = np.bincount(tasks, weights * values) / np.bincount(tasks, weights)
    terms = weights * (values - means[tasks]) * np.sqrt(task_sizes / (task_sizes - 1))[tasks]
    variances = np.bincount(tasks, terms**2)
    standard_error = sqrt(variances.sum())
    if standard_error <= ROUNDING_TOLERANCE * float(weights @ np.abs(values)):
        return None
    df = 1 / float(((variances / standard_error**2) ** 2 / (task_sizes - 1)).sum())
    return make_hall_margins(terms, standard_error, df)


def make_hall_margins(terms: FloatArray, standard_error: float, df: float) -> Margins:
    """Return Student's t margins, widened on the side where Hall's (1992) transformation is wider.

    `terms` are the items' contributions to `standard_error`, which has `df` degrees of freedom.
    """
    scaled = terms / standard_error
    skew = float(scaled @ scaled**2) * sqrt(len(terms) / max(len(terms) - 2, 1))
    if abs(skew) < 1e-6:
        return make_t_margins(standard_error, df)
    # Near its pole, the transformation would reach past the most extreme observation.
    max_margins = sqrt(len(terms) * (len(terms) - 1)) * np.array([-scaled.min(), scaled.max()])

    def compute_margins(alpha: float) -> tuple[float, float]:
        t = compute_t_critical(alpha, df)
        below, above = (3 / skew * side * (cbrt(1 + skew * (side * t - skew / 6)) - 1) for side in (1, -1))
        below, above = np.maximum(t, np.minimum((below, above), max_margins))
        return standard_error * float(below), standard_error * float(above)

    return compute_margins


def estimate_mean_score(
    scores: FloatArray, *, tasks: IntArray | None = None, clusters: IntArray | None = None
) -> Estimate:
    """Estimate the mean of per-item `scores`; with `tasks`, the unweighted mean of the task means.

    `clusters` groups dependent items. If all scores lie in [0, 1], so does the interval.
    """
    if clusters is None and (tasks is None or not tasks.any()) and np.isin(scores, (0, 1)).all():
        return Estimate(
            float(scores.mean()), make_wilson_margins(float(scores.mean()), len(scores)), "Wilson interval"
        )
    mean = estimate_mean_difference(scores, span=float(np.ptp(scores)) or 1.0, tasks=tasks, clusters=clusters)
    if scores.min() < 0 or scores.max() > 1:
        return mean

    def compute_margins(alpha: float) -> tuple[float, float]:
        below, above = mean.margins(alpha)
        return min(below, mean.value), min(above, 1 - mean.value)

    return Estimate(mean.value, compute_margins, mean.method)


def infer_limits(values: FloatArray) -> Interval:
    """Return the limits of the scale of `values`: those of a proportion if they fit, or else their range."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    for limits in PROPORTION_LIMITS:
        if limits[0] <= low and high <= limits[1]:
            return limits
    return (low, high) if low < high else (min(low, 0.0), max(high, 0.0))


def is_heavy_tailed(values: FloatArray) -> bool:
    """Whether a few outliers dominate the variance of `values`, so that an interval may undercover.

    The limit on kurtosis lies above the exponential distribution's 9. Values equal to the median are
    excluded, because a point mass of unchanged items is not a tail.
    """
    deviations = values - np.median(values)
    squares = deviations[deviations != 0] ** 2
    return len(squares) >= MIN_CHANGES_FOR_VARIANCE and bool(
        np.mean(squares**2) / np.mean(squares) ** 2 > min(20, 0.6 * len(squares))
    )
