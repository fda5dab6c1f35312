"""`realgain run`: run Snakemake in the working directory, on the workflow bundled with this package."""

import argparse
import atexit
import gc
import io
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from realgain.cli.arguments import parse_gain
from realgain.entries.functions import WORKFLOW_DIRECTORY
from realgain.errors import Refusal
from realgain.utils.deferred_imports import defer_imports

PROFILES_DIRECTORY = WORKFLOW_DIRECTORY / "workflow/profiles"
LOCAL_EXECUTORS = (None, "local", "dryrun", "touch")
# Snakemake's default for --max-jobs-per-timespan, as jobs and seconds.
DEFAULT_RATE_LIMIT = (100, 1)
DEFAULT_QUIET = ("host", "reason")
# The destinations of Snakemake's options that ask for its own output.
OUTPUT_OPTIONS = ("dryrun", "verbose", "logger", "printshellcmds", "debug_dag", "show_failed_logs", "debug")
HELP_DESCRIPTION = """\
Build the audit cards and the site in results/. Only outdated jobs run, and an interrupted run resumes.

targets:
  (none), all, site  every entry in config/entries/ (or else every bundled entry), and the site
  ENTRY              that entry's card
  fetch              only the downloads, into results/mirror/"""
HELP_EPILOG = """\
common Snakemake options (`snakemake --help` lists the rest):
  --config KEY=VALUE set config keys; targets go before it
  --configfile FILE  read config keys from FILE, as well as from config/config.yaml
  --cores N          use at most N cores (default: all)
  --profile NAME     workstation, slurm, or a directory of your own
  --keep-going       after a job fails, run the jobs that do not depend on it
  --dry-run          list the jobs that would run
  --forceall         run every job again; a local model's cached responses are reused

common config keys:
  scale=full         also run the steps that need a GPU; rehearsal runs them on small proxy models
  engine=NAME        auto, vllm or transformers
  stop=early         evaluate in stages, and stop once the claims are settled
  shards=N           split each generate step into N jobs
  mirror=DIR         look for downloads in DIR first; with download=false, only there
  results=DIR        write to DIR (default: results)

examples:
  realgain run --plan
  realgain run smollm2
  realgain run evolm --profile slurm --config scale=full

Exits 1 if a job fails, and 2 if the input is invalid."""


def run_pipeline(
    arguments: Sequence[str], write_entry: Callable[[dict[str, object]], None] | None = None
) -> NoReturn:
    """Run Snakemake with `arguments`, or print the dry run if they include `--plan`, and exit.

    `write_entry` is called first, with the config.
    """
    # Collecting the DAG and the syntax trees of the fingerprints at exit would be much of a short run.
    atexit.register(gc.freeze)
    options, arguments = build_parser().parse_known_args(arguments)
    overrides = [] if options.min_effect is None else [f"min_effect={options.min_effect}"]
    # The defaults go first, so that the user's own --quiet wins; --snakefile ends its list.
    defaults = ["--rerun-incomplete", *["--verbose"] * (options.verbose > 1), "--quiet", *DEFAULT_QUIET]
    argv = [*defaults, "--snakefile", str(WORKFLOW_DIRECTORY / "Snakefile"), *arguments]
    argv = [
        _resolve_profile(argument) if previous == "--profile" else argument
        for previous, argument in zip(["", *argv], argv, strict=False)
    ]
    _validate_config_files(argv)
    # Snakemake imports every installed plugin, and Slurm's imports these for a report that few runs write.
    with defer_imports("numpy", "pandas"):
        import_module("snakemake.cli")
    if write_entry:
        write_entry(_read_config(argv, overrides)[1])
    if options.plan:
        _print_plan(argv, overrides)
        sys.exit(0)
    sys.exit(0 if _run_snakemake(argv, overrides, is_verbose=options.verbose > 0) else 1)


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of the options that are not Snakemake's."""
    parser = argparse.ArgumentParser(
        "realgain run",
        usage="%(prog)s [TARGET ...] [OPTION ...] [--config KEY=VALUE ...]",
        description=HELP_DESCRIPTION,
        epilog=HELP_EPILOG,
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=110),
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--plan", action="store_true", help="print what would be downloaded and generated, and run nothing")
    add(
        "--min-effect",
        type=parse_gain,
        metavar="GAIN",
        help="the smallest gain that matters, for each claim that states none",
    )
    add(
        "--verbose",
        action="count",
        default=0,
        help="show Snakemake's output in place of the progress bars; twice, its debug output too",
    )
    return parser


def _parse_snakemake_arguments(argv: list[str]) -> tuple[argparse.ArgumentParser, argparse.Namespace]:
    """Return Snakemake's parser and its options in `argv`. An error comes without its pages of usage."""
    from snakemake.cli import parse_args

    try:
        with redirect_stderr(io.StringIO()) as stderr:
            parser, options = parse_args(argv)
    except SystemExit as error:
        if not error.code:
            raise
        message = stderr.getvalue().strip().rpartition(": error: ")[2]
        raise Refusal(f"{message}; see `realgain run --help`") from None
    sys.stderr.write(stderr.getvalue())
    return parser, options


def _run_snakemake(argv: list[str], overrides: list[str], *, is_verbose: bool) -> bool:
    """Run Snakemake in this process, which saves starting a second one. Return whether it succeeded."""
    from snakemake.cli import args_to_api
    from snakemake.exceptions import print_exception

    try:
        parser, options = _parse_snakemake_arguments(argv)
        options.config = [*(options.config or ()), *overrides]
        if options.executor in LOCAL_EXECUTORS:
            _set_local_defaults(options)
        else:
            # Snakemake would cap the threads of each cluster job at this machine's core count.
            options.cores = None
        _unlock_after_killed_run(Path(options.directory or "."))
        if not is_verbose and not _requests_snakemake_output(options):
            _enable_progress_display(options)
        return bool(args_to_api(options, parser))
    except Refusal:
        raise
    except Exception as error:
        print_exception(error)
        return False


def _requests_snakemake_output(options: argparse.Namespace) -> bool:
    has_default_quiet = {value.item_to_choice() for value in options.quiet} == set(DEFAULT_QUIET)
    return not has_default_quiet or any(getattr(options, name) for name in OUTPUT_OPTIONS)


def _enable_progress_display(options: argparse.Namespace) -> None:
    """Select our logger plugin in `options`, and tell the jobs where to write their events."""
    from uuid import uuid4

    from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

    from realgain.cli import run_logger
    from realgain.utils.job_events import EVENT_DIRECTORY_VARIABLE

    # In the project, which a cluster's nodes share.
    directory = Path(options.directory or ".", ".snakemake/realgain-events", uuid4().hex)
    os.environ[EVENT_DIRECTORY_VARIABLE] = str(directory.absolute())
    # Snakemake discovers only top-level packages, and none that is installed as editable.
    LoggerPluginRegistry().register_plugin("realgain", run_logger)
    options.logger = ["realgain"]


def _set_local_defaults(options: argparse.Namespace) -> None:
    options.cores = options.cores or options.jobs or os.process_cpu_count()
    # The default limit protects a cluster's queue. Locally it only costs time: each pass of the scheduler
    # sets a timer for another, and a run cannot end before its last timer. The API takes None for no limit.
    limit = options.max_jobs_per_timespan
    if (limit.max_jobs, limit.timespan) == DEFAULT_RATE_LIMIT:
        options.max_jobs_per_timespan = None


def _unlock_after_killed_run(project: Path) -> None:
    """Run `snakemake --unlock` if the directory `project` is locked and no run in it is alive."""
    if not any(project.glob(".snakemake/locks/*")):
        return
    from tempfile import NamedTemporaryFile

    from realgain.pipeline.run_tokens import lock_tokens, prune_tokens

    # If this fails, as in a read-only directory, Snakemake tells the user about the lock.
    with suppress(OSError), lock_tokens(project), NamedTemporaryFile() as empty_snakefile:
        if not prune_tokens(project):
            # Our own Snakefile would register a run, and so wait for the lock that is held here.
            options = ["--unlock", "--snakefile", empty_snakefile.name, "--profile", "none"]
            subprocess.run(
                [sys.executable, "-P", "-m", "snakemake", *options], cwd=project, capture_output=True
            )


def _validate_config_files(argv: list[str]) -> None:
    """Apply our limits on YAML to the config files in `argv`, which Snakemake reads with no limit."""
    candidates = (Path(name) for name in ("config/config.yaml", *argv) if name.endswith((".yaml", ".yml")))
    for file in filter(Path.is_file, candidates):
        from realgain.io.yaml_file import compose_nodes

        compose_nodes(file)


def _resolve_profile(name: str) -> str:
    """Outside the checkout, `slurm` and `workflow/profiles/slurm` both mean the bundled profile."""
    bundled_profile = PROFILES_DIRECTORY / name.removeprefix("workflow/profiles/")
    has_user_profile = Path(name).exists() or Path.home().joinpath(".config/snakemake", name).exists()
    return str(bundled_profile) if bundled_profile.is_dir() and not has_user_profile else name


def _print_plan(argv: list[str], overrides: list[str]) -> None:
    """Print the dry run for the targets and config that Snakemake would take from `argv` and `overrides`."""
    from realgain.pipeline.dry_run import print_dry_run

    print_dry_run(*_read_config(argv, overrides))


def _read_config(argv: list[str], overrides: list[str]) -> tuple[list[str], dict[str, object]]:
    """Return the targets and the config that Snakemake would take from `argv` and `overrides`."""
    from snakemake.cli import parse_config
    from snakemake.common.configfile import load_configfile
    from snakemake.utils import update_config

    _, options = _parse_snakemake_arguments(argv)
    config: dict[str, object] = {}
    for file in [*Path().glob("config/config.yaml"), *map(Path, options.configfile or ())]:
        if not file.is_file():
            raise Refusal(f"there is no config file {file}")
        update_config(config, load_configfile(file))
    update_config(config, parse_config([*(options.config or ()), *overrides]))
    return list(options.targets), config
