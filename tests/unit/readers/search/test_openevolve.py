"""OpenEvolve's checkpoints and trace."""

import json
import shutil

import pytest
from search_support import format_trace_line, get_measures, get_values, make_program, write_checkpoint
from support import write_files

import realgain
from realgain.errors import Refusal

INITIAL = make_program("p0", 0, 0.5)


def test_checkpoints_are_merged_in_numeric_order_and_pruned_attempts_counted(tmp_path):
    output_directory, best = tmp_path / "run", make_program("p3", 3, 0.7)
    write_checkpoint(output_directory, 5, [INITIAL, make_program("p1", 1, 0.4), best])
    last = write_checkpoint(output_directory, 10, [best, make_program("p9", 9, 0.7)], best_program_id="p9")
    measures = get_measures(realgain.audit(output_directory))
    assert measures["attempts"].details == {"kept": 2, "discarded": 1, "unrecorded": 7}
    assert measures["best"].details == {"id": "p9", "attempt": 9, "ties": 1}
    archive = shutil.make_archive(tmp_path / "checkpoint", "gztar", last.parent, last.name)
    for path in (last, archive):
        assert get_values(realgain.audit(path), "attempts", "initial", "best") == [10, 0.5, 0.7]


def test_copies_are_neither_attempts_nor_repeats(tmp_path):
    child = make_program("p2", 2, 0.6)
    migrant = child | {"id": "m", "iteration_found": 0, "metadata": child["metadata"] | {"migrant": True}}
    island_seed = child | {"id": "c", "parent_id": "p2", "iteration_found": 3, "metadata": {"island": 1}}
    write_checkpoint(tmp_path, 3, [INITIAL, child, migrant, island_seed])
    measures = get_measures(realgain.audit(tmp_path))
    assert measures["attempts"].details == {"kept": 1, "unrecorded": 2}
    assert (measures["noise"].value, measures["best"].details["ties"]) == (None, 0)


def test_the_same_code_evaluated_again_gives_the_noise(tmp_path):
    repeats = [
        make_program(f"p{index}", index, score, code="x") for index, score in enumerate((0.6, 0.8, 0.7), 1)
    ]
    write_checkpoint(tmp_path, 3, [INITIAL, *repeats])
    assert get_values(realgain.audit(tmp_path), "noise") == pytest.approx([0.1])


@pytest.mark.parametrize(
    "metrics",
    [
        {"error": 0.0},
        {"error": 0.0, "timeout": True},
        {"combined_score": 0.0, "error": "SyntaxError"},
        {"combined_score": float("-inf")},
        {"stage1_passed": 1.0},
    ],
)
def test_a_failed_evaluation_never_beats_negative_scores(tmp_path, metrics):
    programs = [make_program("p0", 0, -5), make_program("p1", 1, metrics), make_program("p2", 2, -3)]
    card = realgain.audit(write_checkpoint(tmp_path, 2, programs, best_program_id="p1"))
    assert get_measures(card)["attempts"].details == {"kept": 1, "failed": 1}
    assert get_values(card, "best") == [-3]
    assert "names program p1 as its best" in card.warnings[0]


def test_fitness_is_the_mean_without_features_and_flags(tmp_path):
    programs = [
        make_program("p0", 0, {"a": 0.2, "error": 0.4, "size": 90, "ok": True}),
        make_program("p1", 1, {"a": 0.9, "error": 0.1, "size": 10, "ok": True}),
    ]
    write_checkpoint(tmp_path, 1, programs, feature_stats={"size": {}})
    assert get_values(realgain.audit(tmp_path), "initial", "best") == pytest.approx([0.3, 0.5])
    assert get_values(realgain.audit(tmp_path, metric="size", lower_is_better=True), "gain") == [-80]
    with pytest.raises(Refusal, match="did you mean 'size'"):
        realgain.audit(tmp_path, metric="sise")


def test_a_lost_initial_score_is_reported_and_rules_no_gain_out(tmp_path):
    scores = enumerate((0.7, 0.701, 0.7005, 0.7002), 5)
    programs = [make_program(f"p{index}", index, score, generation=3, code="x") for index, score in scores]
    card = realgain.audit(write_checkpoint(tmp_path, 8, programs), min_effect=0.1)
    assert card.verdict == "inconclusive"
    assert "counted from the first that has one, at attempt 5" in card.headline
    assert get_values(card, "attempts", "initial") == [8, 0.7]


def test_the_final_best_program_counts_if_it_is_newer_than_the_last_checkpoint(tmp_path):
    write_checkpoint(tmp_path, 2, [INITIAL], best_program_id="p0")
    best = {"id": "p3", "iteration": 3, "parent_id": "p0", "metrics": {"combined_score": 0.9}}
    write_files(tmp_path, {"best/best_program_info.json": json.dumps(best)})
    card = realgain.audit(tmp_path)
    assert (get_values(card, "attempts", "best"), card.warnings) == ([3, 0.9], [])


def test_only_the_last_checkpoint_may_be_incomplete(tmp_path):
    first = write_checkpoint(tmp_path, 1, [INITIAL, make_program("p1", 1, 0.6)])
    last = write_checkpoint(tmp_path, 3, [INITIAL, make_program("p2", 2, 0.8)])
    (last / "metadata.json").unlink()
    (last / "programs/p3.json").write_text('{"id": "p3", "co')
    card = realgain.audit(tmp_path)
    assert get_values(card, "attempts", "best") == [2, 0.8]
    assert "checkpoint_3 is incomplete" in card.warnings[0]
    (first / "programs/p1.json").write_text("{")
    with pytest.raises(Refusal, match=r"p1\.json, line 1: not valid JSON"):
        realgain.audit(tmp_path)


def test_a_trace_with_a_partial_line_adds_the_pruned_attempts(tmp_path):
    trace = tmp_path / "evolution_trace.jsonl"
    trace.write_text(format_trace_line(1, 0.4) + format_trace_line(2, 0.6) + format_trace_line(3, 0.9)[:50])
    card = realgain.audit(trace)
    assert get_values(card, "attempts", "initial", "best") == [2, 0.5, 0.6]
    assert "line 3 is incomplete" in card.warnings[0]
    write_checkpoint(tmp_path, 2, [INITIAL, make_program("p2", 2, 0.6)])
    assert get_measures(realgain.audit(tmp_path))["attempts"].details == {"kept": 1, "discarded": 1}


def test_runs_that_share_an_output_directory_or_a_trace_are_refused(tmp_path):
    write_checkpoint(tmp_path, 5, [INITIAL])
    last = write_checkpoint(tmp_path, 8, [INITIAL, make_program("q0", 0, 0.3)], islands=[["q0"]])
    with pytest.raises(Refusal, match=r"mixes 2 runs.*p0 in .*checkpoint_5, q0 in .*checkpoint_8"):
        realgain.audit(tmp_path)
    card = realgain.audit(last)
    assert (get_values(card, "initial"), "several runs" in card.warnings[0]) == ([0.3], True)
    (trace := tmp_path / "trace.jsonl").write_text(
        format_trace_line(1, 0.4) + format_trace_line(1, 0.6, child_id="q1")
    )
    with pytest.raises(Refusal, match=r"mixes 2 runs.*line 1.*line 2"):
        realgain.audit(trace)


@pytest.mark.parametrize("fields", [{"metrics": [1]}, {"iteration_found": "3"}, {"metadata": 7}])
def test_a_field_of_the_wrong_type_is_refused(tmp_path, fields):
    write_checkpoint(tmp_path, 1, [INITIAL, make_program("p1", 1, 0.6, **fields)])
    with pytest.raises(Refusal, match=r"p1\.json: not in OpenEvolve's format"):
        realgain.audit(tmp_path)
