"""`realgain ranking`, against scipy and on planted defects."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from checks_support import (
    make_leaderboard,
    rank_by_mean,
)
from scipy import stats

import realgain
from realgain import Refusal

EXAMPLE_SCORES = {
    "A": [0.9, 0.8, 0.7, 0.95, 0.6],
    "B": [0.7, 0.85, 0.6, 0.8, 0.6],
    "C": [0.2, 0.3, 0.25, 0.4, 0.1],
}


def test_sign_flip_p_value_matches_scipy_and_is_required_for_robust():
    result = rank_by_mean(EXAMPLE_SCORES)
    exact_win_rate = np.mean([sum(differences) > 0 for differences in product([20, -5, 10, 15, 0], repeat=5)])
    exact = stats.permutation_test(
        [np.subtract(EXAMPLE_SCORES["A"], EXAMPLE_SCORES["B"])],
        np.sum,
        permutation_type="samples",
        alternative="greater",
    )
    assert result["pairs"][0]["p_sign_flip"] == pytest.approx(exact.pvalue, abs=0.01)
    assert (result["verdict"], result["pairs"][0]["p_bootstrap"]) == (
        "MIXED",
        pytest.approx(exact_win_rate, abs=0.005),
    )
    assert "A over B could be chance" in result["reason"]
    assert rank_by_mean({"A": EXAMPLE_SCORES["A"], "C": EXAMPLE_SCORES["C"]})["verdict"] == "ROBUST"
    assert rank_by_mean([[0.51, 0.52], [0.5, 0.5]])["verdict"] == "MIXED"


def test_lower_is_better_and_large_products():
    times = np.random.default_rng(0).uniform(50, 60, (2, 1100)) * [[1], [2]]
    slowest, fastest = (
        realgain.ranking(make_leaderboard(times), lower_is_better=lower) for lower in (False, True)
    )
    assert (slowest["p_rank1"], fastest["p_rank1"], fastest["verdict"]) == ({"a1": 1}, {"a0": 1}, "ROBUST")
    assert list(fastest["aggregates"].values()) == pytest.approx(stats.gmean(times, axis=1))


def test_tied_agents_share_rank_1_despite_rounding_error():
    result = rank_by_mean([[0.3] * 6, [0.1 + 0.2] * 6])
    assert (result["p_rank1"], result["pairs"][0]["ties"]) == ({"a0": 0.5, "a1": 0.5}, 6)
    assert (result["reason"], result["ranks"][1]) == (
        "a0 and a1 tie on every task",
        {"agent": "a1", "rank": 1, "ci": [1, 2]},
    )


def test_run_variance_makes_the_order_fragile():
    rng = np.random.default_rng(0)
    runs = pd.concat(
        make_leaderboard({agent: rng.normal(level, 0.1, 200)}).assign(run=run)
        for agent, levels in {"A": (0.9, 0.5, 0.55), "B": (0.5, 0.7, 0.6)}.items()
        for run, level in enumerate(levels)
    )
    assert realgain.ranking(runs.drop(columns="run"), aggregate="mean")["verdict"] == "ROBUST"
    assert realgain.ranking(runs, aggregate="mean")["verdict"] == "FRAGILE"


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([[1, 2]], {}, "at least 2 agents"),
        ([[1], [2]], {}, "at least 2 tasks"),
        ([[1, 2], [2, 3]], {"top": 1}, "nothing is tested"),
        ([[1, 2], [2, 3]], {"resamples": 0}, "`resamples`"),
        ([[1, 2], [2, 3]], {"order": ["a0", "b1"]}, "there is no agent 'b1'"),
        ([[1, 2], [2, "inf"]], {}, "row 3: the score is infinite"),
        ([[1, 2], [2, "nan"]], {}, "a1 has no score for the task 't1'"),
        ({"A": [1, 2], "a": [1]}, {"missing": "zero"}, "'A' and 'a' seem to be one name"),
        ([[1, 2], [2]], {"missing": "zero", "lower_is_better": True}, "the best score"),
    ],
)
def test_invalid_input_is_rejected(scores, options, message):
    with pytest.raises(Refusal, match=message):
        rank_by_mean(scores, **options)


def test_a_second_run_helps_and_a_task_may_be_called_mean():
    rng = np.random.default_rng(1)
    runs = pd.concat(
        make_leaderboard(rng.random((2, 300)) < [[0.65], [0.5]]).assign(repeat=run) for run in range(2)
    )
    assert realgain.ranking(runs, aggregate="mean")["verdict"] == "ROBUST"
    labelled_scores = make_leaderboard([[1, 1, 0], [0, 1, 1], [-1e13, 0, 0]]).replace(
        {"task": {"t2": "mean"}}
    )
    result = realgain.ranking(labelled_scores, aggregate="mean")
    assert (result["tasks"], result["pairs"][0]["ties"]) == (3, 1)


def test_missing_scores_in_a_spreadsheet_export(tmp_path):
    text = "\ufeffResults\r\n\r\nAgent;Task;Score\r\nA;x;0,5\r\nA;y;TRUE\r\nA;z;1\r\nA;Mean;0,83\r\n"
    text += "B;x;0,25\r\nB;y;0\r\nB;z;NA\r\n"
    (file := tmp_path / "board.csv").write_text(text)
    for missing, expected in (("zero", {"A": 2.5 / 3, "B": 0.25 / 3}), ("drop", {"A": 0.75, "B": 0.125})):
        assert realgain.ranking(file, aggregate="mean", missing=missing)["aggregates"] == pytest.approx(
            expected
        )
