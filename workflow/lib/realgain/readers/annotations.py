"""Read filled annotation sheets. An id is a hash of its answer, so no key file is needed."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from realgain.errors import Refusal, RowLocator
from realgain.io import workbook
from realgain.io.columns import TOTAL_ROW_PATTERN, ColumnSchema
from realgain.io.source import Source, make_file_source
from realgain.readers import score_tables
from realgain.readers.answers import COLUMN_ALIASES, VERBATIM_COLUMNS
from realgain.readers.dataframes import read_frame, read_named_frame
from realgain.readers.eval_log import EvalLog
from realgain.scores.parsing import FAIL_WORDS, PASS_WORDS, parse_labels, parse_numbers
from realgain.scores.rows import make_row_locator
from realgain.utils.formatting import format_count
from realgain.utils.hashing import hash_json

Paths = str | Path | Sequence[str | Path]
NamedFrames = list[tuple[str, pd.DataFrame]]

# The primary key of an answer. Stored sheets depend on it, and on how `_compute_ids` hashes it.
ANSWER_KEYS = ("version", "task", "item", "sample", "run")
# Consonants, which no spreadsheet converts to a number or a date, or autocorrects.
ID_ALPHABET = "bcdfghjkmnpqrstv"
ID_PATTERN = f"id-[{ID_ALPHABET}]{{12}}"
# The label of all but the last row of a long answer.
CONTINUATION_MARKER = "(continues)"
SHEET_SCHEMA = ColumnSchema(("id", "label"), ("id", "label"), {"label": "labels"}, numeric=("label",))
DATE_PATTERN = r"\d+([-/.])\d+\1\d+.*|\d+[-/:]\d+.*|\d+[-/. ]+[^\W\d]{3,4}\.?(\W\d+)?|[^\W\d]{3,4}[-/. ]+\d+"


def read_sheet_answers(
    answers: pd.DataFrame | Paths, columns: Mapping[str, str], *, prompts: bool = False
) -> pd.DataFrame:
    """Return one row per answer in `answers`: its `id`, keys, `response` and, with `prompts`, its `prompt`.

    All are text. `columns` overrides column names.
    """
    roles = (*ANSWER_KEYS, "evaluator", "cluster", "response", "prompt")
    required_roles = ["item", "response"]
    if prompts and columns.get("prompt") != "":
        required_roles.append("prompt")
    aliases = score_tables.COLUMN_ALIASES | COLUMN_ALIASES | {"prompt": "question instruction problem"}
    schema = ColumnSchema(
        roles,
        required_roles,
        {role: names for role, names in aliases.items() if role in roles},
        columns if prompts else {**columns, "prompt": ""},
        verbatim=VERBATIM_COLUMNS,
    )
    tables = [answers] if isinstance(answers, pd.DataFrame) else to_path_list(answers)
    rows = _assign_ids([read_named_frame(table, schema) for table in tables])
    rows = rows[~rows["item"].str.fullmatch(TOTAL_ROW_PATTERN) | (rows["response"] != "")]
    # An answer has one row per evaluator, and its text may be on only one of them.
    rows = rows.sort_values("response", key=lambda texts: texts == "", kind="stable").drop_duplicates("id")
    return rows.sort_index().drop(columns="evaluator", errors="ignore")


def read_sheets(sheets: Paths, known_ids: pd.Series, *, labelled: bool = False) -> pd.Series:
    """Return the labels in `sheets` by id, NaN where blank. Each id must be in `known_ids`.

    With `labelled`, at least one row must have a label.
    """
    files = [file for path in to_path_list(sheets) for file in _list_sheet_files(path)]
    rows = pd.concat([_read_sheet(make_file_source(file)) for file in files], ignore_index=True)
    if not (unknown := rows[~rows["id"].isin(known_ids)]).empty:
        raise Refusal(
            f"{unknown['location'].iloc[0]}: no answer has the id '{unknown['id'].iloc[0][:40]}' "
            f"({unknown['id'].nunique():,} of {rows['id'].nunique():,} ids match none). Since the sheet "
            "was drawn, the id was edited, or the answer was changed, renamed or removed. Give the "
            "answers that it was drawn from, with the same --column"
        )
    labelled_rows = rows.dropna(subset="label").drop_duplicates(["id", "label"])
    conflicts = labelled_rows[labelled_rows["id"].duplicated(keep=False)].sort_values("id", kind="stable")
    if not conflicts.empty:
        first, second = conflicts.iloc[0], conflicts.iloc[1]
        raise Refusal(
            f"{second['location']}: the label {second['label']:g} differs from the "
            f"{first['label']:g} that the same answer has in {first['location']}. Keep one"
        )
    if labelled and labelled_rows.empty:
        raise Refusal(f"{files[0]}: no row has a label yet. Fill in the label column, and save")
    return rows.groupby("id")["label"].first()


def attach_sheet_labels(sheets: Paths, frames: NamedFrames, log: EvalLog) -> NamedFrames:
    """Return `frames` with the labels in `sheets` as their `truth`. Notes and warnings are added to `log`."""
    for name, frame in frames:
        if "response" not in frame:
            raise Refusal(
                f"{name}: no 'response' column. Labels are matched to the answers' text, so give the "
                "table that the sheet was drawn from, or name the column with --column response=NAME"
            )
        locate_row = make_row_locator(name, frame)
        if "truth" in frame and not np.isnan(parse_numbers(frame["truth"], locate_row)).all():
            raise Refusal(f"{name} has a truth already. To use the labels instead, add --column truth=")
    ids = _assign_ids(frames)["id"]
    labels = read_sheets(sheets, ids, labelled=True)
    log.add_note(f"The truth is {format_count(int(labels.count()), 'label')} from a blind, shuffled sheet.")
    if blank_count := int(labels.isna().sum()):
        log.add_warning(
            f"{blank_count:,} of the {len(labels):,} answers drawn have no label. Unless they were skipped "
            "whatever their quality, the rest are no random sample."
        )
    truths = np.split(ids.map(labels).to_numpy(float), np.cumsum([len(frame) for _, frame in frames]))
    return [(name, frame.assign(truth=truths[index])) for index, (name, frame) in enumerate(frames)]


def to_path_list(paths: Paths) -> list[Path]:
    """Return `paths`, one or several, as a list with `~` expanded."""
    return [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | Path) else paths)]


def _assign_ids(frames: NamedFrames) -> pd.DataFrame:
    """Return the texts and keys of all `frames` as one table, with the `id` of each answer."""
    rows = pd.concat([frame.astype(object) for _, frame in frames], ignore_index=True)
    text_columns = [column for column in ("prompt", "response") if column in rows]
    table = pd.DataFrame({column: rows[column].map(_format_text) for column in text_columns})
    for column in rows.columns.intersection([*ANSWER_KEYS, "evaluator", "cluster"]):
        codes, names = parse_labels(rows[column])
        table[column] = names.take(codes)
    if (is_duplicate := table.filter([*ANSWER_KEYS, "evaluator"]).duplicated()).any():
        locations = [location for name, frame in frames for location in _list_locations(name, frame)]
        index = int(is_duplicate.argmax())
        raise Refusal(
            f"{locations[index]}: item '{table['item'].iloc[index]}' is there twice. Remove one, or name "
            "the column that tells them apart (--column version=NAME, or sample, task, run)"
        )
    return table.assign(id=_compute_ids(table))


def _list_locations(name: str, frame: pd.DataFrame) -> list[str]:
    return list(map(make_row_locator(name, frame), range(len(frame))))


def _compute_ids(table: pd.DataFrame) -> list[str]:
    keys = list(table.reindex(columns=ANSWER_KEYS, fill_value="").itertuples(index=False, name=None))
    responses = {key: response for key, response in zip(keys, table["response"], strict=True) if response}
    hex_to_letters = str.maketrans("0123456789abcdef", ID_ALPHABET)
    digests = (hash_json([key, responses.get(key, "").strip()]) for key in keys)
    return ["id-" + digest[:12].translate(hex_to_letters) for digest in digests]


def _format_text(value: object) -> str:
    """Return `value` as text that does not depend on the table's file format."""
    if isinstance(value, list | dict | np.ndarray):
        return json.dumps(value, ensure_ascii=False, indent=1, default=list)
    if not isinstance(value, str):
        return "" if value is None or value is pd.NA or value != value else str(value).removesuffix(".0")
    return re.sub(r"\r+\n?", "\n", value).encode(errors="backslashreplace").decode()


def _list_sheet_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # A spreadsheet program keeps a lock file, named .* or ~*, beside an open sheet.
    files = [file for file in sorted(path.glob("[!.~]*")) if file.suffix.lower() in (".xlsx", ".csv", ".tsv")]
    if not files:
        raise Refusal(f"{path}: no .xlsx, .csv or .tsv file there")
    return files


def _read_sheet(source: Source) -> pd.DataFrame:
    rows = read_frame(source, SHEET_SCHEMA)[0].fillna("").astype("str")
    rows = rows[~rows["id"].str.fullmatch(TOTAL_ROW_PATTERN)]
    locate_row, ids = make_row_locator(source.name, rows), rows["id"].str.lower()
    if (is_id_empty := ids == "").any():
        raise Refusal(f"{locate_row(int(is_id_empty.argmax()))}: a label with no id beside it")
    # Some programs save TSV without quoting, so that a quote in an answer merges the following rows into it.
    if not workbook.is_workbook(source) and (
        unread_ids := set(re.findall(ID_PATTERN, source.read_text())) - set(ids)
    ):
        raise Refusal(
            f"{source.name}: the id '{min(unread_ids)}' is not in the id column. Save the sheet as .xlsx"
        )
    labels = _parse_sheet_labels(rows["label"], locate_row)
    return pd.DataFrame({"id": ids, "label": labels, "location": _list_locations(source.name, rows)})


def _parse_sheet_labels(labels: pd.Series, locate_row: RowLocator) -> np.ndarray:
    labels = labels.str.lower().replace({CONTINUATION_MARKER: "", "y": "yes", "n": "no"})
    for index, label in enumerate(labels):
        if re.fullmatch(DATE_PATTERN, label):
            raise Refusal(
                f"{locate_row(index)}: the label '{label[:40]}' looks like a date, which a spreadsheet makes "
                "of 3/5 or 1.5. Format the column as text, and type one number, or yes or no"
            )
    values = parse_numbers(labels, locate_row)
    if labels.isin(PASS_WORDS + FAIL_WORDS).any() and (is_out_of_range := (values < 0) | (values > 1)).any():
        index = int(is_out_of_range.argmax())
        raise Refusal(
            f"{locate_row(index)}: the label {values[index]:g} is on another scale than the "
            "sheet's yes and no, which are 1 and 0. Write them all one way"
        )
    return values
