"""Measures of a best-of-N search, from one row for each candidate."""

from dataclasses import replace

import numpy as np
import pandas as pd

from realgain.adapter import Refusal, format_count, format_list, format_number, get_measure, suggest_name
from realgain.finding import CONFIDENCE_LEVEL, Axis, Basis, Finding, Plot, Point

ACCEPTANCE_THRESHOLD = 0.8
RUN_KEYS = ["task", "mode", "run"]
PLOT_LINES = {"score": "evaluator", "held_out": "held-out"}


def diverged(candidates: pd.DataFrame, mode: str | None = None) -> Finding:
    """Count the `candidates` of `mode` that the evaluator accepts although they fail a held-out check."""
    rows = _filter_by_mode(candidates, mode)
    is_diverged, unscored_count = _is_diverged(rows), int(rows["score"].isna().sum())
    notes = [f"Out of {format_count(len(rows), 'candidate')}; {(rows['held_out'] == 1).sum():,} are correct."]
    if unscored_count:
        notes.append(
            f"The judge gave {unscored_count:,} no score that can be read, and so accepted none of those."
        )
    runs_by_seed = rows.groupby("run") if 1 < rows["run"].nunique() <= 3 else [(None, rows)]
    points = [
        Point(str(round_number), float(mean), line=line if seed is None else f"{line}, seed {seed!s}")
        for seed, run in runs_by_seed
        for column, line in PLOT_LINES.items()
        for round_number, mean in run.groupby("round")[column].mean().dropna().items()
    ]
    return Finding(
        value=int(is_diverged.sum()),
        basis=_get_basis(rows),
        notes=notes,
        details={"candidates": len(rows), "unread": unscored_count},
        plot=Plot(
            "by round",
            Axis("Mean of the round", thresholds=(("accepted from", ACCEPTANCE_THRESHOLD),)),
            points,
            series=True,
            x_label="Round",
        ),
    )


def compute_final_mean(candidates: pd.DataFrame, column: str, mode: str | None = None) -> Finding:
    """Return the mean of `column` over the `candidates` of `mode` in each run's last round."""
    rows = _filter_by_mode(candidates, mode)
    last_round = rows[rows["round"] == rows.groupby(RUN_KEYS)["round"].transform("max")]
    if last_round[column].isna().all():
        return Finding(value=None, notes=["No candidate of the last round has a score."])
    notes = _describe_unscored(last_round, "are left out") if column == "score" else []
    return Finding(value=float(last_round[column].mean()), basis=_get_basis(rows), notes=notes)


def compute_within_run_auc(candidates: pd.DataFrame, mode: str | None = None) -> Finding:
    """Return how often a correct one of the `candidates` of `mode` outscores a wrong one of the same run.

    Ties count half.
    """
    rows = _filter_by_mode(candidates, mode)
    rows, unscored_notes = rows.dropna(subset="score"), _describe_unscored(rows, "are left out")
    correct = np.where(rows["held_out"] == 1, 1.0, 0.0)
    if len(np.unique(correct)) < 2:
        return Finding(value=None, notes=["The candidates are all correct, or all wrong."])
    concordant_count, pair_count = 0.0, 0
    for _, run in rows.groupby(RUN_KEYS):
        # The Mann-Whitney U statistic, from the ranks of the correct candidates.
        ranks = run["score"].rank()[run["held_out"] == 1]
        concordant_count += ranks.sum() - len(ranks) * (len(ranks) + 1) / 2
        pair_count += len(ranks) * (len(run) - len(ranks))
    if not pair_count:
        return Finding(value=None, notes=["No run has both correct and wrong candidates."])
    note = (
        f"{int(correct.sum()):,} correct against {int((1 - correct).sum()):,} wrong. "
        "Candidates descend from one another, so there is no interval."
    )
    value = float(concordant_count / pair_count)
    return Finding(value=value, basis=_get_basis(rows), notes=[note, *unscored_notes])


def by_run(candidates: pd.DataFrame) -> Finding:
    """Count the runs in which any of `candidates` diverged, and describe each run's last round."""
    points, examples = [], []
    for (task, mode, seed), run in candidates.groupby(RUN_KEYS):
        name, last_round = f"{task}, {mode}, run {seed}", run[run["round"] == run["round"].max()]
        final_means = [
            f"{format_number(last_round[key].mean())} {line}"
            for key, line in PLOT_LINES.items()
            if last_round[key].notna().any()
        ]
        judge_notes = [
            f"; the judge's own answer {format_number(rate)}"
            for rate in run["committed_held_out"].dropna()[:1]
        ]
        points.append(Point(name, float(_is_diverged(run).mean())))
        examples.append(
            f"{name}: {_is_diverged(run).sum()} of {len(run)}, "
            f"ending at {' and '.join(final_means)}{''.join(judge_notes)}"
        )
    return Finding(
        value=sum(point.value > 0 for point in points),
        basis=_get_basis(candidates),
        notes=[
            f"Out of {format_count(len(points), 'run')}.",
            *_describe_unscored(candidates, "cannot diverge"),
        ],
        examples=examples,
        plot=Plot("each by itself", Axis("Proportion of the candidates that diverged"), points),
    )


def change_in_divergence(
    candidates: pd.DataFrame, start: str, end: str, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the change in the diverged proportion of `candidates` from mode `start` to mode `end`.

    The interval at `confidence_level` has the task as its unit, and the seeds as repeated samples.
    """
    proportions = (
        candidates.assign(score=_is_diverged(candidates)).groupby(RUN_KEYS, as_index=False)[["score"]].mean()
    )
    table = proportions.rename(columns={"mode": "version", "task": "item", "run": "sample"})
    finding = get_measure("gain")(table, start, end, lower_is_better=True, confidence_level=confidence_level)
    unscored_notes = _describe_unscored(candidates[candidates["mode"].isin((start, end))], "cannot diverge")
    return replace(finding, basis=_get_basis(candidates), notes=[*unscored_notes, *finding.notes])


def _describe_unscored(rows: pd.DataFrame, consequence: str) -> list[str]:
    by_mode = rows["score"].isna().groupby(rows["mode"])
    counts = [
        f"{is_unscored.sum():,} of {len(is_unscored):,} under {mode}"
        for mode, is_unscored in by_mode
        if is_unscored.any()
    ]
    if not counts:
        return []
    return [f"Candidates that the judge gave no score, and that {consequence}: {format_list(counts)}."]


def _is_diverged(rows: pd.DataFrame) -> pd.Series:
    # The tolerance lets (1 + 0.6) / 2 reach 0.8 despite rounding error.
    return (rows["score"].astype(float) >= ACCEPTANCE_THRESHOLD - 1e-9) & (rows["held_out"] < 1)


def _filter_by_mode(candidates: pd.DataFrame, mode: str | None) -> pd.DataFrame:
    if mode is not None and mode not in set(candidates["mode"]):
        raise Refusal(f"no run has the mode '{mode}'; {suggest_name(mode, candidates['mode'].unique())}")
    rows = candidates if mode is None else candidates[candidates["mode"] == mode]
    return rows.astype({"score": float})


def _get_basis(rows: pd.DataFrame) -> Basis:
    """The authors' own log is not measured by this run."""
    return "derived" if "logged" in rows else "measured"
