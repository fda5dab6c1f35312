"""The calibration of a search's luck, with the noise from repeated evaluations."""

from math import sqrt

import numpy as np
import pytest
from scipy import stats

from realgain.measures.search_luck import analyse_luck
from realgain.measures.search_result import SearchResult
from realgain.readers.search.search_log import Attempt, SearchLog
from realgain.stats.repeat_noise import Noise

RUN_COUNT = 400
ATTEMPT_COUNT = 30


def analyse_scores(scores, repeat_count):
    """Analyse a search whose last `repeat_count` attempts repeat the code of its first ones."""
    code_count = len(scores) - repeat_count
    attempts = [
        Attempt(id=str(index), index=index, score=score, outcome="kept", code_key=str(index % code_count))
        for index, score in enumerate(scores.tolist())
    ]
    return analyse_luck(SearchResult(SearchLog(summary="", noun="program", metric="x", attempts=attempts)))


@pytest.mark.parametrize("repeat_count", [1, 10])
def test_equal_attempts_rarely_beat_luck(repeat_count):
    runs = np.random.default_rng(0).normal(10, 1, (RUN_COUNT, ATTEMPT_COUNT))
    analyses = [analyse_scores(scores, repeat_count) for scores in runs]
    with_gain = [analysis for analysis in analyses if analysis.luck]
    assert sum(analysis.luck.p_value < 0.05 for analysis in with_gain) <= 0.06 * RUN_COUNT
    assert sum(analysis.gain.ci[0] > 0 for analysis in with_gain) <= 0.035 * RUN_COUNT
    assert np.mean([analysis.noise.ci[0] < 1 < analysis.noise.ci[1] for analysis in with_gain]) > 0.92


def test_a_gain_of_eight_sds_beats_luck():
    runs = np.random.default_rng(0).normal(10, 1, (40, ATTEMPT_COUNT))
    runs[:, 15] += 8
    assert np.mean([analyse_scores(scores, 10).gain.ci[0] > 0 for scores in runs]) >= 0.85


@pytest.mark.parametrize("df", [1, 5, 200])
def test_the_best_of_two_follows_students_t(df):
    noise = Noise(0.5, df)
    assert noise.compute_tail_probability(2, 2) == pytest.approx(stats.t.sf(4 / sqrt(2), df), rel=0.01)
    assert noise.compute_margin(2) == pytest.approx(0.5 * sqrt(2) * stats.t.isf(0.025, df), rel=0.002)
