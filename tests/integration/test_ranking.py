"""`realgain ranking` on a real leaderboard, in simulation and in a browser."""

import numpy as np
import pytest
from checks_support import rank_by_mean
from support import run_command

from realgain.utils.files import write_rows


def test_swe_bench_leaderboard_is_fragile(shared, capsys):
    directory = shared / "samples/swebench-leaderboard"
    argv = ["ranking", directory / "scores.csv.gz", "--aggregate", "mean"]
    status, result = run_command(capsys, *argv)
    assert (status, result["verdict"]) == (3, "FRAGILE")
    win_rates = [pair["p_bootstrap"] for pair in result["pairs"]]
    assert win_rates == pytest.approx([0.52, 0.98, 0.96, 0.81, 0.47], abs=0.02)

    status, result = run_command(capsys, *argv, "--published", directory / "published.csv")
    assert (status, result["verdict"][:4]) == (2, "STOP")
    assert (0.528, 0.102) in [
        (row["published"], row["recomputed"]) for row in result["aggregate_check"] if not row["match"]
    ]
    status, result = run_command(
        capsys, *argv, "--published", directory / "published.csv", "--drop-mismatches"
    )
    assert (status, len(result["ranks"])) == (3, sum(row["match"] for row in result["aggregate_check"]))
    assert "use --aggregate mean" in run_command(capsys, *argv[:2])[1]


def test_equal_agents_are_seldom_robust_and_rank_intervals_cover():
    rng = np.random.default_rng(0)
    verdicts = [rank_by_mean(rng.normal(size=(2, 6)), resamples=500)["verdict"] for _ in range(300)]
    assert 0.04 < verdicts.count("ROBUST") / 300 < 0.14
    skill = np.array([0, 0.001, 0.002, 0.003, 3])
    ranks = [rank_by_mean(rng.normal(-skill[:, None], 1, (5, 30)), resamples=1)["ranks"] for _ in range(100)]
    covered = [row["ci"][0] <= int(row["agent"][1]) + 1 <= row["ci"][1] for rows in ranks for row in rows]
    assert np.mean(covered) > 0.94
    assert {tuple(rows[-1]["ci"]) for rows in ranks} == {(5, 5)}


def test_harness_logs_are_ranked_and_plotted(tmp_path, capsys, browser):
    for name, solved in (("weak", 5), ("strong", 25)):
        report = {
            "submitted_ids": list(map(str, range(40))),
            "unresolved_ids": list(map(str, range(solved, 40))),
        }
        write_rows(tmp_path / f"{name}.json", [report | {"resolved_ids": list(map(str, range(solved)))}])
    logs = [f"<b>weak={tmp_path}/weak.json", f"strong={tmp_path}/strong.json"]
    status, result = run_command(
        capsys, "ranking", *logs, "--aggregate=mean", "--html", tmp_path / "page.html"
    )
    assert (status, result["verdict"], result["aggregates"]) == (
        0,
        "ROBUST",
        {"<b>weak": 0.125, "strong": 0.625},
    )
    page = browser.new_page()
    page.goto((tmp_path / "page.html").as_uri())
    assert (page.locator("figure circle").count(), page.get_by_text("<b>weak (0.125)").count()) == (3, 1)
