"""Edge cases of EvalPlus logs."""

import pytest
from harness_log_support import compare_with_itself, write_json

import realgain


def test_evalplus_samples_base_only_runs_and_other_tests(tmp_path):
    def write_log(name, plus, tests="h"):
        samples = [{"base_status": status, "plus_status": plus} for status in ("pass", "timeout")]
        return write_json(tmp_path / name / "eval_results.json", {"hash": tests, "eval": {"Mbpp/2": samples}})

    full, base_only = write_log("a", "pass"), write_log("b", None)
    assert (
        compare_with_itself(full).metric,
        compare_with_itself(full).start,
        compare_with_itself(full, pass_at=2).start,
    ) == ("plus", 0.5, 1)
    result = realgain.compare(full, base_only.parent)
    assert (result.metric, result.other_metrics, result.coverage[0].timed_out) == ("base", [], 1)
    with pytest.raises(realgain.Refusal, match="other tests"):
        realgain.compare(full, write_log("c", "pass", tests="another"))
