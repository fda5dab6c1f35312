"""Print the tables of docs/calibration.md, from simulations whose truth is known.

python scripts/calibrate.py intervals|diagnostics|selection|thresholds|ranking [--trials N] [--seed N]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
import pandas as pd

import realgain
from realgain.measures.selection_bias import estimate_selection_corrected_gain
from realgain.scores.table import build_score_table
from realgain.simulation.calibration import (
    DEFECT_CASES,
    LARGE_SHAPE,
    MINIMAL_SHAPE,
    SOUND_CASES,
    count_diagnostic_failures,
    simulate_trials,
)
from realgain.simulation.designs import DESIGNS, HEAVY_TAILED_DESIGNS, UNIFORM_RUN_DESIGNS
from realgain.stats.means import is_heavy_tailed

SHAPES = {"3 rounds, 4 answers an item": LARGE_SHAPE, "2 rounds, 1 answer an item": MINIMAL_SHAPE}


def print_table(title, header, rows):
    """Print `title`, then `header` and `rows` as a Markdown table."""
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def compute_grid(function, rows, columns, *arguments):
    """Return `function(row, column, *arguments)` for all `rows` and `columns`, computed on all cores."""
    cells = list(product(rows, columns))
    with ProcessPoolExecutor() as pool:
        futures = [pool.submit(function, *cell, *arguments) for cell in cells]
        return dict(zip(cells, (future.result() for future in futures), strict=True))


def compute_interval_cell(name, items, trials, seed):
    """Return the coverage and false-alarm rate of the design `name` on `items` items, as text."""
    design = (DESIGNS | UNIFORM_RUN_DESIGNS | HEAVY_TAILED_DESIGNS)[name]
    covered, false_alarms = design.measure_error_rates(items, trials, seed)
    text = f"{100 * covered:.1f} / {100 * false_alarms:.1f}"
    if name in HEAVY_TAILED_DESIGNS or name == "exponential":
        rng, rows = np.random.default_rng(seed), design.build_rows(items)
        is_flagged = [
            is_heavy_tailed(np.diff(design.sample_scores(rng, rows, 0).reshape(2, -1), axis=0)[0])
            for _ in range(trials)
        ]
        text += f" ({np.mean(is_flagged):.0%})"
    return text


def print_intervals(trials, seed):
    """Print each design's coverage and false-alarm rate."""
    sizes, names = (20, 50, 200, 1000, 5000), DESIGNS | UNIFORM_RUN_DESIGNS | HEAVY_TAILED_DESIGNS
    cells = compute_grid(compute_interval_cell, names, sizes, trials or 10_000, seed)
    rows = [[name, *(cells[name, items] for items in sizes)] for name in names]
    print_table("Coverage / false alarms, % (in brackets: reported as heavy-tailed)", ["Items", *sizes], rows)


def audit_trials(name, items, shape, trials, seed):
    """Return the diagnostics of `trials` audits of the loop `name`."""
    loops = simulate_trials(name, items, shape, trials, seed)
    return [card.diagnostics for card in map(realgain.audit, loops)]


def print_diagnostics(trials, seed):
    """Print each diagnostic's detection and false-alarm rates."""
    sizes, trials = (50, 150, 500), trials or 400
    for title, shape in SHAPES.items():
        for heading, cases in (("Defects caught", DEFECT_CASES), ("False alarms", SOUND_CASES)):
            failure_counts = compute_grid(count_diagnostic_failures, cases, sizes, shape, trials, seed)
            rows = [[*case, *(f"{failure_counts[case, n] / trials:.1%}" for n in sizes)] for case in cases]
            print_table(f"{heading}: {title}", ["Loop", "By", *sizes], rows)


def print_thresholds(trials, seed):
    """Print how often D1 and D2 fail under other limits. The default was chosen from this, with --seed 0."""
    limits, cases = (0.65, 0.68, 0.70, 0.72), {"weak": "D1", "blind at the top": "D2", "sound": "D2"}
    rows = []
    for title, shape in SHAPES.items():
        for (name, items), results in compute_grid(
            audit_trials, cases, (50, 500), shape | {"pool": False}, trials or 400, seed
        ).items():
            upper_bounds = np.array([(findings[cases[name]].ci or (0, 1))[1] for findings in results])
            rows.append(
                [
                    title,
                    name,
                    cases[name],
                    items,
                    *(f"{np.mean(upper_bounds < limit):.1%}" for limit in limits),
                ]
            )
    print_table("Share that fails, by limit", ["Shape", "Loop", "By", "Items", *limits], rows)


def compute_selection_cell(real_gain, items, trials, seed):
    """Return the bias and coverage of the corrected gain, for the best of 50 versions after the start.

    All pass half of the `items`, except that the last is better by `real_gain`.
    """
    rng, results = np.random.default_rng(seed), []
    version, item = np.indices((51, items)).reshape(2, -1)
    for _ in range(trials):
        passed = rng.random(len(item)) < rng.uniform(0.2, 0.8, items)[item] + real_gain * (version == 50)
        finding = estimate_selection_corrected_gain(
            build_score_table(("", pd.DataFrame({"version": version, "item": item, "score": passed}))), "0"
        )
        truth = real_gain * (finding.details["best"] == "50")
        results.append(
            (truth, finding.details["apparent"], finding.value, finding.ci[0] <= truth <= finding.ci[1])
        )
    truth, apparent, corrected, covered = np.mean(results, axis=0)
    standard_error = np.std(results, axis=0)[2] / trials**0.5
    return [f"{truth:.3f}", f"{apparent:+.3f}", f"{corrected:+.4f} ± {standard_error:.4f}", f"{covered:.1%}"]


def print_selection(trials, seed):
    """Print the apparent and the corrected gain of the best of 50 versions."""
    cells = compute_grid(compute_selection_cell, (0, 0.05, 0.15), (100, 500, 2000), trials or 500, seed)
    header = ["One version's real gain", "Items", "The pick's true gain", "Apparent", "Corrected", "Coverage"]
    print_table("The best of 50 versions", header, [[*key, *cell] for key, cell in cells.items()])


def compute_ranking_cell(shape, tasks, trials, seed):
    """Return how often two equally good agents are ROBUST, and how often one is certainly first."""
    rng, robust_count, first_count = np.random.default_rng(seed), 0, 0
    labels = pd.DataFrame({"agent": np.repeat(["a", "b"], tasks), "task": np.tile(np.arange(tasks), 2)})
    sample_scores = {"normal": rng.standard_normal, "skewed": rng.standard_exponential}.get(
        shape, lambda n: rng.integers(2, size=n)
    )
    for trial in range(trials):
        result = realgain.ranking(
            labels.assign(score=sample_scores(2 * tasks)), aggregate="mean", resamples=1000, seed=trial
        )
        robust_count += result["verdict"] == "ROBUST"
        first_count += result["ranks"][0]["ci"] == [1, 1]
    return f"{robust_count / trials:.1%}, {first_count / trials:.1%}"


def print_ranking(trials, seed):
    """Print the false-alarm rates of the ranking check."""
    shapes, sizes = ("normal", "skewed", "pass/fail"), (2, 5, 6, 10, 30, 100, 500)
    cells = compute_grid(compute_ranking_cell, shapes, sizes, trials or 10_000, seed)
    rows = [[shape, *(cells[shape, tasks] for tasks in sizes)] for shape in shapes]
    print_table("Two equal agents: called ROBUST, and surely first", ["Scores", *sizes], rows)


def main(description, **tables):
    """Call the function in `tables` that the command line names, with the trial count and the seed."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--trials", type=int)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    tables[options.table](options.trials, options.seed)


if __name__ == "__main__":
    main(
        __doc__,
        intervals=print_intervals,
        diagnostics=print_diagnostics,
        selection=print_selection,
        thresholds=print_thresholds,
        ranking=print_ranking,
    )
