"""Checkpoint selection with full, partial and no ground truth."""

from dataclasses import replace

import pytest
from labels_support import PEAKED_LOOP, simulate_labelled_rows

from realgain.measures.checkpoint_selection import select_best_checkpoint
from realgain.simulation.labelled_loops import LabelledLoop


@pytest.mark.parametrize("labels", [{"label_rate": 1}, {}, {"label_unit": "item"}], ids=str)
def test_the_best_checkpoint_follows_the_truth_and_not_the_score(labels):
    rows = simulate_labelled_rows(replace(PEAKED_LOOP, **labels), 1500)
    finding = select_best_checkpoint(rows)
    assert (finding.details["best"], finding.details["picked_by"], finding.ci[0] < 0.6 < finding.ci[1]) == (
        "2",
        "truth",
        True,
    )
    negated = select_best_checkpoint(rows.assign(truth=-rows["truth"]), lower_is_better=True)
    assert (negated.details["best"], negated.value) == ("2", pytest.approx(-finding.value))


def test_without_a_truth_the_notes_say_that_selection_uses_the_score():
    finding = select_best_checkpoint(simulate_labelled_rows(PEAKED_LOOP, 500).drop(columns="truth"))
    assert (finding.details["best"], "the loop's own score" in " ".join(finding.notes)) == ("4", True)


def test_a_loop_that_only_got_worse_selects_its_start():
    finding = select_best_checkpoint(
        simulate_labelled_rows(LabelledLoop(curve=(0, -0.5, -1), inflation=2), 1000)
    )
    assert (finding.details["best"], finding.details["within_noise"], finding.value) == ("0", "", 0)


def test_rounds_without_a_truth_are_named_and_not_picked():
    rows = simulate_labelled_rows(PEAKED_LOOP, 1500)
    finding = select_best_checkpoint(rows.assign(truth=rows["truth"].where(rows["version"].isin((0, 1, 4)))))
    assert (finding.details["best"], "to compare: 2, 3." in " ".join(finding.notes)) == ("1", True)
    finding = select_best_checkpoint(rows.assign(truth=rows["truth"].where(rows["version"] > 0)))
    assert (finding.details["best"], finding.value) == ("2", None)
