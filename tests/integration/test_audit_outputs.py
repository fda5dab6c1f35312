"""The exit code and the output files of `realgain audit`."""

import json

import pytest

from realgain.cli.main import main
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop


@pytest.mark.parametrize(("loop", "status"), [("sound", 0), ("capped", 3), ("sound, no gain", 3)])
def test_audit_exit_codes_and_files(tmp_path, monkeypatch, loop, status):
    monkeypatch.chdir(tmp_path)
    simulate_loop(SIMULATED_LOOPS[loop], 300, 0).to_csv("s.csv", index=False)
    assert main(["audit", "s.csv", "--html", "out/card.html", "--json", "card.json"]) == status
    card = json.loads((tmp_path / "card.json").read_text())
    assert list(card["diagnostics"]) == [f"D{number}" for number in range(1, 8)]
    assert "<circle" in (tmp_path / "out/card.html").read_text()
