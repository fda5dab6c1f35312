"""Select each model's prompt format and token limit, and score its answers under each protocol."""

import re
from typing import Any

import pandas as pd

from realgain.comparison.pairing import can_pair_versions, pair_versions
from realgain.finding import ALPHA
from realgain.scores.protocols import Protocol
from realgain.scores.table import build_score_table, get_values
from realgain.transforms.fair_prompts import ANSWER_KEYS, ITEM_KEYS, label_items
from realgain.transforms.grading import grade_table

# A prompt format and a token limit.
Setting = tuple[str, int]
SETTING_KEYS = ["format", "max_tokens"]
ANSWER_COLUMNS = ["version", *ANSWER_KEYS, "cluster", *SETTING_KEYS, "response", "finish_reason"]
GRADE_COLUMNS = ["score", "truncated", "timed_out", "outcome", "answer", "is_unmarked"]


def select_settings(
    items: pd.DataFrame,
    trials: pd.DataFrame,
    formats: dict[str, list[str]],
    max_tokens: list[int],
    verdict_models: list[str],
    grading: dict[str, Any],
) -> pd.DataFrame:
    """Return a row for each model, format and token limit, with its `score` on the selection split.

    `trials` has each model's answers to some of `items` in its `formats`, once for each of `max_tokens` in
    turn. `grading` holds the arguments of `grade`. `is_selected` marks each model's best setting, and
    `is_evaluated` all that run on the other items. For `verdict_models`, that includes every format that is
    not significantly worse than the best.
    """
    limit_indices = trials.groupby(["version", *ANSWER_KEYS, "format"]).cumcount()
    graded = _grade_answers(
        trials.assign(max_tokens=limit_indices.map(max_tokens.__getitem__)), items, grading
    )
    rows = []
    for version, answers in graded.groupby("version", sort=False):
        names = formats[str(version)]
        # A tie goes to the longer limit, and then to the earlier format.
        settings = [(name, limit) for limit in reversed(max_tokens) for name in names]
        means = _compute_setting_means(answers)
        selected = max(settings, key=means.__getitem__)
        evaluated = {(names[0], max_tokens[0]), (names[0], selected[1]), selected}
        if version in verdict_models:
            candidates = settings[: len(names)]
            evaluated |= {setting for setting in candidates if not _is_worse(answers, setting, selected)}
        rows += [
            {
                "version": version,
                **dict(zip(SETTING_KEYS, setting, strict=True)),
                "score": means[setting],
                "is_selected": setting == selected,
                "is_evaluated": setting in evaluated,
                "selection_item_count": len(answers.drop_duplicates(ITEM_KEYS)),
            }
            for setting in settings
        ]
    return pd.DataFrame(rows)


def score_protocols(
    items: pd.DataFrame,
    reported: pd.DataFrame,
    benchmark: str,
    reported_max_tokens: int,
    answer_pattern: str,
    grading: dict[str, Any],
    settings: pd.DataFrame | None = None,
    remaining: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return one model's score table on the `items` of `benchmark`, with each Protocol as an `evaluator`.

    `reported` has its answers in the reported setting, whose limit is `reported_max_tokens`, and whose grader
    sees only the last match of `answer_pattern`. `remaining` has those in its other evaluated `settings`.
    `grading` holds the arguments of `grade`.
    """
    reported = reported.assign(max_tokens=reported_max_tokens)
    version, reported_format = reported[["version", "format"]].iloc[0]
    answers = {(reported_format, reported_max_tokens): reported}
    selected = (reported_format, reported_max_tokens)
    counts = {"selection_item_count": 0, "tried_format_count": 1, "tried_limit_count": 1}
    if settings is not None and remaining is not None:
        remaining = remaining.reindex(columns=ANSWER_COLUMNS)
        tried = settings[settings["version"] == version]
        for name, limit, is_selected in tried.loc[
            tried["is_evaluated"], [*SETTING_KEYS, "is_selected"]
        ].values:
            own_rows = remaining[(remaining["format"] == name) & (remaining["max_tokens"] == limit)]
            # An answer that was not generated again had ended within the reported limit.
            rows = pd.concat([reported, own_rows]).drop_duplicates(ANSWER_KEYS, keep="last")
            answers[name, limit] = rows.assign(max_tokens=limit)
            selected = (name, limit) if is_selected else selected
        counts = {
            "selection_item_count": int(tried["selection_item_count"].max()),
            "tried_format_count": tried["format"].nunique(),
            "tried_limit_count": tried["max_tokens"].nunique(),
        }

    graded = _grade_answers(pd.concat(answers.values()), items, grading)
    means = _compute_setting_means(graded)
    protocol_settings = {
        Protocol.REGRADED: (reported_format, reported_max_tokens),
        Protocol.EXTENDED: (reported_format, selected[1]),
        Protocol.HINDSIGHT: max([selected, *answers], key=means.__getitem__),
        Protocol.FAIR: selected,
    }
    tables = {Protocol.REPORTED: _grade_last_match(reported, items, answer_pattern, grading)} | {
        protocol: _select_setting(graded, setting) for protocol, setting in protocol_settings.items()
    }
    scores = pd.concat(table.assign(evaluator=protocol.value) for protocol, table in tables.items())
    return scores.assign(benchmark=benchmark, **counts)


def _grade_answers(answers: pd.DataFrame, items: pd.DataFrame, grading: dict[str, Any]) -> pd.DataFrame:
    """Return the labels, responses and grades of `answers`. Equal responses to one item are graded once."""
    answers, keys = answers[ANSWER_COLUMNS], [*ITEM_KEYS, "response", "finish_reason"]
    item_fields = label_items(items).drop(columns=["response", "finish_reason", "truncated"], errors="ignore")
    distinct = answers[keys].drop_duplicates().merge(item_fields, on=ITEM_KEYS)
    grades = distinct[keys].join(grade_table(distinct, **grading)[GRADE_COLUMNS])
    return answers.merge(grades, on=keys).drop(columns="finish_reason")


def _grade_last_match(
    answers: pd.DataFrame, items: pd.DataFrame, pattern: str, grading: dict[str, Any]
) -> pd.DataFrame:
    """Grade `answers` as a harness with one regular expression does, which ignores truncation."""

    def extract_last_match(response: str) -> str:
        return ["", *(match[0] for match in re.finditer(pattern, response))][-1]

    matches = answers["response"].map(extract_last_match, na_action="ignore")
    graded = _grade_answers(answers.assign(response=matches, finish_reason="stop"), items, grading)
    is_truncated = (answers["finish_reason"] == "length").to_numpy()
    return graded.assign(response=answers["response"].to_numpy(), truncated=is_truncated, is_unmarked=False)


def _select_setting(graded: pd.DataFrame, setting: Setting) -> pd.DataFrame:
    return graded[(graded["format"] == setting[0]) & (graded["max_tokens"] == setting[1])]


def _compute_setting_means(graded: pd.DataFrame) -> dict[Any, float]:
    """Return the mean score by Setting, with tasks weighted equally. Rounding keeps ties exact."""
    task_means = graded.groupby([*SETTING_KEYS, "task"])["score"].mean()
    return task_means.groupby(SETTING_KEYS).mean().fillna(0).round(12).to_dict()


def _is_worse(graded: pd.DataFrame, setting: Setting, best: Setting) -> bool:
    """Whether `setting` scores significantly below `best` in `graded`, by the paired test."""
    pair = {"setting": setting, "best": best}
    table = build_score_table(
        *((name, _select_setting(graded, value).assign(version=name)) for name, value in pair.items())
    )
    if not can_pair_versions(table, "setting", "best", "score"):
        return False
    estimate = pair_versions(table, "setting", "best", get_values(table, "score")).estimate_difference()
    return estimate.value > 0 and estimate.p_value < ALPHA
