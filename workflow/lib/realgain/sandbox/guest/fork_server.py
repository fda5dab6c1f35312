"""Fork a fresh, limited process for each candidate. This program never sees a test.

It is PID 1 of its sandbox, so no candidate can signal it. Arguments: the descriptor on which the
test runner sends connections, and the memory limit in bytes.
"""

import gc
import importlib
import os
import random
import shutil
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType

from realgain.sandbox.guest.limits import Limits
from realgain.sandbox.guest.rpc import Peer

# Imported once here, and not by every candidate.
PRELOADED_MODULES = ("typing", "math", "re", "string", "itertools", "functools", "heapq", "bisect", "copy")
MAX_DESCRIPTOR_COUNT = 3


def main() -> None:
    for name in PRELOADED_MODULES:
        importlib.import_module(name)
    server = ForkServer()
    while server.serve_request(_run_candidate) is not None:
        pass


class ForkServer:
    """Forks a child for each message with descriptors on the control socket, and kills it at the next."""

    def __init__(self) -> None:
        self.control_socket, self.limits = socket.socket(fileno=int(sys.argv[1])), Limits(int(sys.argv[2]))
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        sys.set_int_max_str_digits(0)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        # Python's first compile sets up what every child would otherwise set up again.
        compile("def f(x: int): return [x]", "", "exec")
        gc.freeze()

    def serve_request(self, run_child: Callable[..., None]) -> int | None:
        """Call `run_child` on the next request's descriptors, in a limited child process.

        Return the child's exit code, or None if the control socket is closed.
        """
        if not (descriptors := socket.recv_fds(self.control_socket, 1, MAX_DESCRIPTOR_COUNT)[1]):
            return None
        if (child_pid := os.fork()) == 0:
            try:
                self.control_socket.close()
                self.limits.restrict_process()
                run_child(*descriptors)
                os._exit(0)
            finally:
                os._exit(1)
        for descriptor in descriptors:
            os.close(descriptor)
        self.control_socket.recv(1)
        os.kill(child_pid, signal.SIGKILL)
        _, status = os.waitpid(child_pid, 0)
        _clear_scratch_directory()
        return os.waitstatus_to_exitcode(status)


def _run_candidate(read_descriptor: int, write_descriptor: int) -> None:
    peer = Peer(read_descriptor, write_descriptor, may_inspect=lambda _: True)
    # This handshake precedes any candidate code, so its absence is the sandbox's fault.
    peer.send_message(peer.encode_message(("answer", "limited")))
    _, (program, requested_names) = peer.receive_message()
    random.seed(0)
    sys.modules["solution"] = module = ModuleType("solution")
    try:
        exec(program, vars(module))
        reply = peer.encode_message(
            ("answer", {name: vars(module)[name] for name in requested_names if name in vars(module)})
        )
    except Exception as error:
        reply = peer.encode_message(("error", error))
    peer.send_message(reply)
    peer.serve_requests()


def _clear_scratch_directory() -> None:
    """Remove one candidate's files before the next runs. If that fails, this process exits."""
    os.chmod(".", 0o777)  # noqa: PTH101
    for entry in os.scandir():
        with suppress(IsADirectoryError):
            os.unlink(entry)  # noqa: PTH108
            continue
        shutil.rmtree(entry)


if __name__ == "__main__":
    main()
