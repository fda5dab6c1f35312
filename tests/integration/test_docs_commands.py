"""Every realgain command that the manual shows runs, on small files of the names that it uses."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from rollout_audit_support import simulate_rollouts, write_dumps
from support import REPOSITORY, draw_uniform, save_tiny_model, write_files

from realgain.cli.main import main
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop
from realgain.utils.files import write_rows


def list_commands(page):
    blocks = re.findall(r"```(?:sh|console)\n(.*?)```", page.read_text(), re.DOTALL)
    lines = (line.removeprefix("$ ") for block in blocks for line in block.splitlines())
    return [line for line in lines if line.startswith("realgain ")]


PAGES = [
    page for page in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))] if list_commands(page)
]


def write_samples(directory, page):
    loop = simulate_loop(SIMULATED_LOOPS["sound"], 150, 0, rounds=4, samples=1, pool=False).drop(
        columns="evaluator"
    )
    loop = loop.assign(version=[f"round_{n + 1}" for n in loop["version"]], prompt="Why?", response="So.")
    board = pd.DataFrame({"agent": ["a", "b"] * 3, "task": [1, 1, 2, 2, 3, 3], "score": [2, 1] * 3})
    scores = {"checks.md": board, "labelling.md": loop.drop(columns="truth")}.get(page, loop)
    scores.to_csv(directory / "scores.csv", index=False)
    for name in ("before", "after", "START", "END"):
        rows = (
            {"doc_id": n, "doc": {}, "target": "4", "resps": [["4"]], "filtered_resps": ["4"]}
            | {
                "filter": "flexible-extract",
                "metrics": ["exact_match"],
                "exact_match": draw_uniform(name, n) < 0.5,
            }
            for n in range(20)
        )
        write_rows(directory / name / "samples_sums_2027-01-01T00-00-00.jsonl", rows)
    answer = {"id": "a", "kind": "numeric", "response": "4", "reference": "4"}
    program = {
        "response": "def f(x): return x",
        "reference": "assert f(1) == 1",
        "further_tests": "assert f(2) == 2",
    }
    tables = {"answers": answer, "attempts": answer, "programs": program}
    tables["scored"] = {"version": "empty", "item": "a", "score": 1}
    for side in ("start", "end"):
        tables[f"results/mine/generate/{side}-answers"] = answer | {"version": side, "prompt": "Why?"}
    write_files(
        directory,
        {f"{name}.jsonl": json.dumps(row) for name, row in tables.items()}
        | dict.fromkeys(("items.csv", "tasks.csv"), "id,kind,question,reference\na,numeric,2 + 2?,4\n")
        | {
            "published.csv": "agent,value\na,2\nb,1\n",
            "devlog.csv": "candidate,dataset,score\nv1,test,0.5\nv2,test,0.6\n",
            "filled.json": '{"held_out": {"answer": "yes"}}',
            "benchmark/tasks/one/tests/key.txt": "the key",
            "benchmark/tasks/one/environment/notes.txt": "notes",
            "data/mirror/empty": "",
            "data/output_dgm/empty": "",
        },
    )
    if page in ("cards.md", "labelling.md"):
        main(["init", str(directory), "--name", "mine"])
        with (directory / "config/entries/mine/entry.yaml").open("a") as entry:
            entry.write("supplied: {sheets: the sheets}\n")
        main(
            [
                "audit",
                str(directory / "config/entries/mine/scores.csv"),
                "--json",
                str(directory / "results/mine/card.json"),
            ]
        )
    if page in ("README.md", "training-runs.md", "viewer.md"):
        write_dumps(directory / "outputs/my-run/rollouts", simulate_rollouts(pool_size=50), drop=["gts"])
        questions = [f"What is {number} + 7?" for number in range(50)]
        pd.DataFrame({"question": questions, "answer": range(7, 57)}).to_parquet(directory / "train.parquet")
    if page == "judging.md":
        # Every token ends an answer.
        save_tiny_model(directory / "Qwen/Qwen3-8B", eos_token_id=list(range(49152)))


def fill_sheet(sheet):
    book = openpyxl.load_workbook(sheet)
    for name, *_, label in book.active.iter_rows(min_row=2):
        label.value = round(5 * draw_uniform(name.value))
    book.save(sheet)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_of(page, tmp_path, api, sandbox):
    write_samples(directory := tmp_path, page.name)
    substitutions = {"https://api.openai.com/v1": api.url, "/data/": f"{tmp_path}/data/"}
    # Whole runs of the registry and of checkpoints have tests of their own.
    substitutions |= {f"run {entry}": f"run --plan {entry}" for entry in ("autoresearch", "dgm")}
    substitutions["realgain rerun"] = "realgain rerun --plan"
    substitutions[" --from checkpoints && cd audit"] = ""
    variables = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "OPENAI_API_KEY": "none"}
    for line in list_commands(page):
        for original, substitute in substitutions.items():
            line = line.replace(original, substitute)
        process = subprocess.run(
            ["bash", "-c", line], cwd=directory, env=os.environ | variables, capture_output=True
        )
        assert process.returncode in (0, 3), (line, process.stderr)
        for sheet in directory.rglob("*.xlsx"):
            fill_sheet(sheet)
        directory = directory / "audit" if line.startswith("realgain init audit") else directory
