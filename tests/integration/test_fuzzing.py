"""Mutated input gives a result or an error message, never a traceback."""

import random
import subprocess
import sys

import pytest
from support import REPOSITORY
from table_support import SPREADSHEET_CSV, make_clean_frame

from realgain.cli.main import main


@pytest.mark.parametrize("name", ["s.csv", "s.jsonl", "s.parquet"])
def test_corrupt_files_never_give_a_traceback(tmp_path, name):
    rng = random.Random(0)
    original = {"s.csv": SPREADSHEET_CSV.encode(), "s.parquet": make_clean_frame().to_parquet()}.get(name)
    original = original or make_clean_frame().to_json(orient="records", lines=True).encode()
    for _ in range(100):
        corrupted = bytearray(original)
        for _ in range(rng.randint(1, 3)):
            offset = rng.randrange(len(corrupted))
            corrupted[offset : offset + rng.randint(0, 3)] = rng.choice(
                [b"", b'"', b"\n", b";", b",", b"\0", b"\xff", b"{", b"9", b"\r"]
            )
        (file := tmp_path / name).write_bytes(corrupted)
        assert main(["compare", str(file)]) in (0, 2)


def test_the_fuzzer_runs(tmp_path):
    argv = [sys.executable, REPOSITORY / "scripts/fuzz.py", "--cases", "5", "--keep", tmp_path]
    case_count, summary = subprocess.run(argv, capture_output=True, text=True).stdout.split(" ", 1)
    assert (int(case_count) > 100, summary) == (True, "cases, 0 findings\n")
