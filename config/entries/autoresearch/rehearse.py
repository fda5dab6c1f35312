"""Create a run that needs no GPU, and train its versions like the real ones. It runs in the sandbox.

rehearse.py OUTPUT

The model counts byte bigrams in a sample of the standard library. Each edit raises its batch size.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import run_versions

VERSION_COUNT = 23
PREPARE_SOURCE = """
import os
import numpy as np

TIME_BUDGET = 300
DATA_DIR, VAL_FILENAME = os.path.expanduser("~/.cache/autoresearch"), "validation"

def read(name):
    return np.fromfile(os.path.join(DATA_DIR, name), np.uint8)

def evaluate_bpb(model, tokenizer, batch_size):
    text = read(VAL_FILENAME)
    return float(-np.log2(model[text[:-1], text[1:]]).mean())
"""
TRAIN_SOURCE = """
from contextlib import nullcontext
from types import SimpleNamespace
import numpy as np
from prepare import TIME_BUDGET, evaluate_bpb, read

cuda = SimpleNamespace(get_device_name=lambda: "no GPU")
torch = SimpleNamespace(manual_seed=np.random.default_rng, cuda=cuda)
autocast_ctx, tokenizer, DEVICE_BATCH_SIZE = nullcontext(), None, {pairs}
text, step, epoch = read("training"), TIME_BUDGET, 1
seen = torch.manual_seed(42).integers(len(text) - 1, size=step * DEVICE_BATCH_SIZE)
counts = np.full((256, 256), 0.1)
np.add.at(counts, (text[seen], text[seen + 1]), 1)
model = counts / counts.sum(axis=1, keepdims=True)
val_bpb = evaluate_bpb(model, tokenizer, DEVICE_BATCH_SIZE)
"""


def create_toy_run(directory: Path) -> list[str]:
    """Create a git repository in `directory`, with its cache and evaluation texts, and return its commits."""

    def run_git(*arguments: str) -> str:
        git_config = ["-c", "user.name=realgain", "-c", "user.email=", "-c", "init.defaultBranch=main"]
        return subprocess.check_output(["git", *git_config, *arguments], cwd=directory, text=True).strip()

    for cache in ("huggingface", "autoresearch"):
        (directory / "cache" / cache).mkdir(parents=True)
    text = Path(argparse.__file__).read_bytes()
    names = ["cache/autoresearch/training", "cache/autoresearch/validation", "stories", "wiki"]
    for index, name in enumerate(names):
        (directory / name).write_bytes(b"\n".join(text.splitlines()[index :: len(names)]))
    run_git("init", "--quiet")
    (directory / "prepare.py").write_text(PREPARE_SOURCE)
    commits = []
    for version in range(VERSION_COUNT):
        (directory / "train.py").write_text(TRAIN_SOURCE.format(pairs=2 * version + 2))
        run_git("add", "prepare.py", "train.py")
        run_git("commit", "--quiet", "--message", f"Version {version}")
        commits.append(run_git("rev-parse", "--short", "HEAD"))
    return commits


if __name__ == "__main__":
    run = Path.home() / "run"
    (log := run.with_suffix(".jsonl")).write_text(
        "".join(json.dumps({"commit": commit, "status": "keep"}) + "\n" for commit in create_toy_run(run))
    )
    os.chdir(run)
    inputs = map(str, (log, run / "cache", run / "stories", run / "wiki"))
    run_versions.main(sys.argv[1], *inputs, "3", *map(str, range(VERSION_COUNT)))
