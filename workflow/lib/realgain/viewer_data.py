"""The viewer's data, as JSON values. This module imports no array library."""

from enum import IntFlag, StrEnum
from typing import Literal, NotRequired, TypedDict

# The limits of one page, which docs/viewer.md states.
MAX_RESPONSE_COUNT = 250_000
MAX_CHARACTER_COUNT = 64_000_000
MAX_GRADER_COUNT = 8
# The `measure` job writes ResponseTables without text beside its findings, and the `card` job its ViewerData.
RESPONSE_TABLES_FILE, VIEWER_FILE = "responses.json", "viewer.json"
# When two graders disagree on a response: if their scores differ, if only one passes it, or never.
Disagreement = Literal["difference", "outcome", "none"]


class Change(StrEnum):
    """What became of an item from the start to the end."""

    GAINED = "g"
    LOST = "l"
    UNCHANGED = "="
    # The item has no score in one of the two versions.
    UNPAIRED = "u"
    # The report counts no changes, as for a single version.
    NOT_COUNTED = "-"


class ResponseFlag(IntFlag):
    TRUNCATED = 1
    TIMED_OUT = 2
    TEXT_OMITTED = 4


class Grader(TypedDict):
    """One grader's score and extracted answer, by response."""

    name: str
    lower_is_better: bool
    scores: list[float | None]
    answers: NotRequired[list[str | None]]
    # The score from which a response passes, if that is not the middle of the scale.
    threshold: NotRequired[float]


class View(TypedDict):
    """One comparison of the report, by the grader at `grader_index`. Its lists are by item."""

    # That of its measure, on a card.
    id: str
    title: str
    grader_index: int
    start: str
    end: str
    # One Change for each item.
    changes: str
    start_means: list[float | None]
    end_means: list[float | None]
    # Of all items, including those beyond MAX_RESPONSE_COUNT.
    gained: int
    lost: int


class ResponseTable(TypedDict):
    """Responses to `items`, and the comparisons that were computed from them."""

    items: list[str]
    tasks: list[str]
    versions: list[str]
    views: list[View]
    disagreement: Disagreement
    # Before MAX_RESPONSE_COUNT is applied.
    total_item_count: int
    total_response_count: int
    # The remaining lists are by response.
    item_indices: list[int]
    version_indices: list[int]
    flags: list[int]
    graders: list[Grader]
    # Those of `sample`, `run`, `evaluator` and `step` that the table has.
    labels: dict[str, list[str]]
    # `prompt`, `reference` and `response`; any other key is the title of a further text.
    texts: dict[str, list[str | None]]


class ViewerData(TypedDict):
    """A page's tables, in which each text has been replaced by its index in `texts`."""

    tables: list[ResponseTable]
    texts: list[str]
    # What the size limits left out.
    notices: list[str]
