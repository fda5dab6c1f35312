"""`realgain card`."""

import json

from realgain.cli.main import main


def test_loosely_formatted_answers_are_accepted_and_escaped(tmp_path, capsys):
    answers = {
        "held_out": "yes",
        "Intervals": {"Answer": True, "evidence": None},
        "precommitted": {"answer": False, "evidence": "a\n| <b>"},
    }
    (tmp_path / "card.json").write_text(json.dumps(answers))
    assert main(["card", str(tmp_path / "card.json"), "--markdown"]) == 0
    text = capsys.readouterr().out
    assert "| `precommitted` | **NO** | a \\| \\<b> |\n" in text
    assert "**2 of 12 requirements met.**" in text
