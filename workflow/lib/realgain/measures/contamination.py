"""The rate of test items that occur in the training data, and the gain on the other items."""

from dataclasses import replace

import pandas as pd

from realgain.errors import Refusal
from realgain.finding import CONFIDENCE_LEVEL, Finding
from realgain.measures.gain import compute_gain, estimate_score_change
from realgain.measures.objections import add_objection_result, is_significant, validate_step_output
from realgain.scores.joining import select_in_loop_scores
from realgain.scores.schemas import OVERLAP_KINDS
from realgain.scores.table import ScoreTable, filter_rows, has_multiple_labels, is_lower_better, list_labels
from realgain.scores.versions import resolve_version_pair
from realgain.stats.estimate import Estimate, combine_margins, format_change, reverse_margins
from realgain.utils.arrays import BoolArray
from realgain.utils.formatting import format_count, format_list

MAX_EXAMPLES_PER_KIND = 3


def compute_contamination_rate(matches: pd.DataFrame) -> Finding:
    """Return the proportion of the checked test items in `matches` with an exact or near training match."""
    kinds = _get_overlap_kinds(matches)
    exact_count, near_count, unchecked_count = (
        int((kinds == kind).sum()) for kind in (*OVERLAP_KINDS, "unchecked")
    )
    checked_count = len(matches) - unchecked_count
    exact_only_count = int(((kinds == "none") & matches["share"].isna()).sum())
    train_row_count = int(matches["train_rows"].iloc[0])
    notes = [
        f"Checked: {format_count(checked_count, 'test item')} "
        f"against {format_count(train_row_count, 'training row')}."
    ]
    if unchecked_count:
        notes.append(f"Too short to check, and left out: {unchecked_count:,}.")
    if exact_only_count:
        notes.append(f"With too few words of their own for any but an exact match: {exact_only_count:,}.")
    finding = Finding(
        value=(exact_count + near_count) / checked_count if checked_count else None,
        notes=notes,
        details={
            "exact": exact_count,
            "near": near_count,
            "checked": checked_count,
            "unchecked": unchecked_count,
            "exact_only": exact_only_count,
            "train_rows": train_row_count,
        },
        examples=[
            f"{kind.capitalize()}: “{row['text']}” ({row['place']}) and “{row['train_text']}” "
            f"({row['train_place']})"
            for kind in OVERLAP_KINDS
            for row in matches[kinds == kind].head(MAX_EXAMPLES_PER_KIND).to_dict("records")
        ],
    )
    if exact_count or near_count:
        explanation = (
            f"training has {format_count(exact_count, 'test item')} word for word, and {near_count:,} nearly."
        )
        return add_objection_result(finding, True, explanation)
    if not checked_count:
        return add_objection_result(finding, None, "no test item is long enough to look for.")
    return add_objection_result(
        finding, False, "no test item was found in training. A paraphrase would go unseen."
    )


def compute_decontaminated_gain(
    scores: pd.DataFrame,
    matches: pd.DataFrame,
    start: str | None = None,
    end: str | None = None,
    lower_is_better: bool = False,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the gain in `scores` from `start` to `end` on the items that `matches` checked and cleared."""
    table = select_in_loop_scores(scores)
    lower_is_better |= is_lower_better(table)
    start, end = resolve_version_pair(table, start, end)
    table = filter_rows(table, table["version"].isin((start, end)))
    is_contaminated, is_unchecked, is_listed = (
        _has_overlap_kind(table, matches, kinds)
        for kinds in (OVERLAP_KINDS, ("unchecked",), (*OVERLAP_KINDS, "unchecked", "none"))
    )
    if not is_listed.any():
        raise Refusal(f"no item of `scores` (such as {format_list(table['item'][:3])}) occurs in `matches`")
    is_clean = is_listed & ~is_contaminated & ~is_unchecked
    contaminated_count, unchecked_count = (
        table["unit"][mask].nunique() for mask in (is_contaminated, ~is_clean & ~is_contaminated)
    )
    note = (
        f"Left out: {format_count(contaminated_count, 'overlapping item')}, "
        f"and {unchecked_count:,} that could not be checked."
    )
    details: dict[str, int | float | str | None] = {
        "overlapping": contaminated_count,
        "unchecked": unchecked_count,
    }
    clean_gain, contaminated_gain = (
        estimate_score_change(filter_rows(table, mask), start, end, confidence_level)
        for mask in (is_clean, is_contaminated)
    )
    if not clean_gain:
        finding = Finding(value=None, notes=[note], details=details)
        return add_objection_result(finding, None, "no clean item is scored in both versions.")

    finding = compute_gain(table[is_clean], start, end, lower_is_better, confidence_level=confidence_level)
    finding = replace(finding, notes=[note, *finding.notes], details=finding.details | details)
    if not contaminated_gain:
        return add_objection_result(
            finding, False, "no item that is scored in both versions was found in training."
        )
    excess_gain = Estimate(
        contaminated_gain.value - clean_gain.value,
        combine_margins(contaminated_gain.margins, reverse_margins(clean_gain.margins)),
        "intervals combined",
        confidence_level=confidence_level,
    )
    is_caught = is_significant(excess_gain) and (excess_gain.value < 0) == lower_is_better
    explanation = (
        f"the gain is {'' if is_caught else 'not '}significantly larger on the items that training has. "
        f"Those change by {format_change(contaminated_gain)}."
    )
    finding = replace(finding, details=finding.details | {"overlapping_gain": contaminated_gain.value})
    return add_objection_result(finding, is_caught, explanation)


def _get_overlap_kinds(matches: pd.DataFrame) -> pd.Series:
    validate_step_output(matches, "matches", "find_overlap", ("overlap", "train_rows"))
    return matches["overlap"]


def _has_overlap_kind(table: ScoreTable, matches: pd.DataFrame, kinds: tuple[str, ...]) -> BoolArray:
    """Return, for each row of `table`, whether `matches` gives its item one of `kinds`."""
    selected_matches = matches[_get_overlap_kinds(matches).isin(kinds)]
    if "item" not in matches:
        raise Refusal(
            "`matches` has no `item` column to join `scores` on; name it under `columns` of `find_overlap`"
        )
    if (
        has_multiple_labels(table, "task")
        and "task" not in matches
        and table["item"].nunique() < table["unit"].nunique()
    ):
        raise Refusal("several tasks in `scores` share item ids, so the test items need a `task` column too")
    keys = ["item", "task"] if "task" in matches and any(list_labels(table, "task")) else ["item"]
    return pd.MultiIndex.from_frame(table[keys]).isin(pd.MultiIndex.from_frame(selected_matches[keys]))
