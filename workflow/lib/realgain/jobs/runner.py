"""Run one job, write its manifest, and end its log with one line that says why it failed."""

import gc
import json
import os
import sys
from importlib import import_module
from importlib.util import cache_from_source, source_from_cache
from pathlib import Path
from typing import Any

from realgain.errors import ERROR_PREFIX, Refusal, format_error
from realgain.jobs.watchdog import start_watchdog
from realgain.utils.files import remove_partial_outputs
from realgain.utils.job_events import enable_events
from realgain.utils.loggers import enable_progress_logging, get_stderr_logger
from realgain.utils.manifest import LISTING_SUFFIX, get_manifest_path, hash_paths, write_manifest

# By rule, its function in the module of the same name.
JOB_FUNCTIONS = {
    "download": "download_artefacts",
    "get_weights": "get_weights",
    "generate": "generate",
    "join_shards": "join_shards",
    "python": "run_python_step",
    "command": "run_command_step",
    "measure": "write_findings",
    "plan_waves": "write_stages",
    "look_early": "run_interim_analysis",
    "card": "write_card",
    "write_site": "build_site",
}


def main(rule: str) -> None:
    """Run the job of `rule` whose JSON is on standard input, and exit with status 2 if it fails."""
    # Garbage collection would be a fifth of the time that importing pandas or torch takes.
    gc.set_threshold(200_000)
    enable_progress_logging()
    try:
        # Not a command-line argument, which Linux limits to 128 kB.
        job = json.load(sys.stdin)
        enable_events(job["outputs"][0])
        run_job(rule, **job)
    except Exception as error:
        logger = get_stderr_logger(__name__)
        if not isinstance(error, Refusal):
            logger.exception("The job raised an exception.")
        # On a new line, since a progress bar may have left one unfinished.
        logger.error("\n%s%s", ERROR_PREFIX, format_error(error))
        sys.exit(2)
    # The remaining objects need not be collected at exit.
    gc.freeze()


def run_job(
    rule: str,
    arguments: dict[str, Any],
    key: str,
    inputs: list[str],
    outputs: list[str],
    entry_sources: list[str],
    run_token: str | None,
) -> None:
    """Call the function of `rule` with `arguments`, and write the manifest of the first of `outputs`.

    The manifest has `key`, and the hashes of `inputs`, `outputs`, the paths that the function returns, and
    the files that it reads beside `entry_sources`. The job is killed if the run that holds `run_token` ends.
    """
    if run_token:
        # Absolute, since an adapter may change the working directory.
        start_watchdog(Path(run_token).absolute())
    output = Path(outputs[0])
    get_manifest_path(output).unlink(missing_ok=True)
    remove_partial_outputs(output)
    # Hashed first, so that an input which changes during the job leaves the output stale.
    input_hashes = hash_paths(inputs)
    for source in entry_sources:
        # Python reuses bytecode if its source has the same size and mtime, in whole seconds.
        if os.access(Path(bytecode := cache_from_source(source)).parent, os.W_OK):
            Path(bytecode).unlink(missing_ok=True)
    undeclared_inputs = _record_undeclared_reads(entry_sources)
    job_function = getattr(import_module(f"realgain.jobs.{rule}"), JOB_FUNCTIONS[rule])
    reported_inputs = job_function(output, **arguments) or []
    file_hashes = hash_paths([*undeclared_inputs, *reported_inputs, *outputs]) | input_hashes
    write_manifest(output, key, file_hashes)


def _record_undeclared_reads(entry_sources: list[str]) -> set[str]:
    """Return a set that collects the other files which this process reads in the directories of the sources.

    These are undeclared data files, directory listings, and dynamically imported modules.
    """
    paths: set[str] = set()
    # The job's key covers these, without their comments.
    fingerprinted = {Path(source).absolute() for source in entry_sources}
    fingerprinted |= {source.with_name("entry.yaml") for source in fingerprinted}
    # A path is recorded as relative if the entry's is, so that a copy of the project checks its own files.
    directories = {Path(source).absolute().parent: Path(source).parent for source in entry_sources}

    def record_read(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.scandir", "os.listdir") or isinstance(arguments[0], int | None):
            return
        path = Path(os.fsdecode(arguments[0])).absolute()
        if event == "open":
            if path.parent.name == "__pycache__" and path.suffix == ".pyc":
                path = Path(source_from_cache(str(path)))
            if arguments[2] & os.O_ACCMODE != os.O_RDONLY or path in fingerprinted or path.is_dir():
                return
        elif event == "os.listdir" and path in directories:
            # The import system lists these.
            return
        for absolute, declared in directories.items():
            if path.is_relative_to(absolute):
                paths.add(
                    str(declared / path.relative_to(absolute)) + ("" if event == "open" else LISTING_SUFFIX)
                )

    if entry_sources:
        sys.addaudithook(record_read)
    return paths
