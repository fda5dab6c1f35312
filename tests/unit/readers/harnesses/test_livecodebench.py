"""Edge cases of LiveCodeBench's results."""

import pytest
from harness_log_support import compare_with_itself, write_json

import realgain


def test_each_graded_program_is_a_sample(tmp_path):
    rows = [
        {"question_id": "a", "graded_list": [True, False]},
        {"question_id": "b", "graded_list": [False] * 2},
    ]
    file = write_json(tmp_path / "eval_all.json", rows)
    assert (compare_with_itself(file).start, compare_with_itself(file, pass_at=2).start) == (0.25, 0.5)
    with pytest.raises(realgain.Refusal, match=r"Give the \*_eval_all.json"):
        compare_with_itself(write_json(tmp_path / "eval.json", [{"pass@1": 0.25, "detail": {}}, {}]))


@pytest.mark.parametrize("fields", [{"test_id": 0}, {"id": 0, "numsteps": 9}])
def test_the_inputs_of_one_question_form_a_cluster(tmp_path, fields):
    key = next(iter(fields))
    rows = [fields | {key: n, "question_id": n // 3, "graded_list": [n == 0]} for n in range(4)]
    result = compare_with_itself(write_json(tmp_path / "eval_all.json", rows))
    assert (result.n_items, result.n_clusters, result.start) == (4, 2, 0.25)
