"""Read CSV and TSV into a DataFrame, as programs write them and as spreadsheets save them."""

import re
from typing import Any

import pandas as pd
import pyarrow
from pyarrow import csv as arrow_csv

from realgain.errors import Refusal
from realgain.io.columns import TOTAL_ROW_PATTERN, UNIT_PATTERN, ColumnSchema
from realgain.io.csv_rules import COMMENT_PREFIXES, CsvDocument, is_skipped_row, select_cells, split_rows
from realgain.io.source import Source

MAX_ROW_BYTES = 16 << 20


def read_delimited(
    source: Source, schema: ColumnSchema, *, quoted_tabs: bool = True
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the text columns of `source` by role of `schema`, indexed by line; and their names in the file.

    Without `quoted_tabs`, a quote in a tab-separated file is literal, unless the whole cell is quoted.
    """
    document = CsvDocument.from_text(source.name, source.read_text(), schema)
    if document.delimiter == "\t" and not quoted_tabs:
        document.body = re.sub(r"[^\t\r\n]+", lambda match: _quote_cell(match[0]), document.body)
    cells = _read_cells(document, sorted({0, *schema.resolve_columns(document.header).values()}))
    return label_columns(source, cells, document.header, schema, document.delimiter)


def label_columns(
    source: Source, cells: pd.DataFrame, header: list[str], schema: ColumnSchema, delimiter: str
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the result of `read_delimited` for the `cells` below the `header` of `source`.

    `cells` holds, by index, the first column and those of `schema`. `delimiter` disambiguates decimal commas.
    """
    index_by_role = schema.resolve_columns(header)
    columns = {
        role: cells[index] if role in schema.verbatim else cells[index].str.strip()
        for role, index in index_by_role.items()
    }
    first_column, *other_columns = (cells[index] for index in cells)
    names = [header[index] for index in index_by_role.values()]
    is_skipped = is_skipped_row(first_column.str.startswith(COMMENT_PREFIXES), other_columns, columns, names)
    rows = pd.DataFrame(columns)[~is_skipped]
    if len(rows) > 1 and _is_unit_row(rows.iloc[0], schema):
        rows = rows.iloc[1:].copy(deep=False)
    # The first column can mark a row of totals even if it has no role.
    if "item" in rows and (has_no_item := rows["item"] == "").any():
        is_total = has_no_item & first_column.str.fullmatch(TOTAL_ROW_PATTERN)[rows.index]
        rows["item"] = rows["item"].mask(is_total, first_column)
    for role in rows.columns.intersection(list(schema.numeric)):
        rows[role] = _normalise_decimal_separators(source, rows[role], delimiter)
    if delimiter == ";" and "reference" in rows:
        _validate_reference_commas(source, rows["reference"])
    return rows, {role: header[index].strip() for role, index in index_by_role.items()}


def _is_unit_row(row: pd.Series, schema: ColumnSchema) -> bool:
    """Whether `row` has no labels, and only units where its numbers would be."""
    return all(role in schema.numeric and UNIT_PATTERN.fullmatch(cell) for role, cell in row.items() if cell)


def _quote_cell(cell: str) -> str:
    is_quoted = re.fullmatch(r'"([^"]|"")*"', cell)
    return cell if is_quoted or '"' not in cell else '"' + cell.replace('"', '""') + '"'


def _read_cells(document: CsvDocument, indices: list[int]) -> pd.DataFrame:
    """Return the columns of `document` at `indices`, as text, indexed by row number."""
    ragged_rows = document.ragged_rows

    def collect_ragged_row(row: Any) -> str:
        ragged_rows[document.header_line + row.number] = next(split_rows(row.text, document.delimiter), [])
        return "error" if document.has_too_many_ragged_rows else "skip"

    line_break_count = document.count_line_breaks()
    names = [str(index) for index in range(len(document.header))]
    try:
        table = arrow_csv.read_csv(
            pyarrow.BufferReader((document.body or "\n").encode()),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=MAX_ROW_BYTES),
            arrow_csv.ParseOptions(
                delimiter=document.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=collect_ragged_row,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pyarrow.large_string()),
                include_columns=[names[index] for index in indices],
            ),
        )
    except pyarrow.ArrowInvalid as error:
        document.validate_ragged_row_count()
        raise Refusal(
            f"{document.name}: a quote is never closed, or a row is over {MAX_ROW_BYTES >> 20} MiB"
        ) from error

    row_count, first_number = table.num_rows + len(ragged_rows), document.header_line + 1
    unit = document.validate_rows(row_count, line_break_count)
    cells: pd.DataFrame = table.to_pandas().set_axis(indices, axis=1)
    cells.index = pd.RangeIndex(first_number, first_number + row_count).difference(list(ragged_rows))
    if ragged_rows:
        padded_rows = [select_cells(row, indices) for row in ragged_rows.values()]
        ragged_cells = pd.DataFrame(padded_rows, list(ragged_rows), indices, dtype="str")
        cells = pd.concat([cells, ragged_cells]).sort_index()
    return cells.rename_axis(unit)


def _validate_reference_commas(source: Source, references: pd.Series) -> None:
    """Raise a Refusal if none of `references`, from the semicolon CSV `source`, settles what 1,125 means.

    Such a file usually has decimal commas, whereas the graders default to a thousands separator.
    """
    numbers = references[references.str.fullmatch(r"-?\d+(?:[.,]\d+)+")]
    with_comma = numbers[numbers.str.contains(",", regex=False)]
    if not with_comma.empty and numbers.str.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}").all():
        raise _make_ambiguous_comma_refusal(source, with_comma, "the reference ")


def _make_ambiguous_comma_refusal(source: Source, cells: pd.Series, prefix: str = "") -> Refusal:
    return Refusal(
        f"{source.name}, {cells.index.name} {cells.index[0]}: {prefix}'{cells.iloc[0]}' could have a "
        "decimal comma or a thousands separator. Save the numbers with a decimal point and no separator"
    )


def _normalise_decimal_separators(source: Source, cells: pd.Series, delimiter: str) -> pd.Series:
    """Rewrite `0,5`, `1.234,5` and `1,234.5` as Python floats. The whole column disambiguates a comma."""
    comma_cells = cells[cells.str.contains(",", regex=False)]
    if comma_cells.empty:
        return cells
    may_group_by_comma = comma_cells.str.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*%?").all()
    has_decimal_points = cells.str.contains(".", regex=False).any() and delimiter != ";"
    if may_group_by_comma and (has_decimal_points or comma_cells.str.contains(r",\d+[,.]").any()):
        return cells.str.replace(",", "")
    if may_group_by_comma and delimiter != ";":
        raise _make_ambiguous_comma_refusal(source, comma_cells)
    is_grouped_by_point = cells.str.fullmatch(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?\s*%?")
    return cells.mask(is_grouped_by_point, cells.str.replace(".", "")).str.replace(",", ".")
