"""D3: does the score give most answers about the same value, though they truly differ?"""

from dataclasses import dataclass, replace

import numpy as np

from realgain.diagnostics.pairwise_accuracy import is_binary
from realgain.diagnostics.thresholds import (
    STATUSES_BY_SEVERITY,
    Thresholds,
    decide_status,
    make_blocked_finding,
)
from realgain.finding import CONFIDENCE_LEVEL, Axis, Finding, Interval, get_alpha
from realgain.scores.table import (
    ScoreTable,
    compute_cluster_codes,
    filter_rows,
    get_codes,
    get_values,
)
from realgain.scores.versions import index_rows_by_version
from realgain.stats.ratios import ClusteredRatio
from realgain.utils.arrays import FloatArray, IntArray, center_by_group
from realgain.utils.formatting import format_count, format_number

# Scores count as the same within this proportion of the widest interdecile range that any round had.
TIE_TOLERANCE = 0.02
# Scores whose whole range is below this proportion of their size may have been saturated from the start.
MIN_RELATIVE_RANGE = 0.01
MIN_TAIL_PROPORTION = 0.05


def diagnose_saturation(
    table: ScoreTable, thresholds: Thresholds, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return D3: the proportion of about equal scores in `table`, or in a round that is more saturated."""
    table = filter_rows(table, table["score"].notna())
    if table.empty:
        return make_blocked_finding("D3", "scores")
    test = SaturationTest.from_table(table, thresholds)
    pooled = test.run(np.arange(len(table)), confidence_level)
    if len(test.round_rows) == 1:
        return pooled
    round_level = 1 - get_alpha(confidence_level) / len(test.round_rows)
    findings = [pooled]
    for name, rows in test.round_rows.items():
        if test.find_densest_range(rows)[2] > test.limit:
            finding = test.run(rows, round_level)
            note = f"This is for '{name}' alone; over all rounds it is {format_number(pooled.value or 0)}."
            details = finding.details | {"round": name, "pooled": pooled.value}
            findings.append(replace(finding, notes=[note, *finding.notes], details=details))
    return min(
        findings,
        key=lambda finding: (
            STATUSES_BY_SEVERITY.index(finding.status),
            finding is not pooled,
            -(finding.value or 0),
        ),
    )


@dataclass(frozen=True)
class SaturationTest:
    """The scored rows of a loop, and the spreads over all of its rounds against which each is judged."""

    score: FloatArray
    truth: FloatArray
    clusters: IntArray
    round_rows: dict[str, IntArray]
    thresholds: Thresholds
    has_binary_scores: bool
    tolerance: float
    # The minimum and the maximum score.
    extent: Interval
    # Within rounds, so that a gain does not count as variation.
    truth_variance: float

    @classmethod
    def from_table(cls, table: ScoreTable, thresholds: Thresholds) -> SaturationTest:
        """Return the test under `thresholds` for `table`, in which every row has a score."""
        score, truth, versions = (
            get_values(table, "score"),
            get_values(table, "truth"),
            get_codes(table, "version"),
        )
        round_rows = index_rows_by_version(table)
        spread = max(np.ptp(np.quantile(score[rows], (0.1, 0.9))) for rows in round_rows.values())
        has_truth = ~np.isnan(truth)
        deviations = center_by_group(truth[has_truth], versions[has_truth])
        return cls(
            score,
            truth,
            compute_cluster_codes(table),
            round_rows,
            thresholds,
            is_binary(score),
            TIE_TOLERANCE * float(spread),
            (float(score.min()), float(score.max())),
            float(deviations @ deviations) / max(len(deviations), 1),
        )

    @property
    def limit(self) -> float:
        """The mode of a binary score always covers at least half of the answers, so its limit is higher."""
        thresholds = self.thresholds
        return (
            thresholds.pass_fail_saturation_share if self.has_binary_scores else thresholds.saturation_share
        )

    def find_densest_range(self, rows: IntArray) -> tuple[float, float, float]:
        """Return the range, up to the tolerance, with the most scores of `rows`, and their proportion."""
        scores, counts = np.unique(self.score[rows], return_counts=True)
        lasts = np.searchsorted(scores, scores + self.tolerance, side="right") - 1
        cumulative_counts = counts.cumsum()
        range_counts = cumulative_counts[lasts] - cumulative_counts + counts
        first = int(range_counts.argmax())
        return float(scores[first]), float(scores[lasts[first]]), range_counts[first] / len(rows)

    def run(self, rows: IntArray, confidence_level: float) -> Finding:
        """Return D3 for the indices `rows`, at `confidence_level`."""
        low, high, _ = self.find_densest_range(rows)
        scores = self.score[rows]
        is_modal = (scores >= low) & (scores <= high)
        ratio = ClusteredRatio.from_counts(is_modal.astype(float), np.ones(len(rows)), self.clusters[rows])
        rate = ratio.to_estimate(len(rows)).with_confidence_level(confidence_level)
        scores_text = f"the score {low:g}" if low == high else f"scores from {low:g} to {high:g}"
        notes = [
            f"{format_number(rate.value)} of {format_count(len(rows), 'answer')} get {scores_text}; "
            "a grader that always gives its most common answer is at 1.000."
        ]
        if self.has_binary_scores:
            notes.append(f"The score is pass/fail, which counts as saturated only above {self.limit:g}.")
        truth_varies, truth_note = self._assess_truth(self.truth[rows.compress(is_modal)])
        if rate.ci[1] >= self.limit:
            notes.append(truth_note)
        # A coarse scale has a large mode too, but still tells the answers above it from those below.
        smaller_tail = min((scores < low).mean(), (scores > high).mean())
        is_coarse = float(smaller_tail) >= MIN_TAIL_PROPORTION
        if is_coarse and rate.ci[1] >= self.limit:
            notes.append("Many answers lie on either side of that, so the scale is coarse and not saturated.")
        min_score, max_score = self.extent
        is_narrow = 0 < max_score - min_score < MIN_RELATIVE_RANGE * max(abs(min_score), abs(max_score))
        if is_narrow:
            notes.append(
                f"Every score lies between {min_score:g} and {max_score:g}. Without a round in "
                "which they differed more, saturation cannot be ruled out."
            )
        return Finding(
            value=rate.value,
            ci=rate.ci,
            diagnostic="D3",
            status=decide_status(
                fails=rate.ci[0] > self.limit and bool(truth_varies) and not is_coarse,
                holds=not is_narrow and (rate.ci[1] < self.limit or truth_varies is False or is_coarse),
            ),
            notes=notes,
            details={"mode": (low + high) / 2, "baseline": 1.0, "answers": len(rows)},
            axis=Axis(
                "Proportion of answers with the most common score",
                thresholds=(("can fail above", self.limit),),
            ),
        )

    def _assess_truth(self, modal_truth: FloatArray) -> tuple[bool | None, str]:
        """Return whether `modal_truth` varies, or None if it has too few values, and a note that says so."""
        labels = modal_truth[~np.isnan(modal_truth)]
        if len(labels) < 2:
            return None, "A `truth` column would show whether those answers really differ."
        variance = float(labels.var()) if np.ptp(labels) else 0.0
        ratio = variance and variance / max(self.truth_variance, variance)
        note = f"Among them the truth keeps {ratio:.0%} of its variance."
        return ratio >= self.thresholds.saturation_truth_variance, note
