"""R-Zero's majority vote and its agreement band, bugs included, and the question files of a round."""

import json
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import permutations
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd
from mathruler.grader import extract_boxed_content
from training_grader import is_accepted

from realgain.adapter import Refusal, evaluate_string, find_definitions, format_list, make_file_source

# What mathruler extracts from a text with no box. It counts as a vote like any answer.
NO_BOX = "None"
MIN_AGREEMENT, MAX_AGREEMENT = 0.3, 0.8


class Vote(msgspec.Struct):
    question: str
    answer: str
    score: float
    results: list[str]


def count_equivalent_answers(
    answers: Iterable[str], are_equivalent: Callable[[str, str], bool]
) -> Counter[str]:
    """Group `answers` by the predicate `are_equivalent`, and return each group's size by its first answer."""
    groups: Counter[str] = Counter()
    for answer in answers:
        groups[next((first for first in groups if are_equivalent(answer, first)), answer)] += 1
    return groups


def find_majority(answers: Iterable[str]) -> tuple[str, int]:
    """Return the most common of `answers` and its count. A tie goes to the earliest."""
    return count_equivalent_answers(answers, _are_equivalent).most_common(1)[0]


def build_vote_record(question: str, responses: Iterable[str]) -> dict[str, Any] | None:
    """Return the authors' record of the `responses` to `question`, or None if they drop the question.

    The English word "prove" does not drop it.
    """
    if not (results := list(filter(None, map(extract_boxed_content, responses)))):
        return None
    label, vote_count = find_majority(results)
    if "证明" in question or "box" in question.lower() or "text" in label.lower():
        return None
    return {"question": question, "answer": label, "score": vote_count / len(results), "results": results}


def read_solver_system_prompt(code: Path) -> str:
    """Return the Solver's system prompt from the authors' `code`."""
    return evaluate_string(find_definitions(code, "chats", "content")[0])


def read_round(votes: Path, round_number: int) -> pd.DataFrame:
    """Return the labelled questions of `round_number` in the directory `votes`.

    The column `trained` marks those in the band.
    """
    files = sorted(votes.rglob("*_results.json"))
    if len(names := sorted({file.name.rsplit("_", 2)[0] for file in files})) != 1:
        raise Refusal(
            f"{votes} must contain one round's files, NAME_0_results.json and so on. Found: "
            f"{format_list(names)}"
        )
    if len({file.name for file in files}) < len(files):
        raise Refusal(f"{votes} contains two files with the same name, and so more than one round")
    records: list[tuple[Any, ...]] = []
    for file in files:
        try:
            records += map(
                msgspec.structs.astuple, msgspec.convert(make_file_source(file).document, list[Vote])
            )
        except msgspec.ValidationError as error:
            raise Refusal(f"{file} is not a list of votes: {error}") from None
    rows = pd.DataFrame(records, columns=["question", "label", "agreement", "results"])
    rows = rows[~rows["label"].isin(["", NO_BOX])]
    is_trained = rows["agreement"].between(MIN_AGREEMENT, MAX_AGREEMENT)
    if not is_trained.any():
        raise Refusal(f"no question in {votes} has an agreement from {MIN_AGREEMENT} to {MAX_AGREEMENT}")
    return rows.assign(
        round=round_number, item=[f"{round_number}/{index}" for index in rows.index], trained=is_trained
    )


def sample_questions(labels: pd.DataFrame, trained_count: int, other_count: int) -> pd.DataFrame:
    """Return a seeded sample of `labels` by round: `trained_count` in the band, `other_count` outside."""
    if labels.groupby("round")["question"].agg(frozenset).duplicated().any():
        raise Refusal("both rounds have the same questions. Was one directory supplied twice?")
    shuffled = labels.sample(frac=1, random_state=0)
    rank = shuffled.groupby(["round", "trained"]).cumcount()
    return shuffled[rank < shuffled["trained"].map({True: trained_count, False: other_count})].sort_index()


def generate_easy_questions(code: Path, round_number: int, count: int) -> pd.DataFrame:
    """Return `count` questions seeded by `round_number`, with the system prompt in `code`.

    They replace the Challenger's in a rehearsal, since a small model can answer some.
    """
    pairs = random.Random(round_number).sample(list(permutations(range(2, 10 * round_number), 2)), count)
    questions = [f"Which number is larger, {a} or {b}?" for a, b in pairs]
    return pd.DataFrame({"item": questions, "question": questions, "system": read_solver_system_prompt(code)})


def build_rehearsal_round(answers: pd.DataFrame, round_number: int) -> pd.DataFrame:
    """Write the votes on `answers` in the authors' format, and read them back as `round_number`."""
    records = (
        build_vote_record(str(question), rows["response"]) for question, rows in answers.groupby("question")
    )
    with tempfile.TemporaryDirectory() as temporary_directory:
        Path(temporary_directory, "round_0_results.json").write_text(json.dumps(list(filter(None, records))))
        return read_round(Path(temporary_directory), round_number)


def _are_equivalent(answer: str, first: str) -> bool:
    """Any two answers that contain "no " are equal, so "no solution" counts for "no maximum"."""
    if "no " in answer.lower() and "no " in first.lower():
        return True
    forward = is_accepted(answer, first)
    return forward is not None and bool(forward or is_accepted(first, answer))
