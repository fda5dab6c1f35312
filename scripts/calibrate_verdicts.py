"""Print the tables of docs/calibration.md on the verdict's error rates.

python scripts/calibrate_verdicts.py cases|loops [--trials N] [--seed N]
"""

from unittest.mock import patch

import numpy as np
from calibrate import compute_grid, main, print_table

import realgain
from realgain.simulation.calibration import LARGE_SHAPE, MINIMAL_SHAPE
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop
from realgain.simulation.verdict_cases import ACCUSATIONS, VERDICT_CASES

LOOP_ITEM_COUNT = 500
# The loops that are tuned to resemble published ones test no diagnostic.
LOOP_NAMES = [name for name in SIMULATED_LOOPS if name not in ("capped", "self-judging", "hybrid")]
SHAPES = {"lean": MINIMAL_SHAPE, "rich": LARGE_SHAPE}
COLUMNS = ["Any `holds`", "An accusation", "Defect caught"]


def tabulate_audits(trials, diagnostic):
    """Return the rates in COLUMNS for `trials` of a table and its options, as text."""
    # These measures enter no verdict, and would be most of the time.
    with patch("realgain.api.sections.scores.add_selection_measures"):
        cards = (realgain.audit(rows, **options) for rows, options in trials)
        outcomes = [
            (
                card.verdict.startswith("holds"),
                card.verdict in ACCUSATIONS,
                bool(diagnostic) and card.diagnostics[diagnostic].status == "fails",
            )
            for card in cards
        ]
    holds, accused, caught = (f"{rate:.1%}" for rate in np.mean(outcomes, axis=0))
    return [holds, accused, f"{caught} ({diagnostic})" if diagnostic else ""]


def compute_case_row(name, trials, seed):
    """Return the rates of the case `name`."""
    case = VERDICT_CASES[name]
    return tabulate_audits((case.draw(seed * trials + trial) for trial in range(trials)), case.diagnostic)


def compute_loop_row(name, shape, trials, seed):
    """Return the rates of the loop `name`, with the rounds and samples of `shape`."""
    loop = SIMULATED_LOOPS[name]
    tables = (
        simulate_loop(loop, LOOP_ITEM_COUNT, seed * trials + trial, **SHAPES[shape])
        for trial in range(trials)
    )
    return tabulate_audits(((rows, {}) for rows in tables), loop.defect)


def print_cases(trials, seed):
    """Print the rates on loops as users bring them."""
    trials = trials or 1000
    cells = compute_grid(compute_case_row, VERDICT_CASES, [trials], seed)
    rows = [[case.kind, name, *cells[name, trials]] for name, case in VERDICT_CASES.items()]
    print_table("Verdicts on loops as users bring them", ["Truth", "Design", *COLUMNS], rows)


def print_loops(trials, seed):
    """Print the rates on the loops that test the diagnostics."""
    rows = []
    for shape in SHAPES:
        cells = compute_grid(compute_loop_row, LOOP_NAMES, [shape], trials or 1000, seed)
        rows += [[*key, *rates] for key, rates in cells.items()]
    print_table("Verdicts at 500 items", ["Loop", "Shape", *COLUMNS], rows)


if __name__ == "__main__":
    main(__doc__, cases=print_cases, loops=print_loops)
