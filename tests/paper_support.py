"""Cards and plots for the tests of the paper export and of redaction."""

from support import REPOSITORY

from realgain.cards.schema import Card, MeasureResult
from realgain.finding import Axis, Plot, Point

STORED_CARD = REPOSITORY / "tests/stored/card-1.json"
AXIS = Axis("Change", reference=0)


def make_card(*measures, **fields):
    return Card.from_file(STORED_CARD).model_copy(
        update={"measures": list(measures), "scale": "cpu"} | fields
    )


def make_measure(title, basis="measured", **fields):
    fields = {"value": 0.25, "ci": (-0.125, 0.5), "axis": AXIS} | fields
    return MeasureResult(id=title, title=title, basis=basis, **fields)


def make_series_plot(names):
    points = [
        Point(label, n + m, (n, n + m + 1), line)
        for n, line in enumerate(names)
        for m, label in enumerate(names)
    ]
    return Plot(names[0], Axis(names[1], 1, (2, 3)), points, series=True)
