"""Annotation sheets through LibreOffice, through the pipeline, and over many draws."""

import csv
from collections import Counter

import numpy as np
import openpyxl
import pandas as pd
import pytest
from annotation_support import (
    VERSIONS,
    fill_labels,
    make_answers,
    parse_quality,
    select_drawn_rows,
    write_workbook,
)
from scipy import stats
from support import run_command, write_files

import realgain
from realgain.errors import Refusal
from realgain.transforms.reading import read_labels, read_scores
from realgain.utils.files import write_rows

EDGE_CASE_TEXTS = [
    "=1+1",
    "=SUM(D2:D9)",
    "+1",
    "-2",
    "@home",
    "007",
    "1e5",
    "3/5",
    "TRUE",
    "#N/A",
    "'quoted",
    '"never closed',
    "  indented\n\tand tabbed; a, b",
    "a_x000D_b_x000A_x0009_c _x9_ _x005F_",
    "<b>&amp;</b>",
    "模型 \N{GRINNING FACE}" * 900,
    "word " * 9000,
    "x" * 40_000,
    "line\n" * 100 + "end",
    "",
]


# LibreOffice's options: the separator's code, the quote's, and UTF-8.
CSV_EXPORT_FILTER = "csv:Text - txt - csv (StarCalc):{},34,76"


def test_two_sheets_repeat_nothing_and_give_every_answer_the_same_chance(tmp_path):
    table, observed = make_answers(6, samples=2), Counter()
    for seed in range(60):
        first, second = (tmp_path / f"{seed}{letter}.xlsx" for letter in "ab")
        realgain.sheet(table, first, rows=2, seed=seed)
        realgain.sheet(table, second, rows=4, seed=seed + 100 * (seed % 2), after=first)
        assert select_drawn_rows(table, first, second).groupby("item").size().tolist() == [2] * 3
        observed.update(
            select_drawn_rows(table, first, second).loc[lambda rows: rows["version"] == VERSIONS[0]].index
        )
    assert len(observed) == 12
    assert stats.chisquare(list(observed.values())).pvalue > 0.01


def test_a_real_spreadsheet_keeps_each_answer_as_text_and_each_label(spreadsheet, tmp_path):
    displayed = {text: text for text in EDGE_CASE_TEXTS} | {"a\0b\x1bc\r\nd\ud800": "a\\x00b\\x1bc\nd\\ud800"}
    rows = [{"item": n, "prompt": f"={n}", "response": text} for n, text in enumerate(displayed)]
    write_rows(table := tmp_path / "answers.jsonl", rows)
    realgain.sheet(table, sheet := tmp_path / "sheet.xlsx")
    worksheet = openpyxl.load_workbook(sheet).active
    for _, _, answer, _ in worksheet.iter_rows(min_row=2):
        lines = max(len((answer.value or "").splitlines()), len(answer.value or "") / 85)
        assert 15 * lines <= worksheet.row_dimensions[answer.row].height <= 409

    with spreadsheet(sheet, CSV_EXPORT_FILTER.format(44)).open(newline="", encoding="utf-8") as file:
        observed = pd.DataFrame(csv.DictReader(file)).groupby("id")[["prompt", "answer"]].sum()
    assert dict(observed.to_numpy()) == {f"={n}": text for n, text in enumerate(displayed.values())}

    document = openpyxl.load_workbook(sheet)
    for name, *_, label in document.active.iter_rows(min_row=2):
        label.value = label.value or f"{observed['prompt'][name.value][1:]},5"
    document.save(sheet)
    for kind in ("xlsx", CSV_EXPORT_FILTER.format(59), CSV_EXPORT_FILTER.format(9)):
        labels = read_labels(table, spreadsheet(sheet, kind))
        assert labels["score"].tolist() == [n + 0.5 for n in range(len(displayed))]


def test_an_entry_waits_for_its_sheet_and_then_takes_it_as_truth(project):
    directory = project.write_entry(
        "mine",
        files={"table": "scores.csv"},
        supplied={"sheets": "the filled labelling sheets"},
        steps={
            "judged": {
                "kind": "python",
                "function": "read_scores",
                "needs": {"results": "table"},
                "with": {"text": True},
            },
            "labels": {
                "kind": "python",
                "function": "read_labels",
                "needs": {"answers": "judged", "sheet": "sheets"},
            },
        },
        measures={
            "gain": {"title": "Gain", "function": "gain", "needs": {"scores": "labels"}},
            "d1": {
                "title": "D1",
                "function": "good_from_bad",
                "needs": {"scores": "judged", "truth": "labels"},
            },
        },
    )
    make_answers().to_csv(directory / "scores.csv", index=False)
    project.run("mine")
    assert project.read_card("mine")["measures"]["gain"]["value"] is None

    realgain.sheet(directory / "scores.csv", sheet := project.directory / "sheets/1.xlsx", rows=30)
    write_files(sheet.parent, {"~$1.xlsx": "a lock"})
    project.run("mine", supplied=f"{{mine: {{sheets: {fill_labels(sheet).parent}}}}}")
    means = (
        select_drawn_rows(make_answers(), sheet)
        .groupby("version")["response"]
        .agg(lambda texts: texts.map(parse_quality).mean())
    )
    assert project.read_card("mine")["measures"]["gain"]["value"] == pytest.approx(means.diff().iloc[1])
    assert project.read_card("mine")["measures"]["d1"]["value"] > 0.7


def test_a_workbook_of_scores_reads_as_its_csv(spreadsheet, tmp_path):
    rows = [
        ["Results"],
        [],
        ["item", "score"],
        ["007", 1.125],
        [8, "0,5"],
        ["c", "=1/4"],
        ["d"],
        ["Total", 2],
    ]
    saved = spreadsheet(write_workbook(tmp_path / "scores.xlsx", results=rows), "xlsx")
    scores = read_scores(saved)
    assert scores["item"].tolist() == ["007", "8", "c", "d"]
    np.testing.assert_array_equal(scores["score"], [1.125, 0.5, 0.25, np.nan])


def test_an_audit_with_sheets_equals_one_with_their_labels_as_truth(tmp_path, capsys):
    (table := make_answers(100)).to_csv(file := tmp_path / "scores.csv", index=False)
    first, second = tmp_path / "1.xlsx", tmp_path / "2.xlsx"
    assert run_command(capsys, "sheet", file, first, "--rows", 40)[1]["items"] == 20
    run_command(capsys, "sheet", file, second, "--rows", 40, "--after", first)
    _, card = run_command(capsys, "audit", file, "--labels", fill_labels(first), fill_labels(second))
    table["truth"] = select_drawn_rows(table, first, second)["response"].map(parse_quality)
    assert table["truth"].count() == 80
    expected = realgain.audit(table).model_dump(mode="json")
    assert (card["measures"], card["warnings"]) == (expected["measures"], expected["warnings"])
    assert card["verdict"].startswith("holds")
    losses = make_answers(100).assign(score=-table["score"])
    assert realgain.audit(losses, lower_is_better=True, labels=[first, second]).verdict == card["verdict"]

    with pytest.raises(Refusal, match="has a truth already"):
        realgain.audit(table, labels=first)
    with pytest.raises(Refusal, match="no 'response' column"):
        realgain.audit(table[["version", "item", "score"]], labels=first)
    realgain.sheet(table, blank := tmp_path / "3.xlsx", rows=10, after=[first, second])
    assert (
        "10 of the 50 answers drawn have no label" in realgain.audit(file, labels=[first, blank]).warnings[-1]
    )
