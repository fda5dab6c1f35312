"""`realgain sheet`."""

import argparse
import json
from dataclasses import asdict

import realgain
from realgain.cli import arguments, outputs
from realgain.cli.outputs import print_result
from realgain.utils.formatting import escape_control_characters


def register_command(commands: arguments.Subparsers) -> None:
    """Add `sheet` to `commands`."""
    parser = commands.add_parser(
        "sheet",
        help="write a blind, shuffled sheet of answers to label",
        description="Draw random items from tables of version, item, prompt and response, and write each "
        "version's answer to them with nothing that tells which is which. Fill in the label column, and "
        "give the sheet to `realgain audit --labels`. A sheet is never overwritten.",
    )
    parser.add_argument("answers", metavar="ANSWERS", nargs="+")
    parser.add_argument("sheet", metavar="SHEET.xlsx")
    parser.add_argument("--rows", type=int, metavar="N", help="about how many answers to draw (default: 200)")
    parser.add_argument(
        "--samples",
        type=int,
        metavar="N",
        help="of each version's answers to an item (default: 1)",
    )
    parser.add_argument("--seed", type=int, help="for the draw")
    parser.add_argument(
        "--after",
        nargs="+",
        action="extend",
        default=[],
        metavar="SHEET",
        help="earlier sheets, whose answers are not drawn again",
    )
    arguments.add_column_option(parser)
    arguments.add_json_option(parser)
    parser.set_defaults(command=run_sheet)


def run_sheet(options: argparse.Namespace) -> int:
    """Write the annotation sheet that `options` describe, print its summary, and return the exit code."""
    outputs.protect_inputs([*options.answers, *options.after, options.sheet], [options.json])
    summary = realgain.sheet(
        options.answers,
        options.sheet,
        columns=dict(options.column),
        **arguments.get_provided_options(options, "rows", "samples", "seed", "after"),
    )
    lines = [
        f"{options.sheet} has {summary.answers:,} of {summary.of_answers:,} answers, "
        f"to {summary.items:,} of {summary.of_items:,} items.",
        "Label each with a number (higher is better) or with yes or no. Then give the sheet to "
        "`realgain audit --labels`, or to an entry's `read_labels`.",
        *(f"Warning: {warning}" for warning in summary.warnings),
    ]
    print_result(
        options.json,
        lambda: json.dumps(asdict(summary), indent=2) + "\n",
        lambda: escape_control_characters("\n".join(lines)) + "\n",
    )
    return 0
