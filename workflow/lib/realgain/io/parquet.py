"""Read selected columns of a Parquet file, within the size limits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import pyarrow

from realgain.io.compression import validate_decompressed_size
from realgain.io.source import PARQUET_SIGNATURE, Source, translate_io_errors, validate_row_count

# A column of labels or of 0 and 1 compresses to nearly nothing, so this much is not counted as expansion.
EXEMPT_BYTES_PER_ROW = 100
# A prompt is stored once for all of its samples, so this much is decoded whatever the file's size.
MIN_DECODING_LIMIT = 256 << 20
MAX_BATCH_BYTES, MAX_BATCH_ROWS = 32 << 20, 1 << 17


def is_parquet(source: Source) -> bool:
    """Return whether `source` starts with Parquet's signature."""
    return source.head_bytes.startswith(PARQUET_SIGNATURE)


def list_columns(source: Source) -> list[str]:
    """Return the column names of `source`, or an empty list if it is not Parquet."""
    if not is_parquet(source):
        return []
    with open_parquet(source) as reader:
        return reader.columns


@contextmanager
def open_parquet(source: Source) -> Iterator[ParquetReader]:
    """Yield a reader of `source`. Of a regular file, it reads only the footer and the requested columns."""
    with (
        translate_io_errors(source.name, pyarrow.ArrowException, UnicodeDecodeError),
        pyarrow.OSFile(source.name)
        if source.is_regular_file
        else pyarrow.BufferReader(source.read_bytes()) as file,
    ):
        yield ParquetReader(source, file)


class ParquetReader:
    """An open Parquet file."""

    def __init__(self, source: Source, arrow_file: Any) -> None:
        from pyarrow.parquet import ParquetFile

        self.source, self.file = source, ParquetFile(arrow_file)
        self.columns: list[str] = self.file.schema_arrow.names
        leaf_indices = range(self.file.metadata.num_columns)
        self.dictionary_file = ParquetFile(
            arrow_file, metadata=self.file.metadata, read_dictionary=leaf_indices
        )

    def read_columns(self, columns: Sequence[str]) -> Any:
        """Return a pyarrow table of those `columns` that the file has. `a.b` is a field of the struct `a`."""
        name, max_bytes = self.source.name, max(MIN_DECODING_LIMIT, self.source.decompression_limit)
        declared_row_count = self.file.metadata.num_rows
        validate_row_count(name, declared_row_count)
        # The sizes in the footer may be false, so the decoded rows and bytes are counted.
        batches, row_count, decoded_bytes = [], 0, 0
        for batch in self.file.iter_batches(self._compute_batch_size(columns), columns=columns):
            batches.append(batch)
            row_count += batch.num_rows
            decoded_bytes += batch.get_total_buffer_size() - EXEMPT_BYTES_PER_ROW * batch.num_rows
            validate_row_count(name, row_count)
            validate_decompressed_size(name, decoded_bytes, max_bytes)
        if row_count != declared_row_count:
            raise pyarrow.ArrowInvalid(f"it declares {declared_row_count:,} rows, and has {row_count:,}")
        table = pyarrow.Table.from_batches(batches) if batches else self.file.read(columns=columns)
        table.validate(full=True)
        return table

    def _compute_batch_size(self, columns: Sequence[str]) -> int:
        """Return how many rows fit MAX_BATCH_BYTES. A row group's first row has its whole dictionary."""
        max_row_bytes = 1
        for group_index in range(self.file.num_row_groups):
            # pyarrow cannot read delta-encoded strings as a dictionary.
            with suppress(pyarrow.ArrowNotImplementedError, OSError):
                for first_batch in islice(self.dictionary_file.iter_batches(1, [group_index], columns), 1):
                    max_row_bytes = max(max_row_bytes, sum(map(_get_max_value_bytes, first_batch.columns)))
        return max(1, min(MAX_BATCH_ROWS, MAX_BATCH_BYTES // max_row_bytes))


def _get_max_value_bytes(array: Any) -> int:
    from pyarrow import compute

    if isinstance(array, pyarrow.DictionaryArray):
        return compute.max(compute.binary_length(array.dictionary)).as_py() or 0
    if isinstance(array, pyarrow.StructArray):
        return sum(map(_get_max_value_bytes, array.flatten()))
    return _get_max_value_bytes(array.values) if hasattr(array, "values") else 0
