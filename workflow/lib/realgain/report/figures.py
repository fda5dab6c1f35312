"""Render a card's plots as PDF figures: one column wide, greyscale and byte-reproducible."""

import io
import re
import textwrap
from dataclasses import replace
from functools import cache
from itertools import count, cycle
from math import ceil

import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from realgain.cards.schema import Card, MeasureResult, SummaryPlot, SummaryRow
from realgain.finding import Plot, Point
from realgain.report import formatting, plots, summary
from realgain.report.latex import GENERATED_MARKER, describe_confidence_level

# The width is one column of a two-column paper.
FIGURE_WIDTH_INCHES, LINE_HEIGHT_INCHES = 3.25, 0.115
FONT = "DejaVu Sans"
STYLE = {
    "font.family": FONT,
    "font.size": 7,
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "lines.linewidth": 1,
    "lines.markersize": 3.5,
}
# Their lengths are coprime, which gives 28 distinct line styles.
MARKERS, DASHES = "os^Dv<>", ("-", "--", ":", "-.")
REHEARSAL_NOTICE = "REHEARSAL on stand-in models: no evidence about the system"


def collect_figures(card: Card) -> dict[str, tuple[str, Plot]]:
    """Return the (caption, plot) pairs of `card` by file name. Unmeasured values are marked in the plots."""
    figures: dict[str, tuple[str, Plot]] = {}
    if card.summary_plot:
        figures["figure-summary.pdf"] = _build_summary_figure(card, card.summary_plot)
    if card.plot:
        basis = f" ({card.plot.basis})" if card.plot.basis else ""
        figures["figure-overview.pdf"] = (
            f"{card.plot.title}{basis}. " + _describe_thresholds(card.plot),
            card.plot,
        )
    for heading, measures in summary.group_measures_by_heading(card):
        marked = [replace(measure, title=_add_basis_to_label(measure.title, measure)) for measure in measures]
        marked_plots = plots.build_measure_plots(marked)
        for unmarked_plot, plot in zip(plots.build_measure_plots(measures), marked_plots, strict=True):
            # The unmarked title keeps the file name stable when a figure is added or the basis changes.
            description = (
                f"figure {(heading or '')[:30]} {(unmarked_plot.title or unmarked_plot.axis.label)[:50]}"
            )
            stem = "-".join(re.findall(r"[a-z0-9]+", description.lower()))
            names = (f"{stem}-{number}.pdf" if number > 1 else f"{stem}.pdf" for number in count(1))
            caption = "".join(f"{text}. " for text in (heading, plot.title or plot.axis.label) if text)
            caption += _describe_thresholds(plot)
            if any(point.ci for point in plot.points):
                caption += describe_confidence_level(card)
            figures[next(name for name in names if name not in figures)] = caption, plot
    return figures


def render_pdf(plot: Plot, *, rehearsal: bool) -> bytes:
    """Return `plot` as a PDF, with REHEARSAL_NOTICE in its title if `rehearsal`."""
    # Applied over the defaults, so that the user's own matplotlibrc changes nothing.
    with matplotlib.style.context(["default", STYLE]):
        figure = Figure(layout="constrained")
        axes = figure.subplots()
        height = (_draw_series_plot if plot.series else _draw_interval_plot)(figure, axes, plot)
        titles = [REHEARSAL_NOTICE] if rehearsal else []
        if plot.title:
            titles.append(_wrap_label(plot.title, 56))
        if title := "\n".join(titles):
            figure.suptitle(title, fontsize=7)
        figure.set_size_inches(FIGURE_WIDTH_INCHES, height + LINE_HEIGHT_INCHES * len(title.splitlines()))
        figure.savefig(
            file := io.BytesIO(), format="pdf", metadata={"Creator": GENERATED_MARKER, "CreationDate": None}
        )
    return file.getvalue()


def _describe_thresholds(plot: Plot) -> str:
    return "".join(f"Dotted line: {text}. " for text in plots.group_thresholds(plot.axis).values())


def _build_summary_figure(card: Card, plot: SummaryPlot) -> tuple[str, Plot]:
    points = [Point(_add_basis_to_label(row.label, row), row.value, row.ci) for row in plot.rows]
    caption = f"{plot.title}. "
    if any(point.ci for point in points):
        caption += describe_confidence_level(card)
    return caption, Plot(plot.title, plot.axis, points)


def _add_basis_to_label(label: str, result: MeasureResult | SummaryRow) -> str:
    qualifiers: list[str] = [result.basis] if result.basis and result.basis != "measured" else []
    if result.second_hand:
        qualifiers.append("second-hand")
    return f"{label} ({', '.join(qualifiers)})" if qualifiers else label


def _draw_interval_plot(figure: Figure, axes: Axes, plot: Plot) -> float:
    """Draw one row per point, as tall as its label, and return the height needed in inches."""
    labels = [_wrap_label(formatting.format_point_label(point), 30) for point in plot.points]
    row_heights = np.array([label.count("\n") + 1.5 for label in labels])
    positions = row_heights.cumsum() - row_heights / 2
    marks = plots.compute_marks(plot)
    for position, mark in zip(positions, marks, strict=True):
        if mark.origin is not None:
            axes.barh(position, mark.position - mark.origin, left=mark.origin, height=1.1, color="0.75")
        if mark.ci:
            axes.plot(mark.ci, [position, position], color="black")
    axes.plot([mark.position for mark in marks], positions, "o", color="black", clip_on=False)
    axes.set_yticks(positions, labels)
    axes.set_ylim(row_heights.sum(), 0)
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=3)
    axes.grid(axis="x")
    if plot.axis.band:
        axes.axvspan(*plot.axis.band, color="0.85", linewidth=0, zorder=0)
    if plot.axis.reference is not None:
        axes.axvline(plot.axis.reference, color="0.4", linewidth=0.7, linestyle="--")
    for threshold in plots.group_thresholds(plot.axis):
        axes.axvline(threshold, color="0.4", linewidth=0.7, linestyle=":")
    axis_label = _wrap_label(plot.axis.label, 56)
    figure.supxlabel(axis_label, fontsize=7, x=0.98, ha="right", multialignment="right")
    return float(0.35 + LINE_HEIGHT_INCHES * (row_heights.sum() + len(axis_label.splitlines())))


def _draw_series_plot(figure: Figure, axes: Axes, plot: Plot) -> float:
    """Draw the points from left to right, the lines slightly offset, and return the height in inches."""
    label_positions, points_by_line = plots.compute_label_positions(plot), plots.group_points_by_line(plot)
    line_offset = 0 if plot.bands else 100 / len(label_positions) * min(0.08, 0.5 / len(points_by_line))
    handles = []
    for index, (name, marker, dash) in enumerate(zip(points_by_line, cycle(MARKERS), cycle(DASHES))):
        points = sorted(points_by_line[name], key=lambda point: label_positions[point.label])
        positions = [
            label_positions[point.label] + line_offset * (index - (len(points_by_line) - 1) / 2)
            for point in points
        ]
        colour = "0.45" if index % 2 else "black"
        if plot.bands and (outline := plots.compute_band_outline(points, label_positions)):
            axes.fill(*zip(*outline, strict=True), color=colour, alpha=0.15, linewidth=0)
        for position, point in zip(positions, points, strict=True):
            if point.ci and not plot.bands:
                axes.plot([position, position], point.ci, color=colour, linewidth=0.7)
        values = [point.value for point in points]
        handles += axes.plot(positions, values, marker=marker, linestyle=dash if name else "", color=colour)

    tick_labels = list(label_positions)[:: ceil(len(label_positions) / 8)]
    texts = (plots.format_tick_label(label, plot) for label in tick_labels)
    labels = [_wrap_label(text, max(20, len(text) // 2)) for text in texts]
    max_label_length = max(len(line) for label in labels for line in label.split("\n"))
    rotate_labels = (max_label_length + 1) * len(tick_labels) > 42
    axes.set_xticks(
        [label_positions[label] for label in tick_labels], labels, rotation=90 if rotate_labels else 0
    )
    axes.set_xlim(0, 100)
    axes.set_ylabel(_wrap_label(plot.axis.label, 30))
    axes.grid(axis="y")
    if plot.axis.band:
        axes.axhspan(*plot.axis.band, color="0.85", linewidth=0, zorder=0)
    if plot.axis.reference is not None:
        axes.axhline(plot.axis.reference, color="0.4", linewidth=0.7, linestyle="--")
    for threshold in plots.group_thresholds(plot.axis):
        axes.axhline(threshold, color="0.4", linewidth=0.7, linestyle=":")
    axes.set_xlabel(_wrap_label(plot.x_label, 40))
    height = 2 + 0.06 * max_label_length if rotate_labels else 2
    if any(points_by_line):
        names = [_wrap_label(name, 46) for name in points_by_line]
        column_count = 2 if max(map(len, names)) <= 20 else 1
        # Labels are set afterwards, since some matplotlib versions omit one that begins with an underscore.
        legend = figure.legend(
            handles,
            ["-"] * len(names),
            loc="outside lower center",
            ncols=column_count,
            frameon=False,
            handlelength=3,
        )
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(name)
        height += 0.1 + LINE_HEIGHT_INCHES * sum(name.count("\n") + 1.4 for name in names) / column_count
    return height


def _wrap_label(text: str, width: int) -> str:
    """Wrap `text` to `width`, writing the code point of any character that the font lacks."""
    characters = (
        character if ord(character) in _load_supported_code_points() else f"[U+{ord(character):04X}]"
        for character in " ".join(text.split())
    )
    return textwrap.fill("".join(characters), width)


@cache
def _load_supported_code_points() -> set[int]:
    return set(font_manager.get_font(font_manager.findfont(FONT)).get_charmap())
