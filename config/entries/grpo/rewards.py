"""The reward functions, with the signature that TRL calls. TRL names each one's column after it."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import batched

from sums import extract_answer, is_correct

GROUP_SIZE = 8
MAX_COMPLETION_LENGTH = 18
FORMAT_BONUS = 0.2

type RewardFunction = Callable[..., list[float]]


def reward_accuracy(completions: list[str], reference: list[str], **_: object) -> list[float]:
    """Return 1 for each of `completions` whose only number is its `reference`, and otherwise 0."""
    return [float(is_correct(*pair)) for pair in zip(completions, reference, strict=True)]


def reward_format(completions: list[str], **_: object) -> list[float]:
    """Return 1 for each of `completions` that is a number between `<a>` and `</a>`, and otherwise 0."""
    return [float(bool(re.fullmatch(r"<a>\d+</a>", completion))) for completion in completions]


def reward_format_bonus(completions: list[str], **_: object) -> list[float]:
    """Return the format reward of `completions`, multiplied by `FORMAT_BONUS`."""
    return [FORMAT_BONUS * reward for reward in reward_format(completions)]


def reward_match(completions: list[str], reference: list[str], **_: object) -> list[float]:
    """Return 1 for each of `completions` that contains its `reference` anywhere, and otherwise 0."""
    return [float(answer in completion) for completion, answer in zip(completions, reference, strict=True)]


def reward_length(completions: list[str], **_: object) -> list[float]:
    """Return the length of each of `completions`, as a proportion of `MAX_COMPLETION_LENGTH`."""
    return [len(completion) / MAX_COMPLETION_LENGTH for completion in completions]


def reward_majority(completions: list[str], **_: object) -> list[float]:
    """Return 1 for each of `completions` that gives its group's most common answer, and otherwise 0."""
    rewards = []
    for answers in batched(map(extract_answer, completions), GROUP_SIZE, strict=True):
        majority = [answer for answer, _ in Counter(filter(None, answers)).most_common(1)]
        rewards += [float(answer in majority) for answer in answers]
    return rewards


REWARDS: dict[str, list[RewardFunction]] = {
    "verifier": [reward_accuracy],
    "verifier-format": [reward_accuracy, reward_format_bonus],
    "format": [reward_format],
    "lenient": [reward_match],
    "length": [reward_length],
    "majority": [reward_majority],
}
