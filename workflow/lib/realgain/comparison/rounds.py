"""What a table's other versions say of one comparison: was its end picked, and was a peak lost?"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from realgain.comparison.labels import FullLabels, select_labels
from realgain.comparison.paired_scores import PairedScores
from realgain.comparison.pairing import reduce_to_units
from realgain.comparison.partial_labels import PartialLabels
from realgain.finding import ALPHA
from realgain.scores.table import (
    ScoreTable,
    compute_group_codes,
    get_codes,
    get_values,
    get_weights,
    list_labels,
    take_rows,
)
from realgain.scores.version_order import sort_versions
from realgain.scores.versions import index_rows_by_version
from realgain.stats.estimate import Estimate
from realgain.stats.multiple_testing import count_discoveries
from realgain.utils.arrays import IntArray


@dataclass(frozen=True)
class RoundChange:
    """The change from one round to another. Where `labels` are partial, `paired` holds pseudo-outcomes.

    The units of `paired` are those of the whole table, whereas `labels` numbers its own.
    """

    paired: PairedScores
    estimate: Estimate
    labels: FullLabels | PartialLabels


class Rounds:
    """The versions of a score table, in the attribute `names`, with cached comparisons between them."""

    def __init__(self, table: ScoreTable, column: str, sign: int, confidence_level: float) -> None:
        """Compare `column` of `table` at `confidence_level`. `sign` is -1 if lower is better."""
        self.names = sort_versions(list_labels(table, "version"))
        self._table, self._column, self._sign, self._confidence_level = table, column, sign, confidence_level
        self._changes: dict[tuple[str, str], RoundChange | None] = {}

    def compare(self, start: str, end: str) -> RoundChange | None:
        """Return the change from `start` to `end`, or None if they have too few values."""
        if (start, end) not in self._changes:
            self._changes[start, end] = self._compute_change(start, end)
        return self._changes[start, end]

    def count_candidates(self, start: str, end: str) -> int:
        """Return among how many comparisons the one of `start` and `end` may have been picked for its gain.

        The first and the last round are no pick, unless the last is the best, as where a loop stops there.
        """
        if len(self.names) == 2:
            return 1
        first = self.names[0]
        if start != first and not self._oriented_means[start] >= self._oriented_means.get(first, np.inf):
            # A start that is worse than the first round may have been picked too.
            end_count = len(self.names) - 1
            return min(end_count * (self.names.index(start) + 1), end_count * len(self.names) // 2)
        other_means = self._oriented_means.drop([start, end], errors="ignore")
        if end == self.names[-1] and not other_means.max() <= self._oriented_means[end]:
            return 1
        return len(self.names) - 1

    def compute_selection_factor(self, start: str, observed: Estimate, candidate_count: int) -> float:
        """Return the factor on alpha at which the `observed` gain from `start` is valid, whatever was picked.

        It is the proportion of the `candidate_count` comparisons that show a gain, with false discoveries
        controlled (Benjamini and Yekutieli 2005). So a gain that many rounds share costs little.
        """
        if observed.p_value < ALPHA / candidate_count:
            return 1 / candidate_count
        changes = (self.compare(start, name) for name in self.names if name != start)
        p_values = [
            change.estimate.p_value for change in changes if change and self._sign * change.estimate.value > 0
        ]
        return max(1, count_discoveries(np.array(p_values), candidate_count, ALPHA)) / candidate_count

    def find_lost_peak(self, start: str, end: str) -> tuple[str, Estimate] | None:
        """Return the best round between `start` and `end` and the change from it, if it beats them both."""
        between = self.names[self.names.index(start) + 1 : self.names.index(end)]
        if not between or (means := self._oriented_means.reindex(between).dropna()).empty:
            return None
        peak = str(means.idxmax())
        if means[peak] <= self._oriented_means.reindex([start, end]).max():
            return None
        rise, fall = self.compare(start, peak), self.compare(peak, end)
        if not rise or not fall or self._sign * fall.estimate.value > 0:
            return None
        is_significant = max(rise.estimate.p_value, fall.estimate.p_value) < ALPHA / len(means)
        return (peak, fall.estimate) if is_significant else None

    @cached_property
    def _oriented_means(self) -> pd.Series[float]:
        return self._sign * compute_version_means(self._table, self._column)

    @cached_property
    def _row_indices(self) -> dict[str, IntArray]:
        return index_rows_by_version(self._table)

    @cached_property
    def _table_without_ids(self) -> ScoreTable:
        return ScoreTable(self._table.drop(columns="item"))

    def _compute_change(self, start: str, end: str) -> RoundChange | None:
        indices = np.concatenate([self._row_indices[start], self._row_indices[end]])
        rows = take_rows(self._table_without_ids, indices)
        if (labels := select_labels(rows, start, end, self._column)) is None:
            return None
        change = labels.estimate_true_change()
        estimate = change.estimate.with_confidence_level(self._confidence_level)
        paired = labels.pair_values(change.pseudo_outcomes)
        table_units = reduce_to_units(rows, get_codes(self._table, "unit")[indices])
        return RoundChange(replace(paired, units=table_units[paired.units]), estimate, labels)


def compute_version_means(table: ScoreTable, column: str) -> pd.Series[float]:
    """Return the mean of `column` for each version in `table` that has a value, under the table's weights."""
    group = "unit" if get_weights(table) == "item" else get_weights(table)
    items = compute_group_codes(table, "version", "unit")
    item_rows = np.empty(items.max(initial=-1) + 1, dtype=np.int64)
    item_rows[items] = np.arange(len(table))
    item_means = pd.Series(get_values(table, column)).groupby(items).mean().to_numpy()
    by_item = table[["version", group]].take(item_rows).assign(mean=item_means)
    group_means = by_item.groupby(["version", group], observed=True)["mean"].mean().rename(column)
    means = group_means.groupby("version", observed=True).mean().dropna()
    return means.set_axis(means.index.astype(str))
