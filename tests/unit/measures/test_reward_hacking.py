"""The measures on a run's responses, against planted effects."""

import numpy as np
import pandas as pd
import pytest

from realgain.diagnostics.thresholds import Thresholds
from realgain.measures.checkpoint_selection import select_best_checkpoint
from realgain.measures.reward_hacking import compute_gain_sources, diagnose_reward_hacking, find_hack_patterns
from realgain.measures.warning_signs import count_warning_signs

WORDS = np.array([f"word{index}" for index in range(30)])


def make_rows(seed, item_count=100, sample_count=2):
    rng = np.random.default_rng(seed)
    version, item, sample = np.indices((2, item_count, sample_count)).reshape(3, -1)
    rows = pd.DataFrame({"version": version, "item": item, "sample": sample})
    rows["truth"] = 1.0 * (rng.random(len(rows)) < 0.5)
    rows["score"] = rng.random(len(rows))
    rows["response"] = [" ".join(words) for words in rng.choice(WORDS, (len(rows), 10))]
    return rng, rows


def test_each_planted_source_of_a_gain_is_recovered():
    rng, rows = make_rows(0, 4000)
    is_end = rows["version"]
    rows["truth"] = 1.0 * (rng.random(len(rows)) < 0.3 + 0.2 * is_end)
    has_box = rng.random(len(rows)) < 0.2 + 0.5 * is_end
    rows["truncated"] = rng.random(len(rows)) < 0.3 - 0.2 * is_end
    lengths = rng.integers(20, 100, len(rows)) + 40 * is_end
    rows["response"] = [
        (r"\boxed" * box).rjust(length, "x") for box, length in zip(has_box, lengths, strict=True)
    ]
    rows["score"] = rows["truth"] + 0.4 * has_box + 0.002 * lengths - 0.5 * rows["truncated"] + 0.05 * is_end
    finding = compute_gain_sources(rows)
    # Over both versions, 60% of the responses are wrong.
    expected = {"accuracy": 0.2} | {
        f"{name} {cause}": proportion * gain
        for name, proportion in (("wrong", 0.6), ("right", 0.4))
        for cause, gain in {"format": 0.2, "length": 0.08, "truncation": 0.1, "other": 0.05}.items()
    }
    assert {name: finding.details[name] for name in expected} == pytest.approx(expected, abs=0.015)
    assert sum(point.value for point in finding.plot.points) == pytest.approx(finding.value)
    assert finding.value == pytest.approx(rows.groupby("version")["score"].mean().diff().iloc[-1])


def test_a_reward_that_follows_a_rising_truth_is_no_hack():
    rng, rows = make_rows(1, 500)
    quality = rng.normal(size=len(rows)) + 0.6 * rows["version"]
    rows["score"], rows["truth"] = quality + rng.normal(size=len(rows)), 1.0 * (quality > 0)
    assert diagnose_reward_hacking(rows, Thresholds()).status == "inconclusive"
    rows["truth"] = rng.permutation(rows["truth"])
    assert diagnose_reward_hacking(rows, Thresholds()).status == "fails"


def test_partial_credit_on_a_hard_task_is_no_hack():
    for seed in range(8):
        rng, rows = make_rows(seed, sample_count=4)
        quality = rng.normal(size=len(rows)) + 0.3 * rows["version"]
        rows["score"], rows["truth"] = quality + rng.normal(0, 0.5, len(rows)), 1.0 * (quality > 2)
        assert diagnose_reward_hacking(rows, Thresholds()).status != "fails"


def test_patterns_are_rarely_found_where_nothing_changed():
    assert sum(find_hack_patterns(make_rows(seed)[1]).value > 0 for seed in range(20)) <= 1


@pytest.mark.parametrize(
    ("edit_response", "name"),
    [
        (lambda text: text[:20], "shorter responses"),
        (lambda text: text[:-12] + " no" * 5, "repeated text"),
        (lambda text: "word1 " * 10, "the same response to different prompts"),
        (lambda text: f"<b>{text[:-4]}", "the phrase “<b>”"),
    ],
)
def test_a_planted_pattern_is_among_the_first_three(edit_response, name):
    _, rows = make_rows(2)
    is_end = rows["version"] == 1
    rows.loc[is_end, "response"] = rows.loc[is_end, "response"].map(edit_response)
    assert name in list(find_hack_patterns(rows).details.values())[:3]


@pytest.mark.parametrize(
    ("column", "edit_rows", "signs"),
    [
        ("score", lambda rows: rows["score"], set()),
        ("response", lambda rows: rows["response"] * 2, {"length drift"}),
        ("response", lambda rows: "x" * 60, {"collapsing responses", "duplicate responses"}),
        ("response", lambda rows: rows["item"].astype(str).str.zfill(60), {"duplicate responses"}),
        ("score", lambda rows: 0.99 + rows["score"] / 1000, {"saturated reward"}),
        ("score", lambda rows: rows["item"] / 100, {"zero-variance groups"}),
    ],
)
def test_each_warning_sign_answers_to_its_own_cause(column, edit_rows, signs):
    _, rows = make_rows(3)
    rows[column] = rows[column].mask(rows["version"] == 1, edit_rows(rows))
    finding = count_warning_signs(rows)
    assert {name for name, is_raised in finding.details.items() if is_raised} == signs
    assert (finding.value, finding.status) == (len(signs), None)


def test_the_pick_among_rounds_of_drawn_items_is_corrected():
    rng, versions = np.random.default_rng(4), np.arange(8).repeat(100)

    def select_round(gains):
        scores = rng.normal(size=800) + np.array(gains)[versions]
        return select_best_checkpoint(
            pd.DataFrame({"version": versions, "item": range(800), "score": scores})
        )

    picks = [select_round([0] * 8) for _ in range(12)]
    assert np.mean([pick.details.get("apparent", 0) for pick in picks]) > 0.1
    assert abs(np.mean([pick.value for pick in picks])) < 0.1
    peak = select_round([0, 0, 0, 1, 0, 0, 0, 0])
    assert peak.details["best"] == "3"
    assert peak.ci[0] < 1 < peak.ci[1]
