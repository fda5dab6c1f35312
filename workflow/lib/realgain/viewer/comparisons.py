"""The responses behind a result of `realgain.compare`."""

from collections.abc import Sequence

import pandas as pd

from realgain.comparison.pass_at_k import apply_pass_at_k
from realgain.comparison.result import Comparison
from realgain.diagnostics.regrading import Regrading
from realgain.scores.table import ScoreTable
from realgain.viewer.collection import (
    GraderColumn,
    ViewSpec,
    build_response_table,
    collect_source_texts,
    list_other_evaluators,
)
from realgain.viewer_data import Disagreement, ResponseTable


def build_comparison_table(
    result: Comparison,
    sources: Sequence[tuple[str, pd.DataFrame]],
    all_rows: ScoreTable,
    table: ScoreTable,
    pass_at: int | None,
    regrading: Regrading | None,
) -> ResponseTable:
    """Return the responses behind `result`, which compares `table` after `pass_at` or `regrading`.

    `all_rows` is the score table of `sources`, of which `table` has one evaluator for each version.
    """
    metric, texts = result.metric or "score", collect_source_texts(sources)
    start, end = (side.version for side in result.coverage)
    name = "as first graded" if regrading else metric.removesuffix(f" pass@{pass_at}")
    graders = [GraderColumn(name, table["score"], result.lower_is_better, texts.get("extracted"))]
    specs = [ViewSpec(metric, metric, start, end, has_counts=result.gained is not None)]
    if regrading and result.regrade:
        graders.insert(0, GraderColumn("regraded", regrading.table["score"], answers=regrading.get_answers()))
        specs = [
            ViewSpec(metric, f"{metric}, regraded as {result.regrade.kind}", start, end),
            ViewSpec(f"{metric}:original", f"{metric}, as first graded", start, end, grader_index=1),
        ]
    elif pass_at:
        graders.append(GraderColumn(f"the item's pass@{pass_at}", apply_pass_at_k(table, pass_at)["score"]))
        specs = [ViewSpec(metric, metric, start, end, grader_index=1)]
    if not regrading and not pass_at:
        if table["truth"].notna().any():
            graders.append(GraderColumn("truth", table["truth"], result.lower_is_better))
        graders += list_other_evaluators(all_rows, table, result.lower_is_better)
    disagreement: Disagreement = "difference" if regrading else "none" if pass_at else "outcome"
    return build_response_table(table, graders, specs, texts, disagreement=disagreement)
