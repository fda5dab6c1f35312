"""After any change to a project, an ordinary run gives the same card as a clean run."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from support import (
    JOB_LINE,
    REPOSITORY,
    Project,
    edit_entry,
    replace_in_file,
    save_stub_model,
    save_tiny_model,
    write_files,
)

ADAPTER = """
import os, pathlib, subprocess, time
import pandas as pd
from . import helper

def transform(scores: pd.DataFrame, scale: float):
    if pid_file := os.environ.get("BLOCK_AFTER_WRITING"):
        child = subprocess.Popen(["sleep", "600"])
        pathlib.Path(pid_file).write_text(f"{os.getpid()} {child.pid}")
        time.sleep(600)
    bonus = float((pathlib.Path(__file__).parent / "bonus.txt").read_text())
    is_end = scores["version"] == "end"
    return scores.assign(score=scores["score"] * scale * helper.FACTOR + bonus * is_end)
"""
PIN = {"repo": "lab/run", "commit": "a" * 40, "path": "scores.csv"}
OLD_TIMESTAMP = 1_000_000_000


def format_scores(start_passes, end_passes):
    """Return a table of 50 items, whose size in bytes is always the same."""
    passes = {"start": start_passes, "end": end_passes}
    rows = (f"{version},{item},{int(item < passes[version])}\n" for version in passes for item in range(50))
    return "version,item,score\n" + "".join(rows)


def write_project(project, name="demo"):
    entry = project.write_entry(
        name,
        ADAPTER,
        claims={"better": {"text": "It got better.", "check": "gain"}},
        files={"table": "scores.csv"},
        steps={
            "raw": {"kind": "python", "function": "read_scores", "needs": {"results": "table"}},
            "scores": {
                "kind": "python",
                "function": "adapter.transform",
                "needs": {"scores": "raw"},
                "with": {"scale": 1},
            },
        },
        measures={"gain": {"title": "Gain", "function": "gain", "needs": {"scores": "scores"}}},
    )
    return write_files(
        entry, {"scores.csv": format_scores(10, 29), "helper.py": "FACTOR = 1", "bonus.txt": "0"}
    )


def swap_file(path, text):
    """Replace `path` as `mv` or `cp -p` would, by a file with an old mtime."""
    replacement = path.with_name("replacement")
    replacement.write_text(text)
    os.utime(replacement, (OLD_TIMESTAMP, OLD_TIMESTAMP))
    replacement.replace(path)


def get_gain(project):
    return round(project.read_card("demo")["measures"]["gain"]["value"], 3)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def test_a_file_that_is_replaced_by_an_older_or_invalid_one(project):
    project.environment.pop("PYTHONDONTWRITEBYTECODE", None)
    entry = write_project(project)
    swap_file(entry / "helper.py", "FACTOR = 1")
    project.run("demo")
    assert get_gain(project) == 0.38

    swap_file(entry / "scores.csv", format_scores(29, 10))
    project.run("demo")
    assert get_gain(project) == -0.38

    # With the size and mtime of the source whose bytecode is cached.
    swap_file(entry / "helper.py", "FACTOR = 2")
    project.run("demo")
    assert get_gain(project) == -0.76

    swap_file(entry / "bonus.txt", "1")
    project.run("demo")
    assert get_gain(project) == 0.24

    (entry / "scores.csv").touch()
    assert project.run("demo") == set()

    # The old card must hide neither an error in an imported file, nor a step that failed in an earlier run.
    swap_file(entry / "helper.py", "FACTOR = (")
    assert "helper.py, line 1" in project.run_expecting_error("demo")
    swap_file(entry / "helper.py", "FACTOR = 1 / 0")
    for _ in range(2):
        project.run(succeeds=False)


def test_a_file_that_is_added_where_an_adapter_globs(project):
    adapter = "import pathlib\nfrom realgain.finding import Finding\n"
    adapter += "def count(): return Finding(value=len(list(pathlib.Path(__file__).parent.glob('logs/*'))))"
    entry = project.write_entry(
        "demo", adapter, measures={"count": {"title": "N", "function": "adapter.count"}}
    )
    for count in (1, 2):
        write_files(entry, {f"logs/{count}.txt": ""})
        project.run("demo")
        assert project.read_card("demo")["measures"]["count"]["value"] == count
    write_files(entry, {"README.md": ""})
    assert project.run("demo") == set()


def test_a_copy_without_snakemake_state(tmp_path):
    write_project(original := Project(tmp_path / "original"))
    original.run()
    ignore = shutil.ignore_patterns(".snakemake")
    copy = Project(shutil.copytree(original.directory, tmp_path / "copy", ignore=ignore))
    assert copy.run() == set()
    replace_in_file(copy.directory / "config/entries/demo/entry.yaml", "scale: 1", "scale: 2")
    assert copy.run() == {"demo: python scores", "demo: measure", "demo: card", "site"}
    assert get_gain(copy) == 0.76


def test_card_json_as_the_target_behind_a_download(project):
    entry, config = write_project(project), {"mirror": "mirror"}
    write_files(
        project.directory / "mirror/github/lab/run" / PIN["commit"], {"scores.csv": format_scores(10, 15)}
    )
    project.run("results/demo/card.json", **config)

    with edit_entry(entry) as fields:
        fields |= {"files": {}, "artefacts": {"table": PIN}}
    project.run("results/demo/card.json", **config)
    assert get_gain(project) == 0.1
    assert project.run("results/demo/card.json", **config) == set()

    (project.directory / "results/demo/download.json").unlink()
    replace_in_file(entry / "entry.yaml", "scale: 1", "scale: 2")
    project.run("results/demo/card.json", **config)
    assert get_gain(project) == 0.2


def test_a_live_run_keeps_its_lock_and_a_killed_run_ends_its_jobs_and_resumes(project):
    write_project(project)
    pid_file = project.directory / "pids"
    environment = project.environment | {"BLOCK_AFTER_WRITING": str(pid_file)}
    run = subprocess.Popen(
        project.build_argv(), cwd=project.directory, env=environment, stderr=subprocess.DEVNULL
    )
    wait_until(lambda: pid_file.exists() and pid_file.read_text())
    project.run(succeeds=False)
    assert "LockException" in project.output
    # Snakemake deletes its directory of locks when a run on other outputs ends, which must not end our jobs.
    shutil.copytree(project.directory / ".snakemake/locks", project.directory / "locks")
    project.run("fetch")
    time.sleep(0.3)
    assert all(is_running(int(pid)) for pid in pid_file.read_text().split())
    shutil.copytree(project.directory / "locks", project.directory / ".snakemake/locks", dirs_exist_ok=True)

    run.kill()
    wait_until(lambda: not any(is_running(int(pid)) for pid in pid_file.read_text().split()))
    run.wait()
    project.run()
    assert get_gain(project) == 0.38

    argv = [sys.executable, "-m", "snakemake", "--snakefile", REPOSITORY / "Snakefile", "--cores", "all"]
    process = subprocess.run(argv, cwd=project.directory, capture_output=True, text=True, check=True)
    assert "Nothing to be done" in process.stderr + process.stdout


def test_a_moved_project_with_a_local_checkpoint(tmp_path):
    project = Project(tmp_path / "before")
    save_stub_model(project.write_generate_entry() / "checkpoint")
    project.use_stub_engine()
    project.run("demo")
    project.directory = project.directory.rename(tmp_path / "after")
    assert project.run("demo") == set()
    write_files(project.directory, {"config/entries/demo/items.jsonl": '{"item": "one"}\n{"item": "two"}\n'})
    project.run("demo")
    assert "1 of 1 prompts" in project.output
    assert project.read_card("demo")["measures"]["count"]["value"] == 2


def select_old_fields(new, old):
    """Return `new` without the fields that later releases added, at any depth."""
    if isinstance(old, dict):
        return {key: select_old_fields(new[key], value) for key, value in old.items()}
    if isinstance(old, list):
        return list(map(select_old_fields, new, old, strict=True))
    return new


@pytest.mark.slow
def test_a_project_of_the_first_release_opens_and_generates_nothing(tmp_path):
    archive = subprocess.run(["git", "archive", "b8df49e"], cwd=REPOSITORY, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    (release := tmp_path / "release").mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=release, check=True)
    project = Project(tmp_path / "project")
    save_tiny_model((entry := project.write_generate_entry()) / "checkpoint")
    with edit_entry(entry) as fields:
        fields["models"]["hub"] = {"hub": "HuggingFaceTB/SmolLM2-135M"}
        fields["steps"]["ask-hub"] = fields["steps"]["ask"] | {"model": "hub"}
        fields["measures"]["count"]["needs"]["rows"] = ["ask", "ask-hub"]
    project.environment["PYTHONPATH"] = str(release / "workflow/lib")
    argv = [sys.executable, "-m", "realgain", *project.build_argv()[1:]]
    output = subprocess.check_output(argv, cwd=project.directory, env=project.environment, text=True)
    assert output.count("loading") == 2
    old_card, old_answers = project.read_card("demo"), project.read_cache()

    project.environment = dict(os.environ)
    project.run()
    assert "loading" not in project.output
    assert project.read_cache() == old_answers
    assert select_old_fields(project.read_card("demo"), old_card) == old_card


class RandomActions:
    """What users do to a project between runs."""

    def __init__(self, project, seed):
        self.project, self.rng = project, random.Random(seed)

    @property
    def entry(self):
        return self.project.directory / "config/entries/demo"

    def edit_scale(self):
        with edit_entry(self.entry) as fields:
            fields["steps"]["scores"]["with"]["scale"] += 1

    def swap_table(self):
        swap_file(self.entry / "scores.csv", format_scores(*self.rng.sample(range(50), 2)))

    def swap_helper(self):
        swap_file(self.entry / "helper.py", f"FACTOR = {self.rng.randrange(1, 10)}")

    def swap_undeclared_file(self):
        swap_file(self.entry / "bonus.txt", str(self.rng.randrange(10)))

    def delete_result(self):
        path = self.rng.choice(sorted(self.project.directory.glob("results/**/*")))
        shutil.rmtree(path) if path.is_dir() else path.unlink()

    def truncate_result(self):
        if files := sorted(self.project.directory.glob("results/demo/**/*.json*")):
            swap_file(self.rng.choice(files), "")

    def toggle_second_entry(self):
        other = self.entry.with_name("other")
        shutil.rmtree(other) if other.exists() else write_project(self.project, "other")

    def copy_project(self):
        self.project.directory = shutil.copytree(
            self.project.directory,
            self._choose_destination(),
            ignore=shutil.ignore_patterns(*self.rng.choice([[], [".snakemake"], [".*"]])),
            copy_function=self.rng.choice([shutil.copy, shutil.copy2]),
        )

    def move_project(self):
        self.project.directory = self.project.directory.rename(self._choose_destination())

    def kill_run(self):
        """Kill the run alone, during one of the jobs that an edit gives it."""
        self.edit_scale()
        command = self.project.build_argv()
        with subprocess.Popen(command, cwd=self.project.directory, stderr=subprocess.PIPE, text=True) as run:
            job_lines = (line for line in run.stderr if JOB_LINE.match(line))
            for _ in range(self.rng.randint(1, 3)):
                next(job_lines)
            time.sleep(self.rng.random() / 2)
            children = psutil.Process(run.pid).children(recursive=True)
            run.kill()
        self.edit_scale()
        # A copy or a move in the next instant would race with the jobs' exit.
        wait_until(lambda: not any(is_running(child.pid) for child in children))

    def _choose_destination(self):
        return self.project.directory.with_name(f"project-{self.rng.random()}")


def read_published_files(project):
    files = [project.directory / "results/demo/card.json", *project.directory.glob("results/site/**/*.*")]
    return {str(file.relative_to(project.directory)): file.read_text() for file in files}


@pytest.mark.slow
@pytest.mark.parametrize("seed", json.loads(os.environ.get("REALGAIN_SEEDS", "[0]")))
def test_any_sequence_of_actions_gives_the_card_of_a_clean_run(tmp_path, seed):
    write_project(project := Project(tmp_path / "project"))
    project.run()
    actions = RandomActions(project, seed)
    names = [name for name, value in vars(RandomActions).items() if callable(value) and name[0] != "_"]
    actions.rng.shuffle(names)
    for index in range(0, len(names), 5):
        for name in names[index : index + 5]:
            getattr(actions, name)()
        if actions.rng.random() < 0.5:
            project.run(actions.rng.choice(["demo", "results/demo/card.json"]))
        project.run()
        clean = Project(tmp_path / f"clean-{index}")
        shutil.copytree(project.directory / "config", clean.directory / "config")
        clean.run()
        assert read_published_files(project) == read_published_files(clean), names[: index + 5]
    assert project.run() == set()
