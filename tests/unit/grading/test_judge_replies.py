"""Parsing a judge's truncated reply."""

import pandas as pd
import pytest

import realgain


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("The first step gets a score of 2, while", None),
        ("1. The reply is on topic. Score: 3 for that\n2. It", None),
        ("Clarity score: 2\nAccuracy", None),
        ("Score: 4\nThe reply is", 4),
        ("**Rating:** 4/5. It has 2 faults, and a score of 1", 4),
        ('{"score": 4, "reason": "It', 4),
        ("4", 4),
        ("It seems correct, yes, although", None),
        ("Yes, since there is no", "yes"),
        ("Verdict: no\nOne might say yes", "no"),
    ],
)
def test_a_truncated_reply_counts_only_if_it_starts_with_its_verdict(reply, value):
    kind, scale = ("judge_verdict", ["yes", "no"]) if "yes" in reply.lower() else ("judge_score", [1, 5])
    rows = pd.DataFrame([{"kind": kind, "response": reply, "scale": scale, "finish_reason": "length"}])
    assert realgain.grade(rows)["answer"][0] == value
