"""Edge cases of SWE-bench logs."""

import pytest
from harness_log_support import compare_with_itself, write_json

import realgain


def test_swebench_run_report_counts_every_attempted_instance(tmp_path):
    ids = {"resolved_ids": ["a"], "unresolved_ids": ["b"], "error_ids": ["c"], "empty_patch_ids": ["d"]}
    report = ids | {
        "incomplete_ids": ["e"],
        "submitted_ids": [*"abcd", "not in this run"],
        "infra_failure_ids": ["c"],
    }
    write_json(
        tmp_path / "logs/run_evaluation/r/m/a/report.json", {"a": {"patch_exists": True, "resolved": True}}
    )
    write_json(tmp_path / "m.r.json", report)
    assert (compare_with_itself(tmp_path).n_items, compare_with_itself(tmp_path).start) == (5, 0.2)


def test_swebench_leaderboard(tmp_path):
    def make_result(name, published, resolved):
        details = {str(n): {"resolved": n < resolved, "cost": 1} for n in range(10)}
        return {
            "name": name,
            "folder": f"2025_{name}",
            "resolved": published,
            "per_instance_details": details,
        }

    boards = [
        {"name": "Verified", "results": [make_result("a", 30.0, 3), make_result("b", 52.8, 1), {"name": "c"}]}
    ]
    file = write_json(tmp_path / "leaderboards.json", {"leaderboards": boards})
    compared = realgain.compare(f"{file}#a", f"{file}#2025_b")
    assert compared.difference == pytest.approx(-0.2)
    assert compared.warnings == ["b is published at 52.8%, but its instances give 10.00%."]
    with pytest.raises(realgain.Refusal, match="Name one"):
        compare_with_itself(file)
