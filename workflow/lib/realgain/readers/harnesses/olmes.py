"""OLMES: `task-<NNN>-<task>-predictions.jsonl`, with a metrics file beside it."""

import re
from collections.abc import Sequence
from typing import Any

from realgain.io.source import Source
from realgain.readers.eval_log import (
    EvalLog,
    LogFormat,
    LogPartition,
    ReadOptions,
    read_sibling_json,
    validate_one_file_per_task,
)

# The number is a task's position in one run, and means nothing in another.
FILE_NAME = re.compile(r"task-\d+-(.+)-predictions")
NON_SCORE_PATTERN = re.compile(
    r"num_tokens|max_tokens_reached|correct_choice|predicted_index|no_answer|total_price|extra_"
)
LOWER_IS_BETTER_PATTERN = re.compile(r"bits_per_byte|ppl_")
PRIMARY_SCORE = "primary_score"


def read_olmes(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return the log of the prediction `files`, read with `options` and checked against `siblings`."""
    tasks = [match[1] if (match := FILE_NAME.fullmatch(source.path.stem)) else "" for source in files]
    validate_one_file_per_task(zip(tasks, files, strict=True))
    log, primary_metrics = EvalLog(), []
    for task, source in zip(tasks, files, strict=True):
        answers = (
            (line, _get_labels(task, row, options), _get_scores(row)) for line, row in source.read_records()
        )
        log.partitions.append(
            partition := LogPartition.from_answers(source.name, source.record_unit, answers)
        )
        summary = read_sibling_json(
            source, source.path.stem.removesuffix("predictions") + "metrics.json", siblings
        )
        primary_metrics.append(primary_metric := summary.get("task_config", {}).get("primary_metric"))
        if primary_metric in partition.scores:
            partition.scores.insert(0, primary_metric, partition.scores.pop(primary_metric))
            partition.compare_with_summary(
                log,
                primary_metric,
                summary.get("num_instances"),
                summary.get("metrics", {}).get(PRIMARY_SCORE),
            )

    log.lower_is_better = set(filter(LOWER_IS_BETTER_PATTERN.match, log.metrics))
    has_primary_scores = all(
        primary_metric in partition.scores
        for primary_metric, partition in zip(primary_metrics, log.partitions, strict=True)
    )
    if (
        has_primary_scores
        and (len(set(primary_metrics)) > 1 or options.metric == PRIMARY_SCORE)
        and log.lower_is_better.isdisjoint(primary_metrics)
    ):
        for primary_metric, partition in zip(primary_metrics, log.partitions, strict=True):
            partition.scores.insert(0, PRIMARY_SCORE, partition.scores[primary_metric])
    return log


def _get_labels(task: str, row: dict[str, Any], options: ReadOptions) -> dict[str, Any]:
    # Native ids repeat within some tasks, so they only serve to detect a different order.
    labels = {"task": task, "item": row["doc_id"], "content": str(row.get("native_id"))}
    labels["truncated"] = bool(row["metrics"].get("max_tokens_reached"))
    if options.keep_text:
        outputs = row["model_output"]
        labels |= {
            "response": [output.get("continuation") for output in outputs],
            "reference": row.get("label"),
            "extracted": str(outputs[0].get("model_answer")) if len(outputs) == 1 else None,
        }
    return labels


def _get_scores(row: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in row["metrics"].items()
        if not NON_SCORE_PATTERN.match(name) and name != PRIMARY_SCORE
    }


FORMAT = LogFormat(
    "OLMES",
    ("*-predictions.jsonl",),
    lambda source: {"doc_id", "metrics", "model_output"} <= source.fields.keys(),
    read_olmes,
)
