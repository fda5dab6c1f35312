"""A Snakemake logger plugin that shows a run's progress, failures and summary in place of Snakemake's output.

Snakemake still writes all of its own output to its log file.
"""

import logging
import os
import re
import shutil
import signal
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from realgain.cli.colors import is_interactive, print_message
from realgain.pipeline.progress import RunProgress, format_duration, read_job_error
from realgain.utils.formatting import format_count
from realgain.utils.job_events import EVENT_DIRECTORY_VARIABLE

if TYPE_CHECKING:
    from rich.live import Live

POLL_INTERVAL_SECONDS = 0.5
# Without a terminal, how often each running model gets a line.
PLAIN_INTERVAL_SECONDS = 30
# Snakemake's closing errors, which name no cause.
GENERIC_ERRORS = ("Exiting because a job execution failed", "At least one job did not complete successfully")
# The end of the message of a CalledProcessError, which starts with the job's whole command.
EXIT_STATUS = re.compile(
    r"' (?:returned non-zero exit status (\d+)|died with <Signals\.\w+: (\d+)>)\.$", re.M
)


class LogHandler(LogHandlerBase):
    """The plugin's handler. Snakemake calls `emit` from the thread of its logging queue."""

    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        self._progress = RunProgress(Path(os.environ[EVENT_DIRECTORY_VARIABLE]))
        self._start_time = self._last_plain_time = time.monotonic()
        self._is_interactive = is_interactive(sys.stderr)
        self._live: Live | None = None
        self._poller: threading.Thread | None = None
        self._is_stopped = threading.Event()
        # The output of a mode that runs no job, such as --list-rules. None once the workflow has started.
        self._deferred_messages: list[str] | None = []
        self._command_errors: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        """Update the display with `record`."""
        try:
            self._handle_record(record)
        except Exception:
            # An exception would end the queue's thread, and with it all later output.
            self.handleError(record)

    def close(self) -> None:
        """Remove the progress bars and the event files."""
        with self.lock:  # type: ignore[union-attr]
            self._stop_display()
            while self._deferred_messages:
                print_message(self._deferred_messages.pop(0))
        shutil.rmtree(self._progress.event_directory, ignore_errors=True)
        super().close()

    def _handle_record(self, record: logging.LogRecord) -> None:
        fields, message = vars(record), record.getMessage()
        match fields.get("event"):
            case LogEvent.WORKFLOW_STARTED:
                self._deferred_messages = None
            case LogEvent.JOB_STARTED:
                self._progress.set_pending_jobs(fields.get("pending_jobs", ()))
            # A job without a log is a target, which runs no command.
            case LogEvent.JOB_INFO if fields["log"]:
                self._start_job(fields)
            case LogEvent.JOB_FINISHED if fields["job_id"] in self._progress.running_jobs:
                self._print_lines(self._progress.end_job(fields["job_id"], has_failed=False))
            case LogEvent.JOB_ERROR if fields["jobid"] in self._progress.running_jobs:
                self._report_failure(fields)
            case LogEvent.ERROR if "CalledProcessError" in message and EXIT_STATUS.search(message):
                self._command_errors.append(message)
            case _ if "run_logs" in fields:
                self._print_summary(message, fields["run_logs"], has_failed=record.levelno >= logging.ERROR)
            case _ if record.levelno >= logging.WARNING:
                if not any(text in message for text in GENERIC_ERRORS):
                    print_message(message)
            case _ if message == NOTHING_TO_BE_DONE_MSG:
                if "summary" in fields:
                    print_message(fields["summary"])
                print_message("Nothing to be done: the results are up to date.")
            # Snakemake's answer to SIGTERM.
            case _ if message.startswith("Will exit after finishing"):
                print_message("Stopping once the running jobs have finished.")
            case _ if self._deferred_messages is not None:
                self._deferred_messages.append(message)

    def _start_job(self, fields: dict[str, Any]) -> None:
        is_retry = fields["jobid"] in self._progress.failed_jobs
        line = self._progress.start_job(
            fields["jobid"], fields["wildcards"], fields["rule_msg"], fields["output"][0]
        )
        if is_retry:
            print_message(f"Retrying: {fields['rule_msg']}")
        elif not self._is_interactive:
            print_message(line)
        if self._poller is None:
            self._poller = threading.Thread(target=self._poll_until_stopped, daemon=True)
            self._poller.start()

    def _report_failure(self, fields: dict[str, Any]) -> None:
        description, log = self._progress.running_jobs[fields["jobid"]].description, fields["log"][0]
        self._print_lines(self._progress.end_job(fields["jobid"], has_failed=True))
        # Here `rule_msg` is the executor's message, such as the state of a Slurm job.
        details = [fields["rule_msg"]]
        if not (error := read_job_error(Path(log))):
            command_error = next((text for text in reversed(self._command_errors) if log in text), "")
            details += explain_crash(command_error, Path(log))
        elif self._progress.running_jobs:
            # The summary repeats it, but only once the other jobs have ended.
            details.append(error)
        print_message("\n  ".join([f"Failed: {description} (log: {log})", *filter(None, details)]))

    def _print_summary(self, summary: str, run_logs: list[str], *, has_failed: bool) -> None:
        self._stop_display()
        if summary.strip():
            print_message(summary)
        outcome = f"Finished {format_count(self._progress.finished_count, 'job')} in"
        if has_failed:
            failed_count = len(self._progress.failed_jobs)
            cause = f" with {format_count(failed_count, 'failed job')}" if failed_count else ""
            outcome = f"Stopped{cause} after"
        log_note = f" Log: {os.path.relpath(run_logs[0])}" if run_logs else ""
        print_message(f"{outcome} {format_duration(time.monotonic() - self._start_time)}.{log_note}")

    def _poll_until_stopped(self) -> None:
        while not self._is_stopped.wait(POLL_INTERVAL_SECONDS):
            with self.lock:  # type: ignore[union-attr]
                if not self._is_stopped.is_set():
                    self._refresh_display()

    def _refresh_display(self) -> None:
        self._print_lines(self._progress.poll_events())
        if self._is_interactive:
            # Imported here, since rich would slow down a run that has nothing to do.
            from realgain.cli.progress_bars import build_progress_table, start_live_display

            self._live = self._live or start_live_display()
            self._live.update(build_progress_table(self._progress, self._live.console.width), refresh=True)
        elif time.monotonic() - self._last_plain_time >= PLAIN_INTERVAL_SECONDS:
            self._last_plain_time = time.monotonic()
            for entry_id, entry in self._progress.entries.items():
                for name, model in entry.models.items():
                    if model.reply_count < model.prompt_count:
                        print_message(self._progress.format_model_line(entry_id, name))

    def _stop_display(self) -> None:
        self._is_stopped.set()
        if self._live:
            self._live.stop()

    def _print_lines(self, lines: list[str]) -> None:
        for line in lines:
            print_message(line)


def explain_crash(command_error: str, log: Path) -> list[str]:
    """Return the exit status in `command_error` and the last line of `log`, which has no error message."""
    lines = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
    details = []
    if match := EXIT_STATUS.search(command_error):
        # A shell reports a signal as 128 plus its number.
        number = int(match[2]) if match[2] else int(match[1]) - 128
        if number in signal.Signals:
            hint = ", as when memory runs out" if number == signal.SIGKILL else ""
            details.append(f"It was killed by {signal.Signals(number).name}{hint}.")
        else:
            details.append(f"It exited with status {match[1] or match[2]}.")
    return details + [f"Its log ends with: {line[-300:]}" for line in lines[-1:]]
