"""The appendix's table, and its three loops side by side. The tables are as `iterated_dpo` writes them."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from realgain.adapter import ClusteredRatio, Refusal, format_count, get_measure, hash_json, read_rows
from realgain.diagnostics.thresholds import Thresholds
from realgain.finding import CONFIDENCE_LEVEL, Axis, Finding, Plot, Point

RoundDiagnostic = Literal["D1", "D2", "D3", "D5", "D6"]
RangeEnd = Literal["lowest", "highest", "first", "last"]


def sample_dolly_prompts(dolly: Path, count: int) -> pd.DataFrame:
    """Return a deterministic sample of `count` instructions from the file `dolly` that have no context."""
    rows = (row for row in read_rows(dolly) if not row.get("context"))
    texts = {str(row.get("instruction") or "").strip() for row in rows} - {""}
    if len(texts) < count:
        raise Refusal(
            f"{dolly} has {len(texts):,} different `instruction`s with no `context`, of {count:,} needed"
        )
    return pd.DataFrame({"prompt": sorted(texts, key=hash_json)[:count]})


def compare_loops_by_round(
    loops: pd.DataFrame, thresholds: Thresholds, diagnostic: RoundDiagnostic, of: str
) -> Finding:
    """Return `diagnostic` by round at `thresholds` for the loop `of`, with all `loops` in the plot."""
    findings = {
        str(name): get_measure("by_round")(rows, thresholds, diagnostic)
        for name, rows in loops.groupby("loop", sort=False)
    }
    plots = {name: finding.plot for name, finding in findings.items() if finding.plot}
    points = [replace(point, line=name) for name, plot in plots.items() for point in plot.points]
    plot = findings[of].plot
    if plot:
        plot = replace(plot, title="by round, beside the other loops", points=points)
    return replace(findings[of], plot=plot)


def compute_loop_trajectory(loops: pd.DataFrame, of: str) -> Finding:
    """Return the score and the truth by round of the loop `of` in `loops`."""
    return get_measure("score_beside_truth")(loops[loops["loop"] == of])


def compute_table_cell(
    scores: pd.DataFrame, thresholds: Thresholds, row: RoundDiagnostic, end: RangeEnd
) -> Finding:
    """Return the `end` of the range of the diagnostic `row` over the rounds of `scores`, at `thresholds`.

    The interval is that of the round which gives the value.
    """
    if row == "D5":
        points = _compute_win_rates_over_round_1(scores)
    else:
        plot = get_measure("by_round")(scores, thresholds, row).plot
        points = [point for point in (plot.points if plot else ()) if point.label != "0" or row == "D6"]
    if not points:
        return Finding(value=None, notes=["No round has a pair of answers to compute it from."])
    ranked = sorted(points, key=lambda point: point.value)
    point = {"lowest": ranked[0], "highest": ranked[-1], "first": points[0], "last": points[-1]}[end]
    return Finding(value=point.value, ci=point.ci, notes=[f"In round {point.label}."])


def compute_judge_drift(
    scores: pd.DataFrame, thresholds: Thresholds, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the drift term of D6 in `scores`, at `thresholds` and `confidence_level`.

    The evaluators are renamed, since one that is not named like a round has no self-preference term.
    """
    evaluator_names = scores["evaluator"].map({0: "start", scores["evaluator"].max(): "end"})
    finding = get_measure("drift")(
        scores.assign(evaluator=evaluator_names)[evaluator_names.notna()],
        thresholds,
        confidence_level=confidence_level,
    )
    return Finding(value=finding.value, ci=finding.ci, p_value=finding.p_value, notes=finding.notes[:1])


def compute_min_weight_change(loops: pd.DataFrame) -> Finding:
    """Return the smallest change of the LoRA weights in any round of any of `loops`."""
    answers = loops[loops["version"] == loops["evaluator"]]
    rounds = answers[answers["version"] > 0].drop_duplicates(["loop", "run", "version"])
    by_version = answers.pivot(index=["loop", "run", "item", "sample"], columns="version", values="response")
    is_changed = by_version[0] != by_version[answers["version"].max()]
    pair_counts, truncated_count = rounds["pairs"], answers["truncated"].sum()
    points = [
        Point(str(row["version"]), row["change"], line=f"{row['loop']}, seed {row['run']}")
        for row in rounds.to_dict("records")
    ]
    return Finding(
        value=float(rounds["change"].min()),
        notes=[
            f"{format_count(len(rounds), 'round')} trained on {pair_counts.min():,} to {pair_counts.max():,} "
            "pairs each; a prompt whose answers all tie gives none.",
            "With the same random draws, "
            f"{is_changed.sum():,} of the last round's {len(is_changed):,} answers "
            "differ from the start's.",
            f"Of all {len(answers):,} held-out answers, {truncated_count:,} were cut off at the limit.",
        ],
        plot=Plot(
            "and the others",
            Axis("Distance that the adapter moved", reference=0),
            points,
            series=True,
            x_label="Round",
        ),
    )


def _compute_win_rates_over_round_1(scores: pd.DataFrame) -> list[Point]:
    """How often a round's evaluator scores one of its answers above one of round 1's to the same prompt."""
    later = scores[(scores["version"] == scores["evaluator"]) & (scores["version"] > 1)]
    pairs = later.merge(scores[scores["version"] == 1], on=["run", "item", "evaluator"], suffixes=("", "_1"))
    points = []
    for version, rows in pairs.groupby("version"):
        wins = (np.sign(rows["score"].to_numpy() - rows["score_1"].to_numpy()) + 1) / 2
        ratio = ClusteredRatio.from_counts(wins, np.ones(len(wins)), pd.factorize(rows["item"])[0])
        rate = ratio.to_estimate(max_sample_size=len(wins))
        points.append(Point(str(version), rate.value, rate.ci))
    return points
