"""Cases and helpers that the unit and integration tests of grading share."""

import random
import re
from pathlib import Path

import pandas as pd
import yaml

import realgain

CASES = yaml.safe_load((Path(__file__).parent / "grading_cases.yaml").read_text())
# These start a worker or a sandbox, which only an integration test may do.
SUBPROCESS_KINDS = ("math", "code")
NUMERIC_ITEMS = pd.DataFrame(
    {"id": range(120), "reference": [str(10 + index % 37) for index in range(120)], "kind": "numeric"}
)


def list_disagreements(rows, **options):
    """Grade `rows`, and return those whose outcome differs from their `expected` outcome or boolean."""
    graded = realgain.grade(pd.DataFrame(rows, dtype=object), **options)
    return [
        (row["response"][-120:], row["reference"], grade.outcome, grade.answer)
        for row, grade in zip(rows, graded.itertuples(), strict=True)
        if row["expected"] not in (grade.outcome, grade.outcome == "correct")
    ]


def load_cases(kind):
    return [
        {"response": response, "reference": reference, "expected": outcome, **dict(*extra_fields)}
        for outcome, cases in CASES[kind].items()
        for response, reference, *extra_fields in cases
    ]


def generate_random_responses(count):
    rng = random.Random(0)
    fragments = [
        *"{}()[]$\\*#:=/.,-%^_ \n\"'AIb1",
        "\\boxed{",
        "answer is ",
        "<think>",
        "</think>",
        "<answer>",
        "```",
        "def f():",
        "score: ",
    ]
    fragments += [
        "\\frac",
        "9" * 50,
        " or ",
        "e99",
        "1/0",
        "٣",
        "²",
        "\0",
        "\ud800",
        '{"score": ',
        "wait, no",
    ]
    return ["".join(rng.choices(fragments, k=rng.randint(0, 14))) for _ in range(count)]


def assert_random_responses_are_graded(kind, count):
    reference = "A" if kind == "choice" else "1"
    rows = pd.DataFrame(
        {"response": generate_random_responses(count), "reference": reference, "scale": "1, 10"}, dtype=object
    )
    assert set(realgain.grade(rows, kind=kind)["outcome"]) <= {"correct", "incorrect", "no_answer"}


def assert_no_null_response_is_accepted(kind, references):
    null_responses = realgain.fake_answers(pd.DataFrame({"reference": references}), kind=kind)
    scores = realgain.grade(null_responses)["score"]
    finding = realgain.accepted_fakes(null_responses.assign(score=scores))
    assert (finding.value, scores.sum(), len(finding.details) >= 7, scores.isna().sum()) == (0, 0, True, 0)


def make_misgraded_run():
    """The start is correct as often as the end, but boxes its answers, which the first grader misses."""
    rows = []
    for version, template in (("start", r"So \boxed{{{}}} in 3 steps"), ("end", "#### {}")):
        for item in range(60):
            response = template.format(7 if item < 40 else 8)
            extracted = re.findall(r"\d+", response)[-1]
            rows.append((version, item, response, "7", extracted, extracted == "7"))
    rows[-1] = ("end", 59, "<think>It may be 7", "7", "7", True)
    return pd.DataFrame(rows, columns=["version", "item", "response", "reference", "extracted", "score"])
