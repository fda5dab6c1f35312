"""Verdicts and advice on a card whose truth is a sample of labels."""

import pytest
from labels_support import PEAKED_LOOP, simulate_labelled_rows
from scipy import stats
from support import run_command

import realgain
from realgain.cards.label_advice import count_labels_to_settle
from realgain.measures import gain as measures
from realgain.simulation.labelled_loops import LabelledLoop


def get_measure(card, name):
    return next(candidate for candidate in card.measures if candidate.id == name)


@pytest.mark.parametrize("selection", ["top", "extreme"])
def test_labels_chosen_by_score_settle_nothing(selection):
    rows = simulate_labelled_rows(LabelledLoop(curve=(0, 0, 0), inflation=0.3), 1000)
    is_selected = {"top": rows["score"] > 1.5, "extreme": rows["score"].abs() > 1.8}[selection]
    card = realgain.audit(rows.assign(truth=rows["known"].where(is_selected | (rows["version"] == 0))))
    assert (card.claims[0].outcome, card.diagnostics["D5"].status) == ("unsettled", "inconclusive")
    assert ("no random sample" in card.warnings[0], get_measure(card, "round-to-ship").value) == (True, None)
    assert realgain.audit(rows).warnings == []


def test_a_gain_survives_a_few_labels_missing_not_at_random():
    rows = simulate_labelled_rows(LabelledLoop(curve=(0, 1), pass_threshold=0), 1000)
    card = realgain.audit(rows.assign(truth=rows["known"].where(rows["score"] > -2)))
    assert (card.claims[0].outcome, get_measure(card, "truth-gain").details["method"]) == (
        "survives",
        "worst-case bounds",
    )


@pytest.mark.parametrize("label_unit", ["row", "item"])
@pytest.mark.parametrize(
    ("gain", "inflation", "verdict"),
    [(0.5, 0, "holds"), (0.5, 0.7, "holds, overstated"), (0, 0.7, "not reproduced")],
)
def test_verdicts_from_a_tenth_of_the_labels(label_unit, gain, inflation, verdict):
    rows = simulate_labelled_rows(
        LabelledLoop(curve=(0, gain), inflation=inflation, label_unit=label_unit), 1500
    )
    losses = rows.assign(truth=-rows["truth"])
    assert (
        realgain.audit(rows).verdict == realgain.audit(losses, truth_lower_is_better=True).verdict == verdict
    )


def test_the_advised_labels_give_the_power_promised():
    loop = LabelledLoop(curve=(0, 0.1), label_unit="item", sensitivity=0)
    for seed in range(50):
        finding = measures.compute_true_gain(simulate_labelled_rows(loop, 5000, seed))
        if extra_count := count_labels_to_settle(finding, None)[0]:
            break
    # An item's change has variance 2 * 0.8 ** 2, and takes two labels.
    needed = 2 * 1.28 * ((stats.norm.ppf(0.975) + stats.norm.ppf(0.8)) / finding.value) ** 2
    assert 1000 + extra_count == pytest.approx(needed, rel=0.15)


def test_an_unsettled_claim_says_what_would_settle_it():
    def get_reason(loop, items, **options):
        return realgain.audit(simulate_labelled_rows(loop, items, 2), **options).claims[0].reason

    assert "That takes more items" in get_reason(LabelledLoop(curve=(0, 0)), 300)
    assert "more labels" in get_reason(LabelledLoop(curve=(0, 0)), 1000, claimed=0.22, same_scale=True)
    assert "settle" not in get_reason(LabelledLoop(curve=(0, 1)), 300)


def test_the_command_reports_the_true_gain_and_the_best_checkpoint(tmp_path, capsys):
    simulate_labelled_rows(PEAKED_LOOP, 1000).drop(columns="known").to_csv(
        tmp_path / "scores.csv", index=False
    )
    status, card = run_command(capsys, "audit", tmp_path / "scores.csv", "--html", tmp_path / "card.html")
    details = {result["id"]: result["details"] for result in card["measures"]}
    assert (status, details["round-to-ship"]["best"], details["truth-gain"]["n_items"]) == (3, "2", 1000)
    assert "The round to ship" in (tmp_path / "card.html").read_text()
