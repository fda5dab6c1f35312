"""What the card shows with no model: simulated loops, and the diagnostics' error rates on others."""

import pandas as pd

from realgain.adapter import estimate_proportion, simulate_named_loop, tabulate_diagnostic_failures
from realgain.diagnostics.thresholds import Thresholds
from realgain.finding import Axis, Finding, Plot, Point

TUNED_LOOPS = ("capped", "self-judging", "hybrid")


def simulate_tuned_loops(items: int, rounds: int) -> pd.DataFrame:
    """Return the scores of the three tuned loops, with `items` items and `rounds` rounds.

    Each round's evaluator scores its own answers, and the start's as a fixed pool.
    """
    loops = (
        simulate_named_loop(name, items, rounds + 1, seed).assign(loop=name)
        for seed, name in enumerate(TUNED_LOOPS)
    )
    return pd.concat(loops).query("version == evaluator or (version == 0 and loop != 'capped')")


def run_calibration_trials(
    thresholds: Thresholds, items: int, repeats: int, seed: int, diagnostics: list[str] | None = None
) -> pd.DataFrame:
    """Return how often each of `diagnostics` fails a loop at `thresholds`, in `repeats` trials from `seed`.

    Each loop has `items` items. The tuned loops do not test a diagnostic, and are excluded.
    """
    return tabulate_diagnostic_failures(thresholds, items, repeats, seed, TUNED_LOOPS, diagnostics)


def select_worst_rate(trials: pd.DataFrame, defective: bool) -> Finding:
    """Return the lowest detection rate in `trials` if `defective`, and else the highest false-alarm rate."""
    cases = trials[trials["defective"] == defective].to_dict("records")
    rates = {row["case"]: estimate_proportion(row["failed"], row["trials"]) for row in cases}
    points = [Point(case, float(rate.value or 0), rate.ci) for case, rate in rates.items()]
    worst = (min if defective else max)(points, key=lambda point: point.value)
    counts = "; ".join(f"{row['case']}, {row['failed']} of {row['trials']}" for row in cases)
    return Finding(
        value=worst.value,
        ci=worst.ci,
        notes=[f"That is {worst.label}, with its own interval. Loops failed: {counts}."],
        details={point.label: point.value for point in points},
        plot=Plot("and the others", Axis("Proportion of simulated loops that the diagnostic fails"), points),
    )
