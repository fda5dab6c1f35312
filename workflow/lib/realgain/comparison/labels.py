"""The change in the truth between two versions, with labels on all rows or on a sample of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from realgain.comparison.paired_scores import PairedScores
from realgain.comparison.pairing import (
    can_pair_versions,
    mark_compared_rows,
    mark_version_pair,
    pair_versions,
)
from realgain.comparison.partial_labels import (
    PartialLabels,
    select_partial_labels,
)
from realgain.scores.table import (
    ScoreTable,
    filter_rows,
    get_values,
)
from realgain.stats.estimate import Estimate
from realgain.stats.ppi import PPIEstimate
from realgain.utils.arrays import FloatArray


@dataclass(frozen=True)
class FullLabels:
    """The rows of `start` and `end`, where every scored answer has a value in `column`.

    It has the interface of `PartialLabels` that callers of `select_labels` use.
    """

    rows: ScoreTable
    start: str
    end: str
    column: str

    is_random_sample = True

    @cached_property
    def labelled_rows(self) -> ScoreTable:
        """The rows that an estimate uses: those with a value, of the items that are compared."""
        has_value = ~np.isnan(get_values(self.rows, self.column))
        has_value &= mark_version_pair(self.rows, self.start, self.end)
        return filter_rows(self.rows, mark_compared_rows(self.rows, self.start, self.end, has_value))

    def pair_values(self, values: FloatArray) -> PairedScores:
        """Pair `values`, which has one element for each of `rows`, by item."""
        return pair_versions(self.rows, self.start, self.end, values)

    def estimate_true_change(self) -> PPIEstimate:
        """Estimate end minus start in `column`. No variance is reducible by further labels."""
        values = get_values(self.rows, self.column)
        return PPIEstimate(self.pair_values(values).estimate_difference(), values, 0.0)

    def estimate_labelled_change(self, values: FloatArray, span: float) -> Estimate:
        """Estimate end minus start in `values`, which has one element for each of `labelled_rows`.

        `span` is the assumed size of a change when no item changed.
        """
        paired = pair_versions(self.labelled_rows, self.start, self.end, values)
        return replace(paired, span=span).estimate_difference()


def select_labels(
    table: ScoreTable, start: str, end: str, column: str = "truth"
) -> FullLabels | PartialLabels | None:
    """Return the labels in `column` of `table` that compare `start` with `end`, or None if too few.

    They are partial if these versions have a truth, but not for every answer that has a score.
    """
    rows, has_value = mark_version_pair(table, start, end), ~np.isnan(get_values(table, column))
    if (rows & has_value).any() and (rows & ~has_value & ~np.isnan(get_values(table, "score"))).any():
        return select_partial_labels(table, start, end)
    return FullLabels(table, start, end, column) if can_pair_versions(table, start, end, column) else None
