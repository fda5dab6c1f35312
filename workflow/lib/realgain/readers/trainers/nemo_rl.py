"""NeMo-RL's dumps: `exp_<launch>/train_data_step<N>.jsonl` and `val_data_step<N>.jsonl`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import Any

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.trainers import step_files
from realgain.readers.trainers.rollout_batches import (
    Rollout,
    convert_records,
    flatten_prompt,
    flatten_response,
)
from realgain.readers.trainers.rollout_log import (
    TRAINING,
    VALIDATION,
    RolloutLog,
    StepFile,
    read_first_record,
    resolve_fields,
    validate_one_run,
)

LAUNCH_NAME_PATTERN = re.compile(r"exp_[0-9]{1,9}")


def read_rollouts(sources: Sequence[Source], overrides: Mapping[str, str]) -> RolloutLog:
    """Return the log of the dumps `sources`. `overrides` has the user's field name by role."""
    log, files_by_launch = RolloutLog("NeMo-RL"), defaultdict(list)
    for source in sources:
        split = TRAINING if source.path.name.startswith("train") else VALIDATION
        files_by_launch[source.path.parent].append(
            StepFile(source, split, int(source.path.stem.rpartition("step")[2]))
        )
    validate_one_run(
        path.parent if LAUNCH_NAME_PATTERN.fullmatch(path.name) else path for path in files_by_launch
    )
    files = step_files.sort_step_files(_merge_launches(log, files_by_launch))

    first_files = {file.split: file for file in reversed(files)}
    first_records = {split: read_first_record(file.source) for split, file in first_files.items()}
    fields = [field for record in first_records.values() for field in record]
    field_by_role = {"score": "rewards"} | resolve_fields(sources[0].path.parent, overrides, fields)
    for split, record in first_records.items():
        # Distillation logs no reward, and NeMo Gym only tokens.
        if record and (field_by_role["score"] not in record or not _has_text(record.get("content"))):
            log.warnings.append(f"The {split} rollouts lack their text or their reward, and are left out.")
            files = [file for file in files if file.split != split]
    if not files:
        raise Refusal(f"{sources[0].path.parent}: NeMo-RL's rollouts there lack their text or their reward")
    log.batches = step_files.read_step_files(log, files, lambda file: _read_file(file, field_by_role))
    return log


def _merge_launches(log: RolloutLog, files_by_launch: Mapping[PurePath, list[StepFile]]) -> list[StepFile]:
    """Return the files of one history: each launch replaces all steps from its first one on."""
    merged: list[StepFile] = []
    for launch in sorted(files_by_launch, key=lambda path: (len(path.name), path.name)):
        files = files_by_launch[launch]
        first_step = min(
            [file.step for file in files if file.split == TRAINING] or [file.step for file in files]
        )
        if merged and not any(file.step for file in files):
            log.notes.append(f"The launch {launch.name} has only step 0, and is left out.")
            continue
        keys = {(file.split, file.step) for file in files}
        kept = [file for file in merged if file.step < first_step and (file.split, file.step) not in keys]
        if merged and first_step <= 1:
            log.warnings.append(
                f"The launch {launch.name} starts again from the first step, so the earlier launches are "
                "left out. To audit one of those, give its directory."
            )
            kept = []
        elif len(kept) < len(merged):
            log.notes.append(
                f"The launch {launch.name} replaces the earlier launches from step {first_step} on."
            )
        merged = kept + files
    return merged


def _has_text(content: Any) -> bool:
    messages = _unwrap(content)
    return isinstance(messages, list) and any(
        m.get("content") if isinstance(m, dict) else m for m in messages
    )


def _unwrap(value: Any) -> Any:
    """Each value is a batch of one."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _read_file(file: StepFile, field_by_role: Mapping[str, str]) -> Iterator[tuple[int, Rollout]]:
    def convert_record(record: dict[str, Any]) -> Rollout:
        messages = _unwrap(record["content"])
        if not isinstance(messages, list) or not messages:
            raise Refusal("expected a list of messages in the field 'content'")
        if isinstance(messages[0], str):
            prompt_length = _count_prompt_messages(messages, record)
            prompt, response = "\n\n".join(messages[:prompt_length]), "\n\n".join(messages[prompt_length::2])
        else:
            roles = [message["role"] for message in messages]
            prompt_length = roles.index("assistant") if "assistant" in roles else len(roles)
            prompt, response = (
                flatten_prompt(messages[:prompt_length]),
                flatten_response(messages[prompt_length:]),
            )
        values = {
            role: record[name] if role == "score" else record.get(name)
            for role, name in field_by_role.items()
        }
        rollout = {"split": file.split, "step": file.step, "prompt": prompt, "response": response}
        return rollout | {role: _unwrap(value) for role, value in values.items() if field_by_role[role]}

    return convert_records(file.source.name, "line", file.source.read_records(), convert_record)


def _count_prompt_messages(texts: list[str], record: Mapping[str, Any]) -> int:
    """Training dumps omit the roles. After the prompt, responses alternate with the environment's replies."""
    if "token_loss_mask" not in record or "input_lengths" not in record or len(texts) < 3:
        return 1
    mask = record["token_loss_mask"][0][: _unwrap(record["input_lengths"])]
    turn_count = sum(bool(is_response) for is_response, _ in groupby(mask))
    ends_with_reply = not texts[-1] or not mask[-1]
    return max(1, len(texts) - (2 * turn_count - 1) - ends_with_reply) if turn_count else 1
