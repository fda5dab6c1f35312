"""Experimental designs with a known difference between start and end, for calibrating intervals and tests."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from realgain.comparison.pairing import pair_versions
from realgain.finding import ALPHA
from realgain.scores.table import build_score_table
from realgain.utils.arrays import FloatArray

# Ten clusters, the largest with 30 times the items of the smallest.
CLUSTER_PROPORTIONS = np.array([30, 20, 15, 10, 8, 6, 5, 3, 2, 1]) / 100
TASK_PROPORTIONS = np.array([0.8, 0.18, 0.02])
ScoreSampler = Callable[[Generator, pd.DataFrame, float], FloatArray]


@dataclass(frozen=True)
class Design:
    """An experiment. `sample_scores` scores its rows so that the true difference is its last argument."""

    sample_scores: ScoreSampler
    gain: float
    samples: int = 1
    runs: int = 1
    clustered: bool = False
    tasks: bool = False

    def build_rows(self, item_count: int) -> pd.DataFrame:
        """Return the rows of both versions for `item_count` items, with all scores zero."""
        version, run, item, sample = np.indices((2, self.runs, item_count, self.samples)).reshape(4, -1)
        rows = pd.DataFrame({"version": version, "run": run, "item": item, "sample": sample, "score": 0.0})
        rows["cluster"] = _assign_groups(item_count, CLUSTER_PROPORTIONS)[item] if self.clustered else 0
        rows["task"] = _assign_groups(item_count, TASK_PROPORTIONS)[item] if self.tasks else 0
        # Every run starts from the one base model.
        return rows[(rows["version"] == 1) | (rows["run"] == 0)]

    def measure_error_rates(self, item_count: int, trials: int, seed: int) -> tuple[float, float]:
        """Return the coverage of a real gain, and the false-alarm rate with no gain.

        Both are measured in `trials` simulations of `item_count` items, seeded with `seed`.
        """
        rng, rows = np.random.default_rng(seed), self.build_rows(item_count)
        table = build_score_table(("design", rows))
        covered_count = false_alarm_count = 0
        for _ in range(trials):
            with_gain, without_gain = (
                pair_versions(table, "0", "1", self.sample_scores(rng, rows, gain)).estimate_difference()
                for gain in (self.gain, 0.0)
            )
            covered_count += with_gain.ci[0] <= self.gain <= with_gain.ci[1]
            false_alarm_count += (
                without_gain.exact_p_value < ALPHA and not without_gain.ci[0] <= 0 <= without_gain.ci[1]
            )
        return covered_count / trials, false_alarm_count / trials


def _assign_groups(item_count: int, proportions: FloatArray) -> np.ndarray:
    """Return a group code for each item, in about these `proportions` and with no group empty."""
    return np.repeat(
        np.arange(len(proportions)),
        1 + np.diff(np.round(np.r_[0, proportions.cumsum()] * (item_count - len(proportions)))).astype(int),
    )


def _sample_by_group(
    rows: pd.DataFrame, column: str, sample_values: Callable[[int], FloatArray]
) -> FloatArray:
    """Sample one value for each label in `column`, and return it for each of `rows`."""
    labels = rows[column].to_numpy()
    return sample_values(labels.max() + 1)[labels]


def _make_pass_fail_sampler(
    rate: float, *, by_cluster: float = 0, by_run: float = 0, run_sd: float = 0
) -> ScoreSampler:
    """Clusters and runs shift the end's pass rate, uniformly by up to `by_*`, or normally with `run_sd`."""

    def sample_scores(rng: Generator, rows: pd.DataFrame, gain: float) -> FloatArray:
        shift = gain + _sample_by_group(
            rows, "cluster", lambda size: rng.uniform(-by_cluster, by_cluster, size)
        )
        shift += _sample_by_group(
            rows, "run", lambda size: rng.uniform(-by_run, by_run, size) + rng.normal(0, run_sd, size)
        )
        pass_probability = rate + shift * rows["version"].to_numpy()
        # Half of the answers follow their item's difficulty, and the rest are independent of it.
        uniform = np.where(
            rng.random(len(rows)) < 0.5, _sample_by_group(rows, "item", rng.random), rng.random(len(rows))
        )
        return np.where(uniform < pass_probability, 1.0, 0.0)

    return sample_scores


def _make_graded_sampler(
    sample_errors: Callable[[Generator, int], FloatArray], *, by_cluster: float = 0, by_run: float = 0
) -> ScoreSampler:
    """The differences are the gain plus `sample_errors`, whose mean is zero."""

    def sample_scores(rng: Generator, rows: pd.DataFrame, gain: float) -> FloatArray:
        shift = (
            gain
            + sample_errors(rng, len(rows))
            + _sample_by_group(rows, "cluster", lambda size: rng.normal(0, by_cluster, size))
        )
        shift += _sample_by_group(rows, "run", lambda size: rng.normal(0, by_run, size))
        return _sample_by_group(rows, "item", rng.random) + shift * rows["version"].to_numpy()  # type: ignore[no-any-return]

    return sample_scores


def _sample_only_gains(rng: Generator, rows: pd.DataFrame, gain: float) -> FloatArray:
    """Sample scores of which none drops, so that a small task often shows no change at all."""
    return np.where(rng.random(len(rows)) < gain * rows["version"].to_numpy(), 1.0, 0.0)


def _sample_normal(rng: Generator, size: int) -> FloatArray:
    return rng.normal(size=size)


DESIGNS = {
    "pass/fail near 0": Design(_make_pass_fail_sampler(0.02), 0.03),
    "pass/fail near 0.5": Design(_make_pass_fail_sampler(0.45), 0.1),
    "pass/fail near 1": Design(_make_pass_fail_sampler(0.95), 0.04),
    "normal": Design(_make_graded_sampler(_sample_normal), 0.2),
    "exponential": Design(_make_graded_sampler(lambda rng, size: rng.exponential(size=size) - 1), 0.2),
    "Beta(0.5, 5)": Design(_make_graded_sampler(lambda rng, size: rng.beta(0.5, 5, size) - 1 / 11), 0.05),
    "4 samples, near 0": Design(_make_pass_fail_sampler(0.02), 0.03, samples=4),
    "4 samples, near 0.5": Design(_make_pass_fail_sampler(0.45), 0.1, samples=4),
    "3 uneven tasks, near 0": Design(_make_pass_fail_sampler(0.02), 0.03, tasks=True),
    "3 uneven tasks, near 0.5": Design(_make_pass_fail_sampler(0.45), 0.1, tasks=True),
    "3 uneven tasks, gains only": Design(_sample_only_gains, 0.05, tasks=True),
    "10 uneven clusters, pass/fail": Design(
        _make_pass_fail_sampler(0.45, by_cluster=0.2), 0.1, clustered=True
    ),
    "10 uneven clusters, graded": Design(
        _make_graded_sampler(_sample_normal, by_cluster=0.5), 0.2, clustered=True
    ),
    "2 runs, pass/fail": Design(_make_pass_fail_sampler(0.45, run_sd=0.06), 0.1, runs=2),
    "2 runs, graded": Design(_make_graded_sampler(_sample_normal, by_run=0.3), 0.2, runs=2),
    "3 runs, graded": Design(_make_graded_sampler(_sample_normal, by_run=0.3), 0.2, runs=3),
    "5 runs, graded": Design(_make_graded_sampler(_sample_normal, by_run=0.3), 0.2, runs=5),
}
# Outside the coverage guarantee: no method is valid on all of these in small samples.
UNIFORM_RUN_DESIGNS = {
    "2 runs, evenly spread": Design(_make_pass_fail_sampler(0.45, by_run=0.1), 0.1, runs=2)
}
HEAVY_TAILED_DESIGNS = {
    "t, 3 degrees of freedom": Design(_make_graded_sampler(lambda rng, size: rng.standard_t(3, size)), 0.2),
    "lognormal": Design(_make_graded_sampler(lambda rng, size: rng.lognormal(size=size) - np.exp(0.5)), 0.2),
    "Pareto, shape 2.5": Design(_make_graded_sampler(lambda rng, size: rng.pareto(2.5, size) - 1 / 1.5), 0.2),
}
