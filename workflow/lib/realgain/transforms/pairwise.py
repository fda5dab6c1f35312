"""Step functions for pairwise judging: pair two versions' answers, and parse the judge's verdicts."""

from pathlib import Path

import numpy as np
import pandas as pd

from realgain.errors import Refusal
from realgain.grading import pairwise
from realgain.readers.pairs import SIDES, read_answer_rows, read_verdict_rows
from realgain.scores.parsing import normalise_label_columns, parse_numbers, validate_label_spellings
from realgain.scores.rows import make_row_locator
from realgain.scores.schemas import PAIR_KEYS
from realgain.scores.table import build_score_table
from realgain.scores.versions import resolve_version_pair
from realgain.utils.arrays import FloatArray
from realgain.utils.formatting import format_list, suggest_name

VerdictLabel = str | int


def pair_answers(
    answers: pd.DataFrame | Path,
    start: str | None = None,
    end: str | None = None,
    columns: dict[str, str] | None = None,
) -> pd.DataFrame:
    """Return the `answers` of `start` and `end` paired by item, as `first` and `second`, in both orders.

    `columns` maps a column's role to its name in a file.
    """
    name, rows = read_answer_rows(answers, columns or {})
    table = build_score_table((name, rows.assign(score=np.nan)))
    return pairwise.build_pairs_in_both_orders(rows, table, *resolve_version_pair(table, start, end))


def read_verdicts(
    replies: pd.DataFrame | Path,
    labels: tuple[VerdictLabel, VerdictLabel] = ("A", "B"),
    tie: VerdictLabel = "tie",
    start: str | None = None,
    end: str | None = None,
    judge: str | None = None,
    columns: dict[str, str] | None = None,
) -> pd.DataFrame:
    """Return one row for each of `replies` that compares `start` with `end`, from `judge` or all judges.

    `labels` are the verdicts for the first and the second answer, and `tie` that for neither. The columns are
    `end_first`, `end_wins` (missing if the reply cannot be parsed) and `longer_by` (end minus start).
    """
    name, rows = read_verdict_rows(replies, columns or {})
    rows = normalise_label_columns(rows, *PAIR_KEYS, "cluster", "first_version", "second_version")
    rows, start, end = _select_version_pair(name, rows, start, end)
    if judge is not None:
        if judge not in (judges := set(rows.get("evaluator", ()))):
            raise Refusal(f"{name}: there is no judge '{judge}'; {suggest_name(judge, sorted(judges))}")
        rows = rows[rows["evaluator"] == judge]
    locate_row = make_row_locator(name, rows)
    if (is_empty := rows["item"] == "").any():
        raise Refusal(f"{locate_row(int(is_empty.argmax()))}: the item is empty")
    value_by_label = {str(labels[0]): 1.0, str(labels[1]): 0.0, str(tie): 0.5}
    if len({label.lower() for label in value_by_label}) < 3:
        raise Refusal(f"`labels` and `tie` must be three different words, got {[*labels, tie]}")
    if "first_wins" in rows:
        first_wins = parse_numbers(rows["first_wins"], locate_row)
        if (is_out_of_range := np.abs(first_wins - 0.5) > 0.5).any():
            index = int(is_out_of_range.argmax())
            raise Refusal(f"{locate_row(index)}: `first_wins` must be from 0 to 1, got {first_wins[index]:g}")
    else:
        first_wins = np.array(
            [pairwise.compute_first_win_probability(row, value_by_label) for row in rows.to_dict("records")]
        )
        if isinstance(replies, Path):
            first_wins = _apply_named_winners(name, rows, first_wins, value_by_label)

    end_first = (rows["first_version"] == end).to_numpy()
    verdicts = rows.filter((*PAIR_KEYS, "cluster")).assign(
        start_version=start,
        end_version=end,
        unpaired=rows.get("unpaired", 0),
        end_first=end_first,
        end_wins=np.where(end_first, first_wins, 1 - first_wins),
    )
    if all(f"{side}_length" in rows for side in SIDES):
        first, second = (parse_numbers(rows[f"{side}_length"], locate_row) for side in SIDES)
        if (is_fractional := (first % 1 > 0) | (second % 1 > 0)).any():
            index = int(is_fractional.argmax())
            raise Refusal(
                f"{locate_row(index)}: lengths must be integers with no thousands separator, "
                f"got {first[index]:g} and {second[index]:g}"
            )
    elif all(side in rows for side in SIDES):
        first, second = (np.asarray(rows[side].astype("str").str.len(), float) for side in SIDES)
    else:
        return verdicts
    return verdicts.assign(longer_by=np.where(end_first, first - second, second - first))


def _select_version_pair(
    name: str, rows: pd.DataFrame, start: str | None, end: str | None
) -> tuple[pd.DataFrame, str, str]:
    """Return the judgements of `start` against `end`, and those names, which row order cannot determine."""
    if (
        "end_version" in rows
        and len(recorded_pairs := rows[["start_version", "end_version"]].drop_duplicates()) == 1
    ):
        start, end = start or str(recorded_pairs.iloc[0, 0]), end or str(recorded_pairs.iloc[0, 1])
    first, second = rows["first_version"], rows["second_version"]
    version_names = pd.Index([*first.unique(), *second.unique()]).unique()
    validate_label_spellings(name, version_names)
    versions = format_list(version_names)
    if start is None or end is None or start == end:
        raise Refusal(f"{name}: give a `start` and an `end`, from: {versions}")
    is_selected = first.isin((start, end)) & second.isin((start, end)) & (first != second)
    if not is_selected.any():
        raise Refusal(f"{name}: no row compares '{start}' with '{end}'; the versions are {versions}")
    return rows[is_selected], start, end


def _apply_named_winners(
    name: str, rows: pd.DataFrame, first_wins: FloatArray, value_by_label: dict[str, float]
) -> FloatArray:
    """Return `first_wins`, set to 1 or 0 where a file's verdict is the winning version's name."""
    if ambiguous_names := set(rows["first_version"].str.lower()) & {
        label.lower() for label in value_by_label
    }:
        raise Refusal(f"{name}: '{min(ambiguous_names)}' is both a version and a label; give other `labels`")
    verdict = normalise_label_columns(rows, "verdict")["verdict"].str.lower()
    is_winner = [verdict == rows[f"{side}_version"].str.lower() for side in SIDES]
    first_wins = np.select(is_winner, [1.0, 0.0], first_wins)
    if not np.isin(first_wins, (0, 1)).any() and (np.isnan(first_wins) & (verdict != "")).any():
        raise Refusal(
            f"{name}: no verdict names a version or one of {format_list(value_by_label)}. "
            f"Give `labels` and `tie`, from: {format_list(verdict.str[:20].unique(), 5)}"
        )
    return first_wins
