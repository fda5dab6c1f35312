"""Edge cases of Harbor jobs."""

from harness_log_support import compare_with_itself, write_json

API_ERROR = {"exception_info": {"exception_type": "ApiRateLimitError"}}


def write_job(directory, *trials):
    for number, (rewards, fields) in enumerate(trials):
        trial = {
            "task_name": f"t{number}",
            "trial_name": f"t{number}__x",
            "verifier_result": {"rewards": rewards},
        }
        write_json(directory / trial["trial_name"] / "result.json", trial | fields)
    return directory


def test_an_invalid_reward_counts_as_zero(tmp_path):
    valid, invalid = {"reward_valid": True}, {"reward_valid": False}
    failed_trials = [
        ({"reward": 1}, invalid | API_ERROR),
        ({"reward": 1}, invalid | {"step_results": [API_ERROR]}),
    ]
    result = compare_with_itself(
        write_job(tmp_path / "a", ({"reward": 1}, valid), ({"reward": 0}, valid), *failed_trials)
    )
    assert (result.n_items, result.start) == (4, 0.25)
    assert "2 (exceptions: ApiRateLimitError)" in result.notes[-1]
    assert compare_with_itself(write_job(tmp_path / "b", *failed_trials)).start == 0


def test_a_missing_reward_name_counts_as_zero(tmp_path):
    result = compare_with_itself(write_job(tmp_path, ({"a": 1}, {}), ({"b": 1}, {})), metric="a")
    assert (result.n_items, result.start) == (2, 0.5)


def test_an_older_job_keeps_its_rewards_with_a_warning(tmp_path):
    result = compare_with_itself(write_job(tmp_path, ({"reward": 1}, API_ERROR), ({"reward": 0}, {})))
    assert result.start == 0.5
    assert "ApiRateLimitError keep their reward" in result.warnings[0]
