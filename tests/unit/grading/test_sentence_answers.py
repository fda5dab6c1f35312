"""The scores of the `token_f1` grader."""

import pandas as pd
import pytest

import realgain
from realgain.cli.main import main


@pytest.mark.parametrize(
    ("response", "references", "expected"),
    [
        ("It was Niels Bohr.", ["Niels Bohr"], 2 * (2 / 4) * 1 / (2 / 4 + 1)),
        ("Bohr", ["Max Born", "Niels Bohr"], 2 * 1 * (1 / 2) / (1 + 1 / 2)),
        # A repeated token counts only as often as the reference has it.
        ("Bohr Bohr Bohr", ["Niels Bohr"], 2 * (1 / 3) * (1 / 2) / (1 / 3 + 1 / 2)),
        ("The U.S.", ["US"], 1),
        ("Born", ["Bohr"], 0),
        ("", ["Bohr"], 0),
    ],
)
def test_the_score_is_the_best_f1(response, references, expected):
    graded = realgain.grade(
        pd.DataFrame({"response": [response], "reference": [references]}), kind="token-f1"
    )
    assert graded["score"][0] == pytest.approx(expected)
    assert (graded["outcome"][0] == "correct") == (expected == 1)


def test_the_command_prints_the_mean_of_partial_scores(tmp_path, capsys):
    (file := tmp_path / "answers.csv").write_text("response,reference\nNiels Bohr,Bohr\nBohr,Bohr\n")
    assert main(["grade", str(file), "--kind", "token_f1"]) == 0
    assert "The mean score, with partial credit, is 0.833." in capsys.readouterr().out


def test_null_responses_with_partial_credit_take_a_threshold(tmp_path):
    pd.DataFrame({"reference": ["Oslo", "Lima", "Bern"] * 40}).to_csv(file := tmp_path / "items.csv")
    argv = ["fakes", str(file), "--kind", "token_f1", "--accepts-from"]
    assert (main([*argv, "1"]), main([*argv, "0.1"])) == (0, 3)
