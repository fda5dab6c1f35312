"""Signs of trouble in a run's responses that need no truth, and so decide no verdict."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from realgain.comparison.pairing import can_pair_versions, pair_versions
from realgain.diagnostics.saturation import SaturationTest
from realgain.diagnostics.thresholds import Thresholds
from realgain.finding import ALPHA, Finding
from realgain.scores.response_features import select_responses
from realgain.scores.table import ScoreTable, filter_rows, get_values, mark_rows
from realgain.scores.versions import resolve_version_pair
from realgain.utils.formatting import format_change

MIN_LENGTH_RATIO = 1.5
# Short answers repeat in any run, since few are possible.
MIN_DISTINCTIVE_LENGTH = 40
MIN_PROPORTION_RISE = 0.25
MIN_SATURATED_PROPORTION = 0.9
MIN_ZERO_VARIANCE_PROPORTION = 0.8
# Its name, a sentence with its figures, and whether it is a warning.
Sign = tuple[str, str, bool]


def count_warning_signs(scores: pd.DataFrame, start: str | None = None, end: str | None = None) -> Finding:
    """Return how many warnings the rewards and responses in `scores` give, from `start` to `end`.

    The signs are length drift, collapsing or duplicate responses, saturation and zero-variance groups.
    """
    table = select_responses(scores)
    table = filter_rows(table, table["score"].notna())
    start, end = resolve_version_pair(table, start, end)
    signs = [*_check_responses(table, start, end), *_check_rewards(table, start, end)]
    warnings = [f"{name}: {text}." for name, text, is_warning in signs if is_warning]
    return Finding(
        value=len(warnings),
        notes=[*(f"{text.capitalize()}." for _, text, _ in signs), "None of this decides the verdict."],
        warnings=warnings,
        details={name.lower(): int(is_warning) for name, _, is_warning in signs},
    )


def _check_responses(table: ScoreTable, start: str, end: str) -> Iterator[Sign]:
    if "length" not in table or not can_pair_versions(table, start, end, "length"):
        return
    paired = pair_versions(table, start, end, get_values(table, "length"))
    shorter, longer = sorted(lengths := paired.means)
    yield (
        "Length drift",
        f"the mean length {format_change(lengths[0], lengths[1], ',.0f')} characters",
        longer >= MIN_LENGTH_RATIO * shorter and paired.estimate_difference().p_value < ALPHA,
    )
    sides = [table[mark_rows(table, "version", version)] for version in (start, end)]
    before, after = map(_compute_modal_response_rate, sides)
    yield (
        "Collapsing responses",
        f"the proportion of prompts that get one and the same response {format_change(before, after, '.0%')}",
        after - before >= MIN_PROPORTION_RISE,
    )
    before, after = (rows.duplicated([*_list_group_keys(rows), "response_hash"]).mean() for rows in sides)
    yield (
        "Duplicate responses",
        f"responses that repeat another to their prompt {format_change(before, after, '.0%')}",
        after - before >= MIN_PROPORTION_RISE and lengths[1] >= MIN_DISTINCTIVE_LENGTH,
    )


def _check_rewards(table: ScoreTable, start: str, end: str) -> Iterator[Sign]:
    test = SaturationTest.from_table(table, Thresholds())
    before, after = (test.find_densest_range(test.round_rows[version])[2] for version in (start, end))
    yield (
        "Saturated reward",
        f"responses with about the most common reward {format_change(before, after, '.0%')}",
        after >= max(test.limit, MIN_SATURATED_PROPORTION),
    )
    before, after = (_compute_zero_variance_rate(table.iloc[test.round_rows[name]]) for name in (start, end))
    if not np.isnan(before + after):
        yield (
            "Zero-variance groups",
            f"groups with equal rewards, which give no gradient, {format_change(before, after, '.0%')}",
            after >= MIN_ZERO_VARIANCE_PROPORTION,
        )


def _list_group_keys(rows: pd.DataFrame) -> list[str]:
    return [name for name in ("unit", "run", "step") if name in rows]


def _compute_modal_response_rate(rows: pd.DataFrame) -> float:
    """Return the proportion of items whose first response is the most common one, beyond its first item."""
    counts = rows.drop_duplicates("unit")["response_hash"].value_counts()
    return float((counts.max() - 1) / counts.sum())


def _compute_zero_variance_rate(rows: pd.DataFrame) -> float:
    groups = rows.groupby(_list_group_keys(rows), observed=True)["score"].agg(["size", "min", "max"])
    return float((groups["min"] == groups["max"])[groups["size"] > 1].mean())
