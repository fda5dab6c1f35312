"""Edge cases of Terminal-Bench logs."""

import pytest
from harness_log_support import compare_with_itself, write_json

import realgain


def test_terminal_bench_counts_each_trial_once(tmp_path):
    outcomes = [("a", True), ("a", None), ("b", False), ("b", False)]
    trials = [
        {"trial_name": f"{task}.{n}", "task_id": task, "is_resolved": is_resolved}
        for n, (task, is_resolved) in enumerate(outcomes)
    ]
    for trial in trials:
        write_json(tmp_path / "run" / trial["task_id"] / trial["trial_name"] / "results.json", trial)
    without_summary = compare_with_itself(tmp_path)
    write_json(tmp_path / "run/results.json", {"results": trials, "n_resolved": 1})
    for result in (without_summary, compare_with_itself(tmp_path)):
        assert (result.n_items, result.coverage[0].answers, result.start) == (2, 4, 0.25)

    write_json(tmp_path / "again/results.json", {"results": trials, "n_resolved": 1})
    for run in ("run", "again"):
        write_json(tmp_path / run / "run_metadata.json", {"agent_name": run})
    with pytest.raises(realgain.Refusal, match="several agents"):
        compare_with_itself(tmp_path)
