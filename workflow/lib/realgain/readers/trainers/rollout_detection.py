"""Detect the rollouts among a run's files, by their names and first records.

A reader, and with it pandas or pyarrow, is imported only if a file matches.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import PurePath

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.trainers.rollout_columns import has_item_column, list_missing_roles, read_header
from realgain.readers.trainers.rollout_log import RolloutLog, read_first_record, validate_one_run
from realgain.registry import READERS

__all__ = ["PATTERNS", "RolloutLog", "find_rollouts"]

PATTERNS: tuple[str, ...] = ("traces/stream/*.jsonl.zst",)
# The end of the path of each format's files.
PATH_PATTERNS = {
    "trl": re.compile(r"/completions_\d{5,12}\.parquet$", re.ASCII),
    "verl": re.compile(r"/\d{1,12}\.jsonl$", re.ASCII),
    "nemo-rl": re.compile(r"/(train|val)_data_step\d{1,12}\.jsonl$", re.ASCII),
    "prime-rl": re.compile(r"/step_\d{1,12}/(train|eval)/(all|effective)/traces\.jsonl$", re.ASCII),
    "prime-rl-stream": re.compile(r"/traces/stream/\d{5,12}\.jsonl(\.zst)?$", re.ASCII),
}
VERL_FIELDS = {"input", "output", "score", "step"}


def find_rollouts(
    sources: Sequence[Source], columns: Mapping[str, str], metric: str | None
) -> RolloutLog | None:
    """Return the log of the rollouts among `sources`, or None if there are none.

    `columns` has the user's column name by role, and `metric` names the column to use as the score. A table
    with an item column is a score table, and is not read here.
    """
    if columns.get("item"):
        return None
    overrides = ({"score": metric} if metric else {}) | dict(columns)
    files_by_format = {
        name: files
        for name, pattern in PATH_PATTERNS.items()
        if (
            files := _confirm_files(
                name, [s for s in sources if pattern.search(f"/{s.path.as_posix()}")], overrides
            )
        )
    }
    if not files_by_format:
        return _find_table(sources, overrides)
    if len(files_by_format) > 1:
        validate_one_run(f"{files[0].path.parent} ({name})" for name, files in files_by_format.items())
    [(name, files)] = files_by_format.items()
    overrides.pop("item", None)
    if name == "trl":
        from realgain.readers.trainers import trl

        return trl.read_rollouts(files, sources, overrides)
    from realgain.readers.trainers import nemo_rl, prime_rl, verl

    readers = {
        "verl": verl.read_rollouts,
        "nemo-rl": nemo_rl.read_rollouts,
        "prime-rl": prime_rl.read_rollouts,
        "prime-rl-stream": prime_rl.read_stream,
    }
    return readers[name](files, overrides)


def _confirm_files(name: str, files: list[Source], overrides: Mapping[str, str]) -> list[Source]:
    """Return those `files` that are of the format `name`, where their names alone do not prove it."""
    if name == "trl" and files:
        from realgain.io import parquet

        # A damaged file is reported by the reader.
        with suppress(Refusal):
            if (header := parquet.list_columns(files[0])) and not {
                "prompt",
                "completion",
                "advantage",
            } <= set(header):
                return []
    if name != "verl":
        return files
    first_records: dict[PurePath, dict[str, object]] = {}
    for source in files:
        if not first_records.get(source.path.parent):
            first_records[source.path.parent] = read_first_record(source)
    headers = {path: list(record) for path, record in first_records.items() if record.keys() >= VERL_FIELDS}
    if all(has_item_column(header, overrides) for header in headers.values()):
        return []
    # A directory whose only file is still being written has no first record.
    return [
        source for source in files if source.path.parent in headers or not first_records[source.path.parent]
    ]


def _find_table(sources: Sequence[Source], overrides: Mapping[str, str]) -> RolloutLog | None:
    tables = []
    for source in sources:
        header = read_header(source, overrides)
        missing_roles = list_missing_roles(header, overrides) if header else None
        # A lone file without a prompt column gets the reader's message, which names the option to give.
        is_match = missing_roles == [] or (missing_roles == ["prompt"] and len(sources) == 1)
        if is_match and not has_item_column(header, overrides):
            tables.append((source, header))
    if not tables or _has_harness_log(sources):
        return None
    from realgain.readers.trainers import rollout_table

    return rollout_table.read_rollouts(tables, sources, overrides)


def _has_harness_log(sources: Sequence[Source]) -> bool:
    """A harness's directory may hold an agent's trajectories, whose rows look like rollouts."""
    for name in READERS.built_in.keys() - {"table"}:
        log_format = READERS.load(name)
        for source in sources:
            with suppress(Refusal):
                if any(map(source.path.match, log_format.patterns)) and log_format.recognises(source):
                    return True
    return False
