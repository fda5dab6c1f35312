"""Writers of small training logs."""

import json
import math
import random


def make_learning_curve(point_count, start=0.2, end=0.7, noise=0.01, seed=0):
    """Return `point_count` noisy values that rise from `start` to about `end`."""
    rng = random.Random(seed)
    return [
        round(rng.gauss(end - (end - start) * math.exp(-6 * index / point_count), noise), 4)
        for index in range(point_count)
    ]


def make_history(first_step=10, **series):
    """Return a record every 10 steps from `first_step`, with the values of `series` by name."""
    return [
        dict(zip(series, values, strict=True)) | {"step": first_step + 10 * index}
        for index, values in enumerate(zip(*series.values(), strict=True))
    ]


def write_state(file, history):
    """Write a Trainer's state with `history` to `file`, and return `file`."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"global_step": len(history), "log_history": history}, indent=2))
    return file


def write_events(file, history):
    """Write `history` to the event file `file` with TensorBoard's own writer, and return `file`."""
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as stream:
        writer = RecordWriter(stream)
        writer.write(Event(file_version="brain.Event:2").SerializeToString())
        for record in history:
            for name in record.keys() - {"step"}:
                tag = name.replace("eval_", "eval/") if name.startswith("eval_") else f"train/{name}"
                summary = {"value": [{"tag": tag, "simple_value": record[name]}]}
                writer.write(Event(step=record["step"], summary=summary).SerializeToString())
    return file


def write_export(file, columns, axis="Step", delimiter=","):
    """Write W&B's export of `columns`, which has values by name, with the x-axis `axis`; return `file`."""
    header = [axis, *(name + suffix for name in columns for suffix in ("", "__MIN", "__MAX"))]
    rows = [
        [step, *(value for value in values for _ in range(3))]
        for step, values in enumerate(zip(*columns.values(), strict=True))
    ]
    file.write_text("".join(delimiter.join(f'"{cell}"' for cell in row) + "\n" for row in [header, *rows]))
    return file
