"""The win rate of the end over the start, from pairwise verdicts, and the judge's position bias."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from realgain.comparison.findings import WIN_RATE_AXIS
from realgain.comparison.paired_scores import PairedScores
from realgain.comparison.pairing import pair_versions
from realgain.comparison.result import MIN_RELIABLE_CLUSTERS
from realgain.finding import CONFIDENCE_LEVEL, Axis, Finding, Interval
from realgain.measures.objections import add_objection_result, is_significant, validate_step_output
from realgain.scores.schemas import PAIR_KEYS
from realgain.scores.table import ScoreTable, build_score_table
from realgain.stats.estimate import Estimate
from realgain.utils.arrays import FloatArray
from realgain.utils.formatting import format_count, format_number, format_with_interval

POSITION_AXIS = Axis("Proportion of verdicts for the answer shown first", reference=0.5)
POSITIONS = ["as_first", "as_second"]


@dataclass(frozen=True)
class JudgedPairs:
    """One row per pair and judge. `as_first` and `as_second` are the end's win probability by position."""

    rows: pd.DataFrame
    confidence_level: float
    # False if a verdict in one order is enough for a pair to count.
    requires_both_orders: bool = True

    @cached_property
    def wins(self) -> FloatArray:
        """The end's win probability in each pair, averaged over its orders. NaN if it does not count."""
        return self.rows[POSITIONS].mean(axis=1, skipna=not self.requires_both_orders).to_numpy()

    @cached_property
    def table(self) -> ScoreTable:
        """A score table with every pair once for the start, and then once for the end."""
        labels = self.rows.filter(("task", "item", "run", "cluster"))
        labels = labels.assign(sample=np.arange(len(labels)), score=0.0)
        return build_score_table(
            ("verdicts", pd.concat([labels.assign(version=name) for name in ("start", "end")]))
        )

    def pair_by_item(self, wins: FloatArray) -> PairedScores:
        """Return per-item scores in which the end scores `wins`, one per pair, and the start `1 - wins`."""
        return replace(pair_versions(self.table, "start", "end", np.concatenate([1 - wins, wins])), span=1.0)

    def estimate_net_win_rate(self, wins: FloatArray) -> Estimate:
        """Return twice the mean of `wins` minus one, which is zero for an even split."""
        return self.pair_by_item(wins).estimate_difference().with_confidence_level(self.confidence_level)


def compute_judged_win_rate(verdicts: pd.DataFrame, confidence_level: float = CONFIDENCE_LEVEL) -> Finding:
    """Return the end's win rate over the start in `verdicts`, averaged over the orders. Ties count half."""
    pairs, summary = select_complete_pairs(verdicts, confidence_level)
    if not pairs:
        return summary
    return build_win_rate_finding(pairs.estimate_net_win_rate(pairs.wins), WIN_RATE_AXIS, summary)


def compute_position_bias(verdicts: pd.DataFrame, confidence_level: float = CONFIDENCE_LEVEL) -> Finding:
    """Return the proportion of `verdicts` that favour the answer shown first."""
    pairs, summary = select_complete_pairs(verdicts, confidence_level, accept_one_order=False)
    if not pairs:
        return add_objection_result(summary, None, "position bias is unknown, with no two orders to compare.")
    as_first, as_second = (pairs.rows[position].to_numpy() for position in POSITIONS)
    bias = pairs.estimate_net_win_rate((as_first + 1 - as_second) / 2)
    flips = pairs.pair_by_item(((as_first - 0.5) * (as_second - 0.5) < 0).astype(float))
    flip_rate = flips.estimate_mean(flips.end).with_confidence_level(confidence_level)
    note = f"The order changes the winner in {format_with_interval(flip_rate.value, flip_rate.ci)} of pairs."
    details = {"flipped": flip_rate.value, "flipped_low": flip_rate.ci[0], "flipped_high": flip_rate.ci[1]}
    summary = replace(summary, notes=[note, *summary.notes], details=summary.details | details)
    if is_significant(bias):
        explanation = (
            f"the judge prefers the answer that it is shown {'first' if bias.value > 0 else 'second'}."
        )
    else:
        explanation = "the judge shows no significant preference for either place."
    finding = build_win_rate_finding(bias, POSITION_AXIS, summary)
    return add_objection_result(finding, is_significant(bias), explanation)


def to_win_rate(net_win_rate: Estimate) -> tuple[float, Interval]:
    """Return the value and interval of `net_win_rate`, mapped from [-1, 1] to [0, 1]."""
    value, low, high = (min(1.0, max(0.0, (1 + net) / 2)) for net in (net_win_rate.value, *net_win_rate.ci))
    return value, (low, high)


def build_win_rate_finding(net_win_rate: Estimate, axis: Axis, summary: Finding) -> Finding:
    """Return `summary` on `axis`, with the win rate, test and power that `net_win_rate` gives."""
    value, ci = to_win_rate(net_win_rate)
    detectable_effect = net_win_rate.minimum_detectable_effect / 2
    note = (
        f"With 80% power, these data detect a proportion {format_number(detectable_effect)} away from a half."
    )
    return replace(
        summary,
        value=value,
        ci=ci,
        p_value=net_win_rate.p_value,
        axis=axis,
        notes=[*summary.notes, note],
        details=summary.details | {"detectable": detectable_effect},
    )


def select_complete_pairs(
    verdicts: pd.DataFrame, confidence_level: float, *, accept_one_order: bool = True
) -> tuple[JudgedPairs | None, Finding]:
    """Return the pairs that have `verdicts` in both orders, and a valueless finding that counts the rest.

    With `accept_one_order`, one verdict is enough if most pairs were shown to the judge in only one order.
    """
    rows = _aggregate_by_pair(verdicts)
    is_one_order = accept_one_order and bool((rows["order_count"] == 1).mean() > 0.5)
    all_pairs = JudgedPairs(rows, confidence_level, requires_both_orders=not is_one_order)
    is_complete = ~np.isnan(all_pairs.wins)
    first_row, excluded_count = verdicts.iloc[0], int((~is_complete).sum())
    unparsed_count, unpaired_count = int(verdicts["end_wins"].isna().sum()), int(first_row["unpaired"])
    details: dict[str, int | float | str | None] = {
        "pairs": int(is_complete.sum()),
        "pairs_left_out": excluded_count,
        "replies": len(verdicts),
        "unread": unparsed_count,
        "unpaired": unpaired_count,
    }
    required_verdicts, notes = "a verdict" if is_one_order else "a verdict in both orders", []
    if unparsed_count:
        notes.append(f"Of {len(verdicts):,} verdicts, {unparsed_count:,} could not be read.")
    if unpaired_count:
        notes.append(f"{format_count(unpaired_count, 'answer')} had no response or no partner.")
    if not is_complete.any():
        reason = f"No pair has {required_verdicts}."
        return None, Finding(value=None, notes=[reason, *notes], details=details)

    pairs = replace(all_pairs, rows=all_pairs.rows[is_complete])
    paired, judge_count = pairs.pair_by_item(pairs.wins), verdicts.get("evaluator", pd.Series()).nunique()
    judge_clause = f"; the mean of {judge_count} judges" if judge_count > 1 else ""
    notes.insert(
        0,
        f"'{first_row['end_version']}' against '{first_row['start_version']}' on "
        f"{format_count(len(pairs.rows), 'pair')} from {format_count(len(paired.end), 'item')}"
        f"{'' if is_one_order else ', each judged in both orders'}{judge_clause}.",
    )
    if excluded_count:
        low, high = (_impute_win_rate(all_pairs, fill_value) for fill_value in (0, 1))
        details |= {"win_rate_at_least": low, "win_rate_at_most": high}
        notes.append(
            f"Left out for want of {required_verdicts}: {format_count(excluded_count, 'pair')}. "
            "Whatever the missing verdicts are, the win rate over all pairs lies "
            f"from {format_number(low)} to {format_number(high)}."
        )
    if paired.cluster_count is not None and paired.cluster_count < MIN_RELIABLE_CLUSTERS:
        notes.append(
            f"With only {format_count(paired.cluster_count, 'cluster')}, the interval is unreliable."
        )
    warnings = [_describe_one_order(pairs)] if is_one_order else []
    details["n_items"] = len(paired.end)
    caveats = {"order": warnings[0]} if warnings else {}
    return pairs, Finding(
        value=None, notes=[*warnings, *notes], warnings=warnings, caveats=caveats, details=details
    )


def _describe_one_order(pairs: JudgedPairs) -> str:
    one_order_count = int(pairs.rows[POSITIONS].isna().any(axis=1).sum())
    return (
        f"{one_order_count:,} of {format_count(len(pairs.rows), 'pair')} have a verdict in only one order, "
        "so position bias is unknown. Unless that order was random, the win rate includes it."
    )


def _impute_win_rate(pairs: JudgedPairs, fill_value: float) -> float:
    """Return the win rate over `pairs` with `fill_value` for each missing verdict."""
    if pairs.requires_both_orders:
        pairs = replace(pairs, rows=pairs.rows.fillna(dict.fromkeys(POSITIONS, fill_value)))
    wins = np.nan_to_num(pairs.wins, nan=fill_value)
    return to_win_rate(pairs.estimate_net_win_rate(wins))[0]


def _aggregate_by_pair(verdicts: pd.DataFrame) -> pd.DataFrame:
    validate_step_output(verdicts, "verdicts", "read_verdicts", ("end_first", "end_wins", "unpaired"))
    wins, is_end_first = verdicts["end_wins"].astype(float), verdicts["end_first"].astype(bool)
    rows = verdicts.assign(as_first=wins.where(is_end_first), as_second=wins.where(~is_end_first))
    groups = rows.groupby([key for key in PAIR_KEYS if key in rows], sort=False, dropna=False)
    pairs = groups[POSITIONS].mean().assign(order_count=groups["end_first"].nunique())
    if "cluster" in rows:
        pairs["cluster"] = groups["cluster"].first()
    if "longer_by" in rows:
        pairs["longer_by"] = groups["longer_by"].first().where(groups["longer_by"].nunique() == 1)
    return pairs.reset_index()
