"""Run tests against candidates: read one JSON job a line, and write one JSON result a line.

Arguments: the descriptor on which the fork server accepts connections, and the memory limit in bytes.
"""

import json
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from realgain.sandbox.guest.limits import Limits
from realgain.sandbox.guest.rpc import Peer, Remote, RpcError, Transcript
from realgain.sandbox.guest.test_execution import (
    TEST_MODULE,
    UnusableTestError,
    compile_test,
    execute_trusted_source,
    list_requested_names,
    run_test,
)

MAX_TEXT_LENGTH = 300
CLOCK_NAMES = {"time", "timeit", "perf_counter", "monotonic"}
# The transcript of a passing run, for the latest test only.
TranscriptCache = dict[tuple[Any, ...], Transcript]


class TimeoutInterrupt(BaseException):
    """Raised inside the test when its timeout expires."""


class Timer:
    """Interrupts the test at its timeout, and repeatedly afterwards in case it catches the exception."""

    def __init__(self) -> None:
        self.is_running = self.is_expired = False
        signal.signal(signal.SIGALRM, self._handle_alarm)

    @contextmanager
    def enforce_timeout(self, timeout_seconds: float) -> Iterator[None]:
        """Raise TimeoutInterrupt inside the `with` block after `timeout_seconds`."""
        self.is_running, self.is_expired = True, False
        signal.setitimer(signal.ITIMER_REAL, timeout_seconds, 0.2)
        try:
            yield
        finally:
            self.is_running = False
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _handle_alarm(self, *_: object) -> None:
        if self.is_running:
            self.is_expired = True
            raise TimeoutInterrupt


def main() -> None:
    control_socket, timer = socket.socket(fileno=int(sys.argv[1])), Timer()
    jobs, results = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    Limits(int(sys.argv[2])).restrict_process()
    sys.set_int_max_str_digits(0)
    print("{}", file=results, flush=True)
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(null_descriptor, descriptor)
    job: dict[str, Any] = {}
    transcripts: TranscriptCache = {}
    for line in jobs:
        # A line holds only the fields that differ from the previous job, since tests can be large.
        job |= json.loads(line)
        print(json.dumps(_execute_job(job, control_socket, timer, transcripts)), file=results, flush=True)


@contextmanager
def _start_candidate(control_socket: socket.socket) -> Iterator[Peer]:
    """Yield a connection to a newly forked process, which is killed afterwards."""
    (runner_read, candidate_write), (candidate_read, runner_write) = os.pipe(), os.pipe()
    socket.send_fds(control_socket, [b"+"], [candidate_read, candidate_write])
    os.close(candidate_read)
    os.close(candidate_write)
    peer = Peer(runner_read, runner_write, may_inspect=lambda target: type(target).__module__ == TEST_MODULE)
    with closing(peer):
        peer.serve_requests()
        yield peer
        control_socket.send(b"-")


def _execute_job(
    job: dict[str, Any], control_socket: socket.socket, timer: Timer, transcripts: TranscriptCache
) -> dict[str, Any]:
    """Return the result of `job`. A program that repeats a passing transcript passes without the test."""
    timeout_result = {"status": "timed out", "detail": f"over {job['timeout_seconds']:g} s"}
    key = (job["test"], job["prompt"], job["entry_point"], job["inputs"], job["solution"])
    if key in transcripts:
        with _start_candidate(control_socket) as peer:
            is_identical = False
            with suppress(BaseException), timer.enforce_timeout(job["timeout_seconds"]):
                peer.send_message(peer.encode_message(("load", (job["program"], list_requested_names(job)))))
                is_identical = peer.replay_transcript(transcripts[key])
        if is_identical or timer.is_expired:
            return timeout_result if timer.is_expired else {"status": "passed"}

    with _start_candidate(control_socket) as peer:
        peer.transcript = []
        result = _evaluate_candidate(job, peer, timer)
    if timer.is_expired:
        return timeout_result
    if peer.is_broken:
        result = {"status": "failed", "detail": "the program exited or crashed"}
    # The result of a test that reads the clock depends on more than the replies.
    if (
        result["status"] == "passed"
        and key not in transcripts
        and not CLOCK_NAMES & compile_test(job["test"])[1]
    ):
        transcripts.clear()
        transcripts[key] = peer.transcript[1:]
    if result["status"] == "failed" and peer.last_call:
        with suppress(BaseException), timer.enforce_timeout(min(job["timeout_seconds"], 1)):
            _describe_last_call(result.setdefault("example", {}), job, peer)
    return result


def _evaluate_candidate(job: dict[str, Any], peer: Peer, timer: Timer) -> dict[str, Any]:
    try:
        with timer.enforce_timeout(job["timeout_seconds"]):
            try:
                run_test(job, peer)
            except Exception as error:
                return {
                    "status": "failed",
                    "detail": f"{type(error).__name__}: {_format_value(error, str)}".removesuffix(": "),
                }
    except UnusableTestError as error:
        return {"status": "unusable", "detail": str(error)}
    except BaseException as error:
        return {"status": "failed", "detail": type(error).__name__}
    return {"status": "passed"}


def _describe_last_call(example: dict[str, str], job: dict[str, Any], peer: Peer) -> None:
    assert peer.last_call
    arguments, keywords = peer.decode_message(peer.last_call)
    example["input"] = ", ".join(
        [
            *map(_format_value, arguments),
            *(f"{name}={_format_value(value)}" for name, value in keywords.items()),
        ]
    )[:MAX_TEXT_LENGTH]
    if peer.last_result is not None:
        example["returned"] = (
            "an object" if isinstance(peer.last_result, Remote) else _format_value(peer.last_result)
        )
    if job["solution"] and job["entry_point"]:
        example["expected"] = _format_value(
            eval(job["entry_point"], execute_trusted_source(job["solution"]))(*arguments, **keywords)
        )


def _format_value(value: object, formatter: Callable[[object], str] = repr) -> str:
    try:
        text = formatter(value)
    except Exception, RpcError:
        return "an object"
    return text if len(text) <= MAX_TEXT_LENGTH else text[:MAX_TEXT_LENGTH] + "..."


if __name__ == "__main__":
    main()
