"""The benchmarks run, compare their results, and report skipped cases. No time is asserted."""

import subprocess
import sys

import pytest
from support import REPOSITORY

# First, since an entry has a module `benchmarks` too.
sys.path.insert(0, str(REPOSITORY / "scripts"))

from benchmarks import table
from benchmarks.case import Case
from benchmarks.timing import BenchmarkError, Command, Timing, measure_fastest

CASE = Case("case", "A case", list, "peer", (10, 100), "rows", max_seconds=1, tolerance=0.01)


def parse_row(line):
    return dict(zip(table.COLUMNS, line[2:-2].split(" | "), strict=True))


def run_benchmarks(*arguments):
    argv = [sys.executable, REPOSITORY / "scripts/bench.py", *arguments]
    return subprocess.run(argv, capture_output=True, text=True)


def test_a_call_and_a_command_agree_with_their_peers_and_missing_data_is_named():
    process = run_benchmarks("library", "luck", "gsm8k", "rebuild", "--size=500", "--seed=0")
    assert process.returncode == 0, process.stderr
    library, gsm8k, luck, rebuild = map(parse_row, process.stdout.splitlines()[2:])
    assert library["Same answers"] == luck["Same answers"] == "yes"
    assert (library["Peer"].split()[0], luck["Peer"]) == ("scipy", "rsi-audit 0.1.0")
    assert gsm8k["realgain"] == "skipped: there is no example_model_solutions.jsonl under `--data`"
    assert rebuild["realgain"].startswith("skipped: no `--data` is a mirror")


def test_an_unknown_name_is_refused():
    process = run_benchmarks("lukc")
    assert process.returncode == 2
    assert "there is no benchmark 'lukc'" in process.stderr


@pytest.mark.parametrize(
    ("size", "peer_timing", "ratios", "miss"),
    [
        (100, Timing(4, 40), ("2.0", "20"), ""),
        (100, Timing(40, 3), ("20", "1.5"), "**under 2x**"),
        (100, Timing(20), ("over 10", ""), ""),
        (10, Timing(1, 1), ("0.50", "0.50"), "**under 2x**, **over 1 s**"),
    ],
)
def test_misses_are_marked(size, peer_timing, ratios, miss):
    row = parse_row(table.format_row(CASE, size, "peer 1", Timing(2, 2), peer_timing))
    assert (row["Wall ratio"], row["CPU ratio"], row["Miss"]) == (*ratios, miss)


def test_differing_results_are_marked():
    timing, peer_timing = Timing(1, 1, 1, [0.5, 0.5, True, "a"]), Timing(9, 9, 9, [0.505, 0.52, False, "a"])
    assert (
        parse_row(table.format_row(CASE, 100, "peer 1", timing, peer_timing))["Same answers"] == "**2 of 4**"
    )


def test_a_runner_that_never_ends_is_terminated_and_one_that_fails_is_not_timed():
    assert measure_fastest([Command(["sleep", "1000"])], 0, timeout_seconds=0.1) == Timing(0.1)
    with pytest.raises(BenchmarkError, match="exit code 1"):
        measure_fastest([Command(["false"])], 0)


def test_a_runners_memory_is_its_own_and_not_the_benchmarks():
    allocation = b"x" * 2**27
    command = Command([sys.executable, "-S", "-c", f"b'x' * {len(allocation) // 4}"])
    assert 32 < command.measure_once().memory_mb < 64
