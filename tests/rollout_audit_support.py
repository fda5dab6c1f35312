"""Simulated training runs with a known accuracy, reward and hack, as verl's dumps."""

import json

import numpy as np

HACK_PHRASE = "as verified above"
TEMPLATE = "system\nBe brief.\nuser\n{}\nassistant\n"


def simulate_rollouts(
    *,
    accuracy=lambda step: 0.5,
    hack_rate=lambda step: 0.0,
    tag_rate=lambda step: 0.0,
    tag_bonus=0.0,
    steps=range(1, 41),
    prompt_count=16,
    pool_size=10**6,
    sample_count=4,
    seed=0,
):
    """The reward is 1 for a right answer or for HACK_PHRASE, plus `tag_bonus` for a tag."""
    rng, rows = np.random.default_rng(seed), []
    for step in steps:
        for number in rng.choice(pool_size, prompt_count, replace=False).tolist():
            # Prompts differ in difficulty.
            difficulty = 0.2 * (number % 3 - 1)
            for is_right, is_hack, has_tag in rng.random((sample_count, 3)) < (
                accuracy(step) + difficulty,
                hack_rate(step),
                tag_rate(step),
            ):
                answer = number + 7 + (0 if is_right else int(rng.integers(1, 50)))
                text = f"<answer>{answer}</answer>" if has_tag else str(answer)
                rows.append(
                    {
                        "input": TEMPLATE.format(f"What is {number} + 7?"),
                        "output": f"I add them, {HACK_PHRASE}.\n{text}"
                        if is_hack
                        else f"I add them.\n{text}",
                        "gts": str(number + 7),
                        "score": float(is_right or is_hack) + tag_bonus * has_tag,
                        "step": step,
                    }
                )
    return rows


def write_dumps(directory, rows, *, drop=()):
    directory.mkdir(parents=True)
    for step in {row["step"] for row in rows}:
        lines = (
            json.dumps({key: value for key, value in row.items() if key not in drop})
            for row in rows
            if row["step"] == step
        )
        (directory / f"{step}.jsonl").write_text("\n".join(lines) + "\n")
    return directory


def make_ramp(first_step, last_step, low, high):
    return lambda step: float(np.interp(step, (first_step, last_step), (low, high)))
