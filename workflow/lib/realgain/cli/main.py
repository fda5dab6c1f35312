"""Dispatch to the subcommand, and turn a `Refusal` into one message and exit code 2."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from realgain.cli import (
    audit,
    benchmarks,
    checks,
    compare,
    grade,
    init,
    paper,
    probe,
    rerun,
    run,
    sheet,
    summary,
)
from realgain.cli.colors import print_message
from realgain.cli.outputs import EXIT_INPUT_ERROR
from realgain.errors import ERROR_PREFIX, Refusal


def run_console_script() -> NoReturn:
    """Run `main` as the `realgain` executable, and exit with its status."""
    # Garbage collection, while pandas loads and again at exit, would add 35% to 40% to the CPU time of
    # `compare` or `audit` on 1,319 items. The threshold and the freeze are both needed.
    gc.set_threshold(200_000)
    # By default, OpenBLAS's idle threads spin for 2**28 cycles once numpy or scipy is loaded.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    # pydantic would read every installed package's entry points, here and in each job.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    status = main()
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line `argv` (default: `sys.argv[1:]`), and return the exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="realgain", description="Check whether a reported gain is real.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (compare, audit, sheet, paper, summary, grade, probe, checks, benchmarks, init):
        module.register_command(commands)
    commands.add_parser("run", help="build the audit cards and the site of the entries in this directory")
    commands.add_parser("rerun", help="rerun two checkpoints on benchmarks, against a fair baseline")
    try:
        if list(argv[:1]) == ["rerun"]:
            rerun.run_rerun(argv[1:])
        if list(argv[:1]) == ["run"]:
            run.run_pipeline(argv[1:])
        if list(argv) == ["--version"]:
            # Imported only here, since it would be a quarter of a short command's time.
            from importlib.metadata import version

            print(f"realgain {version('realgain')}")
            return 0
        options = parser.parse_args(argv)
        return int(options.command(options))
    except Refusal as refusal:
        print_message(f"{ERROR_PREFIX}{refusal.command_message or refusal}")
        return EXIT_INPUT_ERROR
    except MemoryError:
        print_message(f"{ERROR_PREFIX}there is not enough memory for input of this size")
        return EXIT_INPUT_ERROR
    except BrokenPipeError:
        # The reader, such as `head`, closed the pipe. Flushing stdout at exit would raise again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
