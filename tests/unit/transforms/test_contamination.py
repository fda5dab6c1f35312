"""Finding test items in training data, on planted matches and against a brute-force search."""

import numpy as np
import pandas as pd
import pytest
from objections_support import draw_sentence, find_text_overlap

from realgain.errors import Refusal
from realgain.measures.contamination import compute_contamination_rate
from realgain.stats import ngrams
from realgain.transforms.contamination import find_overlap


def test_planted_overlap_is_found_among_boilerplate(monkeypatch):
    monkeypatch.setattr(ngrams, "BATCH_CHARACTER_COUNT", 5000)
    rng = np.random.default_rng(4)
    template = f"{draw_sentence(rng, 60)} {{}} {draw_sentence(rng, 20)}".format
    bodies = [draw_sentence(rng) for _ in range(40)]
    test, train = list(map(template, bodies)), [template(draw_sentence(rng)) for _ in range(300)]
    assert compute_contamination_rate(find_text_overlap(test, train)).details["caught"] == 0

    train += [
        test[0].upper().replace(" ", " ,\n"),
        bodies[1],
        bodies[2].replace(bodies[2].split()[15], "changed"),
    ]
    train += [f"{test[3]} {draw_sentence(rng)}" for _ in range(50)] + [" ".join(bodies[4].split()[:10])]
    result = find_text_overlap(test, train)
    assert list(result["overlap"]) == ["exact", "near", "near", "exact", *["none"] * 36]
    assert list(result["share"][:5]) == pytest.approx([1, 1, 29 / 30, 1, 1 / 3])
    finding = compute_contamination_rate(result)
    assert (finding.value, finding.details["caught"]) == (0.1, 1)
    assert "(train, row 301)" in finding.examples[0]


def test_short_items_and_filled_templates_raise_no_alarm():
    rng = np.random.default_rng(5)
    story = "Sam has {} apples and buys {} more at the market. How many apples does Sam have now?".format
    test = ["Why?", "", *["Which of these is true?"] * 2, "What is 2+3?", "Solve x-1 = 5"]
    train = ["Why?", "", "Which of these is true?", "What is 2*3?", "Solve x 1 = 5"]
    numbers = [divmod(index, 40) for index in rng.permutation(1600)]
    result = find_text_overlap(
        [*test, *(story(*index) for index in numbers[:50])],
        [*train, *(story(*index) for index in numbers[50:])],
    )
    assert list(result["overlap"]) == ["unchecked"] * 4 + ["none"] * 52
    assert compute_contamination_rate(find_text_overlap(["Why?"], ["Why?"])).details["caught"] is None
    chinese = "小明有五个苹果他又买了三个现在他一共有多少个苹果呢"
    assert find_text_overlap([chinese], [f"问题。{chinese}答案是八"])["overlap"].item() == "exact"


def test_near_match_coverage_equals_that_of_a_brute_force_search():
    rng = np.random.default_rng(6)
    test = [draw_sentence(rng).split() for _ in range(30)]
    train = [
        [word if rng.random() < 0.85 else "x" for word in [*test[index % 30], "y"]] for index in range(90)
    ]

    def compute_coverage(test_tokens, train_tokens):
        train_ngrams = {tuple(train_tokens[start : start + 5]) for start in range(len(train_tokens))}
        starts = [start for start in range(26) if tuple(test_tokens[start : start + 5]) in train_ngrams]
        return len({start + offset for start in starts for offset in range(5)}) / 30

    result = find_text_overlap(list(map(" ".join, test)), list(map(" ".join, train)))
    assert list(result["share"]) == pytest.approx(
        [max(compute_coverage(tokens, row) for row in train) for tokens in test]
    )


def test_overlap_reads_chats_and_several_files(tmp_path):
    question = "How many legs do three spiders and two ants have in all?"
    chat = [{"role": "user", "content": question}, {"role": "assistant", "content": "36"}]
    pd.DataFrame({"messages": [chat]}).to_parquet(tmp_path / "a.parquet")
    (tmp_path / "b.jsonl").write_text('{"messages": "half a pair \\ud83d"}\n{"messages": null}\n')
    (test := tmp_path / "test.txt").write_text(f"ID;Question\n7;{question}\n")
    result = find_overlap(tmp_path, test, "question", "messages")
    assert result[["item", "overlap", "train_place"]].to_numpy().tolist() == [
        ["7", "exact", "a.parquet, row 1"]
    ]
    with pytest.raises(Refusal, match=r"a\.parquet: there is no column 'question'"):
        find_overlap(tmp_path, test, "question")
