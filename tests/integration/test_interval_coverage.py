"""Coverage and false-alarm rates of the paired comparison, by simulation and exact enumeration."""

import numpy as np
import pytest
from scipy import stats

from realgain.simulation.designs import DESIGNS
from realgain.stats.proportions import estimate_paired_rate_difference


@pytest.mark.parametrize("n", [20, 40])
def test_tango_coverage_by_exact_enumeration(n):
    outcomes = np.array(
        [(gained, lost, n - gained - lost) for gained in range(n + 1) for lost in range(n + 1 - gained)]
    )
    low, high = np.array(
        [estimate_paired_rate_difference(gained, lost, n).ci for gained, lost, _ in outcomes]
    ).T
    for gain in np.arange(0.005, 0.7, 0.01):
        for loss in (1e-9, 0.01, 0.1, 0.25):
            probabilities = stats.multinomial.pmf(outcomes, n, [gain, loss, 1 - gain - loss])
            assert probabilities[(low <= gain - loss) & (gain - loss <= high)].sum() > 0.935


@pytest.mark.parametrize("name", DESIGNS)
def test_intervals_cover_and_tests_hold_their_level(name):
    """A quick guard; scripts/calibrate.py has the trials to hold these to 93.5% and 6%."""
    for items in (20, 300):
        coverage, false_alarm_rate = DESIGNS[name].measure_error_rates(items, trials=500, seed=0)
        assert coverage >= 0.91
        assert false_alarm_rate <= 0.09
