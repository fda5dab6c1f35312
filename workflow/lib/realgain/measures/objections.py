"""Helpers for the measures of docs/objections.md, which report whether they detect a fault."""

from dataclasses import replace

import pandas as pd

from realgain.errors import Refusal
from realgain.finding import ALPHA, Finding
from realgain.stats.estimate import Estimate

NOTE_PREFIXES = {True: "Caught", False: "Not caught", None: "Cannot tell"}


def add_objection_result(finding: Finding, is_caught: bool | None, explanation: str) -> Finding:
    """Return `finding` with `is_caught` (None if undecided) in `details`, and `explanation` as first note."""
    return replace(
        finding,
        notes=[f"{NOTE_PREFIXES[is_caught]}: {explanation}", *finding.notes],
        details={"caught": None if is_caught is None else int(is_caught), **finding.details},
    )


def is_significant(estimate: Estimate) -> bool:
    """Return whether `estimate` differs from zero at its confidence level."""
    return estimate.p_value < ALPHA


def validate_step_output(
    table: pd.DataFrame, parameter: str, transform: str, columns: tuple[str, ...]
) -> None:
    """Raise a Refusal that names `parameter` unless `table` has the `columns` that `transform` writes."""
    if missing_columns := [column for column in columns if column not in table]:
        raise Refusal(
            f"`{parameter}` must be the output of the step function `{transform}`, "
            f"but has no '{missing_columns[0]}' column"
        )
