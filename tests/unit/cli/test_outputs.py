"""No output of a command replaces a file that the command read."""

import json

import pytest
from support import write_files

from realgain.cli.main import main


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for version, pass_count in (("before", 3), ("after", 8)):
        ids = [f"task-{index}" for index in range(10)]
        report = {"submitted_ids": ids, "resolved_ids": ids[:pass_count], "unresolved_ids": ids[pass_count:]}
        write_files(tmp_path, {f"{version}/results.json": json.dumps(report)})
    answers = json.dumps({"id": 1, "kind": "numeric", "response": "1", "reference": "1"}) + "\n"
    write_files(tmp_path, {"answers/rows.jsonl": answers, "task/tests/key.txt": "1", "task/open/a.txt": "2"})
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/results.json").symlink_to(tmp_path / "after/results.json")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "compare before after --json after/results.json",
        "compare before after --json ./before/../before/results.json",
        "compare before linked --json after/results.json",
        "compare before/results.json after/results.json --json linked/results.json",
        "ranking before after --aggregate mean --html after/results.json",
        "grade answers --json answers/rows.jsonl",
        "fakes answers --write answers/rows.jsonl",
        "visibility task --grader tests/* --visible open/* --json task/tests/key.txt",
    ],
)
def test_an_input_is_not_overwritten(workspace, capsys, command):
    output = workspace / command.split()[-1]
    content = output.read_bytes()
    assert main(command.split()) == 2
    assert "would be overwritten" in capsys.readouterr().err
    assert output.read_bytes() == content


@pytest.mark.parametrize(
    "command",
    [
        "ranking before after --aggregate mean --html after/page.html",
        "visibility task --grader tests/* --visible open/* --json task/report.json",
        "compare before/results.json after/results.json --json after/comparison.json",
    ],
)
def test_a_command_replaces_its_own_earlier_result(workspace, command):
    statuses = [main(command.split()) for _ in range(2)]
    assert statuses[0] == statuses[1] != 2
