"""Pairing answers in both orders, and parsing verdicts from replies and files."""

import numpy as np
import pandas as pd
import pytest

from realgain.errors import Refusal
from realgain.measures.head_to_head import compute_judged_win_rate
from realgain.measures.length_bias import compute_length_controlled_win_rate
from realgain.transforms.pairwise import pair_answers, read_verdicts


def test_every_answer_is_paired_in_both_orders_or_counted():
    answers = pd.DataFrame(
        [
            ("start", "007", 0, "s", "Why?", 1),
            ("start", "lonely", 0, "s", "Who?", 1),
            ("start", "withheld", 0, "s", "How?", 1),
            ("end", "007", 0, "e0", "Why?", 2),
            ("end", "007", 1, "e1", "Why?", 3),
            ("end", "withheld", 0, None, "How?", 0),
        ],
        columns=["version", "item", "sample", "response", "question", "tokens"],
    )
    pairs = pair_answers(answers)
    assert list(zip(pairs["first"], pairs["second"], pairs["first_tokens"], strict=True)) == [
        ("s", "e0", 1),
        ("e0", "s", 2),
        ("s", "e1", 1),
        ("e1", "s", 3),
    ]
    assert set(pairs["question"]) == {"Why?"}
    assert pairs["sample"].is_unique
    result = compute_judged_win_rate(read_verdicts(pairs.assign(response=["B", "A", "tie", "[[A]]"])))
    assert (result.value, result.details["unpaired"], result.details["n_items"]) == (0.875, 3, 1)


@pytest.mark.parametrize(
    ("reply", "first_wins"),
    [
        ({"response": "A is thorough, B is right. [[B]]"}, 0),
        ({"response": "Verdict: tie"}, 0.5),
        ({"response": "A", "finish_reason": "length"}, 1),
        ({"response": "Response A is longer, but", "finish_reason": "length"}, np.nan),
        ({"response": "I cannot say."}, np.nan),
        ({"response": None}, np.nan),
        ({"response": "B", "choice_logprobs": {" A": -3, " B": -3 + np.log(2), "tie": -3}}, 0.375),
    ],
)
def test_a_reply_gives_the_first_answers_win_probability(reply, first_wins):
    row = {"item": 1, "first_version": "b", "second_version": "a"} | reply
    verdict_table = read_verdicts(pd.DataFrame([row]), start="a", end="b")
    assert verdict_table["end_wins"].item() == pytest.approx(first_wins, nan_ok=True)


def test_verdicts_from_a_spreadsheet(tmp_path):
    rows = ["1;mine;base;Mine", "1;base;mine;B", "2;mine;base;tie", "2;base;mine;a", "2;base;other;A"]
    (file := tmp_path / "v.csv").write_text(
        "\n".join(["\ufeffVotes", "Question ID;Model A;Model B;Winner", *rows])
    )
    verdict_table = read_verdicts(file, start="base", end="mine")
    assert compute_judged_win_rate(verdict_table).value == 0.625
    with pytest.raises(Refusal, match=r"texts .* or lengths"):
        compute_length_controlled_win_rate(verdict_table)
    with pytest.raises(Refusal, match="give a `start` and an `end`, from: mine, base, other"):
        read_verdicts(file)
    file.write_text("item,model_a,model_b,winner\n1,mine,base,left\n1,base,mine,tie\n")
    with pytest.raises(Refusal, match="Give `labels` and `tie`, from: left"):
        read_verdicts(file, start="base", end="mine")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,Base,mine,0,9,5", "seem to be one name"),
        ("1,base,mine,2,9,5", "line 3: `first_wins` must be from 0 to 1, got 2"),
        ("1,base,mine,0,1.200,5", "line 3: lengths must be integers"),
        ("1,base,mine,0,5,9", "item '1' has no lengths, or they differ"),
        (",base,mine,0,9,5", "line 3: the item is empty"),
    ],
)
def test_invalid_verdicts_are_rejected(tmp_path, row, message):
    (file := tmp_path / "v.csv").write_text(
        f"item,model_a,model_b,first_wins,length_a,length_b\n1,mine,base,1,5,9\n{row}\n"
    )
    with pytest.raises(Refusal, match=message):
        compute_length_controlled_win_rate(read_verdicts(file, start="base", end="mine"))
