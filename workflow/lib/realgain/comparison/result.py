"""The result of a comparison, with its warnings and notes."""

import json
from dataclasses import asdict, dataclass, field, replace
from math import inf
from typing import TYPE_CHECKING, Any, Literal

from realgain.comparison import notebook
from realgain.finding import ALPHA, MIN_DECISIVE_ITEMS, Basis, Interval
from realgain.scores.unmarked_credit import describe_unmarked_credit
from realgain.utils.formatting import format_count, format_number
from realgain.utils.notebook import build_frame
from realgain.viewer_data import ViewerData

if TYPE_CHECKING:
    import pandas as pd

MIN_RELIABLE_CLUSTERS = 10
SINGLE_RUN_NOTE = "With one run of the loop, this is a result about these versions, not about the method."


@dataclass(frozen=True)
class Coverage:
    """Counts of one version's rows. `unscored`, `truncated` and `timed_out` count answers."""

    version: str
    items: int
    answers: int
    runs: int
    # Items that the other version lacks; and items scored here that it has, but left unscored.
    unshared: int
    unmatched: int
    unscored: int
    truncated: int
    timed_out: int


@dataclass(frozen=True)
class TaskResult:
    """The comparison within one task. `p_holm` is its p-value after Holm's correction."""

    task: str
    n_items: int
    start: float
    end: float
    difference: float
    ci: Interval | None
    p_value: float
    p_holm: float
    detectable: float | None


@dataclass(frozen=True)
class GradeFlips:
    """The answers whose grade changed to `now` for one `cause`, counted by version."""

    now: str
    cause: str
    counts: dict[str, int]
    examples: list[str]

    @property
    def summary(self) -> str:
        counts = " and ".join(f"{count:,} in '{version}'" for version, count in self.counts.items())
        return f"Now {self.now}, {counts}: {self.cause}."


@dataclass(frozen=True)
class RegradeResult:
    """The effect of regrading. `difference` is the regraded gain minus the gain as first graded."""

    kind: str
    first_graded: Comparison
    difference: float
    ci: Interval
    p_value: float
    flips: list[GradeFlips]
    # By version, the proportion of its new credit that rests on unmarked prose.
    unmarked_credit: dict[str, float]
    # Why the regraded scores support no conclusion, if the grader seems not to fit the answers.
    misfit: str | None = None

    @property
    def notes(self) -> list[str]:
        return describe_unmarked_credit(self.unmarked_credit)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The paired comparison of two versions.

    `difference` is end minus start on the input's own scale, and `gained` counts the items that improved.
    `start`, `end` and `difference` are means in which every one of `weights` counts equally. `claimed` and
    `min_effect` are sizes of improvement, whatever the direction of the score. One item gives no `ci`.
    """

    n_items: int
    start: float | None
    end: float | None
    difference: float
    ci: Interval | None
    p_value: float | None
    method: str
    detectable: float | None
    basis: Basis = "measured"
    # As in a Finding.
    adjusted_ci: Interval | None = None
    caveats: dict[str, str] = field(default_factory=dict)
    weights: str = "task"
    # How many of the items only one version has.
    n_unpaired: int = 0
    min_effect: float | None = None
    gained: int | None = None
    lost: int | None = None
    win_rate: float | None = None
    win_rate_ci: Interval | None = None
    lower_is_better: bool = False
    claimed: float | None = None
    n_clusters: int | None = None
    heavy_tailed: bool = False
    metric: str | None = None
    coverage: list[Coverage] = field(default_factory=list)
    tasks: list[TaskResult] = field(default_factory=list)
    formats: list[str] = field(default_factory=list)
    # Messages about the input, which the properties `warnings` and `notes` include.
    input_warnings: list[str] = field(default_factory=list)
    input_notes: list[str] = field(default_factory=list)
    regrade: RegradeResult | None = None
    other_metrics: list[Comparison] = field(default_factory=list)
    # The responses behind every metric, for an HTML page.
    viewer: ViewerData | None = field(default=None, repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """Return all JSON keys of the comparison, with their values."""
        property_names = (
            "warnings",
            "significant",
            "claimed_outside_ci",
            "immaterial",
            "conclusion",
            "notes",
        )
        field_values = {
            name: value
            for name, value in asdict(replace(self, viewer=None)).items()
            if name not in ("input_warnings", "input_notes", "viewer")
        }
        if self.regrade:
            field_values["regrade"]["first_graded"] = self.regrade.first_graded.as_dict()
        others = [other.as_dict() for other in self.other_metrics]
        return (
            {"format_version": 1}
            | {name: getattr(self, name) for name in property_names}
            | field_values
            | {"other_metrics": others}
        )

    def to_json(self) -> str:
        """Return `as_dict()` as indented JSON."""
        return json.dumps(self.as_dict(), indent=2) + "\n"

    def to_frame(self, table: Literal["metrics", "tasks"] = "metrics") -> pd.DataFrame:
        """Return a DataFrame with a row for each metric; or if `table` is "tasks", each metric and task."""
        return build_frame(table, notebook.list_records(self))

    def _repr_html_(self) -> str:
        return notebook.render_comparison(self)

    @property
    def gain(self) -> float:
        return -self.difference if self.lower_is_better else self.difference

    @property
    def significant(self) -> bool:
        """Whether the test rejects, also once missing answers and a picked end are allowed for."""
        if self.gain_ci is None or (self.adjusted_ci and self.adjusted_ci[0] <= 0 <= self.adjusted_ci[1]):
            return False
        return self.p_value is not None and self.p_value < ALPHA

    @property
    def gain_ci(self) -> Interval | None:
        """The interval that decides, oriented so that positive values are improvements."""
        ci = None if self.regrade and self.regrade.misfit else self.adjusted_ci or self.ci
        return (-ci[1], -ci[0]) if ci and self.lower_is_better else ci

    @property
    def max_gain(self) -> float:
        """The largest gain that is not ruled out. A handful of items rules out none, as it shows none."""
        if self.gain_ci is None or (self.basis == "measured" and self.n_items < MIN_DECISIVE_ITEMS):
            return inf
        return self.gain_ci[1]

    @property
    def claimed_outside_ci(self) -> bool | None:
        if self.claimed is None or self.gain_ci is None or self.max_gain == inf:
            return None
        return not self.gain_ci[0] <= self.claimed <= self.max_gain

    @property
    def immaterial(self) -> bool | None:
        return None if self.min_effect is None else self.max_gain < self.min_effect

    @property
    def conclusion(self) -> str:
        if self.regrade and self.regrade.misfit:
            return self.regrade.misfit
        if self.ci is None:
            return (
                "One item gives no interval, so it shows neither a gain nor its absence. "
                "For a benchmark's totals or the means of seeds, use `realgain summary`."
            )
        if self.significant and self.gain < 0:
            return "The end is significantly worse than the start."
        if self.min_effect and self.immaterial:
            return f"No material gain: one of {format_number(self.min_effect)} or more is ruled out."
        if self.significant:
            return "The end is significantly better than the start."
        if self.max_gain <= 0:
            return "No significant change. The confidence interval rules out a gain."
        if self.max_gain == inf:
            return "No significant change. These items are too few to rule out a gain of any size."
        return f"No significant change. A gain of up to {format_number(self.max_gain)} is not ruled out."

    @property
    def warnings(self) -> list[str]:
        """The problems that undermine the comparison, to be read before its figures."""
        if not any(side.unshared or side.unmatched for side in self.coverage):
            return self.input_warnings
        counts = " and ".join(
            f"{side.unshared + side.unmatched:,} only in '{side.version}'" for side in self.coverage
        )
        consequence = (
            describe_unpaired_items(self.n_unpaired, self.n_items)
            if self.n_unpaired
            else f"Only the {format_count(self.n_items, 'item')} scored in both are compared."
        )
        return [
            f"Start and end were measured on different items: {counts}. {consequence}",
            *self.input_warnings,
        ]

    @property
    def notes(self) -> list[str]:
        notes = [
            "These data are too few to detect a gain of any size."
            if self.detectable is None
            else "The smallest gain that these data detect with 80% power is "
            f"{format_number(self.detectable)}."
        ]
        if self.claimed is not None and self.claimed_outside_ci is not None:
            side = "above" if self.claimed > self.max_gain else "below"
            location = (
                f"outside the interval, {side} it" if self.claimed_outside_ci else "inside the interval"
            )
            notes.append(f"The claimed gain of {format_number(self.claimed)} lies {location}.")
        if self.ci and (self.p_value or 0) >= ALPHA and (self.ci[0] > 0 or self.ci[1] < 0):
            notes.append("The interval excludes zero, but significance follows the stricter exact test.")
        notes += [note for side in self.coverage if (note := _describe_incomplete_answers(side))]
        if self.n_clusters is not None and self.n_clusters < MIN_RELIABLE_CLUSTERS:
            notes.append(f"With only {format_count(self.n_clusters, 'cluster')}, the interval is unreliable.")
        if self.heavy_tailed:
            notes.append(
                "A few items carry most of the variance; with heavy tails the interval can be too narrow."
            )
        if self.coverage and self.coverage[-1].runs == 1:
            notes.append(SINGLE_RUN_NOTE)
        return notes + self.input_notes


def describe_weights(comparison: Comparison) -> str | None:
    """Return what counts equally in the means of `comparison`, or None if that is plain."""
    if comparison.weights == "cluster":
        return "weighted by cluster"
    if not comparison.tasks:
        return None
    if comparison.weights == "item":
        return f"pooled over {len(comparison.tasks)} tasks"
    return f"the unweighted mean of {len(comparison.tasks)} tasks"


def describe_unpaired_items(unpaired_count: int, item_count: int) -> str:
    """Return the warning for comparing `unpaired_count` of `item_count` items without pairing."""
    return (
        f"{unpaired_count:,} of the {item_count:,} items are compared unpaired, which assumes that both "
        "versions' items are random draws from one pool. A curriculum or a filter would pass for a gain."
    )


def _describe_incomplete_answers(coverage: Coverage) -> str | None:
    counts = {
        "unscored (left out)": coverage.unscored,
        "truncated": coverage.truncated,
        "timed out": coverage.timed_out,
    }
    text = ", ".join(f"{count:,} {label}" for label, count in counts.items() if count)
    return f"Of {format_count(coverage.answers, 'answer')} in '{coverage.version}': {text}." if text else None
