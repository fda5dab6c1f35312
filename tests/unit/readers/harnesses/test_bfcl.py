"""Edge cases of BFCL's score files."""

import json

import pytest
from harness_log_support import compare_with_itself

import realgain


def write_scores(path, total_count, failed_ids, category="live_simple", lines=slice(None)):
    correct_count = total_count - len(failed_ids)
    records = [
        {"accuracy": correct_count / total_count, "correct_count": correct_count, "total_count": total_count}
    ]
    records += [
        {"id": id_, "model_name": "m", "test_category": category, "valid": False} for id_ in failed_ids
    ]
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(map(json.dumps, records[lines])))
    return path


def test_passes_are_paired_across_both_kinds_of_id(tmp_path):
    start = write_scores(tmp_path / "a_score.json", 5, [1, 3, 4])
    end = write_scores(tmp_path / "b_score.json", 5, ["live_simple_0-0-0", "live_simple_4-2-1"])
    result = realgain.compare(start, end)
    assert (result.start, result.end, result.gained, result.lost) == pytest.approx((0.4, 0.6, 2, 1))
    assert realgain.compare(start, write_scores(tmp_path / "perfect.json", 5, [])).gained == 3
    with pytest.raises(realgain.Refusal, match="other tests at the end"):
        realgain.compare(start, write_scores(tmp_path / "c_score.json", 6, [1]))


def test_each_category_is_a_task(tmp_path):
    write_scores(
        tmp_path / "a/BFCL_v3_live_relevance_score.json", 8, ["x_3-3-0", "x_3-3-0"], "live_relevance"
    )
    write_scores(tmp_path / "b/BFCL_v3_java_score.json", 2, [])
    tasks = compare_with_itself(tmp_path).tasks
    assert [(task.task, task.start) for task in tasks] == [("live_relevance", 0.75), ("java", 1)]


@pytest.mark.parametrize(
    ("failed_ids", "lines", "message"),
    [
        ([1, 2], slice(1, None), "the summary line with total_count is missing"),
        ([1, 2], slice(2), "implies 2 failures, but 1 are listed"),
        (["simple_70"], slice(None), "no --partial-eval"),
    ],
)
def test_unknown_passes_are_rejected(tmp_path, failed_ids, lines, message):
    with pytest.raises(realgain.Refusal, match=message):
        compare_with_itself(write_scores(tmp_path / "a_score.json", 5, failed_ids, lines=lines))
