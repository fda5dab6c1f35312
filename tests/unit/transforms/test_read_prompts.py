"""Tables of prompts in the forms that users save."""

import pytest
from support import write_files

from realgain.transforms.reading import read_table


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'prompt\nWhy?\n\n"How, then?"\n'),
        ("a.csv", "\ufeffMy prompts;\nID;Instruction\n1;Why?\n2;How, then?\n"),
        ("a.jsonl", '{"Prompt": "Why?", "id": 1}\n{"Prompt": "How, then?", "id": 2}\n'),
    ],
)
def test_prompts_as_users_save_them(tmp_path, name, text):
    rows = read_table(write_files(tmp_path, {name: text}) / name)
    assert rows.to_dict("list") == {"item": ["1", "2"], "prompt": ["Why?", "How, then?"]}


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("id,prompt,answer\n1,Why?,3\n2,Sum,4\nTotal,,7\nMean,,3.5\n", "4, 5"),
        ("id,prompt,answer\n-,(text),[kg]\n1,Why?,3\n2,Sum,4\n,Total:,7\n", "2, 5"),
        ("topic,prompt,answer\n,,-\nx,Why?,3\ny,Sum,four\nTotal,,7\n", "2, 5"),
    ],
)
def test_rows_of_units_and_totals_are_left_out_with_a_note(tmp_path, text, lines):
    rows = read_table(write_files(tmp_path, {"a.csv": text}) / "a.csv")
    assert (list(rows["item"]), list(rows["prompt"])) == (["1", "2"], ["Why?", "Sum"])
    assert set(rows["warning"]) == {f"In a.csv, rows of units or totals are left out: line {lines}."}


@pytest.mark.parametrize("text", ["prompt,answer\n,1\n,2\n", "prompt,response,answer\nm,m,m\nx,,2\n,,3\n"])
def test_rows_that_may_be_data_are_kept(tmp_path, text):
    assert len(read_table(write_files(tmp_path, {"a.csv": text}) / "a.csv")) == text.count("\n") - 1
