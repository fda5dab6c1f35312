"""Run Python programs against their tests, in the sandbox."""

import os
import socket
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import cache
from itertools import chain
from typing import Any

from realgain.errors import Refusal
from realgain.sandbox.execution import (
    SELF_TEST_ERROR,
    ExecutionRequest,
    ExecutionResult,
    build_guest_argv,
    start_guest,
)
from realgain.sandbox.guest import fork_server, test_runner
from realgain.sandbox.io_runner import IoSandbox
from realgain.sandbox.io_tests import parse_io_test
from realgain.sandbox.worker import Worker, WorkerExitError, stop_process

# Generous, since a tight limit makes a pass rate depend on the machine.
DEFAULT_TIMEOUT_SECONDS = 20.0
MAX_TIMEOUT_SECONDS = 86_400
# The test runner enforces the timeout, for up to two runs of a program. This margin is for a test that it
# cannot interrupt.
GRACE_PERIOD_SECONDS = 5


class Sandbox:
    """A test runner and a fork server, each in its own sandbox, restarted if a request crashes either."""

    def __init__(self, timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS) -> None:
        self.timeout_seconds = timeout_seconds
        self.previous_job: dict[str, Any] = {}
        self._start_processes()

    def execute_request(self, request: ExecutionRequest, *, retry: bool = True) -> ExecutionResult:
        """Return the result of `request`. With `retry`, one that crashes the sandbox is run once more."""
        job = vars(request) | {"timeout_seconds": self.timeout_seconds}
        changes = {
            key: value
            for key, value in job.items()
            if key not in self.previous_job or self.previous_job[key] != value
        }
        self.previous_job = job
        try:
            return ExecutionResult(
                **self.test_runner.send_request(changes, 2 * self.timeout_seconds + GRACE_PERIOD_SECONDS)
            )
        except (WorkerExitError, TimeoutError) as error:
            self.close()
            self._start_processes()
            if isinstance(error, TimeoutError):
                return ExecutionResult("timed out", f"over {self.timeout_seconds:g} s")
        # The previous request may have caused the crash, so this one is retried in the new processes.
        return (
            self.execute_request(request, retry=False)
            if retry
            else ExecutionResult("failed", "it brought the sandbox down")
        )

    def close(self) -> None:
        """Stop both processes."""
        self.test_runner.close()
        stop_process(self.fork_server)

    def _start_processes(self) -> None:
        runner_socket, server_socket = socket.socketpair()
        with runner_socket, server_socket:
            self.fork_server = start_guest(fork_server.__name__, server_socket)
            self.test_runner = Worker(
                "the sandbox (bubblewrap)",
                build_guest_argv(test_runner.__name__, runner_socket),
                {},
                [runner_socket.fileno()],
            )
        self.previous_job = {}
        # A sandbox that cannot pass this would silently fail every answer.
        try:
            self_test_result = self.test_runner.send_request(
                vars(ExecutionRequest("one = 1", "assert one == 1")) | {"timeout_seconds": 30}, 60
            )
        except WorkerExitError, TimeoutError:
            self_test_result = None
        if self_test_result != {"status": "passed"}:
            self.close()
            raise Refusal(SELF_TEST_ERROR)


def execute_requests(
    requests: Sequence[ExecutionRequest],
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
    worker_count: int | None = None,
) -> list[ExecutionResult]:
    """Return the result of each of `requests`, run for `timeout_seconds` in `worker_count` sandboxes.

    Equal requests run once.
    """
    if not 0 < timeout_seconds <= MAX_TIMEOUT_SECONDS:
        raise Refusal(
            f"the timeout must be above 0 and at most {MAX_TIMEOUT_SECONDS:,} s, got {timeout_seconds:g}"
        )
    worker_count = worker_count or int(os.environ.get("OMP_NUM_THREADS") or min(8, os.cpu_count() or 1))
    requests_by_test: dict[str, deque[ExecutionRequest]] = defaultdict(deque)
    for request in dict.fromkeys(requests):
        requests_by_test[request.test].append(request)
    queues = list(requests_by_test.values())
    unclaimed_queues = iter(queues)
    results: dict[ExecutionRequest, ExecutionResult] = {}

    def execute_queues() -> None:
        with ExitStack() as stack:
            get_sandbox = cache(lambda kind: stack.enter_context(closing(kind(timeout_seconds))))
            # A worker claims a whole test, so that it is compiled once. When none is left, it helps another.
            for queue in chain(unclaimed_queues, queues):
                for request in _drain_queue(queue):
                    sandbox = get_sandbox(IoSandbox if parse_io_test(request.test) else Sandbox)
                    results[request] = sandbox.execute_request(request)

    with ThreadPoolExecutor(worker_count) as pool:
        try:
            for future in [pool.submit(execute_queues) for _ in range(worker_count)]:
                future.result()
        finally:
            for queue in queues:
                queue.clear()
    return [results[request] for request in requests]


def _drain_queue(queue: deque[ExecutionRequest]) -> Iterator[ExecutionRequest]:
    """Yield items from `queue`, which other threads may take from too, until it is empty."""
    with suppress(IndexError):
        while True:
            yield queue.popleft()
