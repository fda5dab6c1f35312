"""Measures with one value per round of a loop. They set no diagnostic's status."""

import pandas as pd

from realgain.diagnostics.by_round import RoundDiagnostic, compute_standardised_gains, diagnose_each_round
from realgain.diagnostics.drift import DRIFT_REQUIREMENTS
from realgain.diagnostics.pairwise_accuracy import PAIRWISE_ACCURACY_AXIS
from realgain.diagnostics.thresholds import Thresholds
from realgain.diagnostics.truth_relation import mark_truth_relation
from realgain.finding import CONFIDENCE_LEVEL, Axis, Finding, Plot, Point
from realgain.scores.joining import join_truth, select_in_loop_scores
from realgain.scores.table import ScoreTable, list_labels, orient_scores, select_score_columns
from realgain.scores.version_order import sort_versions
from realgain.utils.formatting import format_count, format_list, format_with_interval

MAX_LISTED_ROUNDS = 12
PAIRED_TRUTH_REQUIREMENT = "a `truth` for the same items at the start and in a later round"
REQUIREMENTS = {
    "D1": "a `truth` that varies within a round",
    "D2": "a graded `truth` that varies among the answers above the start's mean",
    "D3": "scores",
    "D5": PAIRED_TRUTH_REQUIREMENT,
    "D6": DRIFT_REQUIREMENTS,
}
SERIES_LABELS = {"score": "The loop's own score", "truth": "The truth"}


@select_score_columns
def compute_diagnostic_by_round(
    scores: pd.DataFrame,
    thresholds: Thresholds,
    diagnostic: RoundDiagnostic,
    truth: pd.DataFrame | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return `diagnostic` on `scores` and `truth` for the last round, with a plot of all rounds.

    `details` has each round's value under its name, and the `lowest` and `highest` of them.
    """
    table = orient_scores(join_truth(scores, truth))
    rounds = diagnose_each_round(table, diagnostic, thresholds, confidence_level)
    findings = {name: finding for name, finding in rounds.items() if finding}
    points = [Point(name, float(finding.value or 0), finding.ci) for name, finding in findings.items()]
    if not points:
        return Finding(value=None, notes=[f"Needs {REQUIREMENTS[diagnostic]}."])

    last_finding, values = findings[points[-1].label], [point.value for point in points]
    value_by_round = {name: finding.value if finding else None for name, finding in rounds.items()}
    notes = [f"The value is the last of these: {_format_points(points)}."]
    if grouping := last_finding.details.get("pairs_among"):
        pool_clause = ", in the pool that all evaluators scored" if diagnostic == "D6" else ""
        notes.append(f"Pairs are of {grouping}{pool_clause}.")
    if missing_rounds := [name for name in rounds if name not in findings]:
        notes.append(f"Nothing to compute it from in: {format_list(missing_rounds)}.")
    if (run_count := table["run"].nunique()) > 1 and diagnostic != "D5":
        notes.append(f"The {run_count} runs are pooled, and the intervals are over items alone.")
    notes += _describe_excluded_rows(table, ["score"] if diagnostic == "D3" else ["score", "truth"])
    return Finding(
        value=last_finding.value,
        ci=last_finding.ci,
        notes=notes,
        details={**value_by_round, "lowest": min(values), "highest": max(values)},
        plot=Plot(
            "by round", last_finding.axis or PAIRWISE_ACCURACY_AXIS, points, series=True, x_label="Round"
        ),
    )


@select_score_columns
def compute_gain_trajectories(
    scores: pd.DataFrame, truth: pd.DataFrame | None = None, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the change in `truth`, in SDs, from the start to the last labelled round.

    The plot shows the change in both `scores` and `truth` for every round.
    """
    table = orient_scores(select_in_loop_scores(scores, truth))
    gains = compute_standardised_gains(table, confidence_level)
    if not gains.get("truth"):
        return Finding(value=None, notes=[f"Needs {PAIRED_TRUTH_REQUIREMENT}."])
    series = {
        column: [Point(name, gain.value, gain.ci, SERIES_LABELS[column]) for name, gain in by_version.items()]
        for column, by_version in gains.items()
    }
    values = {f"{column} {point.label}": point.value for column in series for point in series[column]}
    start = sort_versions(list_labels(table, "version"))[0]
    end, final_gain = list(gains["truth"].items())[-1]
    plotted_points = [
        point
        for column, points in series.items()
        for point in (Point(start, 0.0, None, SERIES_LABELS[column]), *points)
    ]
    finding = Finding(
        value=final_gain.value,
        ci=final_gain.ci,
        p_value=final_gain.p_value,
        notes=[
            f"The value is the truth's change from '{start}' to '{end}', in its SDs over those two rounds.",
            *(f"{SERIES_LABELS[column]}: {_format_points(points)}." for column, points in series.items()),
            *_describe_excluded_rows(table, list(SERIES_LABELS)),
        ],
        details={**values, "sd": 1.0, "scale": "other"},
        plot=Plot(
            "by round",
            Axis("Change from the start, in SDs", reference=0),
            plotted_points,
            series=True,
            x_label="Round",
        ),
    )
    return mark_truth_relation(finding, table)


def _format_points(points: list[Point]) -> str:
    return format_list(
        (f"{format_with_interval(point.value, point.ci)} in '{point.label}'" for point in points),
        MAX_LISTED_ROUNDS,
    )


def _describe_excluded_rows(table: ScoreTable, columns: list[str]) -> list[str]:
    return [
        f"Left out for want of a {column}: {missing_count:,} of {format_count(len(table), 'row')}."
        for column in columns
        if (missing_count := int(table[column].isna().sum()))
    ]
