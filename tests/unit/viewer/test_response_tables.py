"""The viewer's data for `compare` and `audit`: its counts are the report's, and its texts the input's."""

import numpy as np
import pandas as pd
import pytest
from rollout_audit_support import make_ramp, simulate_rollouts, write_dumps
from viewer_support import count_changes, get_reported_changes, list_responses, make_responses

import realgain
from realgain.viewer import collection, packing, rollout_texts
from realgain.viewer.texts import convert_to_text
from realgain.viewer_data import ResponseFlag


@pytest.mark.parametrize("seed", range(4))
def test_the_counts_are_the_reports_with_runs_samples_and_missing_scores(seed):
    rng = np.random.default_rng(seed)
    keys = {"version": "ab", "task": "xy", "item": range(12), "run": range(2), "sample": range(2)}
    rows = pd.MultiIndex.from_product(map(list, keys.values()), names=list(keys)).to_frame(index=False)
    rows["score"] = rng.choice([0, 1, np.nan], len(rows))
    rows = rows[rng.random(len(rows)) < 0.6]
    result = realgain.compare(rows, lower_is_better=seed % 2 == 1, viewer=True)

    means = rows.groupby(["task", "item", "version", "run"])["score"].mean().groupby(level=[0, 1, 2]).mean()
    gains = means.unstack().eval("b - a") * (-1) ** seed
    assert count_changes(result.viewer)["score"] == (result.gained, result.lost)
    assert (result.gained, result.lost) == ((gains > 0).sum(), (gains < 0).sum())
    assert len(list_responses(result.viewer)) == sum(side.answers for side in result.coverage)
    assert result.viewer["texts"] == []


def test_the_viewer_changes_no_result_and_stays_out_of_the_json():
    rows = make_responses()
    assert realgain.compare(rows, viewer=True).to_json() == realgain.compare(rows).to_json()
    assert realgain.audit(rows, viewer=True).to_json() == realgain.audit(rows).to_json()


def test_an_audit_shows_each_evaluators_score_of_the_same_response():
    rows = make_responses()
    rows = pd.concat([rows.assign(evaluator="other", score=0.25).iloc[::-1], rows.assign(evaluator="own")])
    card = realgain.audit(rows, start="start", end="end", evaluator="own", regrade="numeric", viewer=True)
    assert count_changes(card.viewer) == get_reported_changes(card)
    assert count_changes(card.viewer) == {"score-gain": (16, 12), "truth-gain": (20, 10)}
    response = next(
        row for row in list_responses(card.viewer) if (row["item"], row["version"]) == ("q10", "end")
    )
    assert response["scores"] == {"score": 0, "truth": 1, "other": 0.25}
    assert response["answers"] == {"score": "[invalid]", "truth": "1010"}
    assert (response["prompt"], response["reference"]) == ("What is 10 + 1000?", "1010")


def test_pass_at_k_decides_the_changes_and_each_sample_keeps_its_score():
    scores = {"start": [1, 0, 0, 0], "end": [1, 1, 0, 1]}
    rows = pd.DataFrame(
        {"version": version, "item": index // 2, "sample": index % 2, "score": score}
        for version in scores
        for index, score in enumerate(scores[version])
    )
    data = realgain.compare(rows, pass_at=2, viewer=True).viewer
    assert data["tables"][0]["views"][0]["changes"] == "=g"
    assert [row["scores"]["score"] for row in list_responses(data)] == rows["score"].tolist()


def test_a_single_version_is_listed_without_changes():
    [table] = realgain.audit(make_responses().query("version == 'end'"), viewer=True).viewer["tables"]
    assert table["views"][0]["changes"] == "-" * 60


def test_rollouts_keep_their_own_text_and_say_where_it_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(rollout_texts, "MAX_CHARACTER_COUNT", 1000)
    rollouts = simulate_rollouts(accuracy=make_ramp(1, 3, 0.3, 0.7), steps=range(1, 4), pool_size=16)
    card = realgain.audit(write_dumps(tmp_path / "run", rollouts), viewer=True)
    assert count_changes(card.viewer) == get_reported_changes(card)
    responses = list_responses(card.viewer)
    omitted_count = 0
    for response, rollout in zip(responses, rollouts, strict=True):
        assert (response["step"], response["scores"]["reward"]) == (str(rollout["step"]), rollout["score"])
        if response["flags"] & ResponseFlag.TEXT_OMITTED:
            omitted_count += 1
        else:
            assert (response["prompt"], response["response"]) == (rollout["input"], rollout["output"])
            assert response["answers"]["truth"] == rollout["output"].split()[-1]
    assert 0 < omitted_count < len(responses)
    assert f"{omitted_count} of {len(responses)} responses have their scores" in card.viewer["notices"][0]


def test_the_size_limits_keep_changed_items_whole(monkeypatch):
    monkeypatch.setattr(collection, "MAX_RESPONSE_COUNT", 71)
    monkeypatch.setattr(packing, "MAX_CHARACTER_COUNT", 2200)
    data = realgain.compare(make_responses(), viewer=True).viewer
    [table] = data["tables"]
    assert count_changes(data)["score"] == (16, 12)
    assert (len(table["items"]), len(table["flags"]), table["total_response_count"]) == (35, 70, 120)
    assert sum(map(len, data["texts"])) <= 2200
    omitted_items = {row["item"] for row in list_responses(data) if row["response"] is None}
    changes = dict(zip(table["items"], table["views"][0]["changes"], strict=True))
    assert {changes[item] for item in omitted_items} == {"="}
    assert f"{2 * len(omitted_items)} of 70 responses" in data["notices"][0]


def test_a_comparison_that_does_not_fit_is_counted_in_a_notice(monkeypatch):
    monkeypatch.setattr(packing, "MAX_RESPONSE_COUNT", 150)
    rows = pd.concat(make_responses().assign(metric=name) for name in ("first", "second"))
    data = realgain.compare(rows, viewer=True).viewer
    assert list(count_changes(data)) == ["first"]
    assert data["notices"] == ["A page lists at most 150 responses, which leaves out 1 further comparison."]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (7.0, "7"),
        (np.nan, None),
        (np.array(["a", "b"]), "a\nb"),
        ([{"role": "user", "content": "Hi"}], "Hi"),
        ("ab" + "-" * 9 + "yz", "ab---\n[… 3 characters left out …]\n---yz"),
    ],
)
def test_a_cell_becomes_text(cell, expected):
    assert convert_to_text(cell, max_length=10) == expected
