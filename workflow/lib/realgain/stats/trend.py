"""The change, the best point and a collapse of a noisy, autocorrelated series in which higher is better.

This module uses no numpy, whose import would be a third of the time that the audit of a curve takes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, product
from math import hypot, log, sqrt, sumprod
from statistics import NormalDist, fmean, linear_regression, median

from realgain.finding import ALPHA, Interval
from realgain.stats.student_t import compute_t_critical

MIN_POINT_COUNT = 8
# The noise models that are tried: the autocorrelation of an AR(1) process, of which the last is in effect a
# random walk; and the variance of added white noise, as a multiple of the innovations'.
NOISE_MODELS = (
    *((autocorrelation, 0.0) for autocorrelation in (0.0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.9, 0.95, 0.98, 0.9999)),
    *product((0.9, 0.97), (2.0, 12.0)),
)
# A noise model is plausible within this distance of the highest log-likelihood: a one-sided 95% limit.
LOG_LIKELIHOOD_MARGIN = 1.35
BLOCKS_PER_WINDOW = 8
# The limit of a margin, as a multiple of the range of the moving mean. Above 1, it never excludes zero.
MAX_MARGIN_RATIO = 1.5
MIN_NEIGHBOUR_COUNT = 6
MAX_COLLAPSE_BLOCKS = 30
# A collapse loses this proportion of the level before it, and this many standard deviations of noise.
MIN_COLLAPSE_PROPORTION = 0.25
MIN_COLLAPSE_SCORE = 3.5
MEDIAN_TO_SD = 1.4826


@dataclass(frozen=True)
class Change:
    """A change in a series, with the standard errors from its noise and from its resolution."""

    value: float
    noise_error: float
    df: int
    resolution_error: float
    max_margin: float

    @property
    def is_significant(self) -> bool:
        low, high = self.compute_interval()
        return not low <= 0 <= high

    def compute_interval(self, candidate_count: int = 1) -> Interval:
        """Return the 95% interval, with Bonferroni's correction for one pick among `candidate_count`."""
        alpha = ALPHA / candidate_count
        margin = hypot(
            compute_t_critical(alpha, self.df) * self.noise_error,
            NormalDist().inv_cdf(alpha / 2) * self.resolution_error,
        )
        margin = min(margin, self.max_margin)
        return self.value - margin, self.value + margin


@dataclass(frozen=True)
class NoiseFit:
    """The restricted maximum likelihood fit of one of NOISE_MODELS."""

    autocorrelation: float
    white_ratio: float
    innovation_variance: float
    df: int
    log_likelihood: float


@dataclass(frozen=True)
class Collapse:
    """A lasting fall, from `before` at the index `start` to a mean of `after` from the index `end` on."""

    start: int
    end: int
    before: float
    after: float


def estimate_change(values: Sequence[float], window: int = 1) -> Change | None:
    """Return the mean of the last `window` of `values` minus that of the first `window`.

    The result is None if there are fewer than MIN_POINT_COUNT values, or if all are equal. Its error is the
    largest under any plausible one of NOISE_MODELS.
    """
    if len(values) < MIN_POINT_COUNT or not (resolution := _find_resolution(values)):
        return None
    # Means of blocks bound the cost, and reveal slow noise that the noise of single batches would hide.
    block_size = max(1, window // BLOCKS_PER_WINDOW)
    blocks = _average_blocks(values, len(values) // block_size)
    fits = [fit_noise(blocks, *model) for model in NOISE_MODELS]
    threshold = max(fit.log_likelihood for fit in fits) - LOG_LIKELIHOOD_MARGIN
    variance = max(
        _compute_change_variance(fit, len(blocks), window // block_size)
        for fit in fits
        if fit.log_likelihood >= threshold
    )
    value = fmean(values[-window:]) - fmean(values[:window])
    sums = list(accumulate(values, initial=0.0))
    moving_means = [(b - a) / window for a, b in zip(sums, sums[window:], strict=False)]
    max_margin = MAX_MARGIN_RATIO * (max(moving_means) - min(moving_means))
    # If one item moves a value by `resolution`, at least `value / resolution` items changed.
    return Change(value, sqrt(variance), fits[0].df, sqrt(abs(value) * resolution / window), max_margin)


def build_trend_columns(point_count: int) -> list[list[float]]:
    """Return the regressors of a curve of `point_count` points: a line that may bend in its first third."""
    knots = [2**power for power in range((point_count // 3).bit_length())]
    return [
        [1.0] * point_count,
        *([float(min(index, knot)) for index in range(point_count)] for knot in (*knots, point_count)),
    ]


def fit_noise(values: Sequence[float], autocorrelation: float, white_ratio: float) -> NoiseFit:
    """Return the fit to `values`, around their trend, of noise with `autocorrelation` and `white_ratio`."""
    # A Kalman filter whitens each column. Its gains and variances do not depend on the data.
    gains, scales, state_variance = [], [], 1 / (1 - autocorrelation**2)
    for _ in values:
        scales.append(sqrt(state_variance + white_ratio))
        gains.append(state_variance / (state_variance + white_ratio))
        state_variance = autocorrelation**2 * white_ratio * gains[-1] + 1
    vectors = []
    for column in (*build_trend_columns(len(values)), [value - values[-1] for value in values]):
        vector, prediction = [], 0.0
        for value, gain, scale in zip(column, gains, scales, strict=True):
            vector.append((value - prediction) / scale)
            prediction = autocorrelation * (prediction + gain * (value - prediction))
        vectors.append(vector)
    *pivots, residual_sum = _compute_pivots(vectors)
    df = len(values) - len(pivots)
    log_likelihood = -sum(map(log, scales)) - (sum(map(log, pivots)) + df * log(residual_sum)) / 2
    return NoiseFit(autocorrelation, white_ratio, residual_sum / df, df, log_likelihood)


def estimate_selection_bias(values: Sequence[float], index: int, window: int = 1) -> float | None:
    """Return how much of `values[index]`, picked as the best, is noise; or None for too few values.

    That is its excess over a line through its `window` nearest neighbours, or MIN_NEIGHBOUR_COUNT if that is
    more, up to the expected maximum of the noise.
    """
    if (count := len(values)) < MIN_POINT_COUNT:
        return None
    neighbour_count = max(window, MIN_NEIGHBOUR_COUNT)
    start = min(max(0, index - neighbour_count // 2), count - neighbour_count - 1)
    neighbours = [other for other in range(start, start + neighbour_count + 1) if other != index]
    line = linear_regression([other - index for other in neighbours], [values[other] for other in neighbours])
    curvatures = [abs(a - 2 * b + c) for a, b, c in zip(values, values[1:], values[2:], strict=False)]
    noise_sd = MEDIAN_TO_SD * median(curvatures) / sqrt(6)
    return max(0.0, min(values[index] - line.intercept, noise_sd * sqrt(2 * log(count))))


def find_collapse(values: Sequence[float]) -> Collapse | None:
    """Return the clearest large fall in `values` from which they never recover, or None if there is none."""
    if len(values) < MIN_POINT_COUNT:
        return None
    blocks = _average_blocks(values, min(len(values), MAX_COLLAPSE_BLOCKS))
    differences = [abs(b - a) for a, b in pairwise(blocks) if a != b]
    noise_sd = MEDIAN_TO_SD * median(differences) if len(differences) > 2 else 0.0
    later_maxima = list(accumulate(reversed(blocks), max))[::-1]
    candidates = []
    for start in range(len(blocks) - 1):
        # A single high block is not a level.
        level = min(blocks[max(0, start - 1) : start + 1])
        for end in range(start + 1, len(blocks)):
            fall = level - later_maxima[end]
            # Even the noise of a random walk grows only with the square root of the distance.
            scaled_fall = fall / sqrt(end - start)
            if fall > MIN_COLLAPSE_PROPORTION * abs(level) and scaled_fall > MIN_COLLAPSE_SCORE * noise_sd:
                candidates.append((scaled_fall, start, end))
    if not candidates:
        return None
    _, start, end = max(candidates)
    bounds = _compute_block_bounds(len(values), len(blocks))
    return Collapse(bounds[start + 1] - 1, bounds[end], blocks[start], fmean(values[bounds[end] :]))


def _compute_pivots(vectors: list[list[float]]) -> list[float]:
    """Return the residual sum of squares of each of `vectors` on those before it, by Cholesky's method."""
    factor: list[list[float]] = []
    for vector in vectors:
        row: list[float] = []
        for other, other_row in zip(vectors, factor, strict=False):
            row.append((sumprod(vector, other) - sumprod(row, other_row[:-1])) / other_row[-1])
        factor.append([*row, sqrt(max(sumprod(vector, vector) - sumprod(row, row), 1e-300))])
    return [row[-1] ** 2 for row in factor]


def _compute_block_bounds(point_count: int, block_count: int) -> list[int]:
    return [index * point_count // block_count for index in range(block_count + 1)]


def _average_blocks(values: Sequence[float], block_count: int) -> list[float]:
    bounds = _compute_block_bounds(len(values), block_count)
    return [fmean(values[start:end]) for start, end in pairwise(bounds)]


def _find_resolution(values: Sequence[float]) -> float:
    """Return the smallest gap between two distinct `values`, or 0 if all are equal."""
    return min((b - a for a, b in pairwise(sorted(set(values)))), default=0.0)


def _compute_change_variance(fit: NoiseFit, point_count: int, window: int) -> float:
    """Return the variance, under `fit`, of the difference between the last and the first `window` means."""
    rho, pairs = fit.autocorrelation, [(a, b) for a in range(window) for b in range(window)]
    contrast = fmean(rho ** abs(a - b) - rho ** (point_count - window + a - b) for a, b in pairs)
    return 2 * fit.innovation_variance * (contrast / (1 - rho**2) + fit.white_ratio / window)
