"""A run's progress, from the events that its jobs write."""

import json

import pytest
from rich.console import Console

from realgain.cli.progress_bars import build_progress_table
from realgain.pipeline.progress import RunProgress, format_duration
from realgain.utils.job_events import get_event_path

MODEL = "[bold]checkpoints/step-100"


@pytest.fixture
def progress(tmp_path):
    progress = RunProgress(tmp_path)
    progress.set_pending_jobs([{"entry": "demo/waves/0"}] * 3 + [{}])
    for shard in (0, 1):
        assert start_shard(progress, shard).startswith(f"[{shard + 1}/4] demo")
    return progress


def start_shard(progress, shard):
    return progress.start_job(shard, {"entry": "demo/waves/0"}, f"demo: shard {shard}", f"shards/{shard}")


def append_text(progress, shard, text):
    with get_event_path(progress.event_directory, f"./shards/{shard}").open("a") as file:
        file.write(text)


def send_event(progress, shard, time, **fields):
    append_text(progress, shard, json.dumps({"time": time, "model": MODEL, **fields}) + "\n")
    progress.poll_events()


def test_shards_share_a_bar_with_their_joint_rate(progress):
    for shard in (0, 1):
        send_event(progress, shard, 1000, prompts=100)
    for shard in (0, 1):
        send_event(progress, shard, 1010, replies=25, tokens=6000)
    # 12,000 tokens in 10 s, for a quarter of the prompts.
    assert progress.format_model_line("demo", MODEL).endswith("50 of 200 prompts, 1,200 tokens/s, 0:30 left")
    console = Console(width=100, force_terminal=False)
    with console.capture() as capture:
        console.print(build_progress_table(progress, console.width))
    _, entry_row, model_row = (" ".join(line.split()) for line in capture.get().splitlines())
    assert entry_row.endswith("0/3 jobs 0:00 shard 0; shard 1")
    assert model_row.startswith(MODEL)
    assert model_row.endswith("50/200 prompts 1,200 tokens/s, 0:30 left")


def test_a_retry_counts_no_prompt_twice(progress):
    for shard in (0, 1):
        send_event(progress, shard, 0, prompts=100)
    send_event(progress, 0, 5, replies=40)
    append_text(progress, 0, '{"time": 6, "mod')
    assert progress.end_job(0, has_failed=True) == []
    start_shard(progress, 0)
    append_text(progress, 0, '{"time": 7, "message": "merges with the partial line"}\n')
    send_event(progress, 0, 8, prompts=60)
    send_event(progress, 0, 9, replies=60)
    send_event(progress, 1, 10, replies=100)
    assert progress.end_job(0, has_failed=False) == []
    assert progress.end_job(1, has_failed=False) == [f"demo: {MODEL}: 200 of 200 prompts"]
    assert (progress.finished_count, progress.job_count, progress.failed_jobs) == (2, 4, {})


def test_the_time_between_a_steps_calls_is_not_counted(progress):
    for start_time in (0, 500):
        send_event(progress, 0, start_time, prompts=1)
        send_event(progress, 0, start_time + 2, replies=1, tokens=100)
    assert progress.format_model_line("demo", MODEL).endswith("2 of 2 prompts, 50 tokens/s")


def test_durations():
    assert list(map(format_duration, (0, 59.6, 3725))) == ["0:00", "1:00", "1:02:05"]
