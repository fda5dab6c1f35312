"""`realgain selection`."""

import pandas as pd
import pytest

import realgain
from realgain import Refusal


def make_devlog(scores, candidates=None):
    return pd.DataFrame(
        {"candidate": candidates or list(map(str, range(len(scores)))), "dataset": "test", "score": scores}
    )


def test_repeated_candidate_lower_is_better_and_unknown_names():
    result = realgain.selection(make_devlog([0.5, 0.7, 0.6], ["a"] * 3), graded="test", submitted="a")
    assert (result["verdict"], result["likely_bias"]) == ("SELECTION ON TEST", pytest.approx(0.1))
    result = realgain.selection(make_devlog([3, 1, 2]), graded="test", submitted="1", lower_is_better=True)
    assert (result["verdict"], result["best_score"], result["likely_bias"]) == ("SELECTION ON TEST", 1, 1)
    for names, message in (
        (("tset", "1"), "did you mean 'test'"),
        (("test", "9"), "no score on test for '9'"),
    ):
        with pytest.raises(Refusal, match=message):
            realgain.selection(make_devlog([3, 1, 2]), graded=names[0], submitted=names[1])
