"""The record of what a job's output was built from, which decides whether the job runs again.

It is stored beside the output and holds content hashes, so it stays valid when a project is copied or moved.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from realgain.utils.files import dump_canonical_json, write_text
from realgain.utils.hashing import hash_listing, hash_path

FileHashes = dict[str, str | None]
# A path that ends in this denotes the names in a directory.
LISTING_SUFFIX = "/*"


def get_manifest_path(output: Path) -> Path:
    """Return the path of the manifest of `output`."""
    return output.parent / ".manifests" / f"{output.name}.json"


def hash_paths(paths: Iterable[str | Path]) -> FileHashes:
    """Return the content hash of each of `paths`, or None for one that does not exist."""
    return {
        path: hash_listing(Path(path).parent) if path.endswith(LISTING_SUFFIX) else hash_path(Path(path))
        for path in map(str, paths)
    }


def write_manifest(output: Path, key: str, file_hashes: FileHashes) -> None:
    """Write the manifest of `output`.

    `key` covers the job's arguments and code, and `file_hashes` the files that it read and wrote.
    """
    write_text(get_manifest_path(output), dump_canonical_json({"key": key, "files": file_hashes}))


def is_up_to_date(output: Path, key: str) -> bool:
    """Whether a job with this `key` wrote `output`, and no file that it read or wrote has changed since."""
    try:
        manifest = json.loads(get_manifest_path(output).read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    return bool(manifest["key"] == key and manifest["files"] == hash_paths(manifest["files"]))
