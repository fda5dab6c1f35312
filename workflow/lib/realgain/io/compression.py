"""Decompress gzip, zip and tar, and reject input whose expansion ratio is far above that of real data."""

import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from copy import copy
from typing import IO, Any

from realgain.errors import Refusal

MAX_EXPANSION_RATIO = 200
MIN_DECOMPRESSION_LIMIT = 64 << 20
GZIP_SIGNATURE = b"\x1f\x8b"
# zipfile raises the last two for a password, an unsupported feature, and an invalid offset or name.
ZIP_ERRORS = (zipfile.BadZipFile, zstd.ZstdError, RuntimeError, ValueError)
# tarfile recurses on a chain of extended headers, and does not validate the numbers in them.
TAR_ERRORS = (tarfile.TarError, RecursionError, ValueError, IndexError)


def get_decompression_limit(compressed_bytes: int) -> int:
    """Return the maximum decompressed size, in bytes, of a file of `compressed_bytes`."""
    return max(MIN_DECOMPRESSION_LIMIT, MAX_EXPANSION_RATIO * compressed_bytes)


def validate_decompressed_size(name: str, decompressed_bytes: int, max_bytes: int) -> None:
    """Raise a Refusal for the file `name` if `decompressed_bytes` exceeds `max_bytes`."""
    if decompressed_bytes > max_bytes:
        raise Refusal(
            f"{name}: decompresses to more than the limit of {MAX_EXPANSION_RATIO} times its size. "
            "If it is real data, save it without compression"
        )


def decompress_gzip(file: IO[bytes], name: str, max_bytes: int) -> IO[bytes]:
    """Return a decompressing stream over `file`, which raises a Refusal for `name` after `max_bytes`."""
    gzip_file = gzip.GzipFile(fileobj=file)

    class LimitedStream(io.RawIOBase):
        def readable(self) -> bool:
            return True

        def readinto(self, buffer: Any) -> int:
            byte_count = gzip_file.readinto(buffer)
            # The ratio also applies to the input consumed so far, so that a large file fails early.
            current_limit = min(max_bytes, get_decompression_limit(file.tell()))
            validate_decompressed_size(name, gzip_file.tell(), current_limit)
            return byte_count

    return io.BufferedReader(LimitedStream(), 1 << 16)


def iter_tar_members(
    file: IO[bytes], name: str, max_bytes: int
) -> Iterator[tuple[tarfile.TarFile, tarfile.TarInfo]]:
    """Yield the archive in `file` with each member. `name` and `max_bytes` are as in `decompress_gzip`.

    The archive may be a stream, so a member can only be extracted before the next is requested.
    """
    is_gzipped = file.read(2) == GZIP_SIGNATURE
    file.seek(0)
    stream = decompress_gzip(file, name, max_bytes) if is_gzipped else file
    with tarfile.open(fileobj=stream, mode="r|" if is_gzipped else "r:") as archive:
        for member in archive:
            yield archive, member


def read_zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Return the content of `member` of `archive`, decompressing at most one byte over its declared size."""
    unchecked_member = copy(member)
    del unchecked_member.CRC
    if member.compress_type == zipfile.ZIP_ZSTANDARD:
        # Inspect may write several Zstandard frames, of which zipfile reads only the first.
        unchecked_member.compress_type, unchecked_member.file_size = zipfile.ZIP_STORED, member.compress_size
        data = zstd.open(archive.open(unchecked_member)).read(member.file_size + 1)
    elif member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        unchecked_member.file_size += 1
        data = archive.open(unchecked_member).read(unchecked_member.file_size)
    else:
        raise zipfile.BadZipFile(f"{member.filename} is compressed with neither Deflate nor Zstandard")
    if len(data) != member.file_size or zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile(f"wrong size or checksum for {member.filename}")
    return data
