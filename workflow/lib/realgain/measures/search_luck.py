"""The gain of a search, beside the noise of its evaluator and what picking the best gives by luck."""

from collections import defaultdict
from dataclasses import dataclass, replace
from math import ceil
from statistics import median, stdev

from realgain.finding import Axis, Finding
from realgain.measures.search_result import RELATIVE_TOLERANCE, SearchResult
from realgain.stats.repeat_noise import Noise, pool_noise
from realgain.stats.selection import BestOfN
from realgain.utils.formatting import format_count, format_number

GAIN_AXIS = Axis("Change from the initial to the best score", reference=0)
# A score is an outlier if it trails the median by this multiple of the best's lead over it, or of the gain.
OUTLIER_FACTOR = 3
MIN_RERUN_COUNT = 10
MAX_RERUN_COUNT = 1000
# A difference of this many standard errors is detected with 80% power.
DETECTABLE_STANDARD_ERRORS = 2.8
RERUN_FORMAT_NOTE = (
    "Save those scores as a table with the columns version, item (the seed or case) and score, and audit it. "
    "Add --held-out if the search never used those seeds or cases."
)


@dataclass(frozen=True)
class LuckAnalysis:
    """The findings on whether a search's gain is luck."""

    gain: Finding
    noise: Finding | None = None
    luck: Finding | None = None
    # The gain, corrected for picking the best, where per-item scores allow that.
    corrected_gain: Finding | None = None
    # For the headline: what luck explains, and what to rerun.
    advice: str = ""
    # How to audit what `advice` asks for.
    next_step: str = RERUN_FORMAT_NOTE


def analyse_luck(result: SearchResult) -> LuckAnalysis:
    """Return the gain of `result` and its luck, with the noise from repeated evaluations if there are any."""
    gain = Finding(value=result.change, basis="derived", axis=GAIN_AXIS, decimals=result.decimals)
    if not result.gain:
        return LuckAnalysis(
            gain,
            advice=f"The search kept nothing better than {result.format_attempt(result.initial)}.",
            next_step="",
        )
    groups = _group_repeats(result)
    if (noise := pool_noise(groups)) is None:
        return _analyse_without_repeats(result, gain)
    repeats = f"{sum(map(len, groups)):,} evaluations of {format_count(len(groups), result.log.noun)}"
    if noise.sd <= RELATIVE_TOLERANCE * max(abs(group[0]) for group in groups):
        return _analyse_identical_repeats(result, gain, repeats)
    return _analyse_noisy_repeats(result, gain, noise, repeats)


def describe_luck(result: SearchResult, sd: float) -> str:
    """Return a clause on what picking the best attempt of `result` gains if the noise has the SD `sd`."""
    null = BestOfN(result.score_count, sd)
    qualifier = "up to " if result.log.unrecorded_count else ""
    return (
        f"the best of {qualifier}{result.score_count:,} equally good {result.log.noun}s beats the first by "
        f"{format_number(null.mean)} on average, and by {format_number(null.critical_value)} "
        "one time in twenty"
    )


def format_pair(result: SearchResult) -> str:
    """Return the names of the initial and the best attempt of `result`."""
    return f"{result.format_attempt(result.initial)} and {result.format_attempt(result.best)}"


def _group_repeats(result: SearchResult) -> list[list[float]]:
    """Return the scores of each code that `result` evaluated more than once."""
    groups = defaultdict[str, list[float]](list)
    for attempt, score in result.scored:
        if attempt.code_key:
            groups[attempt.code_key].append(score)
    # Broken code gets 0 or a fixed penalty every time, which says nothing of the noise of working code.
    working_scores = set(_drop_outliers(result)) - {0}
    return [
        scores
        for scores in groups.values()
        if len(scores) > 1 and (len(set(scores)) > 1 or scores[0] in working_scores)
    ]


def _drop_outliers(result: SearchResult) -> list[float]:
    """Return the scores of `result` without those far behind the rest, such as a penalty for a failure."""
    scores = [score for _, score in result.scored]
    centre = median(scores)
    limit = OUTLIER_FACTOR * max(abs(result.best_score - centre), result.gain)
    return [score for score in scores if result.sign * (centre - score) <= limit]


def _analyse_without_repeats(result: SearchResult, gain: Finding) -> LuckAnalysis:
    noun, scores = result.log.noun, _drop_outliers(result)
    spread, outlier_count = stdev(scores), len(result.scored) - len(scores)
    outlier_clause = f", without {format_count(outlier_count, 'outlier')}" if outlier_count else ""
    sufficient_sd = result.gain / BestOfN(result.score_count, 1).critical_value
    threshold = (
        f"Luck could explain the gain if reruns of one {noun} vary with an SD of "
        f"{format_number(sufficient_sd)} or more."
    )
    luck = Finding(
        value=BestOfN(result.score_count, spread).mean,
        basis="derived",
        notes=[
            f"This is not measured noise: it uses the variation between {noun}s "
            f"(SD {format_number(spread)}{outlier_clause}), which includes their real differences. "
            f"If all of that were noise, {describe_luck(result, spread)}."
        ],
        details={"noise_from": "spread", "sd": spread, "sufficient_sd": sufficient_sd},
    )
    note = f"The files show no working {noun} that was evaluated twice."
    if not any(attempt.code_key for attempt in result.log.attempts):
        note = f"The files do not identify the code, so they show no {noun} that was evaluated twice."
    return LuckAnalysis(
        gain,
        Finding(value=None, notes=[note]),
        luck,
        advice=f"The noise is unknown. {threshold} "
        f"Rerun {format_pair(result)} {MIN_RERUN_COUNT} times each, with new seeds or cases.",
    )


def _analyse_identical_repeats(result: SearchResult, gain: Finding, repeats: str) -> LuckAnalysis:
    note = (
        f"In {repeats}, the same code always had the same score. That suggests a deterministic evaluator, "
        "though a cache or a coarse score would look the same."
    )
    luck_note = "If the evaluator is deterministic. The best can still be fitted to its fixed seeds or cases."
    return LuckAnalysis(
        gain,
        Finding(value=0.0, basis="derived", notes=[note]),
        Finding(value=0.0, basis="derived", notes=[luck_note], details={"noise_from": "repeats", "sd": 0.0}),
        advice="Repeated evaluations gave identical scores, so the evaluator seems deterministic, but the "
        f"gain may hold only on its fixed seeds or cases. Score {format_pair(result)} on at least "
        f"{MIN_RERUN_COUNT} new ones.",
    )


def _analyse_noisy_repeats(result: SearchResult, gain: Finding, noise: Noise, repeats: str) -> LuckAnalysis:
    margin, change = noise.compute_margin(result.score_count), result.change
    luck_per_sd = BestOfN(result.score_count, 1).mean
    noise_notes = [f"From {repeats}, comparing only scores of the same code. Assumed equal for all attempts."]
    if result.log.unrecorded_count:
        noise_notes.append("If the unrecorded attempts hold the worse repeats, the noise is larger.")
    luck = Finding(
        value=luck_per_sd * noise.sd,
        ci=(luck_per_sd * noise.ci[0], luck_per_sd * noise.ci[1]),
        p_value=noise.compute_tail_probability(result.gain, result.score_count),
        basis="derived",
        notes=[
            f"With that noise, {describe_luck(result, noise.sd)}. The p-value is the chance that luck alone "
            "gives the observed gain, allowing for the uncertainty in the noise."
        ],
        details={"noise_from": "repeats", "sd": noise.sd},
    )
    standard_errors = DETECTABLE_STANDARD_ERRORS * noise.sd / result.gain
    rerun_count = max(MIN_RERUN_COUNT, ceil(2 * min(standard_errors, MAX_RERUN_COUNT) ** 2) + 2)
    reruns = f"{rerun_count:,}" if rerun_count <= MAX_RERUN_COUNT else f"over {MAX_RERUN_COUNT:,}"
    conclusion = "The gain is more than luck explains" if result.gain > margin else "The gain could be luck"
    return LuckAnalysis(
        replace(
            gain,
            ci=(change - margin, change + margin),
            notes=["The interval allows for the noise, and for picking the best."],
        ),
        Finding(value=noise.sd, ci=noise.ci, basis="derived", notes=noise_notes, details={"df": noise.df}),
        luck,
        advice=f"{conclusion}: picking the best gives {format_number(luck_per_sd * noise.sd)} on average. "
        f"To confirm it, rerun {format_pair(result)} {reruns} times each, with new seeds or cases.",
    )
