"""Whether a truth is only a copy of the score, or runs against it. Either makes it unfit as a check."""

from dataclasses import replace
from typing import Literal

import numpy as np

from realgain.diagnostics.pairwise_accuracy import is_binary
from realgain.finding import Finding
from realgain.scores.table import ScoreTable, compact_codes, get_codes, get_values, orient_scores
from realgain.utils.arrays import FloatArray, center_by_group

TruthRelation = Literal["copy", "opposed"]
# Rounding leaves a copy's correlation above this, and no two measurements reach it.
MIN_COPY_CORRELATION = 0.9999
# Within versions, and by at least two standard errors below 0. A mildly hacked reward lies above it.
MAX_OPPOSED_CORRELATION = -0.25
# A good judge can agree with fewer pass/fail labels than this by chance.
MIN_COPIED_LABEL_COUNT = 300
# Most tables show in this many rows that they are no copy, which saves sorting them all.
SCREENING_ROW_COUNT = 1000


def classify_truth(table: ScoreTable) -> TruthRelation | None:
    """Return whether the truth of `table` is a monotonic function of its score, opposes it, or neither."""
    table = orient_scores(table)
    score, truth = get_values(table, "score"), get_values(table, "truth")
    has_score = ~np.isnan(score)
    rows = np.flatnonzero(has_score & ~np.isnan(truth))
    score, truth = score[rows], truth[rows]
    if not len(truth) or not np.ptp(truth) or not np.ptp(score):
        return None
    x, y = score - score.mean(), truth - truth.mean()
    correlation = float(x @ y / np.linalg.norm(x) / np.linalg.norm(y))
    signed_truth = np.sign(correlation) * truth
    is_function = abs(correlation) > MIN_COPY_CORRELATION or all(
        _is_increasing_function(score[:count], signed_truth[:count]) for count in (SCREENING_ROW_COUNT, None)
    )
    is_small_sample = len(truth) < min(MIN_COPIED_LABEL_COUNT, np.count_nonzero(has_score) / 2)
    if is_function and not (is_small_sample and is_binary(truth)):
        return "copy"
    versions, tasks = (get_codes(table, name)[rows].astype(np.int64) for name in ("version", "task"))
    groups = compact_codes(versions * (tasks.max() + 1) + tasks)
    score, truth = center_by_group(score, groups), center_by_group(truth, groups)
    limit = min(MAX_OPPOSED_CORRELATION, -2 / np.sqrt(len(score)))
    return "opposed" if score @ truth < limit * np.sqrt((score @ score) * (truth @ truth)) - 1e-12 else None


def mark_truth_relation(finding: Finding, table: ScoreTable) -> Finding:
    """Return `finding` with the detail `truth_relation` of `table`, if it has one, for the card to weigh."""
    relation = classify_truth(table)
    return replace(finding, details=finding.details | {"truth_relation": relation}) if relation else finding


def _is_increasing_function(x: FloatArray, y: FloatArray) -> bool:
    order = np.argsort(x)
    x_steps, y_steps = np.diff(x[order]), np.diff(y[order])
    return bool((y_steps >= 0).all() and not y_steps[x_steps == 0].any())
