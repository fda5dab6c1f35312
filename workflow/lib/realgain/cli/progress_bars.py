"""Draw a run's progress on a terminal: a bar for each unfinished entry, and for each model that it runs."""

import time
from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from realgain.pipeline.progress import RunProgress, format_duration
from realgain.utils.formatting import escape_control_characters

MAX_BAR_WIDTH = 20
MIN_LABEL_LENGTH, MAX_LABEL_LENGTH = 12, 40
# The columns that a model's row needs beside its label.
RESERVED_WIDTH = 66
Row = tuple[RenderableType, ...]


def start_live_display() -> Live:
    """Start and return a display on stderr. What is written to `sys.stderr` meanwhile appears above it."""
    live = Live(
        console=Console(stderr=True, soft_wrap=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    live.start()
    return live


def build_progress_table(progress: RunProgress, width: int) -> Table:
    """Return the bars of `progress`, for a terminal of `width` columns."""
    table = Table.grid(
        Column(no_wrap=True),
        Column(no_wrap=True),
        Column(no_wrap=True, justify="right"),
        Column(no_wrap=True, ratio=1),
        padding=(0, 2),
        expand=True,
    )
    entry_ids = [name for name, entry in progress.entries.items() if entry.start_time and entry.pending_count]
    if len(progress.entries) > 1:
        table.add_row(*_build_row("total", progress.finished_count, progress.job_count, "jobs", "", width))
    # The display is cropped at the terminal's height, so the entries with running jobs come first.
    for entry_id in sorted(entry_ids, key=lambda name: (not progress.list_running_jobs(name), name)):
        for row in _build_entry_rows(progress, entry_id, width):
            table.add_row(*row)
    return table


def _build_entry_rows(progress: RunProgress, entry_id: str, width: int) -> Iterator[Row]:
    entry = progress.entries[entry_id]
    assert entry.start_time
    jobs = [job.description.partition(": ")[2] for job in progress.list_running_jobs(entry_id)]
    activity = "; ".join(jobs) or ("failed" if entry_id in progress.failed_jobs.values() else "waiting")
    status = f"{format_duration(time.monotonic() - entry.start_time)}  {activity}"
    yield _build_row(entry_id, entry.finished_count, entry.job_count, "jobs", status, width)
    max_length = min(MAX_LABEL_LENGTH, max(MIN_LABEL_LENGTH, width - RESERVED_WIDTH))
    for name, model in entry.models.items():
        # The end of a path tells checkpoints apart.
        label = name if len(name) <= max_length else f"…{name[1 - max_length :]}"
        status = ", ".join(model.format_rates()) if model.reply_count else "starting"
        yield _build_row(f"  {label}", model.reply_count, model.prompt_count, "prompts", status, width)


def _build_row(label: str, completed: int, total: int, unit: str, status: str, width: int) -> Row:
    """Each text is a Text, since rich would parse a str as markup."""
    return (
        Text(escape_control_characters(label), style="" if unit == "prompts" else "bold"),
        ProgressBar(
            total, completed, min(MAX_BAR_WIDTH, width // 8), complete_style="cyan", finished_style="green"
        ),
        Text(f"{completed:,}/{total:,} {unit}"),
        Text(escape_control_characters(status)),
    )
