"""A comparison as a notebook's output, and as records for a DataFrame."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from realgain.utils import notebook
from realgain.utils.formatting import format_number, format_p_value, format_with_interval
from realgain.utils.option_names import rewrite_flags

if TYPE_CHECKING:
    from realgain.comparison.result import Comparison, TaskResult

SHARED_FIELDS = ("n_items", "start", "end", "difference", "ci", "p_value")
METRIC_FIELDS = ("adjusted_ci", "significant", "gained", "lost", "lower_is_better", "method", "basis")
DIFFERENCE_HEADER = ("items", "start", "end", "difference [95% CI]")


def list_records(comparison: Comparison) -> dict[str, list[notebook.Record]]:
    """Return the records of the tables "metrics" and "tasks" of `comparison`."""
    results = [comparison, *comparison.other_metrics]
    return {
        "metrics": [
            notebook.select_fields(result, "metric", *SHARED_FIELDS, *METRIC_FIELDS, "conclusion")
            for result in results
        ],
        "tasks": [
            {"metric": result.metric} | notebook.select_fields(task, "task", *SHARED_FIELDS, "p_holm")
            for result in results
            for task in result.tasks
        ],
    }


def render_comparison(comparison: Comparison) -> str:
    """Return `comparison` and its other metrics as HTML, with the warnings first."""
    results = [comparison, *comparison.other_metrics]
    warnings = dict.fromkeys(warning for result in results for warning in result.warnings)
    blocks = [notebook.render_paragraph(rewrite_flags(warning), "Warning:") for warning in warnings]
    return notebook.render_output(blocks + [block for result in results for block in _render_metric(result)])


def _render_metric(result: Comparison) -> Iterator[str]:
    qualifiers = [
        " to ".join(side.version for side in result.coverage),
        result.basis,
        f"weighted by {result.weights}" if result.tasks or result.weights == "cluster" else None,
        "lower is better" if result.lower_is_better else None,
        f"regraded as {result.regrade.kind}" if result.regrade else None,
    ]
    label = f"{result.metric or 'score'} ({', '.join(filter(None, qualifiers))}):"
    yield notebook.render_paragraph(" ".join([result.conclusion, *result.caveats.values()]), label)
    rows = [("regraded", result), ("as first graded", result.regrade.first_graded)] if result.regrade else []
    yield notebook.render_table(
        ("grading", *DIFFERENCE_HEADER, "p-value", "gained", "lost", "method"),
        [
            (
                name,
                *_format_difference(row),
                "" if row.p_value is None else format_p_value(row.p_value),
                *map(_format_optional, (row.gained, row.lost)),
                row.method,
            )
            for name, row in rows or [("", result)]
        ],
    )
    yield notebook.render_table(
        ("task", *DIFFERENCE_HEADER, "Holm-adjusted p-value"),
        [(task.task, *_format_difference(task), format_p_value(task.p_holm)) for task in result.tasks],
    )
    regrade = result.regrade
    regrade_notes = [*regrade.notes, *(flips.summary for flips in regrade.flips)] if regrade else []
    yield notebook.render_list(map(rewrite_flags, [*regrade_notes, *result.notes]))


def _format_difference(result: Comparison | TaskResult) -> tuple[str, ...]:
    numbers = map(_format_optional, (result.n_items, result.start, result.end))
    return (*numbers, format_with_interval(result.difference, result.ci, signed=True))


def _format_optional(value: float | None) -> str:
    return "" if value is None else format_number(value)
