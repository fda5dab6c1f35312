"""What a card's run lacked, as numbered notes, so that each is given once however many measures need it."""

from dataclasses import dataclass

from realgain.cards.schema import Card, MeasureResult
from realgain.cards.warnings import list_download_warnings


@dataclass(frozen=True)
class RequirementNote:
    """One requirement, and the ids of the measures that have it."""

    number: int
    text: str
    measure_ids: list[str]


def list_top_warnings(card: Card) -> list[str]:
    """Return the warnings of `card`, without those on failed downloads, which the notes give."""
    download_warnings = list_download_warnings(card.artefacts, card.unavailable)
    return [warning for warning in card.warnings if warning not in download_warnings]


def list_requirement_notes(card: Card) -> list[RequirementNote]:
    """Return a note for each distinct requirement of the measures of `card`, the failed downloads first."""
    download_note = " ".join(list_download_warnings(card.artefacts, card.unavailable))
    missing_files = {pin.description for name, pin in card.artefacts.items() if name in card.unavailable}
    ids_by_text: dict[str, list[str]] = {download_note: []} if download_note else {}
    for measure in card.measures:
        texts = [download_note if text in missing_files else f"Needs {text}." for text in measure.requires]
        texts += [f"In place of a step's run you can supply {text}." for text in measure.alternatives]
        for text in dict.fromkeys(texts):
            ids_by_text.setdefault(text, []).append(measure.id)
    return [RequirementNote(number, *item) for number, item in enumerate(ids_by_text.items(), 1)]


def list_note_numbers(measure: MeasureResult, notes: list[RequirementNote]) -> list[int]:
    """Return the numbers of those `notes` that apply to `measure`."""
    return [note.number for note in notes if measure.id in note.measure_ids]
