"""Edge cases of lighteval logs."""

import pandas as pd

import realgain


def test_lighteval_old_layout_pairs_on_the_question(tmp_path):
    rows = pd.DataFrame(
        {"example": list("xyzz"), "predictions": "p", "metrics": [{"em": s} for s in (1, 0, 0, 0)]}
    )
    rows.to_parquet(start := tmp_path / "details_lighteval|gsm8k|5_2025-01-01T00-00-00.1.parquet")
    rows[::-1].to_parquet(end := tmp_path / "details_gsm8k|0_2025-02-01T00-00-00.1.parquet")
    result = realgain.compare(start, end)
    assert (result.n_items, result.start, result.gained) == (4, 0.25, 0)
