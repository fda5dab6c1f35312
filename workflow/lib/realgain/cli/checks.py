"""`realgain ranking`, `visibility`, `selection`, `luck` and `card`. They take rsi-audit's arguments."""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import realgain
from realgain.cli import arguments, outputs
from realgain.cli.outputs import EXIT_DEFECT_FOUND, EXIT_INPUT_ERROR, print_result
from realgain.errors import Refusal
from realgain.report import checks as check_reports

DEFECT_VERDICTS = ("FRAGILE", "LEAK", "SELECTION ON TEST", "LUCK MATERIAL")


def register_command(commands: arguments.Subparsers) -> None:
    """Add the five checks to `commands`."""
    _register_ranking(commands)
    _register_visibility(commands)
    _register_selection(commands)
    _register_luck(commands)
    _register_card(commands)


def _add_parser(
    commands: arguments.Subparsers, name: str, purpose: str, exit_note: str
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=purpose, description=f"{purpose.capitalize()}. {exit_note}"
    )
    arguments.add_json_option(parser)
    return parser


def _register_ranking(commands: arguments.Subparsers) -> None:
    parser = _add_parser(
        commands, "ranking", "test whether a leaderboard's order holds", "Exits 3 if it is FRAGILE."
    )
    parser.set_defaults(command=_run_ranking)
    parser.add_argument(
        "scores",
        nargs="+",
        metavar="SCORES",
        help="a table of agent, task and score; or a harness log for each agent, as PATH or NAME=PATH",
    )
    parser.add_argument(
        "--aggregate", choices=("geomean", "mean"), default="geomean", help="default: geomean"
    )
    parser.add_argument("--published", metavar="CSV", help="agent and value, which the scores must reproduce")
    parser.add_argument("--drop-mismatches", action="store_true", help="exclude the agents that do not")
    parser.add_argument("--order", metavar="A,B,C", help="the order to test (default: by the aggregate)")
    parser.add_argument("--top", type=int, default=6, metavar="N", help="test the first N (default: 6)")
    parser.add_argument("--resamples", type=int, default=10_000, metavar="N", help="default: 10000")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    arguments.add_direction_option(parser)
    parser.add_argument(
        "--missing",
        choices=("refuse", "zero", "drop"),
        default="refuse",
        help="count a missing score as 0, or drop its task",
    )
    parser.add_argument("--metric", metavar="NAME", help="the logs' metric, or the table's score column")
    parser.add_argument("--items", action="append", default=[], metavar="FILE|N", help="as for compare")
    arguments.add_column_option(parser)
    parser.add_argument("--html", metavar="PATH", help="also write a page with plots")


def _register_visibility(commands: arguments.Subparsers) -> None:
    parser = _add_parser(
        commands, "visibility", "look for answers that the agent can see", "Exits 3 on a LEAK."
    )
    parser.set_defaults(command=_run_visibility)
    parser.add_argument("path", metavar="PATH")
    for flag, description in (("grader", "the grader's files"), ("visible", "what the agent can see")):
        parser.add_argument(
            f"--{flag}",
            action="append",
            required=True,
            metavar="GLOB",
            help=f"{description}; may be repeated",
        )
    parser.add_argument(
        "--tasks", metavar="GLOB", help="the tasks' directories, from which the other globs start"
    )
    parser.add_argument("--rev", metavar="REV", help="read this git revision, and not the files on disk")
    parser.add_argument("--show", type=int, default=5, metavar="N", help="how many shared files to print")
    parser.add_argument("--exact", action="store_true", help="look only for identical files, which is faster")


def _register_selection(commands: arguments.Subparsers) -> None:
    parser = _add_parser(
        commands, "selection", "test whether a submission was picked on the graded set", "Exits 3 if so."
    )
    parser.set_defaults(command=_run_selection)
    parser.add_argument("devlog", metavar="DEVLOG", help="a table of candidate, dataset and score")
    parser.add_argument("--graded", required=True, metavar="NAME", help="the dataset of the reported score")
    parser.add_argument("--submitted", required=True, metavar="CANDIDATE")
    arguments.add_direction_option(parser)
    noise = parser.add_mutually_exclusive_group()
    noise.add_argument(
        "--items", type=int, metavar="N", help="the graded set's size, if scores are pass rates"
    )
    noise.add_argument(
        "--noise", type=_parse_proportion, metavar="SE", help="the standard error of one score"
    )


def _register_luck(commands: arguments.Subparsers) -> None:
    parser = _add_parser(
        commands, "luck", "count the passes that many attempts get by luck", "Exits 3 if they are MATERIAL."
    )
    parser.set_defaults(command=_run_luck)
    parser.add_argument(
        "--rate", type=_parse_proportion, required=True, help="one claim's chance: 0.001, 0.1%% or 1/1000"
    )
    parser.add_argument("--claims", metavar="CSV", help="run, claims and optionally headline")
    parser.add_argument("--total", type=int, metavar="N", help="or else: the claims in all")
    parser.add_argument("--top-max", type=int, metavar="M", help="and the most in one headline run")


def _register_card(commands: arguments.Subparsers) -> None:
    parser = _add_parser(
        commands, "card", "tally twelve requirements for a claim", "Exits 3 if it meets too few."
    )
    parser.set_defaults(command=_run_card)
    parser.add_argument("file", nargs="?", metavar="FILE", help="a filled template")
    parser.add_argument("--template", action="store_true", help="print an empty one")
    parser.add_argument("--markdown", action="store_true")
    parser.add_argument(
        "--require", type=int, default=1, metavar="N", help="how many it must meet (default: 1)"
    )


def _run_ranking(options: argparse.Namespace) -> int:
    logs = defaultdict[str, list[Any]](list)
    for agent, path in map(_parse_named_log, options.scores):
        logs[agent].append(path)
    outputs.protect_inputs(
        [*chain(*logs.values()), options.published, *options.items], [options.json, options.html]
    )
    names = ("aggregate", "published", "order", "top", "resamples", "seed", "lower_is_better")
    result = realgain.ranking(
        logs if options.scores[1:] else options.scores[0],
        columns=dict(options.column),
        **arguments.get_options(options, *names, "drop_mismatches", "missing", "metric", "items"),
    )
    if options.html:
        from realgain.report.pages import render_page

        outputs.save_output(options.html, render_page("ranking", result=result, site_root=None))
    status = _print_check_result(options, result, check_reports.format_ranking(result, options.top))
    return status if "pairs" in result else EXIT_INPUT_ERROR


def _run_visibility(options: argparse.Namespace) -> int:
    outputs.protect_inputs([options.path], [options.json])
    result = realgain.visibility(
        options.path, **arguments.get_options(options, "grader", "visible", "tasks", "rev", "exact")
    )
    return _print_check_result(options, result, check_reports.format_visibility(result, max(options.show, 0)))


def _run_selection(options: argparse.Namespace) -> int:
    outputs.protect_inputs([options.devlog], [options.json])
    result = realgain.selection(
        options.devlog,
        **arguments.get_options(options, "graded", "submitted", "lower_is_better", "noise", "items"),
    )
    return _print_check_result(options, result, check_reports.format_selection(result))


def _run_luck(options: argparse.Namespace) -> int:
    outputs.protect_inputs([options.claims], [options.json])
    result = realgain.luck(**arguments.get_options(options, "rate", "claims", "total", "top_max"))
    return _print_check_result(options, result, check_reports.format_luck(result))


def _run_card(options: argparse.Namespace) -> int:
    from realgain.checks.checklist import CHECKLIST_TEMPLATE

    if options.template:
        print(json.dumps(CHECKLIST_TEMPLATE, indent=1))
        return 0
    if not options.file:
        raise Refusal("expected a card's FILE, or --template for an empty one")
    outputs.protect_inputs([options.file], [options.json])
    result = realgain.card(options.file)
    format_result = (
        check_reports.format_checklist_markdown if options.markdown else check_reports.format_checklist
    )
    _print_check_result(options, result, format_result(result))
    return EXIT_DEFECT_FOUND if result["met"] < options.require else 0


def _print_check_result(options: argparse.Namespace, result: dict[str, Any], lines: Iterable[str]) -> int:
    print_result(
        options.json,
        lambda: json.dumps(result, indent=1, allow_nan=False) + "\n",
        lambda: check_reports.join_lines(lines),
    )
    return EXIT_DEFECT_FOUND if result.get("verdict") in DEFECT_VERDICTS else 0


def _parse_named_log(argument: str) -> tuple[str, str]:
    """Split `argument`, NAME=PATH or PATH, into the agent's name and the log's path."""
    name, separator, path = argument.partition("=")
    return (name, path) if separator and not Path(argument).exists() else (argument, argument)


def _parse_proportion(text: str) -> float:
    try:
        return float(Fraction(text) if "/" in text else text.replace("%", "e-2"))
    except ValueError, ArithmeticError:
        raise argparse.ArgumentTypeError(
            f"expected a number such as 0.001, 0.1% or 1/1000, got '{text}'"
        ) from None
