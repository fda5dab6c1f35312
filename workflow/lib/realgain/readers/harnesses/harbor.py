"""Harbor: the `result.json` of each trial of a job, or else the job's own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.eval_log import EvalLog, LogFormat, LogPartition, ReadOptions
from realgain.utils.formatting import format_list

# A trial's name holds this many characters of its task's name, and a job's summary has only that prefix.
TASK_PREFIX_LENGTH = 32
# These are the agent's own doing. Other exceptions may come from the infrastructure.
AGENT_EXCEPTIONS = {"AgentTimeoutError", "NonZeroAgentExitCodeError"}


@dataclass(frozen=True)
class Trial:
    """One attempt at a task. `rewards` is empty if the verifier did not run."""

    name: str
    task: str
    dataset: str
    agent: str
    rewards: dict[str, float]
    exceptions: list[str]
    checksum: str | None = None
    # None if the result is from a version of Harbor that does not record it.
    is_reward_valid: bool | None = True


def is_harbor_result(source: Source) -> bool:
    """Return whether `source` is the result of a trial or of a job."""
    fields = source.fields.keys()
    return {"task_name", "verifier_result"} <= fields or {"n_total_trials", "stats"} <= fields


def read_harbor(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return the log of the trial and job results in `files`. `siblings` and `options` are unused."""
    jobs = [source for source in files if "stats" in source.fields]
    trials = [_parse_trial(source.fields) for source in files if "stats" not in source.fields]
    trials = trials or [trial for job in jobs for trial in _iter_job_trials(job.fields)]
    job_name = jobs[0].name if jobs else str(files[0].path.parent.parent)
    if len(agents := {trial.agent for trial in trials}) > 1:
        raise Refusal(f"{job_name} holds trials of several agents: {format_list(sorted(agents))}")

    tasks = {trial.task for trial in trials}
    prefixes = {task: task.rpartition("/")[2][:TASK_PREFIX_LENGTH].rstrip("_-") for task in tasks}
    item_by_task = prefixes if len(set(prefixes.values())) == len(tasks) else {task: task for task in tasks}
    has_several_datasets = len({trial.dataset for trial in trials}) > 1
    zero_rewards = {name: 0.0 for trial in trials for name in trial.rewards} or {"reward": 0.0}
    answers = (
        (
            trial.name,
            {
                "task": trial.dataset if has_several_datasets else "",
                "item": item_by_task[trial.task],
                "sample": trial.name,
                "content": trial.checksum,
                "timed_out": any("Timeout" in name for name in trial.exceptions),
            },
            zero_rewards if trial.is_reward_valid is False else zero_rewards | trial.rewards,
        )
        for trial in trials
    )
    log = EvalLog([LogPartition.from_answers(job_name, "trial", answers)])
    _describe_invalid_rewards(log, job_name, trials)
    if len(trials) < (planned_count := sum(job.fields["n_total_trials"] for job in jobs)):
        log.add_warning(f"{job_name} plans {planned_count:,} trials, but only {len(trials):,} have a result.")
    return log


def _describe_invalid_rewards(log: EvalLog, job_name: str, trials: Sequence[Trial]) -> None:
    if invalid_trials := [trial for trial in trials if not trial.rewards or trial.is_reward_valid is False]:
        exceptions = sorted({name for trial in invalid_trials for name in trial.exceptions})
        log.add_note(
            f"In {job_name}, unverified trials and those with an invalid reward count as 0, as in the "
            f"harness: {len(invalid_trials)} (exceptions: {format_list(exceptions, 5)})."
        )
    doubtful_trials = [
        trial
        for trial in trials
        if trial.is_reward_valid is None
        and any(trial.rewards.values())
        and {*trial.exceptions} - AGENT_EXCEPTIONS
    ]
    if doubtful_trials:
        exceptions = sorted({name for trial in doubtful_trials for name in trial.exceptions})
        log.add_warning(
            f"In {job_name}, trials that ended in {format_list(exceptions, 5)} keep their reward, as in the "
            f"Harbor that wrote them: {len(doubtful_trials)}. Later versions count an API error as 0."
        )


def _parse_trial(result: dict[str, Any]) -> Trial:
    """Its `config` can hold API keys and local paths, so it is never read."""
    agent = result.get("agent_info") or {}
    errors = [step.get("exception_info") for step in (result, *(result.get("step_results") or ()))]
    return Trial(
        name=result["trial_name"],
        task=result["task_name"],
        dataset=result.get("source") or "",
        agent=" with ".join(filter(None, (agent.get("name"), (agent.get("model_info") or {}).get("name")))),
        rewards=(result["verifier_result"] or {}).get("rewards") or {},
        exceptions=[error.get("exception_type", "") for error in errors if error],
        checksum=result.get("task_checksum"),
        is_reward_valid=result.get("reward_valid"),
    )


def _iter_job_trials(job: dict[str, Any]) -> Iterator[Trial]:
    """A trial without a valid reward is missing from the rewards, and appears only among the exceptions."""
    for key, stats in job["stats"]["evals"].items():
        agent, _, dataset = key.rpartition("__")
        exceptions = defaultdict(list)
        for error_type, names in stats.get("exception_stats", {}).items():
            for name in names:
                exceptions[name].append(error_type)
        rewards: dict[str, dict[str, float]] = defaultdict(dict, {name: {} for name in exceptions})
        for reward, names_by_value in stats.get("reward_stats", {}).items():
            for value, names in names_by_value.items():
                for name in names:
                    rewards[name][reward] = float(value)
        for name, trial_rewards in rewards.items():
            yield Trial(name, name.rpartition("__")[0], dataset, agent, trial_rewards, exceptions[name])


FORMAT = LogFormat("Harbor", ("result.json",), is_harbor_result, read_harbor)
