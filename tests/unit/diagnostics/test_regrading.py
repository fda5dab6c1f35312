"""Regrading a run whose first grader has a planted fault."""

import json

import pytest
from grading_support import (
    make_misgraded_run,
)
from support import make_paired_frame

import realgain
from realgain.cli.main import main
from realgain.measures.gain import compute_gain
from realgain.transforms.grading import grade_table


def test_a_gain_that_is_all_extraction(capsys, tmp_path):
    result = realgain.compare(make_misgraded_run(), regrade="numeric")
    regrade = result.regrade
    assert (regrade.first_graded.difference, result.difference, regrade.difference) == pytest.approx(
        (41 / 60, 0, -41 / 60)
    )
    assert regrade.ci[1] < -0.5
    assert [(flips.now, flips.counts) for flips in regrade.flips] == [
        ("correct", {"start": 40, "end": 0}),
        ("wrong", {"start": 0, "end": 1}),
    ]
    assert "another part of the text, and the answer stands in a box" in regrade.flips[0].cause
    assert "the thinking never ends" in regrade.flips[1].cause

    make_misgraded_run().to_csv(tmp_path / "s.csv", index=False)
    assert (
        main(["compare", str(tmp_path / "s.csv"), "--regrade", "numeric", "--json", str(tmp_path / "r.json")])
        == 0
    )
    assert "first read as “3”, now as “7”" in " ".join(capsys.readouterr().out.split())
    assert json.loads((tmp_path / "r.json").read_text())["regrade"]["first_graded"]["gained"] == 41


def test_regrading_needs_text_and_leaves_a_failed_request_unscored():
    with pytest.raises(realgain.Refusal, match="does not keep the raw responses"):
        realgain.compare(make_misgraded_run().drop(columns="response"), regrade="numeric")
    rows = make_misgraded_run()
    rows.loc[0, "response"] = None
    assert realgain.compare(rows, regrade="numeric").coverage[0].unscored == 1
    assert realgain.grade(rows, kind="numeric")["score"].isna().sum() == 1


def test_each_versions_credit_from_unmarked_prose_is_reported():
    responses = ["So he has 7 stamps now.", "The answer is 7.", "The answer is 7.", "The answer is 7."]
    rows = make_paired_frame([0, 1], [1, 1], response=responses, reference="7")
    assert realgain.compare(rows, regrade="numeric").regrade.unmarked_credit == {"start": 0.5, "end": 0}
    notes = compute_gain(grade_table(rows, "numeric")).notes
    assert notes[-1] == "Credit from unmarked prose: 50.0% in 'start', 0.0% in 'end'."
