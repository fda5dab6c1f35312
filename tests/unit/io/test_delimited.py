"""CSV rules, which must be the same with and without pandas."""

import io
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import realgain
from realgain.errors import Refusal
from realgain.io import csv_rules as header
from realgain.io import source
from realgain.io.columns import ColumnSchema
from realgain.io.csv_rules import iter_csv_rows
from realgain.io.delimited import read_delimited
from realgain.scores.rows import make_row_locator
from realgain.transforms.reading import read_table


def test_short_rows(tmp_path, monkeypatch):
    (file := tmp_path / "a.csv").write_text(f"prompt,reference,note\n{'x' * 200_000},7\ny,8\n")
    rows = read_table(file)
    assert (list(rows["prompt"].str.len()), list(rows["reference"])) == ([200_000, 1], ["7", "8"])
    monkeypatch.setattr(header, "MAX_RAGGED_ROWS", 1)
    with pytest.raises(realgain.Refusal, match="not as wide as the header"):
        read_table(file)


@pytest.mark.parametrize(
    "body",
    [
        '1,5" disk\n2,"two\nlines"\n3,x\n',
        '1,"two\r\n""lines"",\n"\n2,a "b" c"\n3,"d"e"\n',
        '1,"a,"\n2,"\n"\n3,""""\n4,6 x 5"',
    ],
)
def test_quotes_are_read_as_pandas_reads_them(tmp_path, body):
    (file := tmp_path / "a.csv").write_bytes(f"id,prompt\n{body}".encode())
    assert list(read_table(file)["prompt"]) == list(pd.read_csv(file)["prompt"])


def test_a_literal_quote_does_not_hide_an_unclosed_one(tmp_path):
    (file := tmp_path / "a.csv").write_text('id,prompt\n1,5" disk\n2,"open\n3,x\n')
    with pytest.raises(Refusal, match="a quote is never closed"):
        read_table(file)


SCHEMA = ColumnSchema(("run", "claims"), ("run", "claims"), {})
LINES = [
    "a,1,x",
    " b , 2 ,",
    "c,3",
    "d",
    "e,4,x,y",
    "f,5,,",
    "",
    ",,",
    ",,x",
    "# note",
    "#,6,",
    "run,claims,note",
]
LINES += ['"g,h",7,', '"two\nlines",8,', 'i,9,"unclosed', '5" disk,1,']


def read_with_pandas(file_source, schema):
    rows, _ = read_delimited(file_source, schema)
    locations = map(make_row_locator(file_source.name, rows), range(len(rows)))
    return zip(locations, rows.to_dict("records"), strict=True)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(LINES), max_size=5), st.sampled_from(["\n", "\r\n"]), st.booleans())
@example(["a,1,x", "c,3"], "\n", False)
def test_rows_and_errors_are_the_same_without_pandas(lines, newline, has_final_newline):
    data = newline.join(["Title", "run,claims,note", *lines, *([""] if has_final_newline else [])]).encode()
    file_source = source.Source("a.csv", Path("a.csv"), lambda: io.BytesIO(data), len(data), len(data))

    def get_outcome(read_rows):
        try:
            return list(read_rows(file_source, SCHEMA))
        except Refusal as error:
            return str(error)

    assert get_outcome(iter_csv_rows) == get_outcome(read_with_pandas)
