"""Input beyond each limit in docs/formats.md, and the inputs that scripts/fuzz.py has found."""

import gzip
import os
import struct
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pyarrow
import pytest
from file_format_support import (
    CSV_HEADER,
    MIB,
    encode_json_lines,
    make_parquet,
    make_tar,
    make_tar_header,
    make_workbook,
    make_zip,
)
from support import run_command, write_entry

import realgain
from realgain.entries.loader import load_entry
from realgain.grading import code_extraction
from realgain.utils import files

EXPANSION_MESSAGE = "more than the limit of 200 times its size"


LEADERBOARD_RESULT = {
    "name": "n",
    "folder": "f",
    "resolved": "x",
    "per_instance_details": {"a": {"resolved": True}},
}


def make_gzip_bomb(start, filler=b"a"):
    return gzip.compress(start) + gzip.compress(filler * (MIB // len(filler))) * 2000


def make_parquet_bomb(nested=False):
    texts = pyarrow.DictionaryArray.from_arrays(np.zeros(100_000, "int32"), ["x" * 500_000])
    items = pyarrow.ListArray.from_arrays(np.arange(100_001), texts) if nested else texts
    return make_parquet({"item": items, "score": np.zeros(100_000)}, write_statistics=False)


def make_parquet_with_false_row_count():
    data = make_parquet({"item": range(50), "score": [1] * 50})
    footer = len(data) - 8 - struct.unpack("<I", data[-8:-4])[0]
    # In Thrift, 0x16 starts a 64-bit field, and a number is doubled.
    return data[:footer] + data[footer:].replace(b"\x16\x64", b"\x16\x14", 1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv.gz", lambda: make_gzip_bomb(CSV_HEADER), EXPANSION_MESSAGE),
        ("a.jsonl.gz", lambda: make_gzip_bomb(b'{"item": "'), EXPANSION_MESSAGE),
        ("a.tgz", lambda: make_gzip_bomb(make_tar_header(2000 * MIB)), EXPANSION_MESSAGE),
        ("a.tgz", lambda: make_gzip_bomb(make_tar_header(2000 * MIB, tarfile.XHDTYPE)), EXPANSION_MESSAGE),
        (
            "a.tar",
            lambda: make_tar((f"{n}.csv.gz", gzip.compress(bytes(MIB))) for n in range(80)),
            EXPANSION_MESSAGE,
        ),
        ("a.eval", lambda: make_zip({"header.json": b"{}"}, declared_size=1000 * MIB), EXPANSION_MESSAGE),
        ("a.eval", lambda: make_zip({"header.json": bytes(MIB)}, declared_size=2), "wrong size"),
        ("a.xlsx", lambda: make_zip({"xl/workbook.xml": bytes(MIB)}, declared_size=2), "wrong size"),
        ("a.xlsx", lambda: make_workbook(b"</row>", b"<c/>" * 600_000 + b"</row>"), "1,000,000 XML tags"),
        ("a.parquet", make_parquet_bomb, EXPANSION_MESSAGE),
        ("a.parquet", lambda: make_parquet_bomb(nested=True), EXPANSION_MESSAGE),
        ("a.parquet", make_parquet_with_false_row_count, "declares 10 rows, and has 50"),
        ("a.csv", lambda: b"item,score" + b",c" * 60_000 + b"\n1,1\n", "header is longer than the limit"),
        ("a.csv", lambda: CSV_HEADER + b"\n" * 50_000_001, "limit of 50,000,000 rows"),
        (
            "a.csv",
            lambda: b"metric,item,score\n" + b"".join(b"%d,q,1\n" % n for n in range(1001)),
            "1,001 metrics",
        ),
        (
            "a.jsonl",
            lambda: encode_json_lines({"doc_id": n, "filtered_resps": [], n: 1} for n in range(1001)),
            "1,001 metrics",
        ),
        ("a.jsonl", lambda: b'{"score": 1, "item": ' + b"[" * 101 + b"]" * 101 + b"}", "limit of 100 levels"),
        (
            "a.csv",
            lambda: (
                b"version,run,item,score\n"
                + b"".join(b"%d,%d,%d,1\n" % (n % 2, n // 2, n // 2) for n in range(20_002))
            ),
            "10,001 runs by 10,001 items",
        ),
        ("a.csv", lambda: CSV_HEADER + "a,1,\uff11\n".encode(), "line 2: the score '\uff11' is not a number"),
        (
            "a.jsonl",
            lambda: encode_json_lines([{"item": 1, "score": "\ud800"}]),
            "line 1: the score '\\ud800' is not a",
        ),
        (
            "a.jsonl",
            lambda: encode_json_lines([{"doc_id": [], "filter": "f", "filtered_resps": [], "acc": 1}]),
            "item column, got lists",
        ),
    ],
)
def test_scores_beyond_a_limit_are_rejected(tmp_path, capsys, name, content, message):
    (file := tmp_path / name).write_bytes(content())
    status, stderr_text = run_command(capsys, "compare", file)
    assert status == 2
    assert message in stderr_text


@pytest.mark.parametrize(
    ("arguments", "name", "message"),
    [
        ("audit {}", "a.csv", "limit of 2,048 MiB"),
        ("grade {}", "a.jsonl", "line 1: longer than the limit of 128 MiB"),
        ("paper {} out", "card.json", "limit of 64 MiB"),
        ("card {}", "card.json", "limit of 64 MiB"),
        ("luck --rate 0.1 --claims {}", "a.csv", "limit of 64 MiB"),
        ("run --configfile {}", "a.yaml", "limit of 16 MiB"),
    ],
)
def test_a_file_larger_than_the_memory(tmp_path, arguments, name, message):
    (tmp_path / name).write_text('{"response": "')
    os.truncate(tmp_path / name, 5 << 30)
    limited_argv = ["prlimit", f"--as={4 << 30}", Path(sys.executable).with_name("realgain")]
    process = subprocess.run(
        [*limited_argv, *arguments.format(name).split()], cwd=tmp_path, capture_output=True, text=True
    )
    assert (process.returncode, process.stderr.count("\n")) == (2, 1)
    assert message in process.stderr


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        (
            "probe {}",
            b"id,kind,response,reference\n1,numeric,0,#DIV/0!\n",
            "line 2: the reference is #DIV/0!",
        ),
        ("luck --rate 0.1 --claims {}", make_workbook(), "Save the table as CSV"),
        (
            "grade {}",
            encode_json_lines([{"kind": "judge_score", "response": "1", "scale": [0, 10**400]}]),
            "needs a `scale`",
        ),
        ("grade {}", encode_json_lines([{"kind": "ab" * 50_000, "response": "1"}]), "there is no kind 'abab"),
        (
            "compare {0}#n {0}#n",
            encode_json_lines([{"leaderboards": [{"name": "b", "results": [LEADERBOARD_RESULT]}]}]),
            "missing or malformed",
        ),
    ],
    ids=range(5),
)
def test_inputs_from_the_fuzzer_are_rejected(tmp_path, capsys, arguments, content, message):
    (file := tmp_path / "file").write_bytes(content)
    status, stderr_text = run_command(capsys, *arguments.format(file).split())
    assert (status, message in stderr_text, len(stderr_text) < 5000) == (2, True, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("notes: " + "[" * 40 + "]" * 40, "30 levels"),
        ("notes: [" + "1," * 300_000, "100,000 values"),
        (f"notes: [&a {'x' * MIB}" + ", *a" * 16 + "]", "limit of 16 MiB"),
        ("notes: !!int x", "starts with ! in quotes"),
        (f"files: {{a: {'x' * 5000}}}", "File name too long"),
    ],
    ids=range(5),
)
def test_yaml_beyond_a_limit_is_rejected(tmp_path, text, message):
    with (write_entry(tmp_path) / "entry.yaml").open("a") as file:
        file.write(text)
    with pytest.raises(realgain.Refusal, match=message):
        load_entry(tmp_path)


@pytest.mark.parametrize(
    ("line", "message"), [("[" * 5000, "JSON object"), (" " * 10_000, "longer")], ids=range(2)
)
def test_malformed_step_rows_are_rejected(tmp_path, monkeypatch, line, message):
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 10_000)
    (file := tmp_path / "rows.jsonl").write_text("{}\n" + line)
    with pytest.raises(realgain.Refusal, match=f"line 2: .*{message}"):
        list(files.read_rows(file))


@pytest.mark.parametrize(
    "suffix", ["`" * 190_000 + "!", "```" + " " * 190_000 + "!", "a" + ".b" * 600 + "()"], ids=range(3)
)
def test_a_program_is_extracted_before_a_long_repetition(suffix):
    assert code_extraction.extract_program(f"def f(x):\n    return x\n{suffix}").text.startswith(
        "def f(x):\n    return x\n"
    )
