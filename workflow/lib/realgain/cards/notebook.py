"""A card as a notebook's output, and as records for a DataFrame."""

from typing import TYPE_CHECKING

from realgain.diagnostics.thresholds import DIAGNOSTIC_TITLES
from realgain.utils import notebook
from realgain.utils.formatting import format_p_value, format_with_interval
from realgain.utils.option_names import rewrite_flags

if TYPE_CHECKING:
    from realgain.cards.results import DiagnosticResult
    from realgain.cards.schema import Card, MeasureResult

MEASURE_FIELDS = ("id", "title", "value", "ci", "adjusted_ci", "p_value", "basis", "diagnostic", "status")


def list_records(card: Card) -> dict[str, list[notebook.Record]]:
    """Return the records of the tables "measures", "claims" and "diagnostics" of `card`."""
    return {
        "measures": [
            notebook.select_fields(measure, *MEASURE_FIELDS, "published", "agrees")
            | {"notes": " ".join([*measure.warnings, *measure.notes])}
            for measure in card.measures
        ],
        "claims": [
            notebook.select_fields(claim, "id", "text", "outcome", "basis", "reason") for claim in card.claims
        ],
        "diagnostics": [
            {"id": key, "title": DIAGNOSTIC_TITLES[key]}
            | notebook.select_fields(result, "status", "value", "ci", "basis")
            | {"notes": " ".join(result.notes)}
            for key, result in card.diagnostics.items()
        ],
    }


def render_card(card: Card) -> str:
    """Return the warnings, verdict, measures and diagnostics of `card` as HTML. Each value has its basis."""
    measures = [
        (
            measure.title,
            _format_value(measure),
            "" if measure.p_value is None else format_p_value(measure.p_value),
            measure.basis or "not computed",
            _join_notes(*measure.notes),
        )
        for measure in card.measures
        if not measure.diagnostic
    ]
    diagnostics = [
        (
            f"{key} {DIAGNOSTIC_TITLES[key]}",
            result.status.replace("_", " "),
            _format_value(result),
            result.basis if result.basis and result.status != "blocked" else "",
            _join_notes(*result.notes),
        )
        for key, result in card.diagnostics.items()
    ]
    verdict_label = f"Verdict ({card.verdict_basis}):" if card.verdict_basis else "Verdict:"
    return notebook.render_output(
        [
            notebook.render_paragraph(card.summary, f"{card.title}:"),
            *(notebook.render_paragraph(_join_notes(warning), "Warning:") for warning in card.warnings),
            notebook.render_paragraph(_join_notes(card.headline), verdict_label),
            notebook.render_list(_join_notes(reason.text) for reason in card.decided_by),
            notebook.render_table(("measure", "value [95% CI]", "p-value", "basis", "notes"), measures),
            notebook.render_table(("diagnostic", "status", "value [95% CI]", "basis", "notes"), diagnostics),
        ]
    )


def _format_value(result: MeasureResult | DiagnosticResult) -> str:
    if getattr(result, "fails_verification", False):
        return "fails verification"
    if result.value is None:
        return ""
    if decimals := getattr(result, "decimals", None):
        return f"{result.value:,.{decimals}f}"
    return format_with_interval(result.value, result.ci)


def _join_notes(*notes: str) -> str:
    return rewrite_flags(" ".join(notes))
