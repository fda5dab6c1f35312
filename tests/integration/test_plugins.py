"""The package in docs/extending.md, once installed, works from the command line and in an entry."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import REPOSITORY, replace_in_file, write_files

ITEM_COUNT = 40
PASS_COUNTS = {"start": 10, "end": 30}


@pytest.fixture
def site_packages(tmp_path_factory, project):
    manual = (REPOSITORY / "docs/extending.md").read_text()
    files = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", manual, re.DOTALL))
    files["pyproject.toml"] = re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]
    source = write_files(tmp_path_factory.mktemp("plugin"), files | {"my_plugin/__init__.py": ""})
    target = tmp_path_factory.mktemp("site-packages")
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--quiet"]
    subprocess.run([*pip, "--target", target, source], check=True)
    paths = filter(None, [str(target), os.environ.get("PYTHONPATH")])
    project.environment["PYTHONPATH"] = os.pathsep.join(paths)
    return target


def write_logs(directory):
    for version, pass_count in PASS_COUNTS.items():
        lines = (f"q{index} {'PASS' if index < pass_count else 'FAIL'}" for index in range(ITEM_COUNT))
        write_files(directory, {f"{version}/run.log": "\n".join(["# outcomes", *lines])})


def run_realgain(project, *arguments):
    argv = [Path(sys.executable).with_name("realgain"), *arguments, "--json", "-"]
    process = subprocess.run(argv, cwd=project.directory, env=project.environment, capture_output=True)
    assert process.returncode in (0, 3), process.stderr
    return json.loads(process.stdout)


def test_a_reader_and_a_measure_work_from_the_command_line(project, site_packages):
    write_logs(project.directory)
    comparison = run_realgain(project, "compare", "start", "end")
    assert (comparison["formats"], comparison["gained"], comparison["lost"]) == (["Outcomes"], 20, 0)
    median = run_realgain(project, "audit", "end", "--measure", "median")["measures"][-1]
    assert (median["id"], median["value"], median["notes"]) == ("median", 1, ["Out of 40 answers."])


def test_a_reader_a_grader_and_a_measure_work_in_an_entry(project, site_packages):
    steps = {
        version: {"kind": "python", "function": "read_scores", "needs": {"results": f"{version}-log"}}
        | {"with": {"version": version}}
        for version in PASS_COUNTS
    }
    steps["answers"] = {"kind": "python", "function": "read_table", "needs": {"table": "sets"}}
    steps["graded"] = {"kind": "python", "function": "grade", "needs": {"answers": "answers"}}
    steps["graded"]["with"] = {"grader": "item-set"}
    entry = project.write_entry(
        "demo",
        claims={"better": {"text": "It got better.", "check": "gain"}},
        files={f"{version}-log": version for version in PASS_COUNTS} | {"sets": "sets.csv"},
        steps=steps,
        measures={
            "gain": {"title": "Gain", "function": "gain", "needs": {"scores": list(PASS_COUNTS)}},
            "median": {"title": "Median", "function": "median", "needs": {"scores": "graded"}},
        },
    )
    write_logs(entry)
    write_files(entry, {"sets.csv": 'prompt,response,reference\n1,"b,a","a,b"\n2,a,"a,b"\n'})
    project.run("demo")
    card = project.read_card("demo")
    assert card["verdict"] == "holds"
    assert [card["measures"][name]["value"] for name in ("gain", "median")] == pytest.approx([0.5, 0.5])

    replace_in_file(
        site_packages / "my_plugin/grader.py", '"correct" if is_equal else "incorrect"', '"correct"'
    )
    assert project.run("demo") == {"demo: python graded", "demo: measure", "demo: card"}
    assert project.read_card("demo")["measures"]["median"]["value"] == 1
