"""Select the run, the series and the steps that the audit of curves is about."""

import re
from collections.abc import Sequence
from statistics import fmean

from realgain.api.sections.section import AuditOptions
from realgain.errors import Refusal
from realgain.measures.curves import Curve
from realgain.readers.trainers import curve_names
from realgain.readers.trainers.checkpoints import CHECKPOINT_NAME_PATTERN
from realgain.readers.trainers.curve_log import MAX_STEP, CurveLog, Series
from realgain.readers.trainers.curve_merging import merge_logs
from realgain.readers.trainers.curve_wandb import RUN_SEPARATOR
from realgain.utils.formatting import format_list, suggest_name


def select_run(logs: Sequence[CurveLog], metric: str | None) -> tuple[CurveLog, str | None]:
    """Return the one run in `logs`, and the name in it of the series `metric`, if that is given.

    `metric` may start with the name of a run in a W&B export.
    """
    run_name, _, name = (metric or "").rpartition(RUN_SEPARATOR)
    if named_logs := [log for log in logs if run_name and log.run_name == run_name]:
        logs, metric = named_logs, name
    # A launch that failed at once, or an evaluation after training, leaves a log of one step at most.
    logs = [log for log in logs if len({step for step, _ in log.rows}) > 1] or logs[:1]
    relevant_logs = [
        log for log in logs if log.training_names or log.validation_names or _find_name(log, metric)
    ]
    log = merge_logs(relevant_logs or logs)
    if not log.series_names:
        raise Refusal(f"{log.name}: no step has been logged")
    if metric is None:
        if log.training_names or log.validation_names:
            return log, None
        if len(log.series_names) == 1:
            return log, log.series_names[0]
        raise Refusal(
            f"{log.name}: found no reward, loss or validation series; pick one with --metric "
            f"from: {format_list(log.series_names, 20)}"
        )
    if not (series_name := _find_name(log, metric)):
        raise Refusal(f"{log.name}: there is no series '{metric}'; {suggest_name(metric, log.series_names)}")
    return log, series_name


def parse_step_range(options: AuditOptions) -> tuple[int, int]:
    """Return the first and the last step that `options.start` and `options.end` allow."""
    start = 0 if options.start is None else _parse_step(options.start, "--start")
    end = MAX_STEP if options.end is None else _parse_step(options.end, "--end")
    if start >= end:
        raise Refusal(f"--end must be a later step than --start, got {start} and {end}")
    return start, end


def build_curve(series: Series, is_validation: bool, lower_is_better: bool) -> Curve:
    """Return the curve of `series`, given `is_validation`. A loss needs no `lower_is_better`."""
    is_loss = curve_names.is_loss_name(series.name)
    if is_validation:
        label = "validation loss" if is_loss else "validation score"
    elif curve_names.match_series_names([series.name], curve_names.TRAINING_PATTERNS):
        label = "training loss" if is_loss else "training reward"
    else:
        label = f"training series {series.name}"
    return Curve(series, label, is_validation, lower_is_better or is_loss)


def average_series(parts: Sequence[Series]) -> Series:
    """Return the unweighted mean of `parts` at the steps that all of them have. The others are missing."""
    if len(parts) == 1:
        return parts[0]
    lookups = [dict(zip(part.steps, part.values, strict=True)) for part in parts]
    steps = [step for step in parts[0].steps if all(step in lookup for lookup in lookups)]
    if len(steps) < 2 <= max(map(len, lookups)):
        names = format_list(part.name for part in parts)
        raise Refusal(f"the validation series share too few steps; pick one with --metric from: {names}")
    missing_steps = {step for part in parts for step in part.steps + part.missing_steps} - set(steps)
    return Series(
        f"The mean of {len(parts)} series like {parts[0].name}",
        steps,
        [fmean(lookup[step] for lookup in lookups) for step in steps],
        sorted(missing_steps),
    )


def _find_name(log: CurveLog, metric: str | None) -> str | None:
    if metric is None:
        return None
    # A reward function's column in TRL's completions has its bare name.
    patterns = [
        re.escape(curve_names.normalise_series_name(name)) for name in (metric, f"rewards/{metric}/mean")
    ]
    return next(iter(curve_names.match_series_names(log.series_names, patterns)), None)


def _parse_step(value: object, flag: str) -> int:
    text = str(value).strip()
    if not (match := re.fullmatch("([0-9]{1,15})", text) or CHECKPOINT_NAME_PATTERN.fullmatch(text)):
        raise Refusal(f"for curves, {flag} must be a step or a checkpoint's name, got '{text}'")
    return int(match[1])
