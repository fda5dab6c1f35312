"""The probe's outlook from recorded attempts."""

import pandas as pd

import realgain


def test_three_attempts_give_an_unclear_outlook():
    attempts = pd.DataFrame({"id": ["a"] * 3 + ["b"] * 3, "response": [1] * 3 + [2] * 3, "reference": 1})
    tasks = realgain.probe(attempts, kind="numeric")
    assert [(task.solved, task.outlook) for task in tasks] == [(3, "unclear"), (0, "unclear")]


def test_a_row_of_totals_is_no_task_but_an_empty_response_is_an_attempt(tmp_path, caplog):
    (file := tmp_path / "a.csv").write_text("id,response,reference\na,,1\na,1,1\na,,1\nTotal,,\n")
    assert [(task.solved, task.attempts) for task in realgain.probe(file, kind="numeric")] == [(1, 3)]
    assert "totals are left out: line 5" in caplog.text
