"""Read a table from an .xlsx workbook, as the text that saving it as CSV would give."""

import io
import warnings
import zipfile
from collections.abc import Sequence
from itertools import islice
from typing import Any

import pandas as pd

from realgain.errors import Refusal
from realgain.io.columns import ColumnSchema
from realgain.io.compression import ZIP_ERRORS, read_zip_member, validate_decompressed_size
from realgain.io.csv_rules import MAX_ROWS_ABOVE_HEADER
from realgain.io.delimited import label_columns
from realgain.io.source import OFFICE_SIGNATURES, Source, translate_io_errors
from realgain.utils.formatting import format_list

MAX_WORKBOOK_BYTES = 256 << 20
# Excel's own limit.
MAX_ROW_COUNT = 1 << 20
# openpyxl pads each row up to the last requested column.
MAX_CELL_COUNT = 250_000_000
# Parsing time is proportional to the XML tags. A real workbook has one or two per byte of the file.
MAX_TAGS_PER_BYTE, MIN_TAG_LIMIT = 20, 1_000_000
# openpyxl has no exception of its own for a corrupt part. Malformed XML is a SyntaxError.
WORKBOOK_ERRORS = (*ZIP_ERRORS, LookupError, SyntaxError, TypeError)


def is_workbook(source: Source) -> bool:
    """Return whether `source` is a zip archive or an Office file. `read_workbook` rejects all but .xlsx."""
    return source.head_bytes.startswith(OFFICE_SIGNATURES)


def read_workbook(source: Source, schema: ColumnSchema) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the result of `read_delimited` for the one visible sheet of `source` that satisfies `schema`."""
    # openpyxl warns about each Excel feature that it would lose on saving.
    with warnings.catch_warnings(action="ignore"):
        sheet, header_number, header = _find_header(source, _load_visible_sheets(source), schema)
        index_by_role = schema.resolve_columns(header)
        indices = sorted({0, *index_by_role.values()})
        numeric_indices = {index_by_role[role] for role in schema.numeric if role in index_by_role}
        width, first_number = indices[-1] + 1, header_number + 1
        max_row_count = min(MAX_ROW_COUNT, MAX_CELL_COUNT // width)
        max_length = max(MAX_WORKBOOK_BYTES, source.decompression_limit)
        rows, total_length = [], 0
        with translate_io_errors(source.name, *WORKBOOK_ERRORS):
            sheet_rows = sheet.iter_rows(min_row=first_number, max_col=width, values_only=True)
            for values in islice(sheet_rows, max_row_count):
                rows.append([_format_cell(values[index], index in numeric_indices) for index in indices])
                # A string is stored once, however many cells refer to it.
                total_length += sum(map(len, rows[-1]))
                validate_decompressed_size(source.name, total_length, max_length)
    if len(rows) == max_row_count:
        raise Refusal(f"{source.name}: more than the limit of {max_row_count:,} rows")
    row_numbers = pd.RangeIndex(first_number, first_number + len(rows), name="row")
    return label_columns(source, pd.DataFrame(rows, row_numbers, indices, dtype="str"), header, schema, ",")


def _load_visible_sheets(source: Source) -> list[Any]:
    import openpyxl

    file = io.BytesIO(source.read_bytes())
    with translate_io_errors(source.name, *WORKBOOK_ERRORS):
        members = zipfile.ZipFile(file).infolist() if zipfile.is_zipfile(file) else []
    if not any(member.filename == "xl/workbook.xml" for member in members):
        raise Refusal(
            f"{source.name} is a zip archive, or a workbook that is truncated, encrypted or not .xlsx. "
            "Save the sheet as CSV or .xlsx, or extract the archive"
        )
    if sum(member.file_size for member in members) > MAX_WORKBOOK_BYTES:
        raise Refusal(
            f"{source.name}: the uncompressed size exceeds the limit of {MAX_WORKBOOK_BYTES >> 20} MiB for a "
            "workbook. Save the sheet as CSV"
        )
    with translate_io_errors(source.name, *WORKBOOK_ERRORS):
        archive = zipfile.ZipFile(file)
        tag_count = sum(read_zip_member(archive, member).count(b"<") for member in members)
        max_tag_count = max(MIN_TAG_LIMIT, MAX_TAGS_PER_BYTE * len(file.getvalue()))
        if tag_count > max_tag_count:
            raise Refusal(
                f"{source.name}: more than the limit of {max_tag_count:,} XML tags for a workbook of its "
                "size. Save the sheet as CSV"
            )
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    return [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def _find_header(source: Source, sheets: Sequence[Any], schema: ColumnSchema) -> tuple[Any, int, list[str]]:
    """Return the only one of `sheets` that satisfies `schema`, with its header's row number and cells."""
    matches, errors = [], []
    for sheet in sheets:
        # Some programs declare dimensions that are too small, and rows beyond them would be lost.
        sheet.reset_dimensions()
        with translate_io_errors(source.name, *WORKBOOK_ERRORS):
            first_rows = list(islice(sheet.values, MAX_ROWS_ABOVE_HEADER))
        for number, row in enumerate(first_rows, 1):
            header = [_format_cell(value) for value in row]
            try:
                schema.resolve_columns(header)
            except Refusal as error:
                name_count = sum(isinstance(value, str) for value in row)
                errors.append((-name_count, number, f"{source.name}, row {number}: {error}"))
            else:
                matches.append((sheet, number, header))
                break
    if len(matches) > 1:
        titles = format_list(f"'{sheet.title}'" for sheet, _, _ in matches)
        raise Refusal(f"{source.name}: the table could be on any of {titles}. Keep one, or save it as CSV")
    if not matches:
        raise Refusal(min(errors)[2] if errors else f"{source.name}: the file is empty")
    return matches[0]


def _format_cell(value: object, is_numeric: bool = False) -> str:
    if is_numeric and isinstance(value, float):
        # In a column with text such as 0,5, the point in 1.125 would be read as a thousands separator.
        return f"{value:.17e}"
    # Excel's escape for a Windows line ending, which openpyxl does not decode.
    return "" if value is None else str(value).replace("_x000D_\n", "\r\n")
