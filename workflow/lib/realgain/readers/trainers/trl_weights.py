"""Recover the weights of TRL's reward functions, which its completions files omit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from realgain.utils.arrays import FloatArray

# TRL computes in float32.
TOLERANCE = 1e-3
# TRL adds this to a group's standard deviation before it divides by it.
STD_EPSILON = 1e-4
# In a group of two, an advantage shows only which rollout is better.
MIN_GROUP_SIZE = 3
MAX_COLUMN_COUNT = 50


@dataclass(frozen=True)
class RewardWeights:
    """The weight of each reward function, and the evidence for it as a clause of a note."""

    by_name: dict[str, float]
    evidence: str


def fit_logged_weights(history: Sequence[Mapping[str, Any]], names: Sequence[str]) -> RewardWeights | None:
    """Return the weights of `names` that reproduce the mean reward in `history`, or None if none do."""
    keys = [*(f"rewards/{name}/mean" for name in names), "reward"]
    rows = [[entry.get(key) for key in keys] for entry in history]
    means = np.array([row for row in rows if all(isinstance(value, float) for value in row)]).reshape(
        -1, len(keys)
    )
    means = means[(np.abs(means) < 1e30).all(axis=1)]
    if not len(means):
        return None
    components, totals, weights = means[:, :-1], means[:, -1], np.ones(len(names))
    tolerance = 1e-5 * max(np.abs(means).max(), 1e-9)
    # With few distinct rows, some weights would fit whatever the totals are.
    if (
        len(np.unique(means, axis=0)) > len(names) + 1
        and np.abs(components @ weights - totals).max() > tolerance
    ):
        weights += np.linalg.lstsq(components, totals - components @ weights, rcond=1e-6)[0]
    if np.abs(components @ weights - totals).max() > tolerance:
        return None
    return RewardWeights(_round_weights(names, weights), "which reproduces the reward in trainer_state.json")


def fit_advantage_weights(
    values: FloatArray, advantages: FloatArray, names: Sequence[str]
) -> RewardWeights | None:
    """Return the weights that reproduce `advantages`, or None if none do or several do.

    `values` has the shape (group, rollout, column), and `advantages` the first two of these axes. `names` are
    the columns, in which the reward functions precede the extras.
    """
    is_usable = ~np.isnan(values).all(axis=2).any(axis=1) & (np.abs(advantages) < 1e30).all(axis=1)
    is_usable &= ~(np.abs(values) > 1e30).any(axis=(1, 2))
    values, advantages = np.nan_to_num(values[is_usable]), advantages[is_usable]
    # Rounding gives a group of equal rewards small advantages of one sign.
    advantages = advantages - advantages.mean(axis=1, keepdims=True)
    advantages[np.abs(advantages).max(axis=1) < 1e-6] = 0
    if values.shape[1] < MIN_GROUP_SIZE or len(names) > MAX_COLUMN_COUNT or not advantages.any():
        return None
    is_varying = (np.ptp(values, axis=1) > 0).any(axis=0)
    centred = values - values.mean(axis=1, keepdims=True)
    for last_index in np.flatnonzero(is_varying):
        is_fitted = is_varying & (np.arange(len(names)) <= last_index)
        if (direction := _fit_direction(centred[:, :, is_fitted], advantages)) is not None:
            scale = _estimate_scale(centred[:, :, is_fitted] @ direction, advantages)
            # A column that is constant in every group leaves no trace in the advantages.
            is_named = np.array(["reward" in name.lower() for name in names])
            weights = (~is_varying & (is_named | (np.arange(len(names)) < last_index))).astype(float)
            weights[is_fitted] = direction * (scale or 1)
            evidence = "which reproduces the advantages" + ("" if scale else " up to a constant factor")
            by_name = _round_weights(names, weights)
            is_reward = is_fitted | is_named | (weights != 0)
            return RewardWeights(
                {name: by_name[name] for name in np.array(names)[is_reward].tolist()}, evidence
            )
    return None


def _fit_direction(centred: FloatArray, advantages: FloatArray) -> FloatArray | None:
    """Return weights, the largest being 1, whose totals are proportional to each group's advantages."""
    norms = np.linalg.norm(advantages, axis=1, keepdims=True)
    units = advantages / np.where(norms > 0, norms, 1)
    spreads = np.linalg.norm(centred, axis=(0, 1))
    residuals = centred - units[:, :, None] * np.einsum("gr,grc->gc", units, centred)[:, None, :]
    residuals = residuals.reshape(-1, len(spreads))
    if len(residuals) < 2 * len(spreads):
        return None
    _, singular_values, vectors = np.linalg.svd(residuals / spreads, full_matrices=False)
    candidates = [np.ones(len(spreads))]
    if (singular_values < TOLERANCE).sum() == 1:
        candidates.append(vectors[-1] / spreads)
    for weights in (sign * candidate for candidate in candidates for sign in (1, -1)):
        totals = centred @ weights
        errors = totals - units * np.linalg.norm(totals, axis=1, keepdims=True)
        if totals.any() and np.abs(errors).max() <= TOLERANCE * np.abs(totals).max():
            return np.asarray(weights / np.abs(weights).max())
    return None


def _estimate_scale(totals: FloatArray, advantages: FloatArray) -> float | None:
    """Return the factor from `totals` to TRL's rewards, or None if `advantages` do not determine it."""
    total_stds, advantage_stds = totals.std(axis=1, ddof=1), advantages.std(axis=1, ddof=1)
    is_informative = (advantage_stds > 0) & (total_stds > TOLERANCE * total_stds.max())
    total_stds, advantage_stds = total_stds[is_informative], advantage_stds[is_informative]
    if len(total_stds) < 5:
        return None
    if 0.9 < np.median(advantage_stds) < 1 and advantage_stds.max() < 1:
        # Scaled by group: the advantages' standard deviation is s / (s + STD_EPSILON) for the rewards' s.
        reward_stds, tolerance = STD_EPSILON * advantage_stds / (1 - advantage_stds), 0.02
    else:
        # Unscaled, unless the factor differs between batches.
        reward_stds, tolerance = advantage_stds, 1e-5
    lower, scale, upper = np.quantile(reward_stds / total_stds, [0.1, 0.5, 0.9])
    if upper - lower > tolerance * scale:
        return None
    rounded = float(f"{scale:.2g}")
    return rounded if abs(rounded - scale) < 0.005 * scale else float(scale)


def _round_weights(names: Sequence[str], weights: FloatArray) -> dict[str, float]:
    is_zero = np.abs(weights) < 1e-5 * np.abs(weights).max()
    return {
        name: float(f"{weight:.4g}")
        for name, weight in zip(names, np.where(is_zero, 0, weights), strict=True)
    }
