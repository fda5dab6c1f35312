"""Colour, the lines of blocked diagnostics, and the help page of `run`."""

import io
import re
import sys

import pytest
from support import make_paired_frame

from realgain.cli.main import main
from realgain.cli.run import HELP_EPILOG
from realgain.pipeline.settings import Settings

ESCAPE = re.compile(r"\x1b\[[\d;]+m")


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def run_audit(tmp_path, monkeypatch):
    make_paired_frame([1] * 20 + [0] * 30, [1] * 35 + [0] * 15).to_csv(tmp_path / "s.csv", index=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)

    def run_on_stream(stream):
        monkeypatch.setattr(sys, "stdout", stream)
        main(["audit", str(tmp_path / "s.csv"), "--held-out"])
        return stream.getvalue()

    return run_on_stream


def test_colour_is_for_a_terminal_and_changes_no_text(run_audit, monkeypatch):
    plain, coloured = run_audit(io.StringIO()), run_audit(Terminal())
    assert "Verdict: \x1b[1;32mHolds\x1b[0m" in coloured
    assert ESCAPE.sub("", coloured) == plain
    monkeypatch.setenv("NO_COLOR", "1")
    assert run_audit(Terminal()) == plain


def test_a_blocked_diagnostic_takes_one_line(run_audit):
    blocked = re.findall(r"(?m)^(D\d .* blocked\. Needs .*\.)\n(?! )", run_audit(io.StringIO()))
    assert len(blocked) == 6
    assert max(map(len, blocked)) <= 110


def test_the_help_of_run_is_one_page_of_real_config_keys(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["run", "--help"])
    page = capsys.readouterr().out
    assert "--plan" in page
    assert len(page.splitlines()) < 50
    assert {"scale"} < set(re.findall(r"(?m)^  (\w+)=", HELP_EPILOG)) <= set(Settings.model_fields)
