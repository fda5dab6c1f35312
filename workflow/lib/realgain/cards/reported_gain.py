"""Put the gain that a loop reports on the scale of its check, and test whether it exceeds the check's."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import hypot, isclose

from realgain.cards.schema import MeasureResult
from realgain.entries.paired_tests import find_paired_test, get_joined_inputs
from realgain.entries.schema import Claim, Entry
from realgain.finding import Status

# The measures whose value is a change in the truth of their `scores`.
TRUTH_FUNCTIONS = ("true_gain", "round_to_ship", "score_beside_truth")


def get_sign(claim: Claim, measure: MeasureResult) -> int:
    """Return -1 if a drop in `measure` is a gain, by `claim` or by the table that it was computed from."""
    return -1 if claim.lower_is_better or measure.details.get("better") == "lower" else 1


@dataclass(frozen=True)
class ReportedGain:
    """The reported gain of `claim` among `measures`, and its `check`. Both have a value."""

    entry: Entry
    claim: Claim
    measures: Mapping[str, MeasureResult]
    check: MeasureResult

    @cached_property
    def claimed(self) -> float | None:
        """The claimed gain on the check's scale and items, or None if the two scales cannot be related."""
        if not self._scale_factor:
            return None
        sign, change = get_sign(self.claim, self._reported), self._reported.value or 0
        gain = sign * change if self.claim.claimed is None else self.claim.claimed
        if self._is_same_table:
            gain += sign * (float(self.check.details["score_change"] or 0) - change)
        return gain * self._scale_factor

    def exceeds_check(self, gain: float, upper_margin: float) -> bool:
        """Whether the reported gain exceeds the check's `gain` by more than their sampling error.

        The test is D5, if the entry has it for these tables. Otherwise the margins are added in quadrature;
        `upper_margin` is the check's. A reported gain with no interval is a fixed figure, and has no error.
        """
        if self._paired_status in ("fails", "inconclusive", "holds"):
            return self._paired_status == "fails"
        if self._reported.ci is None or self.claimed is None:
            return self.claimed is not None
        sign = get_sign(self.claim, self._reported)
        lower_margin = sign * (self._reported.value or 0) - min(sign * bound for bound in self._reported.ci)
        return self.claimed - gain > hypot(lower_margin * self._scale_factor, upper_margin)

    @property
    def is_converted(self) -> bool:
        return not isclose(self._scale_factor, 1)

    def describe_scale(self) -> list[str]:
        """Return a sentence if a claimed size cannot be put on the check's scale, and else none."""
        if self._scale_factor or self.claim.claimed is None:
            return []
        return [
            "The claimed size is not tested, since the data do not relate the two scales. If they are equal, "
            "declare that with --same-scale (`same_scale` on an entry's claim)."
        ]

    def describe_coverage(self) -> list[str]:
        """Return a sentence if the check covers fewer items than the reported gain, and else none."""
        if not self._is_same_table:
            return []
        covered, total = (int(measure.details["n_items"] or 0) for measure in (self.check, self._reported))
        return [f"It covers the {covered:,} of {total:,} items that have a truth."] if covered < total else []

    @property
    def _reported(self) -> MeasureResult:
        return self.measures[str(self.claim.reported)]

    @property
    def _is_same_table(self) -> bool:
        has_scale = "truth_per_score" in self.check.details and self._reported.basis != "quoted"
        return has_scale and get_joined_inputs(self.entry, self.claim) is not None

    @cached_property
    def _paired_test(self) -> MeasureResult | None:
        return self.measures.get(find_paired_test(self.entry, self.claim) or "")

    @property
    def _paired_status(self) -> Status | None:
        if not (test := self._paired_test):
            return None
        # A diagnostic takes higher as better unless its table says otherwise, whatever the claim says.
        is_reversed = self.claim.lower_is_better and self._reported.details.get("better") != "lower"
        return None if test.diagnostic and is_reversed else test.status

    @cached_property
    def _scale_factor(self) -> float:
        """The least of the check's units that one unit of the reported score implies, or 0 if unknown."""
        if self.claim.same_scale:
            return 1.0
        for source in (self._paired_test, self.check if self._is_same_table else None):
            if source and "truth_per_score" in source.details:
                return float(source.details["truth_per_score"] or 0)
        # Two pass rates compare as they are, as do two gains in one table. So do an entry's own measures,
        # which state no scale.
        scales = [measure.details.get("scale") for measure in (self._reported, self.check)]
        reported, check = self.entry.measures[self._reported.id], self.entry.measures[self.check.id]
        is_one_column = check.function not in TRUTH_FUNCTIONS and (
            reported.needs.get("scores") == check.needs.get("scores")
        )
        return float(None in scales or scales == ["share", "share"] or is_one_column)
