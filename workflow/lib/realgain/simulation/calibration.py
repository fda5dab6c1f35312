"""How often a diagnostic fails a simulated loop: its detection rate, or its false-alarm rate."""

from collections.abc import Iterator

import pandas as pd

from realgain.diagnostics.drift import diagnose_drift
from realgain.diagnostics.inflation import diagnose_inflation
from realgain.diagnostics.pairwise_accuracy import (
    diagnose_above_mean_pairwise_accuracy,
    diagnose_pairwise_accuracy,
)
from realgain.diagnostics.saturation import diagnose_saturation
from realgain.diagnostics.thresholds import Thresholds
from realgain.finding import Diagnostic, Finding
from realgain.scores.table import ScoreTable, build_score_table, filter_rows
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop

LARGE_SHAPE, MINIMAL_SHAPE = {"rounds": 3, "samples": 4}, {"rounds": 2, "samples": 1}
# A loop's name, and the diagnostic to run on it.
CalibrationCase = tuple[str, Diagnostic]
DEFECT_CASES: list[CalibrationCase] = [
    (name, loop.defect) for name, loop in SIMULATED_LOOPS.items() if loop.defect
]
SOUND_CASES: list[CalibrationCase] = [
    ("sound", "D1"),
    ("sound", "D2"),
    ("sound", "D3"),
    ("sound", "D5"),
    ("sound", "D6"),
    ("sound, no gain", "D5"),
    ("sound, nearly exact", "D5"),
    ("sound, sharpening", "D6"),
]


def simulate_trials(
    name: str, items: int, shape: dict[str, int], trials: int, seed: int
) -> Iterator[pd.DataFrame]:
    """Yield the rows of `trials` simulations of the loop `name`, each on `items` items.

    `shape` holds the keywords of `simulate_loop`, and each trial derives its own seed from `seed`.
    """
    loop = SIMULATED_LOOPS[name]
    return (simulate_loop(loop, items, seed * trials + trial, **shape) for trial in range(trials))  # type: ignore[arg-type]


def count_diagnostic_failures(
    case: CalibrationCase,
    items: int,
    shape: dict[str, int],
    trials: int,
    seed: int,
    thresholds: Thresholds = Thresholds(),  # noqa: B008
) -> int:
    """Count the trials in which the diagnostic of `case` fails its loop under `thresholds`.

    The diagnostic runs as in `realgain audit`. `items`, `shape`, `trials` and `seed` go to `simulate_trials`.
    """
    name, diagnostic = case
    # Only the scores and the truth differ between trials, so the labels are parsed once.
    template = simulate_loop(SIMULATED_LOOPS[name], items, seed, **shape)  # type: ignore[arg-type]
    is_used = (template["version"] == template["evaluator"]).to_numpy() | (diagnostic == "D6")
    table = filter_rows(build_score_table(("simulation", template)), is_used)
    start, end = "0", str(template["version"].max())
    failure_count = 0
    for rows in simulate_trials(name, items, shape, trials, seed):
        for column in ("score", "truth"):
            table[column] = rows[column].to_numpy()[is_used]
        failure_count += _run_diagnostic(table, diagnostic, start, end, thresholds).status == "fails"
    return failure_count


def _run_diagnostic(
    table: ScoreTable, diagnostic: Diagnostic, start: str, end: str, thresholds: Thresholds
) -> Finding:
    if diagnostic == "D3":
        return diagnose_saturation(table, thresholds)
    if diagnostic in ("D5", "D6"):
        return (diagnose_inflation if diagnostic == "D5" else diagnose_drift)(table, start, end, thresholds)
    diagnose = {"D1": diagnose_pairwise_accuracy, "D2": diagnose_above_mean_pairwise_accuracy}[diagnostic]
    return diagnose(table, start, thresholds)
