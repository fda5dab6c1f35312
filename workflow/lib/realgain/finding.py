"""The result of a measure or a diagnostic, and the types of its plot."""

from dataclasses import dataclass, field
from typing import Literal

Basis = Literal["measured", "derived", "quoted", "simulated", "rehearsal"]
Status = Literal["holds", "fails", "inconclusive", "todo", "blocked", "not_required"]
Diagnostic = Literal["D1", "D2", "D3", "D4", "D5", "D6", "D7"]
Interval = tuple[float, float]

# The significance level of every test, and the miss rate of every confidence interval.
ALPHA = 0.05
CONFIDENCE_LEVEL = 1 - ALPHA
MAX_PLOT_POINTS = 60
# Fewer items than this can show no gain, even if all improve, and so rule none out either.
MIN_DECISIVE_ITEMS = 6


def get_alpha(confidence_level: float) -> float:
    """Return the two-sided error rate of an interval at `confidence_level`, free of rounding error."""
    return round(1 - confidence_level, 12)


@dataclass(frozen=True)
class Axis:
    """The scale of a value. Findings on the same axis share a plot, with a line at `reference`."""

    label: str
    reference: float | None = None
    band: Interval | None = None
    # The limits that decide a status, each after its description: ("fails below", 0.7).
    thresholds: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Point:
    """One labelled value of a Plot, with its confidence interval."""

    label: str
    value: float
    ci: Interval | None = None
    # In a series, points of one line are joined, and points of one label share an x position.
    line: str = ""
    # Only where the points of one plot differ in their basis.
    basis: Basis | None = None


@dataclass(frozen=True)
class Plot:
    """The `points` that a card draws on one `axis`."""

    title: str
    axis: Axis
    points: list[Point]
    # Whether the points are ordered, as rounds are, and so are drawn from left to right.
    series: bool = False
    # Whether each line of a series has a confidence band, in place of an interval at each point.
    bands: bool = False
    # Whether the first point is a total, the last is its remainder, and those between are its other parts.
    waterfall: bool = False
    # What the labels of a series count, such as "Round".
    x_label: str = ""
    # The default is the basis of the finding that has the plot.
    basis: Basis | None = None


@dataclass(frozen=True)
class Picture:
    """An image embedded in a card."""

    # Pictures of one group are shown together.
    group: str
    caption: str
    webp_base64: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One number, with its 95% interval and the notes that a reader needs to interpret it.

    `value` is None where the data cannot give one, and `notes` then says why. A finding that
    settles a diagnostic names it and gives its `status`. With no diagnostic, the status `fails` means
    that a construction or program failed verification. `details` holds machine-readable values.
    """

    value: int | float | None
    ci: Interval | None = None
    p_value: float | None = None
    # `ci`, widened for missing answers and for the choice of the end. A claim is judged on it.
    adjusted_ci: Interval | None = None
    basis: Basis = "measured"
    diagnostic: Diagnostic | None = None
    status: Status | None = None
    notes: list[str] = field(default_factory=list)
    # What undermines the value. A card shows these at its top if a claim rests on the finding.
    warnings: list[str] = field(default_factory=list)
    # By topic, what a reader must know beside the value. A card's headline has these.
    caveats: dict[str, str] = field(default_factory=dict)
    details: dict[str, int | float | str | None] = field(default_factory=dict)
    # Cases for a person to read.
    examples: list[str] = field(default_factory=list)
    # Parts of responses that the other fields quote. The site withholds them where it withholds examples.
    quotations: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    axis: Axis | None = None
    plot: Plot | None = None
    # For a value that is exact to more decimals than are usually shown.
    decimals: int | None = None

    @property
    def fails_verification(self) -> bool:
        """Whether the construction or program that was measured is invalid."""
        return self.status == "fails" and self.diagnostic is None
