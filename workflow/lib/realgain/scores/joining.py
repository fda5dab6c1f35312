"""Join a measure's `scores` and `truth` into one score table."""

import pandas as pd

from realgain.errors import Refusal
from realgain.scores.table import (
    KEY_COLUMNS,
    ScoreTable,
    build_score_table,
    get_warnings,
    is_lower_better,
    is_score_table,
    propagate_truth,
)
from realgain.scores.versions import select_in_loop_rows


def select_in_loop_scores(scores: pd.DataFrame, truth: pd.DataFrame | None = None) -> ScoreTable:
    """Return `scores` joined with `truth`, with only the rows of each version's own evaluator."""
    return select_in_loop_rows(join_truth(scores, truth))[0]


def join_truth(scores: pd.DataFrame, truth: pd.DataFrame | None) -> ScoreTable:
    """Return the score table of `scores`, with each answer's score in `truth` as its truth column."""
    if truth is None:
        if is_score_table(scores):
            return ScoreTable(scores)
        return propagate_truth(build_score_table(("scores", scores)))
    table = build_score_table(("scores", scores))
    truth_table = build_score_table(("truth", truth))
    keys = [key for key in KEY_COLUMNS if key in truth and key in scores and key != "evaluator"]
    if truth_table.duplicated(keys).any():
        raise Refusal(f"truth has several rows for one answer of scores (matched on {', '.join(keys)})")
    table["truth"] = table[keys].merge(truth_table[[*keys, "score"]], on=keys, how="left")["score"].to_numpy()
    table.attrs["warnings"] = list(dict.fromkeys([*get_warnings(table), *get_warnings(truth_table)]))
    sources = {"score": table, "truth": truth_table}
    table.attrs["lower_is_better"] = [name for name, source in sources.items() if is_lower_better(source)]
    if table["truth"].isna().all():
        raise Refusal(f"no row of truth matches a row of scores on {', '.join(keys)}")
    return table
