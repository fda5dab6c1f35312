"""Build the plot at the top of a card: what was reported beside what the audit found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isclose

from realgain.cards.claims import build_gain_check
from realgain.cards.gain_check import GainCheck, orient_own_gain
from realgain.cards.results import ClaimResult
from realgain.cards.schema import MeasureResult, SummaryPlot, SummaryRow
from realgain.entries.schema import Claim, Entry
from realgain.entries.summary_plot import RowRole, SummaryRowSpec
from realgain.finding import Axis, Basis

Measures = Mapping[str, MeasureResult]


def build_summary_plot(entry: Entry, measures: Measures, claims: Sequence[ClaimResult]) -> SummaryPlot | None:
    """Return the first of the `summary_plots` of `entry` for which `measures` give every row a value.

    An entry that declares none gets the plot of the first of `claims` that has one, the main claim first.
    """
    for spec in entry.summary_plots:
        rows = [row for row_spec in spec.rows if (row := _build_row(row_spec, entry, measures))]
        # A missing row could be the one that qualifies the others.
        if len(rows) == len(spec.rows):
            return SummaryPlot(spec.title, Axis(spec.axis, spec.reference), rows)
    if entry.summary_plots:
        return None
    names = [claim.id for claim in sorted(claims, key=lambda claim: not claim.main)]
    return next(filter(None, (_build_claim_plot(name, entry, measures) for name in names)), None)


def _build_row(spec: SummaryRowSpec, entry: Entry, measures: Measures) -> SummaryRow | None:
    if spec.claim:
        row = _build_claim_row(spec.label, entry.claims[spec.claim])
    elif spec.published:
        row = _build_published_row(spec.label, measures[spec.published], "reported")
    else:
        return _build_measure_row(spec.label, measures[str(spec.measure)], spec.role or "audited", entry)
    return replace(row, role=spec.role or row.role)


def _build_claim_row(label: str, claim: Claim) -> SummaryRow:
    if claim.previous_best is not None:
        value, as_printed = float(claim.previous_best), f"{claim.previous_best:f}"
    else:
        # `claimed` is a size, and the measures beside it are changes.
        value = (claim.claimed or 0) * (-1 if claim.lower_is_better else 1)
        as_printed = f"{value:g}"
    return SummaryRow(
        label=label,
        role="reported" if claim.previous_best is None else "comparison",
        value=value,
        as_printed=as_printed,
        basis="quoted",
        second_hand=claim.second_hand,
    )


def _build_published_row(label: str, measure: MeasureResult, role: RowRole) -> SummaryRow:
    return SummaryRow(
        label=label,
        role=role,
        value=measure.published or 0,
        ci=measure.published_ci,
        as_printed=measure.published_as_printed,
        basis="quoted",
        measure=measure.id,
        source=measure.source,
        second_hand=measure.second_hand,
    )


def _build_measure_row(label: str, measure: MeasureResult, role: RowRole, entry: Entry) -> SummaryRow | None:
    if measure.value is None or measure.basis is None or measure.fails_verification:
        return None
    if measure.basis == "quoted":
        # The authors' own figure must never stand where the check of it belongs.
        if role == "audited" and not (entry.published and measure.source == entry.published.source):
            return None
        if not measure.inputs and measure.value == measure.published:
            return _build_published_row(label, measure, role)
    return SummaryRow(
        label=label,
        role=role,
        value=measure.value,
        ci=measure.ci,
        decimals=measure.decimals,
        basis=measure.basis,
        measure=measure.id,
        second_hand=measure.second_hand,
    )


def _build_claim_plot(name: str, entry: Entry, measures: Measures) -> SummaryPlot | None:
    """Return the plot of the claim `name`, from the values that its outcome was decided on."""
    claim = entry.claims[name]
    title = (
        f"{claim.subject[0].upper()}{claim.subject[1:]}" if claim.subject else "The gain from start to end"
    )
    check, reported = measures.get(claim.check or ""), measures.get(claim.reported or "")
    if claim.kind == "record" and check:
        row = _build_measure_row("As checked", check, "audited", entry)
        previous_best = _build_claim_row("Previous best", claim)
        return SummaryPlot(title, Axis(check.title), [previous_best, row]) if row else None
    if claim.kind != "gain":
        return None
    role: RowRole
    if gain := build_gain_check(claim, entry, measures):
        measure, role = check if check and check.value is not None else reported, "audited"
    else:
        gain, measure, role = orient_own_gain(claim, measures), reported, "reported"
    if not (gain and measure and (row := _build_measure_row(measure.title, measure, role, entry))):
        return None
    rows = [replace(row, value=gain.gain, ci=gain.ci, as_printed=None)]
    if gain.claimed is not None:
        rows.insert(0, _build_claimed_gain_row(claim, gain, measures))
    label = "Change in the score" + f", counted from {gain.reference:g}" * bool(gain.reference)
    return SummaryPlot(title, Axis(label + " (a fall counts as positive)" * gain.is_loss, 0), rows)


def _build_claimed_gain_row(claim: Claim, gain: GainCheck, measures: Measures) -> SummaryRow:
    """Return the row of the gain that the check `gain` was held against, which is on the check's scale."""
    claimed = gain.claimed or 0.0
    if claim.claimed is not None and isclose(claimed, claim.claimed):
        return _build_claim_row("Claimed", claim.model_copy(update={"lower_is_better": False}))
    reported, own_gain = measures[str(claim.reported)], orient_own_gain(claim, measures)
    basis: Basis = reported.basis or "derived"
    row = SummaryRow(label=reported.title, role="reported", value=claimed, basis=basis, measure=reported.id)
    if not gain.is_stated and isclose(abs(claimed), abs(reported.value or 0)):
        ci = own_gain.ci if own_gain and isclose(own_gain.gain, claimed) else None
        return replace(row, ci=ci, second_hand=reported.second_hand)
    if basis == "quoted" or (gain.is_stated and basis == "measured"):
        basis = "derived"
    label = "The claimed gain" if gain.is_stated else reported.title
    return replace(row, label=f"{label}, converted to the check's scale and items", basis=basis)
