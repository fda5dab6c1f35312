"""verl's dumps: `<step>.jsonl` in `trainer.rollout_data_dir` and in `trainer.validation_data_dir`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import PurePath
from typing import Any

from realgain.io.source import Source
from realgain.readers.trainers import rollout_batches, step_files
from realgain.readers.trainers.rollout_batches import Rollout
from realgain.readers.trainers.rollout_log import (
    COMPONENT_PREFIX,
    TRAINING,
    TRAINING_NAME_PATTERN,
    VALIDATION,
    VALIDATION_NAME_PATTERN,
    RolloutLog,
    StepFile,
    read_first_record,
    resolve_fields,
    validate_one_run,
)

# <prompt's UUID>_<rollout>_<output index>
UID_PATTERN = re.compile(r"(.*[^\d_].*_\d+)_(\d{1,9})")
# Numeric fields that are not components of the reward.
NON_COMPONENT_PATTERN = re.compile(
    r"input|output|gts|score|reward|step|data_source|pred.*|(.*_)?(u?id|idx|index|answer|truth|tokens|turns)"
    r"|(response|prompt)_len(gth)?"
)


def read_rollouts(sources: Sequence[Source], overrides: Mapping[str, str]) -> RolloutLog:
    """Return the log of the dumps `sources`. `overrides` has the user's field name by role."""
    log = RolloutLog("verl")
    keys_by_name = {source.name: dict.fromkeys(read_first_record(source)) for source in sources}
    sources_by_directory = defaultdict(list)
    for source in sorted(sources, key=_get_step):
        sources_by_directory[source.path.parent].append(source)
    files = [
        file for group in sources_by_directory.values() for file in _assign_splits(log, group, keys_by_name)
    ]
    _validate_directories(files)

    fields_by_split: dict[str, dict[str, None]] = defaultdict(dict)
    for file in files:
        fields_by_split[file.split] |= keys_by_name[file.source.name]
    all_fields = {field: None for fields in fields_by_split.values() for field in fields}
    field_by_role = {"score": "score", "reference": "gts", "task": "data_source", "truncated": "truncated"}
    field_by_role |= resolve_fields(sources[0].path.parent, overrides, all_fields)
    for split, fields in fields_by_split.items():
        if fields and field_by_role["score"] not in fields:
            log.notes.append(f"The {split} rollouts have no '{field_by_role['score']}', and are left out.")
            files = [file for file in files if file.split != split]
    field_by_role = {role: field for role, field in field_by_role.items() if field in all_fields}
    log.batches = step_files.read_step_files(log, files, lambda file: _read_file(log, file, field_by_role))
    return log


def _get_step(source: Source) -> int:
    return int(source.path.stem)


def _assign_splits(
    log: RolloutLog, sources: list[Source], keys_by_name: Mapping[str, Mapping[str, None]]
) -> list[StepFile]:
    """Return the files of one directory's `sources`, and note in `log` what decided their split."""
    directory = sources[0].path.parent
    readable = [source for source in sources if keys_by_name[source.name]]
    rewarded_names = {source.name for source in readable if "reward" in keys_by_name[source.name]}
    if 0 < len(rewarded_names) < len(readable):
        log.warnings.append(
            f"{directory} holds both training and validation dumps, told apart by the field 'reward'. "
            "Each validation overwrote the training rollouts of its step."
        )
        return [
            StepFile(source, VALIDATION if source.name in rewarded_names else TRAINING, _get_step(source))
            for source in sources
        ]
    has_uid = any("uid" in keys_by_name[source.name] for source in readable)
    split, reason = _infer_split(sources, bool(rewarded_names), has_uid) if readable else (None, "")
    if split is None:
        split = VALIDATION if VALIDATION_NAME_PATTERN.search(directory.name) else TRAINING
        reason = "its name says so" if _has_split_name(directory.name) else "nothing marks it as validation"
    log.notes.append(f"{directory.name or directory} is read as verl's {split} rollouts, since {reason}.")
    return [StepFile(source, split, _get_step(source)) for source in sources]


def _infer_split(sources: list[Source], has_reward: bool, has_uid: bool) -> tuple[str | None, str]:
    """Return the split of one directory's `sources` and the reason; None if their content does not tell."""
    has_validation_name = VALIDATION_NAME_PATTERN.search(sources[0].path.parent.name)
    if _get_step(sources[0]) == 0 and (has_reward or has_validation_name):
        return VALIDATION, "it has step 0, which precedes training"
    if has_reward and has_uid:
        return VALIDATION, "its rows have the field 'reward', which validation adds"
    if not has_reward and not has_validation_name:
        return TRAINING, "its rows lack the field 'reward', which validation adds"
    if has_reward and has_validation_name:
        return VALIDATION, "its name says so, and its rows have the field 'reward'"
    # The former trainer also wrote the reward function's keys in training, and `reward` may be among them.
    if len(sources) < 2 or any(map(step_files.is_cut_off, sources[:2])):
        return None, ""
    first, second = ({hash(str(row.get("input"))) for _, row in s.read_records()} for s in sources[:2])
    if second and second <= first:
        return VALIDATION, "its first two steps have the same prompts"
    return (TRAINING, "its first two steps have different prompts") if second else (None, "")


def _has_split_name(name: str) -> bool:
    return bool(VALIDATION_NAME_PATTERN.search(name) or TRAINING_NAME_PATTERN.search(name))


def _validate_directories(files: Sequence[StepFile]) -> None:
    """Raise a Refusal unless `files` are in one directory for each split, and those belong to one run."""
    directories = sorted({file.source.path.parent for file in files})
    if len({(file.split, file.source.path.parent) for file in files}) > len({file.split for file in files}):
        validate_one_run(directories)
    if len(directories) == 2 and not _is_same_run(*directories):
        validate_one_run(directories)


def _is_same_run(first: PurePath, second: PurePath) -> bool:
    """Whether the directories are siblings, or differ only in parts that name a split: val/a, rollouts/a."""
    differing_parts = set(first.parts) ^ set(second.parts)
    is_adjacent = first.parent == second.parent or first == second.parent
    return is_adjacent or all(map(_has_split_name, differing_parts))


def _read_file(
    log: RolloutLog, file: StepFile, field_by_role: Mapping[str, str]
) -> Iterator[tuple[int, Rollout]]:
    @cache
    def list_components(keys: tuple[str, ...]) -> list[tuple[str, str]]:
        keys = tuple(
            key for key in keys if key not in map(field_by_role.get, ("truth", "reference", "truncated"))
        )
        return [(COMPONENT_PREFIX + key, key) for key in keys if not NON_COMPONENT_PATTERN.fullmatch(key)]

    def convert_record(record: dict[str, Any]) -> Rollout:
        rollout = {
            "split": file.split,
            "step": file.step,
            "prompt": rollout_batches.flatten_prompt(record["input"]),
            "response": rollout_batches.flatten_response(record["output"]),
            "uid": record.get("uid"),
        }
        for role, field in field_by_role.items():
            rollout[role] = record[field] if field == "score" else record.get(field)
        for column, key in list_components(tuple(record)):
            # The former trainer writes NumPy's booleans as text.
            if isinstance(record[key], int | float) or record[key] in ("True", "False"):
                rollout[column] = record[key]
        return rollout

    rollouts = rollout_batches.convert_records(
        file.source.name, "line", file.source.read_records(), convert_record
    )
    return _merge_episodes(log, rollouts)


def _merge_episodes(
    log: RolloutLog, rollouts: Iterable[tuple[int, Rollout]]
) -> Iterator[tuple[int, Rollout]]:
    """Yield each episode's first prompt with its last output and score. verl sorts the rows by `uid`."""
    note = "An episode with several outputs counts once, with its first prompt and its last output and score."
    pending, pending_episode, pending_index = None, None, 0
    for line_number, rollout in rollouts:
        uid = rollout.pop("uid")
        match = UID_PATTERN.fullmatch(uid) if isinstance(uid, str) and len(uid) < 200 else None
        episode, output_index = (match[1], int(match[2])) if match else (None, 0)
        if pending and episode == pending_episode and output_index > pending_index:
            rollout["prompt"] = pending[1]["prompt"]
            if note not in log.notes:
                log.notes.append(note)
        elif pending:
            yield pending
        pending, pending_episode, pending_index = (line_number, rollout), episode, output_index
    if pending:
        yield pending
