"""SWE-bench: run reports, per-instance reports, leaderboard submissions and the leaderboard's own data."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.eval_log import EvalLog, LogFormat, LogPartition, ReadOptions
from realgain.utils.formatting import suggest_name

# Not `submitted_ids`, which also lists predictions for instances outside the run.
OUTCOME_KEYS = (
    "completed_ids",
    "incomplete_ids",
    "empty_patch_ids",
    "error_ids",
    "resolved_ids",
    "unresolved_ids",
)


def _build_partition(source: Source, resolved: Mapping[str, object]) -> LogPartition:
    answers = ((item, {"item": item}, {"resolved": bool(passed)}) for item, passed in resolved.items())
    return LogPartition.from_answers(source.name, "instance", answers)


def _read_run_reports(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """`unresolved_ids` omits errors and empty patches, which are failures too."""
    log = EvalLog()
    for source in files:
        report, resolved = source.fields, set(source.fields["resolved_ids"])
        items = sorted({item for key in OUTCOME_KEYS for item in report.get(key, ())})
        log.partitions.append(_build_partition(source, {item: item in resolved for item in items}))
        for key, description in (
            ("incomplete_ids", "had no prediction"),
            ("error_ids", "ended in a harness error"),
        ):
            if report.get(key):
                log.add_note(
                    f"In {source.name}, {len(report[key]):,} instances {description}; they count as failed."
                )
    return log


def _read_instance_reports(
    files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions
) -> EvalLog:
    answers = [
        (source.name, {"item": item}, {"resolved": bool(report["resolved"])})
        for source in files
        for item, report in source.fields.items()
    ]
    return EvalLog([LogPartition.from_answers("the per-instance reports", "file", answers)], complete=False)


def _read_submissions(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    log = EvalLog(complete=False)
    for source in files:
        failed = dict.fromkeys(
            [*source.fields.get("no_generation", ()), *source.fields.get("no_logs", ())], False
        )
        log.partitions.append(
            _build_partition(source, failed | dict.fromkeys(source.fields["resolved"], True))
        )
    return log


def _read_leaderboard(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    source = files[0]
    results = [
        (board["name"], result)
        for board in source.fields["leaderboards"]
        for result in board["results"]
        if result.get("per_instance_details")
    ]
    matches = [
        (board, result)
        for board, result in results
        if options.selector in (result["name"], result["folder"], f"{board}/{result['folder']}")
    ]
    if not matches or any(
        result["per_instance_details"] != matches[0][1]["per_instance_details"] for _, result in matches
    ):
        names = [f"{board}/{result['folder']}" for board, result in matches or results]
        raise Refusal(
            f"{source.name} holds many submissions. Name one that has per-instance results, as "
            f"{source.name}#NAME; {suggest_name(options.selector or '', names)}"
        )
    result = matches[0][1]
    log = EvalLog(
        [
            _build_partition(
                source, {item: detail["resolved"] for item, detail in result["per_instance_details"].items()}
            )
        ]
    )
    resolved_percent = 100 * log.partitions[0].scores["resolved"].mean()
    if abs(resolved_percent - float(result["resolved"])) > 0.051:
        log.add_warning(
            f"{result['name']} is published at {result['resolved']}%, "
            f"but its instances give {resolved_percent:.2f}%."
        )
    return log


def _make_key_predicate(*keys: str) -> Callable[[Source], bool]:
    return lambda source: set(keys) <= source.fields.keys()


def _is_instance_report(source: Source) -> bool:
    report: Any = next(iter(source.fields.values()), None)
    return isinstance(report, dict) and {"patch_exists", "resolved"} <= report.keys()


def _is_submission(source: Source) -> bool:
    return isinstance(source.fields.get("resolved"), list)


RUN_REPORT = LogFormat(
    "SWE-bench run report",
    ("*.json",),
    _make_key_predicate("resolved_ids", "submitted_ids"),
    _read_run_reports,
)
SUBMISSION = LogFormat("SWE-bench submission", ("*results.json",), _is_submission, _read_submissions)
INSTANCE_REPORTS = LogFormat(
    "SWE-bench instance reports", ("report.json",), _is_instance_report, _read_instance_reports
)
LEADERBOARD = LogFormat(
    "SWE-bench leaderboard", ("leaderboards.json",), _make_key_predicate("leaderboards"), _read_leaderboard
)
