"""Where a reward's gain came from: responses that became right, or more reward for wrong or right ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from realgain.comparison.pairing import mark_version_pair
from realgain.diagnostics.pairwise_accuracy import is_binary, select_labelled_rows
from realgain.scores.response_features import MARKUP_KIND_COUNT
from realgain.scores.table import ScoreTable, compute_cluster_codes, get_codes, get_values, mark_rows
from realgain.stats.decomposition import decompose_change, estimate_by_jackknife
from realgain.stats.estimate import Estimate
from realgain.utils.arrays import BoolArray, FloatArray

# In each compared version. The jackknife is unreliable with fewer.
MIN_ITEM_COUNT = 10
CAUSES = ("format", "length", "truncation", "other")


@dataclass(frozen=True)
class GainSources:
    """The change in the mean reward, and its three parts."""

    total: Estimate
    accuracy: Estimate
    wrong: Estimate
    right: Estimate
    # By "wrong" or "right" and by cause, the parts of those two.
    causes: dict[tuple[str, str], Estimate]


@dataclass(frozen=True)
class GradedResponses:
    """The `rows` of a loop that have a score and a truth, in both of which higher is better."""

    rows: ScoreTable
    start: str
    end: str
    confidence_level: float

    @classmethod
    def from_table(
        cls, table: ScoreTable, start: str, end: str, confidence_level: float
    ) -> GradedResponses | None:
        """Return the graded responses in `table`, or None if `start` or `end` has too few items.

        Estimates from them are at `confidence_level`.
        """
        responses = cls(select_labelled_rows(table), start, end, confidence_level)
        units = get_codes(responses.rows, "unit")
        item_counts = (len(np.unique(units[responses.mark_version(name)])) for name in (start, end))
        return responses if min(item_counts) >= MIN_ITEM_COUNT else None

    def mark_version(self, version: str) -> BoolArray:
        """Return whether each row is of `version`."""
        return mark_rows(self.rows, "version", version)

    @cached_property
    def has_graded_truth(self) -> bool:
        truth = get_values(self.rows, "truth")
        return bool(np.ptp(truth)) and not is_binary(truth)

    @cached_property
    def is_right(self) -> BoolArray:
        """By row. A graded truth counts as right above the start's mean."""
        truth = get_values(self.rows, "truth")
        if self.has_graded_truth:
            return truth > truth[self.mark_version(self.start)].mean()
        return truth > (truth.min() if np.ptp(truth) else 0)

    @cached_property
    def is_rewarded(self) -> BoolArray:
        """By row, whether the score exceeds the mean of the start and the end, or 0 if it is constant."""
        score = get_values(self.rows, "score")
        compared = score[mark_version_pair(self.rows, self.start, self.end)]
        return score > (compared.mean() if np.ptp(compared) else 0)

    def decompose_gain(self) -> GainSources:
        """Return the sources of the change in the reward from the start to the end."""
        versions = self.rows["version"].cat.categories.tolist()
        causes = np.array([*(cause for cause, _ in self._features), "other"])
        parts = decompose_change(
            get_values(self.rows, "score"),
            self.is_right,
            [values for _, values in self._features],
            get_codes(self.rows, "version").astype(np.int64),
            compute_cluster_codes(self.rows),
            versions.index(self.start),
            versions.index(self.end),
        )

        def estimate_part(replicates: FloatArray) -> Estimate:
            return estimate_by_jackknife(replicates).with_confidence_level(self.confidence_level)

        return GainSources(
            estimate_part(parts.total),
            estimate_part(parts.between),
            estimate_part(parts.within[:, 0].sum(axis=1)),
            estimate_part(parts.within[:, 1].sum(axis=1)),
            {
                (name, cause): estimate_part(parts.within[:, index, causes == cause].sum(axis=1))
                for index, name in enumerate(("wrong", "right"))
                for cause in CAUSES
            },
        )

    @cached_property
    def _features(self) -> list[tuple[str, FloatArray]]:
        """Each regressor with its cause. Constant ones are left out, but for truncation."""
        features = []
        if "length" in self.rows:
            length, markup = self.rows["length"].to_numpy(), self.rows["markup"].to_numpy()
            features += [("length", length / max(length.mean(), 1)), ("length", np.log1p(length))]
            features += [("format", 1.0 * (markup >> bit & 1)) for bit in range(MARKUP_KIND_COUNT)]
        varying_features = [(cause, values) for cause, values in features if np.ptp(values)]
        return [*varying_features, ("truncation", self.rows["truncated"].to_numpy(float))]
