"""The rules of CSV and TSV: where the header is, which rows are data, and which rows are errors.

This module imports neither pandas nor pyarrow, which take longer to load than `realgain luck` takes to run.
`delimited` applies the same rules to whole columns.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from realgain.errors import Refusal
from realgain.io.columns import ColumnSchema
from realgain.io.source import (
    MAX_DOCUMENT_BYTES,
    OFFICE_SIGNATURES,
    PARQUET_SIGNATURE,
    Source,
    validate_row_count,
)

DELIMITERS = ",;\t|"
COMMENT_PREFIXES = ("#", "```")
MAX_ROWS_ABOVE_HEADER = 50
MAX_HEADER_LENGTH = 100_000
# A ragged row has more or fewer cells than the header. Each is split in Python and kept in memory.
MAX_RAGGED_ROWS = 2_000_000


@dataclass
class CsvDocument:
    """A CSV or TSV file, split into its header and the text below it."""

    name: str
    delimiter: str
    header: list[str]
    header_line: int
    body: str
    # Cells by row number.
    ragged_rows: dict[int, list[str]] = field(default_factory=dict)

    @classmethod
    def from_text(cls, name: str, text: str, schema: ColumnSchema) -> CsvDocument:
        """Return the file `name`, whose header is the first line of `text` that satisfies `schema`."""
        errors, body_offset = [], 0
        lines = islice(io.StringIO(text[:1_000_000], newline=""), MAX_ROWS_ABOVE_HEADER)
        for line_number, line in enumerate(lines, 1):
            body_offset += len(line)
            matches = []
            for delimiter in DELIMITERS:
                header = next(split_rows(line[:MAX_HEADER_LENGTH].replace("\0", ""), delimiter), [])
                try:
                    matches.append((len(schema.resolve_columns(header)), delimiter, header))
                except Refusal as error:
                    # The line with the most names is probably the intended header, so its error is reported.
                    name_count = sum(bool(re.match(r"\s*[^\W\d]", cell)) for cell in header)
                    errors.append((-name_count, line_number, f"{name}, line {line_number}: {error}"))
            if not matches:
                continue
            if len(line) > MAX_HEADER_LENGTH:
                raise Refusal(
                    f"{name}, line {line_number}: the header is longer than the limit of "
                    f"{MAX_HEADER_LENGTH:,} characters"
                )
            # Every delimiter satisfies a schema that requires no role.
            _, delimiter, header = max(matches, key=lambda match: match[0])
            return cls(name, delimiter, header, line_number, text[body_offset:])
        raise Refusal(min(errors)[2] if text and not text.isspace() else f"{name}: the file is empty")

    @property
    def has_too_many_ragged_rows(self) -> bool:
        return len(self.ragged_rows) > MAX_RAGGED_ROWS

    def count_line_breaks(self) -> int:
        """Return the number of line feeds in the body, or raise a Refusal if it has too many rows."""
        line_break_count = self.body.count("\n")
        validate_row_count(self.name, line_break_count or self.body.count("\r"))
        return line_break_count

    def validate_ragged_row_count(self) -> None:
        """Raise a Refusal if there are more than MAX_RAGGED_ROWS ragged rows."""
        if self.has_too_many_ragged_rows:
            raise Refusal(
                f"{self.name}: more than the limit of {MAX_RAGGED_ROWS:,} rows are not as wide as the header"
            )

    def validate_rows(self, row_count: int, line_break_count: int) -> str:
        """Validate the body, which has `row_count` rows and `line_break_count` line feeds.

        Return the unit of row numbers: "line", or "row" as in a spreadsheet if a quoted cell spans lines.
        """
        trailing_break_count = self.body.count("\n", len(self.body.rstrip("\r\n")))
        unit = "line" if line_break_count - trailing_break_count < row_count else "row"
        width, last_number = len(self.header), self.header_line + row_count
        for number, row in self.ragged_rows.items():
            if any(cell.strip() for cell in row[width:]) and not row[0].startswith("#"):
                raise Refusal(
                    f"{self.name}, {unit} {number}: {len(row)} cells under a header of {width}. "
                    "A value that holds the separator, such as a decimal comma, needs quotes"
                )
        # An interrupted writer leaves exactly one short row, which is last and has no line break.
        short_numbers = [number for number, row in self.ragged_rows.items() if any(row) and len(row) < width]
        if short_numbers == [last_number] and not self.body.endswith(("\n", "\r")):
            raise Refusal(
                f"{self.name}, {unit} {last_number}: the file stops in the middle of a row, so it was cut off"
            )
        # Tokenizers read everything after an unclosed quote as one cell.
        if unit == "row" and self._has_unclosed_quote():
            raise Refusal(
                f"{self.name}, row {last_number} or above: a quote is never closed, so rows would be lost"
            )
        return unit

    def _has_unclosed_quote(self) -> bool:
        """A quote opens a cell only at its start. Elsewhere, as in `5" disk`, it is literal."""
        # Usually the last quote follows a cell's text, so it opens no cell and no scan is needed.
        last_index = self.body.rfind('"')
        if last_index < 0 or (last_index and self.body[last_index - 1] not in f'" \r\n{self.delimiter}'):
            return False
        separator = f"\r\n{re.escape(self.delimiter)}"
        cell_start = f"(?<![^{separator}])|(?<=[{separator}] )"
        quoted_cell, literal_quote = f'(?:{cell_start})"(?:[^"]*+"")*+[^"]*+"', f'(?!{cell_start})"'
        return not re.fullmatch(f'(?:[^"]*+(?:{quoted_cell}|{literal_quote}))*+[^"]*+', self.body)


def split_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """Return an iterator over the rows of `text`, each split at `delimiter`."""
    csv.field_size_limit(MAX_DOCUMENT_BYTES)
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t")


def select_cells(row: Sequence[str], indices: Sequence[int]) -> list[str]:
    """Return the cells of `row` at `indices`. A short row is padded, since people omit empty last cells."""
    return [row[index] if index < len(row) else "" for index in indices]


def is_skipped_row(
    has_comment_prefix: Any,
    other_cells: Sequence[Any],
    cells_by_role: Mapping[str, Any],
    names: Sequence[str],
) -> Any:
    """Return whether a row is blank, a comment, or a header repeated by concatenating files.

    `has_comment_prefix` describes the first cell, `other_cells` are the selected cells after it, and `names`
    are the header's cells in the order of `cells_by_role`. Given Series in place of cells, return a mask.
    """
    cells = list(cells_by_role.values())
    is_blank = _intersect(cell == "" for cell in cells)
    is_header = _intersect(cell == name.strip() for cell, name in zip(cells[:2], names[:2], strict=True))
    if not other_cells:
        return is_blank | is_header
    return is_blank | is_header | _intersect((cell == "" for cell in other_cells), has_comment_prefix)


def _intersect(conditions: Iterable[Any], result: Any = True) -> Any:
    """Return the conjunction of `result` and `conditions` (booleans or masks), short-circuited."""
    for condition in conditions:
        result = result & condition
        if not (result if isinstance(result, bool) else result.any()):
            break
    return result


def iter_csv_rows(source: Source, schema: ColumnSchema) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the location of each data row of `source`, and its stripped cells by role of `schema`."""
    if source.head_bytes.startswith((*OFFICE_SIGNATURES, PARQUET_SIGNATURE)):
        raise Refusal(f"{source.name} is a workbook, an archive or Parquet. Save the table as CSV")
    document = CsvDocument.from_text(source.name, source.read_text(MAX_DOCUMENT_BYTES), schema)
    line_break_count, row_count = document.count_line_breaks(), 0
    for row_count, row in enumerate(split_rows(document.body, document.delimiter), 1):
        if row and len(row) != len(document.header):
            document.ragged_rows[document.header_line + row_count] = row
            document.validate_ragged_row_count()
    unit = document.validate_rows(row_count, line_break_count)

    index_by_role = schema.resolve_columns(document.header)
    indices = sorted({0, *index_by_role.values()})
    names = [document.header[index] for index in index_by_role.values()]
    for number, row in enumerate(split_rows(document.body, document.delimiter), document.header_line + 1):
        if not row:
            continue
        cells = dict(zip(indices, select_cells(row, indices), strict=True))
        cells_by_role = {role: cells[index].strip() for role, index in index_by_role.items()}
        first_cell, *other_cells = cells.values()
        if not is_skipped_row(first_cell.startswith(COMMENT_PREFIXES), other_cells, cells_by_role, names):
            yield f"{source.name}, {unit} {number}", cells_by_role
