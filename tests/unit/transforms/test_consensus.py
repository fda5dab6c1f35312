"""Consensus labels from graded scores."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import make_paired_frame

from realgain.diagnostics.thresholds import Thresholds
from realgain.errors import Refusal
from realgain.measures.diagnostics import compute_pairwise_accuracy
from realgain.transforms.consensus import build_consensus_labels


def test_graded_scores_agree_by_rank_on_any_scale():
    quality = np.random.default_rng(11).normal(size=200)
    judge_scores = np.exp(3 * quality)
    judge_scores[quality.argmin()] = 1e9
    tables = {
        "reward": make_paired_frame(*quality.reshape(2, -1)),
        "judge": make_paired_frame(*judge_scores.reshape(2, -1))[::-1],
    }
    truth = build_consensus_labels(*tables.values())
    assert list(np.flatnonzero(truth["score"].isna())) == [quality.argmin()]
    assert truth["score"].dropna().to_numpy() == pytest.approx(
        np.delete(stats.rankdata(quality) - 1, quality.argmin()) / 200
    )
    assert compute_pairwise_accuracy(tables["reward"], Thresholds(), truth).value == 1

    joined = pd.concat(rows.assign(answered_by=name) for name, rows in tables.items())
    pd.testing.assert_frame_equal(build_consensus_labels(joined), truth)
    passes = build_consensus_labels(joined, passes_from={"reward": 0, "judge": 1})
    assert passes["score"].sum() == (quality >= 0).sum()
    with pytest.raises(Refusal, match="Give each model's table separately"):
        build_consensus_labels(joined.drop(columns="answered_by"))
    with pytest.raises(Refusal, match="ranks nothing"):
        build_consensus_labels(tables["reward"], tables["judge"].assign(score=7))
