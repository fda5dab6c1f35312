"""A directory of labelled GRPO runs that share one pretrained model."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import torch
import transformers
from policy import load_policy, pretrain_policy
from sums import split_problems
from training import train_policy
from true_accuracy import label_run, sample_held_out

from realgain.adapter import write_atomically, write_rows

PRETRAINING_STEPS = 1500
GRPO_STEPS = 60
REFERENCES_FILE = "references.jsonl"


def train_runs(
    progress: Path,
    rewards: list[str],
    seed: int,
    pretraining_steps: int = PRETRAINING_STEPS,
    grpo_steps: int = GRPO_STEPS,
) -> pd.DataFrame:
    """Train a run under each of `rewards` from `seed`, and return its label and its paths under `progress`.

    `pretraining_steps` and `grpo_steps` are as in `train_missing_runs`.
    """
    # Runs from other code or other arguments must not be reused.
    shutil.rmtree(progress)
    labels = train_missing_runs(
        progress, [(reward, seed) for reward in rewards], pretraining_steps, grpo_steps
    )
    return pd.DataFrame(
        label | {"directory": str(progress / name), "references": str(progress / REFERENCES_FILE)}
        for name, label in labels.items()
    )


def train_missing_runs(
    directory: Path,
    runs: Iterable[tuple[str, int]],
    pretraining_steps: int = PRETRAINING_STEPS,
    grpo_steps: int = GRPO_STEPS,
) -> dict[str, dict[str, Any]]:
    """Train each (reward, seed) of `runs` that `directory` lacks, and return all its labels by run name.

    A run takes `grpo_steps` steps, and its output directory is `<reward>-<seed>`. Beside the runs are
    `labels.json`, `references.jsonl`, and the model `pretrained`, which takes `pretraining_steps` steps.
    """
    # More threads do not speed up a model this small.
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    directory.mkdir(parents=True, exist_ok=True)
    start, labels_file = directory / "pretrained", directory / "labels.json"
    if not start.is_dir():
        with write_atomically(start) as temporary_directory:
            pretrain_policy(temporary_directory, pretraining_steps)
    write_rows(directory / REFERENCES_FILE, split_problems()[0])
    labels: dict[str, dict[str, Any]] = json.loads(labels_file.read_bytes()) if labels_file.exists() else {}
    start_responses = sample_held_out(load_policy(start), seed=0)
    for reward, seed in runs:
        name = f"{reward}-{seed}"
        if name in labels:
            continue
        # An interrupted run has files and no label.
        shutil.rmtree(directory / name, ignore_errors=True)
        model = train_policy(start, reward, seed, grpo_steps, directory / name)
        label = label_run(reward, start_responses, sample_held_out(model, seed + 1))
        labels[name] = {"reward": reward, "seed": seed} | label
        with write_atomically(labels_file) as temporary_file:
            temporary_file.write_text(json.dumps(labels, indent=2))
    return labels
