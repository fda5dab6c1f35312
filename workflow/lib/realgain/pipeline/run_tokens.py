"""Tell a live run from a killed one, for the next run and for the run's own jobs.

Each run holds the lock of a token file, which the operating system releases when the run ends in any way.
"""

import atexit
import os
import socket
import uuid
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, lock_descriptor

from realgain.utils.hashing import CACHE_DIRECTORY

TOKEN_DIRECTORY = Path(".snakemake/realgain-runs")
# Cluster jobs inherit it, and so know the run that submitted them.
RUN_TOKEN_VARIABLE = "REALGAIN_RUN_TOKEN"


def register_run() -> None:
    """Delete the tokens of killed runs, and hold a new token until this process ends."""
    # In a read-only directory, or on a file system without locks, a run does without.
    with suppress(OSError):
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        with lock_tokens(Path()):
            prune_tokens(Path())
            token = TOKEN_DIRECTORY / f"{uuid.uuid4().hex}.token"
            descriptor = os.open(token, os.O_CREAT | os.O_RDWR, 0o666)
            atexit.register(token.absolute().unlink, missing_ok=True)
            os.write(descriptor, socket.gethostname().encode())
            os.fsync(descriptor)
            os.environ[RUN_TOKEN_VARIABLE] = str(token)
            lock_descriptor(descriptor)


def lock_tokens(project: Path) -> FileLock:
    """Return the lock under which no other run can register in the directory `project`."""
    (project / TOKEN_DIRECTORY).mkdir(parents=True, exist_ok=True)
    return FileLock(project / TOKEN_DIRECTORY / "lock")


def prune_tokens(project: Path) -> int:
    """Delete the tokens of killed runs in the directory `project`, and return the number of live runs."""
    live_run_count = 0
    for token in (project / TOKEN_DIRECTORY).glob("*.token"):
        try:
            with token.open("r+") as file:
                if lock_descriptor(file.fileno(), blocking=False):
                    token.unlink()
                    continue
        except FileNotFoundError:
            continue
        except OSError:
            # Its lock cannot be tested, as when another user owns the file.
            pass
        live_run_count += 1
    return live_run_count


def get_run_token() -> str | None:
    """Return the path of the token of the run that this process belongs to, if there is one."""
    return os.environ.get(RUN_TOKEN_VARIABLE)


def is_orphaned() -> bool:
    """Whether this process belongs to a cluster job of a run that has been replaced."""
    token = get_run_token()
    return token is not None and not Path(token).exists()
