"""Simulated loops with partial labels."""

import numpy as np

from realgain.simulation.labelled_loops import LabelledLoop

# Its truth peaks in round 2, while its score keeps rising.
PEAKED_LOOP = LabelledLoop(curve=(0, 0.3, 0.6, 0.2, -0.2), inflation=2)


def simulate_labelled_rows(loop, items, seed=0):
    return loop.simulate_rows(items, np.random.default_rng(seed))
