"""Hash files, including those inside archives and git histories, so that copies can be looked up."""

import bz2
import codecs
import gzip
import hashlib
import lzma
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from realgain.errors import Refusal
from realgain.io.file_tree import TreeFile, read_file
from realgain.io.git import CHUNK_BYTES, GitRepository
from realgain.io.source import MAX_FILE_BYTES

WHITESPACE = b" \t\r\n\f\v"
# A shorter file is compared by token, since "1 2" and "12" are different answers.
MIN_STRIPPED_BYTES = 256
MAX_ARCHIVE_DEPTH = 4
ARCHIVE_MAGIC = re.compile(rb"PK\x03\x04|\x1f\x8b\x08|BZh[1-9]1AY|\xfd7zXZ|.{257}ustar", re.DOTALL)
DECOMPRESSORS: dict[bytes, Any] = {b"\x1f": gzip.open, b"B": bz2.open, b"\xfd": lzma.open}
# A file with such a suffix that does not match ARCHIVE_MAGIC is reported as unreadable.
ARCHIVE_SUFFIX = re.compile(r"\.(zip|tar|t?gz|bz2|xz|7z|rar|zst|bundle)$", re.IGNORECASE)
GIT_OBJECT_PATH = re.compile(
    r"(.*?)/?objects/([0-9a-f]{2}/[0-9a-f]{38,62}|pack/pack-[0-9a-f]+\.(?:pack|idx))$"
)
ARCHIVE_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)


class ContentHash(NamedTuple):
    """The digests of one file. `path` has a `!` wherever it enters an archive or a git history."""

    path: str
    size: int
    exact_digest: bytes
    # Equal for two files that differ only in whitespace.
    normalised_digest: bytes
    in_history: bool = False


@dataclass
class ContentScanner:
    """Collects the hashes of one task's grader files, or of its visible files."""

    hashes: list[ContentHash] = field(default_factory=list)
    unreadable_paths: list[str] = field(default_factory=list)
    extracted_bytes: int = 0

    def add_files(self, files: Iterable[tuple[str, Iterable[bytes]]], depth: int = 0) -> None:
        """Hash `files`, given as (path, chunks), and the archives and git histories among them.

        `depth` is the number of archives that enclose them.
        """
        with ExitStack() as stack:
            object_directories: dict[str, Path] = {}
            for path, chunks in files:
                if match := GIT_OBJECT_PATH.match(path):
                    if match[1] not in object_directories:
                        object_directories[match[1]] = Path(
                            stack.enter_context(tempfile.TemporaryDirectory())
                        )
                    (object_file := object_directories[match[1]] / match[2]).parent.mkdir(exist_ok=True)
                    with object_file.open("wb") as file:
                        file.writelines(chunks)
                    chunks = read_file(str(object_file))
                self._add_file(path, iter(chunks), depth)
            for path, objects_directory in object_directories.items():
                try:
                    self.add_history(path, objects_directory, depth)
                except Refusal:
                    self.unreadable_paths.append(path)

    def add_history(self, path: str, objects_directory: Path, depth: int = 0) -> None:
        """Hash every blob in `objects_directory`, reachable or not, naming each under `path`.

        `depth` is the number of archives that enclose the repository.
        """
        with ExitStack() as stack:
            git = GitRepository(objects_directory, stack)
            fields = (
                git.run_command("cat-file", "--batch-all-objects", "--unordered", "--batch-check")
                .decode()
                .split()
            )
            ids_by_type = {
                kind: [
                    object_id
                    for object_id, object_type in zip(fields[::3], fields[1::3], strict=True)
                    if object_type == kind
                ]
                for kind in ("tree", "blob")
            }
            names = {}
            for tree_id in ids_by_type["tree"]:
                entries = re.findall(
                    rb"\d+ ([^\0]+)\0(.{%d})" % (len(tree_id) // 2),
                    b"".join(git.read_chunks(tree_id)),
                    re.DOTALL,
                )
                names.update({blob_id: name for name, blob_id in entries})
            first_index = len(self.hashes)
            for blob_id in ids_by_type["blob"]:
                name = names.get(bytes.fromhex(blob_id), b"").decode(errors="replace")
                self._add_file(f"{path}!{blob_id[:10]}/{name}".rstrip("/"), git.read_chunks(blob_id), depth)
            self.hashes[first_index:] = [
                content._replace(in_history=True) for content in self.hashes[first_index:]
            ]

    def _add_file(self, path: str, chunks: Iterator[bytes], depth: int) -> None:
        first_chunk = next(chunks, b"")
        if not ARCHIVE_MAGIC.match(first_chunk):
            self.hashes.append(hash_content(path, chain([first_chunk], chunks)))
            if first_chunk and ARCHIVE_SUFFIX.search(path):
                self.unreadable_paths.append(path)
            return
        with tempfile.SpooledTemporaryFile(16 * CHUNK_BYTES) as archive:
            for chunk in chain([first_chunk], chunks):
                archive.write(chunk)
            archive.seek(0)
            self.hashes.append(hash_content(path, _read_chunks(archive)))
            archive.seek(0)
            try:
                if depth == MAX_ARCHIVE_DEPTH:
                    raise RecursionError
                members = _iter_archive_members(archive, first_chunk, re.split("[/!]", path)[-1])
                self.add_files(
                    ((f"{path}!{name}", self._read_with_limit(file)) for name, file in members), depth + 1
                )
            except ARCHIVE_ERRORS:
                self.unreadable_paths.append(path)

    def _read_with_limit(self, member: IO[bytes]) -> Iterator[bytes]:
        for chunk in _read_chunks(member):
            self.extracted_bytes += len(chunk)
            if self.extracted_bytes > MAX_FILE_BYTES:
                raise EOFError
            yield chunk


def hash_content(path: str, chunks: Iterable[bytes]) -> ContentHash:
    """Return the exact and whitespace-normalised digests of `chunks`, the content of `path`."""
    exact_hash, normalised_hash, size, text = hashlib.sha256(), hashlib.sha256(), 0, b""
    for chunk in chunks:
        exact_hash.update(chunk)
        text = chunk if size else chunk.removeprefix(codecs.BOM_UTF8)
        normalised_hash.update(stripped := text.translate(None, WHITESPACE))
        size += len(chunk)
    if 0 < size <= CHUNK_BYTES and len(stripped) < MIN_STRIPPED_BYTES:
        normalised_hash = hashlib.sha256(b" ".join(re.findall(rb"[\w.]+|\S", text)))
        if not stripped:
            # A whitespace-only file counts as empty.
            size = 0
    return ContentHash(path, size, exact_hash.digest(), normalised_hash.digest())


def hash_files_exactly(
    files: dict[str, TreeFile], sizes: set[int], *, content_addressed: bool
) -> list[ContentHash]:
    """Return the exact digests of the `files` whose size is in `sizes`, as no other can be a copy.

    If `content_addressed`, as in git, a file's address serves as its digest and the file is not read.
    """
    hashes = []
    for path, file in files.items():
        if file.size in sizes:
            key = file.address.encode() if content_addressed else _hash_chunks(file.read_chunks())
            hashes.append(ContentHash(path, file.size, key, key))
    return hashes


def _hash_chunks(chunks: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.digest()


def _read_chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, CHUNK_BYTES), b"")


def _iter_archive_members(
    archive: IO[bytes], first_chunk: bytes, name: str
) -> Iterator[tuple[str, IO[bytes]]]:
    if first_chunk.startswith(b"PK\3\4"):
        with zipfile.ZipFile(archive) as zip_file:
            yield from ((member.filename, zip_file.open(member)) for member in zip_file.infolist())
    elif tarfile.is_tarfile(archive):
        with tarfile.open(fileobj=archive) as tar_file:
            for member in tar_file:
                if member.isfile() and (file := tar_file.extractfile(member)):
                    yield member.name.removeprefix("./"), file
    else:
        archive.seek(0)
        yield name.rpartition(".")[0] or name, DECOMPRESSORS.get(first_chunk[:1], gzip.open)(archive)
