"""Fork a fresh, limited process for each case of an input/output test. It never sees an expected output.

Arguments: as for `fork_server`. A request's descriptors are a socket, which brings the program and takes an
error message, and the files of the input and the output. The reply is the exit code.
"""

import atexit
import builtins
import json
import os
import random
import site
import socket
import sys
import threading
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

from realgain.sandbox.guest.fork_server import ForkServer

# As on LeetCode and in LiveCodeBench, a program may use these modules and their names without an import.
# Where two have the same name, the later wins.
IMPLICIT_MODULES = (
    *("string", "re", "datetime", "collections", "heapq", "bisect", "copy", "math", "random", "statistics"),
    *("itertools", "functools", "operator", "io", "sys", "json", "typing"),
)
RECURSION_LIMIT = 50_000
# Recursion through C, as with functools.cache, needs far more than the main thread's 8 MiB.
STACK_BYTES = 512 << 20
MAX_ERROR_LENGTH = 300


def main() -> None:
    site.setquit()
    implicit_names = _collect_implicit_names()
    server = ForkServer()

    def serve_requests() -> None:
        while (exit_code := server.serve_request(lambda *fds: _run_case(implicit_names, *fds))) is not None:
            server.control_socket.send(exit_code.to_bytes(2, signed=True))

    # The thread that forks becomes the child's main thread, with its stack.
    threading.stack_size(STACK_BYTES)
    thread = threading.Thread(target=serve_requests, name="MainThread")
    thread.start()
    thread.join()


def _collect_implicit_names() -> dict[str, Any]:
    modules = {name: import_module(name) for name in IMPLICIT_MODULES}
    names = {
        name: getattr(module, name)
        for module in modules.values()
        for name in getattr(module, "__all__", vars(module))
        if not name.startswith("_") and not hasattr(builtins, name)
    }
    return names | modules


def _run_case(
    implicit_names: dict[str, Any], socket_descriptor: int, input_descriptor: int, output_descriptor: int
) -> None:
    connection = socket.socket(fileno=socket_descriptor)
    program, function_name = json.load(connection.makefile("rb"))
    random.seed(0)
    threading.stack_size(0)
    sys.setrecursionlimit(RECURSION_LIMIT)
    module = ModuleType("solution" if function_name else "__main__")
    sys.modules[module.__name__], sys.argv = module, ["solution.py"]
    namespace = vars(module)
    namespace |= implicit_names
    try:
        if function_name:
            _call_function(program, namespace, function_name, input_descriptor, output_descriptor)
        else:
            _run_script(program, namespace, input_descriptor, output_descriptor)
    except BaseException as error:
        message = f"{type(error).__name__}: {error}".removesuffix(": ")
        connection.sendall(message[:MAX_ERROR_LENGTH].encode(errors="replace"))
    # The socket must stay open until the exit, which is what its end of file reports.
    connection.detach()


def _run_script(
    program: str, namespace: dict[str, Any], input_descriptor: int, output_descriptor: int
) -> None:
    os.dup2(input_descriptor, 0)
    os.dup2(output_descriptor, 1)
    # As in LiveCodeBench, only the output counts after an exit, whatever its code.
    with suppress(SystemExit):
        exec(program, namespace)
    # The steps of the interpreter's shutdown that can write output. The rest would only take time.
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.__stdout__):
        # The program may have closed, detached or replaced it.
        with suppress(ValueError, AttributeError):
            stream.flush()  # type: ignore[union-attr]
    namespace.clear()


def _call_function(
    program: str, namespace: dict[str, Any], function_name: str, input_descriptor: int, output_descriptor: int
) -> None:
    with os.fdopen(input_descriptor, "rb") as lines:
        arguments = [json.loads(line) for line in lines if line.strip()]
    exec(program, namespace)
    owner = namespace["Solution"]() if "Solution" in namespace else sys.modules["solution"]
    result = getattr(owner, function_name)(*arguments)
    result = list(result) if isinstance(result, tuple) else result
    encoded = json.dumps(result, default=lambda value: getattr(value, "item", lambda: float(value))())
    # JSON would make a nested tuple equal a list, which in LiveCodeBench it does not.
    if json.loads(encoded) != result:
        raise TypeError("the return value is not JSON data")
    with os.fdopen(output_descriptor, "w") as output:
        output.write(encoded)


if __name__ == "__main__":
    main()
