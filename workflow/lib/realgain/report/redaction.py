"""Redact a card and its tables for publishing: keep only what is allowed here or by the entry."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from realgain.cards.results import ClaimResult
from realgain.cards.schema import Card, MeasureResult
from realgain.scores.schemas import FLAG_COLUMNS, NUMERIC_COLUMNS
from realgain.utils.files import Row

# The columns that realgain's own steps write, and that hold nothing of a prompt, response or reference.
NUMBER_COLUMNS = {
    *NUMERIC_COLUMNS,
    *FLAG_COLUMNS,
    *("prompt_tokens", "response_tokens", "pairs", "change", "is_unmarked"),
    *("end_first", "end_wins", "longer_by", "unpaired", "share", "train_rows"),
}
NAME_COLUMNS = {
    *("version", "run", "sample", "evaluator", "start_version", "end_version"),
    *("outcome", "finish_reason", "overlap", "loop"),
}
MAX_NAME_LENGTH = 100
# Tables often use the prompt itself as one of these, so a value that is no identifier gets a pseudonym.
ID_COLUMNS = ("item", "task", "cluster")
SINGLE_WORD = re.compile(r"[\w./:#@-]{0,100}", re.ASCII)
# A number, a hash, or a name with a number in it. One word alone may be a prompt, and so may `71/13`.
ITEM_ID = re.compile(r"\d*|(?=.*[a-f])[0-9a-f-]{12,}|[A-Za-z].*\d.*")
TEXT_COLUMNS = ("prompt", "question", "response", "reference")


class Redactor:
    """Redacts one card. Redacting its tables assigns the pseudonyms, so call `redact_card` last."""

    def __init__(self, card: Card) -> None:
        self.card = card
        self._pseudonyms: dict[str, str] = {}

    def select_columns(self, rows: Iterable[Row]) -> tuple[list[str], list[str]]:
        """Return the columns of `rows` that may be published, and those that are withheld."""
        is_public: dict[str, bool] = {}
        for row in rows:
            for column, value in row.items():
                is_public[column] = is_public.get(column, True) and self._is_public(column, value, row)
        public_columns = [column for column in is_public if is_public[column]]
        return public_columns, [column for column in is_public if not is_public[column]]

    def redact_rows(self, rows: Iterable[Row], columns: list[str]) -> Iterator[Row]:
        """Yield `rows` with only `columns`, and with pseudonyms for ids that may be private text."""
        id_columns = [
            name for name in ID_COLUMNS if name in columns and name not in self.card.publish.columns
        ]
        for row in rows:
            public_row = {column: row.get(column) for column in columns}
            for column in id_columns:
                if row.get(column) is not None and not _is_identifier(column, label := str(row[column]), row):
                    pseudonym = f"private-{len(self._pseudonyms) + 1}"
                    public_row[column] = self._pseudonyms.setdefault(label, pseudonym)
            yield public_row

    def redact_card(self) -> Card:
        """Return the card with pseudonyms in its text, and examples and pictures only if the entry allows."""
        if not self.card.publish.examples:
            quotations = (text for measure in self.card.measures for text in measure.quotations)
            self._pseudonyms |= dict.fromkeys(quotations, "(withheld)")
        diagnostics = {
            key: replace(result, notes=tuple(map(self._redact_text, result.notes)))
            for key, result in self.card.diagnostics.items()
        }
        card = self.card
        return card.model_copy(
            update={
                "diagnostics": diagnostics,
                "viewer": card.viewer if card.publish.viewer else None,
                "measures": list(map(self._redact_measure, card.measures)),
                "warnings": list(map(self._redact_text, card.warnings)),
                "claims": list(map(self._redact_claim, card.claims)),
                # These repeat the claims' summaries and reasons.
                "headline": self._redact_text(card.headline),
                "decided_by": [
                    replace(reason, text=self._redact_text(reason.text)) for reason in card.decided_by
                ],
            }
        )

    def _is_public(self, column: str, value: object, row: Row) -> bool:
        if column in self.card.publish.columns or column in ID_COLUMNS:
            return True
        if column in NAME_COLUMNS:
            return len(str(value)) <= MAX_NAME_LENGTH
        is_reference = column == "truth" and value not in (None, 0, 1) and _repeats_text(value, row)
        return column in NUMBER_COLUMNS and isinstance(value, int | float | None) and not is_reference

    def _redact_claim(self, claim: ClaimResult) -> ClaimResult:
        summary = tuple(map(self._redact_text, claim.summary))
        return replace(claim, reason=self._redact_text(claim.reason), summary=summary)

    def _redact_measure(self, measure: MeasureResult) -> MeasureResult:
        publish, plot = self.card.publish, measure.plot
        points = (
            [replace(point, label=self._redact_text(point.label)) for point in plot.points] if plot else []
        )
        return replace(
            measure,
            notes=list(map(self._redact_text, measure.notes)),
            warnings=list(map(self._redact_text, measure.warnings)),
            caveats={topic: self._redact_text(text) for topic, text in measure.caveats.items()},
            plot=replace(plot, points=points) if plot else None,
            examples=measure.examples if publish.examples else [],
            quotations=measure.quotations if publish.examples else [],
            details={
                key: self._redact_text(value) if isinstance(value, str) else value
                for key, value in measure.details.items()
            },
            pictures=measure.pictures if publish.pictures else [],
        )

    def _redact_text(self, text: str) -> str:
        """Replace private ids in `text` by their pseudonyms, longest first, as one may contain another."""
        for label in sorted(filter(text.__contains__, self._pseudonyms), key=len, reverse=True):
            # A single word is as likely to be part of the note's own sentence.
            if not SINGLE_WORD.fullmatch(label):
                text = text.replace(label, self._pseudonyms[label])
        return text


def _is_identifier(column: str, label: str, row: Row) -> bool:
    looks_like_id = SINGLE_WORD.fullmatch(label) and (column == "task" or ITEM_ID.fullmatch(label))
    # A row number may equal its reference by chance, and a pseudonym there would give that away.
    return bool(looks_like_id) and (label.isdecimal() or not _repeats_text(label, row))


def _repeats_text(value: object, row: Row) -> bool:
    texts = (str(row[column]) for column in TEXT_COLUMNS if column in row)
    return str(value).removesuffix(".0") in (text.removesuffix(".0") for text in texts)
