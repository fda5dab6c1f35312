"""The difference of two means whose samples share only some of their items, or none.

Arrays have one element per item, and a version's value is NaN where it lacks the item. The codes in `tasks`
and `clusters` run from 0 without gaps. A task has unshared items in both versions or in neither.
"""

import numpy as np

from realgain.stats.cluster_robust import compute_cr2_error
from realgain.stats.estimate import (
    Estimate,
    combine_margins,
    make_t_margins,
    reverse_margins,
    take_widest_margins,
)
from realgain.stats.means import estimate_mean_difference
from realgain.utils.arrays import BoolArray, FloatArray, IntArray, center_by_group

# The pairs' variance starts from this many uncorrelated pairs, so that a few which agree get no great weight.
PRIOR_PAIR_COUNT = 10


def compute_unpaired_weights(start: FloatArray, end: FloatArray, tasks: IntArray) -> FloatArray:
    """Return each item's weight in the mean of the version, `start` or `end`, that has it.

    All `tasks` count equally. Within one, the shared and the unshared items count by their precision.
    """
    parts = _split_items(start, end)
    pair_counts, start_counts, end_counts = (np.bincount(tasks, part) for part in parts)
    item_variance = np.mean(
        [
            np.mean(center_by_group(values[has], tasks[has]) ** 2)
            for values in (start, end)
            if (has := ~np.isnan(values)).any()
        ]
    )
    changes = center_by_group((end - start)[parts[0]], tasks[parts[0]])
    relative_squares = changes @ changes / item_variance if item_variance else 2 * len(changes)
    pair_variance = (relative_squares + 2 * PRIOR_PAIR_COUNT) / (len(changes) + PRIOR_PAIR_COUNT)
    paired_precision = pair_counts / pair_variance
    unpaired_precision = start_counts * end_counts / np.maximum(start_counts + end_counts, 1)
    paired_weights = paired_precision / (paired_precision + unpaired_precision)
    weights = [
        (part_weights / np.maximum(counts, 1))[tasks]
        for part_weights, counts in (
            (paired_weights, pair_counts),
            (1 - paired_weights, start_counts),
            (1 - paired_weights, end_counts),
        )
    ]
    return np.select(parts, weights) / len(pair_counts)


def estimate_unpaired_difference(
    start: FloatArray, end: FloatArray, *, span: float, tasks: IntArray, clusters: IntArray | None
) -> Estimate:
    """Estimate the mean of `end` minus that of `start`, with `tasks` weighted equally.

    `span` is the range of the scores, and `clusters` groups dependent items.
    """
    weights, parts = compute_unpaired_weights(start, end, tasks), _split_items(start, end)
    # From the lowest score, pass/fail values are flips, which get Wilson's interval.
    lowest = min(np.nanmin(start), np.nanmin(end))
    start_values, end_values = np.nan_to_num(start - lowest), np.nan_to_num(end - lowest)

    def estimate_part(values: FloatArray, part: BoolArray) -> Estimate:
        part_tasks = np.unique(tasks[part], return_inverse=True)[1]
        task_weights = np.bincount(part_tasks, weights[part]).astype(float)
        return estimate_mean_difference(values[part], span=span, tasks=part_tasks, task_weights=task_weights)

    changes = end_values - start_values
    part_margins = [
        reverse_margins(estimate_part(start_values, parts[1]).margins),
        estimate_part(end_values, parts[2]).margins,
    ]
    pair_count, unshared_count = int(parts[0].sum()), int(min(parts[1].sum(), parts[2].sum()))
    if 0 < pair_count < PRIOR_PAIR_COUNT <= unshared_count - pair_count:
        # A few chance overlaps cannot show their own variance, so they get that of independent scores.
        variance = float(np.nanvar(start, ddof=1) + np.nanvar(end, ddof=1))
        standard_error = float(np.linalg.norm(weights[parts[0]])) * variance**0.5
        part_margins.append(make_t_margins(standard_error, unshared_count - 1))
    elif pair_count:
        part_margins.append(estimate_part(changes, parts[0]).margins)
    margins = combine_margins(*part_margins)
    method = "paired and unpaired intervals combined" if parts[0].any() else "unpaired intervals combined"
    if clusters is not None:
        strata = np.unique(3 * tasks + np.select(parts, range(3)), return_inverse=True)[1]
        # CR2 weighs the items equally, so each one's true weight goes into its value.
        terms = center_by_group(changes, strata) * weights * len(weights)
        cluster_margins = make_t_margins(*compute_cr2_error(terms, np.zeros_like(tasks), clusters))
        margins = take_widest_margins(margins, cluster_margins)
        method += ", CR2"
    return Estimate(float(weights @ changes), margins, method)


def _split_items(start: FloatArray, end: FloatArray) -> list[BoolArray]:
    """Return the masks of the shared items, of those only in `start`, and of those only in `end`."""
    return [~np.isnan(start + end), np.isnan(end), np.isnan(start)]
