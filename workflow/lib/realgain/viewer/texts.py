"""Convert a table's cell to the text that the viewer shows."""

from contextlib import suppress
from typing import Any

from realgain.errors import Refusal
from realgain.utils.chat import format_as_text, parse_messages

MAX_TEXT_LENGTH = 50_000
# The reference of a program can be megabytes of tests.
MAX_REFERENCE_LENGTH = 5_000


def convert_to_text(cell: Any, max_length: int = MAX_TEXT_LENGTH) -> str | None:
    """Return `cell` as text, or None if it is missing. Beyond `max_length`, the middle is left out."""
    text = cell if isinstance(cell, str) else _format_cell(cell)
    if text is None or len(text) <= max_length:
        return text
    half = max_length // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"


def _format_cell(cell: Any) -> str | None:
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if isinstance(cell, list | tuple):
        # A conversation that holds an image is shown as a list.
        with suppress(Refusal):
            if parse_messages(cell):
                return format_as_text(cell)
        return "\n".join(map(str, cell)) or None
    if isinstance(cell, float):
        return None if cell != cell else str(cell).removesuffix(".0")
    return None if cell is None else str(cell)
