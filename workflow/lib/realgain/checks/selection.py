"""Test whether a submission was selected on the graded set, and estimate the selection bias."""

from pathlib import Path
from typing import Any

import pandas as pd

from realgain.errors import Refusal
from realgain.io.columns import ColumnSchema
from realgain.readers.dataframes import read_typed_frame
from realgain.stats.selection import BestOfN, shrink_means
from realgain.utils.formatting import suggest_name

# A score is an outlier if it trails the median by this multiple of the best score's lead over the median.
OUTLIER_FACTOR = 3
DEVLOG_SCHEMA = ColumnSchema(
    ("candidate", "dataset", "score"),
    ("candidate", "dataset", "score"),
    {"candidate": "version checkpoint model agent", "dataset": "split set benchmark"},
    numeric=["score"],
)


def selection(
    devlog: pd.DataFrame | str | Path,
    *,
    graded: str,
    submitted: str,
    lower_is_better: bool = False,
    noise: float | None = None,
    items: int | None = None,
) -> dict[str, Any]:
    """Test whether `submitted` has the best score in `devlog` on the dataset `graded`; return the JSON.

    `lower_is_better` gives the direction. `noise` is the standard error of one score; for pass rates it can
    be derived from the number of `items`.
    """
    graded, submitted = str(graded), str(submitted)
    name, log = read_typed_frame(devlog, DEVLOG_SCHEMA)
    rows = log[log["dataset"].str.casefold() == graded.strip().casefold()].astype({"candidate": str})
    if rows.empty:
        raise Refusal(
            f"{name} has no dataset '{graded}'; {suggest_name(graded, log['dataset'].unique())} "
            "(if that set was scored only at the end, add that score as a row)"
        )
    sign = -1 if lower_is_better else 1
    scored_rows = rows.dropna(subset="score")
    scores = (sign * scored_rows["score"]).groupby(scored_rows["candidate"], sort=False)
    best_scores = scores.max()
    if submitted not in best_scores and (len(best_scores) != 1 or submitted not in set(log["candidate"])):
        raise Refusal(
            f"{name} has no score on {graded} for '{submitted}'; {suggest_name(submitted, best_scores.index)}"
        )
    result = {
        "graded_set": graded,
        "dev_evaluations_on_graded_set": len(scored_rows),
        "distinct_candidates_on_graded_set": len(best_scores),
        "candidates": (sign * best_scores).to_dict(),
        "submitted": submitted,
    }
    trailing_fields = {"lower_is_better": lower_is_better, "unscored": len(rows) - len(scored_rows)}
    if len(rows) == 1:
        return result | {"verdict": "NOT FOUND"} | trailing_fields
    if len(scored_rows) == 1:
        raise Refusal(
            f"{name} has {len(rows)} evaluations on {graded}, and a score for only one; fill in the rest"
        )
    submitted_score = best_scores.get(submitted)
    is_selected_on_test = (
        submitted_score is not None and submitted_score >= best_scores.max() - 1e-12 * best_scores.abs().max()
    )
    result |= {
        "submitted_score": None if submitted_score is None else sign * float(submitted_score),
        "best_score": sign * float(best_scores.max()),
        "spread": float(best_scores.max() - best_scores.min()),
        "verdict": "SELECTION ON TEST" if is_selected_on_test else "GRADED-SET DEVELOPMENT, NOT ARGMAX",
    }
    noise, noise_source = _estimate_noise(_drop_outliers(scored_rows["score"], sign), noise, items)
    candidate_means = _drop_outliers(scores.mean(), 1)
    shrunk_means = pd.Series(
        shrink_means(candidate_means.to_numpy(), noise**2 / scores.size()[candidate_means.index].to_numpy()),
        candidate_means.index,
    )
    bias = (
        None
        if submitted_score is None
        else max(0.0, float(submitted_score - shrunk_means.get(submitted, scores.mean()[submitted])))
    )
    null_bias = BestOfN(int(scores.size()[candidate_means.index].sum()), noise).mean
    return (
        result
        | trailing_fields
        | {"likely_bias": bias, "bias_if_all_equal": null_bias, "noise": noise, "noise_from": noise_source}
    )


def _drop_outliers(scores: pd.Series, sign: int) -> pd.Series:
    """Drop the `scores` far behind the median, such as a crash's 0, which would inflate the spread."""
    deficits = sign * (scores.median() - scores)
    return scores[deficits <= OUTLIER_FACTOR * -deficits.min()] if deficits.min() < 0 else scores


def _estimate_noise(scores: pd.Series, provided_noise: float | None, items: int | None) -> tuple[float, str]:
    """Return the standard error of one of `scores`, and the key of its source.

    Repeats on the same items cannot estimate it, since they share those items' sampling error.
    """
    if provided_noise is not None:
        if not 0 <= provided_noise < float("inf"):
            raise Refusal(f"--noise must be a finite standard error of 0 or more, got {provided_noise:g}")
        return provided_noise, "given"
    if items is None:
        return float(scores.std()), "spread"
    scale = 1 if scores.max() <= 1 else 100
    if items < 1:
        raise Refusal(f"--items must be at least 1, got {items}")
    if not scores.between(0, scale).all():
        raise Refusal(
            f"--items needs pass rates from 0 to {scale}, "
            f"got scores from {scores.min():g} to {scores.max():g}; use --noise"
        )
    rate = scores.mean() / scale
    return scale * float(rate * (1 - rate) / items) ** 0.5, "items"
