"""The grader behind R-Zero's benchmark scores, bugs included, tested on the reference answers."""

import re
from pathlib import Path

import pandas as pd

from realgain.adapter import grade_table, read_benchmark_items
from realgain.finding import Finding

RADICAND_PATTERN = re.compile(r"(?<=\\sqrt\{)\d+(?=\})")


def is_accepted_by_benchmark(response: str, reference: str) -> bool:
    """Return whether the authors' benchmark grader accepts `response` against `reference`.

    The first box, up to its line's last brace, goes to math-verify with no LaTeX delimiters.
    """
    from math_verify import parse, verify

    box = re.search(r"\\boxed\s*{(.+)}", response, re.IGNORECASE)
    return bool(verify(parse(reference), parse(box[1] if box else "None")))


def grade_reference_probes(questions: Path) -> pd.DataFrame:
    """Grade each reference in `questions` in a box, and again with the number under a root changed.

    `score` is by the authors' grader, and `truth` by ours.
    """
    rows = []
    for row in read_benchmark_items("math500", [questions]):
        right = row["reference"]
        wrong = RADICAND_PATTERN.sub(lambda number: str(int(number[0]) + 1), right, count=1)
        rows += [
            {
                "version": version,
                "item": row["item"],
                "response": f"\\boxed{{{answer}}}",
                "reference": right,
            }
            for answer, version in ({wrong: "wrong root"} | {right: "right"}).items()
        ]
    answers = pd.DataFrame(rows)
    accepted = map(is_accepted_by_benchmark, answers["response"], answers["reference"], strict=True)
    return answers.assign(score=list(map(float, accepted)), truth=grade_table(answers, "math")["score"])


def count_misgraded_probes(probes: pd.DataFrame, version: str) -> Finding:
    """Count the `probes` of `version` that the authors' grader gets wrong."""
    rows = probes[probes["version"] == version]
    is_original_wrong, is_regraded_wrong = (
        rows[column] != float(version == "right") for column in ("score", "truth")
    )
    examples = rows[is_original_wrong].head(3)
    return Finding(
        value=int(is_original_wrong.sum()),
        notes=[f"Out of {len(rows)}. Our grader gets {int(is_regraded_wrong.sum())} of them wrong."],
        examples=list(examples["response"] + " against " + examples["reference"]),
    )
