"""What the names of a trainer's scalar series mean."""

import re
from collections.abc import Iterable

# Each tuple holds patterns for normalised names, in order of preference.
TRAINING_PATTERNS = (
    "reward",
    "critic/score/mean",
    "critic/rewards/mean",
    "env/all/reward/total",
    "agg/all/[^/]+/reward/mean",
    "agg/effective/[^/]+/reward/mean",
    "reward(/all)?/mean",
    "objective/scores",
    "loss|train_mean_nll",
)
VALIDATION_PATTERNS = (
    r"val-core/.+/mean@\d+",
    "val/test_score/.+",
    "(eval_|val/)reward",
    "eval_[^/]+_reward",
    r"eval_.+/all/[^/]+/avg@\d+",
    r"eval_.+/avg@\d+",
    "eval_.+_pass1",
    "test/env/all/reward/total",
    "(eval_|val/|validation/)accuracy",
    "(eval_|val/)loss|test/nll",
    "eval_[^/]+_loss",
)
LENGTH_PATTERNS = (
    "completions/mean_length",
    "completion_length|response_length(/mean)?|env/all/ac_tokens_per_turn",
)
TRUNCATION_PATTERNS = (
    "completions/clipped_ratio|response_length/clip_ratio|agg/effective/[^/]+/is_truncated/mean",
)
ENTROPY_PATTERNS = ("(actor/|optim/)?entropy(/all/mean)?", "actor/entropy_loss")
ZERO_VARIANCE_PATTERNS = ("frac_reward_zero_std",)
VALIDATION_PREFIX_PATTERN = re.compile(r"(eval|val|valid|validation|test)[-_/]")
LOSS_PATTERN = re.compile(r"(^|[-_/])(loss|nll|perplexity|ppl|wer|cer)$")


def normalise_series_name(name: str) -> str:
    """Return `name` as trainer_state.json spells it, since transformers renames it for other loggers."""
    return re.sub("^eval/", "eval_", name.lower().removeprefix("train/"))


def match_series_names(names: Iterable[str], patterns: Iterable[str]) -> list[str]:
    """Return those `names` that match the first of `patterns` that any of them matches."""
    normalised_names = {name: normalise_series_name(name) for name in names}
    for pattern in patterns:
        if matches := [name for name, key in normalised_names.items() if re.fullmatch(pattern, key)]:
            return matches
    return []


def is_validation_name(name: str) -> bool:
    """Return whether the series `name` was computed on validation data."""
    return bool(VALIDATION_PREFIX_PATTERN.match(name.lower()))


def is_loss_name(name: str) -> bool:
    """Return whether lower is better in the series `name`."""
    return bool(LOSS_PATTERN.search(name.lower()))
