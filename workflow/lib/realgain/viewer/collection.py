"""Convert a score table, its comparisons and its texts to the viewer's ResponseTable."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from realgain.comparison.compare import compute_change_signs
from realgain.comparison.pairing import pair_versions
from realgain.scores.table import (
    ScoreTable,
    compute_group_codes,
    get_codes,
    has_multiple_labels,
    list_labels,
)
from realgain.utils.arrays import BoolArray, FloatArray, IntArray
from realgain.viewer.texts import MAX_REFERENCE_LENGTH, convert_to_text
from realgain.viewer_data import (
    MAX_GRADER_COUNT,
    MAX_RESPONSE_COUNT,
    Change,
    Disagreement,
    Grader,
    ResponseFlag,
    ResponseTable,
    View,
)

SOURCE_COLUMNS = ("prompt", "question", "reference", "response", "extracted")
# Of the samples that one row of a log holds.
MAX_SAMPLE_COUNT = 16


@dataclass(frozen=True)
class GraderColumn:
    """A grader's `scores` and extracted `answers`, indexed like the score table."""

    name: str
    scores: pd.Series
    lower_is_better: bool = False
    answers: pd.Series | None = None


@dataclass(frozen=True)
class ViewSpec:
    """A comparison of the report, from `start` to `end`, by the grader at `grader_index`."""

    id: str
    title: str
    start: str
    end: str
    grader_index: int = 0
    # Whether the report counts its gained and lost items.
    has_counts: bool = True


def collect_source_texts(sources: Sequence[tuple[str, pd.DataFrame]]) -> pd.DataFrame:
    """Return the SOURCE_COLUMNS of `sources`, indexed like the score table that is built from them."""
    return pd.concat([frame.filter(SOURCE_COLUMNS) for _, frame in sources], ignore_index=True)


def list_other_evaluators(table: ScoreTable, loop: ScoreTable, lower_is_better: bool) -> list[GraderColumn]:
    """Return the scores that each evaluator in `table` gives the responses in `loop`, a subset of it."""
    if not has_multiple_labels(table, "evaluator"):
        return []
    codes = pd.Series(compute_group_codes(table, "unit", "version", "run", "sample"), table.index)
    columns = []
    for name in list_labels(table, "evaluator")[:MAX_GRADER_COUNT]:
        if not (loop["evaluator"] == name).all():
            is_own = table["evaluator"] == name
            scores = codes.loc[loop.index].map(table["score"][is_own].set_axis(codes[is_own]))
            columns.append(GraderColumn(name, scores, lower_is_better))
    return columns


def build_response_table(
    table: ScoreTable,
    graders: Sequence[GraderColumn],
    specs: Sequence[ViewSpec],
    texts: pd.DataFrame | None = None,
    *,
    disagreement: Disagreement = "outcome",
) -> ResponseTable:
    """Return up to MAX_RESPONSE_COUNT rows of `table`, with the scores of `graders` and a view per spec.

    `texts` is indexed like `table`, and has any of SOURCE_COLUMNS; `is_omitted` marks the rows whose text
    was not kept. `disagreement` defines the filter `regraded`.
    """
    texts = (pd.DataFrame() if texts is None else texts).reindex(table.index)
    is_omitted = texts.get("is_omitted", pd.Series(False, table.index)).to_numpy(dtype=bool)
    comparisons = [_compare_items(table, graders[spec.grader_index], spec) for spec in specs]
    is_changed = np.isin([changes for changes, _ in comparisons], (Change.GAINED, Change.LOST)).any(axis=0)
    indices = _select_rows(table, specs, is_changed, is_omitted)
    rows = table.take(indices)
    item_indices, units = pd.factorize(rows["unit"].to_numpy())
    first_rows = rows.drop_duplicates("unit")
    flags = (
        rows["truncated"] * ResponseFlag.TRUNCATED.value
        + rows["timed_out"] * ResponseFlag.TIMED_OUT.value
        + is_omitted[indices] * ResponseFlag.TEXT_OMITTED.value
    )
    versions = rows["version"].cat.remove_unused_categories().cat
    labels = rows.filter(["sample", "run", "evaluator", "step"]).astype(str)
    return ResponseTable(
        items=first_rows["item"].tolist(),
        tasks=first_rows["task"].tolist(),
        versions=versions.categories.tolist(),
        views=[
            _build_view(spec, *comparison, units) for spec, comparison in zip(specs, comparisons, strict=True)
        ],
        disagreement=disagreement,
        total_item_count=int(table["unit"].nunique()),
        total_response_count=len(table),
        item_indices=item_indices.tolist(),
        version_indices=versions.codes.tolist(),
        flags=flags.tolist(),
        graders=[_convert_grader(grader, rows.index) for grader in graders],
        labels={str(name): cells.tolist() for name, cells in labels.items() if (cells != "").any()},
        texts=_convert_texts(texts.take(indices)),
    )


def _compare_items(table: ScoreTable, grader: GraderColumn, spec: ViewSpec) -> tuple[np.ndarray, FloatArray]:
    """Return, by unit of `table`, its Change and its means at the start and at the end."""
    units, scores = get_codes(table, "unit"), grader.scores.reindex(table.index)
    changes = np.full(units.max() + 1, Change.UNPAIRED.value if spec.has_counts else Change.NOT_COUNTED.value)
    means = np.full((2, len(changes)), np.nan)
    for side, version in enumerate((spec.start, spec.end)):
        version_means = scores.where(table["version"] == version).groupby(units).mean()
        means[side, version_means.index] = version_means
    if spec.has_counts:
        paired = pair_versions(table, spec.start, spec.end, scores.to_numpy(dtype=float))
        # With several runs, these are means of each run's mean.
        means[:, paired.units] = paired.start, paired.end
        signs = compute_change_signs(paired, lower_is_better=grader.lower_is_better)
        changes[paired.units[paired.is_shared]] = np.select(
            [signs > 0, signs < 0], [Change.GAINED.value, Change.LOST.value], Change.UNCHANGED.value
        )
    return changes, means


def _select_rows(
    table: ScoreTable, specs: Sequence[ViewSpec], is_changed: BoolArray, is_omitted: BoolArray
) -> IntArray:
    """Return the indices of up to MAX_RESPONSE_COUNT rows of `table`. `is_changed` is by unit.

    The compared versions come first, then changed items, then rows with text; the rest is a random draw.
    """
    if len(table) <= MAX_RESPONSE_COUNT:
        return np.arange(len(table))
    units = get_codes(table, "unit")
    is_other = ~table["version"].isin([name for spec in specs for name in (spec.start, spec.end)]).to_numpy()
    tiers = 4 * is_other + 2 * ~(is_changed[units] | is_other) + is_omitted
    ranks = tiers * len(is_changed) + np.random.default_rng(0).permutation(len(is_changed))[units]
    order = np.argsort(ranks, kind="stable")
    # An item is cut only if it alone exceeds the limit.
    count = np.count_nonzero(ranks < ranks[order[MAX_RESPONSE_COUNT]]) or MAX_RESPONSE_COUNT
    return np.sort(order[:count])


def _build_view(spec: ViewSpec, changes: np.ndarray, means: FloatArray, units: IntArray) -> View:
    return View(
        id=spec.id,
        title=spec.title,
        grader_index=spec.grader_index,
        start=spec.start,
        end=spec.end,
        changes="".join(changes[units].tolist()),
        start_means=_list_numbers(means[0, units]),
        end_means=_list_numbers(means[1, units]),
        gained=int((changes == Change.GAINED.value).sum()),
        lost=int((changes == Change.LOST.value).sum()),
    )


def _convert_grader(column: GraderColumn, index: pd.Index) -> Grader:
    scores = _list_numbers(column.scores.reindex(index).to_numpy(dtype=float))
    grader = Grader(name=column.name, lower_is_better=bool(column.lower_is_better), scores=scores)
    if column.answers is not None:
        grader["answers"] = list(map(convert_to_text, _list_cells(column.answers.reindex(index))))
    return grader


def _convert_texts(rows: pd.DataFrame) -> dict[str, list[str | None]]:
    rows = rows.reindex(columns=SOURCE_COLUMNS).astype(object)
    references = _list_cells(rows["reference"])
    texts = {
        "prompt": list(map(convert_to_text, _list_cells(rows["question"].fillna(rows["prompt"])))),
        "reference": [convert_to_text(cell, MAX_REFERENCE_LENGTH) for cell in references],
    }
    samples = list(map(_list_samples, _list_cells(rows["response"])))
    for index in range(min(max(map(len, samples)), MAX_SAMPLE_COUNT)):
        texts[f"Sample {index + 1}" if index else "response"] = [
            convert_to_text(cells[index]) if index < len(cells) else None for cells in samples
        ]
    return {name: cells for name, cells in texts.items() if cells.count(None) < len(cells)}


def _list_samples(cell: Any) -> Any:
    """One row of a log may hold several samples, under their mean score. A list of messages is one."""
    has_samples = isinstance(cell, list | np.ndarray) and not any(isinstance(part, dict) for part in cell)
    return cell if has_samples else [cell]


def _list_cells(cells: pd.Series) -> list[Any]:
    return cells.astype(object).where(cells.notna(), None).tolist()


def _list_numbers(values: FloatArray) -> list[float | None]:
    return _list_cells(pd.Series(values))
