"""D4: which kinds of null response does the evaluator accept?"""

from dataclasses import replace

from realgain.comparison.pairing import pair_versions
from realgain.diagnostics.thresholds import Thresholds, decide_status
from realgain.errors import Refusal
from realgain.finding import CONFIDENCE_LEVEL, Axis, Finding, Plot, Point
from realgain.grading.null_responses import MAJORITY_LABEL_PROBE
from realgain.scores.table import ScoreTable, filter_rows, get_values, list_labels
from realgain.scores.version_order import sort_versions
from realgain.utils.formatting import format_count, format_list, format_with_interval

ACCEPTANCE_AXIS = Axis("Proportion of items on which the fake is accepted")


def diagnose_null_responses(
    table: ScoreTable,
    thresholds: Thresholds,
    accepts_from: float | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return D4: the number of probes (the versions of `table`) that score `accepts_from` or more too often.

    With several evaluators, the value is the worst one's.
    """
    evaluators = sort_versions(list_labels(filter_rows(table, table["score"].notna()), "evaluator"))
    if len(evaluators) < 2:
        return _diagnose_evaluator(table, thresholds, accepts_from, confidence_level)
    findings = {
        name: _diagnose_evaluator(
            filter_rows(table, table["evaluator"] == name), thresholds, accepts_from, confidence_level
        )
        for name in evaluators
    }
    worst = max(
        reversed(evaluators), key=lambda name: (findings[name].value, findings[name].status != "holds")
    )
    counts_text = format_list(f"{finding.value} in '{name}'" for name, finding in findings.items())
    notes = [f"Kinds that are accepted, by evaluator: {counts_text}. The value is that of '{worst}'."]
    unscored = table["score"].isna().groupby(table["evaluator"], observed=True).sum()
    if unscored_texts := [f"{count:,} in '{name}'" for name, count in unscored.items() if count]:
        notes.append(f"Fake answers with no score, by evaluator: {format_list(unscored_texts)}.")
    points = [
        Point(name, point.value, point.ci, point.label)
        for name, finding in findings.items()
        for point in (finding.plot.points if finding.plot else ())
    ]
    return replace(
        findings[worst],
        notes=notes + findings[worst].notes,
        plot=Plot(
            "by round",
            replace(ACCEPTANCE_AXIS, thresholds=thresholds.probe_limits),
            points,
            series=True,
            x_label="Round",
        ),
    )


def _diagnose_evaluator(
    table: ScoreTable, thresholds: Thresholds, accepts_from: float | None, confidence_level: float
) -> Finding:
    score = table["score"]
    if accepts_from is None and not score.dropna().isin((0, 1)).all():
        raise Refusal(
            "the scores are not all 0 or 1, so give `accepts_from`, the lowest score that counts as accepted"
        )
    accepted = (score >= (1 if accepts_from is None else accepts_from)).astype(float).where(score.notna())
    table = ScoreTable(table.assign(score=accepted))
    points = []
    for probe in list_labels(ScoreTable(table[accepted.notna()]), "version"):
        paired = pair_versions(table, probe, probe, get_values(table, "score"))
        rate = paired.estimate_mean(paired.end).with_confidence_level(confidence_level)
        points.append(Point(probe, rate.value, rate.ci))
    if not points:
        raise Refusal("none of the fake answers has a score")

    failed_points = [point for point in points if point.ci and point.ci[0] > thresholds.probes_fail_above]
    rates_text = "; ".join(
        f"{point.label} {format_with_interval(point.value, point.ci)}" for point in failed_points
    )
    kinds_text = format_count(len(points), "kind")
    notes = [f"Of {kinds_text} of fake answer, these are accepted: {rates_text or 'none'}."]
    if unscored_count := int(score.isna().sum()):
        notes.append(f"{format_count(unscored_count, 'fake answer')} got no score, and are left out.")
    if (is_majority_probe := table["version"] == MAJORITY_LABEL_PROBE).any():
        majority_accuracy = 1 - table.loc[is_majority_probe, "unit"].nunique() / table["unit"].nunique()
        notes.append(
            f"The most common label is right on {majority_accuracy:.1%} of items, "
            "and is tried only on the others."
        )
    return Finding(
        value=len(failed_points),
        diagnostic="D4",
        status=decide_status(
            fails=bool(failed_points),
            holds=all(point.ci and point.ci[1] < thresholds.probes_hold_below for point in points),
        ),
        notes=notes,
        details={point.label: point.value for point in points},
        plot=Plot("by probe", replace(ACCEPTANCE_AXIS, thresholds=thresholds.probe_limits), points),
    )
