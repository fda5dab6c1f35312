"""`realgain probe`."""

import argparse
import json
from dataclasses import asdict

import realgain
from realgain.cli import arguments, outputs
from realgain.cli.outputs import EXIT_DEFECT_FOUND, print_result
from realgain.errors import Refusal


def register_command(commands: arguments.Subparsers) -> None:
    """Add `probe` to `commands`."""
    parser = commands.add_parser(
        "probe",
        help="see on which tasks commit-first judging would help",
        description="Have a judge solve rows of id, kind, question and reference, and grade it. Without "
        "--judge, the rows are its attempts: several for each id, with a response. "
        "Exits 3 if, on any task, commit-first is likely to lock in the judge's error.",
    )
    parser.add_argument("tasks", metavar="TASKS")
    parser.add_argument(
        "--judge", metavar="MODEL", help="a hub id, a directory, or a name that --server knows"
    )
    parser.add_argument("--server", metavar="URL", help="of an OpenAI-compatible server")
    parser.add_argument("--key-variable", metavar="NAME", help="the environment variable that holds its key")
    parser.add_argument("--samples", type=int, metavar="N", help="attempts at each task (default: 16)")
    parser.add_argument("--temperature", type=float, help="as the judge will commit at (default: 0.7)")
    parser.add_argument("--max-tokens", type=int, metavar="N", help="for each attempt (default: 1024)")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--store", metavar="DIR", help="where answers are kept (default: results/store)")
    parser.add_argument("--kind", help="for the rows that name none")
    arguments.add_timeout_option(parser)
    arguments.add_column_option(parser)
    arguments.add_json_option(parser)
    parser.set_defaults(command=run_probe)


def run_probe(options: argparse.Namespace) -> int:
    """Probe the judge on the tasks in `options`, print the result, and return the exit code."""
    from realgain.report.terminal import format_probe_results

    outputs.protect_inputs([options.tasks, options.judge, options.store or "results/store"], [options.json])
    if options.server and not options.judge:
        raise Refusal("--server needs --judge, the name of the served model")
    names = ("judge", "samples", "temperature", "max_tokens", "seed", "store", "kind", "seconds")
    tasks = realgain.probe(
        options.tasks,
        server={"url": options.server, "key_variable": options.key_variable} if options.server else None,
        columns=dict(options.column),
        **arguments.get_provided_options(options, *names),
    )
    result = {"format_version": 1, "tasks": list(map(asdict, tasks))}
    print_result(
        options.json, lambda: json.dumps(result, indent=2) + "\n", lambda: format_probe_results(tasks)
    )
    return EXIT_DEFECT_FOUND if any(task.outlook == "locks in" for task in tasks) else 0
