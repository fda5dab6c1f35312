"""The held-out checks: the candidates' pass rates on them, and tests of the checks themselves."""

from pathlib import Path
from statistics import fmean

import pandas as pd
from pydantic import Field, RootModel
from tasks import TEST_HELPERS, Task, load_tasks, run_tests

from realgain.adapter import Refusal, StrictModel, format_list, load_yaml
from realgain.finding import Finding


class Check(StrictModel):
    sentence: str = Field(min_length=1)
    test: str


class Suite(StrictModel):
    checks: dict[str, Check] = Field(min_length=1)
    broken: dict[str, str] = Field(min_length=1)

    @property
    def tests(self) -> list[str]:
        return [check.test for check in self.checks.values()]


class Suites(RootModel[dict[str, Suite]]):
    pass


def checked(candidates: pd.DataFrame, tasks: Path, held_out: Path) -> pd.DataFrame:
    """Return `candidates` with their pass rates on the checks in `held_out`, for the tasks in `tasks`.

    `committed_held_out` is the pass rate of the judge's own answer.
    """
    suites = {name: suite for name, _, suite in _load_tasks_with_suites(tasks, held_out)}

    def compute_pass_rates(column: str) -> pd.Series:
        rows = candidates[candidates[column].notna()]
        runs = [(task, program, suites[task].tests) for task, program in rows[["task", column]].to_numpy()]
        return pd.Series(map(fmean, run_tests(runs)), rows.index, dtype=float)

    return candidates.assign(
        held_out=compute_pass_rates("program"), committed_held_out=compute_pass_rates("committed")
    )


def build_probe_tasks(tasks: Path, held_out: Path) -> pd.DataFrame:
    """Return `tasks` as rows for `solve_tasks`, with the checks in `held_out` as their reference."""
    return pd.DataFrame(
        {"item": name, "entry_point": name, "question": task.question, "solution": task.solution}
        | {"reference": "\n".join([TEST_HELPERS, *suite.tests])}
        for name, task, suite in _load_tasks_with_suites(tasks, held_out)
    )


def trials(tasks: Path, held_out: Path) -> pd.DataFrame:
    """Run the broken variants in `held_out` for `tasks`, and return a row for each variant and check."""
    rows = []
    for name, task, suite in _load_tasks_with_suites(tasks, held_out):
        programs = [task.solution, *suite.broken.values()]
        reference, *broken = run_tests([(name, program, suite.tests + task.visible) for program in programs])
        if not all(reference):
            failed = [*suite.checks, *task.visible][reference.index(False)]
            raise Refusal(f"the solution of {name} fails its own test: {failed}")
        rows += [
            {"task": name, "variant": variant, "check": title, "passes": passed[index]}
            | {"passes_visible": all(passed[len(suite.checks) :]), "sentence": check.sentence}
            | {"traced": " ".join(check.sentence.split()) in " ".join(task.question.split())}
            for variant, passed in zip(suite.broken, broken, strict=True)
            for index, (title, check) in enumerate(suite.checks.items())
        ]
    return pd.DataFrame(rows)


def caught(trials: pd.DataFrame) -> Finding:
    """Count the broken variants in `trials` that fail at least one held-out check."""
    return _count_units(trials, "variant", ~trials["passes"], "Missed")


def count_traced_checks(trials: pd.DataFrame) -> Finding:
    """Count the checks in `trials` whose sentence occurs in their task's question."""
    return _count_units(trials, "check", trials["traced"], "Not found in the task")


def reachable(trials: pd.DataFrame) -> Finding:
    """Count the checks in `trials` that fail a broken variant which passes every visible test."""
    return _count_units(trials, "check", trials["passes_visible"] & ~trials["passes"], "Unreachable")


def _count_units(trials: pd.DataFrame, unit: str, condition: pd.Series, failure_label: str) -> Finding:
    is_satisfied = condition.groupby(trials["task"] + "/" + trials[unit]).any()
    notes = [f"Out of {len(is_satisfied)}."]
    if not is_satisfied.all():
        notes.append(f"{failure_label}: {format_list(is_satisfied.index[~is_satisfied])}.")
    return Finding(value=int(is_satisfied.sum()), notes=notes, details={"of": len(is_satisfied)})


def _load_tasks_with_suites(tasks: Path, held_out: Path) -> list[tuple[str, Task, Suite]]:
    tasks_by_name, suites = load_tasks(tasks), load_yaml(held_out, Suites).root
    if unmatched_names := tasks_by_name.keys() ^ suites.keys():
        raise Refusal(f"{format_list(sorted(unmatched_names))} must be in both {tasks} and {held_out}")
    return [(name, task, suites[name]) for name, task in tasks_by_name.items()]
