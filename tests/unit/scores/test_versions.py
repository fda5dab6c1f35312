"""The choice of versions and evaluators for a comparison."""

import pandas as pd
import pytest

import realgain


@pytest.mark.parametrize(
    "versions", [["round_10", "round_2"], ["after", "before"], ["step_1k", "step_500"], ["base", "r10", "r2"]]
)
def test_an_order_that_contradicts_the_names_is_not_guessed(versions):
    rows = pd.DataFrame({"version": versions, "item": "a", "score": range(len(versions))})
    with pytest.raises(realgain.Refusal, match="`start` and `end`"):
        realgain.compare(rows)
    assert realgain.compare(rows, start=versions[-1], end=versions[-2]).difference == -1


def test_evaluators_are_never_pooled():
    rows = pd.DataFrame(
        [("r1", "judge_1", 1), ("r1", "judge_2", 2), ("r2", "judge_1", 4), ("r2", "judge_2", 8)],
        columns=["version", "evaluator", "score"],
    ).assign(item="a")
    assert realgain.compare(rows).difference == 7
    assert realgain.compare(rows, evaluator="judge_1").difference == 3
