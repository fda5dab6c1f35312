"""A sandboxed Python worker, for an entry that calls an untrusted library many times."""

import sys

from realgain.sandbox.bubblewrap import build_sandbox_argv, list_python_paths
from realgain.sandbox.worker import Worker

SCRATCH_BYTES = 1 << 20


def start_python_worker(name: str, source: str) -> Worker:
    """Run the Python program `source` in the sandbox and return its worker, called `name` in errors.

    The program prints one JSON line when it is ready, and then one for each JSON line that it reads.
    """
    sandbox_argv = build_sandbox_argv(readable=list_python_paths(), scratch_bytes=SCRATCH_BYTES)
    return Worker(name, [*sandbox_argv, sys.executable, "-I", "-B", "-c", source], {})
