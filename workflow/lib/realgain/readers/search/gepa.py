"""Read the JSON of GEPA's `GEPAResult.to_dict()`: each candidate's score on each validation item."""

import json
from typing import Any

import msgspec

from realgain.errors import Refusal
from realgain.readers.search.detection import SearchRun
from realgain.readers.search.search_log import (
    Attempt,
    SearchLog,
    hash_code,
    parse_score,
    select_numeric_metrics,
    validate_metric,
)
from realgain.utils.formatting import format_count

VALIDATION_METRIC = "validation score"
COUNT_NOTE = (
    "The result omits the proposals that GEPA rejected on a training minibatch. They were never scored on "
    "the validation items, so they add no luck."
)
Score = float | bool | None


class Result(msgspec.Struct):
    """The fields of a result that an audit uses. Each list has an element for each candidate."""

    val_aggregate_scores: list[Score]
    candidates: list[Any] | None = None
    # By item id; older versions and DSPy write lists.
    val_subscores: list[dict[str, Score] | list[Score]] | None = None
    # By objective.
    val_aggregate_subscores: list[dict[str, Score]] | None = None


def read_search(run: SearchRun, metric: str | None) -> SearchLog:
    """Return the log of `run`, scored by the objective `metric`, or else by the validation score."""
    result = _read_result(run)
    scores = [parse_score(score) for score in result.val_aggregate_scores]
    item_scores = [_parse_item_scores(row) for row in result.val_subscores or [{}] * len(scores)]
    if metric not in (None, VALIDATION_METRIC):
        objectives = [select_numeric_metrics(row) for row in result.val_aggregate_subscores or []]
        validate_metric(run.name, metric, {VALIDATION_METRIC}.union(*objectives))
        scores, item_scores = [row.get(metric) for row in objectives], [{}] * len(scores)
    candidates = result.candidates or [None] * len(scores)
    attempts = [
        Attempt(
            id=str(index),
            index=index,
            score=score,
            outcome="failed" if score is None else "kept",
            code_key=hash_code(json.dumps(candidate, sort_keys=True)) if candidate else None,
            item_scores=items,
        )
        for index, (score, items, candidate) in enumerate(zip(scores, item_scores, candidates, strict=True))
    ]
    item_count = len(set[str]().union(*item_scores))
    item_clause = f" on {format_count(item_count, 'validation item')}" if item_count else ""
    return SearchLog(
        summary=f"GEPA, {format_count(len(attempts), 'candidate')}{item_clause}.",
        noun="candidate",
        metric=metric or VALIDATION_METRIC,
        attempts=attempts,
        count_notes=[COUNT_NOTE],
    )


def _read_result(run: SearchRun) -> Result:
    document = run.sources[0].document
    # A script may save the result under a key, beside its own fields.
    values = [document, *document.values()] if isinstance(document, dict) else []
    results = [value for value in values if isinstance(value, dict) and "val_aggregate_scores" in value]
    if len(results) != 1:
        raise Refusal(f"{run.name}: expected one object with val_aggregate_scores, found {len(results)}")
    try:
        result = msgspec.convert(results[0], Result)
    except (msgspec.ValidationError, OverflowError) as error:
        raise Refusal(f"{run.name}: not in GEPA's format: {error}") from None
    for name in ("candidates", "val_subscores", "val_aggregate_subscores"):
        if (rows := getattr(result, name)) and len(rows) != len(result.val_aggregate_scores):
            raise Refusal(
                f"{run.name}: {name} has {format_count(len(rows), 'element')}, "
                f"and val_aggregate_scores has {len(result.val_aggregate_scores):,}"
            )
    return result


def _parse_item_scores(row: dict[str, Score] | list[Score]) -> dict[str, float]:
    items = row.items() if isinstance(row, dict) else enumerate(row)
    return {str(item): score for item, value in items if (score := parse_score(value)) is not None}
