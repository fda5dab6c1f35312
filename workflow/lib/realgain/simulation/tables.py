"""Simulated loops and the diagnostics' error rates as tables, for an entry's steps."""

from collections.abc import Container

import pandas as pd

from realgain.diagnostics.thresholds import Thresholds
from realgain.simulation.calibration import DEFECT_CASES, LARGE_SHAPE, SOUND_CASES, count_diagnostic_failures
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop


def simulate_named_loop(name: str, item_count: int, version_count: int, seed: int) -> pd.DataFrame:
    """Return the scores of `version_count` versions of the loop `name` on `item_count` items, from `seed`."""
    return simulate_loop(SIMULATED_LOOPS[name], item_count, seed, rounds=version_count)


def tabulate_diagnostic_failures(
    thresholds: Thresholds,
    item_count: int,
    trial_count: int,
    seed: int,
    excluded_loops: Container[str] = (),
    diagnostics: Container[str] | None = None,
) -> pd.DataFrame:
    """Return one row for each calibration case of `diagnostics`, or of all, outside `excluded_loops`.

    `failed` counts the `trial_count` simulations, of `item_count` items each and seeded by `seed`, that the
    diagnostic fails at `thresholds`. `defective` says whether the loop has the defect that it tests for.
    """
    return pd.DataFrame(
        {
            "case": f"{diagnostic} on '{loop}'",
            "defective": (loop, diagnostic) in DEFECT_CASES,
            "failed": count_diagnostic_failures(
                (loop, diagnostic), item_count, LARGE_SHAPE, trial_count, seed, thresholds
            ),
            "trials": trial_count,
        }
        for loop, diagnostic in DEFECT_CASES + SOUND_CASES
        if loop not in excluded_loops and (diagnostics is None or diagnostic in diagnostics)
    )
