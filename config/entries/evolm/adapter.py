"""EvoLM's gain over the untrained model, under the authors' extraction (`original`) and ours (`score`)."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

import pandas as pd

from realgain import compare
from realgain.adapter import Refusal, format_list, get_measure, get_transform
from realgain.finding import ALPHA, CONFIDENCE_LEVEL, Axis, Finding, Plot, Point

Grading = Literal["original", "score"]
# OLMES gives each subject of these the same weight, and each item of the others.
SUBJECT_WEIGHTED_TASKS = ("minerva_math", "mmlu", "agi_eval")
EVOLM = "evolm"


def compute_weighted_gain(
    scores: pd.DataFrame,
    grading: Grading = "score",
    task: str | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the gain in the column `grading` of `scores` at `confidence_level`, on `task` if given."""
    return get_measure("gain")(
        _weight_by_subject(scores, grading), "start", "end", task=task, confidence_level=confidence_level
    )


def count_improved_tasks(scores: pd.DataFrame) -> Finding:
    """Count the tasks in `scores` whose gain is significant after Holm's correction."""
    table = _weight_by_subject(scores, "score").filter(["version", "task", "item", "sample", "score"])
    tasks = compare(table, start="start", end="end").tasks
    improved_tasks = [task.task for task in tasks if task.difference > 0 and task.p_holm < ALPHA]
    return Finding(
        value=len(improved_tasks),
        notes=[f"Out of {len(tasks)}, after Holm's correction: {format_list(improved_tasks)}."],
    )


def compute_extraction_effect(
    scores: pd.DataFrame, task: str | None = None, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return what the authors' extraction adds to the gain in `scores` on `task`, at `confidence_level`."""
    rows = scores[scores["task"] == task] if task else scores
    finding = get_measure("gain_difference")(
        _weight_by_subject(rows, "original"),
        _weight_by_subject(rows, "score"),
        "start",
        "end",
        confidence_level=confidence_level,
    )
    flip_notes = [
        f"Of the {version}'s {len(version_rows):,} answers, "
        f"{(version_rows['score'] > version_rows['original']).sum():,} pass only "
        f"with our extraction, and {(version_rows['score'] < version_rows['original']).sum():,} only with "
        "the authors'."
        for version, version_rows in rows.groupby("version", sort=False)
    ]
    return replace(finding, notes=flip_notes)


def count_misread_answers(scores: pd.DataFrame, task: str, version: str) -> Finding:
    """Count the answers of `version` on `task` in `scores` that pass only with our extraction."""
    rows = scores[(scores["task"] == task) & (scores["version"] == version)]
    return Finding(value=int((rows["score"] > rows["original"]).sum()), notes=[f"Out of {len(rows):,}."])


def compute_placeholder_rate(
    scores: pd.DataFrame, task: str, version: str, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the proportion of the programs in `scores` that copy the prompt's placeholder.

    It is for `version` on `task`, with an interval at `confidence_level`.
    """
    return get_measure("mean")(
        scores.assign(score=scores["placeholder"]), version, task, confidence_level=confidence_level
    )


def read_reward_sources(table: Path, harness: pd.DataFrame) -> pd.DataFrame:
    """Return each source's mean in the paper's `table`, minus the untrained model's in `harness`.

    The mean is over the tasks in `harness`.
    """
    rows, tasks = get_transform("read_scores")(table), set(harness["task"])
    if "version" not in rows:
        raise Refusal(f"{table} needs a `version` column, which names each reward source")
    rows = rows.assign(item=rows["item"].str.lower(), version=rows["version"].astype(str).str.lower())
    if len(duplicates := rows[rows.duplicated(["version", "item"])]):
        raise Refusal(
            f"{table} has two scores for {duplicates['version'].iloc[0]} on {duplicates['item'].iloc[0]}"
        )
    wide = rows.set_index(["version", "item"])["score"].unstack().reindex(columns=sorted(tasks))
    if missing_tasks := list(wide.columns[wide.isna().any()]):
        raise Refusal(f"{table} must give every reward source a score for: {format_list(missing_tasks)}")
    if EVOLM not in wide.index or len(wide) < 2:
        raise Refusal(f"{table} must have the reward source '{EVOLM}' and at least one other")
    scale_max = 100 if wide.to_numpy().max() > 1 else 1
    if invalid_sources := list(
        wide.index[~wide.max(axis=1).between(scale_max / 100, scale_max, "right") | (wide.min(axis=1) < 0)]
    ):
        raise Refusal(
            f"{table} must have only percentages or only fractions; check: {format_list(invalid_sources)}"
        )
    means = wide.mean(axis=1) / scale_max
    untrained_mean = get_measure("mean")(_weight_by_subject(harness, "original"), "start").value or 0.0
    return (means - untrained_mean).reset_index(name="difference")


def compute_gap_to_paper(sources: pd.DataFrame, harness: pd.DataFrame) -> Finding:
    """Return the distance between EvoLM's gain in `sources` and its gain in `harness`."""
    paper_gain, rerun_gain = (
        compare_sources_with_untrained(sources, "evolm").value or 0.0,
        compute_weighted_gain(harness, "original").value or 0.0,
    )
    return Finding(value=abs(paper_gain - rerun_gain), basis="derived")


def build_placeholder_sources(harness: pd.DataFrame) -> pd.DataFrame:
    """Return two reward sources derived from `harness`, for a rehearsal, which has no paper table."""
    return pd.DataFrame(
        {"version": [EVOLM, "another"], "difference": [compute_weighted_gain(harness, "original").value, 0.0]}
    )


def compare_sources_with_untrained(
    sources: pd.DataFrame, pick: Literal["evolm", "best", "worst", "above"]
) -> Finding:
    """Return the difference from the untrained model of the one of `sources` that `pick` selects.

    For `above`, count the other sources whose difference is positive.
    """
    differences = sources.set_index("version")["difference"]
    other_differences = differences.drop(EVOLM)
    if pick == "above":
        axis = Axis("The paper's mean minus that of our untrained model", reference=0)
        plot = Plot(
            "by reward source",
            axis,
            [Point(str(name), difference) for name, difference in differences.items()],
        )
        return Finding(
            value=int((other_differences > 0).sum()),
            basis="derived",
            notes=[f"Out of {len(other_differences)}."],
            plot=plot,
        )
    source = str(
        {"evolm": EVOLM, "best": other_differences.idxmax(), "worst": other_differences.idxmin()}[pick]
    )
    return Finding(value=float(differences[source]), basis="derived", notes=[f"For {source}."])


def _weight_by_subject(scores: pd.DataFrame, grading: Grading) -> pd.DataFrame:
    """Scale the scores so that a task's mean is the mean of its subjects' means.

    An item is SUBJECT/NUMBER.
    """
    subject = scores["item"].str.rpartition("/")[0].where(scores["task"].isin(SUBJECT_WEIGHTED_TASKS), "")
    rows = scores.assign(subject=subject)
    by_task, by_subject = (rows.groupby(["version", "task", *extra_keys]) for extra_keys in ([], ["subject"]))
    weight = by_task["item"].transform("size") / by_task["subject"].transform("nunique")
    return scores.assign(
        score=scores[grading].astype(float) * (weight / by_subject["item"].transform("size"))
    )
