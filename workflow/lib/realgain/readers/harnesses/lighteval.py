"""lighteval: `details_<task>|<shots>_<time>.parquet`, in the layouts from before and after 0.10."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from realgain.io import parquet
from realgain.io.source import Source
from realgain.readers.eval_log import (
    AnswerRecord,
    EvalLog,
    LogFormat,
    LogPartition,
    ReadOptions,
    validate_one_file_per_task,
)
from realgain.utils.hashing import hash_json

FILE_NAME_PATTERN = re.compile(r"details_(.+?)(_\d{4}-\d\d-\d\dT[\d.-]+)?")


def is_lighteval_details(source: Source) -> bool:
    """Return whether `source` is a Parquet file with the columns of either layout."""
    columns = set(parquet.list_columns(source))
    return {"doc", "model_response", "metric"} <= columns or {"example", "predictions", "metrics"} <= columns


def read_lighteval(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return the log of the details `files`, one per task, read with `options`. `siblings` is unused."""
    partitions = [
        LogPartition.from_answers(source.name, "row", _read_answers(source, options)) for source in files
    ]
    validate_one_file_per_task(
        (partition.rows["task"].iloc[0], source)
        for partition, source in zip(partitions, files, strict=True)
        if len(partition.rows)
    )
    return EvalLog(partitions)


def _read_answers(source: Source, options: ReadOptions) -> Iterator[AnswerRecord]:
    columns = ["doc.id", "doc.query", "doc.task_name", "metric", "example", "metrics"]
    if options.keep_text:
        columns += ["doc.choices", "doc.gold_index", "model_response.text", "predictions", "gold"]
    default_task = match[1] if (match := FILE_NAME_PATTERN.fullmatch(source.path.stem)) else ""
    content_counts: Counter[str] = Counter()
    with parquet.open_parquet(source) as reader:
        rows = reader.read_columns(columns).to_pylist()
    for number, row in enumerate(rows, 1):
        doc = row.get("doc", {})
        content = hash_json(doc.get("query") or row.get("example"))[:16]
        # The older layout has no id, and the same question can occur twice.
        content_counts[content] += 1
        labels = {
            "task": _parse_task_name(doc.get("task_name") or default_task),
            "item": doc.get("id") or f"{content}-{content_counts[content]}",
        }
        if options.keep_text:
            labels |= _get_text_fields(row) | {"question": doc.get("query") or row.get("example")}
        yield number, labels | {"content": content}, row.get("metric") or row.get("metrics") or {}


def _parse_task_name(name: str) -> str:
    """Return the task in `name`, which is `suite|task|shots` or `task|shots`."""
    return re.sub(r"\|\d+$", "", name).rpartition("|")[2]


def _get_text_fields(row: dict[str, Any]) -> dict[str, Any]:
    if "doc" not in row:
        return {"response": row["predictions"], "reference": row["gold"]}
    gold, choices = row["doc"]["gold_index"], row["doc"]["choices"] or []
    indices = gold if isinstance(gold, list) else [gold]
    return {
        "response": row["model_response"]["text"],
        "reference": [choices[index] for index in indices if index < len(choices)],
    }


FORMAT = LogFormat("lighteval", ("details_*.parquet",), is_lighteval_details, read_lighteval)
