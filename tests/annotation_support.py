"""Helpers that draw, fill and inspect annotation sheets."""

import openpyxl
import pandas as pd
from support import draw_uniform

VERSIONS = ("alpha_ckpt", "omega_ckpt")


def make_answers(items=30, samples=1, versions=VERSIONS):
    rows = [
        {"version": version, "item": f"q{item}", "sample": str(sample), "prompt": f"Question {item}?"}
        for version in versions
        for item in range(items)
        for sample in range(samples)
    ]
    for row in rows:
        quality = draw_uniform(*row.values()) + 0.4 * (row["version"] == VERSIONS[1])
        row |= {"response": f"worth {quality:.6f}", "score": round(quality + 0.3 * draw_uniform(quality), 7)}
    return pd.DataFrame(rows)


def parse_quality(text):
    return float(text.split()[1])


def read_cells(sheet):
    return list(openpyxl.load_workbook(sheet).active.iter_rows(min_row=2, values_only=True))


def fill_labels(sheet, label=parse_quality):
    document = openpyxl.load_workbook(sheet)
    for _, _, answer, cell in document.active.iter_rows(min_row=2):
        cell.value = cell.value or label(answer.value)
    document.save(sheet)
    return sheet


def select_drawn_rows(table, *sheets):
    return table[table["response"].isin([row[2] for sheet in sheets for row in read_cells(sheet)])]


def write_workbook(file, **sheets):
    document = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = document.create_sheet(title)
        for row in rows:
            sheet.append(row)
    document.save(file)
    return file
