"""Each format of curves is detected and read, and a run's files are merged."""

import gzip
import json
import sys

import pytest
from curve_support import make_history, make_learning_curve, write_events, write_export, write_state

from realgain.errors import Refusal
from realgain.io.source import list_sources
from realgain.readers.trainers.curve_detection import PATTERNS, read_curve_logs
from realgain.readers.trainers.curve_merging import merge_logs

RAY_PREFIX = "\x1b[36m(TaskRunner pid=7)\x1b[0m "
REWARDS = make_learning_curve(12)


def read_run(path):
    logs, refusals = read_curve_logs(list_sources(path, PATTERNS))
    if refusals:
        raise refusals[0]
    return merge_logs(logs)


def get_points(log, name):
    series = log.get_series(name)
    return dict(zip(series.steps, series.values, strict=True))


def test_a_renamed_and_gzipped_state_is_read_with_its_missing_values(tmp_path):
    state = write_state(tmp_path / "state", make_history(reward=[0.1, None, float("nan"), 0.4], loss=[0] * 4))
    (file := tmp_path / "logs.json.gz").write_bytes(gzip.compress(state.read_bytes()))
    log = read_run(file)
    assert log.training_names == ["reward"]
    assert get_points(log, "reward") == {10: 0.1, 40: 0.4}
    assert log.get_series("reward").missing_steps == [20, 30]


def test_an_evaluation_after_training_does_not_replace_the_last_one(tmp_path):
    history = [*make_history(eval_loss=[0.9, 0.5, 0.8]), {"step": 30, "eval_loss": 0.5}]
    assert get_points(read_run(write_state(tmp_path / "s.json", history)), "eval_loss")[30] == 0.8


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_console_log_is_read_behind_its_prefixes(tmp_path, encoding):
    lines = [
        "[INFO] starting\n" * 500,
        f"{RAY_PREFIX}step:0 - val-core/gsm8k/acc/mean@1:np.float64(0.25) - val-aux/gsm8k/reward/mean@1:0.9",
        f"Progress: 1/2 [00:01]\r{RAY_PREFIX}step:1 - actor/lr(1e-4):1e-06 - critic/score/mean:-0.5",
        f"{RAY_PREFIX}The next step:7 - critic/score/mean:9",
        "step:2 - critic/score/mean:np.float32(1e-3) - val-core/gsm8k/acc/mean@1:nan",
    ]
    (file := tmp_path / "slurm-1.out").write_text("\n".join(lines) + "\n", encoding)
    log = read_run(file)
    assert get_points(log, *log.training_names) == {1: -0.5, 2: 0.001}
    assert get_points(log, *log.validation_names) == {0: 0.25}


@pytest.mark.parametrize(("last_value", "is_partial"), [("0.1", True), ("0.125", False)])
def test_a_last_console_line_without_a_line_break_counts_only_if_complete(tmp_path, last_value, is_partial):
    (file := tmp_path / "a.log").write_text(
        f"step:1 - critic/score/mean:0.500\nstep:2 - critic/score/mean:{last_value}"
    )
    log = read_run(file)
    assert (len(log.rows), len(log.warnings)) == ((1, 1) if is_partial else (2, 0))


def test_a_restart_drops_the_abandoned_steps(tmp_path):
    lines = [f"step:{step} - critic/score/mean:0.1 - val/test_score/a:0.1\n" for step in (1, 2, 3, 4, 5)]
    (file := tmp_path / "a.log").write_text("".join(lines) + "step:3 - critic/score/mean:0.9\n")
    log = read_run(file)
    assert get_points(log, "critic/score/mean") == {1: 0.1, 2: 0.1, 3: 0.9}
    assert list(get_points(log, "val/test_score/a")) == [1, 2]
    assert "from step 5 back to 3" in log.warnings[0]


def test_the_file_logger_is_read_up_to_a_partial_line(tmp_path):
    lines = [json.dumps({"step": step, "data": {"critic/score/mean": step / 10}}) for step in (1, 2, 3)]
    (file := tmp_path / "experiment.jsonl").write_text("\n".join(lines)[:-5])
    log = read_run(file)
    assert get_points(log, "critic/score/mean") == {1: 0.1, 2: 0.2}
    assert "still being written" in log.warnings[0]
    file.write_text(f"{lines[0]}\n{{oops\n{lines[1]}\n")
    with pytest.raises(Refusal, match="line 2: not valid JSON"):
        read_run(file)


@pytest.mark.parametrize(
    ("training_name", "validation_name"),
    [
        ("env/all/reward/total", "test/env/all/reward/total"),
        ("train/agg/all/agent/reward/mean", "eval/aime/all/agent/avg@4"),
    ],
)
def test_flat_metrics_are_read(tmp_path, training_name, validation_name):
    records = [{"step": None, "inference/load": 1}, {"step": 1, training_name: 0.5, validation_name: 0.4}]
    (tmp_path / "metrics.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    log = read_run(tmp_path)
    assert (log.training_names, log.validation_names) == ([training_name], [validation_name])


def test_an_event_file_is_read_up_to_a_partial_record(tmp_path):
    file = write_events(tmp_path / "renamed", make_history(reward=[0.25, 0.5, 0.75]))
    assert get_points(read_run(file), "train/reward") == {10: 0.25, 20: 0.5, 30: 0.75}
    file.write_bytes(file.read_bytes()[:-9])
    log = read_run(file)
    assert get_points(log, "train/reward") == {10: 0.25, 20: 0.5}
    assert "still being written" in log.warnings[0]


def test_scalars_in_tensors_are_read(tmp_path):
    from tensorboard.summary import Writer

    writer = Writer(str(tmp_path))
    writer.add_scalar("reward", 0.5, step=3)
    writer.close()
    assert get_points(read_run(tmp_path), "reward") == {3: 0.5}


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    file = write_events(tmp_path / "events.out.tfevents.1", make_history(reward=REWARDS))
    monkeypatch.setitem(sys.modules, "tensorboard.compat.proto.event_pb2", None)
    with pytest.raises(Refusal, match="pip install tensorboard"):
        read_run(file)


@pytest.mark.parametrize(("delimiter", "values"), [(",", [0.5, "", 0.75]), (";", ["0,5", "", "75%"])])
def test_an_export_is_read(tmp_path, delimiter, values):
    columns = {"a - b - train/reward": values, "a - b - _step": [0, 4, 8]}
    log = read_run(write_export(tmp_path / "export.csv", columns, "train/global_step", delimiter))
    assert (log.run_name, log.series_names, log.has_training_steps) == ("a - b", ["train/reward"], True)
    assert get_points(log, "train/reward") == {0: 0.5, 2: 0.75}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("trainer_state.json", '{"log_history": [{"step": 1', "cut off"),
        ("trainer_state.json", "[]", "the list `log_history`"),
        ("trainer_state.json", '{"log_history": [3]}', "expected a JSON object"),
        ("trainer_state.json", '{"log_history": [{"step": 1.5}]}', "whole number"),
        ("events.out.tfevents.1", "this is not an event file", "damaged"),
        ("a.csv", "Step,a - x,a - x__MIN,a - x__MAX\n1,high,1,1\n", "line 2: expected a number"),
        ("a.csv", "Relative Time,a - x,a - x__MIN,a - x__MAX\n1,1,1,1\n", "the x-axis is 'Relative Time'"),
    ],
)
def test_invalid_input_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(Refusal, match=message):
        read_run(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("metrics.jsonl", '{"step": 1, "question_id": 1, "reward": 1, "len/mean": 3}\n'),
        ("scores.jsonl", '{"step": 1, "data": {"a": 1}, "item": 1, "score": 1}\n'),
        ("scores.csv", "item,step,reward,text\n1,1,1,) step:1 - critic/score/mean:1\n"),
        ("scores.txt", "item\tstep\treward\n1\t1\t1\n"),
    ],
)
def test_a_score_table_is_not_detected(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_curve_logs(list_sources(tmp_path / name)) == ([], [])


def test_copies_of_a_run_give_its_longest_curve(tmp_path):
    history = make_history(reward=REWARDS)
    write_state(tmp_path / "checkpoint-90/trainer_state.json", history[:9])
    write_state(tmp_path / "checkpoint-100/trainer_state.json", history[:10])
    assert read_run(tmp_path).get_series("reward").values == REWARDS[:10]
    write_events(tmp_path / "runs/a/events.out.tfevents.1", history)
    assert read_run(tmp_path).get_series("train/reward").values == pytest.approx(REWARDS)


def test_a_resumed_run_continues_the_first_and_says_so(tmp_path):
    write_events(tmp_path / "a/events.out.tfevents.1", make_history(reward=[0.25] * 6))
    write_events(tmp_path / "b/events.out.tfevents.2", make_history(first_step=40, reward=[0.5] * 2))
    log = read_run(tmp_path)
    assert log.get_series("train/reward").values == [0.25] * 3 + [0.5] * 2
    assert "was read as the continuation" in log.warnings[0]


@pytest.mark.parametrize(
    "other_history",
    [
        make_history(reward=[*REWARDS[:-1], 0.0]),
        make_history(first_step=5, reward=REWARDS),
        make_history(loss=REWARDS),
    ],
)
def test_different_runs_are_refused_by_name(tmp_path, other_history):
    write_state(tmp_path / "first/trainer_state.json", make_history(reward=REWARDS))
    write_state(tmp_path / "second/trainer_state.json", other_history)
    with pytest.raises(Refusal, match=r"2 different runs: .*first.*second"):
        read_run(tmp_path)
