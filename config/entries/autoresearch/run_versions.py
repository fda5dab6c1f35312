"""Train kept versions again, by seed and time budget. It runs in the sandbox, from a clone of the run.

run_versions.py OUTPUT EXPERIMENTS CACHE TINYSTORIES WIKITEXT LONG_SEEDS VERSION...
"""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

SHORT_MINUTES, LONG_MINUTES, SHORT_SEED_COUNT = 5, 30, 3


def train_version(directory: Path, minutes: int, seed: int, texts: dict[str, str]) -> list[dict[str, Any]]:
    """Train the version in `directory` for `minutes` with `seed`, and return its loss on each text.

    `texts` are the files to score besides the validation set. The script has no flags and saves no model, so
    this edits its source and scores the model in the same process.
    """
    # Cached bytecode would give a run the seed of the one before, whose source has the same size and mtime.
    sys.dont_write_bytecode = True
    os.chdir(directory)
    sys.path.insert(0, str(directory))
    prepare: Any = import_module("prepare")
    prepare.TIME_BUDGET = 60 * minutes
    source, replacement_count = re.subn(
        r"manual_seed\(\d+\)", f"manual_seed({seed})", Path("train.py").read_text()
    )
    if not replacement_count:
        sys.exit(f"{directory.name}: train.py sets no seed")
    Path("seeded.py").write_text(source)
    script: Any = import_module("seeded")
    losses = {"validation": script.val_bpb}
    for name, file in texts.items():
        prepare.VAL_FILENAME = file
        with script.autocast_ctx:
            losses[name] = prepare.evaluate_bpb(script.model, script.tokenizer, script.DEVICE_BATCH_SIZE)
    metadata = {"steps": script.step, "epoch": script.epoch, "gpu": script.torch.cuda.get_device_name()}
    return [{"text": text, "loss": loss} | metadata for text, loss in losses.items()]


def main(
    output: str, experiments: str, cache: str, stories: str, wiki: str, long_seeds: str, *versions: str
) -> None:
    log_rows = map(json.loads, Path(experiments).read_bytes().splitlines())
    commits = [row["commit"] for row in log_rows if row["status"] == "keep"]
    # The log calls the first version "baseline".
    commits[0] = commits[1] + "^"
    shutil.copytree(Path(cache, "huggingface"), Path.home() / ".cache/huggingface")
    (Path.home() / ".cache/autoresearch").symlink_to(Path(cache, "autoresearch"))
    os.environ["HF_HUB_OFFLINE"] = "1"

    # No seed is 42, the seed with which the loop selected its edits.
    runs = [(SHORT_MINUTES, seed + 1) for seed in range(SHORT_SEED_COUNT)] + [
        (LONG_MINUTES, seed + 1) for seed in range(int(long_seeds))
    ]
    with Path(output, "runs.jsonl").open("w") as file:
        for version in map(int, versions):
            (directory := Path.home() / f"version-{version}").mkdir()
            for name in ("prepare.py", "train.py"):
                (directory / name).write_bytes(
                    subprocess.check_output(["git", "show", f"{commits[version]}:{name}"])
                )
            for minutes, seed in runs:
                texts = {"tinystories": stories, "wikitext": wiki} if minutes == LONG_MINUTES else {}
                with ProcessPoolExecutor(1) as executor:
                    for row in executor.submit(train_version, directory, minutes, seed, texts).result():
                        print(
                            json.dumps({"version": version, "minutes": minutes, "seed": seed} | row),
                            file=file,
                        )


if __name__ == "__main__":
    main(*sys.argv[1:])
