"""Edge cases of AlpacaEval's annotations."""

import pytest
from harness_log_support import write_json

import realgain
from realgain.transforms.reading import read_scores


def write_annotations(path, preferences, **fields):
    shared = {"generator_1": "ref", "generator_2": "m", "output_1": "a", "output_2": "b"} | fields
    rows = [
        shared | {"instruction": f"secret {n}", "preference": value} for n, value in enumerate(preferences)
    ]
    return write_json(path, rows)


def test_zero_is_a_draw_and_an_invalid_preference_is_unscored(tmp_path):
    file = write_annotations(tmp_path / "a.json", [2, 0, 1.25, 1, None, -1])
    result = realgain.compare(file)
    assert (result.n_items, result.start, result.end, result.coverage[1].unscored) == (4, 0.5, 0.4375, 2)
    assert "secret" not in read_scores(file).to_csv()


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"generator_1": "old"}, "win_rate,ref against win_rate,old"), ({"output_1": "c"}, "another question")],
)
def test_win_rates_over_different_baselines_are_not_compared(tmp_path, fields, message):
    start, end = (
        write_annotations(tmp_path / "a.json", [1]),
        write_annotations(tmp_path / "b.json", [2], **fields),
    )
    with pytest.raises(realgain.Refusal, match=message):
        realgain.compare(start, end)
