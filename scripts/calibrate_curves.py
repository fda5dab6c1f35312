"""Print the tables of docs/calibration.md on training curves.

python scripts/calibrate_curves.py validation|training|collapse [--trials N] [--seed N]
"""

import numpy as np
from calibrate import compute_grid, main, print_table
from scipy.signal import lfilter

from realgain.measures.curves import Curve, compute_best_point, compute_curve_change, find_curve_collapse
from realgain.readers.trainers.curve_log import Series

ITEM_COUNT = 200
# The rise of the true curve, in standard deviations of the noise.
TRUE_GAIN = 10


def draw_autoregressive(rng, shape, autocorrelation):
    """Return AR(1) series of unit variance along the last axis of `shape`."""
    innovations = rng.standard_normal(shape)
    innovations[..., 1:] *= np.sqrt(1 - autocorrelation**2)
    return lfilter([1], [1, -autocorrelation], innovations)


def draw_item_accuracy(rng, shape, drift):
    """Return the standardised accuracy on fixed items. `drift` is the steady part of the variance."""
    angles = np.linspace(0, np.pi / 2, shape[1])
    start, end = rng.standard_normal((2, shape[0], ITEM_COUNT, 1))
    noise = draw_autoregressive(rng, (shape[0], ITEM_COUNT, shape[1]), 0.7)
    skills = np.sqrt(drift) * (start * np.cos(angles) + end * np.sin(angles)) + np.sqrt(1 - drift) * noise
    return ((skills > 0).mean(axis=1) - 0.5) * 2 * np.sqrt(ITEM_COUNT)


NOISES = {
    "independent": lambda rng, shape: rng.standard_normal(shape),
    "AR(1), 0.6": lambda rng, shape: draw_autoregressive(rng, shape, 0.6),
    "AR(1), 0.95": lambda rng, shape: draw_autoregressive(rng, shape, 0.95),
    "AR(1), 0.97, plus independent": lambda rng, shape: (
        (draw_autoregressive(rng, shape, 0.97) + rng.standard_normal(shape)) / np.sqrt(2)
    ),
    "random walk": lambda rng, shape: rng.standard_normal(shape).cumsum(axis=1) / np.sqrt(shape[1]),
}
ITEM_NOISES = {
    "200 fixed items": lambda rng, shape: draw_item_accuracy(rng, shape, 0),
    "200 fixed items, each drifting steadily": lambda rng, shape: draw_item_accuracy(rng, shape, 0.9),
    # What is particular to the items looks just like a trend.
    "fixed items, with a smooth score": lambda rng, shape: (
        rng.standard_normal((shape[0], 1)) * np.linspace(0, 1, shape[1]) + rng.normal(0, 0.1, shape)
    ),
}


def draw_noise(name, point_count, trials, seed):
    """Return `trials` series of `point_count` points of the noise `name`."""
    return (NOISES | ITEM_NOISES)[name](np.random.default_rng(seed), (trials, point_count))


def make_curve(values, is_validation):
    """Return the curve of the array `values`, which is a validation curve if `is_validation`."""
    return Curve(Series("score", list(range(len(values))), values.tolist()), "score", is_validation, False)


def make_true_curve(point_count):
    """Return `point_count` points that rise by about TRUE_GAIN, fast at first."""
    return TRUE_GAIN * (1 - np.exp(-np.linspace(0, 5, point_count)))


def shows_gain(finding):
    """Return whether a claim that is judged on `finding` survives."""
    return finding.ci is not None and (finding.adjusted_ci or finding.ci)[0] > 0


def format_rates(outcomes):
    """Return the mean of each column of `outcomes` in percent, separated by slashes."""
    return " / ".join(f"{100 * rate:.1f}" for rate in np.mean(outcomes, axis=0))


def compute_validation_cell(name, point_count, trials, seed):
    """Return how often no gain holds, at the last step and at the best; then the coverage and the power."""
    truth, outcomes = make_true_curve(point_count), []
    for noise in draw_noise(name, point_count, trials, seed):
        picked = compute_curve_change(make_curve(noise[: noise.argmax() + 1], True), point_count)
        real = compute_curve_change(make_curve(truth + noise, True))
        is_covered = real.ci[0] <= truth[-1] <= real.ci[1]
        last = compute_curve_change(make_curve(noise, True))
        outcomes.append([shows_gain(last), shows_gain(picked), is_covered, shows_gain(real)])
    return format_rates(outcomes)


def compute_training_cell(name, point_count, trials, seed):
    """Return the coverage of the change between windows, with no gain and with one; then the power."""
    truth, outcomes = make_true_curve(point_count), []
    for noise in draw_noise(name, point_count, trials, seed):
        flat, curve = compute_curve_change(make_curve(noise, False)), make_curve(truth + noise, False)
        low, high = compute_curve_change(curve).ci
        gain = truth[-curve.window :].mean() - truth[: curve.window].mean()
        outcomes.append([flat.ci[0] <= 0 <= flat.ci[1], low <= gain <= high, low > 0])
    return format_rates(outcomes)


def compute_collapse_cell(name, point_count, trials, seed):
    """Return how often a collapse is found in a flat and in a falling curve; then the best value's bias."""
    fall = make_true_curve(point_count) * 2 * (np.arange(point_count) < 0.75 * point_count)
    outcomes, biases = [], []
    for noise in draw_noise(name, point_count, trials, seed):
        curves = [make_curve(values, True) for values in (noise, fall + noise)]
        outcomes.append([find_curve_collapse(curve) is not None for curve in curves])
        best = compute_best_point(curves[0])
        biases.append([best.value, best.value - best.details["selection_bias"]])
    return "{}; {:.2f} to {:.2f}".format(format_rates(outcomes), *np.mean(biases, axis=0))


def make_printer(compute_cell, names, point_counts):
    """Return a function that prints `compute_cell` for the noises `names` at `point_counts`."""

    def print_cells(trials, seed):
        cells = compute_grid(compute_cell, names, point_counts, trials or 1000, seed)
        rows = [[name, *(cells[name, count] for count in point_counts)] for name in names]
        print_table(compute_cell.__doc__, ["Noise", *(f"{count} points" for count in point_counts)], rows)

    return print_cells


if __name__ == "__main__":
    main(
        __doc__,
        validation=make_printer(compute_validation_cell, [*NOISES, *ITEM_NOISES], (8, 20, 60)),
        training=make_printer(compute_training_cell, NOISES, (50, 300)),
        collapse=make_printer(compute_collapse_cell, NOISES, (12, 60)),
    )
