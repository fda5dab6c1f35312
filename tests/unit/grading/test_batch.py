"""Dispatch to the registered graders, including another package's."""

import pandas as pd
import pytest
from support import run_command

import realgain
from realgain.grading.interface import Grade
from realgain.registry import GRADERS
from realgain.transforms.grading import grade_table

PLUGIN = """
from realgain import Refusal
from realgain.grading.interface import Grade

def grade_sets(answers, timeout_seconds):
    for answer in answers:
        if "," not in answer.references[0]:
            raise Refusal("expected a comma-separated reference")
        is_equal = set(answer.response.split(",")) == set(answer.references[0].split(","))
        yield Grade("correct" if is_equal else "incorrect", answer.response, "in the whole response")
"""
ROWS = pd.DataFrame(
    {
        "version": ["start", "start", "end", "end"],
        "item": ["p", "q"] * 2,
        "response": ["b,a", "a", "a,b", "c,a"],
        "reference": ["a,b", "a,c"] * 2,
        "score": [0, 0, 1, 0],
    }
)


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Put a distribution that registers the grader `item-set` on the import path."""
    (tmp_path / "set_grader.py").write_text(PLUGIN)
    (metadata := tmp_path / "set_grader-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: set-grader\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[realgain.graders]\nitem-set = set_grader:grade_sets\n")
    monkeypatch.syspath_prepend(tmp_path)
    vars(GRADERS).pop("plugins", None)
    yield
    vars(GRADERS).pop("plugins", None)


@pytest.mark.parametrize("kind", ["item-set", "Item Set"])
def test_a_plugin_works_in_the_grade_command(plugin, tmp_path, capsys, kind):
    ROWS.to_csv(file := tmp_path / "answers.csv", index=False)
    status, result = run_command(capsys, "grade", file, "--kind", kind)
    assert status == 0
    assert [row["outcome"] for row in result["outcomes"]] == ["correct", "incorrect", "correct", "correct"]


def test_a_plugin_works_in_regrading(plugin):
    result = realgain.compare(ROWS, regrade="item-set")
    assert (result.start, result.end, result.regrade.kind) == (0.5, 1, "item-set")


def test_a_plugin_works_in_the_grade_step(plugin):
    assert list(grade_table(ROWS, "item-set")["score"]) == [1, 0, 1, 1]


def test_a_plugin_gets_null_responses_as_text(plugin):
    null_responses = realgain.fake_answers(ROWS[:2].filter(["reference"]), kind="item-set")
    assert "The answer is a,b or a,c or something else." in set(null_responses["response"])
    assert realgain.grade(null_responses)["score"].sum() == 0


def test_mixed_kinds_keep_their_order_and_an_error_names_its_row(plugin):
    rows = pd.DataFrame(
        {
            "kind": ["item-set", "numeric"] * 2,
            "response": ["a", "1", "b,a", "2"],
            "reference": ["a,b", "1"] * 2,
        }
    )
    assert list(realgain.grade(rows)["score"]) == [0, 1, 1, 0]
    rows.loc[2, "reference"] = "a"
    with pytest.raises(realgain.Refusal, match="row 2: expected a comma-separated reference"):
        realgain.grade(rows)


def test_a_misspelt_kind_suggests_the_plugin(plugin):
    with pytest.raises(realgain.Refusal, match="did you mean 'item-set'"):
        realgain.grade(ROWS, kind="item-sett")


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (None, "an iterable of Grade, got NoneType"),
        ([True] * 4, "row 0: .* must return a Grade .* got True"),
        ([Grade("correct"), Grade("right")], "row 1: .* got Grade.outcome='right'"),
        ([Grade("correct")] * 3, "expected 4, got 3"),
        ([Grade("correct")] * 5, "expected 4, got 5"),
    ],
)
def test_invalid_grader_output_is_rejected(monkeypatch, output, message):
    monkeypatch.setattr("realgain.grading.text.grade_text_answers", lambda *_: output)
    with pytest.raises(realgain.Refusal, match=message):
        realgain.grade(ROWS, kind="text")
