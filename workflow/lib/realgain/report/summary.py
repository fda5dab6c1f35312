"""Cards in brief: for the end of a pipeline run, and for the site's overviews."""

import textwrap
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from realgain.cards.results import DiagnosticResult
from realgain.cards.schema import Card, MeasureResult
from realgain.finding import Diagnostic
from realgain.utils.formatting import escape_control_characters

SECTION_HEADINGS = {"system": "Our own audits", "study": "Studies", "example": "Examples"}
BASIS_ORDER = ("measured", "derived", "simulated", "rehearsal", "quoted", "not computed")


def format_verdict(card: Card) -> str:
    """Return the verdict of `card`, with its scope, and its basis unless that is measured or derived."""
    if card.verdict is None:
        return "a study, with no verdict"
    basis = "" if card.verdict_basis in ("measured", "derived", None) else f" ({card.verdict_basis})"
    return "; ".join(filter(None, [card.verdict + basis, format_main_claim_caveat(card)]))


def format_main_claim_caveat(card: Card) -> str:
    """Return a clause that the main claim of `card` is unsettled, if its verdict could suggest otherwise."""
    is_unsettled = any(claim.main and claim.outcome == "unsettled" for claim in card.claims)
    return (
        "the main claim is unsettled" if is_unsettled and card.verdict not in ("inconclusive", None) else ""
    )


def group_cards_by_section(cards: list[Card]) -> dict[str, list[Card]]:
    """Return `cards` by the heading of their section on the site, in the order of the sections."""
    sections: dict[str, list[Card]] = {}
    for card in sorted(
        cards, key=lambda card: (list(SECTION_HEADINGS).index(card.kind), not card.published_source)
    ):
        is_recheck = card.kind == "system" and card.published_source
        heading = (
            f"{card.published_source}: its audits, checked again"
            if is_recheck
            else SECTION_HEADINGS[card.kind]
        )
        sections.setdefault(heading, []).append(card)
    return sections


def count_bases(*cards: Card) -> dict[str, int]:
    """Count the measures of `cards` by basis, from those measured here to those not computed."""
    counts = Counter[str](measure.basis or "not computed" for card in cards for measure in card.measures)
    return {basis: counts[basis] for basis in BASIS_ORDER if counts[basis]}


def format_basis_counts(card: Card) -> str:
    """Return how many measures of `card` have each basis, as text."""
    return (
        ", ".join(f"{count} {basis}" for basis, count in sorted(count_bases(card).items())) or "no measures"
    )


def format_run_summary(card: Card, path: Path) -> str:
    """Return the two lines that end a run for `card`, which was written to `path`."""
    caution = ", in a rehearsal, which is no evidence" if card.scale == "rehearsal" else ""
    return f"{card.id}: {format_verdict(card)}{caution}\n  {format_basis_counts(card)}; {path}"


def format_headline(card: Card) -> str:
    """Return the headline of `card` after its verdict, indented and wrapped for a terminal."""
    text = escape_control_characters(card.headline_details.strip())
    return textwrap.fill(text, 110, initial_indent="  ", subsequent_indent="  ")


def group_measures_by_heading(card: Card) -> list[tuple[str | None, list[MeasureResult]]]:
    """Return the measures of `card` by heading, without the diagnostics that have no value."""
    return group_by_heading(
        measure for measure in card.measures if not (measure.diagnostic and measure.value is None)
    )


def group_by_heading(measures: Iterable[MeasureResult]) -> list[tuple[str | None, list[MeasureResult]]]:
    """Return each run of `measures` that share a heading, after that heading."""
    return [(heading, list(group)) for heading, group in groupby(measures, lambda measure: measure.heading)]


def select_published_measures(card: Card) -> list[MeasureResult]:
    """Return the measures of `card` that have a published value."""
    return [measure for measure in card.measures if measure.published is not None]


def select_cards_with_published_measures(cards: list[Card]) -> list[Card]:
    """Return those of `cards` on which a measure has a published value."""
    return list(filter(select_published_measures, cards))


def select_verdict_disagreements(cards: list[Card]) -> list[Card]:
    """Return those of `cards` whose verdict differs from a published one."""
    return [card for card in cards if card.verdict and card.published_verdict not in (None, card.verdict)]


def list_diagnostic_disagreements(cards: list[Card]) -> list[tuple[Card, Diagnostic, DiagnosticResult]]:
    """Return the diagnostics of `cards` whose status differs from a published one, with card and key."""
    return [
        (card, key, result)
        for card in cards
        for key, result in card.diagnostics.items()
        if result.published_status not in (None, result.status)
    ]


def count_reproductions(cards: list[Card]) -> dict[str, int]:
    """Count the published values on `cards`, by the basis of ours and by whether the two agree."""
    measures = [measure for card in cards for measure in select_published_measures(card)]
    bases = Counter(measure.basis or "not computed" for measure in measures)
    agreement = Counter(measure.agrees for measure in measures)
    return {
        "published": len(measures),
        **dict.fromkeys(("measured", "derived", "quoted"), 0) | bases,
        "agree": agreement[True],
        "differ": agreement[False],
    }
