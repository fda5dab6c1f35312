"""Step functions that read scores, prompts, answers or labels from files."""

import logging
from pathlib import Path

import pandas as pd

from realgain.errors import map_rows
from realgain.io.columns import ColumnSchema
from realgain.readers import annotations
from realgain.readers.alignment import add_unlisted_failures, select_single_metric
from realgain.readers.answers import ANSWER_FIELDS, COLUMN_ALIASES, VERBATIM_COLUMNS
from realgain.readers.dataframes import decode_conversations, read_named_frame
from realgain.readers.detection import read_log
from realgain.readers.eval_log import ReadOptions
from realgain.readers.spreadsheet_rows import drop_unit_and_total_rows
from realgain.scores.parsing import normalise_label_columns
from realgain.scores.rows import make_row_locator
from realgain.scores.table import LABEL_COLUMNS, SCORE_TABLE_COLUMNS, build_score_table
from realgain.utils.chat import decode_prompt
from realgain.utils.hashing import hash_json

logger = logging.getLogger(__name__)


def read_scores(
    results: Path,
    version: str | None = None,
    metric: str | None = None,
    columns: dict[str, str] | None = None,
    text: bool = False,
    pair_by_id: bool = False,
    lower_is_better: bool = False,
    truth_lower_is_better: bool | None = None,
) -> pd.DataFrame:
    """Return a score table of `metric` in `results`, with the log's metadata as columns.

    `results` is anything that `realgain compare` reads. `version` names a single run, `text` keeps the
    responses and references, and `pair_by_id` trusts the item ids even where the questions differ.
    `lower_is_better` declares the score a loss, and its truth too unless `truth_lower_is_better` is given.
    """
    log = read_log(results, ReadOptions(columns or {}, metric, keep_text=text))
    add_unlisted_failures([log], ())
    metric = select_single_metric(log, metric)
    frames = log.to_frames(metric, **({"version": version} if version else {}))
    present_columns = {column for _, frame in frames for column in frame}
    rows = pd.concat([frame for _, frame in frames], ignore_index=True)
    table = build_score_table(*frames)[
        [column for column in SCORE_TABLE_COLUMNS if column in present_columns]
    ]
    table = table.join(rows.filter([*ANSWER_FIELDS, "extracted", "question"]))
    if "content" in rows:
        # Some logs have only the question's text, which must not reach the site as an item's id.
        table["content"] = rows["content"].map(lambda content: hash_json(content)[:16], na_action="ignore")
    if log.warnings:
        # A card may be published, so it must not contain a local directory path.
        warning = " ".join(log.warnings).replace(f"{results.absolute().parent}/", "")
        table = table.assign(warning=warning)
    metadata = log.get_metadata(metric, pair_by_id=pair_by_id)
    if lower_is_better:
        metadata["lower_is_better"] = True
    if truth_lower_is_better or (truth_lower_is_better is None and lower_is_better):
        metadata["truth_lower_is_better"] = True
    return table.assign(**metadata)


def read_table(table: Path, columns: dict[str, str] | None = None) -> pd.DataFrame:
    """Return the unscored prompts or answers in `table`, numbered from 1 if they have no `item`.

    `columns` maps a standard column, or an additional one to keep, to its name in the file. If rows of
    units or totals are left out, the column `warning` says so, and carries that to the card.
    """
    column_mapping = columns or {}
    roles = list(dict.fromkeys([*LABEL_COLUMNS, *ANSWER_FIELDS, "kind", *column_mapping]))
    aliases = {role: names for role, names in COLUMN_ALIASES.items() if role != "id"}
    aliases |= {"item": "id task_id question_id", "prompt": "question instruction input problem messages"}
    aliases["reference"] += " answer"
    required_roles = [] if column_mapping.get("prompt") == "" else ["prompt"]
    name, rows = read_named_frame(
        table,
        ColumnSchema(roles, required_roles, aliases, column_mapping, verbatim=VERBATIM_COLUMNS),
        conversation_roles=(),
    )
    rows, note = drop_unit_and_total_rows(Path(name).name, rows, "item")
    for role in column_mapping.keys() & set(rows) - {*LABEL_COLUMNS, *ANSWER_FIELDS}:
        rows[role] = decode_conversations(rows[role])
    if "prompt" in rows:
        # A malformed conversation would reach a model, so it is an error.
        rows["prompt"] = pd.Series(
            map_rows(decode_prompt, rows["prompt"], make_row_locator(name, rows)), rows.index
        )
    if "item" not in rows:
        rows["item"] = range(1, len(rows) + 1)
    if note:
        logger.warning(note)
        rows["warning"] = note
    return normalise_label_columns(rows, *LABEL_COLUMNS)


def read_labels(
    answers: pd.DataFrame | Path | list[Path], sheet: Path | list[Path], columns: dict[str, str] | None = None
) -> pd.DataFrame:
    """Return a score table of the `answers` on the filled annotation `sheet`. A blank label is unscored."""
    answer_rows = annotations.read_sheet_answers(answers, columns or {})
    labels = annotations.read_sheets(sheet, answer_rows["id"], labelled=True)
    return answer_rows.join(labels.rename("score"), on="id", how="inner").filter(SCORE_TABLE_COLUMNS)
