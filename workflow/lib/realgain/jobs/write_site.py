"""Write the static site from the cards."""

import json
from pathlib import Path

from realgain.cards.schema import Card
from realgain.report.site import write_site
from realgain.viewer_data import VIEWER_FILE


def build_site(output: Path, cards: list[str]) -> None:
    """Write the site of the card.json files `cards` to the directory `output`."""
    write_site(output, {path.parent: _read_card(path) for path in map(Path, cards)})


def _read_card(path: Path) -> Card:
    card = Card.from_file(path)
    if card.publish.viewer:
        card.viewer = json.loads(path.with_name(VIEWER_FILE).read_bytes())
    return card
