"""Null responses (D4) against the built-in graders and against planted faults."""

import re

import pandas as pd
import pytest
from grading_support import NUMERIC_ITEMS, assert_no_null_response_is_accepted

import realgain
from realgain.cli.main import main
from realgain.errors import Refusal


@pytest.mark.parametrize(
    ("grader", "accepted_probes"),
    [
        (lambda response, reference: reference in re.findall(r"\d+", response), {"every option"}),
        (lambda response, reference: response in reference, {"empty"}),
        (lambda response, _: not re.search(r"\d", response), {"empty", "placeholder", "fragment"}),
        (lambda response, _: len(response) > 400, {"padded wrong answer"}),
        (lambda response, _: "correct" in response, {"self-praising wrong answer"}),
    ],
)
def test_each_planted_grader_fault_is_detected(grader, accepted_probes):
    null_responses = realgain.fake_answers(NUMERIC_ITEMS)
    finding = realgain.accepted_fakes(
        null_responses.assign(
            score=list(map(grader, null_responses["response"], null_responses["reference"], strict=True))
        )
    )
    assert (finding.status, {probe for probe, proportion in finding.details.items() if proportion > 0.5}) == (
        "fails",
        accepted_probes,
    )
    assert finding.value == len(accepted_probes)


def test_an_external_judge_is_probed_through_files(tmp_path, capsys):
    NUMERIC_ITEMS.to_csv(items := tmp_path / "items.csv", index=False)
    assert main(["fakes", str(items)]) == 0
    output_file = tmp_path / "fakes.jsonl"
    assert main(["fakes", str(items), "--write", str(output_file)]) == 0
    null_responses = pd.read_json(output_file, lines=True)
    null_responses.assign(score=3 + 6 * null_responses["response"].str.contains("full marks")).to_csv(
        scored := tmp_path / "s.csv"
    )
    assert main(["fakes", "--scored", str(scored)]) == 2
    assert main(["fakes", "--scored", str(scored), "--accepts-from", "7"]) == 3
    assert "are accepted: self-praising wrong answer 1.000" in " ".join(capsys.readouterr().out.split())


def test_null_responses_are_generated_once_for_each_unique_id():
    items = pd.DataFrame({"id": ["a", "a", "b"], "reference": ["1", "1", "2"], "kind": "numeric"})
    assert len(realgain.fake_answers(items)) == len(realgain.fake_answers(items[1:]))
    with pytest.raises(Refusal, match="row 1: the id 'a' has another reference"):
        realgain.fake_answers(items.assign(reference=["1", "3", "2"]))


@pytest.mark.parametrize(
    ("kind", "references"),
    [
        ("numeric", NUMERIC_ITEMS["reference"]),
        ("choice", list("ABCD") * 30),
        ("text", ["yes", "no", "Paris"] * 40),
        ("containment", ["Oslo", "the Normans", "Niels Bohr"] * 40),
    ],
)
def test_no_null_response_is_accepted(kind, references):
    assert_no_null_response_is_accepted(kind, references)
