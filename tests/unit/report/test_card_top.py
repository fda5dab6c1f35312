"""The top of a card: its two answers, its summary plot, and the notes that stay out of it."""

import random
from dataclasses import replace

import pytest
from support import MINIMAL_ENTRY, write_entry

from realgain.cards.builder import build_card
from realgain.diagnostics.thresholds import Thresholds
from realgain.entries.loader import load_entry
from realgain.entries.schema import Entry
from realgain.errors import Refusal
from realgain.finding import Axis, Finding, Plot, Point
from realgain.report import pages, plots
from realgain.report.answers import get_evaluator_answer, get_gain_answer

MEASURE = {"title": "A measure", "function": "change", "with": {"start": 0, "end": 1}}
CLAIM = {"text": "It got better.", "check": "check"}
GAIN, NULL, LOSS = (Finding(value=value, ci=(value - 1, value + 1)) for value in (2, 0, -2))
REGISTRY = {"source": "A registry", "date": "2026-01-01", "verdict": "holds"}
PLOT = {"title": "T", "axis": "A"}


def make_card(findings, claims=None, check_fields=(), unmet_requirements=(), **fields):
    measures = {"check": MEASURE | dict(check_fields), "other": MEASURE, "test": MEASURE}
    fields |= {"claims": claims or {"gain": CLAIM}, "measures": measures}
    entry = Entry.model_validate(MINIMAL_ENTRY | fields)
    return build_card("demo", entry, findings, unmet_requirements=dict(unmet_requirements))


def list_rows(card):
    return card.summary_plot and [(row.role, row.value, row.basis) for row in card.summary_plot.rows]


def test_a_real_gain_and_a_flawed_evaluator_are_answered_apart():
    card = make_card(
        {"check": GAIN, "test": Finding(value=0.5, diagnostic="D1", status="fails", basis="derived")}
    )
    gain, evaluator = get_gain_answer(card), get_evaluator_answer(card)
    assert card.verdict == "evaluator fails"
    assert (gain.option.label, gain.bases) == ("Yes", ["measured"])
    assert (evaluator.option.label, evaluator.bases) == ("Flaw found", ["derived"])


@pytest.mark.parametrize(
    ("keys", "expected"), [(["D2"], "Partly tested"), (["D2", "D5", "D7"], "No flaw found")]
)
def test_no_flaw_is_found_only_once_every_required_diagnostic_holds(keys, expected):
    findings = {
        name: Finding(value=1, diagnostic=key, status="holds")
        for name, key in zip(("check", "other", "test"), keys, strict=False)
    }
    assert get_evaluator_answer(make_card(findings)).option.label == expected


def test_a_failure_outside_the_loop_is_no_flaw_of_the_loops_evaluator():
    card = make_card({"test": Finding(value=0.5, diagnostic="D7", status="fails")})
    card.diagnostics["D7"] = replace(card.diagnostics["D7"], in_loop=False, evaluator="benchmark")
    answer = get_evaluator_answer(card)
    assert answer.option.label == "Not tested"
    assert "D7 fails for “benchmark”" in answer.scope


def test_the_answer_on_the_gain_never_contradicts_the_verdict():
    expected_labels = {
        "holds": {"Yes", "Partly confirmed"},
        "holds, overstated": {"Yes, but overstated", "Partly confirmed"},
        "partially holds": {"Partly confirmed"},
        "not reproduced": {"Not reproduced"},
        "no material gain": {"Too small to matter"},
        "inconclusive": {"Unsettled"},
    }
    rng, verdicts = random.Random(0), set()
    for _ in range(150):
        sizes = [{}, {"claimed": 5}, {"min_effect": 1.5}, {"min_effect": 1.5}]
        claims = {
            name: CLAIM | {"check": name, "main": name == "check"} | rng.choice(sizes)
            for name in ("check", "other")
        }
        card = make_card({name: rng.choice([GAIN, NULL, NULL, LOSS]) for name in claims}, claims)
        label = get_gain_answer(card).option.label
        assert label in expected_labels[card.verdict]
        assert not (label.startswith("Yes") and card.claims[0].outcome == "unsettled")
        verdicts.add(card.verdict)
    assert verdicts == set(expected_labels)


@pytest.mark.parametrize(
    ("claim_fields", "findings", "expected"),
    [
        ({}, {}, None),
        ({"claimed": 5}, {}, None),
        ({"claimed": 5}, {"check": GAIN}, [("reported", 5, "quoted"), ("audited", 2, "measured")]),
        (
            {"claimed": 5, "lower_is_better": True},
            {"check": LOSS},
            [("reported", 5, "quoted"), ("audited", 2, "measured")],
        ),
        (
            {"reported": "other"},
            {"check": NULL, "other": replace(GAIN, basis="derived")},
            [("reported", 2, "derived"), ("audited", 0, "measured")],
        ),
        ({"reported": "other"}, {"other": GAIN}, [("reported", 2, "measured")]),
        (
            {"kind": "record", "previous_best": 1},
            {"check": GAIN},
            [("comparison", 1, "quoted"), ("audited", 2, "measured")],
        ),
        ({"kind": "record", "previous_best": 1}, {"check": replace(GAIN, status="fails")}, None),
    ],
)
def test_the_default_summary_plot(claim_fields, findings, expected):
    assert list_rows(make_card(findings, {"gain": CLAIM | claim_fields})) == expected


@pytest.mark.parametrize(
    ("source", "expected"), [("the paper", None), ("A registry", [("audited", 7, "quoted")])]
)
def test_only_a_published_audits_figure_stands_in_for_a_check(source, expected):
    plot = PLOT | {"rows": [{"label": "Checked", "measure": "check"}]}
    check_fields = {"published": 7, "source": source}
    assert list_rows(make_card({}, None, check_fields, summary_plots=[plot], published=REGISTRY)) == expected


def test_the_first_summary_plot_with_every_value_is_shown():
    rows = [{"label": name, "measure": name} for name in ("check", "other")]
    alternatives = [PLOT | {"rows": rows}, PLOT | {"rows": rows[1:]}]
    assert list_rows(make_card({"check": GAIN}, summary_plots=alternatives)) is None
    assert len(list_rows(make_card({"other": GAIN}, summary_plots=alternatives))) == 1
    assert len(list_rows(make_card({"check": GAIN, "other": GAIN}, summary_plots=alternatives))) == 2


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({}, "exactly one of"),
        ({"measure": "chek"}, "there is no measure 'chek'"),
        ({"published": "check"}, "no measure with a published value"),
        ({"claim": "gain"}, "no claim with `claimed`"),
        ({"claim": "gain", "role": "audited"}, "only a row with a `measure`"),
    ],
)
def test_an_invalid_summary_row_is_refused(tmp_path, row, message):
    plot = PLOT | {"rows": [{"label": "L"} | row]}
    write_entry(tmp_path, claims={"gain": CLAIM}, measures={"check": MEASURE}, summary_plots=[plot])
    with pytest.raises(Refusal, match=message):
        load_entry(tmp_path)


@pytest.mark.parametrize("render", [pages.html, pages.markdown])
def test_each_requirement_appears_once_below_the_findings(render):
    pin = {"repo": "a/b", "commit": "0" * 40, "path": "answers.csv"}
    measure = MEASURE | {"needs": {"start": "raw"}, "requires": "a cluster"}
    fields = {
        "artefacts": {"raw": pin},
        "claims": {"gain": CLAIM},
        "measures": dict.fromkeys(("check", "b"), measure),
    }
    entry = Entry.model_validate(MINIMAL_ENTRY | fields)
    unmet_requirements = {"raw": entry.artefacts["raw"].description}
    text = render(
        build_card("demo", entry, {}, unmet_requirements=unmet_requirements, unavailable={"raw": "HTTP 404"})
    )
    for note in ("a cluster", "HTTP 404"):
        assert text.count(note) == 1
        assert text.rindex("A measure") < text.index(note) < text.index("E. How")
    assert unmet_requirements["raw"] not in text


def test_a_plot_names_its_basis_axes_and_thresholds():
    axis = Axis("Pairwise accuracy", thresholds=Thresholds().ranking_limits)
    plot = Plot("by round", axis, [Point("0", 0.1), Point("1", 0.2)], series=True, x_label="Round")
    card = make_card({"check": Finding(value=1, basis="simulated", plot=plot)})
    figure = pages.html(card).partition('<figure class="plot">')[2].partition("</figure>")[0]
    for text in (">simulated<", "Pairwise accuracy", ">Round<", "fails below and holds above 0.7"):
        assert text in figure
    assert plots.AxisScale.from_plot(plot).ticks[-1] >= 0.7


def test_a_line_keeps_its_style_and_differs_from_the_others_of_its_plot():
    def make_finding(names):
        points = [Point("0", 1, line=name) for name in names]
        return Finding(value=1, plot=Plot("", Axis("A"), points, series=True))

    card = make_card({"check": make_finding("abcdef"), "other": make_finding("gba")})
    styles = plots.assign_line_styles(card)
    assert [len({styles[name] for name in names}) for names in ("abcdef", "gba")] == [6, 3]
