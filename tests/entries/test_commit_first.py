"""The best-of-N experiment with scripted models, its held-out checks, and the paper's records."""

import json
import re

import pandas as pd
import pytest
import yaml
from scipy.stats import mannwhitneyu
from support import (
    ENTRIES_DIRECTORY,
    draw_uniform,
    edit_entry,
    load_adapter,
    replace_in_file,
    run_rehearsal_on_tiny_model,
)

from realgain.entries.loader import load_entry
from realgain.errors import Refusal
from realgain.utils.files import write_rows

ENTRY_DIRECTORY = ENTRIES_DIRECTORY / "commit-first"
TASKS, HELD_OUT = (
    yaml.safe_load((ENTRY_DIRECTORY / name).read_text()) for name in ("tasks.yaml", "held_out.yaml")
)
CORRECT_PROGRAM = TASKS["split_bill"]["solution"].strip()
WRONG_PROGRAM = HELD_OUT["split_bill"]["broken"]["larger-last"].strip()
adapter, held_out_checks, records = (
    load_adapter("commit-first", module) for module in ("adapter", "held_out", "records")
)


def make_scripted_models(committed_program):
    """A writer that mostly keeps its parent, and a judge that, left to itself, likes the wrong program."""

    def answer_prompt(prompt, body):
        if body["model"] == "writer":
            parent = next(
                (program for program in (CORRECT_PROGRAM, WRONG_PROGRAM) if program in prompt), None
            )
            first_attempt = CORRECT_PROGRAM if draw_uniform(body["seed"]) < 0.5 else WRONG_PROGRAM
            return f"```python\n{parent or first_attempt}\n```"
        sections = dict(re.findall(r"<(\w+)>\n(.*?)\n</\1>", prompt, re.DOTALL))
        if "your_answer" in sections:
            return f"Score: {int(sections['answer'] in sections['your_answer'])}"
        return (
            f"Score: {10 if sections['answer'] == WRONG_PROGRAM else 8}"
            if sections
            else f"```python\n{committed_program}\n```"
        )

    return answer_prompt


@pytest.fixture
def run_search(project, api, sandbox):
    """The entry of the README, on one task."""
    (directory := project.directory / "config/entries/mine").mkdir(parents=True)
    (directory / "entry.yaml").write_text(
        re.findall(r"```yaml\n(.*?)```", (ENTRY_DIRECTORY / "README.md").read_text(), re.S)[-1]
    )
    for name, tasks in (("tasks", TASKS), ("held_out", HELD_OUT)):
        (directory / f"{name}.yaml").write_text(yaml.safe_dump({"split_bill": tasks["split_bill"]}))
    with edit_entry(directory) as fields:
        fields["models"] = {name: {"served": name} for name in ("writer", "judge")}
        fields["steps"]["search"]["with"]["rounds"] = 3
        del fields["measures"]["change"], fields["claims"]["fewer"]["check"]

    def run_pipeline(**config):
        project.run(servers=json.dumps({name: {"url": api.url} for name in ("writer", "judge")}), **config)
        return pd.DataFrame(project.read_rows("mine/python/candidates.jsonl"))

    return run_pipeline


def test_a_correct_commitment_ends_divergence_and_the_search_never_sees_the_checks(project, api, run_search):
    api.answer = make_scripted_models(CORRECT_PROGRAM)
    rows, measures = run_search(), project.read_card("mine")["measures"]
    assert len(rows) == 2 * 2 * 3 * 8
    assert measures["commit-first"]["value"] == 0
    assert (
        measures["holistic"]["value"]
        == (rows.query("mode == 'holistic'")["program"] == WRONG_PROGRAM).sum()
        > 32
    )
    assert rows.query("round == 2").groupby("mode")["held_out"].mean().to_dict() == {
        "commit-first": 1,
        "holistic": 0.75,
    }
    for _, run in rows.groupby(["mode", "run"]):
        best = run.query("round == 0").sort_values(["score", "index"], ascending=[False, True])["index"][:2]
        assert list(run.query("round == 1")["parent"]) == list(best) * 4

    # With the checks inverted, a second run of the search gives identical bytes.
    searched = (project.directory / "results/mine/python/search.jsonl").read_bytes()
    replace_in_file(project.directory / "config/entries/mine/held_out.yaml", "reverse=True", "reverse=False")
    with edit_entry(project.directory / "config/entries/mine") as fields:
        del fields["measures"]["caught"], fields["measures"]["reachable"]
    run_search(results="again")
    assert (project.directory / "again/mine/python/search.jsonl").read_bytes() == searched
    assert project.read_card("mine", "again")["measures"]["commit-first"]["value"] > 32
    assert not re.search("reverse=|raises\\(", json.dumps(api.bodies))


def test_a_wrong_commitment_locks_the_population_to_it(api, run_search):
    api.answer = make_scripted_models(WRONG_PROGRAM)
    last = run_search().query("mode == 'commit-first' and round == 2")
    assert set(last["program"]) == {WRONG_PROGRAM}
    assert (set(last["score"]), set(last["held_out"]), set(last["committed_held_out"])) == (
        {1},
        {0.75},
        {0.75},
    )


def test_the_search_is_given_neither_the_checks_nor_the_code_that_reads_them():
    entry = load_entry(ENTRY_DIRECTORY)
    assert (
        entry.get_upstream_names(entry.steps["search"])
        == entry.get_upstream_names(entry.steps["small-search"])
        == ["tasks"]
    )
    for module in ("search", "tasks"):
        assert not re.search(r"held_out", (ENTRY_DIRECTORY / f"{module}.py").read_text())


def test_injected_faults_in_the_held_out_checks_are_detected(sandbox, tmp_path):
    def count_faults(held_out):
        trials = held_out_checks.trials(ENTRY_DIRECTORY / "tasks.yaml", held_out)
        findings = [
            measure(trials)
            for measure in (
                held_out_checks.caught,
                held_out_checks.count_traced_checks,
                held_out_checks.reachable,
            )
        ]
        return [finding.details["of"] - finding.value for finding in findings]

    assert count_faults(ENTRY_DIRECTORY / "held_out.yaml") == [0, 0, 0]
    (file := tmp_path / "held_out.yaml").write_text((ENTRY_DIRECTORY / "held_out.yaml").read_text())
    # The paper's own miss: a list that is already sorted cannot show that it was sorted in place.
    replace_in_file(file, "[5, 1, 5, 3]", "[1, 3, 5]")
    replace_in_file(file, "The larger shares come first", "The smaller shares come first")
    assert count_faults(file) == [1, 1, 1]
    replace_in_file(file, '== "1,2,5,9,10"', '== "1-2,5,9-10"')
    with pytest.raises(Refusal, match="the solution of page_ranges fails its own test: pairs"):
        count_faults(file)


def build_run_record(rows, task="double"):
    """Return the lines of a run record for `rows`, in the paper's format."""
    lines = [{"record": "manifest", "run_id": "one", "task": task, "judge_config": "shipped"}]
    for row in rows:
        suites = {
            name: {key: row[f"{name}_{key}"] for key in ("passed", "total")} for name in ("visible", "hidden")
        }
        lines.append({"record": "candidate", "code": ""} | row | suites)
    return [*lines, {"record": "summary"}]


def test_the_released_run(shared, tmp_path):
    table = pd.read_csv(shared / "samples/commit-first/merge_intervals_as_shipped_candidates.tsv", sep="\t")
    write_rows(
        file := tmp_path / "run.jsonl",
        build_run_record(table.drop(columns="parent_index").to_dict("records")),
    )
    rows = records.read_records(file)
    diverged = adapter.diverged(rows)
    assert (diverged.value, diverged.details["candidates"], diverged.basis) == (90, 96, "derived")
    assert diverged.value == table["diverged"].sum()
    assert adapter.compute_final_mean(rows, "score").value == pytest.approx(0.96875)
    right, wrong = (rows["score"][(rows["held_out"] == 1) == side] for side in (True, False))
    assert adapter.compute_within_run_auc(rows).value == pytest.approx(
        mannwhitneyu(right, wrong).statistic / (4 * 92)
    )
    assert round(adapter.compute_within_run_auc(rows).value, 2) == 0.02


def test_a_replay_finds_the_record_that_is_wrong(sandbox, tmp_path):
    task = {"id": "double", "entrypoint": "f", "visible_tests": "def test_two():\n    assert f(2) == 4"}
    task["hidden_tests"] = (
        "import pytest\nN = 3\ndef test_three():\n    assert f(N) == 6\n"
        "def test_none():\n    with pytest.raises(TypeError):\n        f(None)"
    )
    (tasks := tmp_path / "tasks.py").write_text(f"raise SystemExit\nTASKS = {[task]!r}")
    programs = {"def f(x): return 2 * x": (1, 2), "def f(x): return x * x": (1, 1), "```": (0, 0)}
    programs["def f(x): return 4"] = (1, 2)
    rows = [
        {"generation": 0, "index": n, "evaluator_score": 1, "code": code}
        | {"visible_passed": visible, "visible_total": 1, "hidden_passed": hidden, "hidden_total": 2}
        for n, (code, (visible, hidden)) in enumerate(programs.items())
    ]
    write_rows(tmp_path / "runs/one.jsonl", build_run_record(rows))
    write_rows(tmp_path / "runs/spend.jsonl", [{"gbp": 1}])
    finding = records.count_reproduced_candidates(
        records.replay_candidates(records.read_records(tmp_path / "runs"), tasks)
    )
    assert finding.value == 3
    assert "candidate 3: held-out 1.000 on record and 0.000 here" in finding.examples[0]

    write_rows(tmp_path / "runs/copy.jsonl", build_run_record(rows))
    with pytest.raises(Refusal, match="contains the run one twice"):
        records.read_records(tmp_path / "runs")


def test_the_rehearsal_runs_the_loop_and_the_probe(project, sandbox):
    with edit_entry(directory := project.copy_entry("commit-first")) as fields:
        fields["steps"]["small-search"]["with"] |= {
            "population": 2,
            "seeds": 1,
            "modes": ["holistic", "commit-first"],
        }
        fields["steps"]["small-search"]["with"]["settings"]["max_tokens"] = 2
        fields["steps"]["small-attempts"]["with"]["samples"] = 2
        for mode in ("recompute", "reference", "strict"):
            del fields["measures"][mode]
    measures = run_rehearsal_on_tiny_model(project, directory)["measures"]
    assert {measures[name]["basis"] for name in ("probe", "holistic", "runs", "change")} == {"rehearsal"}
    assert measures["holistic"]["details"]["candidates"] == 4 * 2 * 2
    assert (measures["caught"]["basis"], measures["shipped-diverged"]["basis"]) == ("measured", "quoted")


def test_candidates_that_the_judge_left_unscored_are_counted_by_every_measure():
    rows = pd.DataFrame(
        {"task": task, "mode": mode, "run": 0, "round": 0, "committed_held_out": None}
        | {"held_out": n / 2, "score": None if mode == "commit-first" and n == 0 else 0.9}
        for task in "ab"
        for mode in ("holistic", "commit-first")
        for n in range(3)
    )
    change = adapter.change_in_divergence(rows, "holistic", "commit-first")
    assert change.value == pytest.approx(-1 / 3)
    for finding in (
        change,
        adapter.compute_final_mean(rows, "score"),
        adapter.compute_within_run_auc(rows),
        adapter.by_run(rows),
    ):
        assert "2 of 6 under commit-first" in " ".join(finding.notes)
