"""Every entry that comes with realgain, on two cores, in a temporary directory. It has no peer."""

import shutil

from benchmarks.case import REALGAIN, Case, MissingResourceError
from benchmarks.timing import CHECKOUT, Command

# The outputs of CORAL's released solver, kernel builder and simulator, and the manifest that they depend on.
RELEASED_CODE_OUTPUTS = (
    "coral/command/solve",
    "coral/command/build",
    "coral/command/simulate",
    "coral/download.json",
)
RULES = ("get_weights", "generate", "join_shards", "python", "measure", "card", "write_site")


def build_run_command(context, *flags):
    """Return the runner of `realgain run` with `flags`, after one untimed run in `context.directory`."""
    mirrors = [directory for directory in context.data_directories if (directory / "github").is_dir()]
    if not mirrors:
        raise MissingResourceError("no `--data` is a mirror of the artefacts")
    config = ["--config", f"mirror={mirrors[0]}", "download=false"]
    command = Command([REALGAIN, "run", "--cores=2", *flags, *config], directory=context.directory)
    if not (results := context.directory / "results").exists():
        if (CHECKOUT / "results").is_dir():
            shutil.copytree(CHECKOUT / "results", results, symlinks=True)
        build_run_command(context).measure_once()
    return command


def build_rebuild_runners(context):
    """Return a runner that forces every job in `context.directory`, except those of released code."""
    build_run_command(context)
    results = context.directory / "results"
    outputs = (path for glob in ("*/command/[!.]*", "*/download.json") for path in results.glob(glob))
    forced_outputs = {str(path.relative_to(results)) for path in outputs}.difference(RELEASED_CODE_OUTPUTS)
    return [
        build_run_command(
            context, "--forcerun", *RULES, *(f"results/{path}" for path in sorted(forced_outputs))
        )
    ]


CASES = [
    Case(
        "nothing-to-do",
        "`run`, with nothing to do",
        lambda context: [build_run_command(context)],
        max_seconds=3,
    ),
    Case("rebuild", "`run`, rebuilding every card and the site", build_rebuild_runners, max_seconds=60),
]
