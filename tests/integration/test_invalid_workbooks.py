"""Workbooks that are ambiguous, corrupt or beyond a limit."""

import zipfile

import pytest
from annotation_support import write_workbook

from realgain.errors import Refusal
from realgain.io import workbook
from realgain.transforms.reading import read_scores


def test_invalid_workbooks_are_rejected(tmp_path):
    rows = [["item", "score"], ["a", 1]]
    with pytest.raises(Refusal, match="could be on any of 'first', 'second'"):
        read_scores(write_workbook(tmp_path / "two.xlsx", first=rows, second=rows))
    with pytest.raises(Refusal, match="row 1: no 'score' column among item, mark"):
        read_scores(write_workbook(tmp_path / "mark.xlsx", first=[["item", "mark"]]))

    valid_archive = zipfile.ZipFile(write_workbook(tmp_path / "good.xlsx", first=rows))
    for mutate, message in (
        (lambda xml: xml[:-100], "cut off or damaged"),
        (lambda xml: xml.replace(b'<row r="2"', b'<row r="999999999"'), "limit of 1,048,576 rows"),
        (lambda xml: xml + b" " * workbook.MAX_WORKBOOK_BYTES, "limit of 256 MiB"),
    ):
        with zipfile.ZipFile(
            invalid_file := tmp_path / "bad.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as copy:
            for name in valid_archive.namelist():
                copy.writestr(
                    name, mutate(valid_archive.read(name)) if "sheet2" in name else valid_archive.read(name)
                )
        with pytest.raises(Refusal, match=message):
            read_scores(invalid_file)
