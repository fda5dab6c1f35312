"""A table of rollouts from any training loop: a step, a prompt, a response and a reward in each row."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import pandas as pd

from realgain.errors import Refusal
from realgain.io.columns import ColumnSchema
from realgain.io.source import Source
from realgain.readers.dataframes import read_frame
from realgain.readers.trainers import step_files
from realgain.readers.trainers.interleaved_steps import read_interleaved_steps
from realgain.readers.trainers.rollout_batches import (
    Rollout,
    convert_records,
    flatten_prompt,
    flatten_response,
    parse_step,
)
from realgain.readers.trainers.rollout_columns import COLUMN_ALIASES, OPTIONAL_ROLES, REQUIRED_ROLES
from realgain.readers.trainers.rollout_log import (
    COMPONENT_PREFIX,
    TRAINING,
    TRAINING_NAME_PATTERN,
    VALIDATION,
    VALIDATION_NAME_PATTERN,
    RolloutLog,
    validate_one_run,
)
from realgain.utils.chat import decode_prompt

COMPONENT_PATTERN = re.compile(
    r"rewards?[/_. ](?!model|std|mean|func|fn|name|type|reason)(.+)|(?!total|mean|avg)(.+[_ ]reward)", re.I
)
SHARD_NAME_PATTERN = re.compile(r"(rank|shard|part|worker)[-_]?\d", re.I)


def read_rollouts(
    tables: Sequence[tuple[Source, list[str]]], siblings: Sequence[Source], overrides: Mapping[str, str]
) -> RolloutLog:
    """Return the log of `tables`, each a file among `siblings` and its header.

    `overrides` has the user's column name by role.
    """
    sources = sorted((source for source, _ in tables), key=_get_sort_key)
    if len({_get_run_name(source) for source in sources}) > 1:
        validate_one_run(source.name for source in sources)
    log, run_names = RolloutLog("table"), set[str]()
    column_maps = {source.name: _resolve_columns(source, header, overrides) for source, header in tables}
    # Without a training file beside it, a name such as test_run.jsonl does not mean validation.
    splits = {source.name: _get_split_by_name(source) for source in sources}
    if TRAINING not in splits.values() and not any(re.search("val", s.path.stem, re.I) for s in sources):
        splits = dict.fromkeys(splits, TRAINING)
    for source in sources:
        if splits[source.name] == VALIDATION and "split" not in column_maps[source.name]:
            log.notes.append(f"The rollouts in files named like {source.path.name} are read as validation.")
            break

    last_sources = {splits[source.name]: source for source in sources}
    _check_unreadable_steps(log, sources, siblings)

    def read_table(source: Source) -> tuple[str, Iterator[tuple[int, Rollout]]]:
        column_by_role = column_maps[source.name]
        unfinished_log = log if source is last_sources[splits[source.name]] else None
        if source.is_json:
            unit, records = "line", _select_fields(source, column_by_role, unfinished_log)
        else:
            rows = _read_table(source, column_by_role, unfinished_log)
            cells = rows.astype(object).where(rows.notna(), None).to_dict("records")
            unit, records = str(rows.index.name), zip(rows.index.tolist(), cells, strict=True)
        convert = partial(_convert_row, default_split=splits[source.name], run_names=run_names)
        return unit, convert_records(source.name, unit, records, convert)

    are_shards = all(SHARD_NAME_PATTERN.search(source.path.stem) for source in sources)
    log.batches = read_interleaved_steps(log, sources, read_table, are_shards=are_shards)
    return log


def _check_unreadable_steps(log: RolloutLog, tables: Sequence[Source], siblings: Sequence[Source]) -> None:
    """Detection skips a damaged file, so find those `siblings` that are numbered like `tables`."""
    names = {source.name for source in tables}
    sources_by_pattern: dict[str, list[Source]] = {re.sub(r"\d+", "0", name): [] for name in names}
    for source in sorted(siblings, key=_get_sort_key):
        sources_by_pattern.get(re.sub(r"\d+", "0", source.name), []).append(source)
    for *earlier_sources, last_source in sources_by_pattern.values():
        for source in earlier_sources:
            if source.name not in names:
                raise Refusal(
                    f"{source.name}: is empty, damaged, or lacks the columns of the files beside it"
                )
        if last_source.name not in names:
            log.warnings.append(
                f"{last_source.name} has no readable rollouts, so the run is still being written or was "
                "interrupted. The finished steps are read."
            )


def _get_sort_key(source: Source) -> tuple[int, str]:
    return len(source.name), source.name


def _get_run_name(source: Source) -> str:
    """Return the path of `source` without the numbers and words that distinguish the files of one run."""
    directory = source.path.parent
    if re.fullmatch(
        r"(global_)?step[-_]?\d+|train(ing)?", directory.name
    ) or VALIDATION_NAME_PATTERN.fullmatch(directory.name):
        directory = directory.parent
    stem = re.sub(r"train(ing)?|[\W\d_]", "", VALIDATION_NAME_PATTERN.sub("", source.path.stem), flags=re.I)
    return f"{directory}/{stem}"


def _get_split_by_name(source: Source) -> str:
    is_validation = VALIDATION_NAME_PATTERN.search(source.path.stem) or VALIDATION_NAME_PATTERN.fullmatch(
        source.path.parent.name
    )
    return VALIDATION if is_validation else TRAINING


def _resolve_columns(source: Source, header: Sequence[str], overrides: Mapping[str, str]) -> dict[str, str]:
    """Return the name in `header` of each role and reward component."""
    overrides = {"truth": ""} | {role: name for role, name in overrides.items() if role != "item"}
    schema = ColumnSchema((*REQUIRED_ROLES, *OPTIONAL_ROLES), REQUIRED_ROLES, COLUMN_ALIASES, overrides)
    try:
        index_by_role = schema.resolve_columns(header)
    except Refusal as error:
        raise Refusal(f"{source.name}: {error}") from None
    column_by_role = {role: header[index_by_role[role]] for role in schema.roles if role in index_by_role}
    for name in header:
        if name not in column_by_role.values() and (match := COMPONENT_PATTERN.fullmatch(name.strip())):
            column_by_role[COMPONENT_PREFIX + (match[1] or match[2])] = name
    return column_by_role


def _select_fields(
    source: Source, column_by_role: Mapping[str, str], unfinished_log: RolloutLog | None
) -> Iterator[tuple[int, dict[Any, Any]]]:
    for line_number, record in step_files.read_json_lines(source, unfinished_log):
        yield line_number, {role: record.get(name) for role, name in column_by_role.items()}


def _read_table(
    source: Source, column_by_role: Mapping[str, str], unfinished_log: RolloutLog | None
) -> pd.DataFrame:
    """Return the rows of a CSV or Parquet file. With `unfinished_log`, a last CSV row may be cut off."""
    numeric_roles = [
        role for role in column_by_role if role in ("score", "truth") or role.startswith(COMPONENT_PREFIX)
    ]
    names = {role: name.strip() for role, name in column_by_role.items()}
    schema = ColumnSchema(
        list(names), REQUIRED_ROLES, {}, names, numeric=numeric_roles, verbatim=("prompt", "response")
    )
    try:
        return read_frame(source, schema, ())[0]
    except Refusal as error:
        if unfinished_log is None or not re.search("so it was cut off|quote is never closed", str(error)):
            raise
        data = source.read_bytes()
        if data.endswith(b"\n"):
            raise
    end, quote_count = len(data), data.count(b'"')
    while end > 0 and (end == len(data) or quote_count % 2):
        line_start = data.rfind(b"\n", 0, end - 1) + 1
        end, quote_count = line_start, quote_count - data.count(b'"', line_start, end)
    step_files.warn_of_cut_line(unfinished_log, source.name)
    trimmed = replace(source, name=source.name.removesuffix(".gz"), opener=partial(io.BytesIO, data[:end]))
    return read_frame(trimmed, schema, ())[0]


def _convert_row(row: dict[str, Any], default_split: str, run_names: set[str]) -> Rollout:
    if (run_name := row.pop("run", None)) not in (None, "") and str(run_name) not in run_names:
        run_names.add(str(run_name))
        if len(run_names) > 1:
            names = " and ".join(f"'{name}'" for name in sorted(run_names))
            raise Refusal(f"the table holds several runs, such as {names}. Keep one, or give --column run=")
    for role, value in row.items():
        if hasattr(value, "tolist"):
            row[role] = value.tolist()
    return row | {
        "split": _parse_split(str(row["split"])) if "split" in row else default_split,
        "step": parse_step(row["step"]),
        "prompt": flatten_prompt(_decode_messages(row["prompt"])),
        "response": flatten_response(_decode_messages(row["response"])),
    }


def _decode_messages(value: Any) -> Any:
    """CSV holds a list of messages as text."""
    try:
        return decode_prompt(value) if isinstance(value, str) and value.startswith("[") else value
    except Refusal:
        return value


@cache
def _parse_split(label: str) -> str:
    if VALIDATION_NAME_PATTERN.search(label) or label.strip().lower() == "dev":
        return VALIDATION
    if TRAINING_NAME_PATTERN.search(label):
        return TRAINING
    raise Refusal(
        f"the split '{label[:40]}' is neither train nor validation. To ignore it, give --column split="
    )
