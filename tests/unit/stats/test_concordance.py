"""Concordant pair counts, against brute force."""

from itertools import combinations

import numpy as np
import pytest

from realgain.stats.concordance import count_concordant_pairs


@pytest.mark.parametrize("seed", range(20))
def test_pair_counts_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    n, gap = rng.integers(1, 70), rng.choice([0.25, 1, 2])
    score, truth = rng.integers(0, rng.integers(1, 40), n) / 3, rng.integers(0, rng.integers(1, 12), n) / 2
    groups = rng.integers(0, rng.integers(1, 6), n)
    pair_counts, concordant_counts = np.zeros(n), np.zeros(n)
    for a, b in combinations(range(n), 2):
        if groups[a] == groups[b] and abs(truth[a] - truth[b]) >= gap:
            pair_counts[[a, b]] += 1
            concordant_counts[[a, b]] += (1 + np.sign(score[a] - score[b]) * np.sign(truth[a] - truth[b])) / 2
    pairs = count_concordant_pairs(score, truth, groups, gap)
    assert (list(pairs.total_count), list(pairs.concordant_count)) == (
        list(pair_counts),
        list(concordant_counts),
    )
