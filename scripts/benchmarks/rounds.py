"""Print how the cost of the `checkpoints` template grows with its rounds, on a scripted engine.

cd scripts && python -m benchmarks.rounds [--rounds 5 50] [--prompts 300]

It exits with 1 if any cost grows by over 1.1 times the factor of the rounds.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

import yaml

from benchmarks.case import REALGAIN
from benchmarks.timing import CHECKOUT, CHILD_VARIABLES, Command

MAX_GROWTH_OVER_LINEAR = 1.1
# The scripted engine appends a number below a million, which serves as a judge's score.
ANSWER_PREFILL = "This sentence gives an answer the length of a real one. " * 18
JUDGE_STEPS = ("verdicts", "fake-verdicts")
FLAGS_BY_RUN = {
    "`run --plan`": ["--plan"],
    "`run`": [],
    "`run --forcerun measure`": ["--forcerun", "measure"],
}


def write_project(directory, round_count, prompt_count):
    """Write the template to `directory`, with `round_count` scripted rounds and `prompt_count` prompts."""
    entry_directory = directory / "config/entries/loop"
    shutil.copytree(CHECKOUT / "config/templates/checkpoints", entry_directory)
    for name in ["reward", *(f"checkpoints/round_{index}" for index in range(round_count))]:
        (entry_directory / name).mkdir(parents=True)
        (entry_directory / name / "config.json").write_text(json.dumps({"name": name}))
        (entry_directory / name / "model.safetensors").touch()
    prompts = "".join(f"{index},What is the answer to question {index}?\n" for index in range(prompt_count))
    (entry_directory / "prompts.csv").write_text(f"id,prompt\n{prompts}")

    entry = yaml.safe_load((entry_directory / "entry.yaml").read_text())
    steps = entry["steps"]
    entry["models"]["reward"] = {"folder": "reward"}
    steps["answers"]["sampling"]["opening"] = ANSWER_PREFILL
    for name in ("scores", "fake-scores"):
        steps[name]["with"] = {"grader": "judge_score", "scale": [0, 10**6]}
    # A scripted fixed judge replaces the reward model, which only the real engine can run.
    steps["rewards"] = steps["truth"] | {"prompt": "{{prompt}} {{response}}", "reward_for": None}
    steps["truth"] = steps["scores"] | {"needs": {"answers": "rewards"}}
    (entry_directory / "entry.yaml").write_text(yaml.safe_dump(entry, sort_keys=False))


def measure_costs(round_count, prompt_count):
    """Return each cost of the template by name, for `round_count` rounds and `prompt_count` prompts."""
    python_path = f"PYTHONPATH={CHILD_VARIABLES['PYTHONPATH']}:{CHECKOUT / 'tests/plugins'}"
    costs = {}
    with tempfile.TemporaryDirectory() as name:
        write_project(directory := Path(name), round_count, prompt_count)
        for label, flags in FLAGS_BY_RUN.items():
            argv = [
                "env",
                python_path,
                REALGAIN,
                "run",
                "loop",
                "--cores=2",
                *flags,
                "--config",
                "engine=stub",
            ]
            timing = Command(argv, directory=directory).measure_once()
            costs[f"{label}, wall seconds"] = timing.wall_seconds
            costs[f"{label}, CPU seconds"] = timing.cpu_seconds
            costs[f"{label}, peak MB"] = timing.memory_mb
        card = json.loads((directory / "results/loop/card.json").read_text())
    judge_call_count = sum(
        sum(summary["engines"].values())
        for step, summary in card["generations"].items()
        if step.partition(".")[0] in JUDGE_STEPS
    )
    return {"Judge calls": judge_call_count} | costs


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, nargs=2, default=[5, 50])
    parser.add_argument("--prompts", type=int, default=300)
    options = parser.parse_args()
    smaller, larger = (measure_costs(round_count, options.prompts) for round_count in options.rounds)
    ratios = {name: larger[name] / smaller[name] for name in smaller}
    print("| Cost | {} rounds | {} rounds | Ratio |\n|---|---|---|---|".format(*options.rounds))
    for name, ratio in ratios.items():
        print(f"| {name} | {round(smaller[name], 1):,} | {round(larger[name], 1):,} | {ratio:.1f} |")
    return max(ratios.values()) > MAX_GROWTH_OVER_LINEAR * options.rounds[1] / options.rounds[0]


if __name__ == "__main__":
    sys.exit(main())
