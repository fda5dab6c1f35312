from realgain.finding import Axis, Plot, Point
from realgain.report.plots import AxisScale, compute_band_outline, compute_marks, format_tick_label


def test_a_waterfall_descends_from_the_total_to_the_remainder():
    points = [Point("total", 5), Point("a", 7, (6, 9)), Point("b", -3), Point("remainder", 1, (0, 2))]
    plot = Plot("", Axis("", reference=0), points, waterfall=True)
    assert [(mark.origin, mark.position, mark.ci) for mark in compute_marks(plot)] == [
        (0, 5, None),
        (5, -2, (-4, -1)),
        (-2, 1, None),
        (0, 1, (0, 2)),
    ]
    assert AxisScale.from_plot(plot).ticks == [-5, 0, 5]


def test_a_band_runs_along_the_lower_limits_and_back_along_the_upper():
    points = [Point("1", 2, (1, 3)), Point("2", 5, (4, 6))]
    assert compute_band_outline(points, {"1": 25, "2": 75}) == [(25, 1), (75, 4), (75, 6), (25, 3)]


def test_a_tick_label_does_not_repeat_its_axis():
    plot = Plot("", Axis(""), [], series=True, x_label="Step")
    labels = ["steps 6-9", "step 3", "step", "round 2"]
    assert [format_tick_label(label, plot) for label in labels] == ["6-9", "3", "step", "round 2"]
