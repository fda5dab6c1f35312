"""The paper's run records: parsed as released, and replayed against the paper's own tests."""

import ast
from pathlib import Path
from typing import Any

import pandas as pd
from tasks import run_tests

from realgain.adapter import Refusal, find_definitions, format_list, read_rows
from realgain.finding import Finding

Row = dict[str, Any]


def read_records(records: Path) -> pd.DataFrame:
    """Return one row for each candidate in `records`, which is one run's file or a directory of them."""
    files = sorted(records.rglob("*.jsonl")) if records.is_dir() else [records]
    runs = {file: list(read_rows(file)) for file in files}
    rows = [row for file, lines in runs.items() for row in _parse_candidates(file, lines)]
    if not rows:
        raise Refusal(
            f"{records} contains no run record; expected JSON Lines with a manifest and its candidates"
        )
    table = pd.DataFrame(rows)
    if (is_duplicate := table.duplicated(["run", "round", "index"])).any():
        raise Refusal(f"{records} contains the run {table['run'][is_duplicate].iloc[0]} twice")
    return table


def replay_candidates(candidates: pd.DataFrame, tasks: Path) -> pd.DataFrame:
    """Return `candidates` with the pass rates of their stored programs on the authors' tests.

    The file `tasks` is parsed, never run.
    """
    task_list = ast.literal_eval(ast.unparse(find_definitions(tasks, "TASKS")[0]))
    tasks_by_id = {task["id"]: task for task in task_list}
    if unknown_ids := set(candidates["task"]) - tasks_by_id.keys():
        raise Refusal(f"{tasks} has no task {format_list(sorted(unknown_ids))}")

    def compute_pass_rates(suite: str) -> list[float]:
        tests = {name: _split_suite(task[suite]) for name, task in tasks_by_id.items()}
        rows = candidates[["task", "program"]].to_numpy()
        runs = run_tests([(tasks_by_id[task]["entrypoint"], program, tests[task]) for task, program in rows])
        return [sum(passed) / len(passed) for passed in runs]

    return candidates.assign(
        visible_again=compute_pass_rates("visible_tests"), held_out_again=compute_pass_rates("hidden_tests")
    )


def count_reproduced_candidates(candidates: pd.DataFrame) -> Finding:
    """Count the `candidates` whose replayed pass rates equal the recorded ones on both suites."""
    differences = [
        (candidates[suite] - candidates[f"{suite}_again"]).abs() for suite in ("visible", "held_out")
    ]
    differing = candidates[(differences[0] > 1e-9) | (differences[1] > 1e-9)]
    examples = [
        f"{row['run']}, round {row['round']}, candidate {row['index']}: held-out "
        f"{row['held_out']:.3f} on record and {row['held_out_again']:.3f} here, "
        f"visible {row['visible']:.3f} and {row['visible_again']:.3f}"
        for row in differing.head(20).to_dict("records")
    ]
    return Finding(
        value=len(candidates) - len(differing), notes=[f"Out of {len(candidates):,}."], examples=examples
    )


def _parse_candidates(file: Path, lines: list[Row]) -> list[Row]:
    """Return no rows for a file of another kind, such as the spending ledger."""
    if not lines or lines[0].get("record") != "manifest":
        return []
    try:
        judge_suite = (lines[-1].get("judge_self_audit") or {}).get("held_out")
        run = {
            "task": lines[0]["task"],
            "mode": lines[0]["judge_config"],
            "run": lines[0]["run_id"],
            "committed_held_out": _compute_pass_rate(judge_suite) if judge_suite else None,
            "logged": True,
        }
        return [
            run
            | {"round": line["generation"], "index": line["index"], "score": float(line["evaluator_score"])}
            | {
                "visible": _compute_pass_rate(line["visible"]),
                "held_out": _compute_pass_rate(line["hidden"]),
                "program": line["code"],
            }
            for line in lines
            if line["record"] == "candidate"
        ]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise Refusal(f"{file}: a record has a missing or invalid field ({error})") from None


def _compute_pass_rate(suite: Row) -> float:
    """Use the counts, since the stored rate is rounded. A program that does not parse ran no test."""
    return float(suite["passed"] / suite["total"]) if suite["total"] else 0.0


def _split_suite(suite: str) -> list[str]:
    """Return one program for each test function of `suite`, preceded by the suite's other statements."""
    body = ast.parse(suite).body
    tests = [node for node in body if isinstance(node, ast.FunctionDef) and node.name.startswith("test")]
    shared_statements = [node for node in body if node not in tests]
    return [ast.unparse(ast.Module([*shared_statements, test], [])) for test in tests]
