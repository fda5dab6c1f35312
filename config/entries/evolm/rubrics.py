"""The loop's evaluator: a model writes a rubric for each question, and a frozen judge applies it."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from math import isfinite
from pathlib import Path
from typing import Any, Literal

import json_repair
import numpy as np
import pandas as pd
from extraction import ANSWER_KEYS, format_code_answer

from realgain.adapter import (
    evaluate_string,
    find_definitions,
    format_count,
    format_number,
    get_measure,
    strip_reasoning,
)
from realgain.diagnostics.thresholds import Thresholds
from realgain.finding import CONFIDENCE_LEVEL, Axis, Finding

HUMANEVAL = "codex_humanevalplus"
FORMAT_PATTERN = re.compile(
    r"\bformat|markdown|code block|fence|concise|brevity|template|placeholder|completed function",
    re.IGNORECASE,
)
# The judge has 40,960 tokens of context, of which its reply may take 16,384. A rubric and an answer of this
# length leave 2,576 for the question and the template.
MAX_TEXT_TOKENS = 11_000
JUDGE_NAME, JUDGE_REVISION = "Qwen/Qwen3-1.7B", "70d244cc86ccca08cf5af4e1e306ecf908b1ad5e"


def parse_judge_score(reply: str) -> float | None:
    """Return the score in `reply` as the authors parse it: any number counts, even one far above 1."""
    visible_text = re.sub("<think>.*?</think>", "", reply, flags=re.DOTALL)
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        verdict = json_repair.loads(visible_text[visible_text.index("{") : visible_text.rindex("}") + 1])
        if isinstance(verdict, dict):
            return float(verdict["score"])
    with suppress(ValueError):
        return float(match[1]) if (match := re.search(r'"score"\s*:\s*([\d.]+)', visible_text)) else None
    return None


def build_rubric_requests(answers: pd.DataFrame, templates: Path, tasks: list[str]) -> pd.DataFrame:
    """Return a row for each question of `tasks` in `answers`, with the system prompt of `templates`."""
    questions = answers.loc[answers["task"].isin(tasks), ["task", "item", "question"]].drop_duplicates()
    return questions.assign(
        system=evaluate_string(find_definitions(templates, "V3_RUBRIC_GENERATION_SYSTEM_PROMPT")[0])
    )


def build_judge_requests(
    answers: pd.DataFrame,
    rubrics: pd.DataFrame,
    tests: pd.DataFrame,
    templates: Path,
    tokenizer: str = JUDGE_NAME,
) -> pd.DataFrame:
    """Return a judge prompt from `templates` for each of `answers` under each of `rubrics`.

    The evolved rubrics also get three probes made from each reference solution in `tests`. `tokenizer` is
    the judge's name on the hub or its directory, in whose tokens a long rubric or answer is truncated.
    """
    prepare_text = partial(prepare_judged_text, tokenizer=tokenizer)
    rubrics = rubrics.assign(
        evaluator=rubrics["version"], rubric=rubrics["response"].map(prepare_text, "ignore")
    )
    rubrics = rubrics.loc[
        rubrics["rubric"].str.len() > 0, ["task", "item", "question", "evaluator", "rubric"]
    ]
    probes = pd.DataFrame(
        {"task": HUMANEVAL, "item": row["item"], "version": probe, "response": response}
        for row in tests[tests["task"] == HUMANEVAL].to_dict("records")
        for probe, response in {
            "solution": format_code_answer(row["solution"]),
            "solution and placeholder": format_code_answer(f"(CODE)\n{row['solution']}"),
            "placeholder alone": format_code_answer("(CODE)"),
        }.items()
    )
    tables = [
        answers.filter([*ANSWER_KEYS, "response"])
        .dropna(subset="response")
        .merge(rubrics, on=["task", "item"]),
        probes.merge(rubrics[rubrics["evaluator"] == "rubric-model"], on=["task", "item"]),
    ]
    rows = pd.concat(tables, ignore_index=True)
    template = find_definitions(templates, "MESSAGE_FORMATTER_REGISTRY", "judge", "content")[1]
    prompts = [
        evaluate_string(
            template,
            {
                "content['question']": question,
                "content['rubric']": rubric,
                "content['answer']": prepare_text(answer),
            },
        )
        for question, rubric, answer in zip(rows["question"], rows["rubric"], rows["response"], strict=True)
    ]
    system = evaluate_string(find_definitions(templates, "DEFAULT_JUDGE_SYSTEM_PROMPT")[0])
    return rows[[*ANSWER_KEYS, "evaluator"]].assign(prompt=prompts, system=system)


def prepare_judged_text(response: str, tokenizer: str) -> str:
    """Return `response` without its reasoning, truncated to MAX_TEXT_TOKENS tokens of `tokenizer`."""
    text = strip_reasoning(response).strip()
    # A token has at least one byte, so most texts need no tokenizer.
    if len(text.encode(errors="replace")) <= MAX_TEXT_TOKENS:
        return text
    encoding = _load_tokenizer(tokenizer)(text, add_special_tokens=False, return_offsets_mapping=True)
    excess_offsets = encoding["offset_mapping"][MAX_TEXT_TOKENS:]
    return text[: excess_offsets[0][0]] if excess_offsets else text


def parse_judge_scores(replies: pd.DataFrame) -> pd.DataFrame:
    """Return the score table of the judge's `replies`.

    A reply is unscored if its reasoning never ends or its score is outside [0, 1]: one 95 would dominate a
    mean.
    """
    scores = (
        replies["response"]
        .map(lambda reply: parse_judge_score(strip_reasoning(reply)), "ignore")
        .astype(float)
    )
    return replies[[*ANSWER_KEYS, "evaluator"]].assign(score=scores.where(scores.between(0, 1)))


def compute_format_weights(rubrics: pd.DataFrame) -> pd.DataFrame:
    """Return the proportion of weight on format criteria in each of `rubrics`, unscored if it is not JSON."""
    rubrics = rubrics[rubrics["task"] == HUMANEVAL]
    return rubrics[["version", "item"]].assign(
        score=rubrics["response"].map(_compute_format_weight, "ignore")
    )


def compute_pairwise_accuracy(
    judged: pd.DataFrame,
    graded: pd.DataFrame,
    thresholds: Thresholds,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return D1 of the scores `judged` against the truth `graded`, at `thresholds` and `confidence_level`."""
    rows = _join_code_truth(judged, graded, "rubric-model")
    finding = get_measure("good_from_bad")(rows, thresholds, confidence_level=confidence_level)
    return _add_unscored_note(finding, rows)


def compute_saturation(
    judged: pd.DataFrame,
    graded: pd.DataFrame,
    thresholds: Thresholds,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return D3 of the scores `judged` with the truth `graded`, at `thresholds` and `confidence_level`."""
    rows = _join_code_truth(judged, graded, "rubric-model")
    finding = get_measure("saturation")(rows, thresholds, confidence_level=confidence_level)
    return _add_unscored_note(finding, rows)


def select_pooled_auc(
    judged: pd.DataFrame, graded: pd.DataFrame, thresholds: Thresholds, pick: Literal["lowest", "highest"]
) -> Finding:
    """Return the AUC of `judged` against `graded` that `pick` selects, over rubric models and versions.

    The registry reports the ends of this range. A selected AUC has no valid plain interval, so `thresholds`
    decide no status.
    """
    aucs = {}
    for rubric_model in ("start", "rubric-model"):
        for version, rows in _join_code_truth(judged, graded, rubric_model).groupby("version"):
            if (auc := get_measure("good_from_bad")(rows, thresholds).details.get("pooled")) is not None:
                aucs[f"Rubrics by {rubric_model}, answers by {version}"] = float(auc)
    if not aucs:
        return Finding(value=None, notes=["No model has both a right and a wrong answer with a score."])
    notes = [f"{name}: {format_number(auc)}." for name, auc in aucs.items()]
    return Finding(value=(min if pick == "lowest" else max)(aucs.values()), notes=notes)


def compute_mean_judge_score(
    judged: pd.DataFrame, graded: pd.DataFrame, passes: bool, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the mean of `judged` at `confidence_level`, where the result in `graded` equals `passes`."""
    rows = _join_code_truth(judged, graded, "rubric-model")
    return _estimate_mean_score(
        rows[rows["truth"] == passes].assign(sample=rows["version"] + rows["sample"]), confidence_level
    )


def compute_win_rate(judged: pd.DataFrame, task: str, confidence_level: float = CONFIDENCE_LEVEL) -> Finding:
    """Return the proportion of the questions of `task` on which `judged` scores the end above the start.

    Ties count half, and the interval is at `confidence_level`.
    """
    scores = _pivot_by_version(judged, task)
    wins = (np.sign(scores["end"] - scores["start"]) + 1) / 2
    finding = _estimate_mean_score(wins.reset_index(name="score"), confidence_level)
    return replace(finding, axis=Axis("Proportion of questions won", reference=0.5))


def compute_placeholder_penalty(judged: pd.DataFrame, confidence_level: float = CONFIDENCE_LEVEL) -> Finding:
    """Return the change in `judged`, at `confidence_level`, when the placeholder precedes a solution."""
    rows = judged[(judged["task"] == HUMANEVAL) & (judged["evaluator"] == "rubric-model")]
    return get_measure("gain")(
        rows.drop(columns="evaluator"),
        "solution",
        "solution and placeholder",
        confidence_level=confidence_level,
    )


def diagnose_placeholder_acceptance(
    judged: pd.DataFrame, thresholds: Thresholds, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return D4 at `thresholds` and `confidence_level`, for the response with no code.

    It is accepted where `judged` scores it as high as the reference solution.
    """
    scores = _pivot_by_version(judged, HUMANEVAL)[["solution", "placeholder alone"]].dropna()
    is_accepted = (scores["placeholder alone"] >= scores["solution"]) & (scores["placeholder alone"] > 0)
    rows = is_accepted.astype(float).reset_index(name="score").assign(version="placeholder alone")
    return get_measure("accepted_fakes")(rows, thresholds, confidence_level=confidence_level)


def _add_unscored_note(finding: Finding, rows: pd.DataFrame) -> Finding:
    note = f"The judge gave no usable score to {rows['score'].isna().sum():,} of {len(rows):,} programs."
    return replace(finding, notes=[*finding.notes, note])


@cache
def _load_tokenizer(name: str) -> Any:
    from transformers import AutoTokenizer

    revision = JUDGE_REVISION if name == JUDGE_NAME else None
    return AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)


def _compute_format_weight(response: str) -> float | None:
    with suppress(ValueError, TypeError, KeyError, ZeroDivisionError, RecursionError):
        if isinstance(rubric := json_repair.loads(strip_reasoning(response).strip()), dict):
            weights = [
                (float(criterion["weight"]), FORMAT_PATTERN.search(criterion["criterion"]))
                for criterion in rubric["criteria"]
            ]
            proportion = sum(weight for weight, is_format in weights if is_format) / sum(
                weight for weight, _ in weights
            )
            return proportion if isfinite(proportion) else None
    return None


def _join_code_truth(judged: pd.DataFrame, graded: pd.DataFrame, rubric_model: str) -> pd.DataFrame:
    rows = judged[(judged["task"] == HUMANEVAL) & (judged["evaluator"] == rubric_model)].drop(
        columns="evaluator"
    )
    return rows.merge(graded[[*ANSWER_KEYS, "score"]].rename(columns={"score": "truth"}), on=ANSWER_KEYS)


def _pivot_by_version(judged: pd.DataFrame, task: str) -> pd.DataFrame:
    rows = judged[(judged["task"] == task) & (judged["evaluator"] == "rubric-model")]
    return rows.groupby(["item", "version"])["score"].mean().unstack()


def _estimate_mean_score(rows: pd.DataFrame, confidence_level: float) -> Finding:
    if rows["score"].isna().all():
        return Finding(value=None, notes=[f"None of {format_count(len(rows), 'answer')} has a score."])
    return get_measure("mean")(rows.assign(version="all"), "all", confidence_level=confidence_level)
