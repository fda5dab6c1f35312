"""Findings on one of a trainer's scalar curves. All are derived, since a curve has no per-item data."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import ceil
from statistics import fmean

from realgain.finding import MAX_PLOT_POINTS, Axis, Finding, Plot, Point
from realgain.readers.trainers.curve_log import Series
from realgain.readers.trainers.curve_names import is_loss_name
from realgain.stats import trend
from realgain.utils.formatting import format_count, format_interval, format_number

# A training curve is compared between the first and the last of this many windows of steps.
WINDOW_COUNT = 6
# A loss has almost no noise that would reveal the error of sampling its items. This proportion of its level
# covers that error on 100 items whose changes have a standard deviation of up to that level.
LOSS_MARGIN = 0.2
SHARED_ITEMS_NOTE = (
    "Every validation uses the same items, so the interval covers the noise along the curve, and "
    "understates the error of sampling those items."
)
AUTOCORRELATION_NOTE = "The interval allows for autocorrelation."
TRAINING_CAUTION = (
    "Caution: this rests on training data alone, where a hacked or overfitted checkpoint scores best too. "
    "Validate it before you ship it."
)


@dataclass(frozen=True)
class Curve:
    """A `series` of at least one point, and the `label` that sentences use, such as "training reward"."""

    series: Series
    label: str
    is_validation: bool
    lower_is_better: bool

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1

    @cached_property
    def oriented_values(self) -> list[float]:
        """The values, negated if lower is better."""
        return [self.sign * value for value in self.series.values]

    @cached_property
    def best_index(self) -> int:
        return self.oriented_values.index(max(self.oriented_values))

    @property
    def window(self) -> int:
        """How many points make up the start, and the end. Training batches are too noisy to use one."""
        return 1 if self.is_validation else get_window(self.series)

    def describe_point(self, index: int) -> str:
        """Return the point at `index` as "0.579 at step 349"."""
        return f"{format_number(self.series.values[index])} at step {self.series.steps[index]:,}"


def get_window(series: Series) -> int:
    """Return the number of points in one of WINDOW_COUNT windows of `series`."""
    return max(1, len(series.values) // WINDOW_COUNT)


def compute_curve_change(curve: Curve, candidate_count: int = 1) -> Finding:
    """Return the change over `curve`, whose two ends were picked among `candidate_count` pairs."""
    values, window = curve.series.values, curve.window
    first, last = fmean(values[:window]), fmean(values[-window:])
    notes = [
        f"{curve.series.name} has {format_count(len(values), 'point')}: "
        f"first {curve.describe_point(0)}, last {curve.describe_point(-1)}."
    ]
    if window > 1:
        notes.append(
            f"The change is from {format_number(first)}, the mean of the first {window:,} points, "
            f"to {format_number(last)}, that of the last {window:,}."
        )
    ci = adjusted_ci = None
    if not (change := trend.estimate_change(values, window)):
        notes.append(
            f"An interval needs at least {trend.MIN_POINT_COUNT} points."
            if len(values) < trend.MIN_POINT_COUNT
            else "The value never changes, so there is no interval. Check that the grader works."
        )
    elif not curve.is_validation:
        ci = change.compute_interval()
        notes.append(AUTOCORRELATION_NOTE)
        # A rise within either window is part of the gain, so a verdict must not rule it out.
        hidden_change = values[-1] - values[0] - change.value
        adjusted_ci = (ci[0] + min(0.0, hidden_change), ci[1] + max(0.0, hidden_change))
    else:
        ci = change.compute_interval()
        notes.append(AUTOCORRELATION_NOTE)
        # A run may have been stopped because it had just reached its best.
        if curve.oriented_values[-1] == max(curve.oriented_values):
            candidate_count = max(candidate_count, len(values) - 1)
        if candidate_count > 1:
            adjusted_ci = change.compute_interval(candidate_count)
            notes.append(
                f"If the end was picked for its score, the interval is {format_interval(adjusted_ci)}."
            )
        if is_loss_name(curve.series.name):
            margin, (low, high) = LOSS_MARGIN * abs(first + last) / 2, adjusted_ci or ci
            adjusted_ci = (low - margin, high + margin)
            notes.append(
                f"A loss is too smooth to show the error of sampling its items, so a verdict allows a "
                f"further {LOSS_MARGIN:.0%} of its level: {format_interval(adjusted_ci)}."
            )
    return Finding(
        value=last - first,
        ci=ci,
        adjusted_ci=adjusted_ci,
        basis="derived",
        notes=notes,
        axis=Axis(f"Change in the {curve.label}", reference=0),
        details={
            "subject": f"The {curve.label}",
            "better": "lower" if curve.lower_is_better else "higher",
            "series": curve.series.name,
            "n_points": len(values),
            "window": window,
            "first_step": curve.series.steps[0],
            "first": values[0],
            "last_step": curve.series.steps[-1],
            "last": values[-1],
            "start_mean": first,
            "end_mean": last,
        },
    )


def compute_best_point(curve: Curve) -> Finding:
    """Return the best value of `curve`, with its step and its selection bias."""
    index, values = curve.best_index, curve.series.values
    notes = [f"The best is {curve.describe_point(index)}."]
    if (bias := trend.estimate_selection_bias(curve.oriented_values, index, curve.window)) is None:
        notes.append("A best value includes some luck, but there are too few points to say how much.")
    elif bias:
        notes.append(
            f"Judging by the neighbouring points, about {format_number(bias)} of that is the luck of picking "
            f"the best of {len(values):,}, "
            f"so expect {format_number(values[index] - curve.sign * bias)} or a little worse."
        )
    else:
        notes.append("The neighbouring points show no sign that it is luck.")
    details = {"step": curve.series.steps[index], "selection_bias": bias}
    return Finding(value=values[index], basis="derived", notes=notes, details={**details})


def find_curve_collapse(curve: Curve) -> Finding | None:
    """Return the step by which `curve` had collapsed, or None if it did not collapse."""
    if not (collapse := trend.find_collapse(curve.oriented_values)):
        return None
    start, end = (curve.series.steps[index] for index in (collapse.start, collapse.end))
    before, after = curve.sign * collapse.before, curve.sign * collapse.after
    note = (
        f"The {curve.label} collapsed between steps {start:,} and {end:,}, from {format_number(before)} "
        f"to {format_number(after)}, and did not recover."
    )
    notes = [note] if curve.is_validation else [note, "A switch to harder prompts would look the same."]
    details = {"start_step": start, "before": before, "after": after}
    return Finding(value=end, basis="derived", notes=notes, details={**details})


def recommend_checkpoint(curve: Curve, checkpoints: Mapping[int, str]) -> Finding | None:
    """Return the step of the best of `checkpoints` by `curve`, or None if it has a value for none of them.

    `checkpoints` has directory names by step. A training curve is averaged over the window up to each step.
    """
    steps, scores = curve.series.steps, {}
    max_gap = max((b - a for a, b in pairwise(steps)), default=0)
    for step in checkpoints:
        index = bisect_left(steps, step + 1)
        if index and (
            steps[index - 1] == step if curve.is_validation else step - steps[index - 1] <= max_gap
        ):
            scores[step] = fmean(curve.oriented_values[max(0, index - curve.window) : index])
    if not scores:
        return None
    best_step = max(scores, key=lambda step: (scores[step], step))
    directory, score = checkpoints[best_step], curve.sign * scores[best_step]
    averaging = f", as a mean of the {curve.window:,} points up to it" if curve.window > 1 else ""
    notes = [
        f"Ship {directory}: of {format_count(len(scores), 'saved checkpoint')}, it has the best "
        f"{curve.label} ({format_number(score)}{averaging})."
    ]
    if (last_step := max(scores)) != best_step:
        notes.append(
            f"The last, {checkpoints[last_step]}, has {format_number(curve.sign * scores[last_step])}."
        )
    if unscored_count := len(checkpoints) - len(scores):
        notes.append(f"Left out: {format_count(unscored_count, 'checkpoint')} with no value at its step.")
    notes.append(
        "The pick flatters its score, so report it on fresh items."
        if curve.is_validation
        else TRAINING_CAUTION
    )
    return Finding(
        value=best_step,
        basis="derived",
        notes=notes,
        details={"directory": directory, "score": score, "is_validated": int(curve.is_validation)},
    )


def build_curve_plot(curves: Sequence[Curve]) -> Plot:
    """Return the plot of `curves` by step. Long curves are averaged over equal ranges of steps."""
    steps = sorted({step for curve in curves for step in curve.series.steps})
    width = 1 if len(steps) <= MAX_PLOT_POINTS else ceil((steps[-1] - steps[0]) / (MAX_PLOT_POINTS - 1))
    values_by_point: dict[tuple[int, int], list[float]] = defaultdict(list)
    for line_index, curve in enumerate(curves):
        for step, value in zip(curve.series.steps, curve.series.values, strict=True):
            range_end = min(steps[-1], step + (steps[0] - step) % width)
            values_by_point[range_end, line_index].append(value)
    points = [
        Point(f"{step:,}", fmean(values), line=curves[line_index].label)
        for (step, line_index), values in sorted(values_by_point.items())
    ]
    title = f"The {' and the '.join(curve.label for curve in curves)}, by step"
    axis = Axis(f"Mean over the {width:,} steps up to each point" if width > 1 else "As logged")
    return Plot(title, axis, points, series=True, x_label="Step", basis="derived" if width > 1 else "quoted")
