"""Cards as Markdown."""

import pytest
from markdown_it import MarkdownIt
from page_support import MARKUP, build_markup_card

from realgain.report import pages


@pytest.fixture
def card(tmp_path):
    return build_markup_card(tmp_path)


def test_markdown_escapes_markup(card):
    tokens = MarkdownIt("commonmark").enable("table").parse(pages.markdown(card))
    cells = [token.children for token in tokens if token.type == "inline" and "onerror" in token.content]
    assert len(cells) == 5
    for children in cells:
        assert {child.type for child in children} == {"text"}
        assert MARKUP in "".join(child.content for child in children)
