"""References with a decimal comma."""

from functools import partial

import pytest

import realgain
from realgain.errors import Refusal
from realgain.transforms.reading import read_scores, read_table

SCORES_CSV = (
    "version;item;score;response;reference\nv1;a;1;7;7\nv1;b;0;1125;1,125\nv2;a;1;7;7\nv2;b;1;1.125;1,125\n"
)


def grade_csv(directory, text, kind="numeric"):
    (file := directory / "answers.csv").write_text(f"response;reference\n{text}")
    return list(realgain.grade(file, kind=kind)["score"])


@pytest.mark.parametrize("kind", ["numeric", "numeric-strict", "math"])
def test_one_decimal_comma_settles_the_column(tmp_path, kind):
    rows = "0.5;0,5\n2.375;2,375\n2375;2,375\n2,375;2,375\n4200;4.200\n-1.625;-1,625\n5;0,5\n"
    assert grade_csv(tmp_path, rows, kind) == [1, 1, 0, 1, 1, 1, 0]


def test_a_thousands_separator_settles_the_column(tmp_path):
    assert grade_csv(tmp_path, "2375;2,375\n1200000;1,200,000\n") == [1, 1]


def test_a_latex_list_is_no_decimal_comma(tmp_path):
    assert grade_csv(tmp_path, "1,2;1,2\n2375;2,375\n\\pi;\\pi\n", "math") == [1, 1, 1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("7;7\n2375;2,375\n", "line 3: the reference '2,375' could have a decimal comma or a thousands"),
        ("1;0,5\n1;2,375\n1;1.5\n", "line 3: .*'0,5' implies a decimal comma and '1.5' a decimal point"),
    ],
)
def test_an_ambiguous_column_is_rejected(tmp_path, rows, message):
    with pytest.raises(Refusal, match=message):
        grade_csv(tmp_path, rows)


@pytest.mark.parametrize(
    "read_file",
    [
        partial(realgain.compare, regrade="numeric"),
        partial(read_scores, text=True),
        partial(read_table, columns={"prompt": ""}),
    ],
    ids=["compare", "read_scores", "read_table"],
)
def test_every_reader_of_references_rejects_an_ambiguous_column(tmp_path, read_file):
    (file := tmp_path / "scores.csv").write_text(SCORES_CSV)
    with pytest.raises(Refusal, match="line 3: the reference '1,125' could have a decimal comma"):
        read_file(file)


def test_ambiguous_references_are_no_error_where_they_are_not_read(tmp_path):
    (file := tmp_path / "scores.csv").write_text(SCORES_CSV)
    assert realgain.compare(file).difference == 0.5
