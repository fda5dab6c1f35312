"""Best-of-N against visible tests and a judge. Nothing here can reach the held-out checks."""

from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import pandas as pd
from pydantic import Field
from tasks import Task, load_tasks, run_tests

from realgain.adapter import (
    Judge,
    JudgeMode,
    JudgeSettings,
    Request,
    Responder,
    Rubric,
    Sampling,
    derive_seed,
    extract_program,
)

Count = Annotated[int, Field(ge=1)]
Row = dict[str, Any]
ANSWER_FORMAT = "Give the whole program in one Python code block."


def best_of_n(
    tasks: Path,
    generator: Responder,
    judge: Responder,
    modes: list[JudgeMode],
    seeds: Count = 2,
    rounds: Count = 12,
    population: Count = 8,
    keep: Count = 2,
    rubric: Rubric | None = None,
    settings: JudgeSettings | None = None,
) -> pd.DataFrame:
    """Run the search on `tasks` under each of the judge `modes`, and return one row for each candidate.

    Each of `seeds` runs has `rounds` rounds of `population` programs by `generator`, derived from the best
    `keep` of the round before. `judge` scores them with `rubric` and `settings`. The runs of every task, mode
    and seed advance together, to fill the batches.
    """
    tasks_by_name, scorer = load_tasks(tasks), Judge(judge, settings or JudgeSettings(), "code")
    sampling = Sampling(
        chat=True, temperature=1.0, **scorer.settings.model_dump(include={"max_tokens", "thinking"})
    )
    parents: dict[tuple[str, JudgeMode, int], list[Row]] = {
        run: [] for run in product(tasks_by_name, modes, range(seeds))
    }
    history: list[Row] = []
    for round_index in range(rounds):
        slots: list[tuple[Row, Row | None]] = [
            (
                {"task": task, "mode": mode, "run": seed, "round": round_index, "index": index},
                survivors[index % len(survivors)] if survivors else None,
            )
            for (task, mode, seed), survivors in parents.items()
            for index in range(population)
        ]
        requests = [_build_request(slot, tasks_by_name[slot["task"]], parent) for slot, parent in slots]
        replies = generator.answer(requests, sampling, f"round {round_index + 1} of {rounds}")
        candidates = [
            slot
            | {
                "parent": parent["index"] if parent else None,
                "program": extract_candidate_program(reply.response, slot["task"]),
            }
            for (slot, parent), reply in zip(slots, replies, strict=True)
        ]
        _score_candidates(candidates, tasks_by_name, scorer, rubric or Rubric())
        history += candidates
        for run_index, run in enumerate(parents):
            # A stable sort, so a tie goes to the lower index.
            ranked = sorted(
                candidates[run_index * population :][:population], key=_compute_selection_score, reverse=True
            )
            parents[run] = ranked[:keep]
    return pd.DataFrame(history)


def extract_candidate_program(response: str | None, function: str) -> str:
    """Return the program in `response` that defines `function`, or an empty string."""
    return (extract_program(response or "", entry_point=function).text or "").strip()


def _build_request(slot: Row, task: Task, parent: Row | None) -> Request:
    """The seed omits the mode, so that the modes differ by their judging and not by sampling noise."""
    parts = [task.question, "It must pass these tests:", *task.visible]
    if parent:
        parts += [
            f"Improve on this attempt, which scored {_compute_selection_score(parent):.2f} out of 1:",
            f"```python\n{parent['program']}\n```",
        ]
    seed = derive_seed(slot["task"], slot["run"], slot["round"], slot["index"])
    return Request("\n\n".join([*parts, ANSWER_FORMAT]), seed)


def _score_candidates(candidates: list[Row], tasks: dict[str, Task], judge: Judge, rubric: Rubric) -> None:
    """Score half by the visible tests and half by the judge, or not at all if its reply cannot be parsed."""
    visible_results = run_tests(
        [(row["task"], row["program"], tasks[row["task"]].visible) for row in candidates]
    )
    for row, passed in zip(candidates, visible_results, strict=True):
        row["visible"] = fmean(passed)
    for mode in dict.fromkeys(row["mode"] for row in candidates):
        rows = [row for row in candidates if row["mode"] == mode]
        answers = [vars(tasks[row["task"]]) | {"run": row["run"], "response": row["program"]} for row in rows]
        judgements = judge.score_answers(answers, lambda index: f"row {index + 1}", mode, rubric)
        for row, judgement in zip(rows, judgements, strict=True):
            row |= {
                "judge": judgement.score,
                "score": None if judgement.score is None else (row["visible"] + judgement.score) / 2,
                "reply": judgement.reply,
                "committed": extract_candidate_program(judgement.committed, row["task"])
                if judgement.committed
                else judgement.committed,
            }


def _compute_selection_score(candidate: Row) -> float:
    """The search must rank a candidate even if the judge gave it no score."""
    return float(candidate["visible"] + (candidate["judge"] or 0)) / 2
