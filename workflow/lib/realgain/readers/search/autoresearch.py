"""Read autoresearch's results.tsv: one experiment a row, which is kept if it improves the score."""

import io
import re
from dataclasses import replace
from functools import partial
from math import isnan

import pandas as pd

from realgain.errors import Refusal
from realgain.io.columns import ColumnSchema, normalise_column_name
from realgain.io.csv_rules import split_rows
from realgain.io.delimited import read_delimited
from realgain.io.source import MAX_DOCUMENT_BYTES, Source
from realgain.readers.search.detection import SearchRun, find_experiment_header
from realgain.readers.search.search_log import Attempt, Outcome, SearchLog
from realgain.scores.parsing import parse_numbers
from realgain.scores.rows import make_row_locator
from realgain.utils.formatting import format_count, format_list, suggest_name

STATUS_ALIASES = (
    dict.fromkeys(("keep", "kept", "baseline"), "keep")
    | dict.fromkeys(("discard", "discarded", "revert", "reverted", "reject", "rejected"), "discard")
    | dict.fromkeys(("crash", "crashed", "error", "fail", "failed", "timeout"), "crash")
)
OUTCOMES: dict[str, Outcome] = {"keep": "kept", "discard": "discarded", "crash": "crashed"}
LOSS_PATTERN = re.compile(r"(?i)bpb|loss|perplexity|ppl")
NON_SCORE_PATTERN = re.compile(
    r".*commit.*|status|description|timestamp|date|iter(ation)?|exp(eriment)?|.*id|seed"
)
HASH_PATTERN = re.compile(r"[0-9a-f]{6,40}")
RERUN_PATTERN = re.compile(r"(?i)\b(re-?run|repeat|replicat|seed)")


def read_experiments(
    source: Source, column: str, *, is_loss: bool = True, strict: bool = True
) -> pd.DataFrame:
    """Return the `commit`, `score`, `status` and `description` of each experiment in `source`.

    The score is in `column`. It is NaN for a crash or an infinity, and for a 0 if the row was not kept
    or `is_loss`.
    A status outside STATUS_ALIASES is refused if `strict`, and is otherwise returned as it is.
    """
    schema = ColumnSchema(
        roles=["commit", "score", "status", "description"],
        required=["score", "status"],
        aliases={"commit": "git_commit commit_hash"},
        overrides={"score": column},
        numeric=["score"],
    )
    # The agent writes its descriptions unquoted, so a quote in one is only text.
    rows = read_delimited(source, schema, quoted_tabs=False)[0].reindex(
        columns=list(schema.roles), fill_value=""
    )
    locate_row = make_row_locator(source.name, rows)

    # Agents append a reason, as in "crash (OOM)".
    first_words = rows["status"].str.normalize("NFKC").str.lower().str.extract("^([a-z]*)", expand=False)
    status = first_words.map(STATUS_ALIASES)
    if strict and status.isna().any():
        row_index = int(status.isna().argmax())
        raise Refusal(
            f"{locate_row(row_index)}: the status '{rows['status'].iloc[row_index]}' is not keep, "
            "discard or crash"
        )
    has_failed = (status == "crash") | rows["score"].str.fullmatch(r"(?i)[-+]?inf(inity)?")
    scores = pd.Series(parse_numbers(rows["score"].mask(has_failed, ""), locate_row), rows.index)
    # An aborted experiment is logged with 0, which would be the best loss of the run.
    scores = scores.mask((scores == 0) & ((status != "keep") | is_loss))
    if (is_unscored := (status == "keep") & scores.isna()).any():
        raise Refusal(f"{locate_row(int(is_unscored.argmax()))}: this version was kept, but has no {column}")
    if not (status == "keep").any():
        raise Refusal(f"{source.name}: no row has the status keep, so there is no baseline")
    return rows.assign(status=status.fillna(rows["status"]), score=scores)


def read_search(run: SearchRun, metric: str | None) -> SearchLog:
    """Return the log of `run`, scored by the column `metric`, or else by val_bpb or the first score."""
    source = run.sources[0]
    text = source.read_text(MAX_DOCUMENT_BYTES)
    header, delimiter = find_experiment_header(text) or ([], "\t")
    column, notes, warnings = _select_column(run.name, header, metric), [], []
    if last_line := _find_partial_line(text, header, delimiter, column):
        warnings.append(
            f"The last line of {run.name} is incomplete, so the search may still be running. "
            "The card covers the finished experiments."
        )
    data = f"{text.removesuffix(last_line)}\n".encode()
    source = replace(source, name=source.name.removesuffix(".gz"), opener=partial(io.BytesIO, data))
    is_loss = bool(LOSS_PATTERN.search(column))
    rows = read_experiments(source, column, is_loss=is_loss, strict=False)
    if (is_blank := rows["status"] == "").any():
        warnings.append(f"Left out, with no status: {rows.index.name} {format_list(rows.index[is_blank])}.")
        rows = rows[~is_blank]
    if other_statuses := sorted(set(rows["status"]) - OUTCOMES.keys()):
        warnings.append(
            "These statuses are not keep, discard or crash, so their rows count as attempts that were not "
            f"kept: {format_list(repr(status[:40]) for status in other_statuses)}."
        )
    if not metric and normalise_column_name(column) != "valbpb":
        notes.append(f"There is no val_bpb, so the score is the column {column}. --metric selects another.")
    if not is_loss and _is_lower_kept(rows):
        is_loss = True
        notes.append(
            f"Lower is taken as better, since the search kept the experiments that lowered {column}."
        )
    return SearchLog(
        summary=f"autoresearch, a baseline and {format_count(len(rows) - 1, 'experiment')}.",
        noun="commit",
        metric=column,
        attempts=_make_attempts(rows),
        lower_is_better=is_loss,
        is_winner_kept=True,
        notes=notes,
        warnings=warnings,
    )


def _select_column(name: str, header: list[str], metric: str | None) -> str:
    columns = {normalise_column_name(column): column for column in header if column}
    if metric in header:
        return metric
    if column := columns.get(normalise_column_name(metric or "val_bpb")):
        return column
    if metric:
        raise Refusal(f"{name}: there is no column '{metric}'; {suggest_name(metric, header)}")
    for normalised_name, column in columns.items():
        if not NON_SCORE_PATTERN.fullmatch(normalised_name):
            return column
    raise Refusal(f"{name}: no score among the columns {format_list(header)}; name one with --metric")


def _find_partial_line(text: str, header: list[str], delimiter: str, column: str) -> str:
    """Return the unterminated last line of `text` if its status or its score in `column` may be cut off."""
    line = re.split(r"[\r\n]", text)[-1]
    cells = line.split("\t") if delimiter == "\t" else next(split_rows(line, delimiter), [])
    has_status = any(cell.strip('" ').lower() in STATUS_ALIASES for cell in cells)
    status_index = list(map(normalise_column_name, header)).index("status")
    is_status_cut = len(cells) <= status_index + 1 and not has_status
    is_score_cut = len(cells) <= header.index(column) + 1 and len(cells) < len(header)
    return line if line.strip() and line != text and (is_status_cut or is_score_cut) else ""


def _is_lower_kept(rows: pd.DataFrame) -> bool:
    """Whether most kept `rows` lowered the score; or if none changed it, whether most discarded raised it."""
    is_kept = rows["status"] == "keep"
    changes = rows["score"] - rows["score"].where(is_kept).ffill().shift()
    signs = (changes > 0).astype(int) - (changes < 0).astype(int)
    return bool((signs[is_kept].sum() or -signs[~is_kept].sum()) < 0)


def _make_attempts(rows: pd.DataFrame) -> list[Attempt]:
    """Return the attempts in `rows`, with the baseline, which is the first kept row, moved to the start."""
    baseline = rows.index[rows["status"] == "keep"][0]
    rows = rows.loc[[baseline, *rows.index.drop(baseline)]]
    # A row that was logged twice is not a second evaluation.
    is_duplicate = rows.duplicated(["commit", "score"])
    attempts, first_descriptions = [], dict[str, str]()
    for index, (line, commit, score, status, description) in enumerate(rows.itertuples(name=None)):
        # Agents also log uncommitted edits under the last commit, so a hash alone does not identify the code.
        first_description = first_descriptions.setdefault(commit, description)
        code_key = f"{commit} {first_description if RERUN_PATTERN.search(description) else description}"
        attempts.append(
            Attempt(
                id=commit if re.search(r"\w", commit) else f"on {rows.index.name} {line}",
                index=index,
                score=None if isnan(score) else score,
                outcome=OUTCOMES.get(status, "failed" if isnan(score) else "scored"),
                code_key=code_key if HASH_PATTERN.fullmatch(commit) and not is_duplicate[line] else None,
                description=description,
            )
        )
    return attempts
