"""A collapse in the last steps of a window, which the window's mean hides."""

import numpy as np

from realgain.scores.table import ScoreTable, filter_rows, mark_rows, orient_scores
from realgain.utils.formatting import format_number

# The last steps are joined until they have this many prompts.
MIN_GROUP_COUNT = 8
MIN_STANDARD_ERRORS = 4
# In SDs of the prompts' means.
MIN_FALL = 0.5


def describe_late_collapse(table: ScoreTable, version: str, step: int) -> str | None:
    """Return a sentence if `version` of `table` falls sharply in its last steps up to `step`, or else None.

    The truth decides where there is one, and else the score.
    """
    rows = filter_rows(table, mark_rows(table, "version", version) & (table["step"] <= step))
    column, name = ("truth", "truth") if rows["truth"].notna().any() else ("score", "reward")
    means, oriented_means = (
        frame.groupby(["step", "unit"])[column].mean().dropna() for frame in (rows, orient_scores(rows))
    )
    if len(means) < 2 * MIN_GROUP_COUNT:
        return None
    steps = means.index.get_level_values("step")
    is_late = steps >= steps[-MIN_GROUP_COUNT]
    earlier, late = oriented_means[~is_late], oriented_means[is_late]
    if len(earlier) < MIN_GROUP_COUNT:
        return None
    standard_error = np.sqrt(1 / len(earlier) + 1 / len(late))
    if earlier.mean() - late.mean() <= oriented_means.std() * max(
        MIN_FALL, MIN_STANDARD_ERRORS * standard_error
    ):
        return None
    return (
        f"The {name} collapsed within '{version}': from {format_number(means[~is_late].mean())} to "
        f"{format_number(means[is_late].mean())} at step {steps[-1]:,}."
    )
