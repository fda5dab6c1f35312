"""The progress events that a job sends to `realgain run`, through a file, so that any node can send them."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from realgain.utils.hashing import hash_json

# Set by a run that displays progress. Cluster jobs inherit it.
EVENT_DIRECTORY_VARIABLE = "REALGAIN_EVENT_DIRECTORY"
# Set by a job, for itself and its workers.
EVENT_FILE_VARIABLE = "REALGAIN_EVENT_FILE"


def get_event_path(directory: Path, output: str) -> Path:
    """Return the event file in `directory` of the job whose first output is `output`."""
    return directory / f"{hash_json(str(Path(output)))}.jsonl"


def enable_events(output: str) -> None:
    """If the run displays progress, send it the events of the job whose first output is `output`.

    The job's stdout then goes to its log, since it would overwrite the progress bars.
    """
    if directory := os.environ.get(EVENT_DIRECTORY_VARIABLE):
        os.environ[EVENT_FILE_VARIABLE] = str(get_event_path(Path(directory), output))
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def write_event(**fields: object) -> None:
    """Append `fields` and a timestamp to this job's event file, if it has one."""
    if path := os.environ.get(EVENT_FILE_VARIABLE):
        # An I/O error here must not fail the job.
        with suppress(OSError):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            # Unbuffered, so that the lines of a job's replicas do not interleave.
            with Path(path).open("ab", buffering=0) as file:
                file.write(json.dumps({"time": time.time(), **fields}).encode() + b"\n")


def read_events(path: Path, offset: int) -> tuple[list[dict[str, Any]], int]:
    """Return the complete events in the file `path` after the byte `offset`, and the next offset."""
    try:
        with path.open("rb") as file:
            file.seek(offset)
            *lines, _ = file.read().split(b"\n")
    except OSError:
        return [], offset
    events = []
    for line in lines:
        # A killed job can leave half a line, which its retry then continues.
        with suppress(ValueError):
            events.append(json.loads(line))
    return events, offset + sum(len(line) + 1 for line in lines)
