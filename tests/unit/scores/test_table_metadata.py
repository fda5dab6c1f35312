"""The metadata columns of a score table."""

import pytest
from support import make_paired_frame, make_score_table

from realgain.errors import Refusal
from realgain.scores.table import get_warnings, is_lower_better

ROWS = make_paired_frame([0, 1], [1, 1])


def test_a_warning_needs_no_harness_column():
    assert get_warnings(make_score_table(ROWS.assign(warning="Truncated."))) == ["Truncated."]


def test_a_direction_needs_no_harness_column():
    assert is_lower_better(make_score_table(ROWS.assign(lower_is_better=True)))
    assert not is_lower_better(make_score_table(ROWS))


def test_content_identifies_questions_only_in_a_harness_log():
    rows = ROWS.assign(content=list("abcd"), warning=None)
    assert list(make_score_table(rows)["item"]) == ["0", "1", "0", "1"]
    with pytest.raises(Refusal, match="none is in both logs"):
        make_score_table(rows.assign(harness="lm-eval"))
