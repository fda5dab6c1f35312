"""Input files behind one interface, whether they are on disk, gzipped, piped or inside a tar archive."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import IO, Any

import msgspec

from realgain.errors import Refusal
from realgain.io import compression
from realgain.utils.files import MAX_LINE_BYTES, read_nonblank_lines

# Decompressed sizes, far above any real log. JSON Lines are streamed, and have no limit on their total size.
MAX_FILE_BYTES = 2 << 30
# For files without per-item data: cards, checklists, claims.
MAX_DOCUMENT_BYTES = 64 << 20
MAX_ROW_COUNT = 50_000_000
DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet", ".eval")
TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz")
# A zip archive, such as .xlsx, and an older Office file.
OFFICE_SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
PARQUET_SIGNATURE = b"PAR1"
JSON_ESCAPE_PATTERN = re.compile(r"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(?P<lone>u[dD][89a-fA-F]))")


@dataclass(frozen=True)
class Source:
    """One input file. Its methods raise a Refusal if it is unreadable, corrupt or too large."""

    # The location, for messages.
    name: str
    # The path without .gz, for format detection.
    path: PurePath
    opener: Callable[[], IO[bytes]]
    # In bytes, before decompression.
    size: int
    decompression_limit: int
    # Whether `name` is an uncompressed file on disk, which allows random access.
    is_regular_file: bool = False

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Yield a binary stream of the decompressed content."""
        with translate_io_errors(self.name), self.opener() as file:
            if self.name.lower().endswith(".gz"):
                yield compression.decompress_gzip(file, self.name, self.decompression_limit)
            else:
                yield file

    def read_bytes(self, max_bytes: int = MAX_FILE_BYTES) -> bytes:
        """Return the decompressed content, which may have at most `max_bytes`."""
        validate_size(self.name, self.size, max_bytes)
        with self.open() as file:
            return _read_stream(file, self.name, max_bytes)

    def read_text(self, max_bytes: int = MAX_FILE_BYTES) -> str:
        """Return the content, of at most `max_bytes`, as text."""
        return _decode_text(self.read_bytes(max_bytes))

    @cached_property
    def head_bytes(self) -> bytes:
        with self.open() as file:
            return file.read(4096)

    @cached_property
    def head_text(self) -> str:
        return _decode_text(self.head_bytes)

    @cached_property
    def is_json(self) -> bool:
        if (suffix := self.path.suffix.lower()) in DATA_SUFFIXES:
            return "json" in suffix
        return self._first_character in ("{", "[")

    @cached_property
    def is_json_lines(self) -> bool:
        if not self.is_json or self._first_character == "[":
            return False
        if self.path.suffix.lower() in (".jsonl", ".ndjson"):
            # A lone brace opens an indented document, whatever the file is called.
            return not self.head_bytes.startswith((b"{\n", b"{\r"))
        # Within one JSON document, a line that ends in } is never followed by one that starts with {.
        with self.open() as file:
            first_line, second_line = file.readline(MAX_LINE_BYTES), file.readline(2)
        return first_line.rstrip().endswith(b"}") and second_line.startswith(b"{")

    @cached_property
    def document(self) -> Any:
        """The parsed value of a JSON file; None for any other format."""
        return parse_json(self.read_bytes(), self.name) if self.is_json and not self.is_json_lines else None

    @cached_property
    def fields(self) -> dict[str, Any]:
        """A JSON file's top-level object, or else its first record; empty for any other format."""
        if isinstance(self.document, dict):
            return self.document
        return next(self.read_records(), (0, {}))[1] if self.is_json else {}

    @property
    def record_unit(self) -> str:
        return "line" if self.is_json_lines else "record"

    def read_records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yield the number and the object of each record of JSON Lines or of a JSON array."""
        array = self.document if isinstance(self.document, list) else [self.document]
        for number, record in self._parse_lines() if self.is_json_lines else enumerate(array, 1):
            if not isinstance(record, dict):
                raise Refusal(
                    f"{self.name}, {self.record_unit} {number}: "
                    f"expected a JSON object, got {type(record).__name__}"
                )
            yield number, record

    @property
    def _first_character(self) -> str:
        return self.head_text.lstrip()[:1]

    def _parse_lines(self) -> Iterator[tuple[int, Any]]:
        # Only UTF-8 can be split into lines before it is decoded. Windows PowerShell redirects as UTF-16.
        is_utf8 = json.detect_encoding(self.head_bytes).startswith("utf-8")
        with self.open() if is_utf8 else io.BytesIO(self.read_text().encode()) as file:
            for number, line in read_nonblank_lines(file, self.name):
                yield number, parse_json(line, self.name, number)


def list_sources(path: Path, patterns: Sequence[str] = ()) -> list[Source]:
    """Return the file at `path`, or the data files in it if it is a directory or a tar archive.

    A data file has one of DATA_SUFFIXES, or matches one of the glob `patterns`.
    """
    try:
        path.stat()
    except FileNotFoundError, ValueError:
        raise Refusal(f"{path}: no such file or directory") from None
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from None
    if path.is_dir():
        files = (file for file in sorted(path.rglob("*")) if _is_data_file(file.relative_to(path), patterns))
        return [make_file_source(file) for file in files if file.is_file()]
    return (
        _list_tar_sources(path, patterns)
        if path.name.lower().endswith(TAR_SUFFIXES)
        else [make_file_source(path)]
    )


def make_file_source(file: Path) -> Source:
    """Return the Source of `file`, which may be a pipe."""
    name, path = str(file), _strip_gzip_suffix(file)
    opener: Callable[[], IO[bytes]]
    if is_on_disk := file.is_file():
        opener, size = lambda: file.open("rb", buffering=1 << 20), file.stat().st_size
    else:
        # A pipe can be read only once.
        with translate_io_errors(name), file.open("rb") as pipe:
            data = _read_stream(pipe, name, MAX_FILE_BYTES)
        opener, size = partial(io.BytesIO, data), len(data)
    limit = compression.get_decompression_limit(size)
    return Source(name, path, opener, size, limit, is_regular_file=is_on_disk and path == file)


def validate_size(name: str, size: int, max_bytes: int = MAX_FILE_BYTES) -> None:
    """Raise a Refusal for the file `name` if its `size` exceeds `max_bytes`."""
    if size > max_bytes:
        raise Refusal(f"{name}: the uncompressed size exceeds the limit of {max_bytes >> 20:,} MiB")


def validate_row_count(name: str, row_count: int) -> None:
    """Raise a Refusal for the file `name` if `row_count` exceeds MAX_ROW_COUNT."""
    if row_count > MAX_ROW_COUNT:
        raise Refusal(f"{name}: more than the limit of {MAX_ROW_COUNT:,} rows")


def parse_json(data: bytes, name: str, line_number: int | None = None) -> Any:
    """Return the value of the JSON in `data`. An error names the file `name`, and `line_number` if given."""
    try:
        try:
            return msgspec.json.decode(data)
        except msgspec.DecodeError, UnicodeDecodeError:
            # Harnesses write with Python's json, whose NaN and lone surrogates the faster parser rejects.
            return json.loads(_escape_lone_surrogates(_decode_text(data).rstrip()))
    except json.JSONDecodeError as error:
        is_at_end = error.pos >= len(error.doc) - 5 or error.msg.startswith("Unterminated")
        is_truncated = is_at_end and not error.msg.startswith(("Extra data", "Illegal trailing comma"))
        cause = (
            "it stops in the middle of a record, so it was probably cut off" if is_truncated else error.msg
        )
        raise Refusal(f"{name}, line {line_number or error.lineno}: not valid JSON: {cause}") from None
    except RecursionError, ValueError:
        raise Refusal(
            f"{name}, line {line_number or 1}: JSON nested too deeply, or a number too long"
        ) from None


@contextmanager
def translate_io_errors(name: str, *format_errors: type[Exception]) -> Iterator[None]:
    """Convert I/O errors to a Refusal for the file `name`. `format_errors` mean that it is corrupt."""
    corruption_errors: tuple[type[Exception], ...] = (EOFError, zlib.error, gzip.BadGzipFile, *format_errors)
    try:
        yield
    except Refusal:
        raise
    except MemoryError:
        raise Refusal(f"{name}: there is not enough memory to read it") from None
    except corruption_errors as error:
        raise Refusal(f"{name}: the file is cut off or damaged ({error})") from error
    except OSError as error:
        raise Refusal(f"{name}: {error.strerror or error}") from error


def _read_stream(file: IO[bytes], name: str, max_bytes: int) -> bytes:
    buffer = io.BytesIO()
    for chunk in iter(partial(file.read, 1 << 20), b""):
        validate_size(name, buffer.tell() + len(chunk), max_bytes)
        buffer.write(chunk)
    return buffer.getvalue()


def _decode_text(data: bytes) -> str:
    # Undecodable bytes stay distinct as escapes, so ids in an encoding such as cp1252 still pair up.
    return data.decode(json.detect_encoding(data), "backslashreplace")


def _escape_lone_surrogates(json_text: str) -> str:
    """Make the escape of each lone surrogate literal text, since Arrow and terminals reject the character."""
    return JSON_ESCAPE_PATTERN.sub(lambda match: f"\\{match[0]}" if match["lone"] else match[0], json_text)


def _strip_gzip_suffix(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _is_data_file(path: PurePath, patterns: Sequence[str]) -> bool:
    # Hidden files are copies that editors and systems leave, such as .ipynb_checkpoints and ._name.
    path = _strip_gzip_suffix(path)
    has_data_name = path.suffix.lower() in DATA_SUFFIXES or any(map(path.match, patterns))
    return has_data_name and not any(part[0] == "." for part in path.parts)


def _list_tar_sources(path: Path, patterns: Sequence[str]) -> list[Source]:
    tar_source, contents, total_bytes = make_file_source(path), [], 0
    name, limit = tar_source.name, tar_source.decompression_limit
    with translate_io_errors(name, *compression.TAR_ERRORS), tar_source.opener() as file:
        for archive, member in compression.iter_tar_members(file, name, limit):
            total_bytes += abs(member.size)
            if total_bytes > MAX_FILE_BYTES:
                raise Refusal(
                    f"{path}: holds more than {MAX_FILE_BYTES >> 30} GiB; extract it and give the directory"
                )
            compression.validate_decompressed_size(name, total_bytes, limit)
            is_data_file = member.isfile() and _is_data_file(PurePath(member.name), patterns)
            if is_data_file and (member_file := archive.extractfile(member)):
                contents.append((member.name, member_file.read()))

    def make_member_source(member_name: str, data: bytes) -> Source:
        # Members that are themselves gzipped divide the archive's limit between them.
        member_limit = max(limit // len(contents), limit * len(data) // max(total_bytes, 1))
        member_path, opener = _strip_gzip_suffix(path / member_name), partial(io.BytesIO, data)
        return Source(f"{path}/{member_name}", member_path, opener, len(data), member_limit)

    return [make_member_source(member_name, data) for member_name, data in sorted(contents)]
