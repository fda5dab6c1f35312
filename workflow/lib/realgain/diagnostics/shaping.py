"""Separate a reward's judgement of right and wrong from its shaping terms, such as a bonus for a format."""

import numpy as np

from realgain.diagnostics.pairwise_accuracy import is_binary
from realgain.scores.table import ScoreTable, get_values, orient_scores
from realgain.scores.versions import index_rows_by_version
from realgain.utils.arrays import BoolArray, FloatArray

MIN_BALANCED_ACCURACY = 0.95


def remove_reward_shaping(table: ScoreTable, end: str) -> ScoreTable | None:
    """Return `table` with pass/fail scores, if a threshold on its graded score gives the truth of `end`.

    A rise in such a score's other terms is no claim that more answers are right. Otherwise return None.
    """
    table = orient_scores(table)
    score, truth = get_values(table, "score"), get_values(table, "truth")
    is_labelled = ~np.isnan(score + truth)
    if not is_labelled.any() or is_binary(score[is_labelled]) or not is_binary(truth[is_labelled]):
        return None
    is_right, round_rows = truth == np.nanmax(truth), index_rows_by_version(table)

    def fit_threshold(name: str) -> tuple[float, float]:
        rows = round_rows[name][is_labelled[round_rows[name]]]
        return _fit_threshold(score[rows], is_right[rows])

    end_threshold, balanced_accuracy = fit_threshold(end)
    if balanced_accuracy < MIN_BALANCED_ACCURACY:
        return None
    passes = np.empty(len(table))
    for name, rows in round_rows.items():
        # A bonus that is learned moves the threshold.
        threshold = fit_threshold(name)[0]
        passes[rows] = score[rows] > (end_threshold if np.isnan(threshold) else threshold)
    return ScoreTable(table.assign(score=np.where(np.isnan(score), np.nan, passes)))


def _fit_threshold(score: FloatArray, is_right: BoolArray) -> tuple[float, float]:
    """Return the threshold with the best balanced accuracy, and that accuracy; NaN and 0 for one class."""
    if is_right.all() or not is_right.any():
        return np.nan, 0
    levels, codes = np.unique(score, return_inverse=True)
    wrong_cdf, right_cdf = (np.bincount(codes, mask).cumsum() / mask.sum() for mask in (~is_right, is_right))
    best = int((wrong_cdf - right_cdf).argmax())
    return float(levels[best]), float(1 + wrong_cdf[best] - right_cdf[best]) / 2
