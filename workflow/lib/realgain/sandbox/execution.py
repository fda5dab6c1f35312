"""The request and result types of the sandbox, and the start of its guest programs."""

import os
import socket
import subprocess
import sys
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from realgain.errors import Refusal
from realgain.sandbox.bubblewrap import build_sandbox_argv, list_python_paths
from realgain.sandbox.guest.limits import SYSCALLS_BY_MACHINE

PACKAGE_DIRECTORY = Path(__file__).parents[1]
MAX_MEMORY_BYTES = 4 << 30
SELF_TEST_ERROR = "the sandbox cannot run a program; the kernel may not allow namespaces or seccomp filters"


@dataclass(frozen=True)
class ExecutionRequest:
    """A program and the test to run on it."""

    program: str
    # Python source, or the input/output cases that `io_tests.parse_io_test` reads.
    test: str
    entry_point: str | None = None
    # Code that the test may rely on, and that the program cannot replace.
    prompt: str | None = None
    # The reference solution: it gives the expected value of a counter-example, and of each of `inputs`.
    solution: str | None = None
    # A Python literal: the arguments of each call.
    inputs: str | None = None


@dataclass(frozen=True)
class ExecutionResult:
    """The outcome of a request. "unusable" means that the test is at fault."""

    status: Literal["passed", "failed", "timed out", "unusable"]
    detail: str = ""
    # The last call before a failure: its `input`, and where known what it `returned` and what was `expected`.
    example: dict[str, str] = field(default_factory=dict)


def start_guest(module: str, control_socket: socket.socket) -> subprocess.Popen[bytes]:
    """Return a process that runs `module` in a sandbox, with `control_socket` as its only channel."""
    return subprocess.Popen(
        build_guest_argv(module, control_socket),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={},
        pass_fds=[control_socket.fileno()],
    )


def build_guest_argv(module: str, control_socket: socket.socket) -> list[str]:
    """Return the argv that runs `module` in a sandbox, with the descriptor of `control_socket`."""
    if sys.platform != "linux" or os.uname().machine not in SYSCALLS_BY_MACHINE:
        raise Refusal(
            f"untrusted code runs only in a sandbox, which needs Linux on {' or '.join(SYSCALLS_BY_MACHINE)}"
        )
    import_paths = dict.fromkeys(
        [str(PACKAGE_DIRECTORY.parent), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    )
    environment = {"PYTHONPATH": os.pathsep.join(import_paths), "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"}
    sandbox_argv = build_sandbox_argv(
        readable=[*list_python_paths(), PACKAGE_DIRECTORY],
        # An installed package holds the entries' references and held-out tests.
        hidden=[PACKAGE_DIRECTORY / "bundled"],
        environment=environment,
        scratch_bytes=64 << 20,
        as_pid_1=True,
    )
    python = str(Path(sys.executable).resolve())
    return [
        *sandbox_argv,
        python,
        "-S",
        "-P",
        "-B",
        "-m",
        module,
        str(control_socket.fileno()),
        str(MAX_MEMORY_BYTES),
    ]
