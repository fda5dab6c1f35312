"""`realgain paper`."""

import argparse

import realgain
from realgain.cli import arguments
from realgain.utils.formatting import escape_control_characters


def register_command(commands: arguments.Subparsers) -> None:
    """Add `paper` to `commands`."""
    parser = commands.add_parser(
        "paper",
        help="write a card as a LaTeX table and PDF figures",
        description="Write table.tex, a PDF for each of the card's plots, and a main.tex that shows them "
        "all. The card is an entry's card.json, or what `realgain audit --json` wrote.",
    )
    parser.add_argument("card", metavar="CARD.json")
    parser.add_argument("output_directory", metavar="DIR")
    parser.set_defaults(command=run_paper)


def run_paper(options: argparse.Namespace) -> int:
    """Write the files for the card in `options`, print their paths, and return the exit code."""
    for file in realgain.paper(options.card, options.output_directory):
        print(escape_control_characters(str(file)))
    return 0
