"""An entry draws the same conclusion from two harness logs as `compare` does."""

import json

import pandas as pd
import pytest
from support import edit_entry, write_files

import realgain
from realgain.diagnostics.thresholds import Thresholds
from realgain.measures import gain
from realgain.measures.diagnostics import compute_inflation, compute_pairwise_accuracy
from realgain.measures.selection_bias import compute_best_gain
from realgain.transforms.reading import read_scores

ITEM_COUNT = 40
VERSIONS = ("start", "end")


def write_log(directory, metric, scores, questions=range(ITEM_COUNT)):
    rows = (
        {"doc_id": index, "doc_hash": f"hash-{question}", "filter": "none", "metrics": [metric]}
        | {metric: score, "filtered_resps": [""]}
        for index, (score, question) in enumerate(zip(scores, questions, strict=True))
    )
    return write_files(directory, {"samples_task.jsonl": "".join(json.dumps(row) + "\n" for row in rows)})


def write_project(project):
    read = {"kind": "python", "function": "read_scores"}
    return project.write_entry(
        "demo",
        claims={"better": {"text": "It got better.", "check": "gain"}},
        files={f"{version}-log": version for version in VERSIONS},
        steps={
            version: read | {"needs": {"results": f"{version}-log"}, "with": {"version": version}}
            for version in VERSIONS
        },
        measures={"gain": {"title": "Gain", "function": "gain", "needs": {"scores": list(VERSIONS)}}},
    )


def read_logs(directory):
    return pd.concat([read_scores(directory / version, version) for version in VERSIONS], ignore_index=True)


def write_error_rates(directory, change):
    rates = [0.3 + index / 200 for index in range(ITEM_COUNT)]
    write_log(directory / "start", "wer", rates)
    write_log(directory / "end", "wer", [rate + change + index % 3 / 100 for index, rate in enumerate(rates)])


@pytest.mark.parametrize(
    ("change", "conclusion", "verdict"), [(0.2, "worse", "not reproduced"), (-0.2, "better", "holds")]
)
def test_an_error_rate_is_better_when_lower(project, change, conclusion, verdict):
    write_error_rates(entry := write_project(project), change)
    comparison = realgain.compare(entry / "start", entry / "end")
    assert f"significantly {conclusion}" in comparison.conclusion
    project.run("demo")
    card = project.read_card("demo")
    assert (card["verdict"], card["measures"]["gain"]["ci"]) == (verdict, pytest.approx(comparison.ci))


def test_selection_and_diagnostics_follow_the_direction(tmp_path):
    write_error_rates(tmp_path, -0.2)
    errors = read_logs(tmp_path)
    accuracy = errors[["version", "task", "item"]].assign(score=-errors["score"])
    assert compute_best_gain(errors).value == pytest.approx(-compute_best_gain(accuracy).value)
    for scores, truth in ((errors, accuracy), (accuracy, errors)):
        assert compute_pairwise_accuracy(scores, Thresholds(), truth).value == 1
        assert compute_inflation(scores, Thresholds(), truth).value == pytest.approx(0, abs=1e-9)


def test_logs_of_different_questions_are_refused_unless_paired_by_id(project):
    entry = write_project(project)
    write_log(entry / "start", "acc", [0] * ITEM_COUNT)
    write_log(entry / "end", "acc", [1] * ITEM_COUNT, range(ITEM_COUNT, 2 * ITEM_COUNT))
    with pytest.raises(realgain.Refusal) as refusal:
        realgain.compare(entry / "start", entry / "end")
    cause, _, advice = str(refusal.value).partition(", pass ")
    assert advice.startswith("`pair_by_id=True`")
    assert project.run_expecting_error("demo").startswith(f"the measure 'gain': {cause}")

    with edit_entry(entry) as fields:
        fields["steps"]["end"]["with"]["pair_by_id"] = True
    project.run("demo")
    assert project.read_card("demo")["measures"]["gain"]["value"] == pytest.approx(1)


def test_shuffled_questions_are_paired_by_content_with_a_warning(tmp_path):
    scores = [int(index < 10) for index in range(ITEM_COUNT)]
    write_log(tmp_path / "start", "acc", scores)
    write_log(tmp_path / "end", "acc", scores[::-1], range(ITEM_COUNT)[::-1])
    finding = gain.compute_gain(read_logs(tmp_path))
    assert (finding.details["gained"], finding.details["lost"]) == (0, 0)
    assert finding.notes[:1] == realgain.compare(tmp_path / "start", tmp_path / "end").warnings


def test_a_readers_warning_reaches_the_finding_without_its_directory(tmp_path):
    time = "2025-09-09T13-31-53.431753"
    for version in VERSIONS:
        log = write_log(tmp_path / version, "acc", [0, 1] * (ITEM_COUNT // 2))
        (log / "samples_task.jsonl").rename(log / f"samples_task_{time}.jsonl")
        write_files(log, {f"results_{time}.json": json.dumps({"n-samples": {"task": {"effective": 100}}})})
    note = gain.compute_gain(read_logs(tmp_path)).notes[0]
    assert note.startswith(f"start/samples_task_{time}.jsonl holds 40 of the run's 100 items")
