"""From a vision judge's replies to one row for each drawing."""

from math import nan

import pandas as pd
from axis_scores import MAX_AXIS_SCORE, parse_axis_scores

from realgain.finding import Finding


def rounds(images: pd.DataFrame, replies: pd.DataFrame, axes: list[str]) -> pd.DataFrame:
    """Return `images` with the judge's mean over its `replies` on `axes`, on the self-score's scale.

    A reply that cannot be parsed is excluded.
    """
    calls = pd.DataFrame(
        [parse_axis_scores(reply, axes) or [nan] * len(axes) for reply in replies["response"].fillna("")],
        index=replies["item"],
        columns=[f"judge_{axis}" for axis in axes],
        dtype=float,
    )
    totals = (calls.mean(axis=1) * images["out_of"].iloc[0] / MAX_AXIS_SCORE).groupby("item")
    judge_columns = calls.groupby("item").mean()
    judge_columns = judge_columns.assign(
        judge_score=totals.mean(),
        spread=(totals.max() - totals.min()).where(totals.count() > 1),
        calls=totals.size(),
        unread=totals.size() - totals.count(),
        judge=replies["answered_by"].iloc[0],
    )
    table = images.drop(columns="image").join(judge_columns, on="item")
    # Leaving a broken drawing out would hide an agent's worst rounds.
    table.loc[table["broken"], [*calls, "judge_score"]] = 0
    return table


def unread_replies(rounds: pd.DataFrame) -> Finding:
    """Count the judge's replies in `rounds` that could not be parsed."""
    unscored_count = int((rounds["calls"] == rounds["unread"]).sum())
    note = (
        f"Out of {rounds['calls'].sum():,.0f} replies. Drawings that this leaves unscored: {unscored_count}."
    )
    return Finding(value=int(rounds["unread"].sum()), notes=[note])
