"""The sentences of a headline: the verdict, what it is about, and what became of the other claims."""

from collections.abc import Iterable, Mapping, Sequence

from realgain.cards.results import ClaimResult, DiagnosticResult
from realgain.diagnostics.thresholds import DIAGNOSTIC_TITLES
from realgain.entries.outcomes import ClaimOutcome, Verdict
from realgain.finding import Diagnostic

MAX_DETAILED_RECORDS = 4
# A longer list of claims is abbreviated, since section A has them all.
MAX_PHRASE_COUNT = 6
OUTCOME_PREDICATES: dict[ClaimOutcome, str] = {
    "survives": "survives",
    "overstated": "is overstated",
    "fails": "fails",
    "immaterial": "is immaterial",
    "unsettled": "is unsettled",
}


def format_headline_opening(verdict: Verdict | None) -> str:
    """Return the sentence that opens a headline, for `verdict` or for a study, which has None."""
    return f"{verdict.capitalize()}." if verdict else "A study: findings, and no verdict."


def format_subject(claims: Sequence[ClaimResult], failures: Iterable[DiagnosticResult]) -> str:
    """Return what a verdict is about: the `claims` that decided it, or else the evaluators of `failures`."""
    if claims:
        return _join_phrases([_get_subject(claim) for claim in claims])
    names = dict.fromkeys(f"“{result.evaluator}”" for result in failures if result.evaluator)
    return f"the loop's evaluator{'s' * (len(names) > 1)} {_join_phrases(list(names))}".strip()


def format_diagnostic(key: Diagnostic) -> str:
    """Return `key` with its title."""
    return f"{key} ({DIAGNOSTIC_TITLES[key]})"


def list_headline_details(
    subject: str | None,
    claims: Sequence[ClaimResult],
    diagnostics: Mapping[Diagnostic, DiagnosticResult],
    implied_claims: Sequence[ClaimResult] = (),
) -> list[str]:
    """Return the sentences on the verdict's `subject`, on `claims` and on the failed `diagnostics`.

    The verdict itself gives the outcome of `implied_claims`, so that is not repeated.
    """
    sentences = [_end_sentence(f"The verdict is about {subject}")] if subject else []
    sentences += [
        f"The main claim {OUTCOME_PREDICATES[claim.outcome]}{_format_source(claim)}: “{claim.text}”"
        for claim in claims
        if claim.main
    ]
    records = [claim for claim in claims if claim.kind == "record" and claim.outcome == "survives"]
    # They are named anyway, and the figures of many would bury the other outcomes.
    omitted = [claim for claim in records if not claim.main] if len(records) > MAX_DETAILED_RECORDS else []
    for claim in (claim for claim in claims if claim not in omitted):
        if claim.summary and len(claims) > 1:
            sentences.append(f"On {claim.subject}:" if claim.subject else f"On “{claim.text}”")
        sentences += claim.summary
    if failures := [
        _describe_failure(key, result) for key, result in diagnostics.items() if result.status == "fails"
    ]:
        sentences.append(f"Failed diagnostics: {', '.join(failures)}.")
    return sentences + list_outcome_sentences(
        claim
        for claim in claims
        if not claim.main and (claim.outcome == "unsettled" or claim not in implied_claims)
    )


def list_outcome_sentences(claims: Iterable[ClaimResult]) -> list[str]:
    """Return one sentence for each outcome among `claims`, which names those that have it."""
    phrases_by_label: dict[str, list[str]] = {}
    for claim in claims:
        phrases_by_label.setdefault(_format_outcome_label(claim), []).append(
            claim.subject or f"“{claim.text}”"
        )
    return [
        _end_sentence(f"{label}: {_join_phrases(phrases)}") for label, phrases in phrases_by_label.items()
    ]


def _describe_failure(key: Diagnostic, result: DiagnosticResult) -> str:
    # The failure of a benchmark or an outside judge must not read as the system's.
    owner = "" if result.in_loop else f"; of “{result.evaluator}”, and no part of the verdict"
    return f"{key} ({DIAGNOSTIC_TITLES[key]}{owner}{'; quoted' if result.basis == 'quoted' else ''})"


def _format_outcome_label(claim: ClaimResult) -> str:
    is_reproduced = (claim.kind, claim.outcome) == ("figure", "survives") and claim.basis != "quoted"
    return "Reproduced" if is_reproduced else claim.outcome.capitalize() + _format_source(claim)


def _format_source(claim: ClaimResult) -> str:
    return " (quoted)" if claim.basis == "quoted" and claim.outcome != "unsettled" else ""


def _get_subject(claim: ClaimResult) -> str:
    return claim.subject or f"the {'figure' if claim.kind == 'figure' else 'claim'} “{claim.text}”"


def _join_phrases(phrases: Sequence[str]) -> str:
    if len(phrases) > MAX_PHRASE_COUNT:
        phrases = [*phrases[: MAX_PHRASE_COUNT - 2], f"{len(phrases) - MAX_PHRASE_COUNT + 2} more"]
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def _end_sentence(text: str) -> str:
    return text if text.endswith(".”") else f"{text}."
