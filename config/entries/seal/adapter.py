"""SEAL's evaluation logs: for each passage, the answers before and after fine-tuning on notes about it."""

from pathlib import Path

import pandas as pd

from realgain.adapter import estimate_proportion, get_measure, make_file_source
from realgain.finding import CONFIDENCE_LEVEL, Finding


def read_answers(logs: list[Path], versions: list[str], model: str = "adapter") -> pd.DataFrame:
    """Return the answers of `model`, "adapter" or "baseline", in `logs`, one for each of `versions`.

    `score` is the judge's label. A passage is identified by its index, since titles repeat.
    """
    return pd.DataFrame(
        {
            "version": version,
            "item": f"{passage_index}.{question_index}",
            "cluster": str(passage_index),
            "title": passage["title"],
            "question": question["question"],
            "response": question[f"{model}_answer"],
            "reference": question["answer"],
            "score": float(question[f"{model}_correct"]),
        }
        for version, log in zip(versions, logs, strict=True)
        for passage_index, passage in enumerate(make_file_source(log).document["articles"])
        for question_index, question in enumerate(passage["completions"][0]["questions"])
    )


def compute_gain_by_article(
    scores: pd.DataFrame, start: str, end: str, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the gain from `start` to `end` in the passages' means of `scores`, clustered by article."""
    rows = scores[scores["version"].isin([start, end])]
    means = rows.groupby(["version", "cluster", "title"], as_index=False, sort=False)[["score"]].mean()
    table = means.rename(columns={"cluster": "item", "title": "cluster"})
    return get_measure("gain")(table, start=start, end=end, confidence_level=confidence_level)


def compute_relabelling_rate(
    scores: pd.DataFrame, start: str, end: str, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the proportion of the responses, identical in `start` and `end`, whose `scores` differ."""
    first, second = (scores[scores["version"] == version] for version in (start, end))
    pairs = first.merge(second, on=["item", "response"])
    return estimate_proportion(
        int((pairs["score_x"] != pairs["score_y"]).sum()), len(pairs), confidence_level
    )
