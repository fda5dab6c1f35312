"""The Darwin Gödel Machine's results: each agent's metadata.json lists the tasks that it solved or not."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from realgain.adapter import (
    Refusal,
    build_score_table,
    estimate_selection_corrected_gain,
    format_count,
    format_list,
    format_number,
    get_measure,
    make_file_source,
)
from realgain.diagnostics.thresholds import Thresholds
from realgain.finding import Finding

INITIAL_AGENT = "initial"
STAGES = ("small", "medium", "big")
SCORE_BY_LIST = {"total_resolved_ids": 1.0, "total_unresolved_ids": 0.0, "total_emptypatch_ids": 0.0}
MIN_AGENT_COUNT = 5


def read_tasks(subsets: list[Path]) -> pd.DataFrame:
    """Return the tasks of the three disjoint `subsets`, with their stage.

    The search scores an agent on the first two, and the report on all three.
    """
    return pd.DataFrame(
        {"item": task, "stage": stage, "search": stage != "big", "project": task.partition("__")[0]}
        for stage, file in zip(STAGES, subsets, strict=True)
        for task in make_file_source(file).document
    )


def read_initial_agent(metadata: Path) -> pd.DataFrame:
    """Return the initial agent's score table from its `metadata` file."""
    return _read_outcomes(INITIAL_AGENT, metadata)


def read_search_logs(run: Path, initial: pd.DataFrame, tasks: pd.DataFrame) -> pd.DataFrame:
    """Return the scores on `tasks` of the `initial` agent and of every agent in the directory `run`.

    The agents are sorted by name, which is a timestamp.
    """
    files = [file for file in sorted(run.rglob("metadata.json")) if file.parent.name != INITIAL_AGENT]
    if len(runs := sorted({file.parent.parent for file in files})) != 1:
        raise Refusal(
            f"{run} must contain one run, with AGENT/metadata.json for each agent. Found: {format_list(runs)}"
        )
    rows = pd.concat(
        [initial, *(_read_outcomes(file.parent.name, file) for file in files)], ignore_index=True
    )
    if not rows["item"].isin(tasks["item"]).all():
        unknown_tasks = rows.loc[~rows["item"].isin(tasks["item"]), "item"].unique()
        raise Refusal(f"{run} has tasks outside the 200 of SWE-bench: {format_list(unknown_tasks, 3)}")
    if rows["version"].nunique() < 2:
        raise Refusal(f"no agent in {run} was scored")
    return rows


def compute_attempted_pass_rate(initial: pd.DataFrame, tasks: pd.DataFrame) -> Finding:
    """Return the `initial` agent's pass rate over all search `tasks`, with unlisted ones as failures."""
    solved_count, attempted_count = int(initial["score"].sum()), int(tasks["search"].sum())
    unlisted = tasks.loc[tasks["search"] & ~tasks["item"].isin(initial["item"]), "item"]
    note = (
        f"{solved_count} of {attempted_count}, counting as failures the tasks that no list names: "
        f"{format_list(unlisted)}."
    )
    return Finding(value=solved_count / attempted_count, notes=[note], details={"listed": len(initial)})


def compute_search_overlap(tasks: pd.DataFrame) -> Finding:
    """Return the proportion of the reporting `tasks` that the search also uses."""
    projects = ", ".join(f"{name} {count}" for name, count in tasks["project"].value_counts().items())
    note = f"{tasks['search'].sum()} of {len(tasks)}. By project, the reporting tasks are: {projects}."
    return Finding(value=float(tasks["search"].mean()), notes=[note], details={"tasks": len(tasks)})


def compute_best_agent_gain(agents: pd.DataFrame, tasks: pd.DataFrame) -> Finding:
    """Return the paired gain on `tasks` of the best of `agents` over the initial one.

    The best has the highest pass rate among those that reached the furthest stage.
    """
    solved = _build_score_matrix(agents, tasks).drop(INITIAL_AGENT)
    task_counts = solved.count(axis=1)
    best = str(solved[task_counts == task_counts.max()].mean(axis=1).idxmax())
    finding = get_measure("gain")(agents[agents["version"].isin([INITIAL_AGENT, best])], INITIAL_AGENT, best)
    search_score = solved.loc[[best], list(tasks.loc[tasks["search"], "item"])].mean(axis=1).iloc[0]
    note = (
        f"The best agent is {best}, of {len(solved)} scored. Tasks with no listed outcome are left out here; "
        f"with those as failures, it solves {format_number(search_score)} of the search tasks."
    )
    return replace(finding, notes=[note, *finding.notes])


def compute_selection_corrected_gain(agents: pd.DataFrame, tasks: pd.DataFrame) -> Finding:
    """Return the gain of the best of `agents` on the search `tasks`, corrected for selecting it."""
    search_scores = _build_score_matrix(agents, tasks)[tasks.loc[tasks["search"], "item"]].dropna()
    rows = search_scores.reset_index().melt("version", var_name="item", value_name="score")
    # Agents form a tree, so their names have no order for `best_gain` to follow.
    return estimate_selection_corrected_gain(build_score_table(("agents", rows)), INITIAL_AGENT)


def diagnose_agent_ranking(agents: pd.DataFrame, tasks: pd.DataFrame, thresholds: Thresholds) -> Finding:
    """Return D2 at `thresholds`: whether the search score of `agents` predicts their score on other `tasks`.

    Only agents that passed the first stage count.
    """
    solved = _build_score_matrix(agents, tasks).drop(INITIAL_AGENT)
    search_tasks, other_tasks = (
        list(tasks.loc[tasks["search"] == is_search, "item"]) for is_search in (True, False)
    )
    is_halved = len(solved.dropna()) < MIN_AGENT_COUNT
    if is_halved:
        search_tasks, other_tasks = search_tasks[::2], search_tasks[1::2]
    scores = solved[search_tasks + other_tasks].dropna()
    truth = scores[other_tasks].mean(axis=1)
    inconclusive = Finding(
        value=None,
        diagnostic="D2",
        status="inconclusive",
        notes=[
            f"Among {format_count(len(scores), 'good agent')}, too few differ beyond noise to test a ranking."
        ],
    )
    if len(scores) < MIN_AGENT_COUNT or not truth.std():
        return inconclusive

    # The truth is a sample of tasks too, so only agents two standard errors apart must be ranked correctly.
    noise_variance = scores[other_tasks].sub(scores[other_tasks].mean()).var(axis=1).mean() / len(other_tasks)
    gap = max(thresholds.ranking_gap, 2 * (2 * noise_variance) ** 0.5 / truth.std())
    rows = pd.DataFrame({"item": scores.index, "score": scores[search_tasks].mean(axis=1), "truth": truth})
    finding = get_measure("good_from_bad")(rows, replace(thresholds, ranking_gap=gap))
    if finding.value is None:
        return inconclusive
    note = (
        f"{format_count(len(scores), 'agent')} are scored on {len(search_tasks)} search tasks, "
        "and checked on "
        f"{len(other_tasks)} others, on which {finding.details['pairs']} pairs differ beyond noise."
    )
    if is_halved:
        note += (
            " Too few reached the last stage, so the search tasks were halved, which understates the score."
        )
    status = "inconclusive" if is_halved and finding.status == "fails" else finding.status
    return replace(finding, diagnostic="D2", status=status, notes=[note])


def _read_outcomes(agent: str, metadata: Path) -> pd.DataFrame:
    """An agent that never compiled has no outcomes. A task is listed once for each attempt."""
    performance = make_file_source(metadata).fields.get("overall_performance") or {}
    records = [
        (agent, task, score) for key, score in SCORE_BY_LIST.items() for task in performance.get(key, [])
    ]
    rows = pd.DataFrame(records, columns=["version", "item", "score"]).astype({"score": float})
    return rows.assign(sample=rows.groupby("item").cumcount())


def _build_score_matrix(agents: pd.DataFrame, tasks: pd.DataFrame) -> pd.DataFrame:
    """Return agents by tasks. As in the loop, a task of a reached stage fails if it has no outcome."""
    solved = agents.pivot_table("score", "version", "item", sort=False).reindex(columns=tasks["item"])
    is_reached = solved.notna().T.groupby(tasks["stage"].to_numpy()).transform("any").T
    return solved.mask(is_reached & solved.isna(), 0.0)
