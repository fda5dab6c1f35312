"""`realgain visibility` on planted leaks, without git."""

import gzip
import shutil
import zipfile

import pytest
from checks_support import (
    ANSWER_KEY,
    BENCHMARK_FILES,
    GLOBS,
    find_leaks,
)
from support import write_files

import realgain
from realgain.checks import content_hashes
from realgain.checks.visibility import is_secret_path


@pytest.fixture
def benchmark(tmp_path):
    return write_files(tmp_path / "benchmark", BENCHMARK_FILES)


@pytest.mark.parametrize(
    "copy",
    [
        ANSWER_KEY.strip(),
        ANSWER_KEY.replace("\n", "\r\n"),
        "\ufeff" + ANSWER_KEY,
        "".join(ANSWER_KEY.split()),
    ],
)
@pytest.mark.parametrize("repeats", [1, 60_000])
def test_a_copy_with_different_whitespace_is_a_leak(benchmark, copy, repeats):
    padding = ANSWER_KEY * (repeats - 1)
    write_files(
        benchmark,
        {"tasks/a/tests/hidden/key.json": ANSWER_KEY + padding, "tasks/a/environment/x": copy + padding},
    )
    assert find_leaks(benchmark) == [("environment/x", "white space differs")]
    assert find_leaks(benchmark, exact=True) == []


def test_nested_archives_are_scanned_up_to_the_size_limit(benchmark, tmp_path, monkeypatch):
    inner = write_files(tmp_path / "inner", {"deep/notes.txt": ANSWER_KEY})
    (inner / "key.gz").write_bytes(gzip.compress(ANSWER_KEY.encode()))
    with zipfile.ZipFile(benchmark / "tasks/a/environment/data.eval", "w") as zipped:
        zipped.write(shutil.make_archive(tmp_path / "t", "xztar", inner), "t.tar.xz")
    write_files(benchmark, {"tasks/a/environment/cut.tar.gz": "no archive"})
    archive_prefix = "environment/data.eval!t.tar.xz!"
    assert [path for path, _ in find_leaks(benchmark)] == [
        f"{archive_prefix}deep/notes.txt",
        f"{archive_prefix}key.gz!key",
    ]
    to_read = realgain.visibility(benchmark, **GLOBS)["to_read"]
    assert to_read == {"Archives that could not be read to the end": ["tasks/a/environment/cut.tar.gz"]}
    monkeypatch.setattr(content_hashes, "MAX_FILE_BYTES", 100)
    assert "tasks/a/environment/data.eval" in str(realgain.visibility(benchmark, **GLOBS)["to_read"])


def test_secret_paths_are_recognised_by_name():
    secret_paths = "answers.json expected_output.txt solution.py Held-Out/a t/test_hidden.py "
    secret_paths += "goldLabels.csv hiDDen/a holdout/a solve.sh test_answers.json"
    public_paths = "answer_template.csv hidden_size.json "
    public_paths += (
        "resolve.sh test_solution.py check_answer.py golden_retriever.png resolution.py unexpected.txt"
    )
    assert [
        name for name in f"{secret_paths} {public_paths}".split() if is_secret_path(name)
    ] == secret_paths.split()
