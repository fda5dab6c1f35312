"""The stability of a ranking of agents, when the tasks are a sample."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, erfc, sqrt

import numpy as np

from realgain.finding import ALPHA
from realgain.utils.arrays import FloatArray, IntArray

# The size of a block of resamples, small enough to stay in the CPU cache.
MAX_BLOCK_CELLS = 1 << 20
RANK_INTERVAL_FLIP_COUNT = 1999
AgentPair = tuple[int, int]


def estimate_run_variance(agent_runs: Iterable[FloatArray]) -> tuple[float, int]:
    """Return the between-run variance, pooled over agents, and its degrees of freedom.

    Each array in `agent_runs` is one agent's runs by tasks. The variance of single scores is subtracted,
    because resampling the tasks already includes it.
    """
    sum_of_squares, df = 0.0, 0
    for runs in agent_runs:
        complete = runs[:, ~np.isnan(runs).any(axis=0)]
        if min(complete.shape) > 1:
            deviations = complete - complete.mean(axis=0)
            sum_of_squares += float(
                (deviations.mean(axis=1) ** 2 - deviations.var(axis=1, ddof=1) / deviations.shape[1]).sum()
            )
            df += len(runs) - 1
    return max(0.0, sum_of_squares / max(df, 1)), df


@dataclass(frozen=True)
class AgentScores:
    """A matrix of `scores`, agents by tasks, in which higher is better."""

    scores: FloatArray
    # Each agent's standard error from between-run variance, and that estimate's degrees of freedom.
    run_errors: FloatArray
    run_df: int

    @cached_property
    def centred_scores(self) -> FloatArray:
        """The scores minus each task's median, which changes no order and preserves precision."""
        centred: FloatArray = self.scores - np.median(self.scores, axis=0)
        return centred

    @cached_property
    def tie_tolerances(self) -> FloatArray:
        """Two agents tie within the sum of their tolerances, so that 0.1 + 0.2 does not beat 0.3."""
        magnitudes = np.maximum(np.abs(self.scores), np.abs(self.centred_scores))
        tolerances: FloatArray = 1e-12 * magnitudes.max(axis=1)
        return tolerances

    @cached_property
    def ranks(self) -> IntArray:
        means = self.scores.mean(axis=1)
        is_beaten = (means - self.tie_tolerances)[None] > (means + self.tie_tolerances)[:, None]
        ranks: IntArray = 1 + is_beaten.sum(axis=1)
        return ranks

    def get_tie_tolerance(self, pair: AgentPair) -> float:
        """Return the difference in mean score up to which the agents of `pair` tie."""
        return float(self.tie_tolerances[list(pair)].sum())

    @property
    def task_count(self) -> int:
        return int(self.scores.shape[1])

    def bootstrap_win_rates(
        self, pairs: Sequence[AgentPair], resample_count: int, rng: np.random.Generator
    ) -> tuple[FloatArray, FloatArray]:
        """Return how often the first agent of each of `pairs` wins, and how often each agent ranks first.

        Both are proportions of `resample_count` bootstrap resamples of the tasks, drawn with `rng`.
        """
        upper, lower = np.transpose(pairs)
        tolerances = self.task_count * (self.tie_tolerances[upper] + self.tie_tolerances[lower])
        pair_wins, first_ranks = np.zeros(len(pairs)), np.zeros(len(self.scores))
        for size in self._split_into_blocks(resample_count):
            task_indices = rng.integers(self.task_count, size=(size, self.task_count), dtype=np.int32)
            task_indices += np.arange(size, dtype=np.int32)[:, None] * self.task_count
            totals = self._compute_totals(
                np.bincount(task_indices.ravel(), minlength=task_indices.size).reshape(size, -1), rng
            )
            pair_wins += (totals[:, upper] - totals[:, lower] > tolerances).sum(axis=0)
            first_ranks += self._count_wins(totals)
        return pair_wins / resample_count, first_ranks / resample_count

    def count_leave_one_out_wins(self) -> FloatArray:
        """Return, for each agent, the number of leave-one-task-out subsets in which it ranks first."""
        return self._count_wins(self.centred_scores.sum(axis=1) - self.centred_scores.T)

    def approximate_win_rate(self, pair: AgentPair) -> float:
        """Return the bootstrap win rate of the first agent of `pair`, by the normal approximation."""
        differences = self.scores[pair[0]] - self.scores[pair[1]]
        standard_error = sqrt(
            differences.var(ddof=1) / self.task_count + (self.run_errors[list(pair)] ** 2).sum()
        )
        if standard_error <= self.get_tie_tolerance(pair):
            return float(differences.mean() > self.get_tie_tolerance(pair))
        return erfc(-differences.mean() / standard_error / sqrt(2)) / 2

    def compute_sign_flip_p_values(
        self, pairs: Sequence[AgentPair], flip_count: int, rng: np.random.Generator
    ) -> FloatArray:
        """Return a one-sided p-value for each of `pairs`, from `flip_count` sign flips drawn with `rng`.

        The null hypothesis is that the two agents' scores are exchangeable within each task.
        """
        agents, indices = np.unique(pairs, return_inverse=True)
        subset = AgentScores(self.scores[agents], self.run_errors[agents], self.run_df)
        upper, lower = indices.reshape(-1, 2).T
        observed_totals, exceedance_counts = subset.centred_scores.sum(axis=1), np.zeros(len(pairs))
        tolerances = self.task_count * (subset.tie_tolerances[upper] + subset.tie_tolerances[lower])
        thresholds = observed_totals[upper] - observed_totals[lower] - tolerances
        for totals in subset._generate_flipped_totals(flip_count, rng):
            exceedance_counts += (totals[:, upper] - totals[:, lower] >= thresholds).sum(axis=0)
        return (1 + exceedance_counts) / (1 + flip_count)

    def compute_rank_intervals(self, rng: np.random.Generator) -> IntArray:
        """Return each agent's best and worst plausible rank, from simultaneous comparisons with all others.

        The construction is that of Mogstad et al. (2024), with sign flips from `rng` for the maximum
        statistic.
        """
        flipped_totals = np.concatenate(list(self._generate_flipped_totals(RANK_INTERVAL_FLIP_COUNT, rng)))
        observed_totals, gram = self.centred_scores.sum(axis=1), self.centred_scores @ self.centred_scores.T
        squares = gram.diagonal() + (self.task_count * self.run_errors) ** 2
        intervals = np.empty((len(observed_totals), 2), dtype=np.int64)
        for agent in range(len(observed_totals)):
            norms = np.sqrt(np.maximum(squares + squares[agent] - 2 * gram[agent], 0))
            norms[norms <= 1e-6 * sqrt(squares[agent]) + self.tie_tolerances[agent]] = np.inf
            max_statistics = (np.abs(flipped_totals - flipped_totals[:, [agent]]) / norms).max(axis=1)
            critical_value = np.quantile(max_statistics, 1 - ALPHA, method="higher") * (1 + 1e-9)
            statistics = (observed_totals - observed_totals[agent]) / norms
            intervals[agent] = (
                1 + (statistics > critical_value).sum(),
                len(observed_totals) - (statistics < -critical_value).sum(),
            )
        return intervals

    def _generate_flipped_totals(self, flip_count: int, rng: np.random.Generator) -> Iterator[FloatArray]:
        for size in self._split_into_blocks(flip_count):
            bits = np.unpackbits(
                rng.integers(256, size=(size, ceil(self.task_count / 8)), dtype=np.uint8), 1, self.task_count
            )
            yield self._compute_totals(2.0 * bits - 1, rng)

    def _split_into_blocks(self, count: int) -> Iterator[int]:
        size = max(1, MAX_BLOCK_CELLS // max(self.scores.shape))
        return (min(size, count - start) for start in range(0, count, size))

    def _compute_totals(self, weights: FloatArray | IntArray, rng: np.random.Generator) -> FloatArray:
        totals: FloatArray = weights.astype(float, copy=False) @ self.centred_scores.T
        if self.run_errors.any():
            # Student's t, with one draw of the shared variance for all agents.
            t_scale = np.sqrt(self.run_df / rng.chisquare(self.run_df, (len(totals), 1)))
            totals += self.task_count * self.run_errors * t_scale * rng.standard_normal(totals.shape)
        return totals

    def _count_wins(self, totals: FloatArray) -> FloatArray:
        """Count the rows of `totals` in which each agent ranks first. Tied agents split the count."""
        tolerances = self.task_count * self.tie_tolerances
        is_first = totals + tolerances >= (totals - tolerances).max(axis=1, keepdims=True)
        win_counts: FloatArray = (is_first / is_first.sum(axis=1, keepdims=True)).sum(axis=0)
        return win_counts
