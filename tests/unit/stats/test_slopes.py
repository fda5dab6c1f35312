"""Bounds on the slope of a truth on a score, against their closed forms."""

import numpy as np
import pytest

from realgain.stats.slopes import bound_slope


def compute_bounds(sample_count, item_weight=1):
    rng = np.random.default_rng(0)
    items = np.arange(20_000).repeat(sample_count)
    difficulty, ability = rng.normal(0, 0.6, 20_000)[items], rng.normal(0, 0.8, len(items))
    score = 2 * (item_weight * difficulty + ability + rng.normal(0, 0.5, len(items)))
    truth = difficulty + ability + rng.normal(0, 1, len(items))
    bounds = bound_slope(score, truth, groups=np.zeros_like(items), items=items, clusters=items)
    return [bounds.lower.value, bounds.upper.value]


def test_single_answers_give_the_forward_and_reverse_regressions():
    assert compute_bounds(1) == pytest.approx([0.5 / 1.25, 0.5 * 2], rel=0.03)


def test_repeated_answers_identify_the_slope():
    assert compute_bounds(4) == pytest.approx([0.5, 0.5], rel=0.03)


def test_the_slope_between_items_never_exceeds_what_answers_to_one_item_allow():
    assert compute_bounds(4, item_weight=0.3)[0] == pytest.approx(0.5 * 1.64 / 0.64, rel=0.05)
