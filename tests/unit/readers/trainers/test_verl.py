"""verl's rollout and validation dumps."""

import pytest
from rollout_dump_support import find_log, list_steps, read_rows, truncate_file, write_json_lines

from realgain.errors import Refusal
from realgain.readers.trainers import rollout_batches


def write_step(directory, step, prompts=None, **fields):
    records = [
        {"input": prompt, "output": "4", "gts": "4", "score": float(index % 2), "step": step} | fields
        for index, prompt in enumerate(prompts or [f"q{step}-{index}" for index in range(4)])
    ]
    return write_json_lines(directory / f"{step}.jsonl", records)


def write_steps(directory, steps, prompts=None, **fields):
    return [write_step(directory, step, prompts, **fields) for step in steps]


def test_splits_are_apart_and_steps_in_numeric_order(tmp_path):
    write_steps(tmp_path / "a", [1, 2, 10], uid="u_0_0")
    write_steps(tmp_path / "b", [5, 10], "wxyz", uid="u_0_0", reward=1.0, acc=True, pred=4, style="True")
    log, rows = read_rows(tmp_path)
    assert (list_steps(rows), list_steps(rows, "validation")) == ([1, 2, 10], [5, 10])
    assert sorted(rows) == sorted(
        ["split", "step", "prompt", "response", "score", "reference", "reward/acc", "reward/style"]
    )
    assert rows["score"].tolist() == [0, 1] * 10
    assert rows["prompt"].dtype == rows["response"].dtype == object
    assert len(log.notes) == 2
    assert not log.warnings


@pytest.mark.parametrize(
    ("name", "steps", "prompts", "fields", "split", "reason"),
    [
        ("dump", [0, 5], "ab", {"reward": 1}, "validation", "step 0"),
        ("dump", [5, 10], "ab", {"reward": 1}, "validation", "same prompts"),
        ("dump", [1, 2], None, {"reward": 1}, "training", "different prompts"),
        ("val_dump", [5], "ab", {"reward": 1}, "validation", "name says so"),
        ("validation", [5, 10], "ab", {}, "validation", "same prompts"),
        ("test_run", [1, 2], None, {}, "training", "different prompts"),
        ("interval", [1, 2], "ab", {}, "training", "lack the field 'reward'"),
    ],
)
def test_the_split_is_inferred_and_explained(tmp_path, name, steps, prompts, fields, split, reason):
    write_steps(tmp_path / name, steps, prompts, **fields)
    log, rows = read_rows(tmp_path)
    assert set(rows["split"]) == {split}
    assert reason in log.notes[0]


def test_a_directory_shared_by_both_dumps_is_split_by_file(tmp_path):
    write_steps(tmp_path, [1, 3])
    write_steps(tmp_path, [0, 2], "ab", reward=1)
    log, rows = read_rows(tmp_path)
    assert (list_steps(rows), list_steps(rows, "validation")) == ([1, 3], [0, 2])
    assert "overwrote" in log.warnings[0]


def test_an_episode_has_its_first_prompt_and_last_output(tmp_path):
    turns = [("u_0_0", "q", "a", 0), ("u_0_1", "q a", "b", 1), ("u_1_0", "q", "c", 0)]
    keys = ("uid", "input", "output", "score")
    write_json_lines(tmp_path / "1.jsonl", [dict(zip(keys, turn, strict=True), step=1) for turn in turns])
    log, rows = read_rows(tmp_path)
    assert rows[["prompt", "response", "score"]].to_numpy().tolist() == [["q", "b", 1], ["q", "c", 0]]
    assert rows.index.tolist() == [2, 3]
    assert "several outputs" in log.notes[-1]


@pytest.mark.parametrize(
    ("gts", "expected"),
    [
        ("[1, 2]", "[1, 2]"),
        ('["Oslo", "Christiania"]', ["Oslo", "Christiania"]),
        ({"target": ["Oslo"]}, ["Oslo"]),
        ('{"ground_truth": "7", "style": "rule"}', "7"),
        ({"target": 24, "numbers": [4, 6]}, '{"numbers": [4, 6], "target": 24}'),
        (12.0, "12"),
        ('"a" or "b"', '"a" or "b"'),
    ],
)
def test_references_are_decoded(tmp_path, gts, expected):
    write_step(tmp_path, 1, gts=gts)
    assert read_rows(tmp_path)[1]["reference"].iloc[0] == expected


def test_null_references_give_no_column(tmp_path):
    write_step(tmp_path, 1, gts=None)
    assert "reference" not in read_rows(tmp_path)[1]


def test_options_pick_the_score_and_the_truth(tmp_path):
    write_steps(tmp_path / "rollouts", [1, 2])
    write_steps(tmp_path / "val", [0, 2], "ab", reward=1, acc=0.25, judge=3)
    log, rows = read_rows(tmp_path, "reward/acc", truth="judge")
    assert rows[["split", "score", "truth"]].drop_duplicates().to_numpy().tolist() == [
        ["validation", 0.25, 3]
    ]
    assert "The training rollouts have no 'acc'" in log.notes[-1]
    with pytest.raises(Refusal, match="no field 'jugde'; did you mean 'judge'"):
        find_log(tmp_path, truth="jugde")


@pytest.mark.parametrize(
    ("cut_line_count", "extra_byte_count", "cause"),
    [(0, 9, "middle of a line"), (1, 0, "3 of the usual 4"), (4, 0, "is empty")],
)
def test_an_unfinished_last_step_is_left_out(tmp_path, cut_line_count, extra_byte_count, cause):
    last_file = write_steps(tmp_path, [1, 2, 10])[-1]
    truncate_file(last_file, cut_line_count * last_file.stat().st_size // 4 + extra_byte_count)
    log, rows = read_rows(tmp_path)
    assert list_steps(rows) == [1, 2]
    assert cause in log.warnings[0]
    assert "still being written" in log.warnings[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"input": "q", "outp', "2.jsonl, line 5: not valid JSON"),
        ('{"input": "q", "score": 1}', "2.jsonl, line 5: the field 'output' is missing"),
        (
            '{"input": "q", "output": "", "score": "high"}',
            "2.jsonl, line 5: the score 'high' is not a number",
        ),
        (
            '{"input": "q", "output": "", "score": [1, 2]}',
            "2.jsonl, line 5: the score '.1, 2.' is not a number",
        ),
        ('{"input": "q", "output": "", "score": Infinity}', "2.jsonl, line 5: the score is infinite"),
        ("[]", "2.jsonl, line 5: expected a JSON object"),
    ],
)
def test_damage_before_the_last_file_is_located(tmp_path, line, message):
    file = write_steps(tmp_path, [1, 2, 3])[1]
    file.write_text(file.read_text() + line)
    with pytest.raises(Refusal, match=message):
        read_rows(tmp_path)


@pytest.mark.parametrize("fields", [{}, {"reward": 1, "uid": "u"}])
def test_two_runs_are_refused(tmp_path, fields):
    write_steps(tmp_path / "first/dump", [1, 2])
    write_steps(tmp_path / "second/dump", [1, 2], **fields)
    with pytest.raises(Refusal, match=r"2 runs: .*first/dump, .*second/dump"):
        find_log(tmp_path)


def test_one_run_may_be_below_a_directory_for_each_split(tmp_path):
    write_steps(tmp_path / "rollouts/qwen", [1, 2])
    write_steps(tmp_path / "validation/qwen", [0], reward=1)
    assert read_rows(tmp_path)[1]["split"].value_counts().to_dict() == {"training": 8, "validation": 4}


def test_a_large_file_gives_several_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(rollout_batches, "MAX_BATCH_CHARACTERS", 10)
    file = write_step(tmp_path, 1)
    batches = list(find_log(file).batches)
    assert [batch.index.tolist() for batch in batches] == [[1, 2], [3, 4]]
    assert {(batch.attrs["source"], batch.index.name) for batch in batches} == {(str(file), "line")}


def test_a_numbered_table_with_items_is_not_claimed(tmp_path):
    write_steps(tmp_path, [1, 2], question_id=7)
    assert find_log(tmp_path) is None
    assert find_log(tmp_path, item="").format == "verl"
