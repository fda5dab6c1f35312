"""TRL's GRPO completions: `completions/completions_<step>.parquet`.

A first pass over the prompts and rewards finds the evaluations and the weights. The second yields the rows.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice

import numpy as np
import pandas as pd

from realgain.errors import Refusal
from realgain.io.source import PARQUET_SIGNATURE, Source
from realgain.readers.trainers import rollout_batches, step_files, trl_columns
from realgain.readers.trainers.rollout_batches import Rollout
from realgain.readers.trainers.rollout_log import (
    COMPONENT_PREFIX,
    TRAINING,
    VALIDATION,
    RolloutLog,
    StepFile,
    resolve_fields,
    validate_one_run,
)
from realgain.readers.trainers.trl_evaluations import PromptTail, find_evaluation_steps
from realgain.readers.trainers.trl_files import Completions, read_history
from realgain.utils.formatting import format_count, format_list

# Files up to this size are kept from the first pass, up to this total, and are joined into larger batches.
SMALL_FILE_BYTES, MAX_CACHED_BYTES = 256 << 10, 128 << 20
SAMPLED_FILE_COUNT, SAMPLED_GROUPS_PER_FILE = 200, 16


@dataclass
class _Survey:
    """The result of the first pass."""

    # The finished steps.
    files: list[StepFile] = field(default_factory=list)
    tails: dict[int, PromptTail] = field(default_factory=dict)
    # Whether each column holds floats.
    columns: dict[str, bool] = field(default_factory=dict)
    groups: list[trl_columns.Group] = field(default_factory=list)
    cache: dict[int, Completions] = field(default_factory=dict)

    def get_completions(self, file: StepFile) -> Completions:
        return self.cache.get(file.step) or Completions.from_source(file.source)


def read_rollouts(
    sources: Sequence[Source], siblings: Sequence[Source], overrides: Mapping[str, str]
) -> RolloutLog:
    """Return the log of the completions `sources`.

    `siblings` may hold a trainer state, and `overrides` has the user's column name by role.
    """
    validate_one_run(source.path.parent for source in sources)
    log, directory = RolloutLog("TRL"), sources[0].path.parent
    files = [StepFile(source, TRAINING, int(source.path.stem.rpartition("_")[2])) for source in sources]
    history = read_history(directory.parent, siblings)
    survey = _survey_files(log, step_files.sort_step_files(files))
    evaluation_steps = find_evaluation_steps(survey.tails, history)
    if (
        not history
        and not evaluation_steps
        and len(survey.files) > 2
        and len(set(survey.tails.values())) == 1
    ):
        log.warnings.append(
            "Every completions file ends with the same prompts. If an evaluation ran at every logged step, "
            "these are not training rollouts: give the directory that has trainer_state.json."
        )

    column_by_role = resolve_fields(directory, overrides, survey.columns)
    if "reference" not in column_by_role:
        column_by_role["reference"] = trl_columns.find_reference_column(log, survey.groups) or ""
    column_by_role = {
        role: name
        for role, name in ({"truncated": "truncated"} | column_by_role).items()
        if name in survey.columns
    }
    names = [
        name
        for name, is_float in survey.columns.items()
        if is_float and name != column_by_role.get("reference")
    ]
    weights: dict[str, float] = {}
    if names or "score" not in column_by_role:
        # The notes describe the total, which the user's own score replaces.
        weights_log = RolloutLog("") if "score" in column_by_role else log
        weights = trl_columns.find_weights(
            weights_log, names, survey.groups, history, column_by_role.get("truth")
        )
    selected = _select_rows(log, survey, evaluation_steps)
    log.batches = _join_files(
        (file, _list_rollouts(file, rows, weights, column_by_role, prompts))
        for file, rows, prompts in selected
    )
    return log


def _survey_files(log: RolloutLog, files: Sequence[StepFile]) -> _Survey:
    survey, cached_bytes, min_row_count = _Survey(), 0, 0
    for index, file in enumerate(files):
        is_last = file is files[-1]
        if is_last and not _has_footer(file.source):
            step_files.warn_of_unfinished_step(log, file.source.name, file.step, "has no Parquet footer")
            break
        is_cached = file.source.size <= SMALL_FILE_BYTES and cached_bytes < MAX_CACHED_BYTES
        completions = Completions.from_source(file.source, with_responses=is_cached)
        row_count = len(completions.table)
        if is_last and (cause := step_files.describe_shortfall(row_count, min_row_count)):
            step_files.warn_of_unfinished_step(log, file.source.name, file.step, cause)
            break
        if not row_count:
            continue
        # An evaluation at step 0 has no training rows to fill its file.
        min_row_count = min(row_count, min_row_count or row_count) if file.step else 0
        survey.files.append(file)
        last_prompts = (hash(prompt) for prompt, _ in groupby(reversed(completions.prompts)))
        survey.tails[file.step] = tuple(islice(last_prompts, 2))
        survey.columns = dict.fromkeys(completions.table.column_names, False) | survey.columns
        survey.columns |= dict.fromkeys(completions.float_columns, True)
        if index % (len(files) // SAMPLED_FILE_COUNT + 1) == 0 or not survey.groups:
            # After an evaluation, a file may start in the middle of a group.
            survey.groups += trl_columns.split_groups(completions)[-SAMPLED_GROUPS_PER_FILE:]
        if is_cached:
            survey.cache[file.step] = completions
            cached_bytes += completions.table.nbytes
    if not survey.files:
        raise Refusal(f"{files[-1].source.name}: the run has no finished step yet")
    return survey


def _has_footer(source: Source) -> bool:
    data = source.read_bytes()
    return len(data) > len(PARQUET_SIGNATURE) and data.endswith(PARQUET_SIGNATURE)


def _select_rows(
    log: RolloutLog, survey: _Survey, evaluation_steps: set[int]
) -> Iterator[tuple[StepFile, Completions, set[str] | None]]:
    """Yield each file to read, its content, and the prompts to keep unless all are kept."""
    if len(evaluation_steps) == len(survey.files):
        yield from _select_evaluation_rows(log, survey)
        return
    if evaluation_steps:
        log.notes.append(
            f"An evaluation overwrote the completions of {format_count(len(evaluation_steps), 'step')} "
            f"({format_list(sorted(evaluation_steps), 5)}), which are left out."
        )
    previous_texts, repeat_count = None, 0
    for file in survey.files:
        completions = survey.get_completions(file)
        texts = completions.table.select(["prompt", "completion"])
        if file.step not in evaluation_steps:
            if previous_texts is not None and texts.equals(previous_texts):
                repeat_count += 1
            else:
                yield file, completions, None
        previous_texts = texts
    if repeat_count:
        log.notes.append(
            f"The completions of {format_count(repeat_count, 'step')} repeat the step before, since TRL "
            "trains on one batch for several steps. Each batch is read once."
        )


def _select_evaluation_rows(
    log: RolloutLog, survey: _Survey
) -> Iterator[tuple[StepFile, Completions, set[str]]]:
    """Training rows may precede an evaluation's, but only the evaluation's prompts are in every file."""
    prompts = set(survey.get_completions(survey.files[0]).prompts)
    for file in survey.files[1:]:
        prompts.intersection_update(survey.get_completions(file).prompts)
    if not prompts or (len(survey.files) == 1 and survey.files[0].step):
        raise Refusal(
            f"{survey.files[0].source.path.parent}: an evaluation overwrote every completions file, and its "
            "rows cannot be told from those of training. Set logging_steps below eval_steps"
        )
    log.warnings.append(
        "An evaluation overwrote every completions file, so there are no training rollouts. What all files "
        f"share is read as validation: {format_count(len(prompts), 'prompt')}, from the end of the "
        "evaluation set."
    )
    for file in survey.files:
        yield StepFile(file.source, VALIDATION, file.step), survey.get_completions(file), prompts


def _list_rollouts(
    file: StepFile,
    completions: Completions,
    weights: Mapping[str, float],
    column_by_role: Mapping[str, str],
    kept_prompts: set[str] | None,
) -> list[tuple[int, Rollout]]:
    name, row_count = file.source.name, len(completions.table)
    numbered_responses = enumerate(completions.get_values("completion"), 1)
    responses = rollout_batches.convert_records(
        name, "row", numbered_responses, rollout_batches.flatten_response
    )
    float_columns = completions.float_columns
    if missing_names := [
        column for column, weight in weights.items() if weight and column not in float_columns
    ]:
        raise Refusal(
            f"{name}: the other files' reward '{missing_names[0]}' is missing. Is it of another run?"
        )
    components = {column: completions.get_values(column) for column in weights if column in float_columns}
    values = np.array(list(components.values()), dtype=float).reshape(-1, row_count)
    # As in TRL, a function that returned None adds nothing, and a rollout without any reward is unscored.
    with np.errstate(all="ignore"):
        totals = np.nansum(values * np.array([weights[column] for column in components])[:, None], axis=0)
    columns = {
        "split": [file.split] * row_count,
        "step": [file.step] * row_count,
        "prompt": completions.prompts,
        "response": [response for _, response in responses],
        "score": np.where(np.isnan(values).all(axis=0), np.nan, totals).tolist(),
    }
    columns |= {role: completions.get_values(column) for role, column in column_by_role.items()}
    columns |= {COMPONENT_PREFIX + column: cells for column, cells in components.items()}
    rows = (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
    return [
        (number, row)
        for number, row in enumerate(rows, 1)
        if not kept_prompts or row["prompt"] in kept_prompts
    ]


def _join_files(files: Iterator[tuple[StepFile, list[tuple[int, Rollout]]]]) -> Iterator[pd.DataFrame]:
    """Yield a large file's own batches, and one batch for consecutive small files."""
    pending: list[tuple[str, int, Rollout]] = []
    character_count = 0
    for file, rollouts in files:
        is_large = file.source.size > SMALL_FILE_BYTES
        if pending and (
            is_large
            or character_count > rollout_batches.MAX_BATCH_CHARACTERS
            or len(pending) > rollout_batches.MAX_BATCH_ROWS
        ):
            yield _build_joined_batch(pending)
            pending, character_count = [], 0
        if is_large:
            yield from rollout_batches.iter_batches(file.source.name, "row", rollouts)
            continue
        pending += [(file.source.name, number, row) for number, row in rollouts]
        character_count += sum(len(row["prompt"]) + len(row["response"]) for _, row in rollouts)
    if pending:
        yield _build_joined_batch(pending)


def _build_joined_batch(rollouts: Sequence[tuple[str, int, Rollout]]) -> pd.DataFrame:
    names, numbers, rows = zip(*rollouts, strict=True)
    name, index = names[0], pd.Index(numbers, name="row")
    if names[-1] != name:
        name, index = f"{name} to {names[-1].rpartition('/')[2]}", pd.RangeIndex(1, len(rows) + 1, name="row")
    return rollout_batches.build_batch(name, index, rows, lambda i: f"{names[i]}, row {numbers[i]}")
