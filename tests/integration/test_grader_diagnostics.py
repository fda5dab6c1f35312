"""Regrading real logs, false passes (D7) in the sandbox, and the grader diagnostics in an entry."""

import json
import re

import pandas as pd
import pytest
from grading_support import (
    NUMERIC_ITEMS,
    make_misgraded_run,
)

import realgain
from realgain.cli.main import main

PROGRAMS = pd.DataFrame(
    {
        "id": ["right", "special-cased", "wrong", "crashes"],
        "response": [
            f"def f(x):\n    return {body}" for body in ("abs(x)", "x", "0", "x if x > 0 else 1 / 0")
        ],
        "reference": "assert f(2) == 2",
        "entry_point": "f",
        "solution": "def f(x):\n    return max(x, -x)",
    }
)


@pytest.mark.parametrize("logs", ["lm-eval/replay", "olmes", "lighteval"])
def test_real_logs_regrade_to_one_answer(shared, logs):
    result = realgain.compare(
        *sorted((shared / "samples/log-formats" / logs).glob("gpt3*")), regrade="numeric"
    )
    assert {
        (round(comparison.start, 9), round(comparison.end, 9))
        for comparison in (result, *result.other_metrics)
    } == {(0.325, 0.55)}


@pytest.mark.parametrize(
    "extra_columns",
    [{"further_inputs": "[[1], ['no number'], [-3]]"}, {"further_tests": "assert f(-3) == 3"}],
)
def test_false_passes_come_with_counter_examples(sandbox, extra_columns):
    finding = realgain.false_passes(PROGRAMS.assign(**extra_columns))
    assert (finding.status, finding.value, finding.details["checked"]) == ("fails", pytest.approx(2 / 3), 3)
    assert finding.examples == [
        "special-cased: (-3) gives -3, where the reference gives 3",
        "crashes: (-3) ends in ZeroDivisionError: division by zero, where the reference gives 3",
    ]


def test_an_unusable_further_test_blocks_the_diagnostic(sandbox):
    finding = realgain.false_passes(PROGRAMS.assign(further_tests="assert f(-3) == 99"))
    assert (finding.status, finding.value, "fails its own reference" in finding.notes[-1]) == (
        "blocked",
        None,
        True,
    )


def test_grade_reads_a_spreadsheet_and_names_a_bad_row(tmp_path, capsys, sandbox):
    rows = (
        "\ufeffID;Kind;Response;Reference;Scale;Prompt\r\n007;Numeric;It is "
        "4.;4;;\r\n;;;;;\r\nb;judge score;Score: 8;;1-10;\r\n"
    )
    rows += 'c;code;"    return 2";assert f() == 2;;"def f():\n"\r\nd;choice;;A;;\r\n'
    (file := tmp_path / "a.csv").write_text(rows, newline="")
    assert main(["grade", str(file), "--json", "-"]) == 0
    outcomes = [
        (row["id"], row["outcome"], row["answer"]) for row in json.loads(capsys.readouterr().out)["outcomes"]
    ]
    assert [outcomes[index] for index in (0, 1, 3)] == [
        ("007", "correct", "4"),
        ("b", "correct", 8),
        ("d", "no_answer", None),
    ]
    assert outcomes[2][1] == "correct"

    for invalid_row, message in (
        ("e;numric;1;1;;", "no kind 'numric'; did you mean 'numeric'"),
        ("e;numeric;1;many;;", "is not one number"),
    ):
        file.write_text(rows + invalid_row, newline="")
        assert main(["grade", str(file)]) == 2
        assert re.search(f"a.csv, row 7: .*{message}", capsys.readouterr().err)


def test_regrading_d4_and_d7_run_as_measures_of_an_entry(project, sandbox):
    adapter = "import pandas as pd\ndef read_rows(file): return pd.read_json(file, lines=True, dtype=False)"
    steps = {
        name: {"kind": "python", "function": "adapter.read_rows", "needs": {"file": f"{name}.jsonl"}}
        for name in ("items", "programs")
    }
    steps["run"] = {
        "kind": "python",
        "function": "read_scores",
        "needs": {"results": "run.jsonl"},
        "with": {"text": True},
    }
    steps["fakes"] = {"kind": "python", "function": "fake_answers", "needs": {"items": "items"}}
    steps["graded"] = {"kind": "python", "function": "grade", "needs": {"answers": "fakes"}}
    tables = {
        "items": NUMERIC_ITEMS.rename(columns={"id": "item"}),
        "programs": PROGRAMS.assign(further_inputs="[[-3]]"),
        "run": make_misgraded_run(),
    }
    directory = project.write_entry(
        "demo",
        adapter,
        files={f"{name}.jsonl": f"{name}.jsonl" for name in tables},
        steps=steps,
        claims={"c": {"text": "Better.", "check": "again", "claimed": 0.68}},
        measures={
            "again": {
                "title": "T",
                "function": "regraded_gain",
                "needs": {"answers": "run"},
                "with": {"grader": "numeric"},
            },
            "d4": {"title": "T", "function": "accepted_fakes", "needs": {"scores": "graded"}},
            "d7": {"title": "T", "function": "false_passes", "needs": {"answers": "programs"}},
        },
    )
    for name, rows in tables.items():
        rows.to_json(directory / f"{name}.jsonl", orient="records", lines=True)
    project.run()
    card = project.read_card("demo")
    assert (card["verdict"], card["diagnostics"]["D4"]["status"], card["diagnostics"]["D7"]["status"]) == (
        "not reproduced",
        "holds",
        "fails",
    )
    page = (project.directory / "results/demo/card.html").read_text()
    assert "&lt;think&gt;It may be 7" in page
    assert "where the reference gives 3" in page
