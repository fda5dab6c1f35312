"""Read curves from verl's console log."""

import re

from realgain.io.source import DATA_SUFFIXES, Source
from realgain.readers.trainers.curve_json import iter_lines
from realgain.readers.trainers.curve_log import PARTIAL_FILE_WARNING, CurveLog, Row
from realgain.utils.formatting import format_number

LOG_SUFFIXES = (".log", ".out", ".txt")
ANSI_PATTERN = re.compile(r"\x1b?\[[0-9;]*m")
# Ray's prefix, a timestamp or a progress bar may precede the step.
STEP_PATTERN = re.compile(r"(?:^|[)\]\ufeff]|\d )\s*step:(\d{1,15})(?= - [^\s:]+/)")
# Only the number is captured, since other output may follow it on the line.
VALUE_PATTERN = re.compile(
    r" - ([^:]{1,200}):(?:(?:np|numpy)\.\w+\()?(-?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf)|None)"
)
# Early versions print these on no step's line.
UNNUMBERED_PATTERN = re.compile(r"(Initial|Final) validation metrics: \{'(test_score/[^']+)': (\d\.\d+)\}")


def is_console_log(source: Source) -> bool:
    """Return whether `source` may be a console log. Its first step can come after megabytes of output."""
    if (suffix := source.path.suffix.lower()) in DATA_SUFFIXES:
        return False
    return suffix in LOG_SUFFIXES or bool(re.search(r" (pid=\d+[,)]|step:\d+ - )", f" {source.head_text}"))


def read_console_log(source: Source) -> list[CurveLog]:
    """Return the log in `source`, or no log if no line of it has a step's metrics."""
    rows: list[Row] = []
    notes, warnings = [], []
    # Progress bars end their lines with a carriage return alone.
    for line in (part for _, data in iter_lines(source) for part in data.splitlines(keepends=True)):
        if b"step:" not in line and b" validation metrics: " not in line:
            continue
        text = ANSI_PATTERN.sub("", line.decode(errors="replace"))
        if match := UNNUMBERED_PATTERN.search(text):
            notes.append(
                f"The {match[1].lower()} validation gave {format_number(float(match[3]))} for {match[2]}. "
                "The log gives it no step, so it is not part of the curve."
            )
        elif match := STEP_PATTERN.search(text):
            values = dict(VALUE_PATTERN.findall(text, match.end()))
            if line.endswith((b"\n", b"\r")) or _is_complete(values, rows):
                rows.append((int(match[1]), values))
            else:
                warnings.append(PARTIAL_FILE_WARNING.format(name=source.name))
    return [CurveLog(source.name, "verl's console log", rows, notes, warnings)] if rows else []


def _is_complete(values: dict[str, str], rows: list[Row]) -> bool:
    """Return whether the `values` of a line with no line break end as those of one of the earlier `rows`."""
    last_name = next(reversed(values), "")
    return bool(values) and any(
        other.keys() == values.keys() and len(other[last_name]) <= len(values[last_name]) for _, other in rows
    )
