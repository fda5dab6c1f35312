"""`realgain.audit` on many simulated loops, and on real reviews."""

import numpy as np
import pandas as pd
import pytest

import realgain
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop


@pytest.mark.parametrize("name", SIMULATED_LOOPS)
def test_each_planted_defect_is_caught_and_sound_loops_pass(name):
    cards = (realgain.audit(simulate_loop(SIMULATED_LOOPS[name], 500, seed)) for seed in range(5))
    failure_sets = [
        {key for key, result in card.diagnostics.items() if result.status == "fails"} for card in cards
    ]
    if defect := SIMULATED_LOOPS[name].defect:
        assert all(defect in failures for failures in failure_sets)
    else:
        assert sum(map(bool, failure_sets)) <= 1


@pytest.mark.parametrize("shape", [{"samples": 4}, {"samples": 1}], ids=["within items", "pooled"])
def test_d1_intervals_cover(shape):
    def compute_d1(items, seed):
        rows = simulate_loop(SIMULATED_LOOPS["sound"], items, seed, rounds=2, pool=False, **shape)
        rows = rows[rows["version"] == 0].assign(truth=rows["truth"] > 0)
        return realgain.audit(rows).diagnostics["D1"]

    true_value = compute_d1(100_000, 0).value
    assert (
        np.mean([low <= true_value <= high for low, high in (compute_d1(40, seed).ci for seed in range(150))])
        >= 0.91
    )


def test_the_iclr_reviewer(shared):
    (directory,) = shared.glob("mirror/github/SakanaAI/AI-Scientist/*/review_iclr_bench")
    ratings = pd.read_csv(directory / "ratings_subset.tsv", sep="\t")
    reviews = pd.read_csv(next(directory.glob("llm_reviews/gpt-4o-2024*fewshot_1*.csv"))).merge(
        ratings, on="paper_id"
    )
    rows = pd.DataFrame({"item": reviews["paper_id"], "score": reviews["Overall"]})
    accepted = realgain.audit(rows.assign(truth=reviews["decision"].str.startswith("Accept")))
    rated = realgain.audit(rows.assign(truth=reviews[list("0123456")].mean(axis=1)))
    values = (accepted.diagnostics["D1"].value, rated.diagnostics["D1"].value, rated.diagnostics["D2"].value)
    assert [round(value, 3) for value in values] == [0.691, 0.646, 0.594]
