"""Risks, evidence levels and required diagnostics of the registry's evaluator maps."""

import pandas as pd
import pytest

from realgain.entries.evaluators import Evaluator, compute_evidence_level, get_unrun_status, identify_risks


def make_evaluator(role, kind, **fields):
    return Evaluator(role=role, type=kind, description="", **fields)


SELF = make_evaluator("training", "co-evolving", shares="weights", pressure="direct")
TESTS = make_evaluator("selection", "fixed", pressure="direct", policy_sees="score")
OUTSIDE, REUSED = make_evaluator("reporting", "fixed"), make_evaluator("reporting", "fixed", reuses="loop")


MAPS = {
    "evolm": ({"loop": make_evaluator("training", "hybrid", shares="family"), "r": OUTSIDE}, "final-weights"),
    "mae": ({"loop": SELF, "r": OUTSIDE}, "final-weights"),
    "rzero": ({"loop": SELF, "r": OUTSIDE}, "round-weights"),
    "coral": ({"loop": TESTS, "r": REUSED}, "final-weights"),
}


def test_risks_and_evidence_levels():
    assert list(identify_risks(MAPS["evolm"][0])) == ["co-trained"]
    assert list(identify_risks(MAPS["mae"][0])) == ["self-grading"]
    assert list(identify_risks(MAPS["coral"][0])) == ["fixed-target", "visible-evaluator", "selected-on-test"]
    assert list(identify_risks({"loop": make_evaluator("stopping", "fixed"), "r": REUSED})) == [
        "stopped-on-test"
    ]
    cases = [("coral", True, "logs"), ("mae", False, "logs"), ("mae", True, "paper"), ("mae", True, "logs")]
    levels = [
        compute_evidence_level(MAPS[name][0], authors_checked=checked, released=released)
        for name, checked, released in cases
    ]
    assert levels == ["L0", "L1", "L2", "L3"]


@pytest.mark.parametrize("system", MAPS)
def test_unrun_diagnostics_match_the_registrys_grid(shared, system):
    row = pd.read_csv(shared / "samples/registry/diagnostic_grid.tsv", sep="\t", index_col=0).loc[system]
    unrun = row[row.isin(["na", "todo", "blocked"])].replace("na", "not_required")
    evaluators, released = MAPS[system]
    assert {key: get_unrun_status(key, evaluators, [released]) for key in unrun.index} == unrun.to_dict()
