"""The code grader on HumanEval's reference solutions and on labelled GPT-4 solutions."""

import gzip
import json

import pandas as pd

import realgain
from realgain.utils.files import read_rows

# Their passing programs would take most of the test's time.
SLOW_TASKS = [f"HumanEval/{number}" for number in (15, 39, 83, 94, 96, 103, 139, 147)]


def read_tasks(shared, name):
    with gzip.open(next(shared.glob(f"mirror/**/{name}"))) as file:
        return pd.DataFrame(map(json.loads, file))


def test_humaneval(shared, sandbox):
    rows = read_tasks(shared, "HumanEval.jsonl.gz")
    assert realgain.grade(rows.assign(response=rows["canonical_solution"]), kind="code")["score"].sum() == 164


def test_gpt_4_on_humaneval_plus(shared, sandbox):
    answers = pd.DataFrame(read_rows(next(shared.glob("mirror/**/humaneval-py*_simple_*.jsonl"))))
    labels = pd.DataFrame(read_rows(shared / "samples/benchmarks/humaneval/gpt4_solutions_plus_labels.jsonl"))
    rows = (
        read_tasks(shared, "HumanEvalPlus-OriginFmt.jsonl.gz")
        .merge(labels)
        .merge(answers[["task_id", "solution"]].rename(columns={"solution": "response"}))
    )
    rows = rows[~(rows["task_id"].isin(SLOW_TASKS) & (rows["plus"] == "pass"))]
    # A reference runs again for each failure, and a program that never ends takes the whole timeout.
    rows["canonical_solution"] = rows["canonical_solution"].where(rows["task_id"] == "HumanEval/32")
    graded = pd.concat(
        realgain.grade(group, kind="code", seconds=1 if times_out else 60)
        for times_out, group in rows.groupby(rows["plus"] == "timeout")
    ).set_index("id")
    outcomes = (
        graded["outcome"].map({"correct": "pass", "incorrect": "fail"}).mask(graded["timed_out"], "timeout")
    )
    assert "reference solution does not pass" in graded["detail"]["HumanEval/32"]
    assert outcomes.dropna().to_dict() == rows.set_index("task_id")["plus"].drop("HumanEval/32").to_dict()
