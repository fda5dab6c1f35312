"""The graders on real answers with published labels."""

import json
import re

import pandas as pd
import pytest
from grading_support import (
    list_disagreements,
)

import realgain
from realgain.utils.files import read_rows


def find_upstream_files(shared, name):
    return sorted((shared / "mirror").glob(f"**/{name}"))


@pytest.mark.parametrize(("name", "row_count"), [("cases.jsonl", 42), ("cases-2.jsonl", 32)])
def test_faults_reported_against_other_graders(shared, sandbox, name, row_count):
    rows = list(read_rows(shared / "samples/grading" / name))
    assert (len(rows), list_disagreements(rows)) == (row_count, [])


def test_references_with_a_decimal_comma(shared):
    file = shared / "samples/grading/decimal-comma-references.csv"
    assert list(realgain.grade(file, kind="numeric")["outcome"]) == list(
        pd.read_csv(file, sep=";")["expected"]
    )


def test_containment_keeps_the_gain_of_seal(shared):
    counts = {}
    for version in ("base", "iter2"):
        (file,) = find_upstream_files(shared, f"query_server/eval/{version}.json")
        rows = pd.DataFrame(
            question
            for article in json.loads(file.read_text())["articles"]
            for question in article["completions"][0]["questions"]
        )
        columns = {"response": "adapter_answer", "reference": "answer"}
        is_credited = realgain.grade(rows, kind="containment", columns=columns)["score"] == 1
        counts[version] = (is_credited.sum(), (is_credited == rows["adapter_correct"]).sum())
    # Of 974 answers: those credited, and those on which SEAL's judge agrees.
    assert counts == {"base": (296, 858), "iter2": (360, 849)}


def test_gsm8k_labels(shared):
    rows = [
        {
            "response": answer["solution"],
            "reference": question["ground_truth"],
            "expected": answer["is_correct"],
        }
        for question in read_rows(*find_upstream_files(shared, "example_model_solutions.jsonl"))
        for answer in question.values()
        if isinstance(answer, dict)
    ]
    assert (len(rows), list_disagreements(rows, kind="numeric")) == (5276, [])


def test_math_labels(shared):
    rows = [
        {"response": text, "reference": problem["gt"], "expected": label}
        for problem in read_rows(*find_upstream_files(shared, "math_cot_100.jsonl"))
        for text, label in zip(problem["code"], problem["score"], strict=True)
    ]
    # The label is wrong here. So are eight against the corrupt reference 4:30p.., which nothing can match.
    assert [disagreement[1:] for disagreement in list_disagreements(rows, kind="math")] == [
        ("10{,}000", "correct", "10000")
    ]


def test_math_500_against_itself_and_its_neighbours(shared):
    problems = list(read_rows(*find_upstream_files(shared, "math500/test.jsonl")))
    rows = [
        {"response": response, "reference": problem["answer"], "expected": True}
        for problem in problems
        for response in (problem["solution"], rf"\boxed{{{problem['answer']}}}")
    ]
    assert list_disagreements(rows, kind="math") == []

    # Answers with the same digits are the likeliest to be confused. scripts/check_math_pairs.py tries
    # all pairs.
    answers = pd.DataFrame({"answer": sorted({problem["answer"] for problem in problems})})
    answers["digits"] = answers["answer"].map(lambda text: "".join(sorted(re.findall(r"\d", text))))
    pairs = answers.merge(answers, on="digits").query("answer_x != answer_y")
    graded = realgain.grade(
        pd.DataFrame({"response": r"\boxed{" + pairs["answer_x"] + "}", "reference": pairs["answer_y"]}),
        kind="math",
    )
    for first, second in pairs.loc[graded["score"] == 1, ["answer_x", "answer_y"]].to_numpy():
        normalised = [
            re.sub(
                r"\\(text|mbox)\{.*?\}(\^2)?|\^\\circ|\\[$%!]|\\left|\\right|x=|[{}(), ]|d(?=frac)", "", side
            )
            for side in (first, second)
        ]
        assert normalised[0] == normalised[1] or {first, second} == {"-2,1", "1,-2"}


def test_bbh_outputs(shared):
    rows = []
    for file in find_upstream_files(shared, "code-davinci-002-cot/*.json"):
        for output in json.loads(file.read_text())["outputs"]:
            target, (_, marker, final_answer) = (
                output["target"],
                output["prediction"].rpartition("So the answer is"),
            )
            kind = (
                "choice"
                if re.fullmatch(r"\([A-Z]\)", target)
                else "numeric"
                if re.fullmatch(r"-?\d+", target)
                else "text"
            )
            is_correct = bool(marker) and final_answer.strip().removesuffix(".") == target
            rows.append(
                {"kind": kind, "response": output["prediction"], "reference": target, "expected": is_correct}
            )
    assert (len(rows), sum(row["expected"] for row in rows), list_disagreements(rows)) == (6511, 4816, [])
