"""The rules, run by Snakemake on small entries."""

import hashlib
import http.server
import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import BASE_MODEL, COMMIT, REPOSITORY, replace_in_file, write_files

import realgain
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop

ANSWERS = "".join(
    json.dumps(
        {"version": version, "item": item, "response": f"It is {int(item < correct_count)}.", "reference": 1}
    )
    + "\n"
    for version, correct_count in (("start", 10), ("end", 22))
    for item in range(30)
).encode()
ADAPTER = """
from pathlib import Path
import pandas as pd

def read(answers: Path):
    return pd.read_json(answers, lines=True)
"""
MIRROR_PATH = f"github/lab/run/{COMMIT}/data/answers.jsonl"


def write_graded_entry(project, name="demo"):
    pin = {"repo": "lab/run", "commit": COMMIT, "path": "data/answers.jsonl"}
    return project.write_entry(
        name,
        ADAPTER,
        claims={"better": {"text": "It got better.", "check": "gain"}},
        artefacts={"raw": pin | {"sha256": hashlib.sha256(ANSWERS).hexdigest()}},
        steps={
            "answers": {"kind": "python", "function": "adapter.read", "needs": {"answers": "raw"}},
            "graded": {
                "kind": "python",
                "function": "grade",
                "needs": {"answers": "answers"},
                "with": {"grader": "numeric"},
            },
        },
        measures={
            "gain": {
                "title": "Gain",
                "function": "gain",
                "needs": {"scores": "graded"},
                "published": 0.5,
                "source": "x",
            }
        },
    )


def append_to_file(file, text):
    file.write_text(f"{file.read_text()}\n{text}\n")


@pytest.fixture
def mirror(tmp_path):
    file = tmp_path / "a mirror" / MIRROR_PATH
    file.parent.mkdir(parents=True)
    file.write_bytes(ANSWERS)
    return tmp_path / "a mirror"


@pytest.fixture
def server():
    """Answers with each of `script` in turn: a status, or 'cut' for half a body."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            http_server.paths.append(self.path)
            action = http_server.script.pop(0)
            self.send_response(200 if action == "cut" else action)
            self.send_header("Content-Length", str(len(ANSWERS)))
            self.end_headers()
            self.wfile.write(ANSWERS[:100] if action == "cut" else ANSWERS)

    http_server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    http_server.paths, http_server.config = (
        [],
        {"download": "true", "github": f"http://127.0.0.1:{http_server.server_port}"},
    )
    threading.Thread(target=http_server.serve_forever, daemon=True).start()
    yield http_server
    http_server.shutdown()


def test_a_missing_artefact_stays_quoted_until_the_mirror_has_it(project, mirror):
    write_graded_entry(project)
    (mirror / MIRROR_PATH).rename(mirror / "aside")
    project.run(mirror=mirror)
    card = project.read_card("demo")
    assert MIRROR_PATH in project.output
    assert card["verdict"] == "inconclusive"
    gain = card["measures"]["gain"]
    assert (gain["value"], gain["basis"], gain["agrees"]) == (0.5, "quoted", None)
    assert gain["requires"] == ["the file data/answers.jsonl"]

    assert project.run(mirror=mirror) == set()

    (mirror / "aside").rename(mirror / MIRROR_PATH)
    project.run(mirror=mirror)
    card = project.read_card("demo")
    gain = card["measures"]["gain"]
    assert (gain["value"], gain["basis"], gain["agrees"]) == (pytest.approx(0.4), "measured", False)
    assert (card["verdict"], card["unavailable"]) == ("holds", {})
    assert project.run(mirror=mirror) == set()


@pytest.mark.parametrize("config", [{"strict": "true"}, {"scale": "full"}])
def test_a_missing_artefact_can_be_an_error(project, config):
    write_graded_entry(project)
    assert f"download failed: {MIRROR_PATH}" in project.run_expecting_error(**config)


def test_downloads_are_retried_and_fetch_makes_a_mirror(project, server):
    write_graded_entry(project)
    server.script = [503, "cut", 200]
    assert project.run("fetch", **server.config) == {"demo: download"}
    assert server.paths == [f"/lab/run/{COMMIT}/data/answers.jsonl"] * 3
    project.run("demo", mirror="results/mirror", results="elsewhere")
    assert project.read_card("demo", "elsewhere")["verdict"] == "holds"


def test_a_missing_file_is_requested_once_a_run_and_the_mirror_comes_first(project, server, mirror):
    write_graded_entry(project)
    server.script = [404, 404]
    project.run("demo", **server.config)
    assert project.run("demo", **server.config) == {"demo: download"}
    assert re.search(r"answers\.jsonl: .*404", project.output)
    project.run("fetch", mirror=mirror, **server.config)
    assert len(server.paths) == 2


def test_a_wrong_checksum_is_always_an_error(project, mirror):
    write_graded_entry(project)
    (mirror / MIRROR_PATH).write_bytes(ANSWERS + b" ")
    assert f"{mirror / MIRROR_PATH} has the wrong checksum" in project.run_expecting_error(mirror=mirror)
    assert not [path for path in (project.directory / "results/mirror").rglob("*") if path.is_file()]

    (mirror / MIRROR_PATH).write_bytes(ANSWERS)
    project.run("fetch", mirror=mirror)
    (project.directory / "results/mirror" / MIRROR_PATH).write_bytes(b"changed since")
    assert f"results/mirror/{MIRROR_PATH} has the wrong checksum" in project.run_expecting_error(
        mirror=mirror
    )


def test_an_input_error_gets_one_message(project):
    entry = write_graded_entry(project) / "entry.yaml"
    assert project.run_expecting_error("dem") == "there is no entry 'dem'; did you mean 'demo'?"
    assert project.run_expecting_error(mirror="nowhere") == "config: mirror: there is no directory nowhere"
    replace_in_file(entry, "sha256:", "sha265:")
    assert re.fullmatch(
        r"config/entries/demo/entry.yaml, line \d+: artefacts.raw.sha265: unknown field; .*'sha256'\?",
        project.run_expecting_error(),
    )


def test_only_the_jobs_that_an_edit_affects_run_again(project, mirror):
    library = project.copy_library()
    one, _ = write_graded_entry(project, "one"), write_graded_entry(project, "two")
    project.run()
    assert {job.partition(":")[0] for job in project.run("one", mirror=mirror)} == {"one"}
    project.run(mirror=mirror)

    replace_in_file(one / "entry.yaml", "title: A test", "# A comment\ntitle:   A test")
    replace_in_file(
        one / "adapter.py", "def read(answers: Path):", '# Why\ndef read(answers: Path):\n    """What."""'
    )
    append_to_file(library / "grading/numeric.py", "# A comment")
    # A table of the registry counts only for the modules that load from it.
    replace_in_file(library / "registry.py", '"mean":', '"average": "realgain.measures.new:compute", "mean":')
    assert project.run(mirror=mirror) == set()

    replace_in_file(one / "entry.yaml", "It got better.", "It improved.")
    assert project.run(mirror=mirror) == {"one: card", "site"}

    replace_in_file(one / "entry.yaml", "grader: numeric", "grader: numeric-strict")
    assert project.run(mirror=mirror) == {"one: python graded", "one: measure", "one: card", "site"}

    replace_in_file(library / "report/templates/card.md.j2", "What is claimed", "Claims")
    assert project.run("two", mirror=mirror) == {"two: card"}


@pytest.mark.slow
def test_real_models_run_once_whatever_code_changes(project):
    library = project.copy_library()
    entry = project.copy_entry("smollm2")
    replace_in_file(entry / "entry.yaml", "per_task: 100", "per_task: 5")
    replace_in_file(entry / "entry.yaml", "max_tokens: [24, 64]", "max_tokens: [12]")
    project.run("smollm2", "--cores=1")
    assert "loading HuggingFaceTB/SmolLM2" in project.output
    before = project.read_card("smollm2")
    assert {measure["basis"] for measure in before["measures"].values()} == {"measured"}
    assert before["measures"]["fair-gain"]["details"]["n_items"] == 8
    assert before["measures"]["fair-gain"]["details"]["end"] > 0

    append_to_file(library / "grading/numeric.py", "EDITED = True")
    append_to_file(library / "models/engines/transformers.py", "EDITED = True")
    jobs = project.run("smollm2", "--cores=1")
    assert {"smollm2: python scores.start", "smollm2: generate scores.start.reported, shard 0"} <= jobs
    assert "loading" not in project.output
    assert project.read_card("smollm2") == before
    assert len({engine for summary in before["generations"].values() for engine in summary["engines"]}) == 1


HARNESS = """
import json, os, socket, sys
items, output, secret, port = sys.argv[1:]
observations = {"lines": len(open(items).readlines()), "secret": os.path.exists(secret)}
observations["key"] = "API_KEY" in os.environ
observations["network"] = socket.socket().connect_ex(("127.0.0.1", int(port))) == 0
observations["writes_checkout"] = os.access(".", os.W_OK)
json.dump(observations, open(output + "/observations.json", "w"))
"""
COUNTING_ADAPTER = """
import json
from realgain.finding import Finding

def lines(run):
    return Finding(value=json.loads((run / "observations.json").read_text())["lines"])

def half(published):
    return Finding(value=published / 2)
"""


def test_a_command_runs_in_the_sandbox_from_the_checkout_that_the_user_names(project, server, sandbox):
    (checkout := project.directory / "harness").mkdir()
    (checkout / "run.py").write_text(HARNESS)
    (secret := project.directory / "secret").write_text("x")
    project.environment["API_KEY"] = "x"
    argv = ["python", "run.py", "{{items}}", "{{output}}", str(secret), server.server_port]
    directory = project.write_entry(
        "demo",
        COUNTING_ADAPTER,
        files={"items": "items.txt"},
        steps={
            "run": {"kind": "command", "environment": "harness", "needs": {"items": "items"}, "run": argv}
        },
        measures={
            "lines": {"title": "Lines", "function": "adapter.lines", "needs": {"run": "run"}},
            "half": {"title": "Half", "function": "adapter.half", "with": {"published": 3}},
        },
    )
    (directory / "items.txt").write_text("a\nb\n")
    project.run("demo")
    measures = project.read_card("demo")["measures"]
    assert (measures["lines"]["value"], measures["lines"]["basis"]) == (None, None)
    assert "environment 'harness'" in measures["lines"]["requires"][0]
    assert (measures["half"]["value"], measures["half"]["basis"]) == (1.5, "derived")

    config = {"environments": "{harness: {checkout: harness}}"}
    project.run("demo", **config)
    observations = json.loads((project.directory / "results/demo/command/run/observations.json").read_text())
    assert observations == {
        "lines": 2,
        "secret": False,
        "key": False,
        "network": False,
        "writes_checkout": False,
    }
    assert project.read_card("demo")["measures"]["lines"]["value"] == 2

    (checkout / "run.py").write_text(
        "import os, sys; os.symlink(sys.argv[3], sys.argv[2] + '/observations.json')"
    )
    assert "symlink points outside the output directory" in project.run_expecting_error(**config)


def test_a_step_that_needs_a_gpu_is_quoted_or_rehearsed(project):
    generate_step = {"kind": "generate", "model": "large", "stand_in": "small", "needs": {"rows": "items"}}
    directory = project.write_entry(
        "demo",
        files={"items": "items.jsonl"},
        models={"large": {"hub": "lab/large", "revision": COMMIT}, "small": BASE_MODEL},
        steps={
            "ask": generate_step
            | {"prompt": "{{q}}", "sampling": {"max_tokens": 2}, "resources": {"gpus": 1}},
            "graded": {
                "kind": "python",
                "function": "grade",
                "needs": {"answers": "ask"},
                "with": {"grader": "numeric"},
            },
        },
        measures={
            "mean": {
                "title": "Mean",
                "function": "mean",
                "needs": {"scores": "graded"},
                "with": {"version": "large"},
            }
            | {"published": 0.9, "source": "a paper"}
        },
    )
    (directory / "items.jsonl").write_text('{"item": "a", "q": "1, 2, 3,", "reference": "4"}\n')
    project.run("demo")
    project.run("demo", scale="rehearsal")
    real, rehearsed = (
        project.read_card("demo", root)["measures"]["mean"] for root in ("results", "results/rehearsal")
    )
    assert (real["value"], real["basis"], real["requires"]) == (0.9, "quoted", ["a GPU (scale=full)"])
    assert (rehearsed["basis"], rehearsed["agrees"]) == ("rehearsal", None)


def test_the_only_lint_is_the_missing_conda_environment(tmp_path):
    command = [Path(sys.executable).with_name("snakemake"), "--lint", "--snakefile", REPOSITORY / "Snakefile"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert set(re.findall(r"\* (.*):", report)) == {"Specify a conda environment or container for each rule."}


def test_an_entry_needs_no_python_for_a_table_or_for_published_figures(project):
    on_scores = {"title": "T", "needs": {"scores": "scores"}}
    directory = project.write_entry(
        "demo",
        files={"table": "scores.csv"},
        steps={"scores": {"kind": "python", "function": "read_scores", "needs": {"results": "table"}}},
        measures={name: on_scores | {"function": name} for name in ("good_from_better", "drift", "best_gain")}
        | {
            "flips": {
                "title": "T",
                "function": "gain_from_flips",
                "with": {"gained": 7, "lost": 0, "items": 50},
            }
        },
    )
    simulate_loop(SIMULATED_LOOPS["drifting"], 300, 0).to_csv(directory / "scores.csv", index=False)
    project.run("demo")
    card, direct = project.read_card("demo"), realgain.audit(directory / "scores.csv")
    for key in ("D2", "D6"):
        assert card["diagnostics"][key]["value"] == direct.diagnostics[key].value
    assert (card["verdict"], card["measures"]["flips"]["basis"]) == ("evaluator fails", "derived")

    project.run("demo", thresholds="{ranking_fails_below: 0.9, ranking_holds_above: 0.9}")
    assert project.read_card("demo")["diagnostics"]["D2"]["status"] == "fails"


def test_model_errors_stop_a_run_before_any_request(project, api):
    generate_step = {"kind": "generate", "needs": {"rows": "items"}, "prompt": "{{item}}"}
    directory = project.write_entry(
        "demo",
        "def count(rows): ...",
        files={"items": "items.jsonl"},
        models={"start": {"served": "start"}, "end": {"hub": "lab/absent"}},
        steps={
            "start": generate_step | {"model": "start"},
            "end": generate_step | {"model": "end", "reward_for": "{{item}}"},
        },
        measures={"n": {"title": "N", "function": "adapter.count", "needs": {"rows": ["start", "end"]}}},
    )
    (directory / "items.jsonl").write_text('{"item": "1"}\n')
    project.environment["HF_HUB_OFFLINE"] = "1"
    start, both = (
        {name: {"url": api.url} for name in names} for names in (["start"], ["start", "lab/absent"])
    )
    assert "lab/absent" in project.run_expecting_error("--keep-going", servers=json.dumps(start))
    assert api.bodies == []
    assert "uses a reward model" in project.run_expecting_error(servers=json.dumps(both))
    assert "no config file typo.yaml" in project.run_expecting_error("--plan", "--configfile", "typo.yaml")


def test_an_entrys_files_import_each_other_and_an_edit_to_any_is_detected(project):
    measures = {"n": {"title": "N", "function": "other.total"}}
    other = "import adapter\nfrom parts.more import N\nfrom realgain.finding import Finding\n"
    files = {
        "other.py": other + "def total(): return Finding(value=adapter.N + N)",
        "parts/more.py": "N = 10",
    }
    directory = write_files(project.write_entry("demo", "N = 1", measures=measures), files)
    for file, text, total in (("adapter.py", "N = 200", 210), ("parts/more.py", "N = 3000", 3200)):
        (directory / file).write_text(text)
        project.run("demo")
        assert project.read_card("demo")["measures"]["n"]["value"] == total
