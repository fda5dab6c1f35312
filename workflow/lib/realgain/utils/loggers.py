"""The loggers of the pipeline and its jobs."""

import logging
import sys
from typing import TextIO

from realgain.utils.job_events import write_event

# The `extra` of a message that the progress display shows in its own way.
NO_EVENT = {"is_event": False}


def get_stderr_logger(name: str) -> logging.Logger:
    """Return the logger `name`, which writes bare messages to stderr."""
    return _configure_logger(name, sys.stderr)


def enable_progress_logging() -> None:
    """Write the library's messages to stdout, since a job's stderr goes only to its log, and as events."""
    _configure_logger("realgain", sys.stdout).addHandler(_EventHandler())


class _EventHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if getattr(record, "is_event", True):
            write_event(message=record.getMessage())


def _configure_logger(name: str, stream: TextIO) -> logging.Logger:
    logger = logging.getLogger(name)
    logger.handlers = [logging.StreamHandler(stream)]
    # Snakemake, engines and adapters configure the root logger as they like.
    logger.propagate, logger.disabled = False, False
    logger.setLevel(logging.INFO)
    return logger
