"""NeMo-RL's training and validation dumps."""

import pytest
from rollout_dump_support import find_log, list_steps, read_rows, write_json_lines

from realgain.errors import Refusal


def write_training(directory, steps, texts=("q", "a", "Environment: correct"), mask=(0, 1, 0), reward=1.0):
    record = {
        "content": [texts],
        "rewards": [reward],
        "input_lengths": [len(mask)],
        "token_loss_mask": [[*mask, 0]],
    }
    for step in steps:
        write_json_lines(directory / f"train_data_step{step}.jsonl", [record])


def write_validation(directory, step):
    turns = [("user", "q"), ("assistant", "a"), ("environment", "Environment: correct")]
    record = {
        "content": [[{"role": role, "content": text} for role, text in turns]],
        "rewards": [0.5],
        "idx": 0,
    }
    write_json_lines(directory / f"val_data_step{step}.jsonl", [record])


@pytest.mark.parametrize(
    ("texts", "mask", "prompt", "response"),
    [
        (["q", "a", "feedback"], [0, 1, 1, 0], "q", "a"),
        (["system", "q", "a"], [0, 0, 1], "system\n\nq", "a"),
        (["system", "q", "a", "feedback"], [0, 0, 1, 0], "system\n\nq", "a"),
        (["q", "a", ""], [0, 1], "q", "a"),
        (["q", "a", "feedback", "b", "feedback"], [0, 1, 0, 1, 0], "q", "a\n\nb"),
    ],
)
def test_the_loss_mask_separates_prompt_and_response(tmp_path, texts, mask, prompt, response):
    write_training(tmp_path, [1], texts, mask)
    write_validation(tmp_path, 0)
    assert read_rows(tmp_path)[1].to_numpy().tolist() == [
        ["validation", 0, "q", "a", 0.5],
        ["training", 1, prompt, response, 1],
    ]


def test_a_resumed_launch_replaces_the_later_steps(tmp_path):
    write_training(tmp_path / "exp_001", range(1, 7), reward=0)
    write_validation(tmp_path / "exp_001", 0)
    write_training(tmp_path / "exp_002", [3, 4])
    write_validation(tmp_path / "exp_003", 0)
    log, rows = read_rows(tmp_path)
    assert (rows["step"].tolist(), rows["score"].tolist()) == ([0, 1, 2, 3, 4], [0.5, 0, 0, 1, 1])
    assert "exp_002 replaces the earlier launches from step 3" in log.notes[0]


def test_a_launch_from_the_start_replaces_all_steps(tmp_path):
    write_training(tmp_path / "exp_001", range(1, 7), reward=0)
    write_training(tmp_path / "exp_002", [1, 2])
    log, rows = read_rows(tmp_path)
    assert rows["score"].tolist() == [1, 1]
    assert "exp_002 starts again" in log.warnings[0]


def test_training_dumps_without_text_are_left_out(tmp_path):
    write_training(tmp_path, [1], texts=["", ""])
    with pytest.raises(Refusal, match="lack their text"):
        find_log(tmp_path)
    write_validation(tmp_path, 0)
    log, rows = read_rows(tmp_path)
    assert (list_steps(rows), list_steps(rows, "validation")) == ([], [0])
    assert "training rollouts lack their text" in log.warnings[0]


def test_two_runs_are_refused(tmp_path):
    write_training(tmp_path / "first/exp_001", [1])
    write_training(tmp_path / "second/exp_002", [2])
    with pytest.raises(Refusal, match=r"2 runs: .*first, .*second"):
        find_log(tmp_path)
