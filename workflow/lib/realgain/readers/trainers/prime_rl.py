"""prime-rl's traces: `rollouts/step_<N>/{train,eval}/all/traces.jsonl`, or the chunks in `traces/stream/`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

import pandas as pd

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.trainers import step_files
from realgain.readers.trainers.interleaved_steps import read_interleaved_steps
from realgain.readers.trainers.rollout_batches import (
    REFERENCE_NAMES,
    Rollout,
    convert_records,
    flatten_prompt,
    flatten_response,
    parse_step,
)
from realgain.readers.trainers.rollout_log import (
    COMPONENT_PREFIX,
    TRAINING,
    VALIDATION,
    RolloutLog,
    StepFile,
    resolve_fields,
    validate_one_run,
)
from realgain.utils.formatting import format_count

SPLIT_BY_KIND = {"train": TRAINING, "eval": VALIDATION}
TRUNCATING_STOP_CONDITIONS = (
    "max_turns",
    "max_input_tokens",
    "max_output_tokens",
    "max_total_tokens",
    "max_turn_tokens",
    "context_length",
    "compaction_failed",
)
Record = dict[str, Any]


def read_rollouts(sources: Sequence[Source], overrides: Mapping[str, str]) -> RolloutLog:
    """Return the log of the per-step trace files `sources`. `overrides` has the user's field name by role."""
    validate_one_run(source.path.parents[3] for source in sources)
    log = RolloutLog("prime-rl")
    effective = [source for source in sources if source.path.parent.name == "effective"]
    if not (complete := [source for source in sources if source.path.parent.name == "all"]):
        log.warnings.append(
            "Only prime-rl's `effective` traces are there, which omit failed and filtered rollouts."
        )
    # `effective` is written when a step ends.
    finished_directories = {source.path.parents[1] for source in effective}
    marked_kinds = {directory.name for directory in finished_directories} & {"train"}
    files = []
    for source in complete or effective:
        directory = source.path.parents[1]
        is_finished = directory in finished_directories if directory.name in marked_kinds else None
        step = int(directory.parent.name.removeprefix("step_"))
        files.append(StepFile(source, SPLIT_BY_KIND[directory.name], step, is_finished))
    field_by_role = _resolve_fields([file.source for file in files], overrides)

    def read_file(file: StepFile) -> Iterator[tuple[int, Rollout]]:
        return _read_episodes(file.source, file.source.read_records(), field_by_role, (file.split, file.step))

    log.batches = _count_failures(log, step_files.read_step_files(log, files, read_file))
    return log


def read_stream(sources: Sequence[Source], overrides: Mapping[str, str]) -> RolloutLog:
    """Return the log of the chunks `sources` of a trace stream. `overrides` is as in `read_rollouts`."""
    validate_one_run(source.path.parent for source in sources)
    log = RolloutLog("prime-rl")
    # While a chunk is being compressed, both copies exist.
    source_by_number = {int(source.path.name.partition(".")[0]): source for source in sources}
    chunks = [source_by_number[number] for number in sorted(source_by_number)]
    field_by_role = _resolve_fields(chunks, overrides)

    def read_chunk(source: Source) -> tuple[str, Iterator[tuple[int, Rollout]]]:
        records = step_files.read_json_lines(source, log if source is chunks[-1] else None)
        return "line", _read_episodes(source, records, field_by_role, None)

    log.batches = _count_failures(log, read_interleaved_steps(log, chunks, read_chunk, are_shards=True))
    return log


def _resolve_fields(sources: Sequence[Source], overrides: Mapping[str, str]) -> dict[str, str]:
    """Read traces until they have every field of `overrides`, since environments differ in their fields."""
    fields: dict[str, Any] = {}
    missing_names = {name.removeprefix(COMPONENT_PREFIX) for name in overrides.values() if name}
    for source in sources:
        if missing_names <= fields.keys():
            break
        records = step_files.read_json_lines(source, RolloutLog(""))
        for _, traces in convert_records(
            source.name, "line", records, lambda r: list(map(_collect_fields, _list_traces(r)))
        ):
            for trace_fields in traces:
                fields |= trace_fields
    return resolve_fields(sources[0].path.parent, overrides, fields)


def _count_failures(log: RolloutLog, batches: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    failure_counts: Counter[str] = Counter()
    for batch in batches:
        failure_counts.update(batch["split"][batch["score"].isna()])
        yield batch
    for split, count in failure_counts.items():
        log.notes.append(
            f"Unscored, after a failure or without a reward: {format_count(count, f'{split} rollout')}."
        )


def _read_episodes(
    source: Source,
    records: Iterable[tuple[int, Record]],
    field_by_role: Mapping[str, str],
    split_and_step: tuple[str, int] | None,
) -> Iterator[tuple[int, Rollout]]:
    def convert_episode(episode: Record) -> list[Rollout]:
        split, step = split_and_step or _get_split_and_step(episode)
        environment = episode.get("env") or {}
        task = environment.get("name") or environment.get("id") or (episode.get("info") or {}).get("env_name")
        labels = {"split": split, "step": step} | (
            {"task": task} if task and "task" not in field_by_role else {}
        )
        return [labels | _convert_trace(trace, field_by_role) for trace in _list_traces(episode)]

    for line_number, rollouts in convert_records(source.name, "line", records, convert_episode):
        for rollout in rollouts:
            yield line_number, rollout


def _get_split_and_step(episode: Record) -> tuple[str, int]:
    if not (work := (episode.get("run") or {}).get("work")):
        raise Refusal("the episode has no training step, so it is not from a training run")
    return SPLIT_BY_KIND[work["type"]], parse_step(work["step"])


def _list_traces(episode: Record) -> list[Record]:
    """Return the policy's traces. Up to version 0.8, a line is one trace and not an episode."""
    traces = episode.get("traces", [episode])
    if not traces:
        return [{"task": episode["task"], "ok": False}]
    # An evaluation may mark no agent as trainable. A judge's trace has no rewards.
    trainable = [trace for trace in traces if (trace.get("agent") or {}).get("trainable", True)]
    return trainable or [trace for trace in traces if trace.get("rewards")]


def _collect_fields(trace: Record) -> Record:
    rewards = {name: reward for name, (reward, _) in _get_rewards(trace).items()}
    return {**trace["task"]["data"], **(trace.get("metrics") or {}), **rewards}


def _get_rewards(trace: Record) -> dict[str, tuple[float, float]]:
    """Return the score and the weight of each reward. A plain number is already weighted."""
    return {
        name: (reward["score"], reward.get("weight", 1.0)) if isinstance(reward, dict) else (reward, 1.0)
        for name, reward in (trace.get("rewards") or {}).items()
        if reward is not None
    }


def _convert_trace(trace: Record, field_by_role: Mapping[str, str]) -> Rollout:
    data, nodes = trace["task"]["data"], trace.get("nodes") or []
    is_ok = trace.get("ok", not trace.get("errors"))
    rewards = _get_rewards(trace) if is_ok else {}
    calls = [call for call in trace.get("calls") or [] if not call.get("error")]
    # JSON has no NaN, so it is written as null.
    is_scored = rewards and all(score is not None for score, _ in rewards.values())
    rollout = {
        "prompt": _get_prompt(trace["task"], nodes),
        "response": flatten_response([node["message"] for node in nodes if node.get("sampled")]),
        "score": sum(float(score) * float(weight) for score, weight in rewards.values())
        if is_scored
        else None,
        "reference": next((data[name] for name in REFERENCE_NAMES if data.get(name) is not None), None),
        "truncated": trace.get("stop_condition") in TRUNCATING_STOP_CONDITIONS
        or (bool(calls) and calls[-1].get("finish_reason") == "length"),
    }
    if field_by_role:
        fields = _collect_fields(trace)
        rollout |= {
            role: fields.get(name) if is_ok or role != "score" else None
            for role, name in field_by_role.items()
        }
    return rollout | {COMPONENT_PREFIX + name: score for name, (score, _) in rewards.items()}


def _get_prompt(task: Record, nodes: Sequence[Record]) -> str:
    """The task's own prompt comes first, since an episode that failed may have no messages."""
    if prompt := task["data"].get("prompt"):
        return flatten_prompt(prompt)
    messages = [node["message"] for node in takewhile(lambda node: not node.get("sampled"), nodes)]
    return flatten_prompt(messages or task["data"])
