"""Run benchmarks against their peers, and print one Markdown table. See docs/benchmarks.md.

human-eval and EvalPlus run the benchmark's programs WITHOUT a sandbox.
"""

import argparse
import os
import random
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    checkpoints,
    checks,
    curves,
    generation,
    grading,
    pipeline,
    rerun,
    rollouts,
    statistics,
    table,
    viewer,
)
from benchmarks.case import BenchmarkContext, MissingResourceError, find_peer
from benchmarks.inputs import SEED_VARIABLE
from benchmarks.timing import BenchmarkError, measure_fastest

CASES_BY_TOPIC = {
    module.__name__.rpartition(".")[2]: module.CASES
    for module in (
        statistics,
        curves,
        rollouts,
        grading,
        checks,
        generation,
        checkpoints,
        rerun,
        pipeline,
        viewer,
    )
}
# A peer's timeout is at least this multiple of realgain's time, so a timeout implies that the target is met.
PEER_TIMEOUT_FACTOR = 3


def run_case(case, options, directory):
    """Yield a table row for each size of `case`, under the command line's `options`, in `directory`."""
    peer, prefix = find_peer(case.peer, [Path(sys.prefix), *options.peers]) if case.peer else ("", None)
    # A difference of two times needs both to have little noise.
    budget_seconds, results = 6 if case.report_marginal else 1.5, []
    for size in options.size or case.sizes:
        runner, *peer_runners = case.build_runners(BenchmarkContext(size, directory, prefix, options.data))
        timing, peer_timing = measure_fastest([runner], budget_seconds), None
        if peer_runners:
            timeout_seconds = max(options.cap, PEER_TIMEOUT_FACTOR * timing.wall_seconds)
            peer_timing = measure_fastest(peer_runners, budget_seconds, timeout_seconds)
        results.append((size, timing, peer_timing))
        yield table.format_row(case, size, peer, timing, peer_timing)
    if case.report_marginal and len(results) > 1:
        yield table.format_marginal_row(case, peer, *results[-2:])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    choices = "\n".join(
        f"{topic}: {', '.join(case.name for case in cases)}" for topic, cases in CASES_BY_TOPIC.items()
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"a topic or a case (default: all)\n{choices}"
    )
    paths = {"action": "append", "default": [], "type": lambda text: Path(text).absolute()}
    parser.add_argument("--peers", **paths, metavar="PREFIX", help="an environment with peers; repeatable")
    parser.add_argument("--data", **paths, metavar="DIR", help="a directory to search for data; repeatable")
    parser.add_argument("--size", type=int, action="append", help="overrides a case's sizes; repeatable")
    parser.add_argument(
        "--cap", type=float, default=20, metavar="SECONDS", help="a peer's timeout (default: 20)"
    )
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="of all inputs (default: a new one)"
    )
    options = parser.parse_args()
    named_cases = [({topic, case.name}, case) for topic, cases in CASES_BY_TOPIC.items() for case in cases]
    if unknown_names := set(options.names).difference(*(names for names, _ in named_cases)):
        parser.error(f"there is no benchmark '{min(unknown_names)}'; choose from\n{choices}")

    os.environ[SEED_VARIABLE] = str(options.seed)
    print(f"The seed is {options.seed}.", file=sys.stderr)
    print(table.HEADER)
    has_failed = False
    with tempfile.TemporaryDirectory() as directory:
        for case in (case for names, case in named_cases if names & set(options.names or names)):
            try:
                for line in run_case(case, options, Path(directory)):
                    print(line, flush=True)
            except (MissingResourceError, BenchmarkError) as error:
                has_failed |= isinstance(error, BenchmarkError)
                print(table.format_error_row(case, error), flush=True)
    return has_failed


if __name__ == "__main__":
    sys.exit(main())
