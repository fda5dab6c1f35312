"""The files that `realgain.paper` writes."""

import re

# The first import on a machine runs fc-list, which a unit test may not.
import matplotlib.font_manager
import pytest
from paper_support import STORED_CARD, make_card, make_measure, make_series_plot
from pypdf import PdfReader

import realgain
from realgain.cards.schema import SummaryPlot, SummaryRow
from realgain.errors import Refusal
from realgain.finding import Axis


def test_figures_are_vector_grey_one_column_wide_and_repeatable(tmp_path, monkeypatch):
    card = make_card(make_measure("Gain", plot=make_series_plot(["one", "two", "three"])))
    _, *figures, _ = first = realgain.paper(card, tmp_path / "a")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "red"}):
        second = realgain.paper(card, tmp_path / "b")
    assert [file.read_bytes() for file in first] == [file.read_bytes() for file in second]
    assert [figure.name for figure in figures] == ["figure-change.pdf", "figure-gain-one.pdf"]
    for figure in figures:
        (page,) = PdfReader(figure).pages
        assert (page.mediabox.width, len(page.images)) == (3.25 * 72, 0)
        assert not re.search(rb"\s(rg|RG)\s", page.get_contents().get_data())
        for font in page["/Resources"]["/Font"].values():
            assert "/FontFile2" in font["/DescendantFonts"][0].get_object()["/FontDescriptor"]


def test_the_summary_figure_marks_what_was_not_measured(tmp_path):
    rows = [
        SummaryRow(label="Claim", role="reported", value=0.3, basis="quoted", second_hand="a blog"),
        SummaryRow(label="Rerun", role="audited", value=0.1, ci=(0.05, 0.15), basis="measured"),
    ]
    card = make_card(summary_plot=SummaryPlot("The gain", Axis("Change", 0), rows))
    _, figure, document = realgain.paper(card, tmp_path)
    lines = PdfReader(figure).pages[0].extract_text().splitlines()
    assert figure.name == "figure-summary.pdf"
    assert {"Claim (quoted, second-hand)", "Rerun"} <= set(lines)
    assert r"The gain. Intervals are 95\%." in document.read_text()


def test_only_generated_files_are_replaced(tmp_path):
    (user_file := tmp_path / "figure-user.pdf").write_text("mine")
    realgain.paper(make_card(make_measure("Gain")), tmp_path)
    written = realgain.paper(make_card(make_measure("Other", axis=Axis("Level"))), tmp_path)
    assert set(tmp_path.iterdir()) == {user_file, *written}

    (tmp_path / "main.tex").write_text("My paper")
    with pytest.raises(Refusal, match=r"main\.tex was not written by realgain"):
        realgain.paper(STORED_CARD, tmp_path)
    assert ((tmp_path / "main.tex").read_text(), "Other" in written[0].read_text()) == ("My paper", True)
    for card, message in ((user_file, "is not a card"), (tmp_path / "none.json", "No such file")):
        with pytest.raises(Refusal, match=message):
            realgain.paper(card, tmp_path / "out")
