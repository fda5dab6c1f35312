"""Comparisons and cards in a notebook, and as DataFrames."""

from xml.etree import ElementTree

import pytest
from scipy.stats import binomtest
from support import REPOSITORY, make_paired_frame

import realgain
from realgain.cards.schema import Card

MARKUP = "<img src=x onerror=alert(1)> $x$ &amp;"
SCORES = make_paired_frame([1] * 20 + [0] * 30, [1] * 27 + [0] * 23, task=[MARKUP, "plain"])


def read_text(result):
    root = ElementTree.fromstring(result._repr_html_())
    assert "mathjax_ignore" in root.get("class")
    assert not root.findall(".//img")
    return " ".join(root.itertext())


def test_a_comparison():
    result = realgain.compare(SCORES)
    assert MARKUP in read_text(result)
    assert f"0.400 0.540 +0.140 [{result.ci[0]:.3f}, {result.ci[1]:.3f}]" in read_text(result)
    (row,) = result.to_frame().itertuples()
    assert (row.n_items, row.gained, row.lost, (row.ci_low, row.ci_high)) == (50, 7, 0, result.ci)
    assert row.p_value == pytest.approx(binomtest(7, 7).pvalue)
    differences = result.to_frame("tasks").set_index("task")["difference"]
    assert differences.to_dict() == pytest.approx({MARKUP: 4 / 25, "plain": 3 / 25})
    with pytest.raises(realgain.Refusal, match="`table` must be one of 'metrics', 'tasks', got 'task'"):
        result.to_frame("task")


def test_a_card():
    card = realgain.audit(SCORES.replace({"version": {"end": MARKUP}}), start="start", end=MARKUP)
    text = read_text(card)
    assert all(part in text for part in (MARKUP, "Inconclusive.", "pass `held_out=True`", "D7 "))
    assert card.to_frame()["value"].iloc[0] == pytest.approx(7 / 50)
    assert card.to_frame("claims")["outcome"].tolist() == ["unsettled"]
    assert card.to_frame("diagnostics").set_index("id").loc["D1", "status"] == "blocked"


def test_a_stored_card_keeps_the_basis_of_each_value():
    card = Card.from_file(REPOSITORY / "tests/stored/card-1.json")
    assert card.to_frame()["basis"].fillna("").tolist() == [measure.basis or "" for measure in card.measures]
    assert card.headline in read_text(card)
