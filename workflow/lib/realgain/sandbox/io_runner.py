"""Run Python programs on input/output tests. The outputs are compared here, outside the sandbox."""

import ctypes
import json
import os
import socket
from typing import BinaryIO

from realgain.errors import Refusal
from realgain.sandbox.execution import SELF_TEST_ERROR, ExecutionRequest, ExecutionResult, start_guest
from realgain.sandbox.guest import io_server
from realgain.sandbox.guest.limits import MAX_FILE_BYTES
from realgain.sandbox.io_tests import parse_io_test
from realgain.sandbox.worker import STARTUP_TIMEOUT_SECONDS, stop_process

MAX_EXAMPLE_LENGTH = 300
MFD_CLOEXEC = 1


class IoSandbox:
    """A fork server in a sandbox, restarted if a program crashes it."""

    def __init__(self, timeout_seconds: float) -> None:
        """Start the server. `timeout_seconds` limits each case."""
        self.timeout_seconds = timeout_seconds
        self._start_server()

    def execute_request(self, request: ExecutionRequest) -> ExecutionResult:
        """Return the result of `request`, whose cases each run in a new process, until one fails."""
        test = parse_io_test(request.test)
        assert test
        if test.error:
            return ExecutionResult("unusable", test.error)
        function_name = (test.function_name or request.entry_point) if test.is_functional else None
        if test.is_functional and not function_name:
            return ExecutionResult(
                "unusable", "a functional test needs `fn_name`, an entry_point or a prompt"
            )
        for number, (input_text, expected) in enumerate(test.cases, 1):
            case_name = f"case {number} of {len(test.cases)}"
            try:
                output, error = self._run_case(
                    request.program, function_name, input_text, self.timeout_seconds
                )
            except TimeoutError:
                return ExecutionResult("timed out", f"{case_name}: over {self.timeout_seconds:g} s")
            except ConnectionError:
                self.close()
                self._start_server()
                return ExecutionResult("failed", f"{case_name}: it brought the sandbox down")
            if error or not test.is_output_correct(output, expected):
                example = {"input": input_text, "expected": expected} | (
                    {} if error else {"returned": output}
                )
                return ExecutionResult(
                    "failed",
                    f"{case_name}: {error or 'wrong output'}",
                    {name: repr(text[:MAX_EXAMPLE_LENGTH]) for name, text in example.items()},
                )
        return ExecutionResult("passed")

    def close(self) -> None:
        """Stop the server."""
        self.control_socket.close()
        stop_process(self.server)

    def _start_server(self) -> None:
        self.control_socket, server_socket = socket.socketpair()
        with server_socket:
            self.server = start_guest(io_server.__name__, server_socket)
        # A sandbox that cannot pass this would silently fail every answer.
        try:
            outcome = self._run_case("print(input())", None, "1", STARTUP_TIMEOUT_SECONDS)
        except OSError:
            outcome = None
        if outcome != ("1\n", ""):
            self.close()
            raise Refusal(SELF_TEST_ERROR)

    def _run_case(
        self, program: str, function_name: str | None, input_text: str, timeout_seconds: float
    ) -> tuple[str, str]:
        """Return the output of `program`, or of its `function_name`, on `input_text`, and any error."""
        connection, child_connection = socket.socketpair()
        # Files and not pipes, since programs size their reads with fstat.
        with connection, _create_memory_file(input_text) as stdin, _create_memory_file("") as stdout:
            with child_connection:
                descriptors = [file.fileno() for file in (child_connection, stdin, stdout)]
                socket.send_fds(self.control_socket, [b"+"], descriptors)
            try:
                connection.settimeout(timeout_seconds)
                connection.sendall(json.dumps([program, function_name]).encode())
                connection.shutdown(socket.SHUT_WR)
                error = connection.recv(4 * io_server.MAX_ERROR_LENGTH).decode(errors="replace")
            finally:
                exit_code = self._stop_program()
            stdout.seek(0)
            output = stdout.read(MAX_FILE_BYTES).decode(errors="replace")
        return output, error or (f"the program ended with exit code {exit_code}" if exit_code else "")

    def _stop_program(self) -> int:
        """Kill the program if it is still running, and return its exit code."""
        self.control_socket.send(b"-")
        if not (reply := self.control_socket.recv(2)):
            raise ConnectionError
        return int.from_bytes(reply, signed=True)


def _create_memory_file(text: str) -> BinaryIO:
    """Return a file of `text` that is on no file system, so that a program cannot fill a disk through it."""
    # Portable builds of Python lack os.memfd_create.
    file = os.fdopen(ctypes.CDLL(None).memfd_create(b"case", MFD_CLOEXEC), "w+b")
    file.write(text.encode(errors="replace"))
    file.seek(0)
    return file
