"""The scales of a score and its truth: the size of an SD in each, and how far the data relate the two."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from realgain.comparison.labels import select_labels
from realgain.comparison.result import MIN_RELIABLE_CLUSTERS
from realgain.diagnostics.pairwise_accuracy import is_binary, select_labelled_rows
from realgain.finding import Finding
from realgain.scores.schemas import NUMERIC_COLUMNS
from realgain.scores.table import (
    ScoreTable,
    compact_codes,
    compute_cluster_codes,
    compute_group_codes,
    filter_rows,
    get_codes,
    get_values,
    has_multiple_labels,
    mark_rows,
)
from realgain.stats.percentiles import encode_percentiles
from realgain.stats.slopes import Slope, SlopeBounds, bound_slope
from realgain.utils.arrays import BoolArray, FloatArray, center_by_group

# A slope within versions holds for a shift between them only as far as the relation is linear. Its error
# grows with the square of the shift: for a rare pass/fail truth, to a tenth at one SD.
CURVATURE_ERROR, MAX_CURVATURE_ERROR = 0.1, 0.25
# A score with this reliability orders about 0.72 of the pairs as an exact truth does.
MIN_SCORE_RELIABILITY = 0.3
MAX_NOISY_TRUTH_RELIABILITY = 0.6


@dataclass(frozen=True)
class CommonScale:
    """Both versions' rows that have a score and a truth, and the size of one SD of each column."""

    table: ScoreTable
    score_unit: float
    truth_unit: float
    is_binary: bool


def compute_paired_scale(table: ScoreTable, start: str, end: str) -> CommonScale | None:
    """Return the scale of the items in `table` that are labelled in `start` and `end`, or None if none is."""
    labels = select_labels(select_labelled_rows(table), start, end)
    return compute_common_scale(labels.labelled_rows, end) if labels else None


def compute_common_scale(rows: ScoreTable, end: str) -> CommonScale | None:
    """Return the scale of two versions' `rows`, paired or not, of which `end` is the later version.

    The result is None if either version has no row with both a score and a truth.
    """
    rows = select_labelled_rows(rows)
    if not has_multiple_labels(rows, "version"):
        return None
    score, truth = get_values(rows, "score"), get_values(rows, "truth")
    is_end = mark_rows(rows, "version", end)
    score_sd, truth_sd = (_compute_pooled_sd(values, is_end) or 1.0 for values in (score, truth))
    if is_binary(score) and is_binary(truth):
        # Pass rates are already comparable; their SDs would only reflect how rare passing is.
        return CommonScale(rows, truth_sd * float(np.ptp(score) / np.ptp(truth)), truth_sd, True)
    if is_binary(truth):
        # Pass/fail hides the gains that do not cross its threshold.
        truth_sd = compute_latent_sd(truth)
    return CommonScale(rows, score_sd, truth_sd, False)


def bound_truth_per_score(rows: ScoreTable, score: FloatArray, truth: FloatArray) -> SlopeBounds:
    """Return the bounds on the slope of `truth` on `score`, which have one element for each of `rows`."""
    items, clusters = compact_codes(get_codes(rows, "unit")), compute_cluster_codes(rows)
    if clusters.max() + 1 < MIN_RELIABLE_CLUSTERS:
        clusters = items
    groups = compute_group_codes(rows, "version", "task")
    return bound_slope(score, truth, groups=groups, items=items, clusters=clusters)


def bound_gain_conversion(
    rows: ScoreTable, start: str, score: FloatArray, truth: FloatArray
) -> tuple[Slope, Slope, float]:
    """Return the least and the most gain in `truth` per gain in `score`, and a relative error from curvature.

    The arrays have one element for each of `rows`, which are those of `start` and of one other version.
    """
    bounds, is_start = bound_truth_per_score(rows, score, truth), mark_rows(rows, "version", start)
    if is_binary(score) and is_binary(truth):
        # False passes that a loop learns would lower the pooled slope, and so hide themselves.
        start_bounds = bound_truth_per_score(filter_rows(rows, is_start), score[is_start], truth[is_start])
        lower = max(bounds.lower, start_bounds.forward, key=lambda slope: slope.lower_limit)
        # A pass rate claims no more than itself.
        unit = float(np.ptp(truth) / np.ptp(score))
        return replace(lower, value=min(lower.value, unit)), Slope(unit), 0.0
    shift = score[is_start].mean() - score[~is_start].mean()
    variance = np.mean(center_by_group(score, compute_group_codes(rows, "version", "task")) ** 2)
    error = CURVATURE_ERROR * shift**2 / variance if variance else MAX_CURVATURE_ERROR
    return bounds.lower, bounds.upper, min(float(error), MAX_CURVATURE_ERROR)


def compute_min_truth_per_score(rows: ScoreTable, start: str) -> float:
    """Return the least change in the truth that one unit of a sound score implies, or 0 if none is sure.

    `rows` are those of `start` and of one other version, and higher is better in both columns.
    """
    score, truth = get_values(rows, "score"), get_values(rows, "truth")
    lower, _, curvature_error = bound_gain_conversion(rows, start, score, truth)
    return max(0.0, lower.lower_limit) * (1 - curvature_error)


def adjust_for_label_noise(finding: Finding, table: ScoreTable) -> Finding:
    """Return `finding`, a D1 or D2 of `table`, as inconclusive if it fails for noise that is the truth's."""
    if finding.status != "fails":
        return finding
    rows = to_normal_scores(select_labelled_rows(table))
    bounds = bound_truth_per_score(rows, get_values(rows, "score"), get_values(rows, "truth"))
    score_reliability, truth_reliability = bounds.min_score_reliability, bounds.max_truth_reliability
    if score_reliability < MIN_SCORE_RELIABILITY or truth_reliability > MAX_NOISY_TRUTH_RELIABILITY:
        return finding
    note = (
        f"Repeated answers show that about {1 - truth_reliability:.0%} of the truth's variance is noise, "
        "which could explain this. Average several ratings of each answer."
    )
    return replace(finding, status="inconclusive", notes=[*finding.notes, note])


def to_normal_scores(rows: ScoreTable) -> ScoreTable:
    """Return `rows` with the normal quantiles of their ranks as values, which no skew of a scale changes."""
    one_group = np.zeros(len(rows), dtype=np.int8)
    encoded = {name: encode_percentiles(get_values(rows, name), one_group) for name in NUMERIC_COLUMNS}
    return ScoreTable(rows.assign(**{name: ndtri(ranks)[codes] for name, (ranks, codes) in encoded.items()}))


def compute_latent_sd(outcomes: np.ndarray) -> float:
    """Return the change in the mean of binary `outcomes` per SD of latent quality (the biserial scale)."""
    rate = np.mean(outcomes == outcomes.max())
    return float(np.ptp(outcomes)) * float(np.exp(-(ndtri(rate) ** 2) / 2) / np.sqrt(2 * np.pi))


def _compute_pooled_sd(values: FloatArray, is_end: BoolArray) -> float:
    """Return the SD of `values`, with the two versions weighted equally."""
    if not np.ptp(values):
        return 0.0
    squares = (values - (values[is_end].mean() + values[~is_end].mean()) / 2) ** 2
    return float(np.sqrt((squares[is_end].mean() + squares[~is_end].mean()) / 2))
