"""The definition of a benchmark case, and the context that it runs in."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REALGAIN = Path(sys.executable).with_name("realgain")


class MissingResourceError(Exception):
    """A case's peer or data is not on this machine, so the case is skipped."""


@dataclass(frozen=True)
class BenchmarkContext:
    """The input size and the paths of one run of a case."""

    size: int | None
    # A temporary directory that all cases share.
    directory: Path
    # The environment in which the peer is installed.
    peer_prefix: Path | None
    data_directories: list[Path]

    def find_data_file(self, pattern):
        """Return the first file under `data_directories` that matches the glob `pattern`."""
        for directory in self.data_directories:
            if files := sorted(directory.rglob(pattern)):
                return files[0]
        raise MissingResourceError(f"there is no {pattern} under `--data`")


@dataclass(frozen=True)
class Case:
    """One benchmark, which is run at each of `sizes`."""

    name: str
    title: str
    # Writes the inputs, and returns realgain's runner followed by one for each way to run the peer.
    build_runners: Callable[[BenchmarkContext], list]
    peer: str | None = None
    sizes: tuple = (None,)
    unit: str = ""
    # The target for realgain's wall time at the smallest size.
    max_seconds: float | None = None
    # The largest absolute difference at which two results count as equal.
    tolerance: float = 1e-9
    # Whether to add a row for the difference of the two largest sizes, which excludes start-up time.
    report_marginal: bool = False
    # Targets for realgain's wall time and peak memory that apply at every size.
    max_seconds_at_any_size: float | None = None
    max_memory_mb: float | None = None


def find_peer(name, prefixes):
    """Return the name and version of the package `name`, and the first of `prefixes` that has it."""
    for prefix in prefixes:
        for record in sorted(prefix.glob(f"lib/python*/site-packages/{name.replace('-', '_')}*.dist-info")):
            return record.stem.replace("-", " ").replace("_", "-"), prefix
    raise MissingResourceError(f"{name} is neither here nor in `--peers`")
