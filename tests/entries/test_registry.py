"""The registry's entries on their real artefacts, and the site that they make."""

import json
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest
from registry_support import OWN_AUDITS, REGISTRY, USES_REGISTRY_PROJECT, read_sample
from support import ENTRIES_DIRECTORY

from realgain.cards.builder import build_card
from realgain.entries.loader import load_entry

pytestmark = USES_REGISTRY_PROJECT
STATUSES = {"fail": "fails", "pass": "holds", "mixed": "inconclusive", "na": "not_required"}


def build_quoted_card(name):
    return build_card(name, load_entry(ENTRIES_DIRECTORY / name), {})


@pytest.mark.parametrize("name", REGISTRY)
def test_the_rules_give_the_registrys_risks_and_verdict_from_its_findings(name):
    card = build_quoted_card(name)
    assert (list(card.risks), card.evidence_level) == REGISTRY[name][:2]
    assert (card.verdict, card.verdict_basis) == (card.published_verdict, "quoted")
    assert {measure.basis for measure in card.measures} <= {"quoted", None}


@pytest.mark.parametrize(
    "name", [*REGISTRY, *OWN_AUDITS, "commit-first", "gsm8k-verifiers", "known-truth", "pelican"]
)
def test_a_card_with_no_findings_has_no_procedure(name):
    assert build_quoted_card(name).procedure == []


@pytest.mark.parametrize("name", REGISTRY)
def test_the_rules_give_the_registrys_grid(shared, name):
    row = read_sample(shared, "registry/diagnostic_grid.tsv").set_index("system").loc[name]
    statuses = {key: result.status for key, result in build_quoted_card(name).diagnostics.items()}
    assert statuses == row.replace(STATUSES).to_dict()


@pytest.mark.parametrize("name", [*REGISTRY, *OWN_AUDITS])
def test_every_difference_has_its_reason_and_every_measured_number_its_origin(registry_project, name):
    card = registry_project.read_card(name)
    assert card["published_verdict"] in (None, card["verdict"]) or card["verdict_disagreement"]
    for measure in card["measures"].values():
        assert "no explanation" not in (measure["disagreement"] or "")
        assert measure["basis"] != "measured" or (measure["tables"] and measure["inputs"])
        assert measure["value"] is not None or measure["requires"] or (measure["tables"] and measure["notes"])


def test_without_artefacts_nothing_looks_measured(project):
    project.run(*REGISTRY, "gsm8k-verifiers")
    for name in (*REGISTRY, "gsm8k-verifiers"):
        assert '"measured"' not in json.dumps(project.read_card(name))
    assert "This run left out" in (project.directory / "results/coral/card.html").read_text()
    assert "  coral: github/" in project.output


class PageLinks(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.ids, self.links = [], []
        self.feed(file.read_text())

    def handle_starttag(self, tag, attributes):
        self.ids += [value for name, value in attributes if name == "id"]
        self.links += [value for name, value in attributes if name == "href" and tag == "a"]


def test_no_link_is_broken_and_all_cards_are_one_file(registry_project):
    site = registry_project.directory / "results/site"
    pages = {file: PageLinks(file) for file in site.rglob("*.html")}
    for file, page in pages.items():
        assert len(set(page.ids)) == len(page.ids), file
        for link in (link for link in map(urlsplit, page.links) if not link.scheme):
            target = (file.parent / unquote(link.path)).resolve() if link.path else file
            assert target.is_relative_to(site), (file, link)
            assert target.is_file(), (file, link)
            assert not link.fragment or link.fragment in pages[target].ids, (file, link)
    cards = json.loads((site / "cards.json").read_text())["cards"]
    assert cards == [
        json.loads((site.parent / name / "card.json").read_text())
        for name in sorted([*REGISTRY, *OWN_AUDITS])
    ]


@pytest.mark.parametrize(("width", "media"), [(360, "screen"), (1200, "screen"), (700, "print")])
def test_every_page_in_a_browser(registry_project, browser, width, media):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.emulate_media(media=media)
    console_messages, requests = [], []
    page.on("console", lambda message: console_messages.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    for file in (registry_project.directory / "results/site").rglob("*.html"):
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width, file
    assert console_messages == []
    assert all(url.startswith("file:") for url in requests)


def test_the_overview_and_the_reproduction_page(registry_project, browser):
    page = browser.new_page()
    page.goto((registry_project.directory / "results/site/index.html").as_uri())
    for name, (*_, row, column) in REGISTRY.items():
        cell = page.locator(".matrix tbody tr").nth(row).locator("td").nth(column)
        assert cell.locator(f"[href='{name}.html']").count() == 1
    signs = dict(
        page.locator(".box").evaluate_all("boxes => boxes.map(box => [box.classList[2], box.innerText[1]])")
    )
    assert len(set(signs.values())) == len(signs) == 6

    page.get_by_role("link", name="Reproduction", exact=True).click()
    page.wait_for_url("**/reproduction.html")
    published = [
        measure
        for name in (*REGISTRY, *OWN_AUDITS)
        for measure in registry_project.read_card(name)["measures"].values()
        if measure["published"] is not None
    ]
    assert page.locator(".measures tbody tr:not(.section)").count() == len(published)
    counts = [
        len(published),
        *(
            sum(measure["basis"] == basis for measure in published)
            for basis in ("measured", "derived", "quoted", None)
        ),
    ]
    counts += [sum(measure["agrees"] is side for measure in published) for side in (True, False)]
    assert page.locator("#counts tr").last.locator("td").all_inner_texts() == list(map(str, counts))


@pytest.mark.parametrize("name", ["evolm", "rzero", "coral", "alphaevolve"])
def test_with_no_findings_only_the_registrys_figures_are_plotted_as_audited(name):
    plot = build_quoted_card(name).summary_plot
    sources = {(row.basis, row.source) for row in plot.rows if row.role == "audited"} if plot else set()
    assert sources == ({("quoted", "RSI Audit Registry")} if name in ("evolm", "rzero") else set())


def test_every_system_has_the_key_finding_and_summary_plot_that_its_build_supports(registry_project):
    for name in (*REGISTRY, *OWN_AUDITS):
        card = registry_project.read_card(name)
        # The shared mirror has neither FunSearch's heuristics nor CORAL's kernel.
        assert (bool(card["key_finding"]), bool(card["summary_plot"])) == (
            name != "funsearch",
            name != "coral",
        )
        rows = card["summary_plot"]["rows"] if card["summary_plot"] else []
        for row in (row for row in rows if row["basis"] != "quoted"):
            measure = card["measures"][row["measure"]]
            assert (row["value"], row["basis"]) == (measure["value"], measure["basis"])
