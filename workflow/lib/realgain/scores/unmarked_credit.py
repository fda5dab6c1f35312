"""How much of each version's credit rests on answers that a grader read from unmarked prose."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from realgain.utils.formatting import format_list

if TYPE_CHECKING:
    import pandas as pd


def compute_unmarked_credit(graded: pd.DataFrame, versions: Sequence[str]) -> dict[str, float]:
    """Return, for each of `versions` with any credit in `graded`, the proportion from `is_unmarked` rows."""
    credit, names = graded["score"].astype(float), graded["version"].astype(str)
    proportions = (
        credit.where(graded["is_unmarked"].eq(True), 0).groupby(names).sum() / credit.groupby(names).sum()
    )
    return {str(name): float(value) for name, value in proportions.reindex(list(versions)).dropna().items()}


def describe_unmarked_credit(proportions: Mapping[str, float]) -> list[str]:
    """Return a sentence on the `proportions` by version, or none if they are all 0."""
    amounts = format_list(f"{proportion:.1%} in '{name}'" for name, proportion in proportions.items())
    return [f"Credit from unmarked prose: {amounts}."] if any(proportions.values()) else []
