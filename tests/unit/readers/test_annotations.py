"""Reading a filled annotation sheet."""

import csv
import datetime

import numpy as np
import pandas as pd
import pytest
from annotation_support import (
    fill_labels,
    make_answers,
    read_cells,
    write_workbook,
)
from support import write_files

import realgain
from realgain.errors import Refusal
from realgain.transforms.reading import read_labels
from realgain.utils.files import write_rows


@pytest.fixture
def sheet(tmp_path):
    realgain.sheet(make_answers(), tmp_path / "sheet.xlsx", rows=20)
    return tmp_path / "sheet.xlsx"


@pytest.mark.parametrize("file_format", ["xlsx", ";", "\t", ","])
def test_a_reformatted_sheet_is_read(sheet, file_format):
    rows = sorted(read_cells(sheet), key=lambda row: row[2])
    entered_labels = ["YES", "No", " y ", "0,5", True, 0, None, "n/a", "1", 0.125] * 2
    table = [["My labels"], [], ["Notes", "Label (0 to 1)", "Answer", " ID"]]
    table += [["hm; so", label, row[2], row[0]] for label, row in zip(entered_labels, rows, strict=True)]
    table += [[], [None, 0.5, None, "Average"]]
    if file_format == "xlsx":
        saved = write_workbook(sheet.with_name("saved.xlsx"), notes=[["Be strict"]], mine=table)
    else:
        with (saved := sheet.with_name("saved.csv")).open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, delimiter=file_format).writerows(table)
    labels = (
        make_answers()
        .merge(read_labels(make_answers(), saved), on=["version", "item"])
        .sort_values("response")
    )
    np.testing.assert_array_equal(labels["score_y"], [1, 0, 1, 0.5, 1, 0, np.nan, np.nan, 1, 0.125] * 2)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        *(
            (1, date, "row 3: the label .* looks like a date")
            for date in (datetime.date(2027, 5, 3), "03/05/27", "3-May", "01. Mai", "Mar-05", "1.5.2027")
        ),
        (1, "fine", "row 3: the label 'fine' is not a number"),
        ("yes", 4, "row 3: the label 4 is on another scale"),
        (None, None, "no row has a label yet"),
    ],
)
def test_invalid_labels_are_rejected(sheet, first, second, message):
    first_id, second_id, *_ = (row[0] for row in read_cells(sheet))
    write_workbook(sheet, labels=[["id", "label"], [first_id, first], [second_id, second]])
    with pytest.raises(Refusal, match=message):
        read_labels(make_answers(), sheet)


def test_labels_are_never_misattached_or_lost(sheet):
    first_id, second_id, *_ = (row[0] for row in read_cells(sheet))
    with pytest.raises(Refusal, match=r"row 2: no answer has the id .*20 of 20 ids"):
        read_labels(make_answers().assign(response=lambda rows: rows["response"] + "!"), fill_labels(sheet))
    for text, message in {
        f"id,label\n{first_id},1\n{first_id},0\n": "line 3: the label 0 differs from the 1",
        f"id,label\n{first_id},1\n,0\n": "line 3: a label with no id",
        f'id\tanswer\tlabel\n{first_id}\t"open\t1\n{second_id}\tshut"\t0\n': (
            f"'{second_id}' is not in the id column"
        ),
    }.items():
        with pytest.raises(Refusal, match=message):
            read_labels(make_answers(), write_files(sheet.parent, {"saved.csv": text}) / "saved.csv")


def test_ids_are_stable_across_releases_and_formats(tmp_path):
    row = {"Round": 2, "question_id": 7, "question": "Why?", "completion": "So.\r\nThere. "}
    write_rows(tmp_path / "a.jsonl", [row])
    pd.DataFrame([row]).to_csv(tmp_path / "a.csv")
    for n, table in enumerate((tmp_path / "a.jsonl", tmp_path / "a.csv", pd.DataFrame([row]))):
        realgain.sheet(table, tmp_path / f"{n}.xlsx")
        assert read_cells(tmp_path / f"{n}.xlsx") == [("id-hdggdjrvqdvr", "Why?", "So.\nThere. ", None)]


def test_an_answer_that_two_evaluators_scored_is_labelled_once(sheet):
    table = pd.concat(
        [make_answers().assign(evaluator="a", response=None), make_answers().assign(evaluator="b")]
    )
    realgain.sheet(table, second_sheet := sheet.with_name("again.xlsx"), rows=20)
    assert read_cells(second_sheet) == read_cells(sheet)
    card = realgain.audit(table, evaluator="a", labels=fill_labels(sheet))
    assert (
        card.diagnostics["D1"].value == realgain.audit(make_answers(), labels=sheet).diagnostics["D1"].value
    )
