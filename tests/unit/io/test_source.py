"""Decompression, size limits and JSON parsing."""

import gzip

import pytest
from file_format_support import CSV_HEADER, make_tar

import realgain
from realgain.errors import Refusal
from realgain.io import compression, source
from realgain.transforms.reading import read_scores


def test_the_size_limit_applies_after_decompression(tmp_path):
    (file := tmp_path / "a.gz").write_bytes(gzip.compress(bytes(1000)))
    assert source.make_file_source(file).read_bytes(1000) == bytes(1000)
    with pytest.raises(realgain.Refusal, match="uncompressed size exceeds"):
        source.make_file_source(file).read_bytes(999)


def test_real_data_may_exceed_the_minimum_decompression_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(compression, "MIN_DECOMPRESSION_LIMIT", 1000)
    table = CSV_HEADER + b"".join(b"a,%d,1\n" % n for n in range(20_000))
    (file := tmp_path / "a.tgz").write_bytes(gzip.compress(make_tar([("a.csv.gz", gzip.compress(table))])))
    assert len(read_scores(file)) == 20_000


@pytest.mark.parametrize(
    ("escaped", "expected"),
    [
        (r"\ud800", r"\ud800"),
        (r"\udc00\ud83d\ude00", "\\udc00\U0001f600"),
        (r"\\ud800", r"\ud800"),
        (r"\\\uD800", r"\\uD800"),
    ],
)
def test_a_lone_surrogate_becomes_its_escape(escaped, expected):
    assert source.parse_json(f'["{escaped}", NaN]'.encode(), "a")[0] == expected


def test_a_record_must_be_an_object(tmp_path):
    (file := tmp_path / "a.jsonl").write_text("{}\n[1]\n")
    with pytest.raises(Refusal, match="line 2: expected a JSON object, got list"):
        list(source.make_file_source(file).read_records())
