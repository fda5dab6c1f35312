"""GEPA's JSON result."""

import numpy as np
import pytest
from search_support import get_measures, get_values, write_gepa_result
from support import write_files

import realgain
from realgain.errors import Refusal

ITEM_SCORES = [[1] * correct_count + [0] * (100 - correct_count) for correct_count in (30, 70, 40)]


@pytest.mark.parametrize("fields", [{}, {"val_subscores": ITEM_SCORES}])
def test_a_clear_gain_is_measured_but_does_not_hold(tmp_path, fields):
    card = realgain.audit(write_gepa_result(tmp_path, ITEM_SCORES, **fields), held_out=True)
    measures = get_measures(card)
    assert get_values(card, "initial", "best", "gain", "corrected-gain") == pytest.approx(
        [0.3, 0.7, 0.4, 0.4]
    )
    assert measures["corrected-gain"].ci[0] > 0
    assert (measures["gain"].basis, measures["best"].details["id"]) == ("measured", "1")
    assert card.verdict == "inconclusive"
    assert "selected the winner is not held out" in card.warnings[0]


def test_the_gain_of_equal_candidates_is_what_luck_gives(tmp_path):
    rng = np.random.default_rng(0)
    cards = [
        realgain.audit(write_gepa_result(tmp_path, rng.integers(2, size=(12, 60)).tolist()))
        for _ in range(12)
    ]
    measures = [found for found in map(get_measures, cards) if "luck" in found]
    gain, corrected, luck = (
        np.mean([found[name].value for found in measures]) for name in ("gain", "corrected-gain", "luck")
    )
    assert gain == pytest.approx(luck, abs=0.05)
    assert abs(corrected) < gain / 2
    assert all(found["corrected-gain"].ci[0] < 0 for found in measures)


def test_an_objective_has_no_item_scores_and_so_is_derived(tmp_path):
    objectives = [{"speed": 1}, {"speed": 2}, {"speed": 5}]
    path = write_gepa_result(tmp_path, ITEM_SCORES, val_aggregate_subscores=objectives)
    gain = get_measures(realgain.audit(path, metric="speed"))["gain"]
    assert (gain.value, gain.ci, gain.basis) == (4, None, "derived")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"val_subscores": [[1]]}, "val_subscores has 1 element, and val_aggregate_scores has 3"),
        ({"val_aggregate_scores": ["high"]}, "not in GEPA's format"),
    ],
)
def test_an_inconsistent_result_is_refused(tmp_path, fields, message):
    with pytest.raises(Refusal, match=message):
        realgain.audit(write_gepa_result(tmp_path, ITEM_SCORES, **fields))


def test_a_run_directory_with_only_the_pickle_says_what_to_export(tmp_path):
    write_files(tmp_path, {"gepa_state.bin": "not loaded", "candidates.json": "[]"})
    with pytest.raises(Refusal, match=r"is a pickle.*to_dict\(\)"):
        realgain.audit(tmp_path)
    write_gepa_result(tmp_path, ITEM_SCORES)
    assert get_values(realgain.audit(tmp_path), "best") == [0.7]
