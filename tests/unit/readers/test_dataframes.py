"""A score table survives a round trip through each file format."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from realgain.scores.rows import to_records
from realgain.transforms.reading import read_scores
from realgain.utils.files import write_rows

WRITERS = {
    "plain.csv": lambda frame, file: frame.to_csv(file, index=False),
    "bom.csv": lambda frame, file: frame.to_csv(
        file, index=False, encoding="utf-8-sig", lineterminator="\r\n"
    ),
    "semicolons.csv": lambda frame, file: frame.to_csv(file, index=False, sep=";", decimal=","),
    "utf16.tsv": lambda frame, file: frame.to_csv(file, index=False, sep="\t", encoding="utf-16"),
    "table.csv.gz": lambda frame, file: frame.to_csv(file, index=False),
    "table.csv.tar.gz": lambda frame, file: frame.to_csv(
        file, index=False, compression={"method": "tar", "archive_name": "table.csv"}
    ),
    "table.jsonl": lambda frame, file: write_rows(file, to_records(frame)),
    "table.json": lambda frame, file: file.write_text(json.dumps(frame.to_dict("records"), indent=1)),
    "table.parquet": lambda frame, file: frame.to_parquet(file),
    "table.xlsx": lambda frame, file: frame.to_excel(file, index=False),
}
TEXTS = st.text(" \t\n\"',;|#\\[{%.-07eaZ\u00e9\u6a21\U0001f600", max_size=8)
LABELS = st.sampled_from(["007", "7", "1e5", "NA", "true"]) | TEXTS.map(str.strip).filter(bool)
# Workbooks are written with 16 significant digits.
SCORES = st.floats(-1e50, 1e50, allow_subnormal=False).map(lambda score: float(f"{score:.15g}")) | st.just(
    np.nan
)
ROWS = st.lists(st.tuples(LABELS, SCORES, TEXTS), min_size=1, max_size=6, unique_by=lambda row: row[0])


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=8)
@given(rows=ROWS)
def test_a_table_survives_a_round_trip(name, rows):
    frame = pd.DataFrame(rows, columns=["item", "score", "response"])
    frame.insert(0, "version", "v1")
    with tempfile.TemporaryDirectory() as directory:
        WRITERS[name](frame, file := Path(directory, name))
        actual = read_scores(file, text=True)
    for column in ("version", "item", "response"):
        assert list(actual[column]) == list(frame[column])
    np.testing.assert_array_equal(actual["score"], frame["score"])
