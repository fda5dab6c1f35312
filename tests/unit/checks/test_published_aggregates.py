"""Published values are compared at their printed precision."""

import pandas as pd
import pytest
from checks_support import rank_by_mean


@pytest.mark.parametrize(
    ("values", "matches"),
    [
        ("0.33 0.54", [True, True]),
        ("33.3 54", [True, True]),
        ("33% 54.0%", [True, True]),
        ("0.3 0.5", [True, True]),
        ("0.333 0.5", [True, False]),
        ("0.3334 0.5400", [False, True]),
        ("33.3 0.54", [True, False]),
        ("0 1", [False, False]),
        ("0.33% 0.54%", [False, False]),
    ],
)
def test_published_values_match_to_their_digits(values, matches):
    published = pd.DataFrame({"agent": ["a0", "a1"], "value": values.split()})
    result = rank_by_mean([[0, 0, 1], [0.54] * 3], published=published)
    assert sorted(row["match"] for row in result["aggregate_check"]) == sorted(matches)
