"""A card whose every text holds markup."""

from support import write_entry

from realgain.cards.builder import build_card
from realgain.comparison.findings import CHANGE_AXIS
from realgain.entries.loader import load_entry
from realgain.finding import Finding

MARKUP = "<img src=x onerror=alert(1)> *a* _b_ | [c](https://example.org) `d` &amp; </td>"


def build_markup_card(directory):
    measures = {
        "computed": {"title": MARKUP, "function": "adapter.f"},
        "quoted": {"title": "Quoted", "published": 0.123, "source": MARKUP, "requires": "a GPU"},
    }
    entry = load_entry(
        write_entry(directory, "def f(): ...", title=MARKUP, summary=MARKUP, measures=measures)
    )
    return build_card(
        "demo", entry, {"computed": Finding(value=0.1, ci=(-0.1, 0.3), axis=CHANGE_AXIS, notes=[MARKUP])}
    )
