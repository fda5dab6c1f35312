"""Decide which of TRL's columns make up the score, and which one is the reference."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from realgain.errors import Refusal
from realgain.readers.trainers import trl_weights
from realgain.readers.trainers.rollout_batches import REFERENCE_NAMES
from realgain.readers.trainers.rollout_log import RolloutLog
from realgain.readers.trainers.trl_files import REQUIRED_COLUMNS, Completions
from realgain.utils.formatting import format_list


@dataclass(frozen=True)
class Group:
    """The consecutive rollouts of one prompt: their values by column, without the texts."""

    size: int
    values: dict[str, list[Any]]


def split_groups(completions: Completions) -> list[Group]:
    """Return the groups of `completions`, with the columns that can be a reward or a reference."""
    names = [*completions.float_columns, "advantage", *REFERENCE_NAMES]
    columns = {
        name: completions.get_values(name)
        for name in completions.table.column_names
        if name in names and name not in REQUIRED_COLUMNS
    }
    groups, start = [], 0
    for _, prompts in groupby(completions.prompts):
        size = len(list(prompts))
        groups.append(Group(size, {name: values[start : start + size] for name, values in columns.items()}))
        start += size
    return groups


def find_reference_column(log: RolloutLog, groups: Sequence[Group]) -> str | None:
    """Return the column of `groups` that is named like a reference and has one value for each prompt."""
    for name in REFERENCE_NAMES:
        if columns := [group.values[name] for group in groups if name in group.values]:
            if all(len(set(map(repr, values))) == 1 for values in columns):
                return name
            log.notes.append(
                f"The column '{name}' varies within a prompt, so it is not read as the reference."
            )
    return None


def find_weights(
    log: RolloutLog,
    names: Sequence[str],
    groups: Sequence[Group],
    history: Sequence[Mapping[str, Any]],
    truth_column: str | None,
) -> dict[str, float]:
    """Return the weight of each reward function among the float columns `names`, and explain it in `log`.

    `groups` is a sample of the rollouts, and `history` the log in trainer_state.json. `truth_column` is part
    of the score only on evidence.
    """
    keys = {key for entry in history for key in entry}
    logged_names = [name for name in names if f"rewards/{name}/mean" in keys or f"rewards/{name}" in keys]
    if not (candidates := logged_names or list(names)):
        raise Refusal("TRL's completions have no column of rewards; name one with --column score=NAME")
    weights = trl_weights.fit_logged_weights(history, logged_names) if logged_names else None
    if weights is None and len(candidates) > 1:
        weights = _fit_groups(groups, candidates)
    if weights is not None:
        by_name = dict.fromkeys(logged_names, 0.0) | weights.by_name
        log.notes.append(f"The score is {_format_sum(by_name)}, {weights.evidence}.")
    elif len(candidates) == 1:
        by_name = {candidates[0]: 1.0}
    else:
        by_name = dict.fromkeys(logged_names or _guess_reward_columns(candidates, truth_column), 1.0)
        may_include_extras = not logged_names and not all("reward" in name.lower() for name in by_name)
        (log.warnings if may_include_extras else log.notes).append(
            f"The score is the plain sum {_format_sum(by_name)}: TRL does not save the weights, and they "
            "could not be recovered. To use one column, give --metric NAME."
        )
    if unused_names := [name for name in names if not by_name.get(name) and name != truth_column]:
        log.notes.append(f"Not part of the score: {format_list(unused_names)}.")
    return by_name


def _fit_groups(groups: Sequence[Group], names: Sequence[str]) -> trl_weights.RewardWeights | None:
    groups = [group for group in groups if group.values.keys() >= {*names, "advantage"}]
    if not groups:
        return None
    # Two adjacent groups with the same prompt appear as one group of twice the size.
    [(size, _)] = Counter(group.size for group in groups).most_common(1)
    rows = [[group.values[name] for name in (*names, "advantage")] for group in groups if group.size == size]
    try:
        values = np.array(rows, dtype=float).transpose(0, 2, 1)
    except TypeError, ValueError:
        return None
    return trl_weights.fit_advantage_weights(values[:, :, :-1], values[:, :, -1], names)


def _guess_reward_columns(names: Sequence[str], truth_column: str | None) -> Sequence[str]:
    """The reward functions precede the extras, so they end at the last name that says reward."""
    indices = [index for index, name in enumerate(names) if "reward" in name.lower()]
    return names[: indices[-1] + 1] if indices else [name for name in names if name != truth_column]


def _format_sum(weights: Mapping[str, float]) -> str:
    terms = (name if weight == 1 else f"{weight:g} * {name}" for name, weight in weights.items() if weight)
    return " + ".join(terms).replace("+ -", "- ")
