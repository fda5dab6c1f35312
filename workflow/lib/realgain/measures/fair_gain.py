"""Split a reported gain into answer extraction, truncation, prompt format and what remains."""

from dataclasses import replace
from itertools import pairwise

import pandas as pd

from realgain.comparison.findings import CHANGE_AXIS
from realgain.errors import Refusal
from realgain.finding import ALPHA, CONFIDENCE_LEVEL, Finding, Interval, Plot, Point
from realgain.measures.gain import compute_gain, compute_gain_difference
from realgain.measures.pass_at_k_curve import compute_pass_at_k_curve
from realgain.scores.protocols import Protocol
from realgain.scores.versions import validate_labels_exist
from realgain.utils.formatting import format_count, format_list, format_with_interval

# Each part is the gain under one protocol minus the gain under the next.
WATERFALL_PROTOCOLS = (Protocol.REPORTED, Protocol.REGRADED, Protocol.EXTENDED, Protocol.FAIR)
PART_LABELS = {
    "extraction": "answer extraction",
    "truncation": "truncation",
    "format": "prompt format",
    "control": "the control's gain",
}
# By part, the column that counts the values tried for its setting, and the name of that setting.
VARIED_SETTINGS = {
    "truncation": ("tried_limit_count", "token limit"),
    "format": ("tried_format_count", "prompt format"),
}


def compute_reported_gain(
    scores: pd.DataFrame, start: str = "start", end: str = "end", confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the change from `start` to `end` under the reported protocol in `scores`, a fair baseline's."""
    _validate_table(scores, start, end)
    rows = _select_rows(scores, {start: Protocol.REPORTED, end: Protocol.REPORTED})
    gain = compute_gain(rows, start, end, confidence_level=confidence_level)
    return replace(
        gain,
        notes=[*gain.notes, f"Settings: {_describe_settings(rows)}."],
        details=gain.details | {"subject": "The reported setting"},
        axis=None,
        plot=None,
    )


def compute_fair_gain(
    scores: pd.DataFrame,
    start: str = "start",
    end: str = "end",
    control: str | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the gain from `start` to `end` that remains in `scores`, a fair baseline's, with its waterfall.

    Each model has its selected setting. If `control` scores above `start`, its gain is one more part.
    `details` has each part with its interval, as `extraction`, `extraction_low`, `extraction_high` and so on.
    """
    baselines = [start] if control is None else [start, control]
    _validate_table(scores, *baselines, end)

    def compare(baseline: str, baseline_protocol: Protocol, end_protocol: Protocol) -> Finding:
        rows = _select_rows(scores, {baseline: baseline_protocol, end: end_protocol})
        return compute_gain(rows, baseline, end, confidence_level=confidence_level)

    gains = {baseline: compare(baseline, Protocol.FAIR, Protocol.FAIR) for baseline in baselines}
    baseline = min(gains, key=lambda name: gains[name].value or 0)
    remainder = gains[baseline]
    reported = compare(start, Protocol.REPORTED, Protocol.REPORTED)
    parts = _estimate_parts(scores, start, end, None if baseline == start else baseline, confidence_level)
    fair_rows = _select_rows(scores, dict.fromkeys([*baselines, end], Protocol.FAIR))

    # A small split can miss a model's best setting, and a large evaluation would then certify that as a gain.
    strict_gains = {name: compare(name, Protocol.HINDSIGHT, Protocol.FAIR) for name in baselines}
    strongest = min(strict_gains, key=lambda name: _get_interval(strict_gains[name])[0])
    lenient_gain = compare(baseline, Protocol.FAIR, Protocol.HINDSIGHT)
    low = min(_get_interval(remainder)[0], _get_interval(strict_gains[strongest])[0])
    high = max(_get_interval(remainder)[1], _get_interval(lenient_gain)[1])

    descriptions = (f"{_format_finding(part)} is due to {PART_LABELS[name]}" for name, part in parts.items())
    caveats = {"parts": f"Of the reported gain, {format_list(descriptions)}."}
    for name in _list_untested_parts(scores):
        caveats["parts"] += f" Only one {VARIED_SETTINGS[name][1]} was tried."
    caveats |= remainder.caveats | {"seed": strict_gains[strongest].caveats.get("seed", "")}
    if low <= 0 < _get_interval(remainder)[0]:
        rows = _select_rows(scores, {strongest: Protocol.HINDSIGHT})
        caveats["selection"] = (
            f"Against a setting that the selection split did not rule out ({_describe_settings(rows)}), "
            f"the gain is {_format_finding(strict_gains[strongest])}."
        )
    caveats |= compute_pass_at_k_curve(fair_rows, start, end, confidence_level).caveats

    bars = {
        "Reported gain": reported,
        **{f"Due to {PART_LABELS[name]}": part for name, part in parts.items()},
        "What remains": remainder,
    }
    points = [Point(label, finding.value or 0.0, finding.ci) for label, finding in bars.items()]
    details = remainder.details | {"reported": reported.value}
    details["subject"] = "The fair comparison" + ("" if baseline == start else " with the control")
    for name, part in parts.items():
        assert part.ci
        details |= {name: part.value, f"{name}_low": part.ci[0], f"{name}_high": part.ci[1]}
    waterfall_note = "; ".join(f"{label.lower()} {_format_finding(bar)}" for label, bar in bars.items())
    return replace(
        remainder,
        adjusted_ci=(low, high) if remainder.ci and (low, high) != remainder.ci else None,
        notes=[*remainder.notes, _describe_selection(fair_rows), f"Waterfall: {waterfall_note}."],
        caveats={topic: text for topic, text in caveats.items() if text},
        details=details,
        axis=None,
        plot=Plot("from the reported gain", CHANGE_AXIS, points, waterfall=True),
    )


def _validate_table(scores: pd.DataFrame, *versions: str) -> None:
    if not {"evaluator", "benchmark", "format", "max_tokens", "selection_item_count"} <= set(scores):
        raise Refusal("`scores` must name one or more of the entry's `fair_baselines`")
    if len(set(versions)) < len(versions):
        raise Refusal(f"`start`, `end` and `control` must differ, got {format_list(versions)}")
    validate_labels_exist(list(scores["version"].unique()), "version", *versions)


def _select_rows(scores: pd.DataFrame, protocols: dict[str, Protocol]) -> pd.DataFrame:
    """Return the rows of each version in `protocols` under its protocol, which is its only `evaluator`."""
    is_selected = scores["version"].map(protocols) == scores["evaluator"]
    return scores[is_selected].reset_index(drop=True)


def _estimate_parts(
    scores: pd.DataFrame, start: str, end: str, control: str | None, confidence_level: float
) -> dict[str, Finding]:
    tables = [_select_rows(scores, {start: protocol, end: protocol}) for protocol in WATERFALL_PROTOCOLS]
    parts = {
        name: compute_gain_difference(before, after, start, end, confidence_level)
        for name, (before, after) in zip(PART_LABELS, pairwise(tables), strict=False)
        if name not in _list_untested_parts(scores)
    }
    if control:
        rows = _select_rows(scores, {start: Protocol.FAIR, control: Protocol.FAIR})
        parts["control"] = compute_gain(rows, start, control, confidence_level=confidence_level)
    return parts


def _list_untested_parts(scores: pd.DataFrame) -> list[str]:
    """Return the parts whose setting had one value. They are 0 by construction, which is no finding."""
    return [name for name, (column, _) in VARIED_SETTINGS.items() if scores[column].max() == 1]


def _get_interval(gain: Finding) -> Interval:
    """Return the interval on which `gain` is judged. It includes 0 unless the exact test rejects too."""
    low, high = gain.adjusted_ci or gain.ci or (-1, 1)
    return (low, high) if gain.p_value is not None and gain.p_value < ALPHA else (min(low, 0), max(high, 0))


def _format_finding(finding: Finding) -> str:
    return format_with_interval(finding.value or 0.0, finding.ci, signed=True)


def _describe_settings(rows: pd.DataFrame) -> str:
    groups = rows.groupby(["benchmark", "version", "format", "max_tokens"], sort=False)["truncated"].mean()
    has_several = rows["benchmark"].nunique() > 1
    return "; ".join(
        f"'{group.version}'{f' on {group.benchmark}' if has_several else ''}: {group.format}, "
        f"{group.max_tokens:,} tokens, {group.truncated:.0%} truncated"
        for group in groups.reset_index().itertuples()
    )


def _describe_selection(rows: pd.DataFrame) -> str:
    item_count = int(rows.groupby("benchmark")["selection_item_count"].first().sum())
    source = f", selected on {format_count(item_count, 'other item')}" if item_count else ""
    return f"Settings{source}: {_describe_settings(rows)}."
