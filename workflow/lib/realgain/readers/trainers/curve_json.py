"""Read curves from JSON: trainer_state.json, verl's file logger, and a flat metrics.jsonl."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

from realgain.errors import Refusal
from realgain.io.source import Source, parse_json
from realgain.readers.trainers.curve_log import PARTIAL_FILE_WARNING, CurveLog, Row, validate_step
from realgain.utils.files import read_nonblank_lines

FILE_LOGGER_PATTERN = re.compile(
    r'\s*\{\s*("step"\s*:\s*[\d.]+\s*,\s*"data"\s*:\s*\{|"data"\s*:\s*\{\s*"[^"]+/)'
)
STATE_PATTERN = re.compile(r'(?s)\s*\{(?=.*(?<!\\)"log_history"\s*:)(?=.*(?<!\\)"(global_)?step"\s*:)')
# A record with one of these keys is a row of a score table.
ITEM_KEY_PATTERN = re.compile(r"(?i)(.*_)?(id|idx|index|item|prompt|question|problem|task|input)")


def is_trainer_state(source: Source) -> bool:
    """Return whether `source` is the state of a transformers Trainer, under any name."""
    return source.path.name == "trainer_state.json" or bool(STATE_PATTERN.match(source.head_text))


def read_trainer_state(source: Source) -> list[CurveLog]:
    """Return the log in the Trainer's state `source`."""
    state = parse_json(source.read_bytes(), source.name)
    history = state.get("log_history") if isinstance(state, dict) else None
    if not isinstance(history, list):
        raise Refusal(f"{source.name}: expected a JSON object with the list `log_history`")
    rows = [_to_row(record, f"{source.name}, log_history[{index}]") for index, record in enumerate(history)]
    return [CurveLog(source.name, "trainer_state.json", rows)]


def is_metrics_lines(source: Source) -> bool:
    """Return whether `source` is JSON Lines with the scalars of one step on each line."""
    is_nested = FILE_LOGGER_PATTERN.match(source.head_text)
    if not (is_nested or ("metrics" in source.path.name and source.path.suffix == ".jsonl")):
        return False
    record = parse_json(next(iter_lines(source), (0, b"0"))[1], source.name)
    if not isinstance(record, dict) or "step" not in record:
        return False
    if is_nested:
        return record.keys() == {"step", "data"}
    flat_keys = [key for key in record if "/" not in key]
    return len(flat_keys) < len(record) and not any(map(ITEM_KEY_PATTERN.fullmatch, flat_keys))


def read_metrics_lines(source: Source) -> list[CurveLog]:
    """Return the log in `source`, which verl's file logger, prime-rl or Tinker wrote."""
    rows, warnings, format_name = [], [], "metrics.jsonl"
    for number, line in iter_lines(source):
        try:
            record = parse_json(line, source.name, number)
        except Refusal:
            if line.endswith(b"\n"):
                raise
            warnings.append(PARTIAL_FILE_WARNING.format(name=source.name))
            break
        if isinstance(record, dict) and isinstance(record.get("data"), dict):
            record, format_name = record["data"] | {"step": record.get("step")}, "verl's file logger"
        # prime-rl logs the inference server's metrics by time alone.
        if not isinstance(record, dict) or record.get("step") is not None:
            rows.append(_to_row(record, f"{source.name}, line {number}"))
    return [CurveLog(source.name, format_name, rows, warnings=warnings)]


def iter_lines(source: Source) -> Iterator[tuple[int, bytes]]:
    """Yield the number and the UTF-8 content of each non-blank line of `source`, with its line break."""
    is_utf8 = json.detect_encoding(source.head_bytes).startswith("utf-8")
    with source.open() if is_utf8 else io.BytesIO(source.read_text().encode()) as file:
        yield from read_nonblank_lines(file, source.name)


def _to_row(record: Any, location: str) -> Row:
    if not isinstance(record, dict):
        raise Refusal(f"{location}: expected a JSON object, got {type(record).__name__}")
    return validate_step(record.pop("step", None), location), record
