"""Read every agent's score on every task, from one table or from one harness log per agent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from realgain.errors import Refusal
from realgain.io.columns import TOTAL_ROW_PATTERN, ColumnSchema
from realgain.readers import alignment
from realgain.readers.dataframes import read_typed_frame
from realgain.readers.detection import to_eval_log
from realgain.readers.eval_log import ReadOptions
from realgain.readers.score_tables import COLUMN_ALIASES
from realgain.scores.parsing import validate_label_spellings
from realgain.scores.table import build_score_table, has_multiple_labels
from realgain.utils.arrays import BoolArray, FloatArray
from realgain.utils.formatting import format_count, format_list

Table = pd.DataFrame | str | Path
Logs = Mapping[str, Table | list[Table]]
Missing = Literal["refuse", "zero", "drop"]
MAX_AGENT_COUNT, MAX_CELL_COUNT = 2_000, 50_000_000
COLUMNS = {
    "agent": "model version system checkpoint submission",
    "task": f"item {COLUMN_ALIASES['item']} {COLUMN_ALIASES['task']}",
    "score": COLUMN_ALIASES["score"],
    "run": "run_id seed trial repeat rep epoch sample attempt",
}


@dataclass(frozen=True)
class Leaderboard:
    """A complete matrix of scores."""

    agents: list[str]
    tasks: list[str]
    # Shape (agents, tasks), with repeats averaged.
    scores: FloatArray
    # By the index of each agent with several runs: shape (runs, tasks), NaN where a run has no score.
    runs: dict[int, FloatArray]
    # The agent, task and value of the minimum score before averaging.
    lowest: tuple[str, str, float]
    notes: list[str]


def read_leaderboard(
    scores: Table | Logs,
    missing: Missing,
    metric: str | None,
    columns: Mapping[str, str],
    items: Sequence[str | Path | int],
) -> Leaderboard:
    """Return the leaderboard of `metric` in `scores`, a table or logs by agent.

    `missing` is the policy for an agent without a score on a task, `columns` overrides column names, and
    `items` is as in `add_unlisted_failures`.
    """
    if isinstance(scores, Mapping):
        name, (rows, notes) = "the logs", _read_agent_logs(scores, ReadOptions(columns, metric), items)
    elif not isinstance(scores, pd.DataFrame) and Path(scores).is_dir():
        raise Refusal(f"{scores} is a directory. Give one table, or a log for each of at least two agents")
    else:
        schema = ColumnSchema(list(COLUMNS), ("agent", "task", "score"), COLUMNS, columns, metric, ["score"])
        (name, rows), notes = read_typed_frame(scores, schema), []
    agents, tasks = (rows[role].cat.categories for role in ("agent", "task"))
    if len(agents) > MAX_AGENT_COUNT or len(agents) * len(tasks) > MAX_CELL_COUNT:
        raise Refusal(
            f"{name}: {len(agents):,} agents on {len(tasks):,} tasks are past the limits of "
            f"{MAX_AGENT_COUNT:,} agents and {MAX_CELL_COUNT:,} pairs. Are those the right columns?"
        )
    means, score_counts = _compute_task_means(rows, "agent", len(agents), len(tasks))
    is_included = ~_find_total_columns(means, np.array(tasks.str.fullmatch(TOTAL_ROW_PATTERN)))
    if not is_included.all():
        notes.append(
            f"These are taken for a spreadsheet's totals, and left out: {format_list(tasks[~is_included])}."
        )
    if (is_missing := np.isnan(means) & is_included).any():
        agent_index, task_index = np.argwhere(is_missing)[0]
        missing_count = int(is_missing.sum())
        validate_label_spellings(name, agents, tasks)
        if missing == "refuse":
            raise Refusal(
                f"{name}: {agents[agent_index]} has no score for the task '{tasks[task_index]}' "
                f"({format_count(missing_count, 'gap')} in all). Fill them in, or say --missing zero, "
                "or --missing drop to leave out those tasks"
            )
        if missing == "drop":
            is_dropped = is_missing.any(axis=0)
            is_included &= ~is_dropped
            dropped_tasks = format_count(int(is_dropped.sum()), "task")
            notes.append(f"Missing scores ({missing_count:,}) left out {dropped_tasks}.")
        else:
            notes.append(f"Missing scores ({missing_count:,}) count as 0.")
    repeated_agents = np.flatnonzero((score_counts[:, is_included] > 1).any(axis=1))
    runs = {}
    if "run" in rows:
        agent_codes = rows["agent"].cat.codes
        for agent_index, agent_rows in rows[agent_codes.isin(repeated_agents)].groupby(agent_codes):
            agent_rows = agent_rows.assign(run=agent_rows["run"].cat.remove_unused_categories())
            run_count = len(agent_rows["run"].cat.categories)
            if 1 < run_count <= score_counts[agent_index].max() * 2:
                run_means, _ = _compute_task_means(agent_rows, "run", run_count, len(tasks))
                runs[agent_index] = run_means[:, is_included]
    if len(repeated_agents) > len(runs):
        notes.append("Repeated scores are averaged. No `run` column says which of them make up one run.")
    means, tasks = np.nan_to_num(means[:, is_included]), tasks[is_included]
    if not is_included.all():
        rows = rows[is_included[rows["task"].cat.codes]]
    min_score = _find_min_score(rows, means, agents, tasks)
    return Leaderboard(list(agents), list(tasks), means, runs, min_score, notes)


def _find_min_score(
    rows: pd.DataFrame, means: FloatArray, agents: pd.Index, tasks: pd.Index
) -> tuple[str, str, float]:
    """A missing score that counts as 0 is only in `means`, and a repeated one only in `rows`."""
    if rows["score"].min() < means.min(initial=np.inf):
        row = rows.iloc[int(rows["score"].argmin())]
        return row["agent"], row["task"], row["score"]
    if not means.size:
        raise Refusal("no task is left that every agent has a score for")
    agent_index, task_index = np.unravel_index(means.argmin(), means.shape)
    return agents[int(agent_index)], tasks[int(task_index)], float(means[agent_index, task_index])


def _find_total_columns(means: FloatArray, has_total_name: BoolArray) -> BoolArray:
    """A benchmark may have real tasks called sum and mean, so a total must also match the other tasks."""
    is_total = has_total_name.copy()
    if has_total_name.any():
        others = pd.DataFrame(means[:, ~has_total_name])
        geometric_means = np.exp(np.log(others.where(others > 0)).mean(axis=1))
        aggregates = (others.sum(axis=1), others.mean(axis=1), geometric_means)
        for task_index in np.flatnonzero(has_total_name):
            has_score = ~np.isnan(means[:, task_index])
            is_total[task_index] = any(
                np.allclose(means[has_score, task_index], aggregate[has_score], rtol=0.02)
                for aggregate in aggregates
            )
    return is_total


def _compute_task_means(
    rows: pd.DataFrame, group_column: str, group_count: int, task_count: int
) -> tuple[FloatArray, FloatArray]:
    """Return the mean and the number of scores, each of shape (`group_count`, `task_count`)."""
    scores, shape = rows["score"].to_numpy(), (group_count, task_count)
    cell_indices = rows[group_column].cat.codes.to_numpy(np.int64) * task_count
    cell_indices += rows["task"].cat.codes.to_numpy()
    sums, counts = (
        np.bincount(cell_indices, weights, group_count * task_count)
        for weights in (np.nan_to_num(scores), ~np.isnan(scores))
    )
    with np.errstate(invalid="ignore"):
        return (sums / counts).reshape(shape), counts.reshape(shape)


def _read_agent_logs(
    locations_by_agent: Logs, options: ReadOptions, items: Sequence[str | Path | int]
) -> tuple[pd.DataFrame, list[str]]:
    """Return the rows and the notes of the logs. Each item becomes a task, whichever benchmark it is from."""
    log_by_run = {
        (agent, str(run)): to_eval_log(location, agent, options)
        for agent, locations in locations_by_agent.items()
        for run, location in enumerate(locations if isinstance(locations, list) else [locations])
    }
    if not log_by_run:
        raise Refusal("expected a log for each agent, got none")
    logs = list(log_by_run.values())
    alignment.validate_single_version(logs)
    alignment.add_unlisted_failures(logs, items)
    metric_names, *other_metrics = alignment.select_shared_metrics(logs, options.metric)
    if other_metrics:
        choices = format_list(names[0] for names in (metric_names, *other_metrics))
        raise Refusal(f"the logs have several metrics; choose one (--metric) from: {choices}")
    frames = []
    for ((agent, run), log), metric in zip(log_by_run.items(), metric_names, strict=True):
        run_label = {"run": run} if (agent, "1") in log_by_run else {}
        frames += log.to_frames(metric, version=agent, **run_label)
    contents = [frame.filter(["task", "item", "content"]) for _, frame in frames if "content" in frame]
    if contents and len({log.format for log in logs}) == 1:
        questions = pd.concat(contents).drop_duplicates()
        conflicts = questions[questions.duplicated([key for key in questions if key != "content"])]
        if len(conflicts):
            raise Refusal(f"the id '{conflicts['item'].iloc[0]}' holds different questions in different logs")
    table = build_score_table(*frames)
    tasks = (table["task"].astype(str) + "/").str.lstrip("/") + table["item"]
    runs = table["run" if has_multiple_labels(table, "run") else "sample"]
    rows = table[["score"]].assign(agent=table["version"], task=tasks.astype("category"), run=runs)
    return rows, list(dict.fromkeys(note for log in logs for note in log.warnings + log.notes))
