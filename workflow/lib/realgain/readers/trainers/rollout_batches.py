"""Convert a dump's records to validated DataFrames of bounded size."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from realgain.errors import Refusal, RowLocator, map_rows
from realgain.readers.trainers.rollout_log import COMPONENT_PREFIX
from realgain.scores.parsing import parse_numbers
from realgain.utils.chat import SHAREGPT_ROLES, format_as_text

# One rollout, by column of a batch. Its `prompt` and `response` are strings.
Rollout = dict[str, Any]
MAX_BATCH_CHARACTERS, MAX_BATCH_ROWS = 16 << 20, 100_000
# The usual names of a reference, the least ambiguous first.
REFERENCE_NAMES = (
    "reference",
    "ground_truth",
    "reference_answer",
    "golden_answer",
    "gold_answer",
    "gold",
    "answer",
    "answers",
    "solution",
    "target",
)
MAX_STEP = 10**12


def iter_batches(name: str, unit: str, rollouts: Iterable[tuple[int, Rollout]]) -> Iterator[pd.DataFrame]:
    """Yield the batches of `rollouts`, each with its line or row (`unit`) in the file `name`."""
    locations, rows, character_count = [], [], 0
    for location, rollout in rollouts:
        locations.append(location)
        rows.append(rollout)
        character_count += len(rollout["prompt"]) + len(rollout["response"])
        if isinstance(reference := rollout.get("reference"), str):
            character_count += len(reference)
        if character_count >= MAX_BATCH_CHARACTERS or len(rows) >= MAX_BATCH_ROWS:
            yield build_batch(name, pd.Index(locations, name=unit), rows)
            locations, rows, character_count = [], [], 0
    if rows:
        yield build_batch(name, pd.Index(locations, name=unit), rows)


def build_batch(
    name: str, index: pd.Index, rows: Sequence[Rollout], locate_row: RowLocator | None = None
) -> pd.DataFrame:
    """Return the batch of `rows`, which are at `index` in the file `name`, or where `locate_row` says."""
    locate_row = locate_row or (lambda position: f"{name}, {index.name} {index[position]}")
    columns: dict[str, Any] = {}
    for column in dict.fromkeys(key for keys in dict.fromkeys(map(tuple, rows)) for key in keys):
        values = [row.get(column) for row in rows]
        if column == "step":
            columns[column] = np.array(values, dtype=np.int64)
        elif column in ("score", "truth") or column.startswith(COMPONENT_PREFIX):
            columns[column] = _parse_floats(column, values, locate_row)
        elif column == "truncated":
            columns[column] = _parse_floats(column, values, locate_row) > 0
        else:
            if column == "reference":
                values = map_rows(parse_reference, values, locate_row)
            elif column == "task":
                values = [None if value is None else str(value) for value in values]
            if any(value is not None for value in values):
                columns[column] = pd.Series(values, index, dtype=object)
    batch = pd.DataFrame(columns, index, copy=False)
    batch.attrs["source"] = name
    return batch


def convert_records[Result](
    name: str, unit: str, records: Iterable[tuple[int, Any]], convert: Callable[[Any], Result]
) -> Iterator[tuple[int, Result]]:
    """Yield the location of each of `records`, and `convert` of it. An error names the file and `unit`."""
    for location, record in records:
        try:
            yield location, convert(record)
        except Refusal as error:
            raise Refusal(f"{name}, {unit} {location}: {error}") from None
        except KeyError as error:
            raise Refusal(f"{name}, {unit} {location}: the field {error} is missing") from None
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            raise Refusal(f"{name}, {unit} {location}: a field is malformed: {error!r}") from None


def flatten_prompt(value: Any) -> str:
    """Return the prompt `value` as text. Chat messages become a transcript with their roles."""
    if isinstance(value, str):
        return value
    if value is None:
        raise Refusal("the prompt is missing")
    if not (messages := _list_messages(value)):
        return _format_scalar(value)
    return format_as_text([{"role": role, "content": text} for role, text in messages])


def flatten_response(value: Any) -> str:
    """Return the response `value` as text. Of chat messages, it is what the assistant wrote."""
    if isinstance(value, str):
        return value
    if not (messages := _list_messages(value)):
        return "" if value is None or value == [] else _format_scalar(value)
    return "\n\n".join(text for role, text in messages if role == "assistant" and text)


def parse_reference(value: Any) -> str | list[str] | None:
    """Return the reference `value` as text, or as a list of accepted answers; None if there is none."""
    if isinstance(value, str):
        if not value.startswith(('["', '{"', '"')):
            return value or None
        # A list of numbers is left as text, since it may be an interval.
        with suppress(ValueError, RecursionError):
            decoded = json.loads(value)
            if not isinstance(decoded, dict) or _get_reference_key(decoded):
                return parse_reference(decoded)
        return value
    if isinstance(value, dict) and (key := _get_reference_key(value)):
        return parse_reference(value[key])
    if isinstance(value, list) and all(isinstance(answer, str) for answer in value):
        return value or None
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return None if value is None or value != value else _format_scalar(value)


def parse_step(value: Any) -> int:
    """Return the step `value`, a whole number or its text."""
    with suppress(TypeError, ValueError, OverflowError):
        if (step := float(value)).is_integer() and 0 <= step < MAX_STEP:
            return int(step)
    raise Refusal(f"expected a whole number of at least 0 as the step, got {repr(value)[:40]}")


def _get_reference_key(value: dict[str, Any]) -> str | None:
    """Beside other keys, as in a target with the numbers to reach it, the value alone is not the answer."""
    keys = list(value.keys() - {"style"})
    return keys[0] if len(keys) == 1 and keys[0] in REFERENCE_NAMES else None


def _format_scalar(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)
    except RecursionError:
        raise Refusal("a value is nested too deeply") from None


def _list_messages(value: Any) -> list[tuple[str, str]]:
    """Return the role and text of each message in `value`; empty if it is not a conversation."""
    messages = []
    for message in value if isinstance(value, list) else [value]:
        if not isinstance(message, dict) or not (role := message.get("role") or message.get("from")):
            return []
        content = message.get("content", message.get("value"))
        text = "".join(map(_format_part, content)) if isinstance(content, list) else _format_part(content)
        if tool_calls := message.get("tool_calls"):
            text += _format_scalar(tool_calls)
        messages.append((SHAREGPT_ROLES.get(role, str(role)), text))
    return messages


def _format_part(part: Any) -> str:
    if isinstance(part, dict):
        return str(part["text"]) if part.get("text") is not None else f"<{part.get('type')}>"
    return "" if part is None else str(part)


def _parse_floats(column: str, values: list[Any], locate_row: RowLocator) -> Any:
    if set(map(type, values)) <= {float, bool, type(None)}:
        cells = pd.Series(np.array(values, dtype=float), name=column)
    else:
        cells = pd.Series(
            [None if value is None else str(value) for value in values], dtype=object, name=column
        )
    return parse_numbers(cells, locate_row)
