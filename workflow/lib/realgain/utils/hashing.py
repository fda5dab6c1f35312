"""Content hashes of JSON values, files and directories, with a cache so that a large file is read once."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from realgain.utils.files import dump_canonical_json, write_text

# Used only where it exists, which is in a working directory of the pipeline.
CACHE_DIRECTORY = Path(".snakemake/realgain-hashes")
MIN_CACHED_BYTES = 1 << 20
# Timestamps are coarse, so a file that changed this recently can change again and keep its ctime.
MIN_CACHED_AGE_NS = 2 * 10**9
IGNORED_NAMES = {".git", "__pycache__", ".snakemake_timestamp"}

_hashes_by_metadata: dict[str, str] = {}


def hash_json(value: Any) -> str:
    """Return the SHA-256 of `value` as JSON, independent of the order of its keys."""
    return hashlib.sha256(dump_canonical_json(value).encode()).hexdigest()


def compute_file_sha256(path: Path) -> str:
    """Return the SHA-256 of the file at `path`, without using the cache."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_file(path: Path) -> str:
    """Return the SHA-256 of the file at `path`, from the cache if its metadata is unchanged."""
    return _hash_with_cache({"": path}, lambda: compute_file_sha256(path))


def hash_path(path: Path) -> str | None:
    """Hash a file, or the names and contents of the files in a directory. None if `path` is neither."""
    if path.is_dir():
        files = {str(file.relative_to(path)): file for file in _list_files(path) if file.is_file()}
        return _hash_with_cache(
            files, lambda: hash_json({name: hash_path(file) for name, file in files.items()})
        )
    with suppress(PermissionError):
        return hash_file(path) if path.is_file() else None
    return None


def hash_listing(directory: Path) -> str:
    """Return a hash of the names in `directory`, without their contents."""
    return hash_json(sorted({path.name for path in directory.glob("*")} - IGNORED_NAMES))


def _hash_with_cache(files: dict[str, Path], compute_hash: Callable[[], str]) -> str:
    """The cache key has each file's ctime, which no write, copy or move can preserve."""
    stats = {name: file.stat() for name, file in files.items()}
    is_small = sum(stat.st_size for stat in stats.values()) < MIN_CACHED_BYTES
    if is_small or time.time_ns() - max(stat.st_ctime_ns for stat in stats.values()) < MIN_CACHED_AGE_NS:
        return compute_hash()
    key = hash_json(
        {
            name: [stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
            for name, stat in stats.items()
        }
    )
    if key not in _hashes_by_metadata:
        _hashes_by_metadata[key] = _read_cache(key) or _write_cache(key, compute_hash())
    return _hashes_by_metadata[key]


def _read_cache(key: str) -> str | None:
    with suppress(OSError):
        return (CACHE_DIRECTORY / key).read_text()
    return None


def _write_cache(key: str, content_hash: str) -> str:
    if CACHE_DIRECTORY.is_dir():
        with suppress(OSError):
            write_text(CACHE_DIRECTORY / key, content_hash)
    return content_hash


def _list_files(root: Path) -> list[Path]:
    """Follow links to directories, except those that form a cycle."""
    files = []
    for directory, directory_names, file_names in root.walk(follow_symlinks=True):
        files += [directory / name for name in file_names if name not in IGNORED_NAMES]
        directory_names[:] = [
            name for name in directory_names if name not in IGNORED_NAMES and not _is_cycle(directory / name)
        ]
    return files


def _is_cycle(path: Path) -> bool:
    return path.is_symlink() and any(
        parent.resolve().is_relative_to(path.resolve()) for parent in path.parents
    )
