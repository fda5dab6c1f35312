"""Sample answers into an annotation sheet for a person to label. See docs/labelling.md."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from realgain.errors import Refusal
from realgain.readers import annotations
from realgain.report.annotation_sheet import render_workbook
from realgain.utils.formatting import format_count
from realgain.utils.hashing import hash_json

MAX_ROW_COUNT = 100_000


@dataclass(frozen=True)
class AnnotationSheetSummary:
    """Answer and item counts of the sheet, and (`of_*`) of the table. None of it unblinds a labeller."""

    answers: int
    items: int
    of_answers: int
    of_items: int
    warnings: list[str]


def sheet(
    answers: pd.DataFrame | annotations.Paths,
    path: str | Path,
    /,
    *,
    rows: int = 200,
    samples: int = 1,
    seed: int = 0,
    after: annotations.Paths = (),
    columns: Mapping[str, str] | None = None,
) -> AnnotationSheetSummary:
    """Write about `rows` of `answers` to `path`, blind and shuffled, and return their counts.

    Items are sampled from `seed`, with `samples` answers from each version. Answers on the sheets in `after`
    are not sampled again. `columns` maps roles to column names.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() != ".xlsx":
        raise Refusal(f"{path}: the sheet's name must end in .xlsx, since CSV cannot keep an answer as text")
    if not 1 <= rows <= MAX_ROW_COUNT:
        raise Refusal(f"--rows must be from 1 to {MAX_ROW_COUNT:,}, got {rows}")
    if samples < 1:
        raise Refusal(f"--samples must be at least 1, got {samples}")
    table = annotations.read_sheet_answers(answers, columns or {}, prompts=True)
    table = table.reindex(columns=["id", *annotations.ANSWER_KEYS, "prompt", "response"], fill_value="")
    table["unit"] = table.groupby(["task", "item"]).ngroup()
    table["earlier"] = table["id"].isin(annotations.read_sheets(after, table["id"]).index if after else ())
    sampled = _sample_answers(table, rows, samples, seed)
    if sampled.empty:
        raise Refusal("every item is on the earlier sheets. To label more of each, raise --samples")
    # The ids are hashes, so sorting by them shuffles the rows and reveals nothing more.
    _create_sheet_file(
        path, render_workbook(sampled.sort_values("id")[["id", "prompt", "response"]].itertuples(index=False))
    )

    warnings = []
    if varying_prompt_count := int((sampled.groupby("unit")["prompt"].nunique() > 1).sum()):
        warnings.append(
            f"The prompt differs between the answers to {format_count(varying_prompt_count, 'item')}, "
            "and may give the version away. --column prompt=NAME shows another column."
        )
    return AnnotationSheetSummary(
        len(sampled), sampled["unit"].nunique(), len(table), table["unit"].nunique(), warnings
    )


def _sample_answers(table: pd.DataFrame, row_count: int, sample_count: int, seed: int) -> pd.DataFrame:
    """Sample `table` by hashing its keys, so that no answer's text, score or row index has any effect."""

    def shuffle_by_keys(frame: pd.DataFrame, *keys: str) -> pd.DataFrame:
        random_keys = [hash_json([seed, *names]) for names in frame[list(keys)].itertuples(index=False)]
        return frame.assign(random_key=random_keys).sort_values("random_key")

    ordered = shuffle_by_keys(table, "task", "item", "sample").sort_values(
        "earlier", ascending=False, kind="stable"
    )
    candidates = ordered.groupby(["unit", "version", "run"]).head(sample_count).query("not earlier")
    # An earlier sheet's items come first, if they have since gained a version.
    is_earlier_item = candidates["unit"].isin(table.loc[table["earlier"], "unit"])
    follow_ups, new_answers = candidates[is_earlier_item], candidates[~is_earlier_item]

    # Stratified by task: one item from each, and then in proportion to its size.
    items = shuffle_by_keys(table.drop_duplicates("unit"), "task", "item")
    units_by_task = items.groupby("task")["unit"]
    items = items.assign(quantile=units_by_task.cumcount() / units_by_task.transform("size")).sort_values(
        ["quantile", "random_key"]
    )
    units = items.loc[items["unit"].isin(new_answers["unit"]), "unit"]
    # Counted beforehand, since stopping at a full sheet would favour items with few answers.
    min_count = 1 if follow_ups.empty else 0
    item_count = max(min_count, (row_count - len(follow_ups)) * len(units) // max(1, len(new_answers)))
    return pd.concat([follow_ups, new_answers[new_answers["unit"].isin(units.iloc[:item_count])]])


def _create_sheet_file(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        if isinstance(error, FileExistsError) and path.exists():
            raise Refusal(
                f"{path} exists, and may hold labels. For more rows, name a new sheet, with --after {path}"
            ) from None
        raise Refusal(f"{path} could not be written: {error.strerror}") from error
