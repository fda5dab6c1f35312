"""Rollout tables from any training loop, and what detection leaves to other readers."""

import pandas as pd
import pytest
from harness_log_support import write_json
from rollout_dump_support import find_log, list_steps, read_rows, truncate_file, write_json_lines

from realgain.errors import Refusal
from realgain.readers import score_tables
from realgain.readers.trainers.rollout_columns import ITEM_ALIASES


def make_records(steps=(1, 2), **fields):
    return [
        {"step": step, "prompt": f"q{index}", "completion": f' a,\n"{step}"', "reward": step / 10} | fields
        for index in range(2)
        for step in steps
    ]


def write_table(path, records):
    if path.suffix == ".jsonl":
        write_json_lines(path, records)
    elif path.suffix == ".csv":
        pd.DataFrame(records).to_csv(path, index=False)
    else:
        pd.DataFrame(records).to_parquet(path)
    return path


@pytest.mark.parametrize("name", ["log.jsonl", "log.csv", "log.parquet"])
def test_rows_are_sorted_by_step(tmp_path, name):
    _, rows = read_rows(
        write_table(tmp_path / name, make_records([10, 2], format_reward=0.5, truth=1, gold="7"))
    )
    assert rows[["step", "prompt", "score"]].to_numpy().tolist() == [
        [2, "q0", 0.2],
        [2, "q1", 0.2],
        [10, "q0", 1],
        [10, "q1", 1],
    ]
    assert rows[["response", "reference", "reward/format_reward"]].iloc[0].tolist() == [' a,\n"2"', "7", 0.5]
    assert "truth" not in rows


def test_columns_can_be_named(tmp_path):
    records = [{"step": 0, "opening": "q", "completion": None, "reward": 0.5, "judge_score": 4}]
    path = write_table(tmp_path / "judge.jsonl", records)
    with pytest.raises(Refusal, match="name one with --column prompt=NAME"):
        find_log(path)
    _, rows = read_rows(path, prompt="opening", truth="judge_score")
    assert rows[["prompt", "response", "score", "truth"]].iloc[0].tolist() == ["q", "", 0.5, 4]
    assert read_rows(path, "judge_score", prompt="opening")[1]["score"].tolist() == [4]


def test_splits_come_from_a_column_or_the_file_names(tmp_path):
    path = write_table(tmp_path / "log.jsonl", make_records(split="train") + make_records([5], split="eval"))
    write_table(tmp_path / "run/train.jsonl", make_records())
    write_table(tmp_path / "run/eval.jsonl", make_records([5]))
    for _, rows in (read_rows(path), read_rows(tmp_path / "run")):
        assert (list_steps(rows), list_steps(rows, "validation")) == ([1, 2], [5])


@pytest.mark.parametrize("name", ["log.jsonl", "log.csv"])
def test_an_unfinished_last_step_is_left_out(tmp_path, name):
    path = write_table(tmp_path / name, make_records([1]) + make_records([2]) + make_records([3]))
    truncate_file(path, 9)
    log, rows = read_rows(path)
    assert list_steps(rows) == [1, 2]
    assert "middle of a line" in log.warnings[0]
    assert "Step 3 is left out" in log.warnings[1]


def test_files_of_steps_are_one_run(tmp_path):
    for step in (10, 9):
        write_table(tmp_path / f"step_{step}.jsonl", make_records([step]))
    assert list_steps(read_rows(tmp_path)[1]) == [9, 10]
    truncate_file(tmp_path / "step_9.jsonl", 9)
    with pytest.raises(Refusal, match=r"step_9\.jsonl, line 2: not valid JSON"):
        read_rows(tmp_path)


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_only_the_last_file_may_be_empty(tmp_path, suffix):
    write_table(tmp_path / f"step_9.{suffix}", make_records([9]))
    (tmp_path / f"step_10.{suffix}").touch()
    assert f"step_10.{suffix} has no readable rollouts" in read_rows(tmp_path)[0].warnings[0]
    write_table(tmp_path / f"step_11.{suffix}", make_records([11]))
    with pytest.raises(Refusal, match=f"step_10.{suffix}: is empty"):
        read_rows(tmp_path)


@pytest.mark.parametrize("names", [("seed1.jsonl", "seed2.jsonl"), ("a/log.jsonl", "b/log.jsonl")])
def test_two_runs_are_refused(tmp_path, names):
    for name in names:
        write_table(tmp_path / name, make_records())
    with pytest.raises(Refusal, match=f"2 runs: .*{names[0]}, .*{names[1]}"):
        read_rows(tmp_path)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"run": "b"}, "several runs, such as 'a' and 'b'"),
        ({"step": "final"}, "expected a whole number"),
        ({"prompt": None}, "the prompt is missing"),
        ({"reward": "high"}, "the score 'high' is not a number"),
    ],
)
def test_an_invalid_row_is_located(tmp_path, fields, message):
    records = make_records(run="a")
    records[2] |= fields
    with pytest.raises(Refusal, match=f"line 3: .*{message}"):
        read_rows(write_table(tmp_path / "log.jsonl", records))


@pytest.mark.parametrize("name", ["log.jsonl", "log.csv", "log.parquet"])
@pytest.mark.parametrize("column", ["item", "Question ID", "task", "dataset"])
def test_a_table_with_items_is_not_claimed(tmp_path, name, column):
    assert find_log(write_table(tmp_path / name, make_records(**{column: "x"}))) is None


def test_a_named_item_column_makes_a_score_table(tmp_path):
    path = write_table(tmp_path / "log.jsonl", make_records(task="sums"))
    assert find_log(path, item="prompt") is None
    assert set(read_rows(path, task="task")[1]["task"]) == {"sums"}


def test_item_aliases_are_those_of_score_tables():
    assert ITEM_ALIASES.items() <= score_tables.COLUMN_ALIASES.items()


def test_trajectories_in_a_harness_log_are_not_claimed(tmp_path):
    write_table(tmp_path / "trajectory.jsonl", make_records())
    assert find_log(tmp_path).format == "table"
    write_json(
        tmp_path / "m.r.json", {"resolved_ids": ["a"], "unresolved_ids": ["b"], "submitted_ids": ["a", "b"]}
    )
    assert find_log(tmp_path) is None
