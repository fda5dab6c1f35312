"""The progress of a run: each entry's jobs, and each model's prompts and tokens."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from realgain.errors import ERROR_PREFIX
from realgain.utils.job_events import get_event_path, read_events


def get_entry_id(wildcards: Mapping[str, str]) -> str:
    """Return the entry of the job with `wildcards`, or "site" for the one job that has no entry."""
    return wildcards.get("entry", "site").partition("/")[0]


def read_job_error(log: Path) -> str | None:
    """Return the last error message in a job's `log`, without its prefix, or None if there is none."""
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    # The error need not be the last line, since an engine may log while it shuts down.
    errors = [line.removeprefix(ERROR_PREFIX) for line in lines if line.startswith(ERROR_PREFIX)]
    return errors[-1] if errors else None


def format_duration(seconds: float) -> str:
    """Return `seconds` as M:SS, or from one hour as H:MM:SS."""
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


@dataclass
class ModelProgress:
    """The uncached prompts of one model, summed over an entry's steps, shards and replicas."""

    prompt_count: int = 0
    reply_count: int = 0
    token_count: int = 0
    # The time during which prompts were pending, which includes loading the model.
    busy_seconds: float = 0
    last_event_time: float = 0

    def add_event(self, event: Mapping[str, Any]) -> None:
        """Add the `prompts` that `event` queues, or the `replies` and `tokens` that it completes."""
        if self.reply_count < self.prompt_count:
            self.busy_seconds += max(0, event["time"] - self.last_event_time)
        self.last_event_time = max(self.last_event_time, event["time"])
        self.prompt_count += event.get("prompts", 0)
        self.reply_count += event.get("replies", 0)
        self.token_count += event.get("tokens", 0)

    def format_rates(self) -> list[str]:
        """Return the tokens per second and the time left, each only if it is known."""
        rates = []
        if self.token_count and self.busy_seconds:
            rate = self.token_count / self.busy_seconds
            rates.append(f"{rate:,.{int(rate < 10)}f} tokens/s")
        if 0 < self.reply_count < self.prompt_count:
            seconds_left = self.busy_seconds * (self.prompt_count / self.reply_count - 1)
            rates.append(f"{format_duration(seconds_left)} left")
        return rates


@dataclass
class EntryProgress:
    """The jobs of one entry. `pending_count` includes those that are running."""

    finished_count: int = 0
    pending_count: int = 0
    start_time: float | None = None
    # The models that its running jobs use.
    models: dict[str, ModelProgress] = field(default_factory=dict)

    @property
    def job_count(self) -> int:
        return self.finished_count + self.pending_count


@dataclass
class RunningJob:
    """A job that has started, or that waits in a cluster's queue."""

    entry_id: str
    description: str
    event_path: Path
    # By model, its prompts that have no reply yet.
    pending_prompts: Counter[str] = field(default_factory=Counter)


class RunProgress:
    """The state behind the progress display. Its methods return the lines to print."""

    def __init__(self, event_directory: Path) -> None:
        """Follow a run whose jobs write their events to `event_directory`."""
        self.event_directory = event_directory
        self.entries: dict[str, EntryProgress] = defaultdict(EntryProgress)
        self.running_jobs: dict[int, RunningJob] = {}
        self.started_job_ids: set[int] = set()
        # By job id, the entry of each job whose last attempt failed.
        self.failed_jobs: dict[int, str] = {}
        # By event file, since a retry appends to the file of its first attempt.
        self._offsets: Counter[Path] = Counter()

    @property
    def finished_count(self) -> int:
        return sum(entry.finished_count for entry in self.entries.values())

    @property
    def job_count(self) -> int:
        return sum(entry.job_count for entry in self.entries.values())

    def set_pending_jobs(self, job_wildcards: Iterable[Mapping[str, str]]) -> None:
        """Count the unfinished jobs, which have `job_wildcards`. Each checkpoint can add more."""
        counts = Counter(map(get_entry_id, job_wildcards))
        for entry_id in counts.keys() | self.entries.keys():
            self.entries[entry_id].pending_count = counts[entry_id]

    def start_job(self, job_id: int, wildcards: Mapping[str, str], description: str, output: str) -> str:
        """Record the start of the job `job_id`, whose first output is `output`, and return its line."""
        job = RunningJob(get_entry_id(wildcards), description, get_event_path(self.event_directory, output))
        self.running_jobs[job_id] = job
        self.started_job_ids.add(job_id)
        self.failed_jobs.pop(job_id, None)
        entry = self.entries[job.entry_id]
        entry.start_time = entry.start_time or time.monotonic()
        return f"[{len(self.started_job_ids)}/{self.job_count}] {description}"

    def end_job(self, job_id: int, *, has_failed: bool) -> list[str]:
        """Record the end of the job `job_id`. Return its last messages, and a line for each model it ends."""
        lines = list(self._read_job_events(self.running_jobs[job_id]))
        job = self.running_jobs.pop(job_id)
        entry = self.entries[job.entry_id]
        if has_failed:
            self.failed_jobs[job_id] = job.entry_id
        else:
            entry.finished_count += 1
            entry.pending_count -= 1
        for name, pending_count in job.pending_prompts.items():
            # A retry queues them again; or else another step had the same prompts, and cached the replies.
            entry.models[name].prompt_count -= pending_count
            if not any(name in other.pending_prompts for other in self.list_running_jobs(job.entry_id)):
                if not has_failed:
                    lines.append(self.format_model_line(job.entry_id, name))
                del entry.models[name]
        return lines

    def poll_events(self) -> list[str]:
        """Apply the new events of the running jobs, and return their messages."""
        return [line for job in self.running_jobs.values() for line in self._read_job_events(job)]

    def list_running_jobs(self, entry_id: str) -> list[RunningJob]:
        """Return the running jobs of `entry_id`."""
        return [job for job in self.running_jobs.values() if job.entry_id == entry_id]

    def format_model_line(self, entry_id: str, name: str) -> str:
        """Return the progress of the model `name` in `entry_id` as one line."""
        model = self.entries[entry_id].models[name]
        counts = f"{model.reply_count:,} of {model.prompt_count:,} prompts"
        return f"{entry_id}: {name}: {', '.join([counts, *model.format_rates()])}"

    def _read_job_events(self, job: RunningJob) -> Iterator[str]:
        events, self._offsets[job.event_path] = read_events(job.event_path, self._offsets[job.event_path])
        for event in events:
            if "message" in event:
                yield event["message"]
            else:
                self.entries[job.entry_id].models.setdefault(event["model"], ModelProgress()).add_event(event)
                job.pending_prompts[event["model"]] += event.get("prompts", 0) - event.get("replies", 0)
