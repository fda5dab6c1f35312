"""lm-evaluation-harness 0.4: the samples of --log_samples, in a file per task or embedded in the results."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from statistics import fmean
from typing import Any

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.eval_log import (
    EvalLog,
    LogFormat,
    LogPartition,
    ReadOptions,
    validate_metric_count,
    validate_one_file_per_task,
)
from realgain.readers.harnesses import lm_eval_files
from realgain.utils.chat import decode_prompt

NON_METRIC_KEYS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter"}
NON_METRIC_KEYS |= {"doc_hash", "prompt_hash", "target_hash"}
LOWER_IS_BETTER = {"brier_score", "ter", "wer", "cer"}
STRING_LIST_PATTERN = re.compile(r"""\[['"].*['"]\]""")


def read_lm_eval(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return the log of `files`, read with `options` and checked against the results in `siblings`."""
    log = EvalLog()
    for source, task, results in lm_eval_files.resolve_task_files(files, siblings):
        _read_task(log, source.name, source.record_unit, source.read_records(), task, results, options)
    return log


def read_embedded_samples(
    files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions
) -> EvalLog:
    """Return the log of `files` from `simple_evaluate`, read with `options`. `siblings` is unused."""
    log = EvalLog()
    task_files = [(task, source) for source in files for task in _list_embedded_tasks(source)]
    validate_one_file_per_task(task_files)
    for task, source in task_files:
        rows = enumerate(source.fields.get("samples", source.fields)[task], 1)
        _read_task(log, f"{source.name} ({task})", "record", rows, task, source.fields, options)
    return log


def _list_embedded_tasks(source: Source) -> list[str]:
    """Return the tasks whose rows are in `source`, under `samples` or at the top level."""
    samples = source.fields.get("samples", source.fields)
    return [
        task
        for task, rows in (samples.items() if isinstance(samples, dict) else ())
        if isinstance(rows, list) and rows and lm_eval_files.is_sample_row(rows[0])
    ]


def _read_task(
    log: EvalLog,
    name: str,
    unit: str,
    rows: Iterable[tuple[int, dict[str, Any]]],
    task: str,
    results: dict[str, Any],
    options: ReadOptions,
) -> None:
    """Add the `rows` of `task` to `log`. They are from the file `name`, and numbered in `unit`."""
    # An item has one row per filter, so pooling the rows would count it several times.
    answers_by_filter = defaultdict(list)
    # Early 0.4 logs do not name a row's filter, but list an item's rows in the filters' order.
    filter_names = dict.fromkeys(
        key.partition(",")[2] for key in results.get("results", {}).get(task, {}) if "," in key
    )
    default_filter_names: dict[object, Iterator[str]] = defaultdict(
        lambda: chain(filter_names or ["none"], (f"filter-{number}" for number in count(2)))
    )
    for line, row in rows:
        labels = {"task": task, "item": row["doc_id"], "content": row.get("doc_hash")}
        if options.keep_text:
            labels |= _get_text_fields(row)
        metrics = row.get("metrics") or [key for key in row if key not in NON_METRIC_KEYS]
        filter_name = row.get("filter") or next(default_filter_names[row["doc_id"]])
        answers_by_filter[filter_name].append(
            (
                line,
                labels,
                {f"{metric},{filter_name}": _reduce_metric_value(row.get(metric)) for metric in metrics},
            )
        )

    validate_metric_count(name, sum(len(answers[0][2]) or 1 for answers in answers_by_filter.values()))
    for answers in answers_by_filter.values():
        log.partitions.append(partition := LogPartition.from_answers(name, unit, answers))
        for metric in answers[0][2]:
            base_name = metric.partition(",")[0]
            # Perplexity's per-item value is a log-likelihood, and the harness's direction is for the
            # aggregate.
            if metric not in partition.scores or base_name == "perplexity":
                partition.scores = partition.scores.drop(columns=metric, errors="ignore")
                log.add_note(f"{metric} is no mean of one number an item, and is left out.")
                continue
            reported_count = results.get("n-samples", {}).get(task, {}).get("effective")
            partition.compare_with_summary(
                log, metric, reported_count, results.get("results", {}).get(task, {}).get(metric)
            )
            if (
                not results.get("higher_is_better", {})
                .get(task, {})
                .get(base_name, base_name not in LOWER_IS_BETTER)
            ):
                log.lower_is_better.add(metric)


def _reduce_metric_value(value: object) -> object:
    """IFEval scores each of an item's instructions. Other lists are the inputs of a corpus metric."""
    if isinstance(value, list) and value and all(isinstance(element, bool) for element in value):
        return fmean(value)
    return value


def _get_text_fields(row: dict[str, Any]) -> dict[str, Any]:
    """For multiple choice by likelihood, `resps` holds pairs of numbers, so the response is None."""
    response = row["resps"][0][0] if row.get("resps") and row["resps"][0] else None
    doc, extracted = row.get("doc", {}), next(iter(row["filtered_resps"]), None)
    code_fields = {name: doc.get(name) for name in ("prompt", "entry_point")} if "entry_point" in doc else {}
    responses = row["resps"][0] if isinstance(response, str) else None
    return code_fields | {
        "question": _get_prompt(row.get("arguments")),
        "response": responses,
        "reference": _parse_target(row.get("target"), doc),
        "extracted": extracted,
    }


def _get_prompt(arguments: object) -> object:
    """Return the context of an item's first request. For a chat API, that is JSON text in a list."""
    match arguments:
        case {"gen_args_0": {"arg_0": [str(prompt)] | prompt}} | [[[str(prompt)] | prompt, *_], *_]:
            with suppress(Refusal):
                return decode_prompt(prompt)
            return prompt
    return None


def _parse_target(target: object, doc: dict[str, Any]) -> object:
    """The harness writes `str(target)`, so a list of aliases arrives as the text of a Python list."""
    if not isinstance(target, str) or not target.startswith("["):
        return target
    # One answer may itself look like a list, such as an interval or a program's output.
    values = [
        *doc.values(),
        *(value for field in doc.values() if isinstance(field, dict) for value in field.values()),
    ]
    if target in values:
        return target
    if aliases := next((value for value in values if isinstance(value, list) and str(value) == target), None):
        return aliases
    if STRING_LIST_PATTERN.fullmatch(target):
        with suppress(SyntaxError, ValueError, MemoryError):
            if str(aliases := ast.literal_eval(target)) == target:
                return aliases
    return target


FORMAT = LogFormat("lm-evaluation-harness", ("samples_*.jsonl",), lm_eval_files.is_lm_eval_file, read_lm_eval)
EARLY = LogFormat(FORMAT.name, ("*.jsonl",), lm_eval_files.is_early_sample_file, read_lm_eval)
EMBEDDED = LogFormat(
    FORMAT.name, ("*.json",), lambda source: bool(_list_embedded_tasks(source)), read_embedded_samples
)
