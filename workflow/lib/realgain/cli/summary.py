"""`realgain summary`: comparisons from the summary statistics that a paper reports."""

import argparse
import json
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from realgain.cli import arguments
from realgain.cli.outputs import print_result
from realgain.errors import Refusal

if TYPE_CHECKING:
    from realgain.finding import Finding


def register_command(commands: arguments.Subparsers) -> None:
    """Add `summary` and its subcommands to `commands`."""
    summary_parser = commands.add_parser("summary", help="compare from published counts, means or win rates")
    subcommands = summary_parser.add_subparsers(required=True, dest="kind", metavar="KIND")

    counts_parser = subcommands.add_parser("counts", help="passes out of items, as in 458/1319 742/1319")
    counts_parser.add_argument("sides", nargs=2, type=_parse_fraction, metavar="PASSED/ITEMS")
    flips_parser = subcommands.add_parser("flips", help="how many of the same items were gained and lost")
    for name in ("gained", "lost", "items"):
        flips_parser.add_argument(f"--{name}", type=int, required=True, metavar="N")
    means_parser = subcommands.add_parser(
        "means", help="a mean, an SD and a number of runs or items on each side"
    )
    for name, value_type in (("means", float), ("sds", float), ("n", int)):
        means_parser.add_argument(
            f"--{name}", nargs=2, type=value_type, required=True, metavar=("START", "END")
        )
    for parser in (counts_parser, flips_parser, means_parser):
        arguments.add_claim_options(parser)
        parser.set_defaults(command=_run_comparison)

    wins_parser = subcommands.add_parser("wins", help="pairwise judgements of the end against the start")
    for name in ("wins", "losses", "ties"):
        wins_parser.add_argument(f"--{name}", type=int, required=name != "ties", default=0, metavar="N")
    wins_parser.set_defaults(command=_run_wins)

    best_of_parser = subcommands.add_parser(
        "best-of", help="what keeping the best of many submissions gains by luck"
    )
    best_of_parser.add_argument("--gain", type=float, required=True, help="the best score minus the first")
    best_of_parser.add_argument("--submissions", type=int, required=True, metavar="N")
    best_of_parser.add_argument(
        "--first", type=float, help="the first score, as a fraction; requires --items"
    )
    best_of_parser.add_argument("--items", type=int, metavar="N", help="the size of the test")
    best_of_parser.add_argument("--sd", type=float, help="the SD of the submissions' scores")
    best_of_parser.set_defaults(command=_run_best_of)
    for parser in subcommands.choices.values():
        arguments.add_json_option(parser)


def _run_comparison(options: argparse.Namespace) -> int:
    from realgain.comparison.options import normalise_claimed_gain
    from realgain.measures import published
    from realgain.report.terminal import format_comparison

    if options.kind == "counts":
        result = published.compare_pass_counts(*options.sides[0], *options.sides[1])
    elif options.kind == "flips":
        result = published.compare_flip_counts(
            options.gained, options.lost, options.items, options.lower_is_better
        )
    else:
        start, end = zip(options.means, options.sds, options.n, strict=True)
        result = published.compare_means(*start, *end)
    claimed = normalise_claimed_gain(options.claimed, options.lower_is_better)
    result = replace(result, lower_is_better=options.lower_is_better, claimed=claimed)
    print_result(options.json, result.to_json, lambda: format_comparison(result))
    return 0


def _run_wins(options: argparse.Namespace) -> int:
    from realgain.measures.published import compute_win_rate

    return _print_findings(
        options, {"win_rate": compute_win_rate(options.wins, options.losses, options.ties)}
    )


def _run_best_of(options: argparse.Namespace) -> int:
    from realgain.measures.best_of_n import (
        compute_best_of_n_null_from_items,
        compute_best_of_n_null_from_spread,
    )

    if (options.first is None) != (options.items is None) or (options.first is None and options.sd is None):
        raise Refusal("expected the noise as --first with --items, as --sd, or both")
    findings = {}
    if options.first is not None:
        findings["luck_from_items"] = compute_best_of_n_null_from_items(
            options.gain, options.submissions, options.first, options.items
        )
    if options.sd is not None:
        findings["luck_from_spread"] = compute_best_of_n_null_from_spread(
            options.gain, options.submissions, options.sd
        )
    return _print_findings(options, findings)


def _print_findings(options: argparse.Namespace, findings: dict[str, Finding]) -> int:
    from realgain.report.terminal import format_finding

    print_result(
        options.json,
        lambda: json.dumps({name: asdict(finding) for name, finding in findings.items()}, indent=2) + "\n",
        lambda: "".join(
            format_finding(name.replace("_", " "), finding) for name, finding in findings.items()
        ),
    )
    return 0


def _parse_fraction(text: str) -> tuple[int, int]:
    try:
        pass_count, item_count = map(int, text.replace(",", "").split("/"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected two counts, as in 458/1319, got '{text}'") from None
    return pass_count, item_count
