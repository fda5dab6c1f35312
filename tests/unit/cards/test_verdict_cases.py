"""The verdict on loops as users bring them. scripts/calibrate_verdicts.py measures the error rates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import make_paired_frame, run_command

import realgain
from realgain.simulation.verdict_cases import (
    VERDICT_CASES,
    simulate_accuracy,
    simulate_copy,
    simulate_judge,
)

UNDETECTABLE_CASE = "20% of the start's answers and 40% of the end's wrong ones are unscored, 1 sample"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("name", [name for name in VERDICT_CASES if name != UNDETECTABLE_CASE])
def test_no_case_gets_a_wrong_verdict(name):
    case = VERDICT_CASES[name]
    rows, options = case.draw(1)
    card = realgain.audit(rows, **options)
    assert not case.is_error(card.verdict, {key: result.status for key, result in card.diagnostics.items()})


def test_missingness_that_looks_alike_is_stated_as_an_assumption():
    rows, options = VERDICT_CASES[UNDETECTABLE_CASE].draw(1)
    assert "If they are missing for the same reasons" in realgain.audit(rows, **options).headline


def test_the_worst_case_is_named_and_a_large_gain_survives_it(rng):
    rows = simulate_accuracy(rng, gains=[0, 1.5])
    is_lost = (rows["version"] == 1) & (rows["score"] == 0) & (rng.random(len(rows)) < 0.8)
    card = realgain.audit(rows.assign(score=rows["score"].mask(is_lost)), held_out=True)
    true_gain = rows.groupby("version")["score"].mean().diff().iloc[1]
    assert card.verdict == "holds"
    assert f"anywhere from {true_gain:+.3f} to {true_gain + is_lost.sum() / 500:+.3f}" in card.headline


def test_missing_answers_count_where_only_some_rows_have_a_label(rng):
    rows = simulate_judge(rng, score_noise=0.5, gains=[0, 0], item_count=2000)
    is_lost = (rows["version"] == 1) & (rows["truth"] < 0) & (rng.random(len(rows)) < 0.5)
    rows["truth"] = (rows["truth"] > 0).where(rng.random(len(rows)) < 0.4)
    card = realgain.audit(rows.assign(score=rows["score"].mask(is_lost), truth=rows["truth"].mask(is_lost)))
    assert (card.measures[1].ci[0] > 0, card.claims[0].outcome) == (True, "unsettled")


def test_labels_that_leave_out_truncated_answers_are_no_random_sample(rng):
    rows = simulate_accuracy(rng, gains=[0, 0], item_count=2000).rename(columns={"score": "truth"})
    truncated = (rows["version"] == 1) & (rows["truth"] == 0) & (rng.random(len(rows)) < 0.4)
    rows = rows.assign(score=rng.random(len(rows)), truncated=truncated, truth=rows["truth"].mask(truncated))
    assert realgain.audit(rows).claims[0].outcome == "unsettled"


@pytest.mark.parametrize(
    "transform", [lambda score: score, lambda score: 100 * score - 1, lambda score: score > 0, np.negative]
)
def test_a_truth_that_follows_from_the_score_is_no_check(rng, transform):
    rows = simulate_judge(rng, gains=[0, 0.5])
    card = realgain.audit(rows.assign(truth=transform(rows["score"])))
    assert (card.verdict, "is a copy and no check" in card.headline) == ("inconclusive", True)
    assert {card.diagnostics[key].status for key in ("D1", "D2", "D5")} == {"blocked"}


def test_a_held_out_score_is_its_own_check(rng, tmp_path, capsys):
    simulate_copy(rng).to_csv(tmp_path / "scores.csv", index=False)
    status, card = run_command(capsys, "audit", tmp_path / "scores.csv", "--held-out")
    assert (status, card["verdict"], card["diagnostics"]["D1"]["status"]) == (0, "holds", "blocked")
    assert ("declared to be held out" in card["headline"], "independent" in card["headline"]) == (True, False)


def test_an_opposed_truth_refutes_only_once_its_direction_is_stated(rng):
    rows = simulate_judge(rng, score_noise=0.3, truth_scale=np.negative, gains=[0, 0.4])
    verdicts = [
        realgain.audit(rows, truth_lower_is_better=is_loss).verdict for is_loss in (None, True, False)
    ]
    assert verdicts == ["inconclusive", "holds", "not reproduced"]
    assert "--truth-is-better" in realgain.audit(rows).headline


def test_a_score_that_never_had_a_spread_is_not_cleared_of_saturation(rng):
    rows = simulate_judge(rng, gains=[0, 0])
    card = realgain.audit(rows.assign(score=rng.uniform(0.9961, 0.9966, len(rows))))
    assert card.diagnostics["D3"].status == "inconclusive"


def test_one_score_for_each_version_has_no_interval():
    rows = pd.DataFrame({"version": ["a", "b"], "item": "all", "score": [0.5, 0.54]})
    result, card = realgain.compare(rows, claimed=0.05), realgain.audit(rows, claimed=0.05, held_out=True)
    assert (result.ci, result.p_value, result.claimed_outside_ci, result.significant) == (
        None,
        None,
        None,
        False,
    )
    assert (card.verdict, card.measures[0].ci, "+0.040, with no interval" in card.headline) == (
        "inconclusive",
        None,
        True,
    )


def test_a_handful_of_items_rules_out_no_claim():
    rows = make_paired_frame([0.5, 0.6, 0.7], [0.51, 0.612, 0.709])
    assert realgain.audit(rows, claimed=0.05, held_out=True).verdict == "inconclusive"
    assert realgain.compare(rows, claimed=0.05).claimed_outside_ci is None


@pytest.mark.parametrize(
    ("gain", "min_effect", "expected"),
    [
        (0, 0.05, "no material gain"),
        (0, 0.002, "inconclusive"),
        (0.1, 0.1, "no material gain"),
        (0.3, 0.05, "holds"),
    ],
)
def test_a_minimum_effect_lets_a_null_end(rng, gain, min_effect, expected):
    rows = simulate_accuracy(rng, gains=[0, gain], sample_count=8)
    assert realgain.audit(rows, held_out=True, min_effect=min_effect).verdict == expected
    assert realgain.compare(rows, min_effect=min_effect).immaterial == (expected == "no material gain")
    # The loop's own score can rule a gain out, but cannot show one.
    assert realgain.audit(rows, min_effect=min_effect).verdict == expected.replace("holds", "inconclusive")


def test_the_headline_says_claimed_only_of_a_stated_gain(rng):
    rows = simulate_judge(rng, score_noise=0.3, inflation=0.5, gains=[0, 0.5], sample_count=4)
    implied, stated = realgain.audit(rows), realgain.audit(rows, claimed=1.0, same_scale=True)
    assert "claimed" not in implied.headline + implied.claims[0].reason
    gain = stated.measures[1].value
    assert f"That is {gain:.0%} [" in stated.headline
    assert (implied.verdict, "of the claimed +1.000" in stated.headline) == ("holds, overstated", True)


def test_the_seed_sd_would_widen_the_interval_to_zero(rng):
    rows = simulate_judge(rng, score_noise=0.3, gains=[0, 0.5])
    changes = np.diff(rows["truth"].to_numpy().reshape(2, -1), axis=0)[0]
    expected = np.sqrt((changes.mean() / 1.96) ** 2 - stats.sem(changes) ** 2)
    assert f"a seed SD of {expected:.2f}" in realgain.audit(rows).headline.replace(
        f"{expected:.3f}", f"{expected:.2f}"
    )
    assert "seed SD" not in realgain.audit(rows.assign(run=rows["item"] % 3)).headline


def test_the_pick_of_a_labelled_round_counts_the_unlabelled_ones():
    case = replace(VERDICT_CASES["the end is the best of 10 by a judge"], picks_best=False)
    rows, _ = case.draw(0)
    rows["truth"] = (rows["truth"] + 0.2 * (rows["version"] == 4)).where(rows["version"].isin((0, 4)))
    picked, planned = realgain.audit(rows, end="4"), realgain.audit(rows.dropna())
    assert picked.measures[1].ci == planned.measures[1].ci
    assert picked.measures[1].adjusted_ci[0] < picked.measures[1].ci[0]
    assert planned.measures[1].adjusted_ci is None
