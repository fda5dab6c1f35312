"""Answer extraction on labelled cases and on random text."""

import json

import pandas as pd
import pytest
from grading_support import (
    CASES,
    SUBPROCESS_KINDS,
    assert_random_responses_are_graded,
    generate_random_responses,
    list_disagreements,
    load_cases,
)

import realgain
from realgain.cli.main import main
from realgain.grading import code_extraction
from realgain.registry import GRADERS

IN_PROCESS_KINDS = [kind for kind in GRADERS.built_in if kind not in SUBPROCESS_KINDS]


@pytest.mark.parametrize("kind", [kind for kind in CASES if kind not in SUBPROCESS_KINDS])
def test_cases(kind):
    assert list_disagreements(load_cases(kind), kind=kind) == []


@pytest.mark.parametrize("kind", IN_PROCESS_KINDS)
def test_any_text_gets_a_grade(kind):
    assert_random_responses_are_graded(kind, 1500)


def test_program_extraction_accepts_any_text():
    for response in generate_random_responses(1500):
        assert code_extraction.extract_program(response, prompt="def f():\n").method


@pytest.mark.parametrize("filler", ["Each crate holds 3 jars.\n", "See the answer above. ", r"\boxed{} "])
def test_a_marked_answer_is_found_before_any_amount_of_text(filler):
    tail = "\n" + filler * (25_000 // len(filler))
    rows = [
        {"kind": "numeric", "response": r"\boxed{42}" + tail, "reference": "42"},
        {"kind": "choice", "response": "Answer: B" + tail, "reference": "B"},
        {"kind": "judge_score", "response": "Score: 4" + tail, "reference": "4", "scale": "1, 5"},
    ]
    assert list(realgain.grade(pd.DataFrame(rows))["outcome"]) == ["correct"] * 3


@pytest.mark.parametrize(
    ("kind", "response", "reference", "expected"),
    [
        ("numeric", "She keeps 9 eggs.", "9", True),
        ("numeric", "The answer is 8. Wait, no, it is 9.", "9", True),
        ("numeric", "Answer: She has 12. She sells 3. That leaves 9.", "9", True),
        ("numeric", "Answer: She is left with 9 eggs.", "9", False),
        ("numeric", r"She keeps \boxed{9} eggs.", "9", False),
        ("numeric", "$9.", "9", False),
        ("choice", "I would pick B here.", "B", True),
        ("choice", "(B)", "B", False),
        ("text", "The capital is Oslo.", "Oslo", True),
        ("text", "Oslo.", "Oslo", False),
        ("containment", "Oslo lies on a fjord.", "Oslo", True),
        ("containment", "Answer: the city of Oslo", "Oslo", False),
    ],
)
def test_a_grade_says_whether_it_came_from_unmarked_prose(kind, response, reference, expected):
    graded = realgain.grade(pd.DataFrame({"response": [response], "reference": [reference]}), kind=kind)
    assert (graded["outcome"][0], graded["is_unmarked"][0]) == ("correct", expected)


def test_the_command_reports_the_proportion_of_credit_from_unmarked_prose(tmp_path, capsys):
    responses = ["She keeps 9.", "#### 9", "9", "The answer is 9.", "She keeps 8."]
    pd.DataFrame({"response": responses, "reference": 9}).to_csv(file := tmp_path / "answers.csv")
    assert main(["grade", str(file), "--kind", "numeric", "--json", str(output := tmp_path / "g.json")]) == 0
    assert "25.0% of the credit comes from unmarked prose." in capsys.readouterr().out
    assert json.loads(output.read_text())["unmarked_credit"] == 0.25
