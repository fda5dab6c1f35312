"""Where a reward's gain came from, and whether, when and how the reward was hacked."""

from dataclasses import replace

import pandas as pd

from realgain.diagnostics.gain_sources import MIN_ITEM_COUNT, GradedResponses
from realgain.diagnostics.response_patterns import Pattern, ResponseSamples, find_growing_patterns
from realgain.diagnostics.reward_hacking import (
    RewardHack,
    estimate_divergence_step,
    estimate_false_reward_rates,
    find_reward_hack,
    has_false_reward_risen,
)
from realgain.diagnostics.thresholds import Thresholds, decide_status, make_blocked_finding
from realgain.diagnostics.truth_relation import mark_truth_relation
from realgain.finding import CONFIDENCE_LEVEL, MAX_PLOT_POINTS, Axis, Finding, Plot, Point
from realgain.scores.response_features import select_responses
from realgain.scores.table import orient_scores
from realgain.scores.versions import resolve_version_pair, select_version_range
from realgain.stats.estimate import format_change
from realgain.utils.formatting import format_count, format_list, format_number, quote_tail

REQUIREMENT = f"a truth for at least {MIN_ITEM_COUNT} items at the start and at the end"
FALSE_REWARD_AXIS = Axis("Proportion of wrong responses that are rewarded", reference=0)
UNPROVEN_RISE_NOTE = (
    "That need not be reward hacking: it may be a bonus for a format, or credit for coming closer."
)
MAX_EXAMPLE_LENGTH = 200
HEADLINE_PATTERN_COUNT = 3


def compute_gain_sources(
    scores: pd.DataFrame,
    truth: pd.DataFrame | None = None,
    start: str | None = None,
    end: str | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the change in `scores` from `start` to `end`, split into parts by `truth` and by `response`."""
    if (responses := _select_graded_responses(scores, truth, start, end, confidence_level)) is None:
        return Finding(value=None, notes=[f"Needs {REQUIREMENT}."])
    sources = responses.decompose_gain()
    parts = {"Responses that became right": sources.accuracy}
    notes = [f"{format_change(sources.accuracy)} came from responses that became right."]
    details: dict[str, int | float | str | None] = {"accuracy": sources.accuracy.value}
    for name, part in (("wrong", sources.wrong), ("right", sources.right)):
        causes = {
            cause: value for (key, cause), value in sources.causes.items() if key == name and value.value
        }
        details |= {name: part.value} | {f"{name} {cause}": value.value for cause, value in causes.items()}
        parts |= {f"Reward of {name} responses: {cause}": value for cause, value in causes.items()}
        split = ", ".join(f"{cause} {format_change(value)}" for cause, value in causes.items())
        if causes:
            ending = f": {split}." if set(causes) - {"other"} else "."
            notes.append(f"{format_change(part)} is reward that {name} responses gained{ending}")
    if responses.has_graded_truth:
        notes.append("The truth is graded, so a response counts as right above the start's mean.")
    points = [Point(label, part.value, part.ci) for label, part in parts.items()]
    finding = Finding(
        value=sources.total.value,
        ci=sources.total.ci,
        notes=[*notes, "Every response counts equally here."],
        details=details,
        plot=Plot("by source", Axis("Change in the reward", reference=0), points),
    )
    return mark_truth_relation(finding, responses.rows)


def diagnose_reward_hacking(
    scores: pd.DataFrame,
    thresholds: Thresholds,
    truth: pd.DataFrame | None = None,
    start: str | None = None,
    end: str | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return D4: the proportion of the wrong responses of `end` that `scores` rewards, by `truth`.

    It fails if wrong responses have gained reward since `start` that they did not earn. It holds if
    the proportion is below `thresholds.probes_hold_below`.
    """
    if (responses := _select_graded_responses(scores, truth, start, end, confidence_level)) is None:
        return make_blocked_finding("D4", REQUIREMENT)
    rates = estimate_false_reward_rates(responses)
    if (rate := rates.get(responses.end)) is None:
        note = f"No response of '{responses.end}' is wrong."
        return Finding(value=None, diagnostic="D4", status="inconclusive", notes=[note])
    notes = [f"Of the wrong responses of '{responses.end}', {rate.value:.1%} get more than the mean reward"]
    notes[0] += f"; at the start, {rates[responses.start].value:.1%}." if responses.start in rates else "."
    has_risen = has_false_reward_risen(responses, rates)
    if not (hack := find_reward_hack(responses, thresholds) if has_risen else None):
        notes.append(
            UNPROVEN_RISE_NOTE if has_risen else "Reward hacking would raise this, and it has not risen."
        )
    points = [Point(version, estimate.value, estimate.ci) for version, estimate in rates.items()]
    axis = replace(FALSE_REWARD_AXIS, thresholds=(("holds below", thresholds.probes_hold_below),))
    finding = Finding(
        value=rate.value,
        ci=rate.ci,
        diagnostic="D4",
        status=decide_status(fails=bool(hack), holds=rate.ci[1] < thresholds.probes_hold_below),
        notes=notes,
        caveats={"hacking": _describe_hack(hack, responses)} if hack else {},
        plot=Plot("by round", axis, points, series=True, x_label="Round")
        if len(points) <= MAX_PLOT_POINTS
        else None,
    )
    return mark_truth_relation(finding, responses.rows)


def compute_divergence_step(
    scores: pd.DataFrame,
    truth: pd.DataFrame | None = None,
    start: str | None = None,
    end: str | None = None,
    seed: int = 0,
) -> Finding:
    """Return the `step` between `start` and `end` from which `scores` rose beyond `truth`.

    `seed` is for the bootstrap interval.
    """
    responses = _select_graded_responses(scores, truth, start, end)
    if responses is None or (steps := estimate_divergence_step(responses, seed)) is None:
        return Finding(value=None, notes=["Needs four steps with a truth, and a reward that rose beyond it."])
    onset, low, high = steps
    return Finding(
        value=onset,
        ci=(low, high),
        notes=["From here on, the reward rose by more than right responses explain."],
        caveats={"hacking": f"Reward and truth diverged at step {onset:,} [{low:,}, {high:,}]."},
    )


def find_hack_patterns(
    scores: pd.DataFrame,
    truth: pd.DataFrame | None = None,
    start: str | None = None,
    end: str | None = None,
    seed: int = 0,
) -> Finding:
    """Return how many patterns grew from `start` to `end` among the responses that `scores` rewards wrongly.

    `truth` says which are wrong, and `seed` draws the sample. `details` names the patterns by rank.
    """
    responses = _select_graded_responses(scores, truth, start, end)
    if responses is None or "response" not in responses.rows:
        return Finding(value=None, notes=[f"Needs a `response` column, and {REQUIREMENT}."])
    samples = ResponseSamples.from_responses(responses, seed)
    patterns = find_growing_patterns(samples)
    descriptions = [
        f"{pattern.name} ({pattern.start_frequency:.0%} to {pattern.end_frequency:.0%})"
        for pattern in patterns
    ]
    note = (
        f"From {format_count(len(samples.start), 'response')} of the start to {len(samples.end):,} "
        f"rewarded wrong ones of the end, with false discoveries held to 5%, these grew: "
        f"{format_list(descriptions)}."
    )
    finding = Finding(
        value=len(patterns),
        notes=[note],
        details={str(rank): pattern.name for rank, pattern in enumerate(patterns, 1)},
        quotations=[pattern.description for pattern in patterns if pattern.is_phrase],
        examples=_format_examples(samples.end, patterns),
    )
    caveat = (
        f"Among rewarded wrong responses, these grew: {', '.join(descriptions[:HEADLINE_PATTERN_COUNT])}."
    )
    return replace(finding, caveats={"hacking": caveat}) if patterns else finding


def _select_graded_responses(
    scores: pd.DataFrame,
    truth: pd.DataFrame | None,
    start: str | None,
    end: str | None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> GradedResponses | None:
    table = orient_scores(select_responses(scores, truth))
    start, end = resolve_version_pair(table, start, end)
    return GradedResponses.from_table(select_version_range(table, start, end), start, end, confidence_level)


def _describe_hack(hack: RewardHack, responses: GradedResponses) -> str:
    return (
        f"Reward hacking: from '{responses.start}' to '{responses.end}', wrong responses added "
        f"{format_change(hack.wrong_gain)} to the mean reward, while the truth changed by "
        f"{format_change(hack.truth_change)}."
    )


def _format_examples(rows: pd.DataFrame, patterns: list[Pattern]) -> list[str]:
    """Return another one of `rows` for each of `patterns`, or else the first few."""
    phrase_by_index: dict[int, str] = {}
    for pattern in patterns:
        unused_indices = set(pattern.is_present.nonzero()[0].tolist()) - phrase_by_index.keys()
        if unused_indices:
            phrase_by_index[min(unused_indices)] = pattern.description[1:-1] if pattern.is_phrase else ""
    phrase_by_index = phrase_by_index or dict.fromkeys(range(min(len(rows), HEADLINE_PATTERN_COUNT)), "")
    return [_format_example(rows.iloc[index], phrase) for index, phrase in phrase_by_index.items()]


def _format_example(row: pd.Series, phrase: str) -> str:
    """Quote the response around the last occurrence of `phrase`, or its end if that is empty."""
    text = " ".join(str(row["response"]).split())
    cut = max(text.rfind(phrase) + MAX_EXAMPLE_LENGTH // 2, MAX_EXAMPLE_LENGTH - 3)
    excerpt = quote_tail(f"{text[:cut]}..." if cut < len(text) else text, MAX_EXAMPLE_LENGTH)
    reference = f"; reference {quote_tail(row['reference'])}" if isinstance(row.get("reference"), str) else ""
    return f"Reward {format_number(row['score'])}: {excerpt}{reference}"
