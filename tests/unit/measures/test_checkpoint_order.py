"""The order of checkpoints whose names hold decimal numbers."""

import pandas as pd
import pytest

from realgain.measures.checkpoint_selection import select_best_checkpoint


@pytest.mark.parametrize(
    ("row_order", "order"),
    [
        ("e0.25 e0.5 e0.75 e1.0", "e0.25 e0.5 e0.75 e1.0"),
        ("v1.10 v1.8 v1.9", "v1.8 v1.9 v1.10"),
        ("1.1 1.10 1.2 1.3", "1.1 1.2 1.3 1.10"),
    ],
)
def test_fractions_of_an_epoch_are_not_read_as_releases(row_order, order):
    rounds = order.split()
    scores = pd.DataFrame(
        {"version": name, "item": item, "score": item % 2 + 9 * (name == rounds[1])}
        for name in row_order.split()
        for item in range(20)
    )
    finding = select_best_checkpoint(scores, start=rounds[0], end=rounds[-1])
    assert finding.details["best"] == rounds[1]
    assert [point.label for point in finding.plot.points] == rounds[1:]
