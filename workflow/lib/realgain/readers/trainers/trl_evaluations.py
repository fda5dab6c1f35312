"""Find the completions files that an evaluation overwrote, which TRL does not mark."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

# The hashes of a file's last two distinct prompts, the last one first.
PromptTail = tuple[int, ...]


def find_evaluation_steps(tails: Mapping[int, PromptTail], history: Sequence[Mapping[str, Any]]) -> set[int]:
    """Return those steps of `tails` at which an evaluation ran.

    `history` is the log in trainer_state.json, which may be empty or end before the last step. Every
    evaluation ends with the same prompts, which identifies the steps that `history` does not cover.
    """
    entries = [entry for entry in history if isinstance(entry.get("step"), int)]
    last_logged_step = max((entry["step"] for entry in entries), default=0)
    logged_steps = {entry["step"] for entry in entries if any(key.startswith("eval_") for key in entry)}
    # No training rollout precedes the first step.
    known_steps = (logged_steps | {0}) & tails.keys()
    known_tails = {tails[step][0] for step in known_steps}
    inferred_steps = {step for step, tail in tails.items() if tail[0] in known_tails} or _find_periodic_steps(
        tails
    )
    # An evaluation may follow the last checkpoint at the same step.
    return known_steps | {step for step in inferred_steps if step >= last_logged_step}


def _find_periodic_steps(tails: Mapping[int, PromptTail]) -> set[int]:
    """Return the multiples of an interval that all end with one prompt, and the last step if it does too."""
    steps_by_prompt = defaultdict(list)
    for step in sorted(tails):
        steps_by_prompt[tails[step][0]].append(step)
    for steps in steps_by_prompt.values():
        if len(steps) < 2 or (
            len(steps) == 2 and (len(tails[steps[0]]) < 2 or tails[steps[0]] != tails[steps[1]])
        ):
            continue
        interval = steps[0]
        if not all(
            step in tails and tails[step][0] == tails[interval][0]
            for step in range(interval, max(tails) + 1, interval)
        ):
            continue
        # Unshuffled training data repeats at every step of an epoch.
        pairs = [(step, step + interval) for step in tails.keys() - steps if step + interval in tails]
        repeat_count = sum(tails[first][0] == tails[second][0] for first, second in pairs)
        if 2 * interval in steps and repeat_count < len(pairs) / 2:
            return {step for step in steps if step % interval == 0 or step == max(tails)}
    return set()
