"""Pair two versions' answers for a judge in both orders, and parse its preference."""

from collections.abc import Mapping
from math import exp
from typing import Any

import numpy as np
import pandas as pd

from realgain.errors import Refusal
from realgain.grading.interface import Answer
from realgain.grading.judge_replies import grade_verdict_reply
from realgain.scores.table import LABEL_COLUMNS, ScoreTable
from realgain.utils.formatting import suggest_name


def build_pairs_in_both_orders(
    answers: pd.DataFrame, table: ScoreTable, start: str, end: str
) -> pd.DataFrame:
    """Return two rows, one in each order, for each pair of `answers` from the versions `start` and `end`.

    `table` holds the labels of `answers`, row for row. An item's nth answer from `end` is paired with its nth
    from `start`, cycling through the shorter list. A column on which any pair differs is output twice, as
    `first_NAME` and `second_NAME`.
    """
    rows = answers.reset_index(drop=True)
    rows = rows.assign(**{name: table[name].astype("str") for name in LABEL_COLUMNS if name in rows})
    is_compared = table["version"].isin((start, end))
    sorted_labels = table[is_compared & rows["response"].notna()].sort_values(
        ["run", "sample"], kind="stable"
    )
    start_groups, end_groups = (
        sorted_labels[sorted_labels["version"] == name].groupby("unit").groups for name in (start, end)
    )
    pairs = [
        (
            start_groups[unit][pair_index % len(start_groups[unit])],
            end_groups[unit][pair_index % len(end_groups[unit])],
            pair_index,
        )
        for unit in start_groups
        if unit in end_groups
        for pair_index in range(max(len(start_groups[unit]), len(end_groups[unit])))
    ]
    if not pairs:
        raise Refusal(f"no item has a response from both '{start}' and '{end}', so nothing can be paired")
    start_indices, end_indices, pair_indices = map(list, zip(*pairs, strict=True))
    start_rows, end_rows = (
        rows.iloc[indices].reset_index(drop=True) for indices in (start_indices, end_indices)
    )

    other_columns = rows.columns.difference([*LABEL_COLUMNS, "response"], sort=False)
    differing_columns = [name for name in other_columns if not start_rows[name].equals(end_rows[name])]
    shared_rows = end_rows.drop(
        columns=["version", "response", "evaluator", *differing_columns], errors="ignore"
    ).assign(
        pair=pair_indices,
        start_version=start,
        end_version=end,
        # A generate step forwards only rows, so the count is stored in a column.
        unpaired=int(is_compared.sum()) - len({*start_indices, *end_indices}),
    )

    def build_ordered_rows(first: pd.DataFrame, second: pd.DataFrame, order: str) -> pd.DataFrame:
        columns = {
            f"{position}_{name}".removesuffix("_response"): side[name]
            for position, side in (("first", first), ("second", second))
            for name in ("response", "version", *differing_columns)
        }
        # A judge's seed derives from the sample, and a shared seed would correlate the two orders' verdicts.
        return shared_rows.assign(**columns, sample=[f"{pair_index}{order}" for pair_index in pair_indices])

    both_orders = pd.concat(
        [build_ordered_rows(start_rows, end_rows, "a"), build_ordered_rows(end_rows, start_rows, "b")]
    )
    return both_orders.sort_index(kind="stable").reset_index(drop=True)


def compute_first_win_probability(row: Mapping[Any, Any], label_scores: Mapping[str, float]) -> float:
    """Return the score from 0 to 1 that the judgement in `row` gives the first answer; NaN if unparsable.

    `label_scores` maps each of the judge's labels to that score.
    """
    if isinstance(logprobs := row.get("choice_logprobs"), dict) and logprobs:
        return _compute_expected_score(logprobs, label_scores)
    verdict = row.get("verdict")
    if not isinstance(verdict, str | int | float) or verdict != verdict:
        return np.nan
    text = verdict if isinstance(verdict, str) else f"{verdict:g}"
    truncated = row.get("finish_reason") == "length"
    label = grade_verdict_reply(
        Answer("judge_verdict", text, truncated=truncated, scale=list(label_scores))
    ).answer
    return np.nan if label is None else label_scores[str(label)]


def _compute_expected_score(logprobs: Mapping[str, float | None], label_scores: Mapping[str, float]) -> float:
    for choice in logprobs:
        if choice.strip() not in label_scores:
            raise Refusal(
                f"the judge's choice {choice!r} is none of `labels` and `tie`; "
                f"{suggest_name(choice, label_scores)}"
            )
    weighted_scores = [
        (label_scores[choice.strip()], exp(value)) for choice, value in logprobs.items() if value is not None
    ]
    total = sum(probability for _, probability in weighted_scores)
    return sum(value * probability for value, probability in weighted_scores) / total if total else np.nan
