"""Cards and entries of earlier format versions still load."""

import json
from html import unescape

from support import REPOSITORY

from realgain.cards.schema import Card
from realgain.entries.loader import load_entry
from realgain.report import pages


def test_a_format_1_card_loads_without_loss():
    file = REPOSITORY / "tests/stored/card-1.json"
    stored, loaded = json.loads(file.read_text()), Card.from_file(file).model_dump(mode="json")

    def is_superset(actual, expected):
        if isinstance(expected, dict):
            return all(is_superset(actual[key], value) for key, value in expected.items())
        return (
            len(actual) == len(expected) and all(map(is_superset, actual, expected, strict=True))
            if isinstance(expected, list)
            else actual == expected
        )

    assert is_superset(loaded, stored)
    assert stored["headline"] in pages.markdown(Card.from_file(file))
    assert stored["summary"] in unescape(pages.html(Card.from_file(file)))
    assert "Is the gain real?" in pages.render_page("index", cards=[Card.from_file(file)], site_root="")


def test_a_format_1_entry_loads():
    assert list(load_entry(REPOSITORY / "tests/stored/entry-1").steps) == [
        "items",
        "answers",
        "graded",
        "harness",
    ]
