"""Read a user's own score tables, from files or from a DataFrame."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from realgain.errors import Refusal
from realgain.io import parquet
from realgain.io.columns import TOTAL_ROW_PATTERN, ColumnSchema, normalise_column_name
from realgain.io.source import Source
from realgain.readers import answers
from realgain.readers.dataframes import read_frame, select_columns_by_role
from realgain.readers.eval_log import EvalLog, LogFormat, LogPartition, ReadOptions, validate_metric_count
from realgain.scores.parsing import parse_labels
from realgain.scores.schemas import ITEM_ALIASES, NUMERIC_COLUMNS
from realgain.scores.table import KEY_COLUMNS, SCORE_TABLE_COLUMNS
from realgain.scores.version_order import find_misordered_pair, get_decimal_sort_key
from realgain.utils.formatting import format_list

# In `--column run=FILE`, the pseudo-column that holds each file's stem.
FILE_NAME_COLUMN = "FILE"
COLUMN_ALIASES = {
    "item": ITEM_ALIASES["item"],
    "score": "correct is_correct passed pass resolved reward accuracy acc exact_match",
    "version": "checkpoint round model iteration step agent",
    "task": ITEM_ALIASES["task"],
    "truth": "true_score truth_score",
    "cluster": "cluster_id",
    "run": "run_id",
}


def read_score_tables(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return the log of the tables in `files`, read with `options`. `siblings` is unused."""
    file_role = next((role for role, column in options.columns.items() if column == FILE_NAME_COLUMN), None)
    if file_role:
        options = replace(options, columns={**options.columns, file_role: ""})
    log, schema, files = EvalLog(), _build_schema(options), _sort_files(files)
    tables = [(source, *read_frame(source, schema)) for source in files]
    if not file_role and (file_role := _infer_file_role(files, [rows for _, rows, _ in tables])):
        log.add_note("Each file of the directory is taken as a task.")
    for source, rows, column_names in tables:
        if not source.is_json and not parquet.is_parquet(source):
            rows = _drop_total_rows(log, source.name, rows)
        if file_role:
            rows = rows.assign(**{file_role: source.path.stem})
        _add_partitions(log, source.name, rows.infer_objects(), column_names, options)
    return log


def convert_frame_to_log(name: str, frame: pd.DataFrame, options: ReadOptions) -> EvalLog:
    """Return the log of `frame`, read with `options`. Messages call the frame `name`."""
    log = EvalLog(format="table")
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    _add_partitions(log, name, *select_columns_by_role(name, frame, _build_schema(options)), options)
    return log


def _build_schema(options: ReadOptions) -> ColumnSchema:
    roles = [*SCORE_TABLE_COLUMNS, "metric"]
    if options.keep_text:
        roles += [*answers.ANSWER_FIELDS, "extracted", "question"]
    return ColumnSchema(
        roles,
        required=("item", "score"),
        aliases=COLUMN_ALIASES
        | {role: names for role, names in answers.COLUMN_ALIASES.items() if role in roles},
        overrides=options.columns,
        metric=options.metric,
        numeric=NUMERIC_COLUMNS,
        verbatim=answers.VERBATIM_COLUMNS,
    )


def _sort_files(files: Sequence[Source]) -> Sequence[Source]:
    """The order of the rows is that of the versions, and a directory lists 100 before 20."""
    root = os.path.commonpath([source.path.parent for source in files])
    names = [str(source.path.relative_to(root).with_suffix("")) for source in files]
    if not find_misordered_pair(names):
        return files
    return [files[index] for index in sorted(range(len(files)), key=lambda i: get_decimal_sort_key(names[i]))]


def _infer_file_role(files: Sequence[Source], frames: Sequence[pd.DataFrame]) -> str | None:
    """Files with distinct names are tasks. Numbered files are shards, which must not repeat a key."""
    if len(files) == 1 or all("task" in rows for rows in frames):
        return None
    if len({re.sub(r"\d+", "", source.path.stem) for source in files}) == len(files):
        return "task"
    keys = pd.concat([rows.filter(KEY_COLUMNS).drop_duplicates() for rows in frames])
    if keys.astype("str").duplicated().any():
        raise Refusal(
            f"{files[0].name} and the files beside it hold the same items. Say what a file is: "
            f"--column run={FILE_NAME_COLUMN}, or version, sample or task"
        )
    return None


def _drop_total_rows(log: EvalLog, name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Drop a spreadsheet's sums and means: rows so labelled, with no data row of their group below them."""
    is_total = rows["item"].str.fullmatch(TOTAL_ROW_PATTERN)
    if not is_total.any():
        return rows
    group_keys = [rows[key][::-1] for key in ("version", "task", "run") if key in rows]
    is_total = is_total[::-1].groupby(group_keys or [rows["item"][::-1].isna()]).cummin()[::-1]
    if is_total.any():
        numbers = format_list(rows.index[is_total], 5)
        log.add_note(f"In {name}, rows of totals are left out: {rows.index.name} {numbers}.")
    return rows[~is_total]


def _add_partitions(
    log: EvalLog, name: str, rows: pd.DataFrame, column_names: Mapping[str, str], options: ReadOptions
) -> None:
    """Add one partition per metric in `rows` to `log`, with a note for each column matched by an alias."""
    if rows.empty:
        raise Refusal(f"{name}: no rows")
    for role, column in column_names.items():
        if (
            normalise_column_name(column) != normalise_column_name(role)
            and role not in options.columns
            and column != options.metric
        ):
            log.add_note(f"The column '{column}' is taken as the {role}.")
    if "metric" in rows:
        validate_metric_count(name, len(parse_labels(rows["metric"])[1]))
    groups = (
        rows.groupby("metric", sort=False, dropna=False)
        if "metric" in rows
        else [(options.metric or "score", rows)]
    )
    for metric, metric_rows in groups:
        labels = metric_rows.drop(columns=["score", "metric"], errors="ignore")
        log.partitions.append(LogPartition(name, labels, metric_rows["score"].to_frame(str(metric))))


FORMAT = LogFormat(
    "table", ("*.csv", "*.tsv", "*.jsonl", "*.ndjson", "*.parquet"), lambda source: True, read_score_tables
)
