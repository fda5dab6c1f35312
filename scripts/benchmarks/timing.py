"""Time one runner of a benchmark, in its own process."""

import json
import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
# Bytecode is cached, as it is in an installed package.
CHILD_VARIABLES = {
    "PYTHONDONTWRITEBYTECODE": "",
    "PYTHONPATH": f"{CHECKOUT / 'scripts'}:{CHECKOUT / 'workflow/lib'}",
}
MAX_REPEATS = 7
MEASURING_COMMAND = [sys.executable, "-I", "-S", Path(__file__).with_name("measure_process.py")]

logger = logging.getLogger(__name__)


class BenchmarkError(Exception):
    """A runner exited with an unexpected code."""


@dataclass(frozen=True)
class Timing:
    """The cost and the result of one run. After a timeout, only `wall_seconds` is known."""

    wall_seconds: float
    cpu_seconds: float | None = None
    # The peak of the largest process.
    memory_mb: float | None = None
    result: list | None = None


@dataclass(frozen=True)
class Command:
    """A runner that times a whole process. `parse_result` extracts the values to compare from its stdout."""

    argv: list
    parse_result: Callable[[str], list | None] = lambda stdout_text: None
    directory: Path | None = None
    # The exit code with which it reports a finding, and which also counts as success.
    finding_exit_code: int = 3

    def measure_once(self, timeout_seconds=None):
        """Return the Timing of one run, which is terminated after `timeout_seconds`."""
        if not (outcome := _run_process(self.argv, self.directory, timeout_seconds, self.finding_exit_code)):
            return Timing(timeout_seconds)
        stdout_text, timing = outcome
        return replace(timing, result=self.parse_result(stdout_text))


@dataclass(frozen=True)
class Call:
    """A runner that times only the callable that `setup(*arguments)` returns, in the Python at `prefix`."""

    setup: Callable
    arguments: list
    prefix: Path = Path(sys.prefix)
    directory: Path | None = None

    def measure_once(self, timeout_seconds=None):
        """Return the Timing of one call, which is terminated after `timeout_seconds`."""
        target = [self.setup.__module__, self.setup.__name__, json.dumps(self.arguments, default=str)]
        argv = [self.prefix / "bin/python", "-m", "benchmarks", *target, json.dumps(timeout_seconds)]
        if not (outcome := _run_process(argv, self.directory)):
            return Timing(timeout_seconds)
        stdout_text, timing = outcome
        wall_seconds, cpu_seconds, result = json.loads(stdout_text.splitlines()[-1])
        return Timing(wall_seconds, cpu_seconds, timing.memory_mb, result)


def measure_fastest(runners, budget_seconds, timeout_seconds=None):
    """Return the best Timing of any of `runners`, each repeated until `budget_seconds` have passed.

    A run is terminated after `timeout_seconds`, or among several runners, once it is slower than the best.
    """
    timings = []
    for runner in runners:
        start_time = time.perf_counter()
        for _ in range(MAX_REPEATS):
            if timings and len(runners) > 1:
                timeout_seconds = min(timing.wall_seconds for timing in timings)
            timing = runner.measure_once(timeout_seconds)
            if timing.cpu_seconds is not None:
                timings.append(timing)
            if time.perf_counter() - start_time > budget_seconds:
                break
    return min(timings, key=lambda timing: timing.wall_seconds, default=Timing(timeout_seconds))


@contextmanager
def terminate_on_timeout(process_group, timeout_seconds):
    """Terminate `process_group` if the block takes longer than `timeout_seconds`, unless that is None."""
    timer = threading.Timer(timeout_seconds, os.killpg, (process_group, signal.SIGTERM))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _run_process(argv, directory, timeout_seconds=None, finding_exit_code=0):
    """Return the stdout and the Timing of `argv`, or None after a timeout."""
    with (
        tempfile.TemporaryFile("w+") as stdout,
        tempfile.TemporaryFile("w+") as stderr,
        tempfile.NamedTemporaryFile() as costs,
    ):
        streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": stderr}
        child = subprocess.Popen(
            list(map(str, [*MEASURING_COMMAND, costs.name, *argv])),
            cwd=directory,
            env=os.environ | CHILD_VARIABLES,
            process_group=0,
            **streams,
        )
        try:
            with terminate_on_timeout(child.pid, timeout_seconds):
                child.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGTERM)
        stdout.seek(0)
        stderr.seek(0)
        if child.returncode == -signal.SIGTERM:
            return None
        if child.returncode not in (0, finding_exit_code):
            stderr_tail = stderr.read()[-2000:].strip()
            logger.error("%s", stderr_tail)
            raise BenchmarkError(f"exit code {child.returncode}: " + stderr_tail.rpartition("\n")[2])
        return stdout.read(), Timing(*map(float, costs.read().split()))
