"""Format comparisons, findings and cards as plain text."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from realgain.comparison.result import Comparison, RegradeResult, describe_weights
from realgain.diagnostics.thresholds import DIAGNOSTIC_TITLES
from realgain.finding import Finding, Plot
from realgain.report.formatting import STATUS_LABELS, format_computed_value, format_point_label
from realgain.report.plots import group_points_by_line
from realgain.utils.formatting import (
    escape_control_characters,
    format_count,
    format_number,
    format_p_value,
    format_with_interval,
)

if TYPE_CHECKING:
    import pandas as pd

    from realgain.cards.schema import Card
    from realgain.judging.probe import Probed

MAX_DISPLAYED_ROWS = 50


def format_comparison(comparison: Comparison) -> str:
    """Format `comparison` and its other metrics. Shared warnings come first and shared notes last, once."""
    results = [comparison, *comparison.other_metrics]
    warnings = dict.fromkeys(warning for result in results for warning in result.warnings)
    shared_notes = [note for note in comparison.notes if all(note in result.notes for result in results)]
    blocks = [_wrap_paragraphs(warnings, "Warning: ")]
    blocks += [
        _format_metric(result, [note for note in result.notes if note not in shared_notes])
        for result in results
    ]
    if comparison.other_metrics:
        shared_notes.append("Each metric is compared by itself; --metric NAME shows one.")
    return _join_blocks([*blocks, _wrap_paragraphs(shared_notes, "- ")])


def format_finding(title: str, finding: Finding) -> str:
    """Format `finding`, which must have a value, under `title`."""
    assert finding.value is not None
    p_value = "" if finding.p_value is None else f", {format_p_value(finding.p_value)}"
    heading = f"{title}: {format_with_interval(finding.value, finding.ci)}{p_value} ({finding.basis})"
    return _join_blocks([[heading, *_wrap_paragraphs(finding.notes, "  ")]])


def format_diagnostic(finding: Finding) -> str:
    """Format the diagnostic `finding`: its status, notes, plotted points and examples."""
    assert finding.diagnostic
    value = (
        ""
        if finding.value is None
        else f", {format_with_interval(finding.value, finding.ci)} ({finding.basis})"
    )
    heading = f"{finding.diagnostic} {DIAGNOSTIC_TITLES[finding.diagnostic]}: {finding.status}{value}"
    points = finding.plot.points if finding.plot else []
    point_rows = [
        (format_point_label(point), format_with_interval(point.value, point.ci)) for point in points
    ]
    return _join_blocks(
        [
            [heading, *_wrap_paragraphs(finding.notes, "  ")],
            _align_columns(point_rows),
            _wrap_paragraphs(finding.examples, "- "),
        ]
    )


def format_grades(graded: pd.DataFrame) -> str:
    """Format the outcome counts of `graded`, and its first MAX_DISPLAYED_ROWS rows."""
    outcomes = graded["outcome"].fillna("left out")
    outcome_counts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.value_counts().items())
    if timeout_count := int(graded["timed_out"].sum()):
        outcome_counts += f"; of the incorrect, {timeout_count:,} timed out"
    exclusion_notes = [
        f"{row.id} is left out: {row.detail}."
        for row in graded[graded["outcome"].isna()].head(MAX_DISPLAYED_ROWS).itertuples()
    ]
    rows = [
        (
            str(row.id),
            str(row.outcome),
            "" if row.answer is None else " ".join(str(row.answer)[:200].split())[:30],
            str(row.detail)[:60],
        )
        for row in graded.assign(outcome=outcomes).head(MAX_DISPLAYED_ROWS).itertuples()
    ]
    table = _align_columns([("id", "outcome", "answer", "detail"), *rows])
    return _join_blocks(
        [
            [f"{format_count(len(graded), 'answer')}: {outcome_counts}"],
            _wrap_paragraphs(dict.fromkeys(exclusion_notes), "- "),
            table + _format_omitted_rows(len(graded)),
        ]
    )


def format_probe_results(tasks: Sequence[Probed]) -> str:
    """Format the outlook counts of `tasks`, and the MAX_DISPLAYED_ROWS with the lowest solve rates."""
    from realgain.judging.probe import OUTLOOK_DESCRIPTIONS, describe_missing_answers

    counts = [
        f"{description} on {format_count(count, 'task')}."
        for outlook, description in OUTLOOK_DESCRIPTIONS.items()
        if (count := sum(task.outlook == outlook for task in tasks))
    ]
    tasks_by_rate = sorted(tasks, key=lambda task: task.rate or 0)
    rows = [
        (
            task.id,
            f"{task.solved} of {task.attempts}",
            "" if task.rate is None else format_with_interval(task.rate, task.ci),
            task.outlook,
        )
        for task in tasks_by_rate[:MAX_DISPLAYED_ROWS]
    ]
    table = _align_columns([("id", "solved", "solve rate", "commit-first"), *rows])
    return _join_blocks(
        [
            _wrap_paragraphs([" ".join(counts)], ""),
            table + _format_omitted_rows(len(tasks)),
            _wrap_paragraphs(describe_missing_answers(tasks), "- "),
        ]
    )


def format_card(card: Card) -> str:
    """Format the `card` of a score table: warnings, verdict, measures and diagnostics."""
    verdict = [
        *_wrap_paragraphs([f"Verdict: {card.headline}"], ""),
        *_wrap_paragraphs((reason.text for reason in card.decided_by), "- "),
    ]
    printed_notes = set(card.warnings)
    measure_lines = []
    step_plots = _select_step_plots(card)
    for measure in card.measures:
        if not measure.diagnostic and measure.id not in step_plots:
            basis = "" if measure.basis in ("measured", None) else f" ({measure.basis})"
            measure_lines += [f"{measure.title}: {format_computed_value(measure)}{basis}"]
            measure_lines += _wrap_paragraphs(
                [" ".join(note for note in measure.notes if note not in printed_notes)], "    "
            )
            measure_lines += _wrap_paragraphs(measure.examples, "    - ")
            printed_notes |= set(measure.notes)
    diagnostic_lines = []
    for key, result in card.diagnostics.items():
        value = "" if result.value is None else format_with_interval(result.value, result.ci)
        status = STATUS_LABELS[result.status][1]
        if result.status == "fails":
            status = status.upper()
        title = f"{key} {DIAGNOSTIC_TITLES[key]:<28}"
        if result.status == "blocked":
            # The first note says what is missing. Reports and JSON have the rest.
            diagnostic_lines.append(title + ". ".join([status, *result.notes[:1]]))
            continue
        diagnostic_lines.append(f"{title}{status:<14}{value}".rstrip())
        diagnostic_lines += _wrap_paragraphs([" ".join(result.notes)], "    ")
    footer = [
        *card.procedure,
        "Figures are measured from the input, unless marked otherwise. Intervals are 95%.",
    ]
    return _join_blocks(
        [
            _wrap_paragraphs(card.warnings, "Warning: "),
            [f"{card.title}: {card.summary}"],
            verdict,
            _format_step_table(card.plot, step_plots) if card.plot and step_plots else [],
            measure_lines,
            diagnostic_lines,
            _wrap_paragraphs(footer, "- "),
        ]
    )


def _select_step_plots(card: Card) -> dict[str, Plot]:
    """Return, by measure, the plots of `card` with one line over the same steps as its opening plot."""
    labels = {point.label for point in card.plot.points} if card.plot else set()
    return {
        measure.id: measure.plot
        for measure in card.measures
        if measure.plot
        and measure.plot.series
        and all(point.label in labels and not point.line for point in measure.plot.points)
    }


def _format_step_table(opening_plot: Plot, step_plots: dict[str, Plot]) -> list[str]:
    columns = group_points_by_line(opening_plot) | {
        name.removesuffix("-by-step"): plot.points for name, plot in sorted(step_plots.items())
    }
    cells = [{point.label: format_number(point.value) for point in points} for points in columns.values()]
    rows = [(label, *(column.get(label, "") for column in cells)) for label in cells[0]]
    return _align_columns([("", *columns), *rows])


def _format_metric(result: Comparison, notes: list[str]) -> list[str]:
    qualifiers = (
        [format_count(result.n_items, "item")]
        if result.basis == "measured"
        else ["derived from published figures"]
    )
    if result.n_clusters:
        qualifiers.append(format_count(result.n_clusters, "cluster"))
    if weights := describe_weights(result):
        qualifiers.append(weights)
    if result.lower_is_better:
        qualifiers.append("lower is better")
    if result.regrade:
        qualifiers.append(f"regraded as {result.regrade.kind}")
    format_suffix = f" ({' and '.join(result.formats)})" if result.formats else ""
    rows = []
    if result.start is not None and result.end is not None:
        names = [side.version for side in result.coverage] or ["start", "end"]
        rows += [(names[0], format_number(result.start)), (names[1], format_number(result.end))]
    difference = format_with_interval(result.difference, result.ci, signed=True)
    if result.p_value is not None:
        difference += f", {format_p_value(result.p_value)}"
    rows.append(("difference", f"{difference} ({result.method})"))
    if result.gained is not None:
        rows.append(("items", f"{result.gained:,} gained, {result.lost:,} lost"))
    if result.win_rate is not None:
        rows.append(("win rate", format_with_interval(result.win_rate, result.win_rate_ci)))
    lines = [f"{result.metric or 'score'}{format_suffix}: {', '.join(qualifiers)}", *_align_columns(rows)]
    if result.tasks:
        tasks = [
            (
                task.task,
                f"{task.n_items:,}",
                format_number(task.start),
                format_number(task.end),
                format_with_interval(task.difference, task.ci, signed=True),
                format_p_value(task.p_holm),
            )
            for task in result.tasks
        ]
        lines += [
            "",
            *_align_columns([("task", "items", "start", "end", "difference", "Holm-adjusted"), *tasks]),
            "",
        ]
    lines += _wrap_paragraphs([" ".join([result.conclusion, *result.caveats.values(), *notes])], "  ")
    return lines + (_format_regrade(result, result.regrade) if result.regrade else [])


def _format_regrade(regraded: Comparison, regrade: RegradeResult) -> list[str]:
    rows = [
        (
            name,
            f"{format_number(result.start or 0.0)} to {format_number(result.end or 0.0)}",
            format_with_interval(result.difference, result.ci, signed=True),
        )
        for name, result in (("as first graded", regrade.first_graded), ("regraded", regraded))
    ]
    interval = format_with_interval(regrade.difference, regrade.ci, signed=True)
    effect = f"{interval}, {format_p_value(regrade.p_value)}"
    lines = ["", *_align_columns([*rows, ("regrading changes the gain by", "", effect)]), ""]
    lines += _wrap_paragraphs(regrade.notes, "  ")
    for flips in regrade.flips:
        lines += _wrap_paragraphs([flips.summary], "  ") + _wrap_paragraphs(flips.examples, "    - ")
    return lines if regrade.flips else [*lines, "  No answer changed its grade."]


def _format_omitted_rows(row_count: int) -> list[str]:
    omitted_count = row_count - MAX_DISPLAYED_ROWS
    return [f"  and {omitted_count:,} more; --json gives them all"] if omitted_count > 0 else []


def _align_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]


def _wrap_paragraphs(paragraphs: Iterable[str], prefix: str) -> list[str]:
    width = min(110, shutil.get_terminal_size((110, 24)).columns)
    wrapper = textwrap.TextWrapper(
        width, prefix, " " * len(prefix), break_long_words=False, break_on_hyphens=False
    )
    return [line for paragraph in paragraphs for line in wrapper.wrap(paragraph)]


def _join_blocks(blocks: Iterable[list[str]]) -> str:
    return escape_control_characters("\n\n".join("\n".join(block) for block in blocks if block)) + "\n"
