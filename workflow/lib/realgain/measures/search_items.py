"""The gain and the luck of a search that logged each attempt's score on each item."""

from dataclasses import replace
from math import sqrt

import pandas as pd

from realgain.finding import Finding
from realgain.measures.gain import compute_gain
from realgain.measures.search_luck import GAIN_AXIS, LuckAnalysis, describe_luck, format_pair
from realgain.measures.search_result import SearchResult
from realgain.measures.selection_bias import compute_best_gain
from realgain.scores.table import ScoreTable, build_score_table
from realgain.stats.selection import BestOfN
from realgain.utils.formatting import format_count, format_number

REMAINING_BIAS_NOTE = "The same items also chose which candidates to improve, so some bias can remain."
NEXT_STEP = (
    "Save those scores as a table with the columns version, item and score, and audit it with --held-out."
)


def analyse_item_luck(result: SearchResult, seed: int) -> LuckAnalysis | None:
    """Return the paired gain of `result`, corrected for selection on random halves drawn from `seed`.

    Return None if there is no gain, or if the attempts share too few items.
    """
    # Items by attempts, sorted so that the random halves do not depend on the order of the file's keys.
    scores = pd.DataFrame(
        {attempt.id: attempt.item_scores for attempt, _ in result.scored}, dtype=float
    ).sort_index()
    if not result.gain or (shared_scores := scores.dropna()).empty:
        return None
    start, end, is_loss = result.initial.id, result.best.id, result.log.lower_is_better
    corrected = compute_best_gain(_to_table(scores), start, is_loss, seed, end=scores.columns[-1])
    if corrected.value is None or corrected.ci is None:
        return None
    gain = compute_gain(_to_table(scores[[start, end]]), start, end, is_loss)
    # A difference of two attempts has twice the variance of one, without the items' own difficulty.
    differences = shared_scores.drop(columns=start).sub(shared_scores[start], axis=0)
    sd = sqrt(differences.var().mean() / (2 * len(shared_scores)))
    luck = Finding(
        value=BestOfN(result.score_count, sd).mean,
        notes=[
            f"With the noise of a paired mean over {format_count(len(shared_scores), 'item')} "
            f"(SD {format_number(sd)}), {describe_luck(result, sd)}."
        ],
        details={"noise_from": "items", "sd": sd},
    )
    caveat = (
        f"That is corrected for picking the best, which appears to change by "
        f"{format_number(result.change, signed=True)}. {REMAINING_BIAS_NOTE}"
    )
    # A pick on half of the items is worse than the pick on all, so its interval alone rules no gain out.
    bounds = [*corrected.ci, *(gain.ci or ())]
    corrected = replace(
        corrected,
        adjusted_ci=(min(bounds), max(bounds)),
        caveats={"selection": caveat},
        details=corrected.details | {"n_items": len(shared_scores), "sd": gain.details["sd"]},
        axis=GAIN_AXIS,
    )
    note = "Not corrected for picking the best: these items selected it."
    return LuckAnalysis(
        replace(gain, p_value=None, notes=[note, *gain.notes], axis=GAIN_AXIS),
        luck=luck,
        corrected_gain=corrected,
        advice=f"Score {format_pair(result)} on test items that the search never used.",
        next_step=NEXT_STEP,
    )


def _to_table(scores: pd.DataFrame) -> ScoreTable:
    """Return the score table of `scores`, which has a row for each item and a column for each attempt."""
    rows = scores.reset_index(names="item").melt("item", var_name="version", value_name="score")
    return build_score_table(("the per-item scores", rows.dropna()))
