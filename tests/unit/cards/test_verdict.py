"""From outcomes and diagnostics to a verdict."""

import pytest

from realgain.cards.gain_check import GainCheck
from realgain.cards.results import ClaimResult, DiagnosticResult
from realgain.cards.verdict import decide_verdict
from realgain.diagnostics.thresholds import DIAGNOSTIC_TITLES


def decide_outcomes(outcomes, failing=(), *, rerunnable=True, in_loop=True, basis="measured"):
    claims = [ClaimResult(id=o, text=o, outcome=o, reason="", basis=basis) for o in outcomes]
    diagnostics = {
        key: DiagnosticResult(status="fails" if key in failing else "holds", in_loop=in_loop, basis="quoted")
        for key in DIAGNOSTIC_TITLES
    }
    return decide_verdict(claims, diagnostics, rerunnable=rerunnable)


@pytest.mark.parametrize(
    ("outcomes", "failing", "options", "expected"),
    [
        (["fails"], ["D4"], {"rerunnable": False}, "not supported"),
        (["survives"], [], {"rerunnable": False}, "holds"),
        (["unsettled"], [], {"rerunnable": False}, "inconclusive"),
        (["unsettled"], [], {"rerunnable": False, "basis": "quoted"}, "not supported"),
        (["fails", "unsettled"], ["D1"], {}, "not reproduced"),
        (["fails", "overstated"], ["D1"], {}, "partially holds"),
        (["survives"], ["D6"], {}, "evaluator fails"),
        (["survives"], ["D1"], {"in_loop": False}, "holds"),
        (["unsettled"], ["D3"], {}, "evaluator fails"),
        (["unsettled"], [], {}, "inconclusive"),
        (["immaterial"], [], {}, "no material gain"),
        (["immaterial", "unsettled"], [], {}, "inconclusive"),
        (["immaterial", "survives"], [], {}, "partially holds"),
        (["overstated"], [], {}, "holds, overstated"),
        (["survives"], ["D5"], {}, "holds, overstated"),
        (["survives", "unsettled"], ["D2", "D4"], {}, "holds"),
    ],
)
def test_the_first_matching_rule_decides(outcomes, failing, options, expected):
    decision = decide_outcomes(outcomes, failing, **options)
    assert decision.verdict == expected
    assert all(key in decision.headline for key in failing)
    assert ("Unsettled" in decision.headline) == ("unsettled" in outcomes)


@pytest.mark.parametrize("in_loop", [True, False])
def test_the_headline_sets_apart_a_failure_outside_the_loop(in_loop):
    headline = decide_outcomes(["survives"], ["D7"], in_loop=in_loop).headline
    assert ("no part of the verdict" in headline) != in_loop


def test_a_verdict_is_quoted_when_all_that_decided_it_is():
    assert decide_outcomes(["survives"], ["D1"]).basis == "quoted"
    assert decide_outcomes(["survives"], ["D2"]).basis == "measured"
    assert decide_outcomes(["survives"], ["D5"], basis="rehearsal").basis == "rehearsal"


@pytest.mark.parametrize(
    ("ci", "p_value", "claimed", "expected"),
    [
        ((0.1, 0.3), 0.01, 0.25, "survives"),
        ((0.1, 0.3), 0.01, 0.5, "overstated"),
        ((-0.1, 0.3), 0.3, 0.5, "fails"),
        ((-0.1, 0.3), 0.3, 0.25, "unsettled"),
        ((0.001, 0.3), 0.06, None, "unsettled"),
        ((-0.3, -0.1), 0.01, None, "fails"),
    ],
)
def test_claims(ci, p_value, claimed, expected):
    assert GainCheck(sum(ci) / 2, ci, p_value, claimed).outcome[0] == expected
