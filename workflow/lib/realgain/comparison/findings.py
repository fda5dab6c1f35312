"""A comparison as a finding, and the axes that gains share."""

from dataclasses import replace

from realgain.comparison.result import (
    Comparison,
    describe_weights,
)
from realgain.finding import ALPHA, Axis, Finding, Plot, Point
from realgain.utils.formatting import format_count, format_list, format_number

CHANGE_AXIS = Axis("Change in the score, from start to end", reference=0)
WIN_RATE_AXIS = Axis("Win rate", reference=0.5)


def build_comparison_finding(comparison: Comparison) -> Finding:
    """Return `comparison` as a finding, with its warnings first in the notes and a plot by task."""
    task_clause = f", {weights}" if (weights := describe_weights(comparison)) else ""
    start, end = comparison.start, comparison.end
    opening = (
        "On" if start is None or end is None else f"From {format_number(start)} to {format_number(end)} on"
    )
    flip_clause = (
        "" if comparison.gained is None else f": {comparison.gained:,} gained and {comparison.lost:,} lost"
    )
    if flip_clause and comparison.n_unpaired:
        flip_clause += f" of the {comparison.n_items - comparison.n_unpaired:,} shared"
    items = format_count(comparison.n_items, "item")
    summary = f"{opening} {items}{task_clause}{flip_clause} ({comparison.method})."
    detail_names = ("n_items", "start", "end", "gained", "lost", "detectable", "method")
    points = [
        Point(f"{task.task} (Holm p = {task.p_holm:.2g})", task.difference, task.ci)
        for task in comparison.tasks
    ]
    task_axis = Axis(f"Change in {comparison.metric}", reference=0) if comparison.metric else CHANGE_AXIS
    return Finding(
        value=comparison.difference,
        ci=comparison.ci,
        p_value=comparison.p_value,
        adjusted_ci=comparison.adjusted_ci,
        caveats=comparison.caveats,
        basis=comparison.basis,
        notes=[*comparison.warnings, summary, *_describe_changed_tasks(comparison), *comparison.notes],
        warnings=comparison.warnings,
        details={name: getattr(comparison, name) for name in detail_names},
        axis=CHANGE_AXIS,
        plot=Plot("by task", task_axis, points) if points else None,
    )


def mark_direction(finding: Finding, *, is_loss: bool) -> Finding:
    """Return `finding`, marked as lower-is-better if `is_loss`, so that a claim orients it correctly."""
    if not is_loss:
        return finding
    notes = [*finding.notes, "Lower is better."]
    return replace(finding, notes=notes, details=finding.details | {"better": "lower"})


def _describe_changed_tasks(comparison: Comparison) -> list[str]:
    if not comparison.tasks:
        return []
    changed_tasks = [
        f"{task.task} {format_number(task.difference, signed=True)}"
        for task in comparison.tasks
        if task.p_holm < ALPHA
    ]
    return [f"Tasks that changed significantly after Holm's correction: {format_list(changed_tasks)}."]
