"""Score each item by pass@k."""

import numpy as np

from realgain.errors import Refusal
from realgain.scores.table import ScoreTable, compute_group_codes, get_values
from realgain.stats.pass_at_k import compute_pass_at_k


def apply_pass_at_k(table: ScoreTable, k: int) -> ScoreTable:
    """Return `table` with each score replaced by its item's pass@`k`. The rows and their counts are kept."""
    score = get_values(table, "score")
    is_scored = ~np.isnan(score)
    if k < 1:
        raise Refusal(f"pass@k needs a k of at least 1, got {k}")
    if (is_invalid := is_scored & ~np.isin(score, (0, 1))).any():
        raise Refusal(f"pass@k needs scores that are all 0 or 1, got {score[is_invalid][0]:g}")
    items = compute_group_codes(table, "version", "unit", "run")
    sample_counts, pass_counts = (
        np.bincount(items, values).astype(float)[items] for values in (is_scored, np.nan_to_num(score))
    )
    if (has_too_few := is_scored & (sample_counts < k)).any():
        row = table.iloc[int(has_too_few.argmax())]
        raise Refusal(
            f"pass@{k} needs {k} scored samples of every item, but '{row['item']}' "
            f"has {sample_counts[has_too_few][0]:.0f} in '{row['version']}'"
        )
    return ScoreTable(
        table.assign(
            score=np.where(is_scored, compute_pass_at_k(np.maximum(sample_counts, k), pass_counts, k), np.nan)
        )
    )
