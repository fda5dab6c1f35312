"""Terminal-Bench 1: a run's `results.json`, or those of its trials."""

from collections.abc import Sequence

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.eval_log import EvalLog, LogFormat, LogPartition, ReadOptions, read_sibling_json
from realgain.utils.formatting import format_list


def is_terminal_bench_result(source: Source) -> bool:
    """Return whether `source` is the result of a run or of a trial."""
    keys = source.fields.keys()
    return {"results", "n_resolved"} <= keys or {"trial_name", "is_resolved"} <= keys


def read_terminal_bench(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return the log of the result `files`, whose runs' metadata is in `siblings`. `options` is unused."""
    runs = [source for source in files if "results" in source.fields]
    run_metadata = [read_sibling_json(run, "run_metadata.json", siblings) for run in runs]
    agents = {f"{run.get('agent_name')} with {run.get('model_name')}" for run in run_metadata if run}
    if len(agents) > 1:
        raise Refusal(
            f"{runs[0].path.parent.parent} holds runs of several agents: {format_list(sorted(agents))}"
        )

    # A run's file repeats the files of its trials.
    run_directories = {run.path.parent for run in runs}
    standalone_trials = [source for source in files if run_directories.isdisjoint(source.path.parents)]
    log = EvalLog()
    for number, source in enumerate([*runs, *standalone_trials]):
        trials = source.fields.get("results", [source.fields])
        answers = (
            (
                trial["trial_name"],
                {
                    "item": trial["task_id"],
                    "sample": f"{number} {trial['trial_name']}",
                    "timed_out": "timeout" in (trial.get("failure_mode") or ""),
                },
                {"resolved": bool(trial["is_resolved"])},
            )
            for trial in trials
        )
        log.partitions.append(LogPartition.from_answers(source.name, "trial", answers))
        if no_outcome_count := sum(trial["is_resolved"] is None for trial in trials):
            log.add_note(
                f"In {source.name}, trials with no outcome count as failed, as in the harness: "
                f"{no_outcome_count}."
            )
    return log


FORMAT = LogFormat("Terminal-Bench", ("results.json",), is_terminal_bench_result, read_terminal_bench)
