"""A card as LaTeX and figures, compiled by pdflatex and read back from the PDF."""

import re
import string
from dataclasses import replace

import pytest
from paper_support import STORED_CARD, make_card, make_measure, make_series_plot
from pypdf import PdfReader

import realgain
from realgain.cards.schema import Card, EarlyStop
from realgain.cli.main import main
from realgain.report.latex_escaping import ESCAPE_SEQUENCES, FALLBACK_MACRO, MATH_SYMBOLS, escape_latex
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop

NAMES = [
    "_round_1 at 50% & R&D",
    "[1em] #2 $x$ {a} ~b^c \\relax <d> |e|",
    "*star \"q\" 'r' `s` --t",
    "Gödel Łukasz λ ≤ 模型 Ж \N{GRINNING FACE} \0 $\\frac$",
    "a/very_long/name_with_no_spaces/" * 4,
]


def extract_pdf_text(pdf):
    """Return the text of `pdf` without whitespace, which a PDF does not preserve."""
    return "".join("".join(page.extract_text() for page in PdfReader(pdf).pages).split())


def compile_to_text(pdflatex, file):
    log = pdflatex(file)
    assert not re.findall(r"Overfull.*|Float too large.*|Missing character.*", log)
    return extract_pdf_text(file.with_suffix(".pdf"))


def write_paper(directory, options, body=r"\input{table}"):
    (file := directory / "paper.tex").write_text(
        rf"\documentclass[{options}]{{article}}\usepackage{{array,booktabs}}"
        rf"\usepackage[textwidth=5.5in,textheight=9in]{{geometry}}\begin{{document}}{body}\end{{document}}"
    )
    return file


def test_any_name_compiles_and_stays_text(pdflatex, tmp_path):
    measures = [
        make_measure(
            name, heading=NAMES[1], source=name, published=1, published_as_printed="1", second_hand=name
        )
        for name in NAMES
    ]
    card = make_card(
        *measures,
        replace(measures[0], plot=make_series_plot(NAMES)),
        id=NAMES[1],
        title=NAMES[0],
        warnings=NAMES,
    )
    _, rows, lines, document = realgain.paper(card, tmp_path)
    # The default fonts draw an underscore as a rule, which leaves no text.
    pdf_text = compile_to_text(pdflatex, document).replace("_", "")
    for fragment in (
        "round1at50%&R&D",
        "[1em]#2$x${a}",
        "\\relax<d>|e|",
        '*star"q"',
        "--t",
        "[U+6A21]",
        "[U+1F600]",
    ):
        assert fragment in pdf_text.partition("Figure1")[0].partition("Change")[0]
    for fragment in (
        "_round_1at50%&R&D",
        "#2$x${a}~b^c\\relax<d>|e|",
        "GödelŁukaszλ≤[U+6A21][U+578B]Ж",
        "$\\frac$",
    ):
        assert fragment in extract_pdf_text(rows)
        # On the axis, and in the legend.
        assert extract_pdf_text(lines).count(fragment) >= 2


def test_every_escaped_character_compiles(pdflatex, tmp_path):
    characters = [*ESCAPE_SEQUENCES, *string.printable, *map(chr, range(0x500))]
    body = escape_latex(" ".join(characters) + " " + "模" * 20_000)
    assert body.isascii()
    italic = rf"{FALLBACK_MACRO}\raggedright {body}\par\itshape {escape_latex(' '.join(MATH_SYMBOLS))}"
    assert "£" not in compile_to_text(pdflatex, write_paper(tmp_path, "10pt", italic))


def test_every_number_keeps_its_basis(pdflatex, tmp_path):
    published = {"published": 0.75, "published_as_printed": "0.750", "source": "Their paper"}
    card = make_card(
        make_measure("Ours", **published, agrees=False, disagreement="They round up."),
        make_measure("Arithmetic", "derived", second_hand="a blog"),
        make_measure("Theirs", "quoted", value=0.75, ci=None, axis=None, **published),
        make_measure("Logged", "quoted", inputs=["log"]),
        stop=EarlyStop(10, 20, 1, 0.01, []),
    )
    _, figure, document = realgain.paper(card, tmp_path)
    pdf_text = compile_to_text(pdflatex, document).replace("\N{MINUS SIGN}", "-")
    for fragment in (
        "Published(quoted)",
        "Oursa,b+0.250[-0.125,0.500]measured0.750,di",
        "Arithmeticc+0.250[-0.125,0.500]derived",
        "Theirsanotcomputedquoted0.750",
        "Loggedcopiedas+0.250[-0.125,0.500]quoted",
        "aPublished:Theirpaper.bTheyroundup.cSecond-hand",
        "95%,or99%where",
    ):
        assert fragment in pdf_text
    assert "OursArithmetic(derived,second-hand)Logged(quoted)" in extract_pdf_text(figure)
    assert "rehearsal" not in pdf_text.lower()


@pytest.mark.parametrize("options", ["10pt", "11pt,twocolumn"])
def test_a_long_rehearsal_fits_a_paper_and_is_marked_throughout(pdflatex, tmp_path, options):
    measures = [
        make_measure(
            f"Row {n}: {'long title ' * (n % 9)}", "rehearsal", axis=None, p_value=0.5, heading=f"H{n // 70}"
        )
        for n in range(700)
    ]
    last = make_measure("Last", plot=make_series_plot(["a", "b"]), published=1, published_as_printed="1")
    table, *figures, _ = realgain.paper(make_card(*measures, last, last, scale="rehearsal"), tmp_path)
    pdf_text = compile_to_text(pdflatex, write_paper(tmp_path, options))
    assert re.findall(r"Row(\d+):", pdf_text) == list(map(str, range(700)))
    assert pdf_text.count("Rehearsalonstand-inmodels") == table.read_text().count(r"\begin{table*}") > 18
    assert [extract_pdf_text(figure).count("REHEARSAL") for figure in figures] == [1, 1, 1]


def test_cards_from_audit_and_from_storage_compile(pdflatex, tmp_path):
    simulate_loop(SIMULATED_LOOPS["inflating"], 100, 0).to_csv(
        scores := tmp_path / "r&d_50%.csv", index=False
    )
    main(["audit", str(scores), "--json", str(tmp_path / "card.json")])
    for n, card in enumerate((tmp_path / "card.json", STORED_CARD)):
        assert main(["paper", str(card), str(tmp_path / str(n))]) == 0
        pdf_text = compile_to_text(pdflatex, tmp_path / f"{n}/main.tex")
        values = [
            measure.value
            for measure in Card.from_file(card).measures
            if measure.ci and measure.basis != "quoted"
        ]
        assert values
        assert all(f"{abs(value):.3f}"[:-1] in pdf_text for value in values)
