"""Merge the copies and continuations of one run's curves, and refuse to merge different runs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf, isclose
from statistics import median

from realgain.errors import Refusal
from realgain.readers.trainers.curve_log import CurveLog
from realgain.readers.trainers.curve_names import normalise_series_name
from realgain.utils.formatting import format_list

# verl's console log has three decimals, and TensorBoard has single precision.
TOLERANCE = {"abs_tol": 5.1e-4, "rel_tol": 1e-5}


def merge_logs(logs: Sequence[CurveLog]) -> CurveLog:
    """Return the one run that `logs` describe, or raise a Refusal that names the different runs."""
    if len(logs) == 1:
        return logs[0]
    resumed_logs = sorted(filter(_is_resumed, logs), key=lambda log: (_list_steps(log)[0], log.name))
    initial_logs = [log for log in logs if not _is_resumed(log)] or [resumed_logs.pop(0)]
    initial_logs.sort(key=lambda log: -max(_list_steps(log), default=0))
    # Copies may differ from the step on at which the run was resumed.
    resume_step = _list_steps(resumed_logs[0])[0] if resumed_logs else inf
    runs: list[CurveLog] = []
    for log in initial_logs:
        if not any(_is_same_run(run, log, resume_step) for run in runs):
            runs.append(log)
    if len(runs) > 1 or len({log.run_name for log in logs} - {None}) > 1:
        raise _make_multiple_runs_refusal(runs if len(runs) > 1 else logs)

    merged, *copies = initial_logs
    for log in copies:
        merged = _add_new_series(merged, log)
    for log in resumed_logs:
        if _list_steps(log)[-1] > max(_list_steps(merged), default=0) or not _is_same_run(merged, log, inf):
            merged = _append_log(merged, log)
    note = f"These files were read as one run: {format_list((log.name for log in logs), 5)}."
    return replace(
        merged,
        format_name=" and ".join(dict.fromkeys(log.format_name for log in logs)),
        notes=list(dict.fromkeys([note, *(note for log in logs for note in log.notes)])),
        warnings=list(dict.fromkeys(warning for log in (merged, *logs) for warning in log.warnings)),
        has_training_steps=all(log.has_training_steps for log in logs),
    )


def _make_multiple_runs_refusal(runs: Sequence[CurveLog]) -> Refusal:
    names, advice = format_list(sorted(run.run_name or run.name for run in runs)), "give the path of one"
    if all(run.run_name for run in runs):
        advice = f"pick one as in --metric '{runs[0].run_name} - {runs[0].series_names[0]}'"
    return Refusal(f"the curves are of {len(runs)} different runs: {names}; {advice}")


def _list_steps(log: CurveLog) -> list[int]:
    """Return the steps of the training series of `log`, or else all of its steps."""
    names = log.training_names[:1]
    return sorted({step for step, values in log.rows if all(name in values for name in names)})


def _is_resumed(log: CurveLog) -> bool:
    """Return whether `log` starts later than its first logging interval."""
    steps = _list_steps(log)
    return len(steps) > 1 and steps[0] > median(b - a for a, b in pairwise(steps))


def _is_same_run(first: CurveLog, second: CurveLog, end: float) -> bool:
    """Return whether the main series that both logs have agree at their shared steps before `end`."""
    first_names = {normalise_series_name(name): name for name in first.series_names}
    main_names = [name for log in (first, second) for name in log.training_names + log.validation_names]
    keys = first_names.keys() & map(normalise_series_name, main_names or second.series_names)
    agreements, has_shared_series = [], False
    for name in second.series_names:
        if (key := normalise_series_name(name)) in keys:
            has_shared_series = True
            series, other = first.get_series(first_names[key]), second.get_series(name)
            value_by_step = dict(zip(series.steps, series.values, strict=True))
            agreements += [
                isclose(value, value_by_step[step], **TOLERANCE)
                for step, value in zip(other.steps, other.values, strict=True)
                if step < end and step in value_by_step
            ]
    if agreements:
        return all(agreements)
    # Otherwise one log must only complement the other, as a validation chart does a training chart.
    has_two_trainers = bool(first.training_names and second.training_names)
    return not (has_shared_series or has_two_trainers) and first.run_name == second.run_name


def _add_new_series(log: CurveLog, copy: CurveLog) -> CurveLog:
    known_names = set(map(normalise_series_name, log.series_names))
    new_names = [name for name in copy.series_names if normalise_series_name(name) not in known_names]
    rows = [
        (step, {name: values[name] for name in new_names if name in values}) for step, values in copy.rows
    ]
    return replace(log, rows=log.rows + rows) if new_names else log


def _append_log(log: CurveLog, continuation: CurveLog) -> CurveLog:
    known_names = {normalise_series_name(name): name for name in log.series_names}
    names = {name: known_names.get(normalise_series_name(name), name) for name in continuation.series_names}
    rows = [(step, {names[name]: values[name] for name in values}) for step, values in continuation.rows]
    start = _list_steps(continuation)[0]
    warning = f"{continuation.name} starts at step {start:,}, and was read as the continuation of {log.name}."
    earlier_rows = [row for row in log.rows if row[0] < start]
    return replace(log, rows=earlier_rows + rows, warnings=[*log.warnings, warning])
