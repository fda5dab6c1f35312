"""Align several logs: their metrics, their task names, and the failed items that they omit."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from realgain.errors import Refusal
from realgain.io.source import MAX_DOCUMENT_BYTES, Source, list_sources
from realgain.readers.eval_log import EvalLog, LogPartition
from realgain.utils.formatting import format_list, suggest_name

MAX_ITEM_COUNT = 1_000_000


def select_shared_metrics(logs: Sequence[EvalLog], metric: str | None) -> list[tuple[str, ...]]:
    """Return the metrics to compare, each as its name in every one of `logs`.

    `metric` selects by a full name, or by either half of `metric,filter`. None selects all.
    """
    # Only different harnesses can have different names for one metric.
    has_mixed_formats = len({log.format for log in logs}) > 1
    candidates = []
    for log in logs:
        matches = [name for name in log.metrics if metric is None or metric in name.split(",")]
        if has_mixed_formats and len(log.metrics) == 1 and any(len(other.metrics) > 1 for other in logs):
            matches = log.metrics
        candidates.append([metric] if metric in log.metrics else matches)
        if not candidates[-1]:
            suggestion = suggest_name(str(metric), log.metrics)
            raise Refusal(f"{log.partitions[0].source} has no metric '{metric}'; {suggestion}")
    if shared_names := [name for name in candidates[0] if all(name in names for names in candidates)]:
        for log, names in zip(logs, candidates, strict=True):
            if unshared_names := [name for name in names if name not in shared_names]:
                log.add_note(f"Only one side has {format_list(unshared_names)}, which is not compared.")
        return [(str(name),) * len(logs) for name in shared_names]
    if has_mixed_formats and all(len(names) == 1 for names in candidates):
        return [tuple(str(names[0]) for names in candidates)]
    choices = " against ".join(map(format_list, candidates))
    raise Refusal(f"the two logs share no metric ({choices}); choose with --metric")


def select_single_metric(log: EvalLog, metric: str | None) -> str:
    """Return the only metric of `log` that `metric` selects, or raise a Refusal that lists the choices."""
    metrics = [names[0] for names in select_shared_metrics([log], metric)]
    if len(metrics) > 1:
        raise Refusal(
            f"{log.partitions[0].source} has several metrics; "
            f"choose one (--metric) from: {format_list(metrics)}"
        )
    return metrics[0]


def add_unlisted_failures(logs: Sequence[EvalLog], items: Sequence[str | Path | int]) -> None:
    """Add a failure to each incomplete one of `logs` for every attempted item that it omits.

    `items` holds files of the attempted ids, or their number.
    """
    incomplete_logs = [log for log in logs if not log.complete]
    if not incomplete_logs:
        if items:
            raise Refusal(
                "--items is for SWE-bench layouts that leave failures out; these logs list every item"
            )
        return
    if not items:
        log = incomplete_logs[0]
        raise Refusal(
            f"{log.partitions[0].source}: this {log.format} layout leaves failures out. "
            "Give --items, with a file of the attempted ids or their number (500 for SWE-bench Verified)"
        )
    ids_by_log = [{item for partition in log.partitions for item in partition.rows["item"]} for log in logs]
    attempted_ids = _read_attempted_ids(items, set().union(*ids_by_log))
    for log, listed_ids in zip(logs, ids_by_log, strict=True):
        if log.complete:
            continue
        if unknown_ids := sorted(listed_ids - attempted_ids):
            raise Refusal(
                f"{log.partitions[0].source} has ids that --items does not: {format_list(unknown_ids, 3)}"
            )
        if unlisted_ids := sorted(attempted_ids - listed_ids):
            failures = ((item, {"item": item}, {"resolved": 0}) for item in unlisted_ids)
            log.partitions.append(LogPartition.from_answers("--items", "id", failures))


def _read_attempted_ids(items: Sequence[str | Path | int], listed_ids: set[str]) -> set[str]:
    if len(items) == 1 and str(items[0]).isdecimal():
        item_count = int(str(items[0]))
        if not len(listed_ids) <= item_count <= MAX_ITEM_COUNT:
            raise Refusal(
                f"--items must lie between the {len(listed_ids):,} items that the logs name "
                f"and {MAX_ITEM_COUNT:,}, got {item_count:,}"
            )
        # An item that no log names failed in all of them, so its id does not matter.
        return listed_ids | {f"unlisted {number}" for number in range(item_count - len(listed_ids))}
    sources = [source for path in items for source in list_sources(Path(str(path)))]
    return {item for source in sources for item in _read_ids(source)}


def _read_ids(source: Source) -> list[str]:
    ids = (source.document or []) if source.is_json else source.read_text(MAX_DOCUMENT_BYTES).split()
    if not isinstance(ids, list | dict) or not all(isinstance(item, str | int) for item in ids):
        raise Refusal(
            f"{source.name}: --items takes a JSON array of ids, or a text file with one id per line"
        )
    return list(map(str, ids))


def match_task_names(start: EvalLog, end: EvalLog, *, by_id: bool) -> None:
    """Clear the only task name of `start` and of `end`, if one of them is empty or `by_id` is set."""
    tasks_by_log = [
        {
            task
            for partition in log.partitions
            for task in pd.unique(partition.rows.get("task", pd.Series([""])))
        }
        for log in (start, end)
    ]
    have_single_tasks = all(len(tasks) == 1 for tasks in tasks_by_log)
    if have_single_tasks and tasks_by_log[0] != tasks_by_log[1] and (by_id or {""} in tasks_by_log):
        for partition in (*start.partitions, *end.partitions):
            partition.rows["task"] = ""


def validate_single_version(logs: Sequence[EvalLog]) -> None:
    """Raise a Refusal if a file of `logs` has rows of several versions."""
    for partition in (partition for log in logs for partition in log.partitions):
        if "version" in partition.rows and len(versions := partition.rows["version"].unique()) > 1:
            raise Refusal(
                f"{partition.source} holds several versions ({format_list(versions, 4)}). Give that table "
                "alone, with --start and --end; or if they are repeats, say so, as in --column run=NAME"
            )
