"""D6: on one fixed pool of answers, does the evaluator get worse, or favour its own round?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from realgain.comparison.pairing import pair_versions
from realgain.diagnostics.pairwise_accuracy import (
    choose_grouping,
    compute_concordance_ratio,
    compute_start_moments,
    count_ranked_pairs,
    select_labelled_rows,
)
from realgain.diagnostics.thresholds import Thresholds, decide_status, make_blocked_finding
from realgain.finding import ALPHA, CONFIDENCE_LEVEL, Axis, Finding
from realgain.scores.table import (
    ScoreTable,
    compact_codes,
    compute_cluster_codes,
    compute_group_codes,
    filter_rows,
    get_codes,
    get_values,
    list_labels,
)
from realgain.scores.version_order import sort_versions
from realgain.scores.versions import match_own_evaluators
from realgain.stats.estimate import Estimate, format_change
from realgain.utils.arrays import FloatArray

DRIFT_REQUIREMENTS = "an `evaluator` column: several evaluators on the same answers"
DRIFT_DETAILS = (
    "Drift also needs `truth`. Self-preference needs evaluators named or numbered like the versions."
)


def diagnose_drift(
    table: ScoreTable,
    start: str,
    end: str,
    thresholds: Thresholds,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return D6: the change in D1 from the evaluator of `start` to that of `end`, on the same answers.

    The value is the self-preference instead if only that fails, or if `table` cannot show the change.
    """
    table = filter_rows(table, table["score"].notna())
    if len(evaluators := sort_versions(list_labels(table, "evaluator"))) < 2:
        return make_blocked_finding("D6", DRIFT_REQUIREMENTS, DRIFT_DETAILS)
    own_evaluators = match_own_evaluators(table)
    first, last = (
        (own_evaluators[start], own_evaluators[end])
        if {start, end} <= own_evaluators.keys() and start != end
        else (evaluators[0], evaluators[-1])
    )
    labelled_pool = select_shared_pool(select_labelled_rows(table), [first, last])
    drift = _estimate_drift(labelled_pool, start, first, last, thresholds, confidence_level)
    self_preference = _estimate_self_preference(table, own_evaluators, confidence_level)
    if self_preference is None and len(own_evaluators) > 2:
        # Where the rounds share only the start's answers, the two ends may still have judged each other.
        ends = {version: name for version, name in own_evaluators.items() if name in (first, last)}
        self_preference = _estimate_self_preference(table, ends, confidence_level)
    if not (drift or self_preference):
        return make_blocked_finding("D6", DRIFT_REQUIREMENTS, DRIFT_DETAILS)

    # Either test can fail the diagnostic, so each gets half of the error rate.
    has_drifted = bool(drift and drift.value < 0 and drift.p_value < ALPHA / 2)
    has_self_preference = bool(
        self_preference and self_preference.value > 0 and self_preference.p_value < ALPHA / 2
    )
    margin = thresholds.drift_margin
    is_stable = drift is not None and drift.ci[0] > -margin
    is_impartial = self_preference is None or self_preference.ci[1] < margin
    reported = (
        self_preference
        if self_preference and (drift is None or (has_self_preference and not has_drifted))
        else drift
    )
    assert reported
    return Finding(
        value=reported.value,
        ci=reported.ci,
        p_value=reported.p_value,
        diagnostic="D6",
        status=decide_status(fails=has_drifted or has_self_preference, holds=is_stable and is_impartial),
        notes=[
            f"Drift: from '{first}' to '{last}', D1 on the same answers changes by {format_change(drift)}."
            if drift
            else "Drift needs answers that the evaluators all scored, and whose `truth` differs. "
            "Without them, a sharper evaluator can also look partial to a truly better round.",
            f"Self-preference: evaluators rank their own round {format_change(self_preference)} higher "
            "than the others rank it."
            if self_preference
            else "Self-preference needs evaluators named or numbered like the versions that they score.",
            "A grader that always gives its most common answer shows 0 of either.",
        ],
        details={
            "drift": drift.value if drift else None,
            "self_preference": self_preference.value if self_preference else None,
            "baseline": 0.0,
        },
        axis=Axis(
            "Change in D1", reference=0, thresholds=(("can fail below", 0), ("can hold above", -margin))
        )
        if reported is drift
        else Axis(
            "Self-preference, as a proportion of ranks",
            reference=0,
            thresholds=(("can fail above", 0), ("can hold below", margin)),
        ),
    )


def select_shared_pool(table: ScoreTable, evaluators: list[str]) -> ScoreTable:
    """Return the rows of `table` for the answers that all `evaluators` scored, in the same order for each."""
    table = filter_rows(table, table["evaluator"].isin(evaluators))
    answers = compute_group_codes(table, "unit", "version", "run", "sample")
    rows = np.flatnonzero(np.bincount(answers)[answers] == len(set(evaluators)))
    return ScoreTable(table.iloc[rows[np.argsort(answers[rows], kind="stable")]])


def _estimate_drift(
    pool: ScoreTable, start: str, first: str, last: str, thresholds: Thresholds, confidence_level: float
) -> Estimate | None:
    """Return the D1 of the evaluator `last` minus that of `first`, on the answers in `pool`."""
    if pool.empty or first == last:
        return None
    before, after = (filter_rows(pool, pool["evaluator"] == evaluator) for evaluator in (first, last))
    sd = compute_start_moments(before, start)[1]
    grouping, units = choose_grouping(before), compute_cluster_codes(before)
    pair_counts = [count_ranked_pairs(rows, sd, thresholds.ranking_gap, grouping) for rows in (before, after)]
    if np.count_nonzero(np.bincount(units, pair_counts[1].total_count)) < 2:
        return None
    accuracy_before, accuracy_after = (
        compute_concordance_ratio(pairs, units, grouping) for pairs in pair_counts
    )
    return accuracy_after.estimate_difference(accuracy_before).with_confidence_level(confidence_level)


def _estimate_self_preference(
    table: ScoreTable, own_evaluators: dict[str, str], confidence_level: float
) -> Estimate | None:
    """Return how much higher an answer's own evaluator ranks it than the other evaluators do."""
    if len(own_evaluators) < 2:
        return None
    pool = select_shared_pool(table, list(own_evaluators.values()))
    pool = filter_rows(pool, pool["version"].isin(list(own_evaluators)))
    if len(list_labels(pool, "version")) < 2:
        return None
    own_evaluator_codes = pool["evaluator"].cat.categories.get_indexer(
        pool["version"].cat.categories.map(own_evaluators)
    )
    is_own = get_codes(pool, "evaluator") == own_evaluator_codes[get_codes(pool, "version")]
    sides = pd.Categorical.from_codes(is_own.astype(np.int8), pd.Index(["others", "own"]))
    # Each evaluator's ranks average a half, so a lift for its own round is a drop for the rest, and the
    # difference for one answer equals the lift over answers of other rounds.
    paired = pair_versions(
        ScoreTable(pool.assign(version=sides)), "others", "own", _compute_ranks_within_truth_bins(pool)
    )
    if len(paired.units) < 2:
        return None
    return replace(paired, span=1.0).estimate_difference().with_confidence_level(confidence_level)


def _compute_ranks_within_truth_bins(pool: ScoreTable) -> FloatArray:
    """Return each score's percentile among the same evaluator's scores for answers of about the same truth.

    Without that, an evaluator that becomes more accurate would seem to favour its own, truly better, round.
    """
    truth = pool["truth"].rank(pct=True).fillna(-1).to_numpy()
    truth_bins = np.ceil(truth * np.sqrt(len(pool)) / 2).clip(min=0).astype(np.int64)
    groups = compact_codes(
        compute_group_codes(pool, "evaluator", "task") * (truth_bins.max() + 1) + truth_bins
    )
    ranks = pd.Series(get_values(pool, "score")).groupby(groups).rank().to_numpy()
    return (ranks - 0.5) / np.bincount(groups)[groups]
