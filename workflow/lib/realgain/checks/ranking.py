"""Test whether a leaderboard's order would hold on a resample of its tasks."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from realgain.checks.published_aggregates import check_published_aggregates
from realgain.errors import Refusal
from realgain.finding import ALPHA
from realgain.readers.leaderboard import Leaderboard, Logs, Missing, Table, read_leaderboard
from realgain.stats.ranks import AgentPair, AgentScores, estimate_run_variance
from realgain.utils.arrays import FloatArray
from realgain.utils.formatting import format_list, suggest_name

MISMATCH_VERDICT = "STOP: RECOMPUTED AGGREGATES DO NOT MATCH THE PUBLISHED ONES"
FRAGILE_THRESHOLD, ROBUST_THRESHOLD, METHOD_AGREEMENT_TOLERANCE = 0.80, 0.95, 0.10
RUN_VARIANCE_NOTE = "The luck of a whole run is counted too, and taken to be alike for all agents."
NO_RUN_VARIANCE_NOTE = (
    "The luck of a whole run is not counted, so the order may be less sure. That takes repeated runs."
)
SIGN_FLIP_COUNT, MAX_RESAMPLE_COUNT = 9999, 1_000_000


def ranking(
    scores: Table | Logs,
    *,
    aggregate: Literal["geomean", "mean"] = "geomean",
    published: Table | None = None,
    order: str | Sequence[str] | None = None,
    top: int = 6,
    resamples: int = 10_000,
    seed: int = 0,
    lower_is_better: bool = False,
    drop_mismatches: bool = False,
    missing: Missing = "refuse",
    metric: str | None = None,
    columns: Mapping[str, str] | None = None,
    items: Sequence[str | Path | int] = (),
) -> dict[str, Any]:
    """Test each adjacent pair among the first `top` agents, over `resamples` bootstrap draws from `seed`.

    `scores` is a table of agent, task and score, or maps each agent to one or more harness logs; `metric`,
    `columns`, `items` and `missing` say how to read it. The agents are ordered by `order`, or else by their
    `aggregate` and `lower_is_better`. If a value in `published` does not match, the result is
    MISMATCH_VERDICT, unless `drop_mismatches` excludes that agent. Returns the command's JSON as a dict.
    """
    if not 1 <= resamples <= MAX_RESAMPLE_COUNT:
        raise Refusal(f"--resamples must be from 1 to {MAX_RESAMPLE_COUNT:,}, got {resamples}")
    for name, choices in ((aggregate, ("geomean", "mean")), (missing, get_args(Missing))):
        if name not in choices:
            raise Refusal(f"there is no option '{name}'; {suggest_name(name, choices)}")
    if lower_is_better and missing == "zero":
        raise Refusal(
            "with --lower-is-better, --missing zero would make a missing value the best score; "
            "use --missing drop"
        )
    leaderboard = read_leaderboard(scores, missing, metric, columns or {}, items)
    if len(leaderboard.tasks) < 2:
        raise Refusal(f"resampling needs at least 2 tasks, got {len(leaderboard.tasks)}")
    values = _compute_log_scores(leaderboard) if aggregate == "geomean" else leaderboard.scores
    means = np.exp(values.mean(axis=1)) if aggregate == "geomean" else values.mean(axis=1)
    aggregates = dict(zip(leaderboard.agents, means.tolist(), strict=True))

    aggregate_checks = [] if published is None else check_published_aggregates(published, aggregates)
    mismatched_agents = [row["agent"] for row in aggregate_checks if not row["match"]]
    if mismatched_agents and not drop_mismatches:
        return {"verdict": MISMATCH_VERDICT, "aggregate_check": aggregate_checks}
    agent_indices = [
        index for index, agent in enumerate(leaderboard.agents) if agent not in mismatched_agents
    ]
    agents = [leaderboard.agents[index] for index in agent_indices]
    if len(agents) < 2:
        raise Refusal(f"a ranking needs at least 2 agents, got {len(agents)} ({format_list(agents)})")
    variance, degrees_of_freedom = estimate_run_variance(
        np.log(runs) if aggregate == "geomean" else runs for runs in leaderboard.runs.values()
    )
    run_standard_errors = np.sqrt(
        [variance / len(leaderboard.runs.get(index, [0])) for index in agent_indices]
    )
    agent_scores = AgentScores(
        (-1 if lower_is_better else 1) * values[agent_indices], run_standard_errors, degrees_of_freedom
    )
    indices_by_rank = np.argsort(agent_scores.ranks, kind="stable").tolist()
    requested_order = [
        agent.strip() for agent in (order.split(",") if order and isinstance(order, str) else order or ())
    ]
    tested_order = (
        _resolve_order(
            [agent for agent in requested_order if agent and agent not in mismatched_agents], agents
        )
        if requested_order
        else indices_by_rank
    )
    if not (pairs := list(pairwise(tested_order[: max(top, 0)]))):
        raise Refusal("--top and --order must leave at least 2 agents, or nothing is tested")

    rng = np.random.default_rng(abs(seed))
    win_rates, top_rank_rates = agent_scores.bootstrap_win_rates(pairs, resamples, rng)
    pair_results = [
        _summarise_pair(agent_scores, pair, agents, win_rate, p_value, resamples)
        for pair, win_rate, p_value in zip(
            pairs,
            win_rates.tolist(),
            agent_scores.compute_sign_flip_p_values(pairs, SIGN_FLIP_COUNT, rng).tolist(),
            strict=True,
        )
    ]
    verdict, reason = _decide_verdict(pair_results)
    intervals = agent_scores.compute_rank_intervals(rng)
    notes = [*leaderboard.notes, RUN_VARIANCE_NOTE if degrees_of_freedom else NO_RUN_VARIANCE_NOTE]
    if mismatched_agents:
        notes.insert(
            0, f"Left out, as their published values do not match: {format_list(mismatched_agents)}."
        )
    return {
        "verdict": verdict,
        "tasks": len(leaderboard.tasks),
        "aggregate": aggregate,
        "aggregates": {agent: aggregates[agent] for agent in agents},
        "aggregate_check": aggregate_checks,
        "pairs": pair_results,
        "routes_agree": all(
            abs(pair["p_bootstrap"] - pair["p_normal"]) < METHOD_AGREEMENT_TOLERANCE for pair in pair_results
        ),
        "p_rank1": _sort_winners(agents, top_rank_rates),
        "leave_one_task_out_rank1": {
            agent: int(wins) if wins.is_integer() else wins
            for agent, wins in _sort_winners(agents, agent_scores.count_leave_one_out_wins()).items()
        },
        "note": " ".join(notes),
        "reason": reason,
        "lower_is_better": lower_is_better,
        "ranks": [
            {"agent": agents[index], "rank": int(agent_scores.ranks[index]), "ci": intervals[index].tolist()}
            for index in indices_by_rank
        ],
    }


def _compute_log_scores(leaderboard: Leaderboard) -> FloatArray:
    agent, task, score = leaderboard.lowest
    if score <= 0:
        raise Refusal(
            f"a geometric mean needs scores above 0, and {agent} has {score:g} on '{task}'; "
            "use --aggregate mean"
        )
    return np.log(leaderboard.scores)


def _resolve_order(order: Sequence[str], agents: list[str]) -> list[int]:
    for agent in order:
        if agent not in agents:
            raise Refusal(f"--order: there is no agent '{agent}'; {suggest_name(agent, agents)}")
    if len(set(order)) < len(order):
        raise Refusal("--order names an agent twice")
    return list(map(agents.index, order))


def _summarise_pair(
    agent_scores: AgentScores,
    pair: AgentPair,
    agents: list[str],
    win_rate: float,
    p_value: float,
    resamples: int,
) -> dict[str, Any]:
    differences = agent_scores.scores[pair[0]] - agent_scores.scores[pair[1]]
    wins, losses = (
        int((sign * differences > agent_scores.get_tie_tolerance(pair)).sum()) for sign in (1, -1)
    )
    return {
        "above": agents[pair[0]],
        "below": agents[pair[1]],
        "p_bootstrap": win_rate,
        "p_normal": agent_scores.approximate_win_rate(pair),
        "mc_se": (win_rate * (1 - win_rate) / resamples) ** 0.5,
        "wins": wins,
        "losses": losses,
        "ties": len(differences) - wins - losses,
        "p_sign_flip": p_value,
    }


def _decide_verdict(pairs: list[dict[str, Any]]) -> tuple[str, str]:
    """Return the verdict on `pairs`, and its reason.

    ROBUST also needs the sign-flip test: the order comes from the same scores, and with few tasks the
    bootstrap is overconfident.
    """
    weakest_pair = min(pairs, key=lambda pair: pair["p_bootstrap"])
    least_significant_pair = max(pairs, key=lambda pair: pair["p_sign_flip"])
    win_rate, p_value = weakest_pair["p_bootstrap"], least_significant_pair["p_sign_flip"]
    win_rate_text = (
        f"{weakest_pair['above']} stays above {weakest_pair['below']} in {win_rate:.1%} of resamples"
    )
    if not weakest_pair["wins"] + weakest_pair["losses"]:
        return "FRAGILE", f"{weakest_pair['above']} and {weakest_pair['below']} tie on every task"
    if win_rate < FRAGILE_THRESHOLD:
        return "FRAGILE", f"{win_rate_text}, which is under {FRAGILE_THRESHOLD:.0%}"
    if win_rate < ROBUST_THRESHOLD:
        return "MIXED", f"{win_rate_text}, which is under {ROBUST_THRESHOLD:.0%}"
    if p_value > ALPHA:
        lead = f"the lead of {least_significant_pair['above']} over {least_significant_pair['below']}"
        return "MIXED", f"{lead} could be chance: its sign-flip p is {p_value:.3f}, above {ALPHA}"
    return (
        "ROBUST",
        f"each pair holds in at least {ROBUST_THRESHOLD:.0%} of resamples, with p at most {ALPHA}",
    )


def _sort_winners(agents: list[str], wins: FloatArray) -> dict[str, float]:
    return {
        agents[index]: round(float(wins[index]), 12)
        for index in np.argsort(-wins, kind="stable")
        if wins[index]
    }
