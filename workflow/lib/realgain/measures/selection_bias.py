"""The gain of the best of several versions, corrected for selection bias, and its best-of-N null."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from realgain.comparison.findings import CHANGE_AXIS, mark_direction
from realgain.comparison.paired_scores import PairedScores
from realgain.comparison.pairing import pair_versions
from realgain.finding import CONFIDENCE_LEVEL, Finding
from realgain.measures.best_of_n import compute_best_of_n_null_from_items, compute_best_of_n_null_from_spread
from realgain.scores.joining import select_in_loop_scores
from realgain.scores.table import (
    ScoreTable,
    Weights,
    compact_codes,
    filter_rows,
    get_codes,
    get_values,
    is_lower_better,
    list_labels,
    set_weights,
)
from realgain.scores.versions import resolve_version_pair, select_version_range
from realgain.stats.estimate import Estimate
from realgain.utils.arrays import BoolArray, FloatArray, IntArray
from realgain.utils.formatting import format_count, format_number

SPLIT_COUNT = 10
MIN_UNIT_COUNT = 4


def compute_best_gain(
    scores: pd.DataFrame,
    start: str | None = None,
    lower_is_better: bool = False,
    seed: int = 0,
    end: str | None = None,
    weights: Weights | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the selection-corrected change from `start` of the best version in `scores` up to `end`."""
    table = set_weights(select_in_loop_scores(scores), weights)
    start, end = resolve_version_pair(table, start, end)
    is_loss = is_lower_better(table)
    finding = estimate_selection_corrected_gain(
        select_version_range(table, start, end),
        start,
        lower_is_better=lower_is_better or is_loss,
        seed=seed,
        confidence_level=confidence_level,
    )
    return mark_direction(finding, is_loss=is_loss)


def compute_best_of_n_null_from_scores(
    scores: pd.DataFrame,
    noise: Literal["items", "spread"],
    start: str | None = None,
    end: str | None = None,
    lower_is_better: bool = False,
) -> Finding:
    """Return the best-of-N null for the mean `scores` of the versions from `start` to `end`.

    `noise` is `items` for the binomial SD, which needs scores in [0, 1], or `spread` for the means' SD.
    """
    table = select_in_loop_scores(scores)
    start, end = resolve_version_pair(table, start, end)
    _, versions, item_means = _compute_item_means(select_version_range(table, start, end), start)
    note = "Needs items that every version has a score on and, for `items`, scores between 0 and 1."
    if not item_means.size or len(versions) < 2:
        return Finding(value=None, notes=[note])
    means = item_means.mean(axis=1)
    is_loss = lower_is_better or is_lower_better(table)
    gain = float(means[0] - means.min() if is_loss else means.max() - means[0])
    if noise == "spread":
        finding = compute_best_of_n_null_from_spread(gain, len(versions), float(means.std(ddof=1)))
    elif item_means.min() >= 0 and item_means.max() <= 1 and 0 < means[0] < 1:
        finding = compute_best_of_n_null_from_items(gain, len(versions), float(means[0]), item_means.shape[1])
    else:
        return Finding(value=None, notes=[note])
    return replace(finding, basis="measured")


def estimate_selection_corrected_gain(
    table: ScoreTable,
    start: str,
    *,
    lower_is_better: bool = False,
    seed: int = 0,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the change from `start` of the best other version in `table`, corrected by sample splitting."""
    table, versions, item_means = _compute_item_means(table, start)
    insufficient_data = Finding(
        value=None, notes=[f"Needs {MIN_UNIT_COUNT} items (or clusters) that every version has a score on."]
    )
    if not item_means.size or len(versions) < 2:
        return insufficient_data
    candidates = versions[1:]

    @cache
    def pair_with_start(index: int) -> PairedScores:
        return pair_versions(table, start, candidates[index], get_values(table, "score"))

    oriented_scores = -item_means[1:] if lower_is_better else item_means[1:]
    selection = estimate_gain_by_sample_splitting(oriented_scores, pair_with_start(0), pair_with_start, seed)
    if selection is None:
        return insufficient_data
    best_index, corrected = selection
    apparent = pair_with_start(best_index).estimate_difference().value
    note = (
        f"The best of {format_count(len(candidates), 'other version')} is '{candidates[best_index]}', at "
        f"{format_number(apparent, signed=True)} on the {format_count(item_means.shape[1], 'item')} that all "
        "share. Picked on half of them and scored on the rest, "
        f"the best gains {format_number(corrected.value, signed=True)}."
    )
    return Finding(
        value=corrected.value,
        ci=corrected.with_confidence_level(confidence_level).ci,
        notes=[note],
        details={"best": candidates[best_index], "apparent": apparent, "bias": apparent - corrected.value},
        axis=CHANGE_AXIS,
    )


def estimate_gain_by_sample_splitting(
    oriented_scores: FloatArray,
    items: PairedScores,
    pair_with_start: Callable[[int], PairedScores | None],
    seed: int,
) -> tuple[int, Estimate] | None:
    """Return the index of the best candidate and the gain from selecting it, or None for too few `items`.

    `oriented_scores` has shape (candidates, items), and higher is better. `pair_with_start` maps a
    candidate's index to its paired scores, or to None for the start itself, which gains nothing.

    The best is selected on half of the items and scored on the rest, over many splits drawn from `seed`.
    Each half's interval is valid, since its items did not affect the selection. Their average is
    conservative (Chernozhukov, Demirer, Duflo and Fernandez-Val 2018).
    """
    units = compact_codes(items.units if items.clusters is None else items.clusters)
    if units.max(initial=0) + 1 < MIN_UNIT_COUNT:
        return None

    groups = items.weight_groups

    def select_best(mask: BoolArray) -> int:
        weights = mask / np.maximum(np.bincount(groups, mask), 1)[groups]
        return int((oriented_scores @ weights).argmax())

    rng = np.random.default_rng(seed)
    halves = [half for _ in range(SPLIT_COUNT) for half in _split_in_half(units, items.tasks, rng)]
    selections = [(pair_with_start(select_best(~half)), half) for half in halves]
    estimates = [
        paired.select_items(np.flatnonzero(half)).estimate_difference() if paired else None
        for paired, half in selections
    ]
    return select_best(np.ones(len(units), dtype=bool)), average_split_estimates(estimates)


def average_split_estimates(estimates: list[Estimate | None]) -> Estimate:
    """Return the mean of `estimates` and of their margins. None stands for a pick of the start."""

    def compute_margins(alpha: float) -> tuple[float, float]:
        margins = [estimate.margins(alpha) for estimate in estimates if estimate]
        below, above = np.mean(margins or [(0, 0)], axis=0)
        return float(below), float(above)

    value = float(np.mean([estimate.value if estimate else 0 for estimate in estimates]))
    return Estimate(value, compute_margins, "split halves")


def _compute_item_means(table: ScoreTable, start: str) -> tuple[ScoreTable, list[str], FloatArray]:
    """Return the rows of the items scored in all versions, the versions, and a (versions, items) array.

    `start` comes first.
    """
    table = filter_rows(table, table["score"].notna())
    if start not in (versions := list_labels(table, "version")):
        return table, versions, np.empty((0, 0))
    version_count = len(versions)
    version_codes, units = compact_codes(get_codes(table, "version")), get_codes(table, "unit")
    scored_units = pd.unique(units * version_count + version_codes) // version_count
    is_shared = np.bincount(scored_units)[units] == version_count
    if not is_shared.any():
        return table, versions, np.empty((0, 0))
    table = filter_rows(table, is_shared)
    cells = compact_codes(units[is_shared]) * version_count + version_codes[is_shared]
    means = (np.bincount(cells, get_values(table, "score")) / np.bincount(cells)).reshape(-1, version_count).T
    order = np.argsort([name != start for name in versions], kind="stable")
    return table, [versions[index] for index in order], means[order]


def _split_in_half(units: IntArray, tasks: IntArray, rng: np.random.Generator) -> tuple[BoolArray, BoolArray]:
    """Return two complementary item masks that keep each cluster whole, stratified by task."""
    task_by_unit = np.zeros(units.max() + 1)
    task_by_unit[units] = tasks
    is_first_half = np.zeros(len(task_by_unit), dtype=bool)
    is_first_half[np.argsort(task_by_unit + rng.random(len(task_by_unit)))[::2]] = True
    return is_first_half[units], ~is_first_half[units]
