"""Edge cases of MT-Bench's judgements."""

import pytest
from harness_log_support import compare_with_itself, write_json

import realgain
from realgain.measures.head_to_head import compute_judged_win_rate, compute_position_bias
from realgain.transforms.pairwise import read_verdicts


def write_judgements(path, keys, rows):
    shared = {"judge": ["gpt-4", "v1"], "turn": 1}
    return write_json(path, [shared | dict(zip(keys.split(), row, strict=True)) for row in rows])


def test_failed_judgements_and_reruns(tmp_path):
    rows = [("a", 1, 8, "x"), ("a", 1, -1, "x"), ("a", 2, -1, "y"), ("a", 3, 2, "z"), ("a", 3, 4, "z")]
    rows += [("b", 1, 9, "old"), ("b", 1, -1, "new"), ("b", 2, 1, "old"), ("b", 2, 5, "new")]
    file = write_judgements(tmp_path / "s.jsonl", "model question_id score user_prompt", rows)
    rejudged, regenerated = (compare_with_itself(f"{file}#{model}") for model in "ab")
    assert (rejudged.start, rejudged.coverage[0].unscored, rejudged.warnings) == (6, 1, [])
    assert regenerated.start == 5
    assert "The judged answers differ" in regenerated.warnings[0]
    with pytest.raises(realgain.Refusal, match="has no model 'c'"):
        compare_with_itself(f"{file}#c")


def test_pairwise_judgements(tmp_path):
    rows = [(1, "m", "ref", "model_2", "model_2"), (1, "ref", "m", "model_2", "model_2")]
    rows += [
        (2, "m", "ref", "model_1", "model_2"),
        (3, "m", "ref", "error", "tie"),
        (1, "n", "ref", "tie", "tie"),
    ]
    keys = "question_id model_1 model_2 g1_winner g2_winner"
    file = write_judgements(tmp_path / "p.jsonl", keys, rows)
    result = realgain.compare(f"{file}#m")
    assert (result.metric, result.n_items, result.start, result.end) == ("win_rate,ref", 2, 0.5, 0.75)
    verdicts = read_verdicts(file, start="ref", end="m")
    assert (compute_judged_win_rate(verdicts).value, compute_position_bias(verdicts).value) == (0.75, 0.75)
    with pytest.raises(realgain.Refusal, match="no model is in every pair"):
        realgain.compare(write_judgements(file, keys, [*rows, (1, "m", "n", "tie", "tie")]))
