"""The site in a real browser."""

from dataclasses import replace

import pytest
from page_support import MARKUP, build_markup_card

from realgain.jobs.write_site import build_site
from realgain.report.site import write_site
from realgain.utils.files import write_rows


@pytest.fixture
def card(tmp_path):
    return build_markup_card(tmp_path)


@pytest.mark.parametrize(("width", "color_scheme"), [(360, "dark"), (1200, "light")])
def test_the_site_in_a_browser(browser, card, tmp_path, width, color_scheme):
    (tmp_path / "card.json").write_text(card.to_json())
    build_site(tmp_path / "site", [str(tmp_path / "card.json")])
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=color_scheme)
    console_messages, requests = [], []
    page.on("console", lambda message: console_messages.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    page.goto((tmp_path / "site/index.html").as_uri())
    with page.expect_navigation():
        page.locator(".overview .name").click()
    assert page.inner_text("h1") == MARKUP
    assert [heading[0] for heading in page.locator("h2").all_inner_texts()] == list("ABCDE")
    assert page.locator("img").count() == 0
    background = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g).map(Number)")
    assert (max(background) < 128) == (color_scheme == "dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    computed, published = page.locator("#quoted td").all_inner_texts()
    assert computed.split() == ["not", "computed", "see", "note", "1"]
    assert published.startswith("0.123 quoted")

    dot, bar, zero = (page.locator(mark).bounding_box() for mark in ("circle", ".interval", ".reference"))
    assert bar["width"] > 100
    assert dot["x"] + dot["width"] / 2 == pytest.approx(bar["x"] + bar["width"] / 2, abs=2)
    assert zero["x"] == pytest.approx(bar["x"] + bar["width"] / 4, abs=3)
    assert console_messages == []
    assert all(url.startswith("file:") for url in requests)


def test_a_published_table_escapes_markup_and_withholds_responses(browser, card, tmp_path):
    rows = [
        {"version": MARKUP, "score": 1, "response": "private", "notes": "private " * 50 * n} for n in range(2)
    ]
    write_rows(tmp_path / "python/scores.jsonl", rows)
    card.measures[0].tables.append("python/scores.jsonl")
    write_site(tmp_path / "site", {tmp_path: card})
    page = browser.new_page()
    page.goto((tmp_path / "site/demo.html").as_uri())
    with page.expect_navigation():
        page.get_by_role("link", name="table scores").click()
    assert page.locator("td").all_inner_texts() == [MARKUP, "1"] * 2
    assert "stay off the site: response, notes" in page.inner_text("main")
    assert not any("private" in file.read_text() for file in (tmp_path / "site").rglob("*") if file.is_file())


def test_a_table_pages_through_all_rows_and_searches_them(browser, card, tmp_path):
    versions = ["start"] * 120 + ["</script><!--end"] * 130
    rows = [{"version": name, "item": 2**60 + index, "score": 0.5} for index, name in enumerate(versions)]
    write_rows(tmp_path / "python/scores.jsonl", rows)
    card.measures[0].tables.append("python/scores.jsonl")
    write_site(tmp_path / "site", {tmp_path: card})
    page = browser.new_page()
    page.goto((tmp_path / "site/tables/demo/scores.html").as_uri())
    cells = page.locator("td").all_text_contents()
    while page.get_by_role("button", name="Next").is_enabled():
        page.get_by_role("button", name="Next").click()
        cells += page.locator("td").all_text_contents()
    assert cells == [str(value) for row in rows for value in row.values()]

    page.get_by_label("Search").fill("END")
    assert page.inner_text("output") == "Page 1 of 2; rows: 130"
    assert page.locator("tbody th").first.inner_text() == "121"


def test_the_reproduction_page_starts_with_disagreements_and_filters_the_rest(browser, card, tmp_path):
    quoted = card.measures[1]
    computed = replace(quoted, basis="measured", requires=[])
    measures = [
        quoted,
        replace(computed, id="same", title="Same", agrees=True),
        replace(computed, id="other", title="Other", value=0.5, agrees=False),
    ]
    card = card.model_copy(update={"measures": measures, "published_verdict": "holds"})
    write_site(tmp_path / "site", {tmp_path: card})
    page = browser.new_page()
    page.goto((tmp_path / "site/about/reproduction.html").as_uri())
    assert page.locator("h2").all_inner_texts()[:2] == ["Verdicts that differ", "Numbers that differ"]
    assert page.locator("#differences th a").all_inner_texts() == ["Other"]

    visible_titles = page.locator("#numbers th a:visible")
    page.select_option("[name=basis]", "measured")
    assert visible_titles.all_inner_texts() == ["Same", "Other"]
    page.select_option("[name=result]", "agrees")
    assert visible_titles.all_inner_texts() == ["Same"]
    page.get_by_label("Search").fill("other")
    assert page.inner_text("output") == "0 of 3 shown"
