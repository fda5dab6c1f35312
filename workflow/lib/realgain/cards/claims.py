"""Judge each of an entry's claims by its check. Where there is none, the published outcome is quoted."""

from collections.abc import Mapping
from dataclasses import replace

from realgain.cards.exact_claims import classify_figure, classify_record
from realgain.cards.gain_check import GainCheck, get_subject, orient_gain, orient_own_gain
from realgain.cards.gain_summary import summarise_gain
from realgain.cards.label_advice import count_labels_to_settle
from realgain.cards.reported_gain import ReportedGain, get_sign
from realgain.cards.results import ClaimResult
from realgain.cards.schema import MeasureResult
from realgain.entries.outcomes import ClaimOutcome
from realgain.entries.schema import Claim, Entry
from realgain.finding import Basis

Measures = Mapping[str, MeasureResult]
HELD_OUT_LABEL = "The score, declared to be held out,"


def evaluate_claim(name: str, entry: Entry, measures: Measures) -> ClaimResult:
    """Return the outcome of the claim `name` of `entry`, given the results of all of its `measures`."""
    claim = entry.claims[name]
    gain_check = build_gain_check(claim, entry, measures)
    outcome, reason, basis = _decide_outcome(claim, gain_check, measures)
    check = measures.get(claim.check or "")
    is_exact = check and (
        check.fails_verification or (claim.kind == "record" and classify_record(claim, check))
    )
    summary = [reason] if is_exact else summarise_gain(claim, gain_check, measures)
    return ClaimResult(
        id=name,
        text=claim.text,
        outcome=outcome,
        reason=reason,
        basis=basis,
        summary=tuple(summary),
        kind=claim.kind,
        subject=claim.subject,
        main=claim.main,
        second_hand=claim.second_hand,
    )


def build_gain_check(claim: Claim, entry: Entry, measures: Measures) -> GainCheck | None:
    """Return the gain in the check of `claim` beside the claimed one, or None if it has no interval."""
    check = _select_check(claim, measures)
    if claim.kind != "gain" or check is None or (result := orient_gain(claim, check)) is None:
        return None
    if check.id == claim.reported:
        return result if check.basis in ("quoted", "derived") else replace(result, source=HELD_OUT_LABEL)

    notes = []
    if claim.reported and measures[claim.reported].value is not None:
        reported = ReportedGain(entry, claim, measures, check)
        is_binding = claim.claimed is not None or reported.exceeds_check(
            result.gain, (result.adjusted_ci or result.ci)[1] - result.gain
        )
        result = replace(
            result,
            claimed=reported.claimed,
            is_binding=is_binding,
            is_stated=claim.claimed is not None,
            is_converted=reported.is_converted,
            reported_source=get_subject(measures[claim.reported], result.reported_source),
        )
        notes += reported.describe_scale() + reported.describe_coverage()
    elif claim.reported and claim.claimed:
        result = replace(result, claimed=None)
        notes.append(
            "The claimed size is not tested, since the reported gain that sets its scale has no value."
        )
    _, advice = count_labels_to_settle(check, result.threshold and get_sign(claim, check) * result.threshold)
    return replace(result, notes=[*notes, *advice])


def add_label_advice(entry: Entry, measures: Measures) -> dict[str, MeasureResult]:
    """Return `measures`, where each on a sample of labels says how many more would settle it or its claim."""
    thresholds = {
        claim.check: get_sign(claim, measures[claim.check]) * check.threshold
        for claim in entry.claims.values()
        if claim.check and (check := build_gain_check(claim, entry, measures)) and check.threshold
    }
    results = dict(measures)
    for name, measure in measures.items():
        if "reducible_variance" in measure.details:
            label_count, advice = count_labels_to_settle(measure, thresholds.get(name))
            details = measure.details | {"more_labels": label_count}
            results[name] = replace(measure, notes=[*measure.notes, *advice], details=details)
    return results


def _select_check(claim: Claim, measures: Measures) -> MeasureResult | None:
    """Return the check of `claim`; or if that has no value, the reported gain where it is held out."""
    check = measures.get(claim.check or "")
    if claim.held_out and claim.reported and (check is None or check.value is None):
        return measures[claim.reported]
    return check


def _decide_outcome(
    claim: Claim, gain_check: GainCheck | None, measures: Measures
) -> tuple[ClaimOutcome, str, Basis | None]:
    check = _select_check(claim, measures)
    if check and check.fails_verification:
        return "fails", " ".join(["Verification failed.", *check.notes]), check.basis
    outcome = None
    if gain_check:
        outcome = gain_check.outcome
    elif check and claim.kind == "figure":
        outcome = classify_figure(check)
    elif check and claim.kind == "record":
        outcome = classify_record(claim, check)
    if check and outcome and (check.basis != "quoted" or not claim.published):
        if outcome[0] == "unsettled" and claim.published == "fails":
            return (
                "fails",
                f"So the published audit finds. Our check does not settle it: {outcome[1]}",
                "quoted",
            )
        return *outcome, check.basis
    if claim.published:
        reason = "We have no check of our own here, so this is how we read the published audit."
        return claim.published, reason, "quoted"
    # A gain that even the loop's own score rules out needs no check.
    if (own_gain := orient_own_gain(claim, measures)) and own_gain.is_immaterial:
        return (
            "immaterial",
            own_gain.summary + own_gain.describe_immaterial(),
            measures[str(claim.reported)].basis,
        )

    if check and check.value is not None and check.basis != "quoted":
        reason = "The check gives no interval, so it can neither show a gain nor rule one out."
        return "unsettled", reason, check.basis
    if check and check.value is None and check.caveats:
        reason = "The check is unfit, as the headline says."
    elif check and check.value is None and check.tables:
        reason = " ".join(["The check ran, and gave no value.", *check.notes[:1]])
    elif claim.kind != "gain":
        reason = "This run did not check it."
    else:
        reason = "No check that is independent of the loop's own score has run."
    return "unsettled", reason, None
