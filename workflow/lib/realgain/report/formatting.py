"""Labels and value formatting that all renderers of a card share."""

from decimal import Decimal
from typing import TYPE_CHECKING

from realgain.finding import Basis, Diagnostic, Point, Status
from realgain.utils.formatting import format_count, format_p_value, format_with_interval

if TYPE_CHECKING:
    from realgain.cards.schema import Card, GenerationSummary, MeasureResult, SummaryPlot, SummaryRow

BASIS_DESCRIPTIONS: dict[Basis, str] = {
    "measured": "computed here from per-item data, or by running the thing itself",
    "derived": "arithmetic done here on published or logged figures",
    "quoted": "someone else's figure or finding, which we did not recompute",
    "simulated": "computed here on simulated data; evidence about our method, and not about any system",
    "rehearsal": "run on small stand-in models, and no evidence about the system",
}
# Each status has its own symbol, so that colour is never its only indicator.
STATUS_LABELS: dict[Status, tuple[str, str]] = {
    "holds": ("✓", "holds"),
    "fails": ("✗", "fails"),
    "inconclusive": ("?", "inconclusive"),
    "todo": ("○", "to do"),
    "blocked": ("⊘", "blocked"),
    "not_required": ("·", "not required"),
}
NOT_RUN_DESCRIPTIONS: dict[Status, str] = {
    "todo": "Required for this loop, and not run yet. The released data or a rerun could give it.",
    "blocked": "Required for this loop, but it needs data that were not released, or that this run lacked.",
    "not_required": "Not required for this kind of evaluator.",
}
ADVERSE_VERDICTS = ("not supported", "not reproduced", "partially holds", "evaluator fails")
VERDICT_DESCRIPTIONS = {
    "not supported": "Nothing can be rerun, and on the paper's own figures a claim fails and none survives.",
    "not reproduced": "A claim fails and none survives.",
    "partially holds": "A claim fails or is immaterial, and another survives.",
    "evaluator fails": "An in-loop evaluator fails D1 or D6, or fails any diagnostic and no claim survives.",
    "no material gain": "Each claim's gain is below the smallest that matters, as its `min_effect` states.",
    "inconclusive": "No claim survives. A loop's own rising score, with nothing to check it, ends here.",
    "holds, overstated": "The gain is real, but smaller than was reported.",
    "holds": "A claim survives and none fails. The verdict names it, since others may be unsettled.",
}
ROLE_LABELS = {
    "reported": "claimed, or by its own grader",
    "audited": "audited",
    "comparison": "for comparison",
}
EVALUATOR_TYPE_DESCRIPTIONS = {
    "fixed": "It stays as it is while the system changes: tests, a metric, a frozen judge.",
    "hybrid": "A part that learns with the system is held in check by a part that does not.",
    "co-evolving": "It learns with the system, and may be the system itself.",
}
GROUND_TRUTH_LABELS = {"all": "Tasks have ground truth", "some": "Some have", "none": "None has"}
DIAGNOSTIC_QUESTIONS: dict[Diagnostic, str] = {
    "D1": "Of two answers that truly differ, does the better one get the higher score?",
    "D2": "Does that still hold when both answers are good?",
    "D3": "Do most answers get one and the same score, though they differ?",
    "D4": "Can a worthless answer get a good score?",
    "D5": "Did the loop's own score rise by more than an independent one?",
    "D6": "Does the evaluator get worse from round to round, or favour its own round's answers?",
    "D7": "Do answers that pass go wrong where the evaluator does not look?",
}
EVIDENCE_LEVEL_DESCRIPTIONS = {
    "L0": "A claim, measured by the loop's own evaluator or differently at its two ends.",
    "L1": "Start and end were measured alike, by an evaluator outside the loop.",
    "L2": "The authors also tested their evaluator and their individual gains.",
    "L3": "They also released enough for others to check.",
}


def has_computed_value(measure: MeasureResult) -> bool:
    """Whether realgain has a value of its own for `measure`.

    A quoted value belongs in the published column, unless it was read from one of the authors' files.
    """
    return measure.value is not None and (measure.basis != "quoted" or bool(measure.inputs))


def format_computed_value(measure: MeasureResult, *, with_p_value: bool = True) -> str:
    """Format realgain's own value for `measure`, with its interval and, if `with_p_value`, its p-value."""
    if measure.fails_verification:
        return "fails verification"
    if measure.value is None or not has_computed_value(measure):
        return "not computed"
    signed = measure.axis is not None and measure.axis.reference == 0
    decimals = measure.decimals or len((measure.published_as_printed or "").partition(".")[2])
    if decimals > 3 and measure.ci is None:
        text = f"{measure.value:{'+' if signed else ''}z.{decimals}f}"
    else:
        text = format_with_interval(measure.value, measure.ci, signed=signed)
    if with_p_value and measure.p_value is not None:
        text += f", {format_p_value(measure.p_value)}"
    return f"copied as {text}" if measure.basis == "quoted" else text


def format_published_value(measure: MeasureResult) -> str:
    """Format the published value of `measure` as it was printed, with its interval."""
    interval = " [{:g}, {:g}]".format(*measure.published_ci) if measure.published_ci else ""
    return f"{measure.published_as_printed}{interval}"


def format_row_value(row: SummaryRow, plot: SummaryPlot) -> str:
    """Format the value of `row` with its interval. It has a sign if `plot` shows changes."""
    signed = plot.axis.reference == 0
    if row.as_printed is not None:
        interval = " [{:g}, {:g}]".format(*row.ci) if row.ci else ""
        return f"{'+' if signed and row.value > 0 else ''}{Decimal(row.as_printed):,f}{interval}"
    if row.decimals and not row.ci:
        return f"{row.value:{'+' if signed else ''}z.{row.decimals}f}"
    return format_with_interval(row.value, row.ci, signed=signed)


def format_published_verdict(card: Card) -> str:
    """Return the published verdict on `card` as its source words it."""
    return f"{card.published_verdict}" + (
        f" ({card.published_qualifier})" if card.published_qualifier else ""
    )


def format_point_label(point: Point) -> str:
    """Return the label of `point`, preceded by the name of its line if it has one."""
    return f"{point.line}, {point.label}" if point.line else point.label


def format_incomplete_notice(not_run_count: int) -> str:
    """Return the notice that `not_run_count` measures were skipped, or an empty string for none."""
    if not not_run_count:
        return ""
    return f"This run left out {format_count(not_run_count, 'measure')} that the entry can compute."


def describe_generations(card: Card) -> list[str]:
    """Return lines on the generate steps of `card`: their engines, answer counts and dates."""
    engine_lines = [
        _describe_generation(step, summary) for step, summary in card.generations.items() if summary.engines
    ]
    date_lines = [
        f"{step}: a server gave the answers "
        + (f"from {dates[0]} to {dates[-1]}" if len(dates) > 1 else f"on {dates[0]}")
        + " (UTC). Later runs reuse them."
        for step, dates in card.answer_dates.items()
    ]
    return engine_lines + date_lines


def _describe_generation(step: str, summary: GenerationSummary) -> str:
    engines = "; ".join(
        f"{format_count(count, 'answer')} from {engine}" for engine, count in summary.engines.items()
    )
    text = f"{step}, by {summary.model}: {engines}. Cut off at max_tokens: {summary.truncated:,}."
    if summary.empty:
        text += f" Empty: {summary.empty:,}."
    if summary.withheld:
        text += f" Withheld by the server, and unscored: {summary.withheld:,}."
    return text
