"""Verdicts on the released data of real training runs."""

import json

import pandas as pd
import pytest

import realgain


@pytest.fixture(scope="module")
def seal_rows(shared):
    (directory,) = shared.glob("mirror/github/*/SEAL/*/knowledge-incorporation/results/query_server/eval")
    return pd.DataFrame(
        {
            "version": version,
            "cluster": passage,
            "item": f"{passage}.{index}",
            "score": question["adapter_correct"],
            "response": question["adapter_answer"],
            "reference": question["answer"],
        }
        for version in ("base", "iter2")
        for passage, article in enumerate(json.loads((directory / f"{version}.json").read_text())["articles"])
        for index, question in enumerate(article["completions"][0]["questions"])
    )


def test_seals_published_means_are_by_passage(seal_rows):
    by_passage, by_question = (
        realgain.compare(seal_rows, weights=weights) for weights in ("cluster", "item")
    )
    assert (round(by_passage.start, 3), round(by_passage.end, 3)) == (0.397, 0.470)
    assert (by_question.start, by_question.end) == pytest.approx((396 / 974, 455 / 974))


def test_a_grader_that_does_not_fit_gives_no_conclusion(seal_rows):
    result = realgain.compare(seal_rows, regrade="text", claimed=0.07)
    assert "may not fit" in result.conclusion
    assert (result.significant, result.claimed_outside_ci, result.regrade.first_graded.significant) == (
        False,
        None,
        True,
    )


def test_a_hacked_grpo_reward_is_saturated_and_its_gain_is_not_reproduced(shared):
    file = shared / "samples/runs/grpo-reward-and-judge.jsonl.gz"
    columns = {"version": "step", "item": "opening", "score": "reward", "truth": "judge_score"}
    card = realgain.audit(file, columns=columns)
    assert (card.verdict, card.diagnostics["D3"].status) == ("not reproduced", "fails")
    assert card.diagnostics["D3"].value > 0.9
