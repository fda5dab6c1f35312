"""Save the top of a card as the README's picture. It needs Chromium on PATH, and playwright."""

import argparse
from pathlib import Path

from benchmarks.viewer import open_browser_page

REPOSITORY = Path(__file__).parents[1]
PAGE_WIDTH = 1100
# In pixels, below the last plot.
BOTTOM_MARGIN = 12


def capture_card(card_file: Path, output_file: Path) -> None:
    """Write the verdict box of the HTML page `card_file`, to its last plot, to the PNG `output_file`."""
    with open_browser_page() as page:
        page.set_viewport_size({"width": PAGE_WIDTH, "height": PAGE_WIDTH})
        page.goto(card_file.resolve().as_uri())
        box = page.locator("section.verdict").bounding_box()
        plot = page.locator("section.verdict figure").last.bounding_box()
        height = plot["y"] + plot["height"] + BOTTOM_MARGIN - box["y"]
        page.screenshot(path=output_file, clip=box | {"height": height})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("card", nargs="?", type=Path, default=REPOSITORY / "results/smollm2/card.html")
    parser.add_argument("--output", type=Path, default=REPOSITORY / "docs/card.png")
    options = parser.parse_args()
    capture_card(options.card, options.output)
