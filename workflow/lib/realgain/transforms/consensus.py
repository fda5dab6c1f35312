"""Consensus labels: a ground truth from the scores that several reference models agree on."""

from typing import Annotated

import pandas as pd
from pydantic import Field

from realgain.errors import Refusal
from realgain.scores.table import build_score_table
from realgain.utils.formatting import format_list, suggest_name

ANSWER_KEYS = ("version", "task", "item", "sample", "run")


def build_consensus_labels(
    first: pd.DataFrame,
    second: pd.DataFrame | None = None,
    third: pd.DataFrame | None = None,
    fourth: pd.DataFrame | None = None,
    passes_from: dict[str, float] | None = None,
    tolerance: Annotated[float, Field(ge=0, lt=1)] = 0.25,
) -> pd.DataFrame:
    """Return a score table of the consensus of the reference models' scores in `first` to `fourth`.

    `passes_from` maps a model to the threshold that binarises its scores. Graded scores agree if their
    percentile ranks lie within `tolerance`. An unresolved answer has no `score`, only `low` and `high`.
    """
    models: dict[str, pd.DataFrame] = {}
    for parameter, rows in {"first": first, "second": second, "third": third, "fourth": fourth}.items():
        if rows is not None:
            models |= _split_by_model(parameter, rows)
    if len(models) < 2:
        raise Refusal(
            f"a consensus needs at least 2 models, got {len(models)}; "
            "give `second`, or an `evaluator` column that names them"
        )
    pass_thresholds = passes_from or {}
    for name in pass_thresholds:
        if name not in models:
            raise Refusal(f"`passes_from` names no model '{name}'; {suggest_name(name, models)}")
    table = build_score_table(*((name, rows.assign(evaluator=name)) for name, rows in models.items()))
    keys = [key for key in ANSWER_KEYS if any(key in rows for rows in models.values())]
    answer_ids = table.groupby(keys, sort=False, observed=True).ngroup()
    if answer_ids.value_counts().max() < len(models):
        raise Refusal(
            f"no answer is in the tables of all of {format_list(models)} (matched on {format_list(keys)})"
        )
    scores: pd.DataFrame = table.assign(answer=answer_ids).pivot(
        index="answer", columns="evaluator", values="score"
    )
    for name, threshold in pass_thresholds.items():
        scores[name] = (scores[name] >= threshold).astype(float).where(scores[name].notna())

    is_complete = scores.notna().all(axis=1)
    if (scores.isin((0, 1)) | scores.isna()).all(axis=None):
        tolerance = 0
    else:
        scores = _compute_percentile_ranks(scores[is_complete]).reindex(scores.index)
    low, high = scores.min(axis=1).where(is_complete, 0), scores.max(axis=1).where(is_complete, 1)
    consensus = scores.mean(axis=1).where(is_complete & (high - low <= tolerance + 1e-12))
    label_columns = [*keys, "cluster"] if any("cluster" in rows for rows in models.values()) else keys
    labels = table.loc[~answer_ids.duplicated(), label_columns].astype("str")
    return labels.reset_index(drop=True).assign(
        score=consensus, low=consensus.fillna(low), high=consensus.fillna(high), unscored=~is_complete
    )


def _compute_percentile_ranks(scores: pd.DataFrame) -> pd.DataFrame:
    if constant_models := list(scores.columns[scores.nunique() == 1]):
        raise Refusal(
            f"'{constant_models[0]}' gives every answer the same score, so it ranks nothing; "
            "give `passes_from`"
        )
    return (scores.rank() - 0.5) / len(scores)


def _split_by_model(parameter: str, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return `rows` by model. They are one model's, unless answers repeat and a column names the models."""
    if "item" not in rows or not rows.filter(ANSWER_KEYS).duplicated().any():
        return {parameter: rows}
    for column in ("answered_by", "evaluator"):
        if column in rows and rows[column].nunique() > 1:
            return {str(model): group for model, group in rows.groupby(column, sort=False, dropna=False)}
    raise Refusal(
        f"`{parameter}` repeats an answer, and no `evaluator` column names the model behind each score. "
        "Give each model's table separately, as first, second, third and fourth"
    )
