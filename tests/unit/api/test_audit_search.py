"""The card of a search: its verdict, its options, its plot, and which inputs it claims."""

import pytest
from search_support import get_measures, get_values, make_program, write_checkpoint, write_experiments
from support import write_files

import realgain
from realgain.errors import Refusal
from realgain.finding import MAX_PLOT_POINTS
from realgain.report.pages import html


def write_run(directory, scores, codes=None):
    programs = [
        make_program(f"p{index}", index, score, code=str(code))
        for index, (score, code) in enumerate(zip(scores, codes or range(len(scores)), strict=True))
    ]
    return write_checkpoint(directory, len(scores) - 1, programs)


def test_a_gain_far_beyond_luck_does_not_hold_even_if_declared_held_out(tmp_path):
    card = realgain.audit(
        write_run(tmp_path, [0.5, 0.51, 0.49, 0.5, 0.9], "aaaab"), held_out=True, claimed=0.4
    )
    assert card.verdict == "inconclusive"
    assert "more than luck explains" in card.headline
    assert "reaches the claimed gain" in card.headline
    assert "not held out" in card.warnings[0]
    assert {measure.basis for measure in card.measures} == {"derived"}


@pytest.mark.parametrize("sign", [1, -1])
def test_only_measured_noise_rules_out_the_minimum_effect(tmp_path, sign):
    scores = [sign * score for score in (0.5, 0.51, 0.49, 0.5, 0.52)]
    options = {"min_effect": 0.2, "claimed": 0.3, "lower_is_better": sign < 0}
    card = realgain.audit(write_run(tmp_path / "repeats", scores, "aaaab"), **options)
    assert card.verdict == "no material gain"
    assert "could be luck" in card.headline
    assert "less than the claimed gain of 0.3" in card.headline
    card = realgain.audit(write_run(tmp_path / "distinct", scores), **options)
    assert (card.verdict, get_measures(card)["gain"].ci) == ("inconclusive", None)


def test_without_repeats_the_spread_is_labelled_and_omits_penalties(tmp_path):
    card = realgain.audit(write_run(tmp_path, [0.5, 0.6, 0.7, -1e9, -1e9], "abcdd"))
    luck = get_measures(card)["luck"]
    assert (luck.details["sd"], luck.p_value) == (pytest.approx(0.1), None)
    assert "not measured noise" in luck.notes[0]
    assert "Rerun program p0 and program p2 10 times each" in card.headline


def test_identical_repeats_suggest_a_deterministic_evaluator(tmp_path):
    card = realgain.audit(write_run(tmp_path, [0.5, 0.6, 0.6], "abb"))
    assert (get_values(card, "noise", "luck"), get_measures(card)["gain"].ci) == ([0, 0], None)
    assert "seems deterministic" in card.headline


def test_a_winner_with_the_initial_code_is_called_noise(tmp_path):
    assert "same code as the initial one" in realgain.audit(write_run(tmp_path, [0.5, 0.6], "aa")).headline


@pytest.mark.parametrize("scores", [[0.5], [0.5, 0.4, 0.5]])
def test_a_search_without_a_gain_names_its_initial_program(tmp_path, scores):
    card = realgain.audit(write_run(tmp_path, scores))
    assert (get_values(card, "gain"), get_measures(card)["best"].details["id"]) == ([0], "p0")
    assert "nothing better than program p0" in html(card)


@pytest.mark.parametrize("attempt_count", [59, 60, 118, 200])
def test_the_plot_has_the_best_score_so_far(tmp_path, attempt_count):
    scores = [index * (index % 2) for index in range(attempt_count + 1)]
    points = realgain.audit(write_run(tmp_path, scores)).plot.points
    assert len(points) <= MAX_PLOT_POINTS
    assert (points[0].label, points[-1].label) == ("0", str(attempt_count))
    assert all(point.value == max(scores[: int(point.label) + 1]) for point in points)


def test_several_runs_and_inapplicable_options_are_refused(tmp_path):
    write_run(tmp_path / "first", [0.5, 0.6])
    write_experiments(tmp_path / "second", ("a", 1, "keep", "baseline"))
    with pytest.raises(Refusal, match=r"holds 2 runs of a search.*first, .*second/results\.tsv"):
        realgain.audit(tmp_path)
    with pytest.raises(Refusal, match="`start` does not apply"):
        realgain.audit(tmp_path / "first", start="p1")


def test_a_score_table_with_similar_columns_is_not_a_search(tmp_path):
    rows = [f"{item}\t{version}\t{version}\tabc\tkeep\tx\n" for version in (0, 1) for item in range(8)]
    table = "".join(["item\tversion\tscore\tcommit\tstatus\tdescription\n", *rows])
    write_files(tmp_path, {"results.tsv": table, "gepa_state.bin": "not loaded"})
    assert get_values(realgain.audit(tmp_path), "score-gain") == [1]
