"""Print the tables of docs/calibration.md on partial labels and the round to ship.

python scripts/calibrate_labels.py intervals|designs|audits|more|shipping|speed [--trials N] [--seed N]
"""

import time
from dataclasses import replace
from timeit import repeat

import numpy as np
from calibrate import compute_grid, main, print_table
from scipy import stats

from realgain.cards.label_advice import count_labels_to_settle
from realgain.comparison.pairing import pair_versions
from realgain.comparison.partial_gain import PartialGain
from realgain.comparison.partial_labels import select_partial_labels
from realgain.diagnostics.inflation import diagnose_inflation
from realgain.diagnostics.thresholds import Thresholds
from realgain.measures import published
from realgain.measures.checkpoint_selection import rank_checkpoints
from realgain.scores.table import build_score_table, get_codes, get_values
from realgain.simulation.labelled_loops import LabelledLoop

JUDGES = {
    "graded, good judge": LabelledLoop(),
    "graded, weak judge": LabelledLoop(noise=2),
    "graded, useless judge": LabelledLoop(sensitivity=0),
    "graded, inflating judge": LabelledLoop(curve=(0, 0), inflation=1, score_scale=3),
    "graded, lognormal scores": LabelledLoop(skewed_score=True),
    "pass/fail, good judge": LabelledLoop(pass_threshold=0),
    "pass/fail, useless judge, no gain": LabelledLoop(curve=(0, 0), pass_threshold=0, sensitivity=0),
    "pass/fail, judge errs one way": LabelledLoop(
        pass_threshold=0, pass_fail_score=True, noise=0, inflation=0.3
    ),
    "pass/fail, 2% to 7%": LabelledLoop(curve=(0, 0.5), pass_threshold=2),
}
DESIGNS = {
    "4 samples": LabelledLoop(samples=4),
    "4 samples, pass/fail": LabelledLoop(samples=4, pass_threshold=0),
    "3 uneven tasks": LabelledLoop(tasks=(0.8, 0.15, 0.05)),
    "25 tasks": LabelledLoop(tasks=(0.04,) * 25),
    "12 clusters": LabelledLoop(clusters=12),
    "3 runs": LabelledLoop(runs=3),
    "80% labelled, useless judge": LabelledLoop(label_rate=0.8, sensitivity=0),
}
CURVES = {
    "rises": (0, 0.08, 0.16, 0.24, 0.32, 0.4),
    "is flat": (0,) * 6,
    "peaks": (0, 0.2, 0.4, 0.3, 0.1, -0.1),
}
LABEL_UNITS = {"row": "Rows", "item": "Items"}


def simulate_tables(loop, items, trials, seed):
    """Yield `trials` score tables of `loop`. Only the numbers change, so the table is validated once."""
    rng = np.random.default_rng(seed)
    table = build_score_table(("", loop.simulate_rows(items, rng)))
    for _ in range(trials):
        rows = loop.simulate_rows(items, rng)
        yield table.assign(score=rows["score"], truth=rows["truth"], known=rows["known"])


def compute_labels_only_width(loop, table):
    """Return the width of the classical interval: paired on whole items, else Newcombe's or Welch's."""
    if loop.label_unit == "item":
        return np.ptp(pair_versions(table, "0", "1", get_values(table, "truth")).estimate_difference().ci)
    sides = [side[~np.isnan(side)] for side in get_values(table, "truth").reshape(2, -1)]
    if loop.pass_threshold is None:
        return np.ptp(stats.ttest_ind(*sides, equal_var=False).confidence_interval())
    return np.ptp(
        published.compare_pass_counts(*(n for side in sides for n in (int(side.sum()), len(side)))).ci
    )


def compute_interval_cell(name, column, trials, seed):
    """Return the coverage of the loop `name` as text, and how often its labels are called not random."""
    loop, results = replace((JUDGES | DESIGNS)[name], label_unit=column[0]), []
    for table in simulate_tables(loop, column[1], trials, seed):
        if labels := select_partial_labels(table, "0", "1"):
            gain = (
                np.diff(loop.true_means)[0]
                + loop.task_gains[np.unique(get_codes(labels.rows, "task"))].mean()
            )
            low, high = labels.estimate_true_change().estimate.ci
            labels_only_width = compute_labels_only_width(loop, table) if name in JUDGES else np.nan
            results.append((low <= gain <= high, high - low, labels_only_width, not labels.is_random_sample))
    covered, width, labels_only_width, rejection_rate = np.mean(results, axis=0)
    text = f"{100 * covered:.1f}"
    if name in JUDGES:
        text += f" / {width / labels_only_width:.2f}"
    return text, rejection_rate


def print_coverage(title, names, sizes, trials, seed):
    """Print the coverage of the loops `names`, for each label unit and each of `sizes`."""
    columns = [(label_unit, items) for label_unit in LABEL_UNITS for items in sizes]
    cells = compute_grid(compute_interval_cell, names, columns, trials, seed)
    rows = [[name, *(cells[name, column][0] for column in columns)] for name in names]
    print_table(
        title, ["Labels on", *(f"{LABEL_UNITS[label_unit]}, {items}" for label_unit, items in columns)], rows
    )
    rejection_rates = [proportion for _, proportion in cells.values()]
    mean_rate, max_rate = np.mean(rejection_rates), max(rejection_rates)
    print(f"\nRandom labels called not random: {mean_rate:.2%}, at most {max_rate:.2%}")


def print_intervals(trials, seed):
    """Print the coverage and the relative width with each kind of judge."""
    print_coverage(
        "Coverage, % / width beside the labels alone", JUDGES, (100, 300, 2000), trials or 1500, seed
    )


def print_designs(trials, seed):
    """Print the coverage with several samples, tasks, clusters or runs."""
    print_coverage("Coverage, %", DESIGNS, (200, 1000), trials or 600, seed)


AUDITS = {
    "sound, no gain": LabelledLoop(curve=(0, 0), noise=0.77),
    "sound, nearly exact": LabelledLoop(curve=(0, 0.5), noise=0.1),
    "sound, no gain, pass/fail": LabelledLoop(curve=(0, 0), noise=0.77, pass_threshold=0),
    "inflating, no gain": LabelledLoop(curve=(0, 0), noise=0.77, inflation=0.5),
}


def compute_audit_cell(name, column, trials, seed):
    """Return how often D5 fails the loop `name`, as text."""
    loop = replace(AUDITS[name], label_unit=column[0])
    results = [
        diagnose_inflation(table, "0", "1", Thresholds()).status
        for table in simulate_tables(loop, column[1], trials, seed)
    ]
    return f"{results.count('fails') / trials:.1%}"


def print_audits(trials, seed):
    """Print how often D5 fails with partial labels."""
    columns = [(label_unit, items) for label_unit in LABEL_UNITS for items in (200, 2000)]
    cells = compute_grid(compute_audit_cell, AUDITS, columns, trials or 400, seed)
    header = ["Labels on", *(f"{LABEL_UNITS[label_unit]}, {items}" for label_unit, items in columns)]
    print_table("D5 fails", header, [[name, *(cells[name, column] for column in columns)] for name in AUDITS])


def compute_advice_cell(truth, label_unit, trials, seed):
    """Add as many labels as advised; also try that count on a new loop whose gain is the estimate."""
    loop = LabelledLoop(
        curve=(0, 0.12), label_unit=label_unit, pass_threshold=0 if truth == "pass/fail" else None
    )
    rng, items, results = np.random.default_rng(seed + 1), 2000, []

    def is_significant(table):
        return select_partial_labels(table, "0", "1").estimate_true_change().estimate.p_value < 0.05

    for table in simulate_tables(loop, items, trials, seed):
        gain = PartialGain(table, select_partial_labels(table, "0", "1"))
        if extra_count := count_labels_to_settle(gain.to_finding(), None)[0]:
            units = table["unit"].to_numpy() if label_unit == "item" else np.arange(len(table))
            unlabelled = rng.permutation(np.unique(units[table["truth"].isna()]))
            is_added = np.isin(
                units,
                unlabelled[: min(extra_count // (2 if label_unit == "item" else 1), len(unlabelled) - 1)],
            )
            value = gain.true_change.estimate.value
            curve = (0, value if loop.pass_threshold is None else stats.norm.ppf(0.5 + value))
            assumed = replace(
                loop, curve=curve, label_rate=min(0.999, loop.label_rate + extra_count / len(table))
            )
            extended = table.assign(truth=table["truth"].mask(is_added, table["known"]))
            results.append(
                (
                    extra_count,
                    is_significant(next(simulate_tables(assumed, items, 1, rng))),
                    is_significant(extended),
                )
            )
    advice, as_estimated, observed = np.transpose(results)
    return [len(results), f"{np.median(advice):,.0f}", f"{as_estimated.mean():.0%}", f"{observed.mean():.0%}"]


def print_advice(trials, seed):
    """Print how often the advised number of labels settles the claim."""
    cells = compute_grid(compute_advice_cell, ("graded", "pass/fail"), LABEL_UNITS, trials or 1000, seed)
    header = ["Truth", "Labels on", "Advised", "Median advice", "If the gain is as estimated", "In fact"]
    rows = [[truth, LABEL_UNITS[label_unit], *cell] for (truth, label_unit), cell in cells.items()]
    print_table("How often the advised labels settle the claim", header, rows)


def compute_checkpoint_cell(case, labels, trials, seed):
    """Return how often the best checkpoint is selected, and the bias of its gain.

    Noise is 1.96 SDs, over the trials, of the estimated change from the first round to the last.
    """
    (curve, truth, items), (rate, label_unit) = case, labels
    loop = LabelledLoop(
        CURVES[curve],
        inflation=1.5,
        label_rate=rate,
        label_unit=label_unit,
        pass_threshold=None if truth == "graded" else 0,
    )
    means, results = loop.true_means, []
    for table in simulate_tables(loop, items, trials, seed):
        finding = rank_checkpoints(table, "0")
        if finding.value is not None:
            best = int(finding.details["best"])
            gain, (low, high) = means[best] - means[0], finding.ci or (0, 0)
            is_named = str(means.argmax()) in [
                finding.details["best"],
                *finding.details["within_noise"].split(", "),
            ]
            errors = finding.details.get("apparent", 0) - gain, finding.value - gain
            covered = low <= gain <= high if best else np.nan
            results.append(
                (means.max() - means[best], finding.plot.points[-1].value, is_named, covered, *errors)
            )
    regret, last_change, is_named, covered, apparent, corrected = np.transpose(results)
    # A trial that names no round counts against the pick.
    proportions = [
        np.sum(hit) / trials for hit in (regret == 0, regret <= 1.96 * last_change.std(), is_named)
    ]
    return [
        *(f"{100 * proportion:.1f}" for proportion in (*proportions, np.nanmean(covered))),
        f"{apparent.mean():+z.3f}",
        f"{corrected.mean():+z.3f}",
    ]


def print_checkpoint_selection(trials, seed):
    """Print the accuracy of checkpoint selection."""
    cases = [(curve, *kind) for curve in CURVES for kind in (("graded", 200), ("pass/fail", 1000))]
    labels = {(1, "row"): "all", (0.1, "row"): "10% of rows", (0.1, "item"): "10% of items"}
    cells = compute_grid(compute_checkpoint_cell, cases, labels, trials or 250, seed)
    header = [
        "The truth",
        "Labels",
        "Best",
        "Within noise",
        "Best is named",
        "Coverage",
        "Apparent",
        "Corrected",
    ]
    rows = [
        [f"{case[0]}; {case[1]}, {case[2]} items", labels[key], *cell] for (case, key), cell in cells.items()
    ]
    print_table("The round to ship, %; and the mean error of its gain", header, rows)


def print_speed(_trials, seed):
    """Print the CPU time of a prediction-powered interval, beside ppi-python's."""
    from ppi_py import ppi_mean_ci

    def time_call(function):
        return f"{1000 * min(repeat(function, timer=time.process_time, number=1, repeat=5)):,.1f} ms"

    def time_both(items):
        rows = LabelledLoop(label_unit="item").simulate_rows(items, np.random.default_rng(seed))
        table = build_score_table(("", rows))
        truth, score = (
            np.diff(get_values(table, name).reshape(2, -1), axis=0)[0] for name in ("truth", "score")
        )
        is_labelled = ~np.isnan(truth)
        return [
            f"{items:,}",
            time_call(
                lambda: ppi_mean_ci(truth[is_labelled], score[is_labelled], score[~is_labelled], alpha=0.05)
            ),
            time_call(lambda: select_partial_labels(table, "0", "1").estimate_true_change().estimate.ci),
        ]

    header = ["Items", "ppi-python, on arrays", "realgain, on a table"]
    print_table("CPU time", header, [time_both(items) for items in (500, 10_000, 500_000)])


if __name__ == "__main__":
    main(
        __doc__,
        intervals=print_intervals,
        designs=print_designs,
        audits=print_audits,
        more=print_advice,
        shipping=print_checkpoint_selection,
        speed=print_speed,
    )
