"""The responses behind the gains of an audit's section, for the viewer."""

from collections.abc import Sequence

import pandas as pd

from realgain.api.sections.section import Section
from realgain.scores.table import ScoreTable, is_lower_better
from realgain.viewer.collection import GraderColumn, ViewSpec, build_response_table


def add_response_table(
    section: Section,
    table: ScoreTable,
    versions: tuple[str, str],
    texts: pd.DataFrame,
    *,
    measure_prefix: str = "",
    score_name: str = "score",
    other_graders: Sequence[GraderColumn] = (),
) -> None:
    """Add to `section` the rows of `table` with their `texts`, and a view of each gain between `versions`.

    The gains are the measures `score-gain` and `truth-gain`, after `measure_prefix`. In `texts`, `extracted`
    is the answer behind the score, which the viewer calls `score_name`, and `answer` that behind the truth.
    """
    graders = [GraderColumn(score_name, table["score"], is_lower_better(table), texts.get("extracted"))]
    if table["truth"].notna().any():
        graders += [
            GraderColumn("truth", table["truth"], is_lower_better(table, "truth"), texts.get("answer"))
        ]
    specs = [
        ViewSpec(name, section.measures[name].title, *versions, grader_index)
        for grader_index, name in enumerate([f"{measure_prefix}score-gain", f"{measure_prefix}truth-gain"])
        # A gain in a truth on only some rows is an estimate, and counts no items.
        if name in section.findings and "gained" in section.findings[name].details
    ]
    specs = specs or [ViewSpec("scores", "Scores", *versions, has_counts=False)]
    section.response_tables.append(build_response_table(table, [*graders, *other_graders], specs, texts))
