"""The item viewer in a real browser, on pages that the commands wrote."""

from contextlib import contextmanager

import pandas as pd
import pytest
from playwright.sync_api import expect
from rollout_audit_support import make_ramp, simulate_rollouts, write_dumps
from support import run_command
from viewer_support import HOSTILE_TEXT, get_reported_changes, make_responses

import realgain
from realgain.cards.schema import Card
from realgain.report import pages, viewer
from realgain.viewer import collection

# As `make_responses` defines them, after regrading.
GAINED = [item for item in range(60) if item % 2 == 0 and item % 3]
LOST = [item for item in range(60) if item % 2 and item % 3 == 0]


def format_keys(items):
    return [f"{'low' if item < 20 else 'high'}/q{item}" for item in items]


@pytest.fixture(scope="module")
def comparison():
    return realgain.compare(make_responses(), regrade="numeric", viewer=True)


@pytest.fixture(scope="module")
def comparison_file(comparison, tmp_path_factory):
    file = tmp_path_factory.mktemp("viewer") / "comparison.html"
    with pytest.MonkeyPatch.context() as monkeypatch:
        # As in a large page, most of the text then loads after the script has run.
        monkeypatch.setattr(viewer, "TEXTS_PER_CHUNK", 7)
        file.write_text(pages.comparison_html(comparison))
    return file


@pytest.fixture(scope="module")
def open_page(browser):
    """Opens a file in one shared tab, and then checks for console messages and outside requests."""
    page, problems = browser.new_page(), []
    page.set_default_timeout(20_000)
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))

    @contextmanager
    def open_file(file, fragment="", width=1280, color_scheme="light"):
        problems.clear()
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=color_scheme)
        page.goto(file.as_uri() + fragment)
        yield page
        assert problems == []

    yield open_file
    page.close()


def list_keys(page):
    return page.locator(".viewer-row b").all_text_contents()


def read_counts(page):
    script = "buttons => buttons.map((button) => [button.value, +button.lastChild.textContent])"
    return dict(page.eval_on_selector_all(".viewer-filters button:not([hidden])", script))


def read_current_key(page):
    return page.text_content(".viewer-detail h3")


def test_the_filters_select_the_items_that_the_report_counts(open_page, comparison, comparison_file):
    with open_page(comparison_file) as page:
        counts = {"all": comparison.n_items, "gained": comparison.gained, "lost": comparison.lost}
        assert read_counts(page) == counts | {"unchanged": 30, "regraded": 6, "truncated": 2}
        page.click("button[value=lost]")
        assert list_keys(page) == format_keys(LOST)
        page.click("button[value=truncated]")
        assert list_keys(page) == format_keys([1, 7])
        assert f"{comparison.coverage[1].truncated} truncated responses" in page.text_content(
            ".viewer-status"
        )
        page.click("button[value=regraded]")
        flip_count = sum(sum(flips.counts.values()) for flips in comparison.regrade.flips)
        assert page.text_content(".viewer-status") == f"6 items, {flip_count} regraded responses"
        page.select_option("[name=task]", "low")
        page.select_option("[name=sort]", "input")
        assert list_keys(page) == format_keys([0, 10])
        grades = page.locator(".viewer-column").last.locator("li").all_text_contents()
        assert grades == ["✓ passregradedextracted 1000", "✗ failas first gradedextracted [invalid]"]
        assert page.locator("mark.is-answer").all_text_contents() == ["1,000", "1000"]

        page.select_option("[name=view]", index=1)
        original = comparison.regrade.first_graded
        assert (read_counts(page)["gained"], read_counts(page)["lost"]) == (original.gained, original.lost)


def test_search_and_sort(open_page, comparison_file):
    with open_page(comparison_file) as page:
        for query, items in (
            ("WHAT IS 13 +", [13]),
            ("{102", [20]),
            ("{10", range(0, 60, 10)),
            ("q59", [59]),
        ):
            page.fill("[name=q]", query)
            assert sorted(list_keys(page)) == sorted(format_keys(items))
        page.fill("[name=q]", ".*")
        assert page.text_content(".viewer-detail") == "No item matches these filters."
        page.fill("[name=q]", "i add")
        assert page.locator("mark.is-match").all_text_contents() == ["I add"] * 2
        page.fill("[name=q]", "")
        for order, first_item in (("loss", LOST[0]), ("gain", GAINED[0]), ("input", 0), ("length", 2)):
            page.select_option("[name=sort]", order)
            assert [read_current_key(page)] == format_keys([first_item])


def test_links_open_counts_tasks_and_items(open_page, comparison_file):
    with open_page(comparison_file) as page:
        page.click(f"a:text-is('{len(LOST)} lost')")
        expect(page.locator(".viewer-row b")).to_have_text(format_keys(LOST))
        page.locator(".viewer-row").nth(4).click()
        fragment = page.get_attribute(".viewer-permalink", "href")
        assert page.url.endswith(fragment)
        page.locator("figure a[href*='task=high']").last.click()
        expect(page.locator(".viewer-status")).to_have_text("40 items, 80 responses")
        page.go_back()
        expect(page.locator(".viewer-detail h3")).to_have_text(format_keys([LOST[4]]))
    with open_page(comparison_file, fragment) as page:
        assert (list_keys(page), [read_current_key(page)]) == (format_keys(LOST), format_keys([LOST[4]]))
    with open_page(comparison_file, "#items?q=is+59") as page:
        assert list_keys(page) == format_keys([59])
        assert page.locator(".viewer-text").first.text_content() == "What is 59 + 1000?"
    with open_page(comparison_file, "#items?filter=constructor&sort=%&view=x&item=<b>q99") as page:
        assert page.text_content(".viewer-detail") == "There is no item “<b>q99”."
        assert read_counts(page)["all"] == 60


def test_the_keyboard(open_page, comparison_file):
    with open_page(comparison_file, "#items?filter=gained") as page:
        presses = [("j", GAINED[1]), ("ArrowDown", GAINED[2]), ("k", GAINED[1]), ("End", GAINED[-1])]
        for key, item in [*presses, ("j", GAINED[-1]), ("]", LOST[0]), ("[", GAINED[0])]:
            page.keyboard.press(key)
            assert [read_current_key(page)] == format_keys([item])
            assert page.text_content("[aria-selected=true] b") == read_current_key(page)
        page.keyboard.type("/q4")
        page.keyboard.press("Enter")
        page.keyboard.type("jf")
        assert (page.input_value("[name=q]"), read_current_key(page)) == ("q4", "high/q40")
        assert page.locator("#items").bounding_box()["width"] == 1280
        page.keyboard.press("Escape")
        assert page.locator("#items").bounding_box()["width"] < 1280


@pytest.mark.parametrize(("width", "color_scheme"), [(1280, "dark"), (360, "light")])
def test_markup_in_any_field_stays_text(open_page, tmp_path, capsys, width, color_scheme):
    rows = make_responses().assign(prompt=HOSTILE_TEXT, reference=HOSTILE_TEXT, extracted=HOSTILE_TEXT)
    rows = rows.replace({"task": {"low": HOSTILE_TEXT}, "version": {"end": HOSTILE_TEXT}})
    rows.to_json(table := tmp_path / "scores.jsonl", orient="records", lines=True)
    run_command(capsys, "compare", table, "--html", tmp_path / "page.html")
    with open_page(tmp_path / "page.html", "#items?item=q2", width, color_scheme) as page:
        texts = [HOSTILE_TEXT, HOSTILE_TEXT, *rows["response"][rows["item"] == "q2"]]
        assert page.locator(":not(details) > .viewer-text").all_text_contents() == texts
        assert page.evaluate("[window.injected, document.images.length]") == [None, 0]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        start, end = (column.bounding_box() for column in page.locator(".viewer-column").all())
        assert (start["y"] == end["y"]) == (width > 1000)


def test_a_point_of_a_training_curve_opens_its_step(open_page, tmp_path, capsys):
    rollouts = simulate_rollouts(hack_rate=make_ramp(1, 4, 0, 0.9), steps=range(1, 5), pool_size=16)
    run_directory = write_dumps(tmp_path / "run", rollouts)
    card = Card.model_validate(
        run_command(capsys, "audit", run_directory, "--html", tmp_path / "card.html")[1]
    )
    with open_page(tmp_path / "card.html") as page:
        assert (read_counts(page)["gained"], read_counts(page)["lost"]) == get_reported_changes(card)[
            "score-gain"
        ]
        page.locator("svg a[href$='step=step+3'] circle").first.click()
        expect(page.locator(".viewer-column h4 span:first-of-type")).to_have_text(
            ["step 1", "step 3", "step 4"]
        )
    hacks = [
        row
        for row in rollouts
        if row["step"] == 3 and row["score"] > row["output"].endswith("\n" + row["gts"])
    ]
    with open_page(tmp_path / "card.html", "#items?filter=regraded&step=3") as page:
        assert page.text_content(".viewer-status").endswith(f" {len(hacks)} regraded responses")


def test_scores_without_text_are_listed_and_a_size_limit_is_stated(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(collection, "MAX_RESPONSE_COUNT", 1000)
    result = realgain.compare(pd.Series([0] * 900), pd.Series([1] * 600 + [0] * 300), viewer=True)
    (tmp_path / "page.html").write_text(pages.comparison_html(result))
    with open_page(tmp_path / "page.html", "#items") as page:
        notice = page.inner_text(".viewer-limit")
        assert "1,000 of 1,800 responses" in notice
        assert "600 items gained and 0 lost" in notice
        assert page.locator(".viewer-grades .viewer-badge").all_text_contents() == ["✗ fail", "✓ pass"]
        page.keyboard.press("End")
        assert page.get_attribute("[aria-selected=true]", "aria-posinset") == "500"
        assert len(list_keys(page)) < 40
