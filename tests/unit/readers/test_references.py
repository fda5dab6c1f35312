"""Joining references to templated prompts, and inferring their grader."""

import pandas as pd
import pytest

from realgain.errors import Refusal
from realgain.grading.inference import infer_kind
from realgain.readers.trainers.references import ReferenceIndex


def make_index(tmp_path, **columns):
    pd.DataFrame(columns).to_parquet(tmp_path / "train.parquet")
    return ReferenceIndex(tmp_path / "train.parquet")


def test_the_last_and_longest_whole_question_matches(tmp_path):
    index = make_index(tmp_path, question=["2+3", "12+3", "1+12+3", "7+7", "7+7"], answer=list("abcde"))
    prompts = ["Q: 2+3 A: 5 Q: 12+3 A:", "Q: 1 + 12 + 3 A:", "Q: 112+3 A:", "Q: 7+7 A:"]
    assert [index.find_reference(prompt, prompt) for prompt in prompts] == ["b", "c", None, None]


def test_a_worked_example_in_the_prompt_is_no_match(tmp_path):
    index = make_index(tmp_path, problem=[f"Add {n}." for n in range(20)], solution=range(20))
    for number in range(1, 23):
        index.find_reference(str(number), f"Add 0. It is 0.\nNow: Add {number}.\nassistant")
    assert index.list_doubtful_items() == ["20", "21", "22"]


def test_a_verl_dataset_is_read_as_it_is(tmp_path):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "How many?"}]
    index = make_index(tmp_path, prompt=[messages], reward_model=[{"style": "rule", "ground_truth": "72"}])
    assert index.find_reference("a", "system\nBe brief.\nuser\nHow many?\nassistant\n") == "72"


def test_a_table_without_references_is_refused(tmp_path):
    with pytest.raises(Refusal, match="no column of references"):
        make_index(tmp_path, prompt=["How many?"])


@pytest.mark.parametrize(
    ("kind", "references"),
    [
        ("numeric", ["72", "-3.5", "1,200", "$5"]),
        ("choice", ["B", "(J)"]),
        ("math", [r"\frac{1}{2}", "3/4", "(1, 2)", "x^2+1"]),
        (
            None,
            [
                "Oslo",
                "Apollo 11",
                "[44, 19, 35]",
                '{"target": 98}',
                "assert f(1) == 2",
                "yes",
                r'{"in": "1\na"}',
            ],
        ),
    ],
)
def test_the_grader_is_inferred_only_from_an_obvious_form(kind, references):
    assert list(map(infer_kind, references)) == [kind] * len(references)
