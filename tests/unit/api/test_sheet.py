"""Drawing an annotation sheet."""

import re
import zipfile
from collections import Counter

import numpy as np
import openpyxl
import pytest
from annotation_support import VERSIONS, fill_labels, make_answers, read_cells, select_drawn_rows
from scipy import stats
from support import run_command

import realgain
from realgain.errors import Refusal
from realgain.transforms.reading import read_labels


@pytest.fixture
def sheet(tmp_path):
    realgain.sheet(make_answers(), tmp_path / "sheet.xlsx", rows=20)
    return tmp_path / "sheet.xlsx"


def test_a_sheet_leaks_no_version_score_or_order(tmp_path):
    table = make_answers(300)
    realgain.sheet(table, sheet := tmp_path / "sheet.xlsx", rows=600)
    (worksheet,) = openpyxl.load_workbook(sheet).worksheets
    assert next(worksheet.values) == ("id", "prompt", "answer", "label")
    assert {row[3] for row in read_cells(sheet)} == {None}
    with zipfile.ZipFile(sheet) as archive:
        xml_text = "".join(archive.read(name).decode() for name in archive.namelist())
    assert not re.search(r"ckpt|\bq\d", xml_text)
    assert not any(str(score) in xml_text for score in table["score"] if len(str(score)) == 9)

    displayed = table.reset_index().set_index("response").loc[[row[2] for row in read_cells(sheet)]]
    for hidden_column in (
        displayed["index"],
        displayed["score"],
        displayed["index"] % 300,
        displayed["version"] == VERSIONS[1],
    ):
        assert stats.spearmanr(range(600), hidden_column).pvalue > 0.01
    assert (displayed["item"] == displayed["item"].shift()).sum() < 6


def test_the_draw_is_by_whole_items_whatever_the_order_and_scores(tmp_path):
    table = make_answers(40, samples=3).assign(task=lambda rows: np.where(rows["item"] < "q2", "few", "many"))
    result = realgain.sheet(table, tmp_path / "a.xlsx", rows=21)
    assert (result.answers, result.items, result.of_answers, result.of_items) == (20, 10, 240, 40)
    rows = select_drawn_rows(table, tmp_path / "a.xlsx")
    assert rows.groupby("item")["version"].agg(tuple).tolist() == [VERSIONS] * 10
    assert Counter(rows["task"]) == {"few": 6, "many": 14}
    realgain.sheet(table.sort_values("score").drop(columns="score"), tmp_path / "b.xlsx", rows=21)
    assert read_cells(tmp_path / "a.xlsx") == read_cells(tmp_path / "b.xlsx")
    realgain.sheet(table, tmp_path / "c.xlsx", rows=20, samples=2)
    assert (
        select_drawn_rows(table, tmp_path / "c.xlsx").groupby(["item", "version"]).size().tolist() == [2] * 10
    )


def test_a_later_sheet_brings_a_new_version_to_the_items_labelled(sheet, tmp_path):
    table = make_answers(versions=(*VERSIONS, "new"))
    realgain.sheet(table, second_sheet := tmp_path / "more.xlsx", rows=16, after=sheet)
    assert select_drawn_rows(table, sheet, second_sheet).groupby("item").size().tolist() == [3] * 12
    realgain.sheet(table, final_sheet := tmp_path / "rest.xlsx", rows=1000, after=[sheet, second_sheet])
    assert len(read_labels(table, [fill_labels(sheet), second_sheet, final_sheet])) == len(table)
    with pytest.raises(Refusal, match="every item is on the earlier sheets"):
        realgain.sheet(table, tmp_path / "none.xlsx", after=tmp_path)


def test_a_sheet_is_never_overwritten(sheet, capsys):
    make_answers().to_csv(table := sheet.with_name("answers.csv"))
    before = fill_labels(sheet).read_bytes()
    status, message = run_command(capsys, "sheet", table, sheet)
    assert (status, "may hold labels" in message, sheet.read_bytes()) == (2, True, before)


def test_prompts_that_differ_by_version_get_a_warning(tmp_path):
    table = make_answers().assign(full_prompt=lambda rows: rows["version"] + rows["prompt"])
    assert not realgain.sheet(table, tmp_path / "a.xlsx").warnings
    (warning,) = realgain.sheet(table, tmp_path / "b.xlsx", columns={"prompt": "full_prompt"}).warnings
    assert "may give the version away" in warning
