"""Write the static site: an index, a guide, the reproduction page, and each card with its tables."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath

from realgain.cards.schema import Card
from realgain.report.pages import render_page
from realgain.report.redaction import Redactor
from realgain.utils.files import read_rows, write_rows, write_text

# In every card's page, and in no file that a user keeps beside them.
CARD_PAGE_MARKER = b'<p class="soft">Audit card <code>'


@dataclass(frozen=True)
class PublishedTable:
    """What the page of a redacted table shows."""

    name: str
    columns: list[str]
    withheld_columns: list[str]
    row_count: int
    # The rows as JSON Lines, escaped so that no value can end the script element that holds them.
    json_lines: str


def write_site(site_directory: Path, cards: Mapping[Path, Card]) -> None:
    """Write the site to `site_directory`. `cards` is keyed by the directory that holds each card's tables.

    The guide and the reproduction page go in a subdirectory, where no card's id can collide with them.
    """
    _remove_card_pages(site_directory)
    public_cards = [_publish_card(site_directory, directory, card) for directory, card in cards.items()]
    for name in ("guide", "reproduction"):
        write_text(
            site_directory / f"about/{name}.html", render_page(name, cards=public_cards, site_root="../")
        )
    document = {"format_version": 1, "cards": [card.model_dump(mode="json") for card in public_cards]}
    write_text(site_directory / "cards.json", json.dumps(document, indent=2) + "\n")
    # Without it, GitHub Pages would put the files through Jekyll.
    write_text(site_directory / ".nojekyll", "")
    write_text(site_directory / "index.html", render_page("index", cards=public_cards, site_root=""))


def _remove_card_pages(site_directory: Path) -> None:
    shutil.rmtree(site_directory / "tables", ignore_errors=True)
    for file in site_directory.glob("*.html"):
        if CARD_PAGE_MARKER in file.read_bytes():
            file.unlink()


def _publish_card(site_directory: Path, directory: Path, card: Card) -> Card:
    """Write the pages of `card` and its tables, and return it as published."""
    redactor = Redactor(card)
    for path in sorted({path for measure in card.measures for path in measure.tables}):
        output_file = site_directory / "tables" / card.id / PurePath(path).name
        table = _publish_table(directory / path, output_file, redactor)
        write_text(
            output_file.with_suffix(".html"), render_page("table", card=card, table=table, site_root="../../")
        )
    public_card = redactor.redact_card()
    write_text(site_directory / f"{card.id}.html", render_page("card", card=public_card, site_root=""))
    return public_card


def _publish_table(file: Path, output_file: Path, redactor: Redactor) -> PublishedTable:
    columns, withheld_columns = redactor.select_columns(read_rows(file))
    write_rows(output_file, redactor.redact_rows(read_rows(file), columns))
    json_lines = output_file.read_text(encoding="utf-8").replace("<", "\\u003c")
    return PublishedTable(output_file.stem, columns, withheld_columns, json_lines.count("\n"), json_lines)
