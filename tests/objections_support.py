"""Builders of verdicts, texts and scores for the tests of the measures in docs/objections.md."""

import numpy as np
import pandas as pd

from realgain.transforms.contamination import find_overlap
from realgain.transforms.pairwise import read_verdicts


def make_verdicts(as_first, as_second=None, longer_by=0, **columns):
    """Return verdicts in which the end wins with probability `as_first` and `as_second` by position."""
    pair_count = len(as_first)
    shared = {"item": range(pair_count), "first_length": 1000, "second_length": 1000} | columns
    longer = 1000 + np.resize(longer_by, pair_count)
    second = 1 - np.asarray(as_first if as_second is None else as_second, float)
    rows = [
        shared
        | {"first_version": "b", "second_version": "a", "first_wins": as_first, "first_length": longer},
        shared | {"first_version": "a", "second_version": "b", "first_wins": second, "second_length": longer},
    ]
    return read_verdicts(pd.concat(map(pd.DataFrame, rows)), start="a", end="b")


def draw_bernoulli(rng, rate, size):
    return (rng.random(size) < rate).astype(float)


def draw_sentence(rng, word_count=30):
    return " ".join(f"w{index}" for index in rng.integers(5000, size=word_count))


def find_text_overlap(test, train, **options):
    test = pd.DataFrame({"item": range(len(test)), "q": test})
    return find_overlap(pd.DataFrame({"q": train}), test, "q", **options)


def make_version_scores(**scores):
    return pd.concat(
        pd.DataFrame({"version": name, "item": range(len(values)), "score": values})
        for name, values in scores.items()
    )
