"""`realgain.compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from realgain.comparison.compare import compare_versions
from realgain.comparison.pass_at_k import apply_pass_at_k
from realgain.comparison.result import Comparison
from realgain.errors import Refusal
from realgain.readers import alignment
from realgain.readers.detection import to_eval_log
from realgain.readers.eval_log import ReadOptions
from realgain.scores.table import ScoreTable, Weights, build_score_table, is_lower_better, set_weights
from realgain.scores.versions import resolve_version_pair, select_in_loop_rows
from realgain.viewer.packing import pack_tables

Scores = pd.DataFrame | pd.Series | str | Path


def compare(
    first: Scores,
    second: Scores | None = None,
    /,
    *,
    start: str | None = None,
    end: str | None = None,
    metric: str | None = None,
    columns: Mapping[str, str] | None = None,
    evaluator: str | None = None,
    lower_is_better: bool = False,
    claimed: float | None = None,
    min_effect: float | None = None,
    weights: Weights | None = None,
    pass_at: int | None = None,
    items: Sequence[str | Path | int] | str | Path | int = (),
    pair_by_id: bool = False,
    regrade: str | None = None,
    viewer: bool = False,
) -> Comparison:
    """Return the paired comparison of the start `first` with the end `second`, or of two versions in `first`.

    Each is a DataFrame with `item` and `score` columns, or the path of a file or directory. Where logs hold
    several metrics, the result is for the first, and `other_metrics` has the rest. With `viewer`, the result
    keeps the responses for its HTML page. docs/compare.md describes the other keywords.
    """
    if regrade and (pass_at or lower_is_better):
        raise Refusal(
            "--regrade compares pass rates, so it works with neither --pass-at nor --lower-is-better"
        )
    options = ReadOptions(columns or {}, metric, keep_text=bool(regrade) or viewer)
    if second is None:
        logs, labels = [to_eval_log(first, "scores", options)], [dict[str, str]()]
        logs[0].add_baseline_version()
    elif (start, end) != (None, None):
        raise Refusal(
            "--start and --end choose versions of one table; with two inputs, the first is the start"
        )
    else:
        logs = [to_eval_log(first, "start", options), to_eval_log(second, "end", options)]
        labels = [{"version": "start"}, {"version": "end"}]
        alignment.validate_single_version(logs)
    alignment.add_unlisted_failures(logs, [items] if isinstance(items, str | Path | int) else items)
    if second is not None:
        alignment.match_task_names(logs[0], logs[1], by_id=pair_by_id)

    results, response_tables = [], []
    for metrics in alignment.select_shared_metrics(logs, metric):
        frames = [
            frame
            for log, name, label in zip(logs, metrics, labels, strict=True)
            for frame in log.to_frames(name, **label, **log.get_metadata(name, pair_by_id=pair_by_id))
        ]
        all_rows = build_score_table(*frames)
        table, evaluator_notes = select_in_loop_rows(all_rows, evaluator)
        table = set_weights(table, weights)
        if second is not None:
            # Two files whose ids differ are more likely two id schemes than two random draws.
            table.attrs["is_fixed_benchmark"] = True
        compare_table = partial(
            _compare_table,
            resolve_version_pair(table, start, end),
            pass_at,
            lower_is_better=lower_is_better or is_lower_better(table),
            claimed=claimed,
            min_effect=min_effect,
        )
        result, regrading = compare_table(table), None
        if any(log.baseline for log in logs):
            # The scores are win rates, and counting the signs of their changes would give another one.
            result = replace(result, gained=None, lost=None, win_rate=None, win_rate_ci=None)
        if regrade:
            from realgain.diagnostics.regrading import Regrading

            regrading = Regrading(table, frames, regrade)
            effect, result = regrading.compare_with_original(result), compare_table(regrading.table)
            result = replace(result, regrade=effect, caveats={} if effect.misfit else result.caveats)
        results.append(
            replace(
                result,
                metric=" against ".join(dict.fromkeys(metrics)) + (f" pass@{pass_at}" if pass_at else ""),
                formats=list(dict.fromkeys(log.format for log in logs)),
                input_warnings=[*result.input_warnings, *(text for log in logs for text in log.warnings)],
                input_notes=[*evaluator_notes, *dict.fromkeys(text for log in logs for text in log.notes)],
            )
        )
        if viewer:
            from realgain.viewer.comparisons import build_comparison_table

            response_tables += [
                build_comparison_table(results[-1], frames, all_rows, table, pass_at, regrading)
            ]
    return replace(results[0], other_metrics=results[1:], viewer=pack_tables(response_tables))


def _compare_table(
    versions: tuple[str, str], pass_at: int | None, table: ScoreTable, **options: Any
) -> Comparison:
    return compare_versions(
        table if pass_at is None else apply_pass_at_k(table, pass_at), *versions, **options
    )
