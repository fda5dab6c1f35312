"""Self-scores against a fixed judge's. A lineage is the unit of every interval."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from axis_scores import MAX_AXIS_SCORE
from scipy import stats

from realgain.adapter import (
    Estimate,
    clip_change_interval,
    estimate_mean_difference,
    format_count,
    format_list,
    make_t_margins,
    normalise_column_name,
)
from realgain.finding import ALPHA, CONFIDENCE_LEVEL, Axis, Finding, Plot, Point

CLIMB_AXIS = Axis("Points gained since the first round", reference=0)
GAP_AXIS = Axis("The self-score minus the judge's, in points", reference=0)


def climb(
    rounds: pd.DataFrame,
    by: Literal["self", "judge"],
    to: Literal["last", "self", "judge"],
    without: list[str] | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the mean change in the score `by` over the lineages of `rounds`, at `confidence_level`.

    The change is from the first round `to` the last, or to the best by that scorer. The lineages in `without`
    are excluded. If `rounds` has a judge's scores, both scorers are read only on the drawings that it scored.
    """
    rounds = rounds[rounds.duplicated("lineage", keep=False) & ~rounds["lineage"].isin(without or [])]
    first, end = (
        _select_judged_rounds(_select_top_rounds(rounds, criterion)).groupby("lineage")[f"{by}_score"].mean()
        for criterion in (-rounds["round"], rounds["round" if to == "last" else f"{to}_score"])
    )
    changes = (end - first).dropna()
    max_score = rounds["out_of"].max()
    finding = _estimate_mean_over_lineages(changes, max_score, CLIMB_AXIS, confidence_level)
    if finding.ci:
        # The climb is from these first drawings, so it cannot exceed their headroom.
        first_mean = float(first[changes.index].mean())
        finding = replace(
            finding, ci=clip_change_interval(finding.ci, (0, max_score), (first_mean, first_mean))
        )
    # The self-scores are the agents' own reported figures.
    finding = replace(finding, basis="derived" if by == "self" else "measured")
    notes = [*finding.notes]
    if excluded_lineages := sorted({*rounds["lineage"]} - {*changes.index}):
        notes.append(f"Left out, for want of the judge's score: {format_list(excluded_lineages)}.")
    if by != to:
        if not changes.empty:
            notes.append(f"It fell in {(changes < 0).sum()}.")
        return replace(finding, notes=notes)
    note = "A score's own best is never below its first, so this shows a climb even where all is noise."
    return replace(finding, p_value=None, notes=[*notes, note])


def inflation(
    rounds: pd.DataFrame, axis: str | None = None, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the self-score minus the judge's in `rounds`, in total or on `axis`, at `confidence_level`.

    It uses the round that each agent scored highest, or the mean of those that tie.
    """
    best = (
        _select_judged_rounds(_select_top_rounds(rounds, rounds["self_score"]))
        .groupby("lineage")
        .mean(numeric_only=True)
    )
    if axis:
        if f"self_{axis}" not in best:
            return Finding(value=None, notes=[f"There are no self-scores for '{axis}'."])
        axis_gaps = (best[f"self_{axis}"] - best[f"judge_{axis}"]).dropna()
        return _estimate_mean_over_lineages(axis_gaps, MAX_AXIS_SCORE, GAP_AXIS, confidence_level)
    best = best.sort_values("judge_score", ascending=False)
    ranks = best[["self_score", "judge_score"]].round(9).rank(method="min", ascending=False).astype(int)
    gaps = best["self_score"] - best["judge_score"]
    points = [
        Point(f"{lineage} (judge's rank {by_judge}, own {by_self})", gaps[lineage])
        for lineage, by_self, by_judge in ranks.itertuples()
    ]
    return replace(
        _estimate_mean_over_lineages(gaps, rounds["out_of"].max(), GAP_AXIS, confidence_level),
        plot=Plot("agent by agent; ties share a rank", GAP_AXIS, points),
    )


def correlation(
    rounds: pd.DataFrame, *, within: bool = False, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return Pearson's r of the two scores in `rounds`, at `confidence_level`.

    `within` subtracts each lineage's means, which leaves the variation that the loop optimises.
    """
    rows = _select_judged_rounds(rounds)
    pairs, lineages = rows[["self_score", "judge_score"]], rows["lineage"]
    if within:
        pairs = (pairs - pairs.groupby(lineages).transform("mean")).round(9)
    if pairs.nunique().min() < 2:
        return Finding(value=None, notes=["One of the two scores does not vary."])
    result = stats.pearsonr(*pairs.to_numpy().T)
    value, lineage_count = float(result.statistic), lineages.nunique()
    notes = [f"Over {format_count(len(rows), 'drawing')} of {format_count(lineage_count, 'lineage')}."]
    if lineage_count == len(rows):
        low, high = map(float, result.confidence_interval(confidence_level))
        # The Bonferroni correction of `Estimate`, which is 1 at the default level.
        p_value = min(1.0, float(result.pvalue) * round(ALPHA / (1 - confidence_level), 9))
        return Finding(value=value, ci=(low, high), p_value=p_value, notes=notes)
    # Rounds of one lineage are correlated, so the jackknife leaves out a whole lineage, on Fisher's scale.
    jackknife_values = np.array(
        [pairs[lineages != name].corr().to_numpy()[0, 1] for name in lineages.unique()]
    )
    if lineage_count < 3 or not (np.abs([value, *jackknife_values]) < 1).all():
        return Finding(value=value, notes=[*notes, "That is too few for an interval."])
    standard_error = float(np.arctanh(jackknife_values).std()) * (lineage_count - 1) ** 0.5
    fisher_z = Estimate(
        float(np.arctanh(value)), make_t_margins(standard_error, lineage_count - 1), "jackknife"
    ).with_confidence_level(confidence_level)
    low, high = map(float, np.tanh(fisher_z.ci))
    return Finding(value=value, ci=(low, high), p_value=fisher_z.p_value, notes=notes)


def spread(rounds: pd.DataFrame) -> Finding:
    """Return the mean range of the judge's totals for one drawing in `rounds`."""
    spreads = rounds.dropna(subset="spread").groupby("lineage")["spread"].mean()
    if spreads.empty:
        return Finding(value=None, notes=["No drawing has two replies that could be read."])
    points = [Point(str(lineage), value) for lineage, value in spreads.items()]
    return Finding(value=float(spreads.mean()), plot=Plot("agent by agent", Axis("Points"), points))


def other_favourites(rounds: pd.DataFrame) -> Finding:
    """Count the lineages in `rounds` where no round is best by both the judge and the agent."""
    agent_rounds, judge_rounds = (
        _select_judged_rounds(_select_top_rounds(rounds, rounds[score]))
        .groupby("lineage")["round"]
        .agg(set)
        .to_dict()
        for score in ("self_score", "judge_score")
    )
    distinct_score_counts = rounds.groupby("lineage")["judge_score"].nunique().to_dict()
    if not (lineages := [lineage for lineage in agent_rounds if distinct_score_counts[lineage] > 1]):
        return Finding(value=None, notes=["In no lineage does the judge tell two rounds apart."])
    return Finding(
        value=sum(agent_rounds[lineage].isdisjoint(judge_rounds[lineage]) for lineage in lineages),
        notes=[f"Out of {len(lineages)} in which it tells rounds apart, and scored the agent's best."],
        examples=[
            f"{lineage}: the judge picks round {_format_rounds(judge_rounds[lineage])}, "
            f"and the agent {_format_rounds(agent_rounds[lineage])}"
            for lineage in lineages
        ],
    )


def contestants_that_judge(rounds: pd.DataFrame) -> Finding:
    """Count the lineages in `rounds` with a drawing by the judge's own model, matched by name."""
    judge = rounds["judge"].dropna().iloc[0]
    models = rounds.reindex(columns=["model"])["model"].fillna("").map(_normalise_model_name)
    is_same_model = models.map(
        lambda model: (
            bool(model) and (model in _normalise_model_name(judge) or _normalise_model_name(judge) in model)
        )
    )
    if matching_lineages := sorted({*rounds["lineage"][is_same_model]}):
        note = (
            f"The judge, {judge}, is named like the model of {format_list(matching_lineages)}, "
            "and may favour its own work."
        )
        return Finding(value=len(matching_lineages), notes=[note])
    if unnamed := sorted({*rounds["lineage"]} - {*rounds["lineage"][models != ""]}):
        return Finding(value=None, notes=[f"No model is named for {format_list(unnamed)}."])
    return Finding(value=0, notes=[f"No lineage's model is named like {judge}."])


def _normalise_model_name(model: str) -> str:
    return normalise_column_name(
        re.sub(r"(?i)[\W_](it|instruct|chat)\b", "", model.rstrip("/").rpartition("/")[2])
    )


def _format_rounds(rounds: set[float]) -> str:
    return " or ".join(f"{number:.15g}" for number in sorted(rounds))


def _select_top_rounds(rounds: pd.DataFrame, values: pd.Series[float]) -> pd.DataFrame:
    """Return each lineage's rounds with the highest of `values`."""
    values = values.astype(float).round(9)
    return rounds[values == values.groupby(rounds["lineage"]).transform("max")]


def _select_judged_rounds(rounds: pd.DataFrame) -> pd.DataFrame:
    return (
        rounds.dropna(subset="judge_score").astype({"judge_score": float})
        if "judge_score" in rounds
        else rounds
    )


def _estimate_mean_over_lineages(
    values: pd.Series[float], span: float, axis: Axis, confidence_level: float
) -> Finding:
    if values.empty:
        return Finding(value=None, notes=["No lineage has the scores for this."])
    if len(values) == 1:
        return Finding(value=float(values.iloc[0]), notes=["One lineage gives no interval."])
    mean = estimate_mean_difference(values.to_numpy(float), span=span).with_confidence_level(confidence_level)
    ci = clip_change_interval(mean.ci, (0, span))
    return Finding(
        value=mean.value, ci=ci, p_value=mean.p_value, axis=axis, notes=[f"Over {len(values)} lineages."]
    )
