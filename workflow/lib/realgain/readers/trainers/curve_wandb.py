"""Read curves from the CSV that Weights & Biases exports from a chart."""

import re
from collections import defaultdict

from realgain.errors import Refusal
from realgain.io.columns import TOTAL_ROW_PATTERN, ColumnSchema
from realgain.io.csv_rules import iter_csv_rows, split_rows
from realgain.io.source import MAX_DOCUMENT_BYTES, Source
from realgain.readers.trainers.curve_log import CurveLog, Row, validate_step

# Each column of values is followed by one of its name with __MIN, and one with __MAX.
HEADER_PATTERN = re.compile(r'(?im)^(?![{\[])[^\r\n]*?__MIN *"? *([,;\t|])[^\r\n]*?__MAX[^\r\n]*')
RUN_SEPARATOR = " - "
CALL_AXIS_NOTE = (
    "W&B's `Step` counts logging calls, which may differ from training steps. "
    "To get training steps, export with the trainer's own step as the x-axis."
)
AGGREGATE_NOTE = (
    "The __MIN and __MAX columns differ, so W&B averaged several steps or runs into each point. "
    "The intervals do not allow for the differences between runs."
)


def is_wandb_export(source: Source) -> bool:
    """Return whether `source` has the header of a chart's export."""
    return "__min" in source.head_text.lower() and bool(HEADER_PATTERN.search(source.head_text))


def read_wandb_export(source: Source) -> list[CurveLog]:
    """Return a log for each run in the export `source`."""
    match = HEADER_PATTERN.search(source.read_text(MAX_DOCUMENT_BYTES))
    assert match
    delimiter = match[1]
    header = [name for cell in next(split_rows(match[0], delimiter)) if (name := cell.strip())]
    lower_names = {name.lower(): name for name in header}
    columns = [name for name in header if f"{name.lower()}__min" in lower_names]
    axes = [name for name in header if name not in columns and re.search(r"(?i)(step|iter(ation)?)s?$", name)]
    if not axes:
        raise Refusal(
            f"{source.name}: the x-axis is '{header[0]}'; export the chart with a step as its x-axis"
        )
    schema = ColumnSchema(header, required=(), aliases={}, overrides={name: name for name in header})
    rows_by_run: dict[str, list[Row]] = defaultdict(list)
    is_aggregated = False
    for location, cells in iter_csv_rows(source, schema):
        if re.fullmatch(TOTAL_ROW_PATTERN, cells[axes[0]]):
            continue
        step = validate_step(_parse_step(cells[axes[0]], location), location)
        for column in columns:
            run_name, _, name = column.rpartition(RUN_SEPARATOR)
            if cells[column] and name != "_step":
                value = _parse_number(cells[column], location)
                rows_by_run[run_name].append((step, {name: value}))
                minimum = _parse_number(cells[lower_names[f"{column.lower()}__min"]] or "nan", location)
                is_aggregated |= value - minimum > 1e-6 * abs(value)
    if not rows_by_run:
        raise Refusal(f"{source.name}: the export has no values")
    is_call_axis = axes[0].lower() in ("step", "_step")
    notes = [CALL_AXIS_NOTE] if is_call_axis else []
    if is_aggregated:
        notes.append(AGGREGATE_NOTE)
    return [
        CurveLog(
            source.name,
            "W&B's CSV export",
            sorted(rows, key=lambda row: row[0]),
            notes,
            run_name=run_name,
            has_training_steps=not is_call_axis,
        )
        for run_name, rows in rows_by_run.items()
    ]


def _parse_step(text: str, location: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2}([,. \u00a0\u202f']\d{3})+", text):
        raise Refusal(f"{location}: the step '{text}' is ambiguous; save it with no separator or decimals")
    return _parse_number(text, location)


def _parse_number(text: str, location: str) -> float:
    """Return the number in the cell `text`, which may have a decimal comma or a percent sign."""
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise Refusal(
            f"{location}: '{text}' could have a decimal comma or a thousands separator. "
            "Save the numbers with a decimal point and no separator"
        )
    if text.lower() in ("null", "none", "na", "n/a", "#n/a", "-"):
        return float("nan")
    try:
        return float(text.replace(",", ".").removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise Refusal(f"{location}: expected a number, got '{text}'") from None
