"""Build a card from an entry and its findings. Where there is no finding, the published one is quoted."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import PurePath
from typing import Any

from realgain.cards.claims import add_label_advice, evaluate_claim
from realgain.cards.diagnostic_results import build_diagnostic_result
from realgain.cards.headline import format_diagnostic
from realgain.cards.independence import TruthSource, mask_invalid_checks
from realgain.cards.measure_results import build_measure_results
from realgain.cards.prose import PassageFilter
from realgain.cards.results import ClaimResult, DiagnosticResult
from realgain.cards.schema import Card, EarlyStop, GenerationSummary, MeasureResult, Scale
from realgain.cards.summary_plot import build_summary_plot
from realgain.cards.verdict import Decision, Reason, decide_verdict, summarise_study
from realgain.cards.warnings import (
    format_early_stop_warning,
    list_claim_warnings,
    list_generation_warnings,
    list_input_warnings,
)
from realgain.checks.checklist import card as check_requirements
from realgain.diagnostics.thresholds import DIAGNOSTIC_TITLES
from realgain.entries.evaluators import compute_evidence_level, identify_risks
from realgain.entries.paired_tests import IMPLICIT_PREFIX
from realgain.entries.schema import Entry, PublishedAudit
from realgain.finding import Basis, Diagnostic, Finding

COPIED_FIELDS = (
    "title",
    "kind",
    "link",
    "evaluators",
    "author_response",
    "artefacts",
    "ground_truth",
    "publish",
)


def build_card(
    entry_id: str,
    entry: Entry,
    findings: Mapping[str, Finding],
    *,
    scale: Scale = "cpu",
    unmet_requirements: Mapping[str, str] = {},
    unavailable: Mapping[str, str] = {},
    generations: Mapping[str, GenerationSummary] = {},
    answer_dates: Mapping[str, list[date]] = {},
    stop: EarlyStop | None = None,
    truth_source: TruthSource | None = None,
) -> Card:
    """Return the card of `entry`, given the `findings` of its measures by name.

    `unmet_requirements` is by skipped step or artefact, and `unavailable` has the reason for each failed
    download. `generations` and `answer_dates` are by step. `stop` is given under early stopping.
    `truth_source` describes the truth of an entry that has no steps to read this from.
    """
    measures = build_measure_results(entry_id, entry, findings, scale, unmet_requirements)
    measures = add_label_advice(entry, mask_invalid_checks(entry, measures, truth_source))
    warnings = list_input_warnings(entry, scale, unavailable) + list_generation_warnings(generations)
    warnings += list_claim_warnings(entry, measures)
    if stop:
        warnings.append(format_early_stop_warning(stop))
        measures = {name: _apply_early_stop(result, entry, stop) for name, result in measures.items()}
    claims = [evaluate_claim(name, entry, measures) for name in entry.claims]
    select_texts = PassageFilter(entry, findings, measures, claims).select_texts
    claims = [
        replace(claim, reason=" ".join([claim.reason, *select_texts(entry.claims[claim.id].note)]))
        for claim in claims
    ]
    diagnostics = {key: build_diagnostic_result(key, entry, measures) for key in DIAGNOSTIC_TITLES}
    hacking_caveats = [
        result.caveats["hacking"] for result in measures.values() if "hacking" in result.caveats
    ]
    decision = decide_verdict(
        claims,
        diagnostics,
        rerunnable=entry.released != "paper" or entry.reproduced is not None,
        leading_sentences=hacking_caveats if diagnostics["D4"].status == "fails" else (),
    )
    if entry.kind == "study":
        decision = summarise_study(claims, diagnostics)

    summary_plot = build_summary_plot(entry, measures, claims)
    measures = {name: result for name, result in measures.items() if not name.startswith(IMPLICIT_PREFIX)}
    input_names = {name for measure in measures.values() for name in measure.inputs}
    fields = {name: getattr(entry, name) for name in COPIED_FIELDS}
    # `realgain audit` has no evaluator map, and no authors' report to rate.
    if entry.evaluators:
        fields["released"] = entry.released
        fields["evidence_level"] = compute_evidence_level(
            entry.evaluators, authors_checked=entry.authors_checked, released=entry.released
        )
    return Card(
        id=entry_id,
        scale=scale,
        summary=" ".join(select_texts(entry.summary)),
        key_finding=" ".join(select_texts(entry.key_finding)),
        summary_plot=summary_plot,
        headline_bases=_list_headline_bases(entry, measures, claims),
        procedure=select_texts(entry.procedure),
        deviations=select_texts(entry.deviations),
        warnings=warnings,
        generations=dict(generations),
        answer_dates=dict(answer_dates),
        stop=stop,
        claims=claims,
        risks=identify_risks(entry.evaluators),
        diagnostics=diagnostics,
        measures=list(measures.values()),
        requirements=check_requirements(entry.to_dict()["requirements"])["rows"]
        if entry.requirements
        else [],
        models={name: model for name, model in entry.models.items() if name in input_names},
        supplied={name: description for name, description in entry.supplied.items() if name in entry.files},
        not_run=sum(name not in findings for name in measures if entry.measures[name].function),
        unavailable=dict(unavailable),
        **fields | _get_verdict_fields(decision, diagnostics, entry.published),
    )


def _list_headline_bases(
    entry: Entry, measures: Mapping[str, MeasureResult], claims: list[ClaimResult]
) -> list[Basis]:
    """Return the distinct bases of the `measures` that the summaries of `claims` give."""
    bases: list[Basis | None] = []
    for claim in (entry.claims[result.id] for result in claims if result.summary):
        check, reported = measures.get(claim.check or ""), measures.get(claim.reported or "")
        bases.append(check.basis if check else None)
        bases.append(reported.basis if reported and reported.basis != "quoted" else None)
    return list(dict.fromkeys(filter(None, bases)))


def _get_verdict_fields(
    decision: Decision, diagnostics: Mapping[Diagnostic, DiagnosticResult], published: PublishedAudit | None
) -> dict[str, Any]:
    """Return the card's fields for `decision`, and why it differs from the `published` verdict."""
    fields: dict[str, Any] = {}
    overruled_failures = []
    if published:
        fields = {
            "published_verdict": published.verdict,
            "published_qualifier": published.qualifier,
            "published_source": published.source,
            "published_date": published.date,
        }
    if published and decision.verdict not in (published.verdict, None):
        fields["verdict_disagreement"] = published.disagreement
        overruled_failures = [
            Reason(
                f"{format_diagnostic(key)} fails in the published audit; our finding is '{result.status}'.",
                result.basis,
            )
            for key, result in diagnostics.items()
            if result.published_status == "fails" and result.status != "fails"
        ]
    return fields | {
        "verdict": decision.verdict,
        "verdict_subject": decision.subject,
        # Where our findings overruled the published audit's failures, the verdict is no longer quoted.
        "verdict_basis": None if overruled_failures and decision.basis == "quoted" else decision.basis,
        "headline": " ".join([decision.headline, *(reason.text for reason in overruled_failures)]),
        "decided_by": decision.reasons + overruled_failures,
    }


def _apply_early_stop(result: MeasureResult, entry: Entry, stop: EarlyStop) -> MeasureResult:
    """Point `result` at the tables of the last wave, and qualify it if that wave had only some items."""
    upstream_names = entry.get_upstream_names(entry.measures[result.id])
    if not (result.tables or result.inputs) or set(upstream_names).isdisjoint(stop.steps):
        return result
    tables = [
        f"waves/{stop.wave}/{path}" if PurePath(path).stem in stop.steps else path for path in result.tables
    ]
    if stop.items == stop.of:
        return replace(result, tables=tables)
    # A subsample of the items can neither confirm nor contradict a figure for all of them.
    notes = [note for note in result.notes if note != result.disagreement]
    notes.append("Only the items that were drawn before the early stop count.")
    return replace(result, tables=tables, notes=notes, agrees=None, disagreement=None)
