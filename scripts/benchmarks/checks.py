"""The five checks against rsi-audit, as whole processes."""

import json
import math
import subprocess
from functools import partial

from benchmarks.case import REALGAIN, Case
from benchmarks.inputs import create_rng
from benchmarks.timing import Command


def build_commands(context, argv, extract_result, realgain_flags=()):
    """Return realgain's and rsi-audit's runners for `argv`. `extract_result` reads either's JSON report."""
    report = context.directory / "report.json"

    def read_report(stdout_text):
        return extract_result(json.loads(report.read_bytes()))

    return (
        Command([REALGAIN, *argv, f"--json={report}", *realgain_flags], read_report, context.directory),
        Command(
            [context.peer_prefix / "bin/rsi-audit", *argv, f"--json={report}"], read_report, context.directory
        ),
    )


def write_csv(file, header, rows):
    """Write `header` and `rows` to `file`, and return it."""
    with file.open("w") as table:
        table.write(header + "\n")
        table.writelines(row + "\n" for row in rows)
    return file


def build_ranking_runners(context, agent_count):
    """Return the runners for a leaderboard of `agent_count` agents on `context.size` tasks."""
    rng = create_rng("ranking")
    difficulties = [rng.gauss() for _ in range(context.size)]
    rows = (
        f"agent-{agent},project__task-{task},{1 / (1 + math.exp(task_difficulty - skill + rng.gauss())):.4f}"
        for agent in range(agent_count)
        for skill in [rng.gauss() / 4]
        for task, task_difficulty in enumerate(difficulties)
    )
    argv = [
        "ranking",
        write_csv(context.directory / "board.csv", "agent,task,score", rows),
        "--aggregate=mean",
    ]
    keys = ("above", "below", "p_bootstrap")
    return build_commands(
        context, argv, lambda report: [pair[key] for pair in report["pairs"] for key in keys]
    )


def write_task_repository(directory, task_count):
    """Commit `task_count` tasks in `directory`: 20 files of about 2 kB, a shared helper, and 1 leak in 50."""
    rng = create_rng("tasks")
    for task in range(task_count):
        files = {
            f"{subdirectory}/{index}.py": rng.randbytes(rng.randrange(2000)).hex()
            for subdirectory in ("tests", "environment")
            for index in range(8)
        }
        files |= dict.fromkeys(("tests/helper.py", "environment/helper.py"), f"TASK = {task}\n")
        files["tests/hidden/key.json"] = f"[{task}]"
        files["environment/data.json"] = f"[{task + 1 if task % 50 else task}]"
        for name, text in files.items():
            (file := directory / f"tasks/{task}/{name}").parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
    for argv in ("init", "add .", "-c user.name=a -c user.email= -c gc.auto=0 commit --message=a", "gc"):
        subprocess.run(["git", *argv.split()], cwd=directory, check=True, capture_output=True)


def build_visibility_runners(context, flags):
    """Return the runners for a repository of `context.size` tasks, with further `flags`."""
    if not (directory := context.directory / f"benchmark-{context.size}").exists():
        write_task_repository(directory, context.size)
    argv = ["visibility", directory, "--tasks=tasks/*", "--grader=tests/*", "--visible=environment/*", *flags]
    return build_commands(
        context, argv, lambda report: [report["verdict"], len(report["leaks"])], ["--exact"]
    )


def build_selection_runners(context):
    """Return the runners for a log of `context.size` candidates."""
    rng = create_rng("selection")
    rows = (f"c{index},test,{rng.random():.4f}" for index in range(context.size))
    log = write_csv(context.directory / "log.csv", "candidate,dataset,score", rows)
    argv = ["selection", log, "--graded=test", "--submitted=c0"]
    return build_commands(context, argv, lambda report: [report["verdict"], report["spread"]])


def build_luck_runners(context):
    """Return the runners for the claims of `context.size` runs."""
    rng = create_rng("luck")
    claims = write_csv(
        context.directory / "claims.csv",
        "run,claims",
        (f"run-{index},{rng.randrange(context.size)}" for index in range(context.size)),
    )
    return build_commands(
        context, ["luck", "--rate=0.001", "--claims", claims], lambda report: [report["verdict"]]
    )


def build_card_runners(context):
    """Return the runners for a checklist with one answer, written under `context.directory`."""
    (context.directory / "card.json").write_text('{"held_out": {"answer": "yes", "evidence": "Section 4"}}')
    return build_commands(context, ["card", "card.json"], lambda report: [report["met"]])


def build_help_runners(context):
    """Return the runners for `--help`, the peer's from `context.peer_prefix`."""
    return Command([REALGAIN, "--help"]), Command([context.peer_prefix / "bin/rsi-audit", "--help"])


make_case = partial(Case, peer="rsi-audit")
TASK_SIZES = {"sizes": (50, 500, 5_000), "unit": "tasks"}
CASES = [
    make_case(
        "ranking",
        "`ranking`, 20 agents",
        partial(build_ranking_runners, agent_count=20),
        **TASK_SIZES,
        tolerance=0.03,
    ),
    make_case(
        "ranking-200",
        "`ranking`, 200 agents",
        partial(build_ranking_runners, agent_count=200),
        sizes=(5_000,),
        unit="tasks",
        tolerance=0.03,
    ),
    make_case(
        "visibility", "`visibility --exact`", partial(build_visibility_runners, flags=[]), **TASK_SIZES
    ),
    make_case(
        "visibility-rev",
        "`visibility --exact --rev`",
        partial(build_visibility_runners, flags=["--rev=HEAD"]),
        **TASK_SIZES,
    ),
    make_case("selection", "`selection`", build_selection_runners, sizes=(10, 100, 1_000), unit="rows"),
    make_case("luck", "`luck`", build_luck_runners, sizes=(10, 100, 1_000), unit="runs", max_seconds=0.3),
    make_case("card", "`card`", build_card_runners, max_seconds=0.3),
    make_case("help", "`--help`", build_help_runners, max_seconds=0.3),
]
