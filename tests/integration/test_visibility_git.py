"""`realgain visibility` on git repositories."""

import gzip
import os
import shutil
import subprocess

import pytest
from checks_support import (
    ANSWER_KEY,
    BENCHMARK_FILES,
    GLOBS,
    find_leaks,
    run_git,
)
from support import write_files

import realgain
from realgain import Refusal
from realgain.checks.visibility import UNFOLLOWED_LINKS


@pytest.fixture
def benchmark(tmp_path):
    return write_files(tmp_path / "benchmark", BENCHMARK_FILES)


@pytest.mark.parametrize("git_command", ["commit -m gone", "commit --amend -m hidden", "gc"])
@pytest.mark.parametrize("compressed", [False, True])
def test_a_deleted_file_is_found_in_git_history(benchmark, git_command, compressed):
    repository = write_files(
        benchmark / "tasks/a/environment/repo", {"x.json": ANSWER_KEY, "answers.csv": "old", "a": "a"}
    )
    (repository / "x.json").write_bytes(
        gzip.compress(ANSWER_KEY.encode()) if compressed else ANSWER_KEY.encode()
    )
    run_git(repository, "init", "add .", "commit -m a", "rm x.json answers.csv", git_command)
    if compressed:
        shutil.make_archive(repository, "gztar", repository)
        shutil.rmtree(repository)
    result = realgain.visibility(benchmark, **GLOBS)
    (leak,), (deleted_file,) = (
        result["leaks"],
        result["to_read"]["Files in a visible history that are named like answers"],
    )
    assert (
        ".git!" in leak["visible_file"],
        leak["visible_file"].removesuffix("!x")[-7:],
        deleted_file[-12:],
    ) == (
        True,
        "/x.json",
        "/answers.csv",
    )


def test_commands_in_the_benchmarks_git_config_never_run(benchmark, tmp_path):
    """Asked for an object that it lacks, git would fetch it through the configured command."""
    marker_file = tmp_path / "ran"
    for directory in (benchmark, write_files(benchmark / "tasks/a/environment/repo", {"a": "a"})):
        run_git(
            directory, "init", "add README.md tasks/b" if directory == benchmark else "add .", "commit -m a"
        )
        with (directory / ".git/config").open("a") as config:
            config.write(
                f'[core]\nfsmonitor = touch {marker_file}\n[remote "origin"]\npromisor = true\nurl = .\n'
            )
            config.write(f"uploadpack = touch {marker_file}; false\n[extensions]\npartialClone = origin\n")
    assert find_leaks(benchmark) == find_leaks(benchmark, rev="HEAD") == []
    blob = subprocess.check_output(["git", "hash-object", "README.md"], cwd=benchmark, text=True).strip()
    (benchmark / ".git/objects" / blob[:2] / blob[2:]).unlink()
    with pytest.raises(Refusal, match="partial clone"):
        find_leaks(benchmark, rev="HEAD")
    assert not marker_file.exists()
    subprocess.run(
        ["git", "cat-file", "-p", blob], cwd=benchmark, capture_output=True, env={"PATH": os.environ["PATH"]}
    )
    assert marker_file.exists()


@pytest.mark.parametrize("rev", [None, "HEAD"])
def test_symlinks_are_followed_or_reported(benchmark, rev):
    for name, target in (
        ("directory", "../tests"),
        ("file", "../tests/hidden/key.json"),
        ("nowhere", "gone"),
    ):
        (benchmark / "tasks/a/environment" / name).symlink_to(target)
    (benchmark / "tasks/c").symlink_to(benchmark.parent)
    run_git(benchmark, "init", "add .", "commit -m a")
    result = realgain.visibility(benchmark, **GLOBS, rev=rev)
    assert [leak["visible_file"] for leak in result["leaks"]] == [
        "environment/directory/hidden/key.json",
        "environment/file",
    ]
    assert result["to_read"][UNFOLLOWED_LINKS] == ["tasks/c", "tasks/a/environment/nowhere"]


def test_a_visible_secret_and_looser_globs(benchmark):
    assert find_leaks(benchmark, grader="tests/hidden/*", visible="tests/*") == [
        ("tests/hidden/key.json", "itself")
    ]
    write_files(benchmark, {"tasks/a/environment/x": ANSWER_KEY, "tasks/c/environment": "a file"})
    assert len(find_leaks(benchmark, visible="environment")) == 1
    assert len(find_leaks(benchmark, tasks="./tasks/*/", grader="tests/", visible="environment/**/*")) == 1
    run_git(benchmark, "init", "add .", "commit -m a", "clone --bare . ../bare", "worktree add ../other")
    assert len(find_leaks(benchmark / "tasks/a", tasks=None, rev="HEAD")) == 1
    assert (
        len(find_leaks(benchmark.parent / "bare", rev="HEAD"))
        == len(find_leaks(benchmark.parent / "other", rev="HEAD"))
        == 1
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"visible": ["environment/*", "enviroment/*"]},
            r"'enviroment/\*'` matches no file; did you mean 'environment/\*'",
        ),
        ({"grader": "test/*"}, r"did you mean 'tests/\*'"),
        ({"tasks": "task/*"}, r"did you mean 'tasks/\*'"),
        ({"grader": "tests/empty.py"}, "is empty"),
        ({"rev": "--mian"}, "has no revision '--mian'"),
    ],
)
def test_options_that_match_nothing_are_rejected(benchmark, options, message):
    run_git(benchmark, "init", "add .", "commit -m a")
    with pytest.raises(Refusal, match=message):
        find_leaks(benchmark, **options)
