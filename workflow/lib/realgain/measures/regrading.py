"""The gain after the raw responses are graded again."""

from dataclasses import replace

import pandas as pd

from realgain.comparison.compare import compare_versions
from realgain.comparison.findings import build_comparison_finding
from realgain.diagnostics.regrading import Regrading
from realgain.finding import CONFIDENCE_LEVEL, Finding
from realgain.scores.table import Weights, build_score_table, set_weights
from realgain.scores.versions import resolve_version_pair, select_in_loop_rows
from realgain.utils.formatting import format_p_value, format_with_interval


def compute_regraded_gain(
    answers: pd.DataFrame,
    grader: str,
    start: str | None = None,
    end: str | None = None,
    weights: Weights | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the gain from `start` to `end` when `grader` grades `answers` again.

    Each row of `answers` has its original `score`, a `response` and a `reference`.
    """
    table = set_weights(select_in_loop_rows(build_score_table(("answers", answers)))[0], weights)
    start, end = resolve_version_pair(table, start, end)
    regrading = Regrading(table, [("answers", answers)], grader)
    original, regraded = (
        compare_versions(scores, start, end, confidence_level=confidence_level)
        for scores in (table, regrading.table)
    )
    effect = regrading.compare_with_original(original, confidence_level)
    finding = build_comparison_finding(regraded)
    if effect.misfit:
        finding = Finding(value=None, notes=[effect.misfit], caveats={"grader": effect.misfit})
    original_text = format_with_interval(original.difference, original.ci, signed=True)
    effect_text = format_with_interval(effect.difference, effect.ci, signed=True)
    note = (
        f"As first graded the gain was {original_text}; regrading changes it by {effect_text}, "
        f"{format_p_value(effect.p_value)}."
    )
    return replace(
        finding,
        notes=[*finding.notes, note, *(flips.summary for flips in effect.flips)],
        details=finding.details | {"first_graded": original.difference, "regrading": effect.difference},
        examples=[example for flips in effect.flips for example in flips.examples],
    )
