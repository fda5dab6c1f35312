"""A claim's outcome, from findings that are given by hand."""

import pytest
from support import MINIMAL_ENTRY

from realgain.cards.builder import build_card
from realgain.entries.schema import Entry
from realgain.finding import Axis, Finding


def make_entry(claim, check_function="gain", **fields):
    measures = {
        "reported": {"title": "Reported", "function": "gain", "needs": {"scores": "judge"}},
        "check": {"title": "Check", "function": check_function, "needs": {"scores": "labels"}},
        "d5": {"title": "D5", "function": "inflation", "needs": {"scores": "judge", "truth": "labels"}},
    }
    claims = {"better": {"text": "It got better.", "check": "check"} | claim}
    return Entry.model_validate(MINIMAL_ENTRY | {"claims": claims, "measures": measures} | fields)


def make_gain(value, margin):
    return Finding(value=value, ci=margin and (value - margin, value + margin))


def get_outcome(entry, **findings):
    return build_card("demo", entry, findings).claims[0].outcome


@pytest.mark.parametrize(("win_rate", "expected"), [(0.3, "fails"), (0.55, "unsettled"), (0.7, "survives")])
def test_a_win_rate_is_a_gain_only_above_a_half(win_rate, expected):
    check = Finding(value=win_rate, ci=(win_rate - 0.1, win_rate + 0.1), axis=Axis("Win rate", 0.5))
    assert get_outcome(make_entry({}), check=check) == expected


@pytest.mark.parametrize(
    ("margin", "expected"), [(None, "overstated"), (0.039, "overstated"), (0.041, "survives")]
)
def test_a_reported_gain_binds_only_beyond_both_margins_in_quadrature(margin, expected):
    entry = make_entry({"reported": "reported"})
    assert get_outcome(entry, reported=make_gain(0.15, margin), check=make_gain(0.1, 0.03)) == expected


@pytest.mark.parametrize(("status", "expected"), [("fails", "fails"), ("inconclusive", "unsettled")])
def test_d5_on_the_same_tables_replaces_the_test_by_margins(status, expected):
    findings = {"reported": make_gain(0.1, 0.2 if status == "fails" else 0.01), "check": make_gain(0.0, 0.05)}
    d5 = Finding(value=0.1, diagnostic="D5", status=status)
    assert get_outcome(make_entry({"reported": "reported"}), **findings, d5=d5) == expected


def test_d5_does_not_decide_for_a_check_that_it_does_not_test():
    findings = {"reported": make_gain(0.3, 0.01), "check": make_gain(0.02, 0.01)}
    d5 = Finding(value=0, diagnostic="D5", status="holds")
    entry = make_entry({"reported": "reported"}, "controlled_gain")
    assert get_outcome(entry, **findings, d5=d5) == "overstated"


def test_a_claimed_size_is_not_tested_without_its_scale():
    entry = make_entry({"reported": "reported", "claimed": 2.7})
    (claim,) = build_card("demo", entry, {"check": make_gain(0.3, 0.1)}).claims
    assert (claim.outcome, "not tested" in claim.reason) == ("survives", True)


def test_a_claimed_size_binds_whatever_the_reported_gains_error():
    entry = make_entry({"reported": "reported", "claimed": 0.15})
    assert get_outcome(entry, reported=make_gain(0.15, 0.1), check=make_gain(0.1, 0.03)) == "overstated"


def test_a_checks_warning_reaches_the_top_of_the_card():
    findings = {
        "check": Finding(value=1, warnings=["Partial run."]),
        "d5": Finding(value=1, warnings=["No."]),
    }
    assert build_card("demo", make_entry({}), findings).warnings == ["Partial run."]


def test_what_can_replace_a_step_is_data_on_the_card():
    steps = {"labels": {"kind": "command", "run": ["label"]}}
    entry = make_entry({}, steps=steps, supplied={"labels": "its output"})
    check = build_card("demo", entry, {}, unmet_requirements={"labels": "a GPU"}).measures[1]
    assert (check.requires, check.alternatives) == (
        ["a GPU"],
        ["its output (supplied.demo.labels in the config)"],
    )


PUBLISHED_AUDIT = {"source": "A registry", "date": "2026-01-01", "verdict": "evaluator fails"}


@pytest.mark.parametrize(("status", "expected"), [("inconclusive", "evaluator fails"), ("holds", "holds")])
def test_only_a_conclusive_finding_displaces_a_published_failure(status, expected):
    published = PUBLISHED_AUDIT | {"diagnostics": {"D1": {"status": "fails", "finding": "At chance."}}}
    findings = {"check": make_gain(0.3, 0.1), "d5": Finding(value=0.5, diagnostic="D1", status=status)}
    assert build_card("demo", make_entry({}, published=published), findings).verdict == expected


@pytest.mark.parametrize(("gain", "expected"), [(0.05, ("fails", "quoted")), (0.3, ("survives", "measured"))])
def test_only_a_conclusive_check_displaces_a_claims_published_failure(gain, expected):
    (claim,) = build_card("demo", make_entry({"published": "fails"}), {"check": make_gain(gain, 0.1)}).claims
    assert (claim.outcome, claim.basis) == expected


@pytest.mark.parametrize(("function", "expected"), [("read_scores", "unsettled"), ("grade", "survives")])
def test_a_check_that_equals_the_score_counts_only_if_we_graded_it(function, expected):
    entry = make_entry({"reported": "reported"}, steps={"labels": {"kind": "python", "function": function}})
    gain, d5 = make_gain(0.3, 0.1), Finding(value=0, details={"truth_relation": "copy"})
    assert get_outcome(entry, reported=gain, check=gain, d5=d5) == expected


@pytest.mark.parametrize(("same_scale", "expected"), [(False, "survives"), (True, "overstated")])
def test_gains_on_unrelated_scales_are_not_compared_in_size(same_scale, expected):
    reported, check = (
        Finding(value=value, ci=(value - 0.1, value + 0.1), details={"scale": "other", "sd": 1.0})
        for value in (2, 0.3)
    )
    entry = make_entry({"reported": "reported", "same_scale": same_scale})
    assert get_outcome(entry, reported=reported, check=check) == expected
