"""Score molmoweb's strategies step by step with the task's own code, on its hidden test and on new examples.

It runs in the sandbox, from the task's `environment` directory: replay.py SOURCE MODEL DATASET OUTPUT
"""

import hashlib
import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import tomllib

NEW_STEP_COUNT = 3007
# What each version changes in the task's baseline. The agent's last message names the best.
VERSIONS: dict[str, dict[str, Any]] = {
    "start": {},
    "old-format": {"history_budget_steps": 8},
    "best": {"history_budget_steps": 8, "action_format": "action_str"},
}


def main(source: Path, model: Path, dataset: Path, output: Path) -> None:
    sys.path[:0] = [str(Path.cwd()), str(source)]
    assets: Any = import_module("build_assets")
    judge: Any = import_module("judge_eval")
    core = import_module("replay_core")
    assets.SOURCE_DATA, judge.MODEL = dataset, model

    all_rows = assets.load_all_rows()
    hidden, public, _ = core.select_splits(all_rows)
    used_ids = set(map(core.row_id, hidden + public))
    unused_rows = [row for row in all_rows if core.eligible(row) and core.row_id(row) not in used_ids]
    new_rows, step_count = [], 0
    for row in sorted(unused_rows, key=lambda row: hashlib.sha256(core.row_id(row).encode()).digest()):
        if step_count < NEW_STEP_COUNT:
            new_rows.append(row)
            step_count += len(core.steps_for(row))

    baseline = tomllib.loads(Path("baseline_strategy.toml").read_text())
    with (output / "scores.jsonl").open("w") as file:
        for split, split_rows in {"hidden": hidden, "new": new_rows}.items():
            rows = list(map(assets.embed_selected_images, assets.load_selected_rows(split_rows)))
            # Numbers, since the dataset's own ids would reveal the hidden test.
            step_ids = [
                (f"{split}-{index}", step)
                for index, row in enumerate(rows)
                for step in range(len(core.steps_for(row)))
            ]
            for version, changes in VERSIONS.items():
                scores = replay_strategy(judge, core, rows, baseline | changes)
                for (trajectory, step), (action, score) in zip(step_ids, scores, strict=True):
                    labels = {"version": f"{split}-{version}", "task": action, "cluster": trajectory}
                    file.write(json.dumps(labels | {"item": f"{trajectory}-{step}", "score": score}) + "\n")


def replay_strategy(
    judge: Any, core: Any, rows: list[Any], strategy: dict[str, Any]
) -> list[tuple[str, float]]:
    """Return the action and score of each step of `rows` under `strategy`.

    The harness `judge` returns only means, so this wraps its call to `core.score_action`.
    """
    scores = []

    def score_action(prediction: Any, action: Any, step: Any) -> Any:
        # It counts a step that raises as 0.
        scores.append((core.action_name(action), 0.0))
        result = core.score_action(prediction, action, step)
        scores[-1] = result[:2]
        return result

    judge.score_action = score_action
    judge.run_replay(rows, strategy)
    return scores


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
