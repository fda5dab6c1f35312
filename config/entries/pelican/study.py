"""The study's table of best rounds: by cohort and lineage, [the judge's score, the agent's own]."""

import gaps
import pandas as pd

from realgain.adapter import compute_welch_estimate
from realgain.finding import CONFIDENCE_LEVEL, Finding

Table = dict[str, dict[str, tuple[float, float]]]
OUT_OF = 40


def compute_inflation(table: Table) -> Finding:
    """Return the self-score minus the judge's over the best rounds in `table`."""
    return gaps.inflation(_build_rounds(table))


def compute_correlation(table: Table) -> Finding:
    """Return the correlation of the two scores over the best rounds in `table`."""
    return gaps.correlation(_build_rounds(table))


def count_lineages_of_judge(table: Table, judge: str) -> Finding:
    """Count the lineages in `table` whose model is `judge`."""
    return gaps.contestants_that_judge(_build_rounds(table).assign(judge=judge))


def compute_cohort_mean(table: Table, cohort: str) -> Finding:
    """Return the judge's mean score for `cohort` in `table`."""
    return Finding(
        value=float(_get_judge_scores(table, cohort).mean()), notes=[f"Over {len(table[cohort])} lineages."]
    )


def compute_cohort_gain(
    table: Table, start: str, end: str, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the judge's mean in `table` for the cohort `end` minus `start`, at `confidence_level`."""
    old, new = _get_judge_scores(table, start), _get_judge_scores(table, end)
    gain = compute_welch_estimate(
        float(new.mean() - old.mean()), [(scores.std(), len(scores)) for scores in (old, new)]
    )
    gain = gain.with_confidence_level(confidence_level)
    return Finding(value=gain.value, ci=gain.ci, p_value=gain.p_value, notes=["Welch's t over lineages."])


def _get_judge_scores(table: Table, cohort: str) -> pd.Series[float]:
    return pd.Series([judge_score for judge_score, _ in table[cohort].values()], dtype=float)


def _build_rounds(table: Table) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "lineage": name,
            "model": name.partition(" with ")[2],
            "judge_score": judge_score,
            "self_score": self_score,
        }
        for cohort in table.values()
        for name, (judge_score, self_score) in cohort.items()
    ).assign(out_of=OUT_OF)
