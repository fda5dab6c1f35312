"""Atomic writes, and the JSON Lines files that jobs exchange."""

import functools
import glob
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from realgain.errors import Refusal

Row = dict[str, Any]
MAX_LINE_BYTES = 128 << 20


class MalformedRowError(Refusal):
    """A line of a JSON Lines file is too long, or is not a JSON object."""


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path for a file or directory, which is renamed to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        yield temporary_path
        temporary_path.replace(path)
    finally:
        _remove_path(temporary_path)


def remove_partial_outputs(path: Path) -> None:
    """Remove the temporary paths that `write_atomically(path)` left in a process that was killed."""
    for temporary_path in path.parent.glob(f".{glob.escape(path.name)}.{'?' * 32}.partial"):
        _remove_path(temporary_path)


def write_text(path: Path, text: str) -> None:
    """Write `text` to `path` atomically, in UTF-8."""
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")


def write_rows(path: Path, rows: Iterable[Mapping[Any, Any]]) -> None:
    """Write `rows` to `path` atomically, as JSON Lines."""
    with write_atomically(path) as temporary_path, temporary_path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, allow_nan=False, default=_encode_array) + "\n" for row in rows)
        # Otherwise a power loss could persist the rename without the content.
        file.flush()
        os.fsync(file.fileno())


def read_rows(*paths: Path) -> Iterator[Row]:
    """Yield the rows of the JSON Lines files at `paths`, in order."""
    for path in paths:
        with path.open("rb") as file:
            for line_number, line in read_nonblank_lines(file, path):
                yield _parse_row(line, path, line_number)


def read_nonblank_lines(file: IO[bytes], name: object) -> Iterator[tuple[int, bytes]]:
    """Yield the number and content of each non-blank line of `file`, which an error calls `name`."""
    for line_number, line in enumerate(iter(functools.partial(file.readline, MAX_LINE_BYTES), b""), 1):
        if len(line) == MAX_LINE_BYTES:
            raise MalformedRowError(
                f"{name}, line {line_number}: longer than the limit of {MAX_LINE_BYTES >> 20} MiB"
            )
        if not line.isspace():
            yield line_number, line


def dump_canonical_json(value: Any) -> str:
    """Return `value` as JSON with sorted keys and no whitespace."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def _remove_path(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


def _encode_array(value: Any) -> Any:
    """A list in a Parquet file is read as a numpy array."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"a value of type {type(value).__name__} cannot be written as JSON")
    return value.tolist()


def _parse_row(line: bytes, path: Path, line_number: int) -> Row:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        actual = "invalid JSON"
    else:
        if isinstance(row, dict):
            return row
        actual = type(row).__name__
    raise MalformedRowError(f"{path}, line {line_number}: expected a JSON object on each line, got {actual}")
