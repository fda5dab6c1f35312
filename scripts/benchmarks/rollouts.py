"""`realgain audit` on a trainer's rollouts."""

import json

from benchmarks.case import REALGAIN, Case
from benchmarks.inputs import create_rng, create_text_sampler
from benchmarks.timing import Command

# With the other fields, a line has about 4 kB.
PROMPT_LENGTH, MEAN_RESPONSE_LENGTH = 400, 3450


def write_verl_dumps(directory, rollout_count):
    """Write `rollout_count` training rollouts without references to `directory`, in verl's layout."""
    draw_text = create_text_sampler(rng := create_rng("rollouts"))
    directory.mkdir(parents=True)
    group_size = rng.choice([4, 5, 8, 16])
    step_count = max(1, min(rng.choice([50, 125, 250, 500]), rollout_count // group_size))
    for step in range(1, step_count + 1):
        with (directory / f"{step}.jsonl").open("w", encoding="utf-8") as file:
            for index in range(rollout_count // step_count):
                group, sample = divmod(index, group_size)
                if not sample:
                    prompt = f"user\n{draw_text(PROMPT_LENGTH)}\nassistant\n"
                record = {
                    "input": prompt,
                    "output": draw_text(round(MEAN_RESPONSE_LENGTH * rng.uniform(0.5, 1.5))),
                    "gts": None,
                    "score": float(rng.random() < 0.3 + 0.4 * step / step_count),
                    "step": step,
                    "uid": f"prompt-{step}-{group}_{sample}_0",
                }
                file.write(json.dumps(record, ensure_ascii=False) + "\n")


def build_rollout_runners(context):
    """Return the runner that audits generated verl dumps."""
    run_directory = context.directory / f"verl-{context.size}"
    write_verl_dumps(run_directory / "rollouts", context.size)
    return [Command([REALGAIN, "audit", run_directory, "--json=-"])]


CASES = [
    Case(
        "rollouts",
        "`audit`, verl's dumps",
        build_rollout_runners,
        sizes=(100_000, 1_000_000),
        unit="rollouts",
        max_seconds_at_any_size=60,
        max_memory_mb=1500,
    )
]
