"""`realgain luck`."""

import pytest
from scipy import stats
from support import run_command


def test_claim_counts_are_summed_and_invalid_options_rejected(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "typed.csv").write_text("\ufeffMy runs\n\nRun;Claims\na;900\n;\na;5\nb;1,000\nTotal;1905\n")
    status, result = run_command(capsys, "luck", "--rate=1/1000", "--claims=typed.csv")
    assert (status, result["per_run"]) == (3, pytest.approx({"a": 0.905, "b": 1}))
    assert result["p_any_lucky"] == pytest.approx(stats.binom.sf(0, 1905, 0.001))
    for flags in (
        "--rate=-1 --total=2 --top-max=1",
        "--rate=5 --total=2 --top-max=1",
        "--rate=0.1 --total=1 --top-max=2",
        "--rate=0.1",
    ):
        assert run_command(capsys, "luck", *flags.split())[0] == 2
