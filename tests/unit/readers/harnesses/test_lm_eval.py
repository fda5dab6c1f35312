"""Edge cases of lm-evaluation-harness logs."""

import json

import pytest
from harness_log_support import compare_with_itself, write_json

import realgain


def make_lm_eval_rows(scores, questions=None, **fields):
    return [
        {"doc_id": n, "doc_hash": str(question), "filter": "none", "metrics": ["acc"], "acc": score}
        | {"filtered_resps": [["-0.81", "False"]]}
        | fields
        for n, (score, question) in enumerate(zip(scores, questions or range(len(scores)), strict=True))
    ]


def test_lm_eval_ids_restart_in_each_task(tmp_path):
    write_json(
        tmp_path / "org__model/samples_mmlu_high_school_2025-09-09T13-31-53.431753.jsonl",
        make_lm_eval_rows([1, 1, 1, 0]),
    )
    write_json(
        tmp_path / "org__model/samples_mmlu_law_2025-09-09T13-31-53.431753.jsonl.gz",
        make_lm_eval_rows([0, 1]),
    )
    result = compare_with_itself(tmp_path)
    assert [(task.task, task.start) for task in result.tasks] == [
        ("mmlu_high_school", 0.75),
        ("mmlu_law", 0.5),
    ]
    assert (result.n_items, result.start) == (6, 0.625)


def test_lm_eval_ids_that_hold_other_questions(tmp_path):
    start = write_json(tmp_path / "a/samples_t.jsonl", make_lm_eval_rows([1, 0, 0], "xyz"))
    shuffled = write_json(tmp_path / "b/samples_t.jsonl", make_lm_eval_rows([0, 0, 1], "zyx"))
    other = write_json(tmp_path / "c/samples_t.jsonl", make_lm_eval_rows([0, 0, 1], "uvw"))
    result = realgain.compare(start, shuffled)
    assert (result.n_items, result.gained, "paired by their content" in result.warnings[0]) == (3, 0, True)
    with pytest.raises(realgain.Refusal, match="3 of 3 ids hold another question"):
        realgain.compare(start, other)
    assert realgain.compare(start, other, pair_by_id=True).gained == 1


def test_lm_eval_early_logs_and_list_metrics(tmp_path):
    rows = [
        {
            "doc_id": n,
            "filtered_resps": ["x"],
            "exact": score,
            "inst": [True, False],
            "bleu": ["a", "b"],
            "undefined": float("nan"),
        }
        for score in (0, 1)
        for n in range(3)
    ]
    result = compare_with_itself(write_json(tmp_path / "samples_t.jsonl", rows))
    actual = {metric_result.metric: metric_result.start for metric_result in (result, *result.other_metrics)}
    assert actual == {"exact,none": 0, "inst,none": 0.5, "exact,filter-2": 1, "inst,filter-2": 0.5}
    assert any("bleu,none is no mean" in note for note in result.notes)


def test_lm_eval_results_file_gives_direction_and_a_cross_check(tmp_path):
    write_json(tmp_path / "samples_t_2025-01-01T00-00-00.jsonl", make_lm_eval_rows([0.2, 0.4]))
    summary = {"results": {"t": {"acc,none": 0.9}}, "higher_is_better": {"t": {"acc": False}}}
    write_json(tmp_path / "results_2025-01-01T00-00-00.json", summary)
    result = compare_with_itself(tmp_path)
    assert result.lower_is_better
    assert "the harness reports 0.9; its items average 0.3" in result.notes[-1]


@pytest.mark.parametrize(
    ("target", "doc", "response", "score"),
    [
        (["Oslo", "Christiania"], {}, "Christiania", 1),
        (["St John's", "x"], {}, "St John's", 1),
        (["Oslo", "Christiania"], {}, "Bergen", 0),
        ([1969, 69], {"answer": {"aliases": [1969, 69]}}, "69", 1),
        ("[1, 2]", {}, "2", 0),
        ("['x', 'y']", {"output": "['x', 'y']"}, "y", 0),
    ],
)
def test_lm_eval_alias_lists_are_regraded_as_lists(tmp_path, target, doc, response, score):
    rows = make_lm_eval_rows([1], target=str(target), doc=doc, resps=[[response]])
    assert compare_with_itself(write_json(tmp_path / "samples_t.jsonl", rows), regrade="text").start == score


def test_lm_eval_embedded_samples(tmp_path):
    samples = {"a": make_lm_eval_rows([1, 0]), "b": make_lm_eval_rows([1])}
    write_json(tmp_path / "run/out.json", {"results": {}, "n-shot": {}, "samples": samples})
    for path in (tmp_path / "run", write_json(tmp_path / "rows.json", samples)):
        assert [(task.task, task.start) for task in compare_with_itself(path).tasks] == [("a", 0.5), ("b", 1)]


@pytest.mark.parametrize("results_name", ["results.json", "x.jsonl"])
def test_lm_eval_early_directories(tmp_path, results_name):
    rows = [{"doc_id": n, "filtered_resps": ["x"], "em": score} for score in (0, 1) for n in range(2)]
    for task in ("qa", "my_qa"):
        (tmp_path / f"pretrained__org__m-1.5b_{task}.jsonl").write_text(json.dumps(rows, indent=2))
    with pytest.raises(realgain.Refusal, match="no results file beside it"):
        compare_with_itself(tmp_path)

    means = {"em,strict": 0, "em,loose": 1}
    results = {"results": {"qa": means, "my_qa": means}, "n-shot": {}}
    results["config"] = {"model_args": "pretrained=org/m-1.5b"}
    (tmp_path / results_name).write_text(json.dumps(results, indent=2))
    result = compare_with_itself(tmp_path, metric="loose")
    assert [(task.task, task.start) for task in result.tasks] == [("my_qa", 1), ("qa", 1)]

    (tmp_path / "pretrained__org__m-1.5b_tuned_qa.jsonl").write_text(json.dumps(rows))
    with pytest.raises(realgain.Refusal, match="both hold the task 'qa'"):
        compare_with_itself(tmp_path)


def test_lm_eval_named_results_files_select_their_own_samples(tmp_path):
    summary = {"results": {}, "n-shot": {}, "higher_is_better": {"t": {"acc": False}}}
    paths = []
    for name, time, score in (
        ("base", "2025-01-01T00-00-00.1", 0.5),
        ("tuned", "2025-01-02T00-00-00.1", 0.25),
    ):
        write_json(tmp_path / f"samples_t_{time}.jsonl", make_lm_eval_rows([score]))
        paths.append(write_json(tmp_path / f"{name}_{time}.json", summary))
    result = realgain.compare(*paths)
    assert (result.start, result.end, result.lower_is_better) == (0.5, 0.25, True)
    with pytest.raises(realgain.Refusal, match="holds only totals"):
        compare_with_itself(write_json(tmp_path / "other_2025-01-03T00-00-00.1.json", summary))
