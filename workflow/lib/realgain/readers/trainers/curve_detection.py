"""Detect the curves among a run's files, by their names and first bytes."""

from collections.abc import Callable, Sequence

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.trainers import curve_console, curve_json, curve_tensorboard, curve_wandb
from realgain.readers.trainers.curve_log import CurveLog

PATTERNS = ("*.log", "*.out", "*tfevents*")
# A detector and its reader. Any text file may be a console log, so that format is last.
FORMATS: tuple[tuple[Callable[[Source], bool], Callable[[Source], list[CurveLog]]], ...] = (
    (curve_json.is_trainer_state, curve_json.read_trainer_state),
    (curve_json.is_metrics_lines, curve_json.read_metrics_lines),
    (curve_tensorboard.is_event_file, curve_tensorboard.read_event_file),
    (curve_wandb.is_wandb_export, curve_wandb.read_wandb_export),
    (curve_console.is_console_log, curve_console.read_console_log),
)


def read_curve_logs(sources: Sequence[Source]) -> tuple[list[CurveLog], list[Refusal]]:
    """Return the logs in those `sources` that hold curves, and the error of each that cannot be read."""
    logs, refusals = [], []
    for source in sources:
        if read := detect_reader(source):
            try:
                logs += [log.drop_abandoned_rows() for log in read(source)]
            except Refusal as refusal:
                refusals.append(refusal)
    return logs, refusals


def detect_reader(source: Source) -> Callable[[Source], list[CurveLog]] | None:
    """Return the reader of the curves that `source` may hold, or None if it holds none."""
    if source.path.suffix == ".parquet":
        return None
    try:
        return next((read for is_format, read in FORMATS if is_format(source)), None)
    except Refusal:
        # The reader that the file belongs to reports the error.
        return None
