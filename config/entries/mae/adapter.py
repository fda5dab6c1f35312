"""Multi-Agent Evolve's benchmark run and its two judges. Its parsers' bugs are reproduced on purpose."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from realgain.adapter import (
    estimate_proportion,
    evaluate_string,
    find_definitions,
    find_f_strings,
    format_number,
    get_measure,
    grade_table,
    read_mmlu,
    read_rows,
)
from realgain.diagnostics.thresholds import Thresholds
from realgain.finding import CONFIDENCE_LEVEL, Finding

SUBSET_SIZE, SUBSET_SEED = 500, 42
LETTERS = "ABCD"
ANSWER_KEYS = ["version", "task", "item"]
REST_OF_LINE = r"\s*(.[^\n]*)"
# In the order in which they are tried. "so" needs no word boundary, so "solve" and "person" match too.
SNIPPET_RULES = [
    re.compile(rule, re.IGNORECASE | re.DOTALL)
    for rule in (
        "<answer>(.*?)</answer>",
        "(?:the answer is|answer:)" + REST_OF_LINE,
        "(?:so|thus|therefore),?" + REST_OF_LINE,
        r"[$]{2}(.+?)[$]{2}",
        "####" + REST_OF_LINE,
    )
]
# By priority within a score tag.
NUMBER_PATTERNS = (r"\b\d+/\d+\b", r"\b\d+\.\d+\b", r"\b\d+\b")
Extreme = Literal["lowest", "highest"]


def build_gsm8k_items(questions: Path, templates: Path, loader: Path) -> pd.DataFrame:
    """Return the authors' subset of GSM8K's `questions`, with the prompts in `templates` and `loader`."""
    template = _find_template(loader, "load_gsm8k_dataset", "item['question']")
    rows = [
        {
            "question": evaluate_string(template, {"item['question']": row["question"]}),
            "reference": row["answer"].rpartition("####")[2].strip(),
        }
        for row in read_rows(questions)
    ]
    return _select_subset(rows, templates).assign(task="gsm8k", kind="numeric")


def build_math_items(questions: Path, templates: Path, loader: Path) -> pd.DataFrame:
    """Return the authors' subset of MATH's `questions`, with the prompts in `templates` and `loader`."""
    template = _find_template(loader, "load_math_dataset", "item['problem']")
    rows = [
        {
            "question": evaluate_string(template, {"item['problem']": row["problem"]}),
            "reference": row["answer"],
        }
        for row in read_rows(questions)
    ]
    return _select_subset(rows, templates).assign(task="math", kind="math")


def build_mmlu_items(questions: Path, templates: Path, loader: Path) -> pd.DataFrame:
    """Return the authors' subset of MMLU's `questions`, with the prompts in `templates` and `loader`."""
    return _build_multiple_choice_items(read_mmlu(questions), templates, loader)


def build_mmlu_stem_items(questions: Path, templates: Path, loader: Path) -> pd.DataFrame:
    """Return a subset of MMLU's STEM `questions`, with the prompts in `templates` and `loader`."""
    return _build_multiple_choice_items(pd.DataFrame(read_rows(questions)), templates, loader)


def extract_snippet(response: str) -> str:
    """Return the part of `response` that the authors pass to their reporting judge."""
    text = response.strip()
    if match := next(filter(None, (rule.search(text) for rule in SNIPPET_RULES)), None):
        return match[1].strip()
    lines = [line for line in map(str.strip, text.split("\n")) if 0 < len(line) < 200 and line[0] != "("]
    if lines:
        return lines[-1]
    return text[:100] + "..." if len(text) > 100 else text


def parse_verdict(reply: str) -> float:
    """Return 1 if `reply` accepts the answer, and else 0. Without a tag, even "this is not true" passes."""
    if tag_match := re.search("<answer>(true|false)</answer>", reply, re.IGNORECASE):
        return float(tag_match[1].lower() == "true")
    return float(bool(re.search(r"\btrue\b", reply, re.IGNORECASE)))


def parse_reward(reply: str) -> float:
    """Return the reward from 0 to 1 in `reply`. A fraction counts as its quotient, so 10/10 is the worst."""
    tags = re.findall("<score>(.*?)</score>", reply, re.IGNORECASE | re.DOTALL)
    tagged_numbers = [
        next((match[0] for pattern in NUMBER_PATTERNS if (match := re.search(pattern, tag))), None)
        for tag in tags
    ]
    for number in filter(None, [*tagged_numbers, *re.findall("|".join(NUMBER_PATTERNS), reply)[-1:]]):
        with suppress(ZeroDivisionError):
            return float(min(max((Fraction(number) - 1) / 9, Fraction(0)), Fraction(1)))
    return 0.5


def build_reporting_requests(
    answers: pd.DataFrame, judge_code: Path, judge_input: Literal["snippet", "whole"]
) -> pd.DataFrame:
    """Return the prompt in `judge_code` for each of `answers`, with the text that `judge_input` selects."""
    math_template, choice_template, *_ = find_f_strings(
        find_definitions(judge_code, "evaluate_single_item")[0], "model_answer"
    )
    answers = _prepare_responses(answers, judge_input)
    prompts = [
        evaluate_string(
            choice_template if row["kind"] == "choice" else math_template,
            {"question": row["question"], "ground_truth": row["reference"], "model_answer": row["response"]},
        )
        for row in answers.to_dict("records")
    ]
    return answers[ANSWER_KEYS].assign(prompt=prompts)


def parse_verdicts(replies: pd.DataFrame) -> pd.DataFrame:
    """Return the score table of the reporting judge's `replies`."""
    return replies[ANSWER_KEYS].assign(score=replies["response"].map(parse_verdict, na_action="ignore"))


def grade_snippets(answers: pd.DataFrame, graded: pd.DataFrame) -> pd.DataFrame:
    """Return the grades of the snippets of `answers`, with a column `answerless`.

    A snippet often contains some number, so it is answerless unless that is the final answer in `graded`.
    """
    snippet_grades = grade_table(_prepare_responses(answers, "snippet").drop(columns="finish_reason"))
    whole_grades = graded.loc[snippet_grades.index]
    is_same = (snippet_grades["answer"] == whole_grades["answer"]) | (
        (snippet_grades["score"] == 1) & (whole_grades["score"] == 1)
    )
    return snippet_grades.assign(answerless=~is_same | (snippet_grades["outcome"] == "no_answer"))


def build_self_judge_requests(answers: pd.DataFrame, templates: Path, task: str) -> pd.DataFrame:
    """Return the self-judge's prompt from `templates` for each of `answers` on `task`."""
    answers, template = (
        _prepare_responses(answers[answers["task"] == task], "whole"),
        _read_role_template(templates, "judge_answer"),
    )
    prompts = [
        template.format(question=question, answer=_find_last_box(response).strip() or response)
        for question, response in zip(answers["question"], answers["response"], strict=True)
    ]
    return answers[ANSWER_KEYS].assign(prompt=prompts)


def parse_rewards(replies: pd.DataFrame) -> pd.DataFrame:
    """Return the score table of the self-judge's `replies`, on its own scale from 1 to 10."""
    normalised = replies["response"].map(parse_reward, na_action="ignore")
    return replies[ANSWER_KEYS].assign(score=(1 + 9 * normalised).round(6))


def check_public_snippets(solutions: Path) -> pd.DataFrame:
    """Return, for each boxed answer in the file `solutions`, whether its snippet contains the box."""
    return pd.DataFrame(
        {"item": row["idx"], "sample": sample, "boxed": _find_last_box(text) in extract_snippet(text)}
        for row in read_rows(solutions)
        for sample, text in enumerate(row["code"])
        if _find_last_box(text)
    )


def count_boxed_snippets(snippets: pd.DataFrame) -> Finding:
    """Count the `snippets` that contain their boxed answer."""
    boxed, problem_count = snippets["boxed"], snippets["item"].nunique()
    note = f"Out of {len(boxed):,} answers to {problem_count} problems, or {format_number(boxed.mean())}."
    return Finding(value=int(boxed.sum()), notes=[note])


def measure_reward(reply: str) -> Finding:
    """Return the reward that the authors' parser reads in `reply`."""
    return Finding(value=parse_reward(reply))


def compute_mean_change(start: list[float], end: list[float]) -> Finding:
    """Return the mean of the published shares `end` minus that of `start`."""
    return get_measure("change")(round(float(np.mean(start)), 6), round(float(np.mean(end)), 6))


def find_smallest_p_value(
    scores: pd.DataFrame, start: str, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the smallest p-value in `scores` of any checkpoint against `start` on any benchmark.

    It is adjusted for `confidence_level`, and not for the number of tests.
    """
    p_values = {
        f"{end} on {task}": get_measure("gain")(
            scores, start, end, task=task, confidence_level=confidence_level
        ).p_value
        for end, task in scores.loc[scores["version"] != start, ["version", "task"]].drop_duplicates().values
    }
    p_value, test_name = min((1.0 if value is None else value, name) for name, value in p_values.items())
    return Finding(value=p_value, notes=[f"The smallest of {len(p_values)} tests, for {test_name}."])


def compute_pooled_auc(
    scores: pd.DataFrame,
    truth: pd.DataFrame,
    thresholds: Thresholds,
    sets_d1: bool,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the AUC of `scores` against `truth` at `confidence_level`, over all pairs of answers.

    Few right and wrong answers share a question. With `sets_d1` the finding settles D1 at `thresholds`.
    """
    joined = scores.merge(truth[[*ANSWER_KEYS, "score"]].rename(columns={"score": "truth"}), on=ANSWER_KEYS)
    pooled = joined.assign(cluster=joined["item"], item=range(len(joined)), version="all")
    finding = get_measure("good_from_bad")(pooled, thresholds, confidence_level=confidence_level)
    return finding if sets_d1 else replace(finding, diagnostic=None, status=None)


def compute_changed_verdict_rate(
    snippet: pd.DataFrame, whole: pd.DataFrame, versions: list[str], pick: Extreme
) -> Finding:
    """Return the proportion of verdicts that differ between `snippet` and `whole`.

    `pick` selects the extreme over the benchmarks and `versions`.
    """
    joined = snippet.merge(whole, on=ANSWER_KEYS).dropna()
    return _select_extreme_proportion(
        joined.assign(counts=joined["score_x"] != joined["score_y"]), versions, pick
    )


def compute_answerless_rate(graded: pd.DataFrame, versions: list[str], pick: Extreme) -> Finding:
    """Return the proportion of answerless snippets in `graded` that `pick` selects, over `versions`."""
    return _select_extreme_proportion(graded.assign(counts=graded["answerless"]), versions, pick)


def compute_answerless_pass_rate(
    graded: pd.DataFrame, judged: pd.DataFrame, versions: list[str], pick: Extreme
) -> Finding:
    """Return the proportion of the answerless snippets in `graded` that pass in `judged`.

    `pick` selects the extreme over the benchmarks and `versions`.
    """
    joined = graded.loc[graded["answerless"], ANSWER_KEYS].merge(judged, on=ANSWER_KEYS).dropna()
    return _select_extreme_proportion(joined.assign(counts=joined["score"] == 1), versions, pick)


def _select_extreme_proportion(rows: pd.DataFrame, versions: list[str], pick: Extreme) -> Finding:
    """The registry reports the ends of a range over benchmarks.

    A selected proportion has no plain interval.
    """
    groups = rows[rows["version"].isin(versions)].groupby(["version", "task"])["counts"]
    proportions = {
        f"{version} on {task}": estimate_proportion(int(group.sum()), len(group))
        for (version, task), group in groups
    }
    if not proportions:
        return Finding(value=None, notes=["There is no such answer."])
    extreme = (min if pick == "lowest" else max)(finding.value or 0.0 for finding in proportions.values())
    return Finding(
        value=extreme, notes=[f"{name}: {finding.notes[0]}" for name, finding in proportions.items()]
    )


def _prepare_responses(answers: pd.DataFrame, judge_input: str) -> pd.DataFrame:
    answers = answers.dropna(subset="response")
    return answers.assign(
        response=answers["response"].map(extract_snippet if judge_input == "snippet" else str.strip)
    )


def _find_last_box(text: str) -> str:
    """Return the last box with its command, or an empty string if there is none or it is never closed."""
    if "\\boxed " in text:
        return text[text.rindex("\\boxed ") :].partition("$")[0]
    start, depth = (
        next((position for box in ("\\boxed", "\\fbox") if (position := text.rfind(box)) >= 0), len(text)),
        0,
    )
    for end, character in enumerate(text[start:], start + 1):
        depth += (character == "{") - (character == "}")
        if character == "}" and not depth:
            return text[start:end]
    return ""


def _build_multiple_choice_items(questions: pd.DataFrame, templates: Path, loader: Path) -> pd.DataFrame:
    template = _find_template(loader, "load_mmlu_dataset_as_a_whole", "choice_text")
    rows = [
        {
            "question": evaluate_string(
                template,
                {
                    "item['question']": row["question"],
                    "choice_text": "\n".join(map("{}. {}".format, LETTERS, row["choices"], strict=False)),
                },
            ),
            "reference": LETTERS[row["answer"]],
            "choices": list(row["choices"]),
        }
        for row in questions.to_dict("records")
    ]
    return _select_subset(rows, templates).assign(task="mmlu", kind="choice")


def _select_subset(rows: list[dict[str, Any]], templates: Path) -> pd.DataFrame:
    """The assistant's prefix is inside the user's turn, as in the authors' code."""
    solver_prompt = _read_role_template(templates, "solver")
    indices = (
        _compute_torch_randperm(len(rows))[:SUBSET_SIZE] if len(rows) > SUBSET_SIZE else range(len(rows))
    )
    return pd.DataFrame(
        rows[index]
        | {
            "item": str(index),
            "prompt": f"{solver_prompt}\n\nUser: {rows[index]['question']}\nAssistant: <think>",
        }
        for index in indices
    )


def _compute_torch_randperm(size: int) -> list[int]:
    """Return `torch.randperm(size)` under SUBSET_SEED, from the same Mersenne Twister."""
    order = list(range(size))
    random_integers = np.random.RandomState(SUBSET_SEED).randint(2**32, size=size - 1, dtype=np.uint32)
    for i, random_integer in enumerate(random_integers.tolist()):
        j = i + random_integer % (size - i)
        order[i], order[j] = order[j], order[i]
    return order


def _read_role_template(templates: Path, role: str) -> str:
    return str(json.loads(templates.read_bytes())["templates"][role]["base_template"])


def _find_template(code: Path, function: str, field: str) -> ast.AST:
    return find_f_strings(find_definitions(code, function)[0], field)[0]
