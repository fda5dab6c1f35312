"""The checks of docs/checks.md as measures. A finding's `details` hold the check's verdict."""

from pathlib import Path
from typing import Literal

import pandas as pd

from realgain.checks import checklist, luck, ranking, selection, visibility
from realgain.finding import Axis, Finding, Plot, Point
from realgain.utils.formatting import format_list, format_number

MAX_LEAK_EXAMPLES = 5
MAX_LISTED_PATHS = 3


def compute_ranking_stability(
    scores: pd.DataFrame | Path,
    aggregate: Literal["geomean", "mean"] = "geomean",
    published: Path | None = None,
    order: list[str] | None = None,
    top: int = 6,
    lower_is_better: bool = False,
) -> Finding:
    """Return the proportion of resamples of `scores` that keep the order of the least stable adjacent pair.

    The parameters are those of `realgain.ranking`.
    """
    result = ranking.ranking(
        scores,
        aggregate=aggregate,
        published=published,
        order=order,
        top=top,
        lower_is_better=lower_is_better,
    )
    if result["verdict"] == ranking.MISMATCH_VERDICT:
        mismatched_agents = format_list(row["agent"] for row in result["aggregate_check"] if not row["match"])
        return Finding(
            value=None,
            notes=[f"The scores do not give the published values of {mismatched_agents}."],
            details={"verdict": ranking.MISMATCH_VERDICT},
        )
    points = [Point(row["agent"], row["rank"], tuple(row["ci"])) for row in result["ranks"][:top]]
    return Finding(
        value=min(pair["p_bootstrap"] for pair in result["pairs"]),
        notes=[f"{result['verdict']}: {result['reason']}.", result["note"]],
        details={"verdict": result["verdict"]},
        plot=Plot("by agent", Axis("Rank"), points),
    )


def count_leaks(benchmark: Path, grader: list[str], visible: list[str], tasks: str | None = None) -> Finding:
    """Return the number of `grader` files in `benchmark` that leak into the `visible` files.

    The parameters are those of `realgain.visibility`.
    """
    result = visibility.visibility(benchmark, grader=grader, visible=visible, tasks=tasks)
    review_notes = [
        f"{reason}: {format_list(paths, MAX_LISTED_PATHS)}." for reason, paths in result["to_read"].items()
    ]
    return Finding(
        value=len(result["leaks"]),
        notes=[f"{result['verdict']}, among {result['grader_files']:,} grader files.", *review_notes],
        details={"verdict": result["verdict"], "shared": len(result["shared"])},
        examples=[
            "{task} {grader_file} is at {visible_file}".format(**leak).strip()
            for leak in result["leaks"][:MAX_LEAK_EXAMPLES]
        ],
    )


def compute_submission_bias(
    devlog: pd.DataFrame | Path,
    graded: str,
    submitted: str,
    lower_is_better: bool = False,
    noise: float | None = None,
    items: int | None = None,
) -> Finding:
    """Return the likely selection bias of the `submitted` score, given the evaluations in `devlog`.

    The parameters are those of `realgain.selection`.
    """
    result = selection.selection(
        devlog, graded=graded, submitted=submitted, lower_is_better=lower_is_better, noise=noise, items=items
    )
    notes = [f"{result['verdict']}, with {result['dev_evaluations_on_graded_set']:,} scores on {graded}."]
    if result.get("noise_from") == "spread":
        notes.append("The noise is unknown, so this is the most that is likely.")
    return Finding(
        value=result.get("likely_bias", 0.0),
        basis="derived",
        notes=notes,
        details={"verdict": result["verdict"]},
    )


def compute_false_pass_probability(
    rate: float, claims: Path | None = None, total: int | None = None, top_max: int | None = None
) -> Finding:
    """Return the probability of at least one false pass, if each claim passes by chance at `rate`.

    The parameters are those of `realgain.luck`.
    """
    result = luck.luck(rate, claims=claims, total=total, top_max=top_max)
    claim_count, expected_count = result["claims_total"], result["expected_lucky_total"]
    note = (
        f"{result['verdict']}: of {claim_count:,} claims, {format_number(expected_count)} would pass by luck."
    )
    return Finding(
        value=result["p_any_lucky"],
        basis="derived",
        notes=[note],
        details={"verdict": result["verdict"], "expected": expected_count},
    )


def count_met_requirements(answers: Path) -> Finding:
    """Return the number of requirements that the self-reported checklist in `answers` marks as met."""
    result = checklist.card(answers)
    unmet_requirements = format_list(row["item"] for row in result["rows"] if row["answer"] != "yes")
    return Finding(
        value=result["met"],
        basis="derived",
        notes=[f"Out of {result['of']} requirements, as self-reported. Not met: {unmet_requirements}."],
    )
