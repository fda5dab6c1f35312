"""An index of which batch files in one directory of the generation cache hold which requests.

A batch file never changes, so whatever an index says of one stays true. Any job may therefore replace the
index, atomically and without a lock; a file that it lacks is read in full.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import msgspec

from realgain.models.interface import Request
from realgain.utils.files import write_atomically

FILE_NAME = "index-1.msgpack"
# By batch file name, the concatenated 8-byte hashes of its requests.
CacheIndex = dict[str, bytes]


def hash_requests(requests: Iterable[Request]) -> bytes:
    """Return the concatenated hashes of `requests`. Equal requests have equal hashes."""
    keys = (
        (request.prompt, request.seed, request.system, request.answer, request.images, request.history)
        for request in requests
    )
    return b"".join(blake2b(json.dumps(key).encode(), digest_size=8).digest() for key in keys)


def select_matching_files(index: CacheIndex, requests: Iterable[Request]) -> set[str]:
    """Return the files in `index` that may hold one of `requests`."""
    requested_hashes = set(memoryview(hash_requests(requests)).cast("Q"))
    return {
        name
        for name, hashes in index.items()
        if not requested_hashes.isdisjoint(memoryview(hashes).cast("Q"))
    }


def read_index(directory: Path) -> CacheIndex:
    """Return the index of `directory`, which is empty if it is absent or damaged."""
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode((directory / FILE_NAME).read_bytes(), type=CacheIndex)
    return {}


def write_index(directory: Path, index: CacheIndex) -> None:
    """Replace the index of `directory` by `index`, unless it is read-only or full."""
    with suppress(OSError), write_atomically(directory / FILE_NAME) as temporary_path:
        temporary_path.write_bytes(msgspec.msgpack.encode(index))
