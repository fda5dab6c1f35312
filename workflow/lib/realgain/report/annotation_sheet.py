"""Render an annotation sheet as an .xlsx workbook in which every cell is text and fully visible."""

import io
import re
from collections.abc import Iterable
from itertools import zip_longest

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

from realgain.readers.annotations import CONTINUATION_MARKER

# In characters.
COLUMN_WIDTHS = {"id": 18, "prompt": 55, "answer": 85, "label": 13}
# A row in Excel is at most 409 points tall. This also keeps a cell far below its 32,767 characters.
MAX_LINES_PER_ROW, LINE_HEIGHT_POINTS = 24, 16.5
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
DOUBLE_WIDTH = re.compile(r"[\u2e80-\ud7a3]")


def render_workbook(answers: Iterable[tuple[str, str, str]]) -> bytes:
    """Return the workbook for `answers`, given as (id, prompt, response).

    A long answer continues over several rows, which share its id.
    """
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.title, sheet.freeze_panes, workbook.properties.creator = "labels", "A2", "realgain"
    for column, (name, width) in enumerate(COLUMN_WIDTHS.items(), 1):
        (cell := sheet.cell(1, column, name)).font = Font(name="Calibri", size=11, bold=True)
        sheet.column_dimensions[cell.column_letter].width = width

    alignment, border = Alignment(wrap_text=True, vertical="top"), Border(bottom=Side("thin"))
    row_number = 1
    for name, prompt, answer in answers:
        prompt_chunks, answer_chunks = (
            _split_into_rows(prompt, COLUMN_WIDTHS["prompt"]),
            _split_into_rows(answer, COLUMN_WIDTHS["answer"]),
        )
        for chunk_number, chunks in enumerate(zip_longest(prompt_chunks, answer_chunks, fillvalue=()), 1):
            row_number, is_last = row_number + 1, chunk_number == max(len(prompt_chunks), len(answer_chunks))
            # LibreOffice does not always fit a row to its text on opening.
            sheet.row_dimensions[row_number].height = LINE_HEIGHT_POINTS * (max(map(len, chunks)) + 0.5)
            values = (name, *map("".join, chunks), "" if is_last else CONTINUATION_MARKER)
            for column, text in enumerate(values, 1):
                # OOXML reads _x000D_ as an escaped character, unless its underscore is itself escaped.
                cell = sheet.cell(
                    row_number, column, re.sub(r"_(?=x[\da-fA-F]{1,4}_)", "_x005F_", text) or None
                )
                cell.alignment = alignment
                if text:
                    # openpyxl takes =1+1 for a formula, and a spreadsheet would again once it was edited.
                    cell.data_type, cell.quotePrefix = "s", True
                if is_last:
                    cell.border = border
            # In text format, a label of 1.5 is not converted to a date.
            cell.number_format = "@"
            if is_last:
                cell.fill = PatternFill("solid", fgColor="FFF8DC")
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def _split_into_rows(text: str, width: int) -> list[list[str]]:
    """Wrap `text` to `width` without losing a character, and group the lines by spreadsheet row."""
    text = UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
    if DOUBLE_WIDTH.search(text):
        width //= 2
    lines = re.findall(rf".{{0,{width}}}\n|.{{1,{width}}}(?: |\Z)|.{{{width}}}", text)
    return [
        lines[start : start + MAX_LINES_PER_ROW] for start in range(0, len(lines), MAX_LINES_PER_ROW)
    ] or [[""]]
