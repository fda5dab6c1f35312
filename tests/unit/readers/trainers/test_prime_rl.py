"""prime-rl's traces."""

from compression import zstd

import numpy as np
import pytest
from rollout_dump_support import list_steps, read_rows, truncate_file, write_json_lines

from realgain.errors import Refusal

TASK = {"type": "Sum", "data": {"prompt": "1+1", "answer": "2"}}


def make_trace(**fields):
    nodes = [
        {"message": {"role": "user", "content": "1+1"}, "sampled": False},
        {"message": {"role": "assistant", "content": "2"}, "sampled": True},
    ]
    rewards = {
        "correct": {"score": 1.0, "weight": 1.0},
        "style": {"score": 0.5, "weight": 0.2},
        "skipped": None,
    }
    return {"task": TASK, "nodes": nodes, "rewards": rewards, "metrics": {"judge": 4}, "ok": True} | fields


def make_episode(*traces, step=1, kind="train"):
    return {
        "env": {"id": "sums"},
        "task": TASK,
        "run": {"work": {"type": kind, "step": step}},
        "traces": traces,
    }


def write_step(directory, step, records, subsets=("all", "effective"), kind="train"):
    for subset in subsets:
        path = directory / f"rollouts/step_{step}/{kind}/{subset}/traces.jsonl"
        write_json_lines(path, records if subset == "all" else records[:1])


def test_rewards_are_weighted_and_failures_unscored(tmp_path):
    judge = make_trace(agent={"trainable": False}, rewards={})
    truncated = make_trace(calls=[{"finish_reason": "length"}])
    write_step(
        tmp_path, 1, [make_episode(truncated, judge), make_episode(make_trace(ok=False)), make_episode()]
    )
    log, rows = read_rows(tmp_path, truth="judge")
    assert rows["score"].tolist() == pytest.approx([1.1, np.nan, np.nan], nan_ok=True)
    assert rows[["prompt", "reference", "task"]].drop_duplicates().to_numpy().tolist() == [
        ["1+1", "2", "sums"]
    ]
    assert rows[["response", "reward/style", "truth"]].iloc[0].tolist() == ["2", 0.5, 4]
    assert rows["truncated"].tolist() == [True, False, False]
    assert log.notes == ["Unscored, after a failure or without a reward: 2 training rollouts."]


def test_a_line_may_be_a_trace_with_plain_rewards(tmp_path):
    write_step(tmp_path, 0, [make_trace(rewards={"a": 1, "b": 0.5}, info={"env_name": "sums"})], kind="eval")
    assert read_rows(tmp_path)[1][["split", "score", "task"]].iloc[0].tolist() == ["validation", 1.5, "sums"]
    assert read_rows(tmp_path, "b")[1]["score"].tolist() == [0.5]


def test_a_step_is_finished_once_it_has_effective_traces(tmp_path):
    episode = make_episode(make_trace())
    write_step(tmp_path, 2, [episode] * 3)
    write_step(tmp_path, 10, [episode] * 2)
    assert list_steps(read_rows(tmp_path)[1]) == [2, 10]
    write_step(tmp_path, 11, [episode] * 3, ["all"])
    log, rows = read_rows(tmp_path)
    assert list_steps(rows) == [2, 10]
    assert "Step 11 is left out" in log.warnings[0]


def test_effective_traces_alone_give_a_warning(tmp_path):
    write_step(tmp_path, 1, [make_episode(make_trace())], ["effective"])
    assert "omit failed" in read_rows(tmp_path)[0].warnings[0]


def test_a_stream_is_sorted_across_compressed_chunks(tmp_path):
    directory = tmp_path / "monitors/file/traces/stream"
    first, last = (
        write_json_lines(
            directory / f"0000{number}.jsonl", [make_episode(make_trace(), step=step) for step in steps]
        )
        for number, steps in enumerate([[2, 1, 2], [1, 3, 3]])
    )
    first.with_suffix(".jsonl.zst").write_bytes(zstd.compress(first.read_bytes()))
    first.unlink()
    truncate_file(last, 20)
    log, rows = read_rows(tmp_path)
    assert rows["step"].tolist() == [1, 1, 2, 2]
    assert len(log.warnings) == 2


def test_a_malformed_trace_is_located(tmp_path):
    write_step(tmp_path, 1, [make_episode(make_trace()), make_episode(make_trace(nodes=3))])
    with pytest.raises(Refusal, match=r"all/traces\.jsonl, line 2: a field is malformed"):
        read_rows(tmp_path)
