"""The point at which a flat series starts to rise."""

from itertools import combinations

import numpy as np

from realgain.finding import ALPHA
from realgain.utils.arrays import FloatArray

MIN_POINT_COUNT = 4
RESAMPLE_COUNT = 400


def estimate_onset(values: FloatArray, seed: int) -> tuple[int, int, int] | None:
    """Return the index of the first of `values` that is above the initial level, and its interval's limits.

    The model is a level, a linear rise and another level, fitted by least squares. The interval comes from a
    wild bootstrap of its residuals, drawn from `seed`. The result is None if no rise fits.
    """
    if (count := len(values)) < MIN_POINT_COUNT:
        return None
    last_flat, first_high = np.array(list(combinations(range(count), 2))).T
    ramps = np.clip((np.arange(count) - last_flat[:, None]) / (first_high - last_flat)[:, None], 0, 1)
    ramps -= ramps.mean(axis=1, keepdims=True)
    ramps /= np.linalg.norm(ramps, axis=1, keepdims=True)
    best = int((heights := ramps @ values).argmax())
    if heights[best] <= 0:
        return None
    fitted = values.mean() + heights[best] * ramps[best]
    # Four parameters were fitted, which shrinks the residuals.
    residuals = (values - fitted) * np.sqrt(count / max(count - MIN_POINT_COUNT, 1))
    noise = residuals * np.random.default_rng(seed).normal(size=(RESAMPLE_COUNT, count))
    onsets = last_flat[((fitted + noise) @ ramps.T).argmax(axis=1)] + 1
    onset = int(last_flat[best]) + 1
    margin = int(np.quantile(np.abs(onsets - onset), 1 - ALPHA, method="higher"))
    return onset, max(onset - margin, 1), min(onset + margin, count - 1)
