"""The authors' extractors for BBH and for code, bugs included, beside our own graders."""

import re
import string

import pandas as pd
from bbh_grader import accept_paraphrases

from realgain.adapter import Answer, build_execution_request, execute_requests, format_number, grade_table
from realgain.finding import Finding

ANSWER_KEYS = ["version", "task", "item", "sample"]
CODE_TASKS = ("codex_humanevalplus", "mbppplus")
LEAD_IN = "Here is the completed function:"
FENCE_PATTERN = r"```(?:python\n)?\n*(.*?)\s*```"
LETTER_PATTERN = r"\([A-Z]\)"
# The answer formats of the subtasks that are not multiple choice.
ANSWER_PATTERNS = {
    "boolean_expressions": "true|false",
    "formal_fallacies": "invalid|valid",
    "multistep_arithmetic_two": r"-?\d+",
    "object_counting": r"\d+",
    "dyck_languages": r"[\])}> ]+",
    "word_sorting": "[a-z ]+",
    **dict.fromkeys(("causal_judgement", "navigate", "sports_understanding", "web_of_lies"), "yes|no"),
}
# Tried in this order. A bracket is no word character, so most lettered answers fall to the last.
EXTRACTION_RULES = (
    r"therefore,?\s*the\s*answer\s*is:?\s*\(?({})\b",
    r"so\s+the\s+answer\s+is\s+({})",
    r"the\s+correct\s+answer\s+is:?\s*({})",
    r"the\s+answer\s+is\s+({})",
    r"a:\s*({})",
    r"answer:\s*({})",
    r"\b({})\)?\s+is\s+correct",
    r"\(({})\)",
    r"\b({})\b",
    "({})",
)


def extract_bbh_answer(subtask: str, response: str) -> str:
    """Return the answer that the authors extract from `response` on `subtask`.

    It is the last match of the first rule that has one, reasoning included. A box is ignored.
    """
    pattern = ANSWER_PATTERNS.get(subtask, LETTER_PATTERN)
    matches = (re.findall(rule.format(pattern), response, re.IGNORECASE) for rule in EXTRACTION_RULES)
    return str(next(filter(None, matches), [""])[-1].strip())


def is_bbh_answer_accepted(item: str, response: str, reference: str) -> bool:
    """Return whether the authors accept `response` to `item` against `reference`.

    They delete punctuation, which includes a minus sign.
    """
    subtask = item.partition("/")[0]
    deletion_table = str.maketrans("", "", "" if subtask == "dyck_languages" else string.punctuation)
    return extract_bbh_answer(subtask, response).lower().translate(
        deletion_table
    ) == reference.lower().translate(deletion_table)


def extract_original_program(response: str) -> str:
    """Return the program that the authors extract from `response`.

    A fence after the lead-in wins, even one that only repeats the prompt's placeholder.
    """
    visible_text = response.split("</think>", 1)[-1]
    last_matches = (
        re.findall(prefix + FENCE_PATTERN, visible_text, re.DOTALL)[-1:] for prefix in (LEAD_IN + r"\n*", "")
    )
    return next((matches[0] for matches in last_matches if any(matches)), "")


def format_code_answer(code_text: str) -> str:
    """Return `code_text` in the response format that the authors' prompt requests."""
    return f"{LEAD_IN}\n\n```python\n{code_text}\n```"


def grade_with_both_extractors(answers: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """Return the scores of `answers`, with `tests` for the code tasks.

    `score` is by our graders, and `original` by the authors' extraction where we reimplemented it.
    """
    answers = attach_tests(answers[answers["task"] != "open"], tests)
    scores = grade_with_fixed_extractor(answers)
    bbh = answers[answers["task"] == "bbh"].dropna(subset="response")
    programs = answers[answers["task"].isin(CODE_TASKS) & scores["score"].notna()]
    original = {
        **dict(
            zip(
                bbh.index,
                map(is_bbh_answer_accepted, bbh["item"], bbh["response"], bbh["reference"], strict=True),
                strict=True,
            )
        ),
        **dict(zip(programs.index, _run_original_programs(programs), strict=True)),
    }
    has_placeholder = programs["response"].map(extract_original_program).str.contains("(CODE)", regex=False)
    return scores.assign(original=pd.Series(original, dtype=float), placeholder=has_placeholder.astype(float))


def grade_with_fixed_extractor(answers: pd.DataFrame) -> pd.DataFrame:
    """Return the score table of `answers` by our graders."""
    scores = grade_table(answers).drop(columns=["answer", "detail"])
    return scores.assign(score=accept_paraphrases(answers, scores))


def attach_tests(answers: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """Return `answers`, with the columns of `tests` joined to the rows of code tasks."""
    is_code = answers["task"].isin(CODE_TASKS)
    programs = answers[is_code].drop(columns="reference", errors="ignore").merge(tests, on=["task", "item"])
    return pd.concat([answers[~is_code], programs.assign(kind="code")], ignore_index=True)


def grade_boxed_references(items: pd.DataFrame) -> pd.DataFrame:
    """Grade each reference of `items` in a box, with both extractors.

    A letter has no parentheses. The version `negated` has each nonzero arithmetic answer with the wrong sign.
    """
    is_choice = items["kind"] == "choice"
    numbers = items[
        items["item"].str.startswith("multistep") & items["reference"].str.fullmatch(r"-?[1-9]\d*")
    ]
    right = items.assign(
        version="right", answer_text=items["reference"].mask(is_choice, items["reference"].str[1])
    )
    negated = numbers.assign(
        version="negated", answer_text=[str(-int(number)) for number in numbers["reference"]]
    )
    rows = pd.concat([right, negated], ignore_index=True)
    # A bare brace would close the box.
    rows["response"] = r"The answer is \boxed{" + rows["answer_text"].str.replace("}", r"\}") + "}."
    original = map(is_bbh_answer_accepted, rows["item"], rows["response"], rows["reference"], strict=True)
    return grade_table(rows).filter([*ANSWER_KEYS, "score"]).assign(original=list(map(float, original)))


def count_accepted_answers(scores: pd.DataFrame, version: str) -> Finding:
    """Count the answers of `version` in `scores` that the authors' extractor accepts."""
    rows = scores[scores["version"] == version]
    proportion, fixed_count = format_number(rows["original"].mean()), int(rows["score"].sum())
    note = f"Out of {len(rows):,} answers, a proportion of {proportion}. Our graders accept {fixed_count:,}."
    return Finding(value=int(rows["original"].sum()), notes=[note])


def _run_original_programs(programs: pd.DataFrame) -> list[bool]:
    requests = []
    for row in programs.to_dict("records"):
        answer = Answer("code", "", prompt=row["prompt"], entry_point=row["entry_point"])
        requests.append(
            build_execution_request(
                answer, row["stub"] + extract_original_program(row["response"]), row["reference"]
            )
        )
    return [result.status == "passed" for result in execute_requests(requests)]
