"""`realgain init`."""

import argparse
import shlex
from pathlib import Path

from realgain.cli import arguments


def register_command(commands: arguments.Subparsers) -> None:
    """Add `init` to `commands`."""
    parser = commands.add_parser(
        "init",
        help="start a project that audits your own loop",
        description="Write a commented entry into DIR, for `realgain run`. Nothing there is overwritten.",
    )
    parser.add_argument("directory", metavar="DIR", type=Path)
    parser.add_argument(
        "--from",
        dest="template",
        choices=("scores", "checkpoints"),
        default="scores",
        help="what you have: a table of scores (the default), or checkpoints and a judge template",
    )
    parser.add_argument("--name", default="my-loop", help="the entry's id (default: my-loop)")
    parser.set_defaults(command=run_init)


def run_init(options: argparse.Namespace) -> int:
    """Create the project that `options` describe, and return the exit code."""
    from realgain.pipeline.scaffolding import create_project

    entry_file = create_project(options.directory, options.name, options.template)
    print(f"Wrote {entry_file}. Edit it, then:\n  cd {shlex.quote(str(options.directory))} && realgain run")
    return 0
