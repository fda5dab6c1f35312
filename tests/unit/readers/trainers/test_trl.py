"""TRL's completions files."""

import json

import numpy as np
import pyarrow
import pytest
from pyarrow import parquet
from rollout_dump_support import find_log, list_steps, read_rows, truncate_file

from realgain.errors import Refusal

WEIGHTS = np.array([2, 0.25, 0])
NAMES = ("correct", "style", "monitor")


def write_step(directory, step, columns):
    path = directory / f"completions/completions_{step:05d}.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pyarrow.table({"step": [step] * len(columns["prompt"])} | columns), path)
    return path


def make_columns(seed, scale="group", prompts=None):
    """Return four groups of four with GRPO's advantages, and each rollout's total."""
    generator = np.random.default_rng(seed)
    rewards = generator.random((16, 3), dtype=np.float32)
    rewards[:, 0] = rewards[:, 0] > 0.5
    totals = (rewards @ WEIGHTS).astype(np.float32).reshape(4, 4)
    divisors = {
        "group": totals.std(axis=1, ddof=1, keepdims=True) + 1e-4,
        "batch": totals.std() + 1e-4,
        "none": 1,
    }
    prompts = np.repeat(list(prompts or [f"q{seed}-{index}" for index in range(4)]), 4)
    columns = {"prompt": prompts, "completion": [f"a{seed}"] * 16} | dict(zip(NAMES, rewards.T, strict=True))
    advantages = (totals - totals.mean(axis=1, keepdims=True)) / divisors[scale]
    return columns | {"length": 50 * generator.random(16), "advantage": advantages.ravel()}, totals.ravel()


def write_run(directory, steps, scale="group", evaluation_steps=()):
    """Write the completions of `steps`, and return the trainer's log and all totals."""
    history, all_totals = [], []
    for step in steps:
        columns, totals = make_columns(step, scale)
        means = {f"rewards/{name}/mean": float(columns[name].mean()) for name in NAMES}
        history.append({"step": step, "reward": float(totals.mean())} | means)
        all_totals += totals.tolist()
        if step in evaluation_steps:
            columns["prompt"][8:] = np.repeat(["e1", "e2"], 4)
            history.append({"step": step, "eval_reward": 0.5})
        write_step(directory, step, columns)
    return history, all_totals


def write_state(directory, history):
    checkpoint = directory / f"checkpoint-{history[-1]['step']}"
    checkpoint.mkdir()
    (checkpoint / "trainer_state.json").write_text(json.dumps({"log_history": history}))


def test_weights_come_from_the_trainer_state(tmp_path):
    history, totals = write_run(tmp_path, range(1, 11), "batch")
    write_state(tmp_path, history[:2])
    write_state(tmp_path, history)
    log, rows = read_rows(tmp_path)
    assert rows["score"].tolist() == pytest.approx(totals, abs=1e-6)
    assert "2 * correct + 0.25 * style, which reproduces the reward in trainer_state.json" in log.notes[0]
    assert list(rows.filter(like="reward/")) == [f"reward/{name}" for name in NAMES]


@pytest.mark.parametrize(("scale", "factor"), [("group", 1), ("none", 1), ("batch", 0.5)])
def test_weights_come_from_the_advantages(tmp_path, scale, factor):
    _, totals = write_run(tmp_path, range(1, 11), scale)
    log, rows = read_rows(tmp_path)
    assert rows["score"].tolist() == pytest.approx(np.multiply(totals, factor), abs=1e-6)
    assert ("up to a constant factor" in log.notes[0]) == (factor != 1)
    assert log.notes[1] == "Not part of the score: monitor, length."


def test_unknown_weights_give_the_plain_sum_without_none(tmp_path):
    columns = {"prompt": ["a", "a", "b", "b"], "completion": list("wxyz")}
    rewards = {"a_reward": [1, None, None, 0.0], "b_reward": [2, 3, None, 0.5], "length": [9.0] * 4}
    write_step(tmp_path, 1, columns | rewards | {"advantage": [0.0] * 4})
    log, rows = read_rows(tmp_path)
    assert rows["score"].tolist() == pytest.approx([3, 3, np.nan, 0.5], nan_ok=True)
    assert "plain sum a_reward + b_reward:" in log.notes[0]


def test_a_sum_that_may_include_extras_is_a_warning(tmp_path):
    columns, _ = make_columns(0)
    write_step(tmp_path, 1, columns | {"advantage": np.tile([1.0, -1, 2, -2], 4)})
    assert "plain sum correct + style + monitor + length" in read_rows(tmp_path)[0].warnings[0]


def test_options_pick_the_score_and_the_truth(tmp_path):
    columns, _ = make_columns(0)
    write_step(tmp_path, 1, columns)
    log, rows = read_rows(tmp_path, "style", truth="correct")
    assert (rows["score"].tolist(), rows["truth"].tolist()) == (
        list(columns["style"]),
        list(columns["correct"]),
    )
    assert not log.notes


@pytest.mark.parametrize("last_logged_step", [None, 5, 14])
def test_evaluations_are_left_out(tmp_path, last_logged_step):
    history, _ = write_run(tmp_path, range(1, 15), evaluation_steps=(4, 8, 12, 14))
    if last_logged_step:
        write_state(tmp_path, [entry for entry in history if entry["step"] <= last_logged_step])
    log, rows = read_rows(tmp_path)
    assert list_steps(rows) == [1, 2, 3, 5, 6, 7, 9, 10, 11, 13]
    assert "4 steps (4, 8, 12, 14)" in log.notes[-1]


def test_unshuffled_epochs_are_not_evaluations(tmp_path):
    for step in range(1, 13):
        write_step(tmp_path, step, make_columns(step, prompts=[f"{step % 3}{name}" for name in "abcd"])[0])
    assert list_steps(read_rows(tmp_path)[1]) == list(range(1, 13))


def test_evaluations_at_every_step_are_validation(tmp_path):
    history, _ = write_run(tmp_path, [10, 20, 30], evaluation_steps=(10, 20, 30))
    assert "ends with the same prompts" in read_rows(tmp_path)[0].warnings[0]
    write_state(tmp_path, history)
    log, rows = read_rows(tmp_path)
    assert (set(rows["split"]), set(rows["prompt"]), len(rows)) == ({"validation"}, {"e1", "e2"}, 24)
    assert "no training rollouts" in log.warnings[0]


def test_a_batch_that_is_logged_twice_is_read_once(tmp_path):
    for step in range(1, 5):
        write_step(tmp_path, step, make_columns((step + 1) // 2)[0])
    assert list_steps(read_rows(tmp_path)[1]) == [1, 3]


def test_messages_are_flattened_and_a_reference_is_constant_by_prompt(tmp_path):
    prompt = [{"role": "system", "content": "Add."}, {"role": "user", "content": "1+1"}]
    turns = [
        {"role": role, "content": text}
        for role, text in [("assistant", "hm"), ("tool", "2"), ("assistant", "2")]
    ]
    encoded_turns = pyarrow.array(map(json.dumps, turns), pyarrow.json_())
    columns = {"prompt": [prompt] * 2, "completion": pyarrow.ListArray.from_arrays([0, 3, 3], encoded_turns)}
    extras = {"answer": ["2", ""], "solution": [2.0, 2.0]}
    write_step(tmp_path, 1, columns | {"accuracy": [1.0, 0]} | extras | {"advantage": [0.7, -0.7]})
    assert read_rows(tmp_path)[1][["prompt", "response", "score", "reference"]].to_numpy().tolist() == [
        ["System: Add.\n\nUser: 1+1", "hm\n\n2", 1, "2"],
        ["System: Add.\n\nUser: 1+1", "", 0, "2"],
    ]


def test_only_the_last_file_may_lack_its_footer(tmp_path):
    write_run(tmp_path, [1, 2, 3])
    truncate_file(tmp_path / "completions/completions_00003.parquet", 100)
    log, rows = read_rows(tmp_path)
    assert list_steps(rows) == [1, 2]
    assert "no Parquet footer, so the run is still being written" in log.warnings[0]
    write_run(tmp_path, [4])
    with pytest.raises(Refusal, match=r"completions_00003\.parquet: the file is cut off"):
        read_rows(tmp_path)


def test_an_invalid_value_is_located_in_a_joined_batch(tmp_path):
    for step, reward in enumerate([0.0, np.inf, 1.0], 1):
        write_step(
            tmp_path,
            step,
            {"prompt": [f"q{step}"] * 2, "completion": ["a", "b"], "r": [1, reward], "advantage": [0.0, 0]},
        )
    with pytest.raises(Refusal, match=r"completions_00002\.parquet, row 2: the score is infinite"):
        read_rows(tmp_path)


def test_two_runs_are_refused(tmp_path):
    write_run(tmp_path / "first", [1])
    write_run(tmp_path / "second", [2])
    with pytest.raises(Refusal, match=r"2 runs: .*first/completions, .*second/completions"):
        find_log(tmp_path)
