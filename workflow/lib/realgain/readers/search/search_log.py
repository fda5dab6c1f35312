"""The attempts of a search, as every reader of a search returns them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

from realgain.errors import Refusal
from realgain.utils.formatting import suggest_name

# "scored" is for a log that does not record what the search kept.
Outcome = Literal["kept", "discarded", "scored", "failed", "crashed"]
# Beyond this, squares and sums overflow. Evaluators use such values to mark a failure.
MAX_SCORE_MAGNITUDE = 1e60


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One evaluation of one program, commit or candidate."""

    id: str
    # The iteration, generation or row. The initial attempt has 0.
    index: int
    score: float | None
    outcome: Outcome
    # Attempts with equal keys evaluated the same code. None if the code is unknown.
    code_key: str | None = None
    description: str = ""
    private_metrics: Mapping[str, float] = field(default_factory=dict)
    item_scores: Mapping[str, float] = field(default_factory=dict)


@dataclass(kw_only=True)
class SearchLog:
    """One run of a search."""

    # One sentence on what was read.
    summary: str
    # What the search calls an attempt's result: "program", "commit" or "candidate".
    noun: str
    metric: str
    # In order, from the initial one, without copies.
    attempts: list[Attempt]
    lower_is_better: bool = False
    # The number of attempts that the search made and the files do not hold.
    unrecorded_count: int = 0
    # The id of the attempt that the search names as its best by `metric`.
    winner_id: str | None = None
    # Whether only a kept attempt can be the result.
    is_winner_kept: bool = False
    # How to read the counts of attempts.
    count_notes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def parse_score(value: object) -> float | None:
    """Return `value` as a float, or None unless it is a finite number within MAX_SCORE_MAGNITUDE."""
    return float(value) if isinstance(value, int | float) and abs(value) <= MAX_SCORE_MAGNITUDE else None


def select_numeric_metrics(metrics: object) -> dict[str, float]:
    """Return the entries of `metrics` that are scores, by name. A boolean is a flag, and is omitted."""
    items = metrics.items() if isinstance(metrics, dict) else ()
    return {
        name: score
        for name, value in items
        if not isinstance(value, bool) and (score := parse_score(value)) is not None
    }


def hash_code(code: object) -> str | None:
    """Return the `Attempt.code_key` of `code`, or None if it is empty or not text."""
    return (
        sha256(code.encode(errors="replace")).hexdigest() if isinstance(code, str) and code.strip() else None
    )


def validate_metric(name: str, metric: str, metric_names: Iterable[str]) -> None:
    """Raise a Refusal for the run `name` unless `metric` is among `metric_names`."""
    if metric not in (names := sorted(set(metric_names))):
        raise Refusal(f"{name}: no attempt has the metric '{metric}'; {suggest_name(metric, names)}")
