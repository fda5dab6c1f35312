"""A card's answers to "is the gain real?" and "is the evaluator sound?", which its verdict combines."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from realgain.cards.headline import format_diagnostic, list_outcome_sentences
from realgain.cards.results import ClaimResult, DiagnosticResult
from realgain.cards.schema import Card
from realgain.entries.outcomes import ClaimOutcome
from realgain.finding import Basis, Diagnostic, Status


@dataclass(frozen=True)
class Option:
    """A possible answer. Its `symbol` and `label` identify it; `tone` only selects a colour."""

    label: str
    symbol: str
    tone: Literal["good", "mixed", "bad", "neutral"]
    description: str


GAIN_OPTIONS = {
    "real": Option("Yes", "✓", "good", "A claimed gain survives, and none fails or is overstated."),
    "overstated": Option(
        "Yes, but overstated", "≈", "good", "There is a gain, but the report overstates it."
    ),
    "partial": Option(
        "Partly confirmed",
        "◐",
        "mixed",
        "A gain survives, but another does not or the main claim is unsettled.",
    ),
    "unsettled": Option("Unsettled", "?", "neutral", "No check shows the gain, and none rules it out."),
    "immaterial": Option("Too small to matter", "↓", "bad", "The smallest gain that matters is ruled out."),
    "fails": Option("Not reproduced", "✗", "bad", "A claimed gain is ruled out, and none survives."),
    "unclaimed": Option("No gain claimed", "·", "neutral", "The card has no claim of a gain."),
}
EVALUATOR_OPTIONS = {
    "sound": Option("No flaw found", "✓", "good", "Every required diagnostic holds."),
    "partial": Option(
        "Partly tested", "◐", "mixed", "A diagnostic holds and none fails, but others are open."
    ),
    "unsettled": Option("Unsettled", "?", "neutral", "Each diagnostic that ran is inconclusive."),
    "flawed": Option("Flaw found", "✗", "bad", "An evaluator that trains or selects fails a diagnostic."),
    "untested": Option("Not tested", "○", "neutral", "No diagnostic ran on an evaluator in the loop."),
}


@dataclass(frozen=True)
class Answer:
    """The `option` that a card selects, the `bases` of the findings that decided it, and its `scope`."""

    option: Option
    bases: list[Basis]
    scope: str


def get_gain_answer(card: Card) -> Answer:
    """Return whether the gain of `card` is real, by the outcomes of its claims of a gain or a record."""
    gains = [claim for claim in card.claims if claim.kind != "figure"]

    def select_claims(*outcomes: ClaimOutcome) -> list[ClaimResult]:
        return [claim for claim in gains if claim.outcome in outcomes]

    survived, refuted = select_claims("survives", "overstated"), select_claims("fails", "immaterial")
    is_main_unsettled = any(claim.main for claim in select_claims("unsettled"))
    inflation = [result for result in _select_diagnostics(card, "fails", ["D5"]).values() if survived]
    rules: list[tuple[str, object, Sequence[ClaimResult | DiagnosticResult]]] = [
        ("unclaimed", not gains, []),
        ("partial", survived and (refuted or is_main_unsettled), survived + refuted),
        ("overstated", select_claims("overstated") or inflation, [*survived, *inflation]),
        ("real", survived, survived),
        ("fails", select_claims("fails"), select_claims("fails")),
        ("immaterial", refuted == gains, refuted),
        ("unsettled", True, gains),
    ]
    key, _, findings = next(rule for rule in rules if rule[1])
    is_named = len(gains) > 1 or any(claim.subject for claim in gains)
    return Answer(
        GAIN_OPTIONS[key], _list_bases(findings), " ".join(list_outcome_sentences(gains)) * is_named
    )


def get_evaluator_answer(card: Card) -> Answer:
    """Return whether the evaluators that train or select in the loop of `card` passed their diagnostics."""
    failed, passed, inconclusive = (
        _select_diagnostics(card, status, card.diagnostics) for status in ("fails", "holds", "inconclusive")
    )
    sentences = [
        f"{label}: {', '.join(map(format_diagnostic, results))}."
        for label, results in (("Fails", failed), ("Holds", passed))
        if results
    ]
    open_keys = [key for key, result in card.diagnostics.items() if result.status in ("todo", "blocked")]
    if inconclusive:
        sentences.append(f"Inconclusive: {', '.join(inconclusive)}.")
    if open_keys and not failed:
        sentences.append(f"Not run: {', '.join(open_keys)}.")
    sentences += [
        f"{key} fails for “{result.evaluator}”, which neither trains nor selects"
        f"{' (quoted)' if result.basis == 'quoted' else ''}."
        for key, result in card.diagnostics.items()
        if result.status == "fails" and not result.in_loop
    ]
    conditions = {
        "flawed": failed,
        "sound": passed and not (inconclusive or open_keys),
        "partial": passed,
        "unsettled": inconclusive,
    }
    key = next((key for key, is_met in conditions.items() if is_met), "untested")
    bases = _list_bases((failed or passed or inconclusive).values())
    return Answer(EVALUATOR_OPTIONS[key], bases, " ".join(sentences))


QUESTIONS: dict[str, tuple[Callable[[Card], Answer], dict[str, Option]]] = {
    "Is the gain real?": (get_gain_answer, GAIN_OPTIONS),
    "Is the evaluator sound?": (get_evaluator_answer, EVALUATOR_OPTIONS),
}


def group_cards_by_answer(cards: Sequence[Card], question: str) -> dict[Option, list[tuple[Card, Answer]]]:
    """Return `cards` with their answers to `question`, a key of QUESTIONS, by option and then by basis."""
    get_answer, options = QUESTIONS[question]
    pairs = sorted(((card, get_answer(card)) for card in cards), key=lambda pair: pair[1].bases)
    groups = {option: [pair for pair in pairs if pair[1].option == option] for option in options.values()}
    return {option: group for option, group in groups.items() if group}


def sort_cards_by_gain(cards: Sequence[Card]) -> list[Card]:
    """Return `cards` in the order of GAIN_OPTIONS. Those without a verdict keep their order."""
    options = list(GAIN_OPTIONS.values())
    return sorted(cards, key=lambda card: options.index(get_gain_answer(card).option) if card.verdict else 0)


def _select_diagnostics(
    card: Card, status: Status, keys: Iterable[Diagnostic]
) -> dict[Diagnostic, DiagnosticResult]:
    results = {key: card.diagnostics[key] for key in keys}
    return {key: result for key, result in results.items() if result.status == status and result.in_loop}


def _list_bases(findings: Iterable[ClaimResult | DiagnosticResult]) -> list[Basis]:
    return list(dict.fromkeys(finding.basis for finding in findings if finding.basis))
