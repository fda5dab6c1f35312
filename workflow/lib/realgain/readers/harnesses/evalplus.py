"""EvalPlus: `eval_results.json`, in the layouts from before and after February 2024."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from realgain.io.source import Source
from realgain.readers.eval_log import (
    AnswerRecord,
    EvalLog,
    LogFormat,
    LogPartition,
    ReadOptions,
    validate_one_file_per_task,
)

PASS_STATUSES = ("pass", "success")
TIMEOUT_STATUSES = ("timeout", "timed out")


def read_evalplus(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return the log of the result `files`, one per benchmark. `siblings` and `options` are unused."""
    tasks = [next(iter(source.fields["eval"]), "").partition("/")[0] for source in files]
    validate_one_file_per_task(zip(tasks, files, strict=True))
    return EvalLog(
        [
            LogPartition.from_answers(source.name, "task", _iter_answers(source, task))
            for task, source in zip(tasks, files, strict=True)
        ]
    )


def _iter_answers(source: Source, task: str) -> Iterator[AnswerRecord]:
    for item, results in source.fields["eval"].items():
        if isinstance(results, dict):
            statuses = list(
                zip_longest(*([result[0] for result in results.get(key) or ()] for key in ("base", "plus")))
            )
        else:
            statuses = [(result["base_status"], result.get("plus_status")) for result in results]
        for sample, (base, plus) in enumerate(statuses):
            # The hash is of the tests, so a different hash means a different benchmark.
            labels = {
                "task": task,
                "item": item,
                "sample": sample,
                "content": f"{source.fields['hash']} {item}",
            }
            labels["timed_out"] = base in TIMEOUT_STATUSES or plus in TIMEOUT_STATUSES
            # The plus tests add to the base tests, and do not repeat them.
            plus_score = (base in PASS_STATUSES and plus in PASS_STATUSES) if plus else None
            yield item, labels, {"plus": plus_score, "base": base in PASS_STATUSES}


FORMAT = LogFormat(
    "EvalPlus",
    ("*eval_results*.json",),
    lambda source: {"eval", "hash"} <= source.fields.keys(),
    read_evalplus,
)
