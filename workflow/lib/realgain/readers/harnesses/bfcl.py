"""The Berkeley Function Calling Leaderboard: `*_score.json`, a summary line and then only the failures."""

import re
from collections.abc import Sequence
from typing import Any

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.eval_log import (
    EvalLog,
    LogFormat,
    LogPartition,
    ReadOptions,
    validate_one_file_per_task,
)

SUMMARY_KEYS = {"accuracy", "correct_count", "total_count"}
FAILURE_KEYS = {"id", "model_name", "test_category", "valid"}
FILE_NAME_PATTERN = re.compile(r"(BFCL_v\d+_)?(?P<category>.*?)(_score)?")
# As in simple_7 and live_simple_7-3-1.
ID_INDEX_PATTERN = re.compile(r"_(\d+)")
# The passes are generated from a count, so the file's size does not bound them.
MAX_TOTAL_COUNT = 100_000


def is_bfcl_score_file(source: Source) -> bool:
    """Return whether `source` starts with a summary line, or with a failure if that line is missing."""
    keys = source.fields.keys()
    if keys >= SUMMARY_KEYS:
        # A user's own table may have these counts for each of its items.
        return keys == SUMMARY_KEYS or source.path.stem.endswith("_score")
    return keys >= FAILURE_KEYS and source.fields["valid"] is False


def read_bfcl(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return the log of the score `files`, one per test category. `siblings` and `options` are unused."""
    log, categories = EvalLog(), []
    for source in files:
        total_count, failures = _read_failures(source)
        name_match = FILE_NAME_PATTERN.fullmatch(source.path.stem)
        # With no failure, only the file's name gives the category, and a single file may have been renamed.
        default_category = name_match["category"] if name_match and (name_match[1] or files[1:]) else ""
        categories.append(category := failures[0]["test_category"] if failures else default_category)
        failed_indices = _get_failed_indices(source, failures, total_count)
        answers = (
            (
                index,
                # An index means the same test only if the two runs have the same number of tests.
                {"task": category, "item": index, "content": f"{index} of {total_count}"},
                {"accuracy": index not in failed_indices},
            )
            for index in range(total_count)
        )
        log.partitions.append(LogPartition.from_answers(source.name, "test", answers))
    validate_one_file_per_task(zip(categories, files, strict=True))
    if len(files) > 1:
        log.add_note("Each category counts equally, so the mean is not the BFCL leaderboard's overall score.")
    return log


def _read_failures(source: Source) -> tuple[int, list[dict[str, Any]]]:
    """Return the number of tests in `source`, and the records of those that failed."""
    summary, *records = (record for _, record in source.read_records())
    if not summary.keys() >= SUMMARY_KEYS:
        raise Refusal(
            f"{source.name}: BFCL lists only failures, and the summary line with total_count is missing, "
            "so the number of passes is unknown. Give the file as BFCL wrote it"
        )
    total_count, failures = summary["total_count"], [record for record in records if not record["valid"]]
    if not 0 < total_count <= MAX_TOTAL_COUNT:
        raise Refusal(f"{source.name}: total_count must be from 1 to {MAX_TOTAL_COUNT:,}, got {total_count}")
    if len(failures) != (expected_count := total_count - summary["correct_count"]):
        raise Refusal(
            f"{source.name}: the summary line implies {expected_count:,} failures, but {len(failures):,} "
            "are listed, so the file is cut off or edited"
        )
    return total_count, failures


def _get_failed_indices(source: Source, failures: Sequence[dict[str, Any]], total_count: int) -> set[int]:
    """Until January 2025 an id is a position from 1. After that it is a name with an index from 0."""
    indices: set[int] = set()
    for failure in failures:
        test_id = failure["id"]
        index = test_id - 1 if isinstance(test_id, int) else int(ID_INDEX_PATTERN.findall(test_id)[0])
        # Version 3 has one id twice in live_relevance, which leaves the last index unused.
        if index in indices:
            index = total_count - 1
        if index in indices or not 0 <= index < total_count:
            raise Refusal(
                f"{source.name}: the id '{test_id}' is repeated or is not among the first {total_count:,} "
                "tests, so the ids of the passes are unknown. Evaluate the whole category (no --partial-eval)"
            )
        indices.add(index)
    return indices


FORMAT = LogFormat("BFCL", ("*_score.json",), is_bfcl_score_file, read_bfcl)
