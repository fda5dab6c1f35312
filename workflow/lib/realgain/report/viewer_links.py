"""Links from a page's counts and plotted points to their items in the viewer."""

from collections.abc import Iterator
from urllib.parse import urlencode

from realgain.cards.schema import Card, MeasureResult
from realgain.finding import Plot
from realgain.viewer_data import ResponseTable, View, ViewerData

# By a point's label and value.
PointLinks = dict[tuple[str, float], str]
# The filter that shows a part of a fair baseline's waterfall.
PART_FILTERS = {"Due to answer extraction": "regraded", "Due to truncation": "truncated"}


def build_link(**parameters: str) -> str:
    """Return the URL fragment that opens the viewer with `parameters`, which docs/viewer.md lists."""
    return f"#items?{urlencode(parameters)}"


def find_view(data: ViewerData | None, view_id: str) -> View | None:
    """Return the view `view_id` of `data`, or None. A card's views have the ids of its measures."""
    return next((view for _, view in _iterate_views(data) if view["id"] == view_id), None)


def link_plot_points(data: ViewerData | None, view_id: str, plot: Plot) -> PointLinks:
    """Return the links of those points of `plot` that are a version or a task of the view `view_id`."""
    links = {}
    for table in (table for table, view in _iterate_views(data) if view["id"] == view_id):
        tasks = set(table["tasks"]) - {""}
        for point in plot.points:
            if point.label in table["versions"]:
                links[point.label, point.value] = build_link(view=view_id, step=point.label)
            elif (task := point.label.rpartition(" (Holm p = ")[0]) in tasks:
                links[point.label, point.value] = build_link(view=view_id, task=task)
    return links


def link_card_points(card: Card) -> PointLinks:
    """Return the links of the points in all plots of `card` whose items its viewer has."""
    measures = {measure.id: measure for measure in card.measures}
    viewed = [measures[view["id"]] for _, view in _iterate_views(card.viewer) if view["id"] in measures]
    links = link_plot_points(card.viewer, viewed[0].id, card.plot) if viewed and card.plot else {}
    for measure in card.measures:
        if measure in viewed and measure.value is not None:
            links[measure.title, measure.value] = build_link(view=measure.id)
        # A plot by step has no view of its own, but shares its rows with a gain.
        candidates = [other for other in viewed if other.tables == measure.tables]
        if measure.plot and measure.plot.waterfall:
            links |= _link_waterfall(measure.plot, measure, candidates)
        elif measure.plot and (measure in viewed or (candidates and measure.plot.series)):
            view_id = (measure if measure in viewed else candidates[0]).id
            links |= link_plot_points(card.viewer, view_id, measure.plot)
    return links


def _link_waterfall(plot: Plot, measure: MeasureResult, candidates: list[MeasureResult]) -> PointLinks:
    total, *parts, remainder = plot.points
    links = {(remainder.label, remainder.value): build_link(view=measure.id)} if measure in candidates else {}
    if reported := next(
        (other for other in candidates if (other.value, other.ci) == (total.value, total.ci)), None
    ):
        links[total.label, total.value] = build_link(view=reported.id)
        for part in (part for part in parts if part.label in PART_FILTERS):
            links[part.label, part.value] = build_link(view=reported.id, filter=PART_FILTERS[part.label])
    return links


def _iterate_views(data: ViewerData | None) -> Iterator[tuple[ResponseTable, View]]:
    return ((table, view) for table in (data["tables"] if data else ()) for view in table["views"])
