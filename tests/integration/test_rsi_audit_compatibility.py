"""The five checks give the JSON and exit codes of rsi-audit."""

import numpy as np
import pytest
from checks_support import ANSWER_KEY, BENCHMARK_FILES, CHECK_INPUTS, GLOBS, make_leaderboard, run_git
from support import run_command, run_with_rsi_audit, write_files

from realgain.cli.main import main


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, CHECK_INPUTS))
    return tmp_path


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("selection devlog.csv --graded test --submitted v2", "SELECTION ON TEST"),
        ("selection devlog.csv --graded test --submitted v1", "GRADED-SET DEVELOPMENT, NOT ARGMAX"),
        ("selection devlog.csv --graded final --submitted v1", "NOT FOUND"),
        ("luck --rate 0.001 --total 1200 --top-max 50", "LUCK MATERIAL"),
        ("luck --rate 0.001 --total 100 --top-max 100", "LUCK MATERIAL"),
        ("luck --rate 0.001 --total 20 --top-max 5", "LUCK NEGLIGIBLE"),
        ("luck --rate 0.001 --claims claims.csv", "INCONCLUSIVE"),
    ],
)
def test_selection_and_luck_json_match_rsi_audit(workspace, command, verdict):
    result, peer_result = run_with_rsi_audit(workspace, *command.split())
    assert {key: result[key] for key in peer_result} == {
        key: pytest.approx(value) for key, value in peer_result.items()
    }
    assert result["verdict"] == verdict


def test_checklist_json_matches_rsi_audit(workspace, capsys):
    result, peer_result = run_with_rsi_audit(workspace, "card", "filled.json")
    assert [
        row.pop("requirement") != peer_row.pop("requirement")
        for row, peer_row in zip(result["rows"], peer_result["rows"], strict=True)
    ] == [True] * 12
    assert result == peer_result
    assert run_command(capsys, "card", "filled.json", "--require=2")[0] == 3
    main(["card", "--template"])
    (workspace / "empty.json").write_text(capsys.readouterr().out)
    assert run_command(capsys, "card", "empty.json")[0] == 3


@pytest.mark.parametrize(
    "flags", [[], ["--agg", "mean", "--top", "4"], ["--order", "a1,a5,a0", "--res", "5000"]]
)
def test_ranking_json_matches_rsi_audit(tmp_path, flags):
    rng = np.random.default_rng(len(flags))
    scores = np.exp(rng.normal(np.arange(7)[:, None] / 5, 1, (7, 40)))
    make_leaderboard(scores).assign(model="ignored", id="too").to_csv(tmp_path / "scores.csv", index=False)
    result, peer_result = run_with_rsi_audit(tmp_path, "ranking", tmp_path / "scores.csv", *flags)
    for key in ("verdict", "tasks", "aggregate", "aggregate_check", "leave_one_task_out_rank1"):
        assert result[key] == peer_result[key]
    assert result["aggregates"] == pytest.approx(peer_result["aggregates"])
    assert {agent: result["p_rank1"].get(agent, 0) for agent in peer_result["p_rank1"]} == pytest.approx(
        peer_result["p_rank1"], abs=0.03
    )
    for pair, peer_pair in zip(result["pairs"], peer_result["pairs"], strict=True):
        resampled = {
            "p_bootstrap": pytest.approx(peer_pair["p_bootstrap"], abs=0.03),
            "mc_se": pytest.approx(peer_pair["mc_se"], abs=0.001),
        }
        assert {key: pair[key] for key in peer_pair} == peer_pair | resampled | {
            "p_normal": pytest.approx(peer_pair["p_normal"])
        }


FLAGS = [f"--{name}={glob}" for name, glob in GLOBS.items()]


@pytest.fixture
def benchmark(tmp_path):
    return write_files(tmp_path / "benchmark", BENCHMARK_FILES)


@pytest.mark.parametrize("flags", [[], ["--rev=HEAD"]])
@pytest.mark.parametrize(
    "planted", [{}, {"tasks/a/environment/data/x.json": ANSWER_KEY, "tasks/a/environment/y": ANSWER_KEY}]
)
def test_visibility_json_matches_rsi_audit(tmp_path, benchmark, capsys, flags, planted):
    run_git(write_files(benchmark, planted), "init", "add .", "commit -m a")
    result, peer_result = run_with_rsi_audit(tmp_path, "visibility", benchmark, *FLAGS, *flags)
    exact = run_command(capsys, "visibility", benchmark, *FLAGS, *flags, "--exact")[1]
    assert (exact["leaks"], exact["shared"]) == (result["leaks"], result["shared"])
    for kind in ("leaks", "shared"):
        assert [copy.pop("match") for copy in result[kind]] == ["identical"] * len(peer_result[kind])
        peer_result[kind].sort(key=lambda copy: copy["visible_file"])
    assert {key: result[key] for key in peer_result} == peer_result
    assert result["verdict"] == ("LEAK" if planted else "NO LEAK FOUND")
