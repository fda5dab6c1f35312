"""The audit of a training curve against rldoctor, as whole processes."""

import json
import math

from benchmarks.case import REALGAIN, Case
from benchmarks.inputs import create_rng
from benchmarks.timing import Command


def write_trainer_state(file, step_count):
    """Write to `file` the state of a GRPO run of `step_count` steps, with 5 to 50 evaluations."""
    rng, history = create_rng("curve"), []
    evaluation_count, learning_speed, noise = rng.randint(5, 50), rng.uniform(1, 10), rng.uniform(0.05, 0.2)
    for step in range(1, step_count + 1):
        level = 0.7 - 0.4 * math.exp(-learning_speed * step / step_count)
        means = {
            "reward": level,
            "reward_std": 0.4,
            "frac_reward_zero_std": 0.3,
            "entropy": 1 - level,
            "kl": 0.1,
            "loss": 0.01,
            "grad_norm": 1,
            "completions/mean_length": 300,
            "completions/clipped_ratio": 0.05,
        }
        history.append({name: mean * rng.gauss(1, noise) for name, mean in means.items()} | {"step": step})
        if step % max(1, step_count // evaluation_count) == 0:
            history.append({"eval_reward": rng.gauss(level, 0.01), "step": step})
    file.write_text(json.dumps({"global_step": step_count, "log_history": history}, indent=2))


def build_curve_runners(context):
    """Return realgain's and rldoctor's runners for a run of `context.size` steps."""
    write_trainer_state(file := context.directory / "trainer_state.json", context.size)
    return Command([REALGAIN, "audit", file]), Command(
        [context.peer_prefix / "bin/rldoctor", "diagnose", file]
    )


CASES = [
    Case(
        "curve",
        "`audit` on trainer_state.json",
        build_curve_runners,
        peer="rldoctor",
        sizes=(100, 1_000, 10_000),
        unit="steps",
        max_seconds=0.5,
    )
]
