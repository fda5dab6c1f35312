"""Build plots and lay them out in percent of their width, so that they fit any page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, floor, log10
from typing import TYPE_CHECKING, Any

from realgain.finding import Axis, Interval, Plot, Point
from realgain.utils.formatting import format_p_value

if TYPE_CHECKING:
    from realgain.cards.schema import Card, MeasureResult, SummaryPlot

# The style sheet has this many pairs of a colour and a dash pattern.
LINE_STYLE_COUNT = 6


@dataclass(frozen=True)
class Mark:
    """Where `point` is drawn on its axis. In a waterfall it is a bar from `origin` to `position`."""

    point: Point
    position: float
    ci: Interval | None
    origin: float | None = None


def compute_marks(plot: Plot) -> list[Mark]:
    """Return a mark for each point of `plot`. In a waterfall, each part starts at the previous mark."""
    if not plot.waterfall:
        return [Mark(point, point.value, point.ci) for point in plot.points]
    total, *parts, remainder = plot.points
    marks = [Mark(total, total.value, total.ci, 0)]
    for part in parts:
        origin = marks[-1].position
        ci = part.ci and (origin - part.ci[1], origin - part.ci[0])
        marks.append(Mark(part, origin - part.value, ci, origin))
    return [*marks, Mark(remainder, remainder.value, remainder.ci, 0)]


@dataclass(frozen=True)
class AxisScale:
    """A linear scale from the first of `ticks` to the last."""

    ticks: list[float]

    @classmethod
    def from_plot(cls, plot: Plot) -> AxisScale:
        """Return a scale of a few round ticks that spans every value, interval and reference in `plot`."""
        values = [value for mark in compute_marks(plot) for value in (mark.position, *(mark.ci or ()))]
        values += [value for value in (plot.axis.reference, *(plot.axis.band or ())) if value is not None]
        return cls.from_values([*values, *group_thresholds(plot.axis)])

    @classmethod
    def from_summary_plot(cls, plot: SummaryPlot) -> AxisScale:
        """Return a scale that spans the bars and intervals of `plot`."""
        values = [value for row in plot.rows for value in (row.value, *(row.ci or ()))]
        return cls.from_values([*values, plot.axis.reference or 0])

    @classmethod
    def from_values(cls, values: Sequence[float]) -> AxisScale:
        """Return a scale of a few round ticks that spans `values`."""
        low, high = min(values), max(values)
        min_step = (high - low or abs(high) or 1) / 4
        step = next(
            size
            for multiplier in (1, 2, 5, 10)
            if (size := multiplier * 10.0 ** floor(log10(min_step))) >= min_step
        )
        first_index = floor(low / step)
        return cls(
            [index * step for index in range(first_index, max(ceil(high / step), first_index + 1) + 1)]
        )

    def to_percent(self, value: float) -> float:
        """Return the position of `value`, in percent of the axis."""
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


def build_measure_plots(measures: list[MeasureResult]) -> list[Plot]:
    """Return one plot for each axis on which `measures` have intervals, followed by their own plots."""
    points_by_axis: dict[Axis, list[Point]] = defaultdict(list)
    for measure in measures:
        if measure.axis and measure.ci and measure.value is not None:
            points_by_axis[measure.axis].append(
                Point(measure.title, measure.value, measure.ci, basis=measure.basis)
            )
    # A card long enough for headings has no room for a plot of one point.
    min_point_count = 2 if any(measure.heading for measure in measures) else 1
    return [
        _build_axis_plot(axis, points)
        for axis, points in points_by_axis.items()
        if len(points) >= min_point_count
    ] + [_label_plot(measure.plot, measure) for measure in measures if measure.plot and measure.plot.points]


def _build_axis_plot(axis: Axis, points: list[Point]) -> Plot:
    if len({point.basis for point in points}) > 1:
        return Plot("", axis, points)
    return Plot("", axis, [replace(point, basis=None) for point in points], basis=points[0].basis)


def _label_plot(plot: Plot, measure: MeasureResult) -> Plot:
    basis = measure.basis if measure.basis == "rehearsal" else plot.basis or measure.basis
    return replace(plot, title=f"{measure.title}, {plot.title}", basis=basis)


def select_opening_plot(card: Card) -> Plot | None:
    """Return the plot that `card` shows below its verdict: its own, or else its only waterfall."""
    waterfalls = [plot for plot in build_measure_plots(card.measures) if plot.waterfall]
    return card.plot or (waterfalls[0] if len(waterfalls) == 1 else None)


def assign_line_styles(card: Card) -> dict[str, int]:
    """Return a style index for each line name in the plots of `card`, so that a line keeps its colour.

    Two lines of one plot get the same style only if all LINE_STYLE_COUNT are taken.
    """
    card_plots = filter(None, [card.plot, *(measure.plot for measure in card.measures)])
    names_by_plot = [list(group_points_by_line(plot)) for plot in card_plots if plot.series]
    styles: dict[str, int] = {}
    for name in dict.fromkeys(name for names in names_by_plot for name in names if name):
        conflicts = Counter(styles.get(other) for names in names_by_plot if name in names for other in names)
        uses = Counter(styles.values())
        styles[name] = min(range(LINE_STYLE_COUNT), key=lambda index: (conflicts[index], uses[index]))
    return styles


def group_thresholds(axis: Axis) -> dict[float, str]:
    """Return the description of each distinct threshold of `axis`, by its value."""
    return {
        value: " and ".join(text for text, other in axis.thresholds if other == value) + f" {value:g}"
        for _, value in axis.thresholds
    }


def group_points_by_line(plot: Plot) -> dict[str, list[Point]]:
    """Return the points of `plot` by line name, in order of appearance."""
    names = dict.fromkeys(point.line for point in plot.points)
    return {name: [point for point in plot.points if point.line == name] for name in names}


def compute_label_positions(plot: Plot) -> dict[str, float]:
    """Return the horizontal position, in percent, of each label in the series `plot`."""
    labels = dict.fromkeys(point.label for point in plot.points)
    return {label: round(100 * (index + 0.5) / len(labels), 2) for index, label in enumerate(labels)}


def format_tick_label(label: str, plot: Plot) -> str:
    """Return `label` without a first word that the x axis of `plot` already gives: "6-9" for "steps 6-9"."""
    first_word, _, remainder = label.partition(" ")
    return remainder if remainder and first_word.removesuffix("s") == plot.x_label.lower() else label


def compute_band_outline(points: list[Point], label_positions: dict[str, float]) -> list[tuple[float, float]]:
    """Return the polygon around the intervals of `points`, as pairs of a label's position and a value."""
    limits = [(label_positions[point.label], point.ci) for point in points if point.ci]
    return [(x, ci[0]) for x, ci in limits] + [(x, ci[1]) for x, ci in reversed(limits)]


def build_ranking_plots(result: dict[str, Any]) -> list[Plot]:
    """Return the plots of a ranking `result`: the rank intervals, and each adjacent pair's win rate."""
    ranks = [
        Point(f"{row['agent']} ({result['aggregates'][row['agent']]:.4g})", row["rank"], tuple(row["ci"]))
        for row in result["ranks"]
    ]
    pairs = [
        Point(
            f"{pair['above']} above {pair['below']} ({format_p_value(pair['p_sign_flip'])})",
            pair["p_bootstrap"],
        )
        for pair in result["pairs"]
    ]
    return [
        Plot(
            f"Each agent's rank by its {result['aggregate']}",
            Axis("Rank, with its 95% interval"),
            ranks,
            basis="measured",
        ),
        Plot(
            "Neighbours",
            Axis("Proportion of resamples in which the order holds; the band is MIXED", band=(0.8, 0.95)),
            pairs,
            basis="measured",
        ),
    ]
