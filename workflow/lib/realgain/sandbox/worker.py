"""A subprocess that answers each JSON line with another, under a timeout."""

import json
import select
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from realgain.errors import Refusal

STARTUP_TIMEOUT_SECONDS = 60


class WorkerExitError(Exception):
    """The worker exited without replying."""


def stop_process(process: subprocess.Popen[bytes]) -> None:
    """Give `process`, whose input is closed, half a second to exit, and then kill it."""
    with suppress(subprocess.TimeoutExpired):
        process.wait(0.5)
    process.kill()
    process.wait()


class Worker:
    """A running worker process."""

    def __init__(
        self, name: str, argv: Sequence[str], environment: Mapping[str, str], pass_fds: Sequence[int] = ()
    ) -> None:
        """Start `argv` with `environment` and the descriptors `pass_fds`, and wait for its first line.

        `name` identifies the worker in error messages.
        """
        with tempfile.TemporaryFile() as stderr_file:
            self.process = subprocess.Popen(
                argv,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr_file,
                env=environment,
                pass_fds=pass_fds,
            )
            try:
                self._read_reply(STARTUP_TIMEOUT_SECONDS)
            except WorkerExitError, TimeoutError:
                self.close()
                stderr_file.seek(0)
                stderr_text = stderr_file.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise Refusal(f"{name} could not be started: {stderr_text or 'no error output'}") from None

    def send_request(self, request: Any, timeout_seconds: float) -> Any:
        """Send `request` as JSON, and return the reply that arrives within `timeout_seconds`.

        After a WorkerExitError or a TimeoutError, close this worker and start another.
        """
        assert self.process.stdin
        try:
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
        except BrokenPipeError:
            raise WorkerExitError from None
        return self._read_reply(timeout_seconds)

    def close(self) -> None:
        """Close the pipes and stop the process."""
        for pipe in (self.process.stdin, self.process.stdout):
            assert pipe
            with suppress(BrokenPipeError):
                pipe.close()
        stop_process(self.process)

    def _read_reply(self, timeout_seconds: float) -> Any:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], timeout_seconds)[0]:
            raise TimeoutError
        try:
            return json.loads(self.process.stdout.readline())
        except ValueError:
            raise WorkerExitError from None
