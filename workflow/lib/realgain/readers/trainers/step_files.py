"""Read a dump that has one JSON Lines file for each step, and omit a step that is still being written."""

import json
from collections.abc import Callable, Iterator, Sequence
from compression import zstd
from typing import IO, Any, cast

import pandas as pd

from realgain.errors import Refusal
from realgain.io.source import Source, parse_json, translate_io_errors
from realgain.readers.trainers.rollout_batches import Rollout, iter_batches
from realgain.readers.trainers.rollout_log import RolloutLog, StepFile
from realgain.utils.files import read_nonblank_lines

RolloutReader = Callable[[StepFile], Iterator[tuple[int, Rollout]]]


def read_step_files(
    log: RolloutLog, files: Sequence[StepFile], read_rollouts: RolloutReader
) -> Iterator[pd.DataFrame]:
    """Yield the batches that `read_rollouts` gives for `files`, in order of steps.

    The last file of a split is omitted, with a warning in `log`, if it is incomplete.
    """
    files = sort_step_files(files)
    last_files = {file.split: file for file in files}
    min_row_counts: dict[str, int] = {}
    for file in files:
        min_row_count = min_row_counts.get(file.split, 0)
        if file is last_files[file.split] and (
            cause := _find_incompleteness(file, read_rollouts, min_row_count)
        ):
            warn_of_unfinished_step(log, file.source.name, file.step, cause)
            continue
        row_count = 0
        for batch in iter_batches(file.source.name, "line", read_rollouts(file)):
            row_count += len(batch)
            yield batch
        if not row_count:
            raise Refusal(f"{file.source.name}: the file is empty, but later steps were written")
        min_row_counts[file.split] = min(row_count, min_row_count or row_count)
    if not min_row_counts:
        raise Refusal(f"{files[-1].source.name}: the run has no finished step yet")


def sort_step_files(files: Sequence[StepFile]) -> list[StepFile]:
    """Return `files` in order of steps, or raise a Refusal if two hold the same step of a split."""
    file_by_key: dict[tuple[int, str], StepFile] = {}
    for file in files:
        if (first := file_by_key.setdefault((file.step, file.split), file)) is not file:
            raise Refusal(f"{first.source.name} and {file.source.name} both hold step {file.step}. Keep one")
    return [file_by_key[key] for key in sorted(file_by_key)]


def warn_of_unfinished_step(log: RolloutLog, name: str, step: int, cause: str) -> None:
    """Add a warning to `log` that `step` is omitted, since the file `name` is in the state `cause`."""
    log.warnings.append(
        f"{name} {cause}, so the run is still being written or was interrupted. "
        f"Step {step} is left out, and the finished steps are read."
    )


def is_cut_off(source: Source) -> bool:
    """Return whether the JSON Lines in `source` end in the middle of a record."""
    last_line = b"\n"
    with source.open() as file:
        for _, line in read_nonblank_lines(file, source.name):
            last_line = line
    if last_line.endswith(b"\n"):
        return False
    try:
        parse_json(last_line, source.name)
    except Refusal:
        return True
    return False


def describe_shortfall(row_count: int, min_row_count: int) -> str | None:
    """Return why a last step of `row_count` rows is unfinished, given the earlier `min_row_count`."""
    if not row_count:
        return "is empty"
    return (
        f"has only {row_count:,} of the usual {min_row_count:,} rollouts"
        if row_count < min_row_count
        else None
    )


def warn_of_cut_line(log: RolloutLog, name: str) -> None:
    """Add a warning to `log`, once, that the last line of the file `name` is omitted."""
    warning = (
        f"{name} ends in the middle of a line, so the run is still being written or was interrupted. "
        "That line is left out, and the finished steps are read."
    )
    if warning not in log.warnings:
        log.warnings.append(warning)


def read_json_lines(
    source: Source, unfinished_log: RolloutLog | None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the line number and the object of each line of `source`, which may be compressed with Zstandard.

    With `unfinished_log`, a last line that is cut off is a warning there, and not a Refusal.
    """
    is_compressed = source.path.suffix == ".zst"
    if not is_compressed and not json.detect_encoding(source.head_bytes).startswith("utf-8"):
        yield from source.read_records()
        return
    with source.open() as file, translate_io_errors(source.name, zstd.ZstdError):
        lines = cast(IO[bytes], zstd.open(file)) if is_compressed else file
        for line_number, line in read_nonblank_lines(lines, source.name):
            try:
                record = parse_json(line, source.name, line_number)
            except Refusal:
                if unfinished_log is None or line.endswith(b"\n"):
                    raise
                warn_of_cut_line(unfinished_log, source.name)
                return
            if not isinstance(record, dict):
                raise Refusal(
                    f"{source.name}, line {line_number}: expected a JSON object, got {type(record).__name__}"
                )
            yield line_number, record


def _find_incompleteness(file: StepFile, read_rollouts: RolloutReader, min_row_count: int) -> str | None:
    if is_cut_off(file.source):
        return "ends in the middle of a line"
    if file.is_finished is False:
        return "belongs to a step that has not ended"
    return describe_shortfall(sum(1 for _ in read_rollouts(file)), 0 if file.is_finished else min_row_count)
