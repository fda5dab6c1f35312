"""Match lm-evaluation-harness's sample files to their tasks and their results, by their names.

From 0.4.3 the names are `samples_<task>_<time>.jsonl` and `results_<time>.json`, or `x_<time>.json` with
`--output_path x.json`. Before that they are `<model args>_<task>.jsonl` and `results.json`, or `x.json`.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.eval_log import validate_one_file_per_task

TIME_PATTERN = r"\d{4}-\d\d-\d\dT[\d.-]+"
# Task names contain underscores, so the timestamp marks where they end.
SAMPLES_NAME_PATTERN = re.compile(rf"samples_(?P<task>.+?)(_(?P<time>{TIME_PATTERN}))?")
CUSTOM_RESULTS_NAME_PATTERN = re.compile(rf"(?!results_\d{{4}}-).+_(?P<time>{TIME_PATTERN})")


class TaskFile(NamedTuple):
    """The sample file of a task, and the results of its run, which are empty if not found."""

    source: Source
    task: str
    results: dict[str, Any]


def is_sample_row(row: object) -> bool:
    """Return whether `row` is one logged sample."""
    return isinstance(row, dict) and {"doc_id", "filtered_resps"} <= row.keys()


def is_lm_eval_file(source: Source) -> bool:
    """Return whether `source` holds samples, or is the results file of `--output_path x.json`."""
    return is_sample_row(source.fields) or (
        bool(CUSTOM_RESULTS_NAME_PATTERN.fullmatch(source.path.stem))
        and "n-shot" in source.fields
        and not source.fields.get("samples")
    )


def is_early_sample_file(source: Source) -> bool:
    """Return whether `source` holds samples as one JSON array, or is named after the model's arguments."""
    # In those arguments, each = and / becomes two underscores.
    return is_sample_row(source.fields) and (not source.is_json_lines or "__" in source.path.stem)


def resolve_task_files(files: Sequence[Source], siblings: Sequence[Source]) -> list[TaskFile]:
    """Return the task and the results of each sample file in `files`, from among `siblings`.

    Runs with `--output_path x.json` can share a directory, so a results file stands for its own samples.
    """
    if not is_sample_row(files[0].fields):
        files = _find_sample_files(files[0], siblings)
    task_files = [_resolve_task_file(source, siblings) for source in files]
    for source, task, _ in task_files:
        if not task and len(files) > 1:
            raise Refusal(
                f"{source.name}: no results file beside it tells its task from its model's arguments. "
                "Give one file, or name each samples_<task>.jsonl"
            )
    validate_one_file_per_task((task, source) for source, task, _ in task_files)
    return task_files


def _find_sample_files(results_file: Source, siblings: Sequence[Source]) -> list[Source]:
    time = results_file.path.stem.rpartition("_")[2]
    if not (files := [sibling for sibling in siblings if sibling.path.match(f"samples_*_{time}.jsonl")]):
        raise Refusal(
            f"{results_file.name} holds only totals, and no samples_*_{time}.jsonl is beside it. "
            "Run the harness with --log_samples"
        )
    return files


def _resolve_task_file(source: Source, siblings: Sequence[Source]) -> TaskFile:
    stem, directory = source.path.stem, source.path.parent
    if match := SAMPLES_NAME_PATTERN.fullmatch(stem):
        suffix = f"_{match['time']}.json"
        results = (
            sibling.fields
            for sibling in siblings
            if sibling.path.name.endswith(suffix)
            and sibling.path.parent == directory
            and not is_sample_row(sibling.fields)
        )
        return TaskFile(source, match["task"], next(results, {}))
    return _resolve_early_task_file(
        source, [sibling for sibling in siblings if sibling.path.parent == directory]
    )


def _resolve_early_task_file(source: Source, siblings: Sequence[Source]) -> TaskFile:
    """A later run in one directory overwrites the results, which may then be of another task or model."""
    stem, task_file = source.path.stem, TaskFile(source, "", {})
    for results in _read_early_results(siblings):
        prefix = re.sub("[/=]", "__", str(results.get("config", {}).get("model_args") or "")) + "_"
        task = max((task for task in results["results"] if stem.endswith(f"_{task}")), key=len, default="")
        if stem == prefix + task:
            return TaskFile(source, task, results)
        if task:
            # Only the names of the metrics, which give the filters' order, apply to another model.
            task_file = TaskFile(source, task, {"results": {task: dict.fromkeys(results["results"][task])}})
        elif stem.startswith(prefix) and not task_file.task:
            task_file = TaskFile(source, stem.removeprefix(prefix), {})
    return task_file


def _read_early_results(siblings: Sequence[Source]) -> list[dict[str, Any]]:
    """The file may have any name, so its first key identifies it, and unrelated files are never parsed."""
    return [
        sibling.fields
        for sibling in siblings
        if (sibling.path.name == "results.json" or re.match(rb'\s*{\s*"results"', sibling.head_bytes))
        and isinstance(sibling.fields.get("results"), dict)
    ]
