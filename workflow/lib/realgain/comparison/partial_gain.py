"""The finding for a gain in the truth that is estimated from a sample of labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from realgain.comparison.caveats import ObservedChange
from realgain.comparison.findings import CHANGE_AXIS
from realgain.comparison.pairing import count_rows_by_unit
from realgain.comparison.partial_labels import PartialLabels
from realgain.comparison.result import MIN_RELIABLE_CLUSTERS, SINGLE_RUN_NOTE, describe_unpaired_items
from realgain.finding import CONFIDENCE_LEVEL, Finding
from realgain.scores.table import (
    ScoreTable,
    compute_cluster_codes,
    get_codes,
    get_values,
    has_multiple_labels,
)
from realgain.stats.estimate import clip_change_interval, format_change
from realgain.stats.means import PROPORTION_LIMITS
from realgain.stats.ppi import PPIEstimate
from realgain.utils.arrays import FloatArray
from realgain.utils.formatting import format_count, format_list, format_number

RANDOM_SAMPLE_NOTE = (
    "The labelled rows are assumed to be a random sample of each version's rows in each task."
)
TOO_FEW_LABELS_NOTE = "Needs a truth for at least two items of the start, and two of the end."


@dataclass(frozen=True)
class PartialGain:
    """The gain in the truth that `labels` show, reported at `confidence_level`."""

    # All rows, with those that `labels` leaves out.
    table: ScoreTable
    labels: PartialLabels
    lower_is_better: bool = False
    confidence_level: float = CONFIDENCE_LEVEL

    @cached_property
    def true_change(self) -> PPIEstimate:
        return self.labels.estimate_true_change()

    @property
    def exclusion_notes(self) -> list[str]:
        covered_count, shared_count = self.labels.item_count, self.labels.shared_item_count
        if covered_count == shared_count:
            return []
        note = f"It covers the {covered_count:,} of {shared_count:,} items that the labels can speak for."
        if self.labels.excluded_tasks:
            note += f" Tasks with too few: {format_list(self.labels.excluded_tasks)}."
        return [note]

    def to_finding(self) -> Finding:
        """Return the gain as a finding, with notes on what the labels cover and what is assumed."""
        labels, estimate = self.labels, self.true_change.estimate.with_confidence_level(self.confidence_level)
        sample, has_item = labels.sample, count_rows_by_unit(labels.rows, labels.start, labels.end) > 0
        start, end = self._compute_means()
        warnings = labels.warnings
        if unpaired_count := int((has_item[0] != has_item[1]).sum()):
            warnings = [describe_unpaired_items(unpaired_count, labels.item_count), *warnings]
        label_count = int(sample.is_labelled.sum())
        notes = [
            *warnings,
            f"On {format_count(labels.item_count, 'item')}, of whose {len(labels.rows):,} answers "
            f"{label_count:,} have a truth ({estimate.method}).",
            *self.exclusion_notes,
        ]
        details: dict[str, int | float | str | None] = {
            "n_items": labels.item_count,
            "n_labels": label_count,
            "method": estimate.method,
            "p_random": labels.randomness_p_value,
        }
        if labels.is_random_sample:
            labels_only = labels.estimate_change(get_values(labels.rows, "truth"), use_scores=False).estimate
            labels_only = labels_only.with_confidence_level(self.confidence_level)
            detectable = estimate.minimum_detectable_effect
            notes += [
                f"From {format_number(start)} to {format_number(end)}.",
                f"The labels alone give {format_change(labels_only)}.",
                f"{RANDOM_SAMPLE_NOTE} Their scores do not contradict that.",
                f"The smallest gain that these data detect with 80% power is {format_number(detectable)}.",
            ]
            details |= {
                "start": start,
                "end": end,
                "detectable": detectable,
                "n_answers": len(labels.rows),
                "reducible_variance": self.true_change.reducible_variance,
                "label_unit": "whole items" if sample.labelled_subset.is_sampled_by_item else "answers",
                "alone": labels_only.value,
                "alone_low": labels_only.ci[0],
                "alone_high": labels_only.ci[1],
            }
        if has_multiple_labels(labels.rows, "cluster"):
            cluster_count = len(pd.unique(compute_cluster_codes(labels.rows)[sample.is_labelled]))
            if cluster_count < MIN_RELIABLE_CLUSTERS:
                notes.append(
                    f"Only {format_count(cluster_count, 'cluster')} labelled: the interval is unreliable."
                )
        if labels.excluded_run_count:
            notes.append(
                f"Left out for having no label: {format_count(labels.excluded_run_count, 'training run')}."
            )
        if not np.ptp(get_codes(labels.rows, "run").compress(sample.is_end)):
            notes.append(SINGLE_RUN_NOTE)
        sign = -1 if self.lower_is_better else 1
        change = ObservedChange(
            self.table, labels.start, labels.end, "truth", self._fill_values(), estimate, sign
        )
        ci = estimate.ci
        if change.limits in PROPORTION_LIMITS and abs(estimate.value) <= 1:
            ci = clip_change_interval(ci, change.limits)
        return Finding(
            value=estimate.value,
            ci=ci,
            p_value=estimate.p_value,
            notes=notes,
            warnings=warnings,
            adjusted_ci=change.adjusted_ci,
            caveats=change.list_caveats(),
            details=details,
            axis=CHANGE_AXIS,
        )

    def _compute_means(self) -> tuple[float, float]:
        sample = self.labels.sample
        start, end = np.bincount(sample.is_end, sample.weights * self.true_change.pseudo_outcomes)
        return float(start), float(end)

    def _fill_values(self) -> FloatArray:
        """Return a pseudo-outcome for each row of `table`, or NaN for one with neither score nor truth."""
        table = self.table
        if len(table) == len(self.labels.rows):
            return self.true_change.pseudo_outcomes
        values = pd.Series(self.true_change.pseudo_outcomes, self.labels.rows.index).reindex(table.index)
        means = np.where(table["version"] == self.labels.end, *self._compute_means()[::-1])
        is_excluded = values.isna() & (table["score"].notna() | table["truth"].notna())
        return np.where(is_excluded, table["truth"].fillna(pd.Series(means, table.index)), values)
