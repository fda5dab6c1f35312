"""The result of a rollout reader, and the rules that detection shares with the readers.

This module imports neither pandas nor pyarrow.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from realgain.errors import Refusal
from realgain.io.source import Source, parse_json
from realgain.utils.files import read_nonblank_lines
from realgain.utils.formatting import format_list, suggest_name

if TYPE_CHECKING:
    import pandas as pd

TRAINING, VALIDATION = "training", "validation"
COMPONENT_PREFIX = "reward/"
VALIDATION_NAME_PATTERN = re.compile(r"(?<![a-z])(val(id(ation|ate)?)?|eval(uation)?|test)s?(?![a-z])", re.I)
TRAINING_NAME_PATTERN = re.compile(r"train|rollout", re.I)
# The roles that --column can assign in a trainer's own dump.
OVERRIDABLE_ROLES = ("score", "truth", "reference", "task", "truncated")


@dataclass
class RolloutLog:
    """The rollouts of one run. `notes` and `warnings` are complete once `batches` is exhausted.

    A batch is indexed by location in the file `attrs["source"]`. It has the columns `split`, `step`,
    `prompt`, `response` and `score`. It may have `reference`, `truth`, `truncated`, `task` and
    `reward/<name>`, whether or not the other batches do. The rows of each split are in order of steps.
    """

    format: str
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    batches: Iterator[pd.DataFrame] = field(default_factory=lambda: iter(()))


@dataclass(frozen=True)
class StepFile:
    """The file that holds one step of one split."""

    source: Source
    split: str
    step: int
    # None unless the trainer marks the end of a step.
    is_finished: bool | None = None


def read_first_record(source: Source) -> dict[str, Any]:
    """Return the JSON object on the first line of `source`; empty if there is none or it is malformed."""
    try:
        with source.open() as file:
            _, line = next(read_nonblank_lines(file, source.name), (0, b"{}"))
        record = parse_json(line, source.name)
    except Refusal:
        return {}
    return record if isinstance(record, dict) else {}


def validate_one_run(run_names: Iterable[object]) -> None:
    """Raise a Refusal that lists `run_names` if they are not all the same."""
    if len(names := sorted(set(map(str, run_names)))) > 1:
        raise Refusal(
            f"found the rollouts of {len(names)} runs: {format_list(names)}. Give the path of one run"
        )


def resolve_fields(name: object, overrides: Mapping[str, str], fields: Iterable[str]) -> dict[str, str]:
    """Return the field that `overrides` names for each role, or "" for a role that it omits.

    `fields` are those of the dump `name`. A component may be named with or without COMPONENT_PREFIX.
    """
    fields, field_by_role = list(fields), {}
    for role, requested in overrides.items():
        if role not in OVERRIDABLE_ROLES:
            raise Refusal(
                f"--column has no role '{role}' for a trainer's rollouts; "
                f"{suggest_name(role, OVERRIDABLE_ROLES)}"
            )
        field_by_role[role] = requested if requested in fields else requested.removeprefix(COMPONENT_PREFIX)
        if field_by_role[role] not in fields and (requested or role == "score"):
            raise Refusal(
                f"{name}: the rollouts have no field '{requested}'; {suggest_name(requested, fields)}"
            )
    return field_by_role
