"""Find the checkpoints that a trainer saved, by the names of their directories."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from realgain.io.source import Source

# transformers and TRL; verl and OpenRLHF; NeMo-RL and prime-rl.
CHECKPOINT_NAME_PATTERN = re.compile(r"(?:checkpoint-|global_step_?|step_)(\d{1,12})(?:_hf)?")
# prime-rl keeps each step's rollouts in a directory that is named like a checkpoint.
ROLLOUT_DIRECTORY_NAME = "rollouts"


def list_checkpoints(path: Path, sources: Sequence[Source]) -> dict[int, str]:
    """Return each checkpoint's directory, relative to `path`, by step and in order of steps.

    `path` is a run's directory, or an archive with the members `sources`.
    """
    if path.is_dir():
        directories = [PurePath(directory) for directory, _, _ in os.walk(path)]
    else:
        directories = [
            parent for source in sources for parent in source.path.parents if path in parent.parents
        ]
    checkpoints: dict[int, str] = {}
    for relative in sorted({directory.relative_to(path) for directory in directories}):
        if (match := CHECKPOINT_NAME_PATTERN.fullmatch(relative.name)) and (
            relative.parent.name != ROLLOUT_DIRECTORY_NAME
        ):
            checkpoints.setdefault(int(match[1]), str(relative))
    return dict(sorted(checkpoints.items()))
