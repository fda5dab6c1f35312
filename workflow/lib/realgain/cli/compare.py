"""`realgain compare`."""

import argparse

import realgain
from realgain.cli import arguments, outputs
from realgain.cli.outputs import print_result


def register_command(commands: arguments.Subparsers) -> None:
    """Add `compare` to `commands`."""
    parser = commands.add_parser(
        "compare",
        help="compare two result files or directories, item by item",
        description="Compare two result files or directories, or two versions of one table, item by item. "
        "Reads CSV, TSV, JSON Lines and Parquet, and the logs of lm-evaluation-harness, OLMES, Inspect, "
        "EvalPlus, SWE-bench, lighteval, Terminal-Bench, Harbor, AlpacaEval, MT-Bench, LiveCodeBench "
        "and BFCL.",
    )
    parser.add_argument("first", metavar="START")
    parser.add_argument("second", metavar="END", nargs="?")
    arguments.add_table_options(parser)
    parser.add_argument("--pass-at", type=int, metavar="K", help="score each item by pass@K over its samples")
    parser.add_argument(
        "--items",
        action="append",
        default=[],
        metavar="FILE|N",
        help="the attempted ids, or their number, for SWE-bench layouts that leave failures out",
    )
    parser.add_argument(
        "--pair-by-id", action="store_true", help="trust the ids, though the questions seem to differ"
    )
    parser.add_argument(
        "--regrade",
        metavar="KIND",
        help="grade the raw responses again, as numeric, math, choice, text or code",
    )
    parser.add_argument(
        "--html", metavar="PATH", help="also write one HTML file, with the responses side by side"
    )
    parser.set_defaults(command=run_compare)


def run_compare(options: argparse.Namespace) -> int:
    """Print the comparison that `options` describe, and return the exit code."""
    from realgain.report.terminal import format_comparison

    outputs.protect_inputs([options.first, options.second, *options.items], [options.json, options.html])
    result = realgain.compare(
        options.first,
        options.second,
        pass_at=options.pass_at,
        items=options.items,
        pair_by_id=options.pair_by_id,
        regrade=options.regrade,
        viewer=bool(options.html),
        **arguments.get_table_options(options),
    )
    if options.html:
        from realgain.report.pages import comparison_html

        title = options.second and f"From {options.first} to {options.second}"
        outputs.save_output(options.html, comparison_html(result, title))
    print_result(options.json, result.to_json, lambda: format_comparison(result))
    return 0
