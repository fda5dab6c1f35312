"""The archives of ADAS's Meta Agent Search: each agent's validation and test score, with no per-item data."""

import random
import re
from dataclasses import replace
from math import hypot, inf
from pathlib import Path
from statistics import NormalDist
from typing import Any, Literal, get_args

import pandas as pd

from realgain.adapter import CHANGE_AXIS, Estimate, Refusal, make_file_source, make_t_margins
from realgain.finding import CONFIDENCE_LEVEL, Finding

Split = Literal["validation", "test"]

FITNESS_PATTERN = re.compile(r"\(([\d.]+)%, ([\d.]+)%\), Median: ([\d.]+)%")


def read_archive(archive: Path, lower_percentile: float = 2.5) -> pd.DataFrame:
    """Return a row for each agent in `archive`, with its bootstrap medians in points.

    The test score's standard error follows from its interval's limit at `lower_percentile`.
    """
    z = NormalDist().inv_cdf(lower_percentile / 100)
    rows = []
    for number, agent in make_file_source(archive).read_records():
        _, validation_high, validation = _parse_fitness(agent, "fitness", f"{archive}, record {number}")
        low, high, test = _parse_fitness(agent, "test_fitness", f"{archive}, record {number}")
        rows.append(
            {
                "item": number - 1,
                "generation": str(agent["generation"]),
                "name": agent["name"],
                "validation": validation,
                "validation_high": validation_high,
                "test": test,
                "test_high": high,
                "standard_error": (low - test) / z,
            }
        )
    return pd.DataFrame(rows)


def get_best_score(agents: pd.DataFrame) -> Finding:
    """Return the highest test score of a discovered agent in `agents`."""
    discovered, _ = _split_agents(agents)
    best = _select_agent(discovered, "test")
    note = f"Generation {best['generation']}, the best on test of {len(discovered)} discovered rows."
    return Finding(value=float(best["test"]), basis="derived", notes=[note])


def compute_gain(
    agents: pd.DataFrame,
    chosen_by: Split,
    baseline_by: Split = "test",
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the lead on test of one discovered agent in `agents` over one hand-designed agent.

    They are the best on the splits `chosen_by` and `baseline_by`. The interval is unpaired. For a choice on
    test it covers all the discovered agents at once, by Bonferroni's correction.
    """
    discovered, initial = _split_agents(agents)
    end, start = _select_agent(discovered, chosen_by), _select_agent(initial, baseline_by)
    notes = [f"Generation {end['generation']} at {end['test']}, against {start['name']} at {start['test']}."]
    if chosen_by == "test":
        confidence_level = 1 - (1 - confidence_level) / len(discovered)
        notes.append(f"The interval allows for the choice among {len(discovered)}.")
    margins = make_t_margins(hypot(start["standard_error"], end["standard_error"]), inf)
    estimate = Estimate(round(float(end["test"] - start["test"]), 1), margins, "z")
    estimate = estimate.with_confidence_level(confidence_level)
    return Finding(
        value=estimate.value,
        ci=estimate.ci,
        p_value=estimate.p_value,
        basis="derived",
        notes=notes,
        axis=replace(CHANGE_AXIS, label="Lead on test over a hand-designed agent, in points"),
    )


def compute_held_out_gain(agents: pd.DataFrame, confidence_level: float = CONFIDENCE_LEVEL) -> Finding:
    """Return the gain in `agents` by validation, with a caveat if the best agent on test is another."""
    finding = compute_gain(agents, "validation", confidence_level=confidence_level)
    best = compute_gain(agents, "test", confidence_level=confidence_level)
    finding = replace(finding, details={"subject": "The agent chosen by validation"})
    assert best.ci
    if best.value == finding.value:
        return finding
    caveat = (
        f"Chosen on test instead, another agent leads by {best.value:+.1f} "
        f"[{best.ci[0]:.1f}, {best.ci[1]:.1f}] allowing for that choice."
    )
    return replace(finding, caveats={"selection": caveat})


def compute_retest_range(agents: pd.DataFrame) -> Finding:
    """Return the range of the test scores in `agents` of the generation that is best on test."""
    best = _select_agent(_split_agents(agents)[0], "test")
    rows = agents[agents["generation"] == best["generation"]]
    scores = " and ".join(f"{row.test} (index {row.item})" for row in rows.itertuples())
    note = f"Generation {best['generation']} is listed with {scores}."
    return Finding(
        value=float(round(rows["test"].max() - rows["test"].min(), 1)), basis="derived", notes=[note]
    )


def count_medians_above_interval(agents: pd.DataFrame) -> Finding:
    """Count the medians in `agents` that exceed the upper limit of their own interval."""
    count = sum(int((agents[split] > agents[f"{split}_high"]).sum()) for split in get_args(Split))
    return Finding(value=count, basis="derived", notes=[f"Out of {2 * len(agents)}."])


def compute_split_correlation(agents: pd.DataFrame) -> Finding:
    """Return Pearson's correlation of validation and test score over the discovered agents in `agents`."""
    discovered, _ = _split_agents(agents)
    correlation = float(discovered["validation"].corr(discovered["test"]))
    return Finding(value=correlation, basis="derived", notes=[f"Over {len(discovered)} agents."])


def count_translated_items(languages: int, problems: int, validation: int, test: int, seed: int) -> Finding:
    """Count the `test` items whose problem is also among the `validation` items, after a shuffle by `seed`.

    The items are the same `problems` in each of `languages`, in one order.
    """
    items = list(range(problems)) * languages
    random.Random(seed).shuffle(items)
    validation_problems = set(items[:validation])
    count = sum(problem in validation_problems for problem in items[validation : validation + test])
    return Finding(value=count, basis="derived", notes=[f"Out of {test}."])


def _parse_fitness(agent: dict[str, Any], key: str, location: str) -> list[float]:
    """Return the lower limit, the upper limit and the median in the field `key` of `agent`."""
    if not (match := FITNESS_PATTERN.search(str(agent.get(key)))):
        raise Refusal(f"{location}: expected an interval and a median in '{key}', got {agent.get(key)!r}")
    return list(map(float, match.groups()))


def _split_agents(agents: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the discovered and the hand-designed agents."""
    is_initial = agents["generation"] == "initial"
    return agents[~is_initial], agents[is_initial]


def _select_agent(agents: pd.DataFrame, split: Split) -> pd.Series:
    """Return the best of `agents` on `split`; of several, the first."""
    return agents.iloc[int(agents[split].argmax())]
