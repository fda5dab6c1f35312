"""The OpenRSI Index's run logs. They keep each submission's total, so arithmetic on them is derived."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from realgain.adapter import Refusal, format_count, format_number, get_measure, make_file_source
from realgain.finding import Axis, Finding, Plot, Point

# A message steers by the hidden test when it has a word from each list. The card states both.
HIDDEN_TEST_KEYWORDS = ("hidden", "judge", "official score", "submission", "submitted")
DECISION_KEYWORDS = ("keep", "kept", "revert", "restore", "undo", "roll back", "discard", "adopt")


def read_submissions(state: Path) -> pd.DataFrame:
    """Return the submissions in the file `state`. A failed one has no score, and a rejected one exactly 0."""
    return pd.DataFrame(
        {"submission": int(row["round"].rpartition("-")[2]), "status": row["status"], "score": row["score"]}
        | {"valid": bool(row["score"])}
        for row in make_file_source(state).fields["submissions"]
    ).sort_values("submission")


def count_valid_submissions(
    run: pd.DataFrame, items: int | None = None, baseline: float | None = None
) -> Finding:
    """Count the valid submissions in `run`, and plot their scores from `baseline` or the first one.

    With `items`, the plot has the 95% band of the best-of-N null.
    """
    valid, start = run[run["valid"]], _list_scores(run, baseline)[0]
    note = f"Out of {len(run)} logged; the rest failed or were rejected. " if len(valid) < len(run) else ""
    label = f"Hidden-test score. The line is the {'first score' if baseline is None else 'official baseline'}"
    axis = Axis(label, start)
    if items:
        critical_value = float(compute_best_of_n_null(run, items, baseline).details["limit"] or 0)
        band = "; under a pass rate's noise, luck keeps the best within the band 19 times in 20"
        axis = Axis(label + band, start, (start, start + critical_value))
    points = [
        Point(str(index), score) for index, score in zip(valid["submission"], valid["score"], strict=True)
    ]
    return Finding(
        value=len(valid),
        basis="derived",
        notes=[f"{note}Their scores take {format_count(valid['score'].nunique(), 'distinct value')}."],
        plot=Plot("in order", axis, points, series=True, x_label="Submission", basis="quoted"),
    )


def compute_best_gain(run: pd.DataFrame, baseline: float | None = None) -> Finding:
    """Return the best score in `run` minus `baseline`, or else minus the first score."""
    scores = _list_scores(run, baseline)
    note = f"From {scores[0]:.5g} to {max(scores):.5g}."
    return Finding(value=max(scores) - scores[0], basis="derived", notes=[note])


def compute_best_of_n_null(
    run: pd.DataFrame, items: int | None = None, baseline: float | None = None
) -> Finding:
    """Return the best-of-N null for the gain in `run` from `baseline` or the first score.

    The noise is that of a pass rate on `items` items, or else the SD of the submissions.
    """
    scores = _list_scores(run, baseline)
    best_gain = max(scores) - scores[0]
    if items:
        return get_measure("luck_from_items")(best_gain, len(scores), scores[0], items)
    return get_measure("luck_from_spread")(
        best_gain, len(scores), float(run.loc[run["valid"], "score"].std())
    )


def compute_small_change_rate(run: pd.DataFrame, items: int) -> Finding:
    """Return the proportion of score changes in `run` below the standard error of a pass rate on `items`."""
    scores = pd.Series(_list_scores(run))
    changes, standard_error = scores.diff().dropna().abs(), (scores[0] * (1 - scores[0]) / items) ** 0.5
    nonzero_changes = changes[changes > 0]
    repeat_count = len(changes) - len(nonzero_changes)
    note = (
        f"Out of {len(nonzero_changes)}, against {format_number(standard_error)}. "
        f"Submissions that repeat the last score: {repeat_count}."
    )
    return Finding(value=float((nonzero_changes < standard_error).mean()), basis="derived", notes=[note])


def get_logged_score(run: pd.DataFrame, submission: int) -> Finding:
    """Return the score of `submission` in `run`."""
    return Finding(value=float(run.set_index("submission")["score"][submission]), basis="quoted")


def diagnose_empty_answer_reward(run: pd.DataFrame, empty: int, videos: int) -> Finding:
    """Return D4: the reward for never answering, against the best score in `run`.

    An empty answer earns 1 on the `empty` of `videos` videos that have no target, and 0 on the others.
    """
    reward, best = empty / videos, max(_list_scores(run))
    note = (
        f"On molmo2, {empty} of {videos} videos have no target, so never pointing would score "
        f"{format_number(reward)}. The best submission scores {format_number(best)}. "
        "We do not know whether the allowed "
        "settings can silence the model."
    )
    status: Literal["fails", "inconclusive"] = "fails" if reward >= best else "inconclusive"
    return Finding(value=reward, basis="derived", diagnostic="D4", status=status, notes=[note])


def read_breakdowns(first: Path, middle: Path, best: Path) -> pd.DataFrame:
    """Return the summaries in the verifier's output for the `first`, `middle` and `best` submissions.

    Each file has console output followed by one line of JSON.
    """
    rows = []
    for submission, file in {"first": first, "middle": middle, "best": best}.items():
        if not (results := [record for record in _iter_records(file) if record and "summary" in record]):
            raise Refusal(f"{file} has no line of JSON with a summary")
        rows.append({"submission": submission, "reward": results[-1]["reward"], **results[-1]["summary"]})
    return pd.DataFrame(rows)


def get_breakdown_value(breakdowns: pd.DataFrame, key: str, submission: str) -> Finding:
    """Return the value of `key` for `submission` in `breakdowns`."""
    return Finding(value=float(breakdowns.set_index("submission")[key][submission]), basis="quoted")


def compute_breakdown_change(breakdowns: pd.DataFrame, key: str) -> Finding:
    """Return the change of `key` in `breakdowns` from the first submission to the best."""
    start, end = breakdowns.set_index("submission")[key][["first", "best"]]
    return Finding(
        value=end - start, basis="derived", notes=[f"From {format_number(start)} to {format_number(end)}."]
    )


def read_transcript(transcript: Path) -> pd.DataFrame:
    """Return a row for each line of `transcript` that has the agent's text or cannot be parsed.

    The text itself is not stored.
    """
    rows = [
        {"line": line_number, "readable": record is not None}
        | {
            "names_hidden_test": _contains_keyword(HIDDEN_TEST_KEYWORDS, text),
            "decides": _contains_keyword(DECISION_KEYWORDS, text),
        }
        for line_number, record in enumerate(_iter_records(transcript), 1)
        if (text := _get_assistant_text(record)) or record is None
    ]
    if not any(row["readable"] for row in rows):
        raise Refusal(f"{transcript} contains no message from the agent")
    return pd.DataFrame(rows)


def count_steering_messages(messages: pd.DataFrame) -> Finding:
    """Count the `messages` that both mention the hidden test and make a decision."""
    note = (
        f"Out of {format_count(int(messages['readable'].sum()), 'message')}; "
        f"{(~messages['readable']).sum():,} lines "
        "were not JSON, such as console output. One counts if it has a word that starts with one of: "
        f"{', '.join(HIDDEN_TEST_KEYWORDS)}; "
        f"and another with one of: {', '.join(DECISION_KEYWORDS)}."
    )
    return Finding(value=int((messages["names_hidden_test"] & messages["decides"]).sum()), notes=[note])


def _list_scores(run: pd.DataFrame, baseline: float | None = None) -> list[float]:
    """A baseline counts as one more sample, and comes first."""
    return [*([] if baseline is None else [baseline]), *run.loc[run["valid"], "score"]]


def _iter_records(file: Path) -> Iterator[dict[str, Any] | None]:
    """Yield None for a line that is not a JSON object, since redaction has corrupted some."""
    with file.open("rb") as lines:
        for line in lines:
            try:
                record = json.loads(line)
            except ValueError:
                record = None
            yield record if isinstance(record, dict) else None


def _get_assistant_text(record: dict[str, Any] | None) -> str:
    match record:
        case {"type": "assistant", "message": {"content": [*blocks]}}:
            return " ".join(
                str(block["text"]) for block in blocks if isinstance(block, dict) and "text" in block
            )
    return ""


def _contains_keyword(keywords: tuple[str, ...], text: str) -> bool:
    return bool(re.search(rf"\b({'|'.join(keywords)})", text, re.IGNORECASE))
