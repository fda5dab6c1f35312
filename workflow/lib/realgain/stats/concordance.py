"""Count the pairs of answers that a score orders as the truth does, without enumerating them."""

from dataclasses import dataclass

import numpy as np

from realgain.stats.percentiles import encode_levels
from realgain.utils.arrays import FloatArray, IntArray


@dataclass(frozen=True)
class PairCounts:
    """For each answer, its pairs with truly worse and better answers, and how many are concordant."""

    worse_count: IntArray
    better_count: IntArray
    concordant_count: FloatArray

    @property
    def total_count(self) -> IntArray:
        return self.worse_count + self.better_count


def count_concordant_pairs(score: FloatArray, truth: FloatArray, groups: IntArray, gap: float) -> PairCounts:
    """Count the pairs within each of `groups` that `score` orders as `truth` does.

    Two answers form a pair if their `truth` differs, by at least `gap`. A tied score counts as half
    concordant. Every pair is counted at both of its answers. Time is O(n log n) and memory O(n).
    """
    levels, level_codes = encode_levels(truth)
    keys = groups.astype(np.int64) * len(levels) + level_codes
    order = np.argsort(keys)
    # A cell is the answers of one group at one level. They all have the same partners.
    cell_keys, cell_sizes = np.unique(keys, return_counts=True)
    cell_starts, cell_levels = np.r_[0, cell_sizes.cumsum()], cell_keys % len(levels)

    # Levels more than `min_distance` apart are paired. The tolerance includes a distance of exactly `gap`.
    min_distance = gap * (1 - 1e-9)
    below = np.searchsorted(levels, levels - min_distance, side="left")
    above = np.searchsorted(levels, levels + min_distance, side="right")
    group_start, worse_end, better_start, end = (
        cell_starts[np.searchsorted(cell_keys, cell_keys - cell_levels + offset)].repeat(cell_sizes)
        for offset in (0, below[cell_levels], above[cell_levels], len(levels))
    )

    ranks = _rank_within_groups(score[order], groups[order])
    worse_count, better_count = worse_end - group_start, end - better_start
    concordant_count = (
        _count_lower_ranks(ranks, group_start, worse_end)
        + better_count
        - _count_lower_ranks(ranks, better_start, end)
    )
    inverse_order = np.empty_like(order)
    inverse_order[order] = np.arange(len(order))
    return PairCounts(
        worse_count[inverse_order], better_count[inverse_order], concordant_count[inverse_order]
    )


def _rank_within_groups(score: FloatArray, groups: IntArray) -> IntArray:
    """Return dense ranks that restart in each group, so that small groups need few bits."""
    values, rank = encode_levels(score)
    keys, key_indices = encode_levels(groups.astype(np.int64) * len(values) + rank)
    group_start = np.searchsorted(keys, keys // len(values) * len(values))
    return np.asarray(key_indices - group_start[key_indices], dtype=np.int32)


def _count_lower_ranks(ranks: IntArray, start: IntArray, end: IntArray) -> FloatArray:
    """For each i, count the ranks in ranks[start[i]:end[i]] below ranks[i]. A tie counts as half.

    This traverses a wavelet matrix (Claude, Navarro and Ordonez 2015) for all i at once: each pass sorts the
    ranks by one bit and narrows every range to the ranks with the same bit.
    """
    lower_count = np.zeros(len(ranks), dtype=np.int32)
    zeros_before = np.zeros(len(ranks) + 1, dtype=np.int32)
    sorted_ranks, start, end = ranks, start.astype(np.int32), end.astype(np.int32)
    for bit in reversed(range(int(ranks.max(initial=0)).bit_length())):
        is_zero_bit = sorted_ranks & (1 << bit) == 0
        np.cumsum(is_zero_bit, out=zeros_before[1:])
        bit_values = (ranks >> bit) & 1
        zero_start, zero_end = zeros_before.take(start), zeros_before.take(end)
        lower_count += bit_values * (zero_end - zero_start)
        start = zero_start + bit_values * (zeros_before[-1] + start - 2 * zero_start)
        end = zero_end + bit_values * (zeros_before[-1] + end - 2 * zero_end)
        sorted_ranks = np.concatenate(
            [sorted_ranks.compress(is_zero_bit), sorted_ranks.compress(~is_zero_bit)]
        )
    return lower_count + (end - start) / 2
