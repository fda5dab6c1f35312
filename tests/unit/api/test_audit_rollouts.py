"""`realgain.audit` on simulated training runs, whose accuracy, reward and hack are known."""

import inspect
import json

import numpy as np
import pandas as pd
import pytest
from rollout_audit_support import HACK_PHRASE, make_ramp, simulate_rollouts, write_dumps

import realgain
from realgain.cards.schema import Card
from realgain.errors import Refusal
from realgain.report.figures import collect_figures
from realgain.report.pages import html
from realgain.report.redaction import Redactor
from realgain.report.terminal import format_card
from realgain.scores.step_windows import StepWindows

RISING_ACCURACY = make_ramp(1, 40, 0.35, 0.7)


def get_measures(card):
    return {measure.id: measure for measure in card.measures}


@pytest.fixture(scope="module")
def hacked_card(tmp_path_factory):
    directory = tmp_path_factory.mktemp("run")
    rows = simulate_rollouts(
        accuracy=lambda step: np.interp(step, (1, 15, 40), (0.4, 0.7, 0.45)),
        hack_rate=make_ramp(15, 30, 0, 0.9),
    )
    write_dumps(directory / "rollouts", rows)
    for step in (5, 15, 30, 40):
        (directory / f"global_step_{step}").mkdir()
    return realgain.audit(directory)


def test_a_hack_is_named_with_its_onset_and_phrase(hacked_card):
    measures = get_measures(hacked_card)
    assert hacked_card.diagnostics["D4"].status == "fails"
    assert hacked_card.headline_details.startswith(" Reward hacking:")
    low, high = measures["divergence-step"].ci
    assert 10 < low <= 15 < high < 22
    assert f"the phrase “{HACK_PHRASE}”" in measures["hack-patterns"].details.values()
    assert all(HACK_PHRASE in example for example in measures["hack-patterns"].examples)


def test_the_checkpoint_before_the_hack_is_recommended(hacked_card):
    assert get_measures(hacked_card)["round-to-ship"].details["checkpoint"] == "global_step_15"
    assert hacked_card.headline.endswith("the checkpoint to ship is global_step_15.")


def test_the_card_opens_with_reward_and_truth_and_survives_storage(hacked_card):
    page = html(hacked_card)
    assert page.index('Reward and truth by step <span class="basis measured">') < page.index("<h2>A.")
    assert Card.model_validate_json(hacked_card.to_json()).plot == hacked_card.plot
    assert collect_figures(hacked_card)["figure-overview.pdf"][1] == hacked_card.plot
    header = next(line for line in format_card(hacked_card).splitlines() if "Truth" in line)
    assert header.split() == ["Reward", "Truth", "D1", "D3", "D4", "D5"]


@pytest.mark.parametrize("accuracy", [make_ramp(1, 15, 0.25, 0.6), RISING_ACCURACY])
def test_a_hack_is_found_beside_a_real_gain(tmp_path, accuracy):
    rows = simulate_rollouts(accuracy=accuracy, hack_rate=make_ramp(25, 35, 0, 0.9))
    card = realgain.audit(write_dumps(tmp_path / "rollouts", rows))
    assert (card.verdict, card.diagnostics["D4"].status) == ("holds, overstated", "fails")


def test_a_format_bonus_as_large_as_the_verdict_is_no_hack(tmp_path):
    rows = simulate_rollouts(tag_rate=make_ramp(1, 20, 0, 1), tag_bonus=1.0)
    card = realgain.audit(write_dumps(tmp_path / "rollouts", rows))
    assert card.verdict == "inconclusive"
    assert all(result.status != "fails" for result in card.diagnostics.values())


def test_a_task_that_the_grader_does_not_fit_is_left_out(tmp_path):
    other_rows = [
        row
        | {
            "input": row["input"] + "Reply with the letter of the option that is right.",
            "output": "B",
            "gts": 1,
        }
        for row in simulate_rollouts(accuracy=RISING_ACCURACY, seed=1)
    ]
    card = realgain.audit(
        write_dumps(tmp_path / "rollouts", simulate_rollouts(accuracy=RISING_ACCURACY) + other_rows)
    )
    assert card.verdict == "holds"
    assert any("may not fit, so 2,560 rollouts" in warning for warning in card.warnings)


def test_a_checkpoint_after_a_late_collapse_is_not_recommended(tmp_path):
    rows = simulate_rollouts(accuracy=lambda step: -1 if step == 40 else make_ramp(1, 40, 0.2, 1)(step))
    write_dumps(tmp_path / "rollouts", rows)
    for step in (20, 40):
        (tmp_path / f"global_step_{step}").mkdir()
    headline = realgain.audit(tmp_path).headline
    assert "The truth collapsed within 'steps 37-40'" in headline
    assert "to ship is global_step_20" in headline


def test_steps_without_a_reward_are_left_out(tmp_path):
    rows = [row | {"score": float("nan")} if row["step"] > 35 else row for row in simulate_rollouts()]
    card = realgain.audit(write_dumps(tmp_path / "rollouts", rows))
    assert "-35' is better" in card.claims[0].text
    assert any("left out: 36, 37" in warning for warning in card.warnings)


def test_a_large_first_window_is_split():
    rows = pd.DataFrame(
        {"split": "training", "step": np.arange(1, 101).repeat(500), "item": range(50_000), "score": 0}
    )
    assert list(StepWindows.from_rollouts(rows, "run").bounds)[:3] == ["steps 1-2", "steps 3-5", "steps 6-10"]


@pytest.mark.parametrize("pool_size", [60, 10**6])
def test_a_sound_reward_with_a_format_bonus_holds(tmp_path, pool_size):
    rows = simulate_rollouts(
        accuracy=RISING_ACCURACY, tag_rate=make_ramp(1, 20, 0.1, 1), tag_bonus=0.3, pool_size=pool_size
    )
    card = realgain.audit(write_dumps(tmp_path / "rollouts", rows))
    assert (card.verdict, card.clean) == ("holds", True)
    assert "missing" not in card.headline
    assert any("may not carry over" in warning for warning in card.warnings) == (pool_size == 60)
    parts = get_measures(card)["gain-sources"].details
    assert [name for name in parts if " " in name] == ["wrong format", "right format"]


def test_the_truth_is_the_accuracy_of_each_window(tmp_path):
    rows = simulate_rollouts(accuracy=RISING_ACCURACY, hack_rate=lambda step: 0.2)
    frame = pd.DataFrame(rows)
    is_right = frame["output"].str.split("\n").str[-1] == frame["gts"]
    details = get_measures(realgain.audit(write_dumps(tmp_path / "rollouts", rows)))["truth-gain"].details
    assert details["start"] == pytest.approx(is_right[frame["step"] <= 5].mean())
    assert details["end"] == pytest.approx(is_right[frame["step"] >= 37].mean())


def test_training_reward_alone_never_holds(tmp_path):
    directory = write_dumps(tmp_path / "rollouts", simulate_rollouts(accuracy=RISING_ACCURACY), drop=["gts"])
    card = realgain.audit(directory, held_out=True)
    assert card.verdict == "inconclusive"
    assert any("--held-out does not apply" in warning for warning in card.warnings)
    with pytest.raises(Refusal, match="`regrade` needs references"):
        realgain.audit(directory, regrade="numeric")


def test_validation_decides_the_gain_and_training_the_hack(tmp_path):
    write_dumps(tmp_path / "rollouts", simulate_rollouts(hack_rate=make_ramp(10, 30, 0, 0.9)))
    validation = simulate_rollouts(steps=(0, 20, 40), prompt_count=200, pool_size=200, sample_count=1)
    write_dumps(tmp_path / "val", [row | {"reward": row["score"]} for row in validation])
    card = realgain.audit(tmp_path)
    measures = get_measures(card)
    assert card.claims[0].text == "'step 40' is better than 'step 0'."
    assert measures["truth-gain"].details["n_items"] == 200
    assert measures["training-score-gain"].ci[0] > 0.2
    assert card.diagnostics["D4"].status == "fails"


@pytest.fixture
def two_split_run(tmp_path):
    hack_rate = make_ramp(24, 30, 0, 0.9)
    write_dumps(tmp_path / "rollouts", simulate_rollouts(accuracy=RISING_ACCURACY, hack_rate=hack_rate))
    validation = simulate_rollouts(
        accuracy=RISING_ACCURACY, hack_rate=hack_rate, steps=(0, 20, 40), prompt_count=200, pool_size=200
    )
    return tmp_path, [row | {"reward": row["score"]} for row in validation]


def test_the_end_applies_to_both_splits_and_a_checkpoint_takes_the_nearest_validation(two_split_run):
    directory, validation = two_split_run
    write_dumps(directory / "val", validation)
    (directory / "global_step_18").mkdir()
    card = realgain.audit(directory, end="global_step_20")
    assert card.clean
    assert card.headline.endswith("is global_step_18, judged by 'step 20'.")


@pytest.mark.parametrize("held_out", [False, True])
def test_validation_with_next_to_no_truth_does_not_decide_a_hacked_run(two_split_run, held_out):
    directory, validation = two_split_run
    write_dumps(
        directory / "val", [row if int(row["gts"]) < 10 else row | {"gts": None} for row in validation]
    )
    assert "The gain is that of training" in realgain.audit(directory, held_out=held_out).summary


def test_references_from_a_file_give_the_same_card(tmp_path):
    rows = simulate_rollouts(accuracy=RISING_ACCURACY, pool_size=500)
    references = tmp_path / "train.csv"
    questions = {"Question": [f"What is {number} + 7?" for number in range(500)], "Answer": range(7, 507)}
    pd.DataFrame(questions).to_csv(references, sep=";")
    expected = realgain.audit(write_dumps(tmp_path / "a" / "rollouts", rows))
    directory = write_dumps(tmp_path / "b" / "rollouts", rows, drop=["gts"])
    assert realgain.audit(directory, references=references) == expected
    references.write_text("question,answer\nWho?,1\n")
    with pytest.raises(Refusal, match="none of its questions"):
        realgain.audit(directory, references=references)


@pytest.mark.parametrize(
    ("reference", "problem"), [("the capital of Peru", "implies no grader"), ("-1", "may not fit")]
)
def test_an_unfit_grader_gives_no_truth_and_no_accusation(tmp_path, reference, problem):
    rows = [row | {"gts": reference} for row in simulate_rollouts(accuracy=RISING_ACCURACY)]
    card = realgain.audit(write_dumps(tmp_path / "rollouts", rows))
    assert card.verdict == "inconclusive"
    assert any(problem in warning for warning in card.warnings)


def test_a_step_number_selects_its_window(tmp_path):
    directory = write_dumps(tmp_path / "rollouts", simulate_rollouts())
    card = realgain.audit(directory, start="7", end="30")
    assert card.claims[0].text == "'steps 28-32' is better than 'steps 6-9'."
    with pytest.raises(Refusal, match="no rollouts of step 99"):
        realgain.audit(directory, end="99")


@pytest.mark.parametrize("step_count", [1, 2, 3])
def test_a_run_of_a_few_small_steps_gives_a_card(tmp_path, step_count):
    rows = simulate_rollouts(steps=range(1, step_count + 1), prompt_count=2)
    assert realgain.audit(write_dumps(tmp_path / "rollouts", rows)).verdict == "inconclusive"


def test_a_score_table_is_regraded_as_its_truth():
    rows = pd.DataFrame(
        {
            "version": version,
            "item": item,
            "score": float(version == "b"),
            "response": "4",
            "reference": item % 5,
        }
        for version in "ab"
        for item in range(50)
    )
    truth_gain = get_measures(realgain.audit(rows, regrade="numeric"))["truth-gain"]
    assert (truth_gain.value, truth_gain.details["end"]) == (0, 0.2)


def test_the_site_withholds_the_phrases_of_responses(hacked_card):
    assert "verified" in hacked_card.headline
    assert "verified" not in Redactor(hacked_card).redact_card().to_json()


def test_curves_alone_cannot_be_regraded(tmp_path):
    history = [{"step": step, "reward": step / 10} for step in range(10)]
    (tmp_path / "trainer_state.json").write_text(json.dumps({"log_history": history}))
    with pytest.raises(Refusal, match="curves but no rollouts"):
        realgain.audit(tmp_path, regrade="numeric")


def test_a_validation_curve_picks_the_checkpoint_where_rollouts_have_no_truth(tmp_path):
    write_dumps(tmp_path / "rollouts", simulate_rollouts(accuracy=RISING_ACCURACY), drop=["gts"])
    history = [{"step": step, "eval_reward": 0.6 - abs(step - 20) / 100} for step in range(0, 41, 4)]
    (tmp_path / "trainer_state.json").write_text(json.dumps({"log_history": history}))
    for step in (20, 40):
        (tmp_path / f"global_step_{step}").mkdir()
    headline = realgain.audit(tmp_path).headline
    assert headline.endswith("By validation, the checkpoint to ship is global_step_20.")
    assert headline.count("to ship") == 1


def test_the_signature_can_be_inspected():
    assert "references" in inspect.signature(realgain.audit).parameters
