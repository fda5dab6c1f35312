"""The scalars that a trainer logged by step, whatever their file format."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import nan
from typing import Any

from realgain.errors import Refusal
from realgain.readers.trainers import curve_names
from realgain.utils.formatting import format_count, format_list

# A step, and the values logged at it by name.
Row = tuple[int, dict[str, Any]]
MAX_STEP = 10**15
MAX_RESTART_COUNT = 200
# A larger value counts as infinite, since its square would overflow.
MAX_MAGNITUDE = 1e100
PARTIAL_FILE_WARNING = (
    "{name} stops in the middle of a record, so the run is still being written or was cut off. "
    "Only the finished steps count."
)


@dataclass(frozen=True)
class Series:
    """The finite `values` of one scalar, in order of `steps`."""

    name: str
    steps: list[int]
    values: list[float]
    # The steps at which it is null, NaN or infinite.
    missing_steps: list[int] = field(default_factory=list)

    def select_steps(self, start: int, end: int) -> Series:
        """Return the part from the step `start` to the step `end`, both included."""
        indices = [index for index, step in enumerate(self.steps) if start <= step <= end]
        return Series(
            self.name,
            [self.steps[index] for index in indices],
            [self.values[index] for index in indices],
            [step for step in self.missing_steps if start <= step <= end],
        )


@dataclass(frozen=True)
class CurveLog:
    """The `rows` of one run, in the order in which they were logged."""

    # The location, for messages.
    name: str
    format_name: str
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # The name of the run, where the file gives one.
    run_name: str | None = None
    # False where the steps count something other than the updates that checkpoints are named after.
    has_training_steps: bool = True

    @cached_property
    def series_names(self) -> list[str]:
        names: dict[str, Any] = {}
        for _, values in self.rows:
            names |= values
        return list(names)

    @cached_property
    def training_names(self) -> list[str]:
        return curve_names.match_series_names(self.series_names, curve_names.TRAINING_PATTERNS)

    @cached_property
    def validation_names(self) -> list[str]:
        return curve_names.match_series_names(self.series_names, curve_names.VALIDATION_PATTERNS)

    def get_series(self, name: str) -> Series:
        """Return the series `name`. Of several values at one step, it has the last."""
        value_by_step: dict[int, float] = {}
        is_validation, previous_step = curve_names.is_validation_name(name), None
        for step, values in self.rows:
            # An evaluation after training repeats the last step, but may be of the best checkpoint.
            if name in values and not (is_validation and step and step == previous_step):
                value_by_step[step], previous_step = _parse_value(values[name]), step
        finite = {step: value for step, value in sorted(value_by_step.items()) if abs(value) < MAX_MAGNITUDE}
        return Series(name, list(finite), list(finite.values()), sorted(value_by_step.keys() - finite.keys()))

    def drop_abandoned_rows(self) -> CurveLog:
        """Return this log without the rows that a restart replaced, and with a warning if there was one."""
        rows: list[Row] = []
        warnings, last_step = [], -1
        name = next(iter(self.training_names or self.validation_names or self.series_names), None)
        for step, values in self.rows:
            if name in values:
                if step < last_step:
                    # A row of this step that directly precedes belongs to the new attempt.
                    current_rows = [row for row in rows[-1:] if row[0] == step]
                    rows = [row for row in rows if row[0] < step] + current_rows
                    warnings.append(f"from step {last_step:,} back to {step:,}")
                    if len(warnings) > MAX_RESTART_COUNT:
                        raise Refusal(f"{self.name}: the steps of '{name}' are out of order; sort them")
                last_step = step
            rows.append((step, values))
        if not warnings:
            return self
        warning = (
            f"The run restarted {format_count(len(warnings), 'time')} ({format_list(warnings, 3)}). "
            "Only the last attempt at each step counts."
        )
        return replace(self, rows=rows, warnings=[*self.warnings, warning])


def validate_step(step: object, location: str) -> int:
    """Return `step` as an integer, or raise a Refusal that names its `location`."""
    if isinstance(step, int | float) and 0 <= step < MAX_STEP and step == int(step):
        return int(step)
    raise Refusal(f"{location}: the step must be a whole number of at least 0, got {step!r}")


def _parse_value(value: Any) -> float:
    try:
        return float(value)
    except TypeError, ValueError, OverflowError:
        return nan
