"""The bias that `realgain selection` estimates, against a simulation."""

import numpy as np
import pandas as pd
import pytest

import realgain


def make_devlog(scores, candidates=None):
    return pd.DataFrame(
        {"candidate": candidates or list(map(str, range(len(scores)))), "dataset": "test", "score": scores}
    )


def test_likely_bias_matches_the_true_bias_on_average():
    rng = np.random.default_rng(0)
    for spread in (0, 0.03):
        estimated_biases, true_biases = [], []
        for skill in rng.normal(0.5, spread, (150, 30)):
            scores = rng.binomial(400, skill) / 400
            result = realgain.selection(
                make_devlog(scores), graded="Test", submitted=str(scores.argmax()), items=400
            )
            estimated_biases.append(result["likely_bias"])
            true_biases.append(scores.max() - skill[scores.argmax()])
        assert np.mean(estimated_biases) == pytest.approx(np.mean(true_biases), rel=0.2)
    assert result["bias_if_all_equal"] == pytest.approx(2.043 * result["noise"], rel=0.02)
    crashed = realgain.selection(
        make_devlog([*scores, 0]), graded="test", submitted=str(scores.argmax()), items=400
    )
    assert crashed["likely_bias"] == pytest.approx(result["likely_bias"])
