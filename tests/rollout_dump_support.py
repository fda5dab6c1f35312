"""Write trainers' dumps in their layouts, and read them back."""

import json

import pandas as pd

from realgain.io.source import list_sources
from realgain.readers.trainers.rollout_detection import PATTERNS, find_rollouts


def write_json_lines(path, records):
    """Write `records` to `path`, with its parent directories, and return `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))
    return path


def truncate_file(path, byte_count):
    """Remove the last `byte_count` bytes of `path`."""
    path.write_bytes(path.read_bytes()[:-byte_count])


def find_log(path, metric=None, **columns):
    """Return the rollout log at `path`, or None. `metric` and `columns` are the user's options."""
    return find_rollouts(list_sources(path, PATTERNS), columns, metric)


def read_rows(path, metric=None, **columns):
    """Return the rollout log at `path` and all of its rows. The options are those of `find_log`."""
    log = find_log(path, metric, **columns)
    return log, pd.concat(log.batches)


def list_steps(rows, split="training"):
    """Return the steps of `split` in `rows`, in order of appearance."""
    return rows["step"][rows["split"] == split].unique().tolist()
