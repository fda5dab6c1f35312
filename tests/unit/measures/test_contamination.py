"""The decontaminated gain, with and without a planted leak."""

import numpy as np
import pytest
from objections_support import (
    draw_sentence,
    find_text_overlap,
)
from support import make_paired_frame

from realgain.measures.contamination import compute_decontaminated_gain


def test_a_gain_that_lies_in_the_overlap_is_gone_from_the_clean_items():
    rng = np.random.default_rng(7)
    test = [*(draw_sentence(rng) for _ in range(99)), "Why?"]
    result, start = find_text_overlap(test, test[:30]), np.resize([0, 0, 1], 101)
    leaked = compute_decontaminated_gain(make_paired_frame(start, [1] * 30 + list(start[30:])), result)
    assert (leaked.value, leaked.details["caught"]) == (0, 1)
    assert [leaked.details[key] for key in ("n_items", "overlapping", "unchecked")] == [69, 30, 2]
    unbiased = compute_decontaminated_gain(make_paired_frame(start, [1] * 101), result)
    assert (unbiased.value, unbiased.details["caught"]) == (pytest.approx(2 / 3), 0)
    assert compute_decontaminated_gain(make_paired_frame([0] * 30, [1] * 30), result).value is None
