"""`realgain.audit` on a trainer's curves."""

import json
import sys

import pytest
from curve_support import make_history, make_learning_curve, write_events, write_export, write_state

import realgain
from realgain.errors import Refusal
from realgain.finding import MAX_PLOT_POINTS
from realgain.report.pages import html

RISING = make_learning_curve(30)
FLAT = make_learning_curve(30, start=0.7, seed=1)


@pytest.fixture
def audit_series(tmp_path):
    def audit(series, **options):
        write_state(tmp_path / "trainer_state.json", make_history(**series))
        return realgain.audit(tmp_path, **options)

    return audit


def get_measures(card):
    return {measure.id: measure for measure in card.measures}


def test_a_validation_curve_holds_only_if_held_out(audit_series):
    assert audit_series({"eval_reward": RISING}).verdict == "inconclusive"
    card = audit_series({"reward": RISING, "eval_reward": RISING}, held_out=True)
    assert (card.verdict, card.verdict_basis) == ("holds", "derived")
    assert {(measure.id[:6], measure.basis) for measure in card.measures} == {("curve-", "derived")}
    assert get_measures(card)["curve-validation-change"].value == pytest.approx(RISING[-1] - RISING[0])
    assert "understates the error of sampling those items" in card.headline


@pytest.mark.parametrize(("series", "metric"), [({}, None), ({"eval_reward": RISING}, "reward")])
def test_a_training_curve_never_holds(audit_series, series, metric):
    card = audit_series({"reward": RISING} | series, held_out=True, metric=metric)
    assert get_measures(card)["curve-training-change"].ci[0] > 0
    assert card.verdict == "inconclusive"
    assert card.warnings[0].startswith("--held-out did not apply")


@pytest.mark.parametrize(
    ("series", "options", "verdict"),
    [
        ({"eval_reward": RISING}, {"claimed": 0.9}, "holds, overstated"),
        ({"eval_reward": RISING}, {"lower_is_better": True}, "not reproduced"),
        ({"eval_reward": RISING}, {"start": "200"}, "inconclusive"),
        ({"eval_reward": RISING}, {"end": "checkpoint-70"}, "inconclusive"),
        ({"eval_reward": FLAT}, {"min_effect": 0.3}, "no material gain"),
        ({"eval_reward": FLAT, "reward": RISING}, {}, "inconclusive"),
        ({"eval_reward": FLAT, "eval_f1": RISING}, {"metric": "eval/f1"}, "holds"),
        ({"eval_loss": [1 - value for value in RISING]}, {"claimed": -0.4}, "holds"),
        ({"eval_loss": make_learning_curve(30, 1, 0.9, noise=1e-4)}, {}, "inconclusive"),
        ({"eval_loss": RISING}, {}, "not reproduced"),
    ],
)
def test_the_options_apply(audit_series, series, options, verdict):
    assert audit_series(series, held_out=True, **options).verdict == verdict


def test_a_rise_within_the_first_window_is_not_ruled_out(audit_series):
    assert audit_series({"reward": [0.2, *FLAT * 3]}, min_effect=0.3).verdict == "inconclusive"


def test_a_picked_end_is_judged_on_a_wider_interval(audit_series):
    change = get_measures(audit_series({"eval_reward": RISING}, end="250"))["curve-validation-change"]
    assert change.details["last_step"] == 250
    assert change.adjusted_ci[0] < change.ci[0]


def test_several_validation_sets_are_averaged_and_a_fall_is_in_the_headline(audit_series):
    falling = make_learning_curve(30, start=0.6, end=0.5, seed=2)
    card = audit_series({"eval_a_reward": RISING, "eval_b_reward": falling})
    expected = (RISING[-1] - RISING[0] + falling[-1] - falling[0]) / 2
    assert get_measures(card)["curve-validation-change"].value == pytest.approx(expected)
    assert "eval_b_reward got worse" in card.headline


def test_a_collapse_is_in_the_headline_with_the_checkpoint_before_it(audit_series, tmp_path):
    for step in (100, 200, 300):
        (tmp_path / f"checkpoint-{step}").mkdir()
    card = audit_series({"reward": RISING, "eval_reward": RISING[:24] + [0.0] * 6}, held_out=True)
    assert not card.verdict.startswith("holds")
    assert "collapsed between steps 240 and 250" in card.headline
    assert "By validation, the checkpoint to ship is checkpoint-200." in card.headline


def test_a_checkpoint_by_training_reward_has_a_caution(audit_series, tmp_path):
    for step in (50, 300, 900):
        (tmp_path / f"checkpoint-{step}").mkdir()
    checkpoint = get_measures(audit_series({"reward": RISING}))["curve-checkpoint"]
    assert checkpoint.details["directory"] == "checkpoint-300"
    assert checkpoint.notes[-1].startswith("Caution")


def test_a_curve_that_ends_in_nan_says_so(audit_series):
    card = audit_series({"eval_reward": RISING[:5] + [float("nan")] * 3})
    assert "no interval" in card.headline
    assert "After step 50 it has no number" in card.headline


@pytest.mark.parametrize(
    ("name", "start", "end", "warning"),
    [
        ("completions/mean_length", 100, 900, "Length drift"),
        ("completions/mean_length", 300, 350, None),
        ("completions/clipped_ratio", 0.1, 0.8, "Truncation"),
        ("entropy", 2, 0.05, "Entropy collapse"),
        ("entropy", 2, 0.5, None),
        ("frac_reward_zero_std", 0.3, 0.97, "Zero-variance groups"),
        ("frac_reward_zero_std", 0.3, 0.7, None),
    ],
)
def test_warnings_leave_the_verdict_alone(audit_series, name, start, end, warning):
    card = audit_series({"eval_reward": RISING, name: make_learning_curve(30, start, end)}, held_out=True)
    assert card.verdict == "holds"
    assert [text.partition(":")[0] for text in card.warnings] == ([warning] if warning else [])


def test_the_plot_has_both_lines_in_order_of_steps(tmp_path):
    history = make_history(reward=RISING * 20) + make_history(first_step=0, eval_reward=RISING)
    card = realgain.audit(write_state(tmp_path / "state.json", history))
    steps = [int(point.label.replace(",", "")) for point in card.plot.points]
    assert steps == sorted(steps)
    assert len(set(steps)) <= MAX_PLOT_POINTS
    assert {point.line for point in card.plot.points} == {"training reward", "validation score"}
    assert card.plot.title in html(card)


def test_one_of_an_exports_runs_must_be_picked(tmp_path):
    file = write_export(tmp_path / "export.csv", {"a - eval/f1": RISING, "b - eval/f1": FLAT})
    with pytest.raises(Refusal, match=r"2 different runs.*`metric='a - eval/f1'`"):
        realgain.audit(file)
    card = realgain.audit(file, metric="b - eval/f1")
    assert get_measures(card)["curve-validation-change"].details["first"] == FLAT[0]


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        ({"reward": RISING}, {"metric": "rewrd"}, "did you mean 'reward'"),
        ({"reward": RISING}, {"start": "base"}, "`start` must be a step"),
        ({"reward": RISING}, {"start": "50", "end": "20"}, "later step"),
        ({"reward": RISING}, {"start": "5000"}, "two steps or more from `start`"),
        ({"reward": [None, None]}, {}, "two steps or more"),
        ({"kl": RISING, "epoch": RISING}, {}, "pick one with `metric` from: kl, epoch"),
        ({}, {}, "no step has been logged"),
    ],
)
def test_unusable_input_is_refused(audit_series, series, options, message):
    with pytest.raises(Refusal, match=message):
        audit_series(series, **options)


def test_a_score_table_beside_the_curves_is_still_audited(audit_series, tmp_path):
    (tmp_path / "scores.csv").write_text("item,version,score\n1,a,0\n1,b,1\n")
    assert "score-gain" in get_measures(audit_series({"reward": RISING}))


def test_a_missing_extra_is_only_a_warning_beside_other_curves(audit_series, tmp_path, monkeypatch):
    write_events(tmp_path / "events.out.tfevents.1", make_history(reward=RISING))
    monkeypatch.setitem(sys.modules, "tensorboard.compat.proto.event_pb2", None)
    assert "pip install tensorboard" in audit_series({"reward": RISING}).warnings[0]


def test_beside_rollouts_the_training_reward_picks_no_checkpoint(audit_series, tmp_path):
    (tmp_path / "checkpoint-300").mkdir()
    for step in range(1, 13):
        rows = [{"input": f"q{item}", "output": "a", "score": item % 2, "step": step} for item in range(8)]
        (tmp_path / f"{step}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    measures = get_measures(audit_series({"reward": RISING}))
    assert {"score-gain", "curve-training-change"} <= measures.keys()
    assert "curve-checkpoint" not in measures
