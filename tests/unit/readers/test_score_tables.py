"""Score tables as people really save them, through the command."""

import gzip
import json

import pytest
from support import write_files
from table_support import CLEAN_CSV, SPREADSHEET_CSV, make_clean_frame

from realgain.cli.main import main
from realgain.transforms.reading import read_scores


@pytest.fixture
def run_cli(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_with_files(*arguments, **contents):
        """Write each of `contents` to the file of its name, with _ for a dot, then run the command."""
        for name, content in contents.items():
            (tmp_path / name.replace("_", ".")).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        status = main(arguments)
        output = capsys.readouterr()
        return status, output.out + output.err

    return run_with_files


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s_csv", SPREADSHEET_CSV),
        ("s_csv", CLEAN_CSV.replace(",", ";").replace("0.", "0,").encode("cp1252")),
        ("s_txt", CLEAN_CSV.replace(",", "\t").encode("utf-16")),
        ("s_csv", CLEAN_CSV.replace(",", ", ").replace("\n", "\r")),
        ("s_csv", "sep=,\n# a comment\n" + CLEAN_CSV.replace("v2,007", "version,item,score,truth\nv2,007")),
        ("s_csv", CLEAN_CSV.replace("version,item,score", "Checkpoint,question_id,reward")),
        (
            "s_csv",
            CLEAN_CSV.replace("truth\n", "truth,notes\n").replace(
                "0.25,0", '0.25,0,"two\nlines, ""quoted"""'
            ),
        ),
        ("s_csv_gz", gzip.compress(CLEAN_CSV.encode())),
        ("s_jsonl", make_clean_frame().to_json(orient="records", lines=True)),
        ("s_jsonl", make_clean_frame().to_json(orient="records", lines=True).encode("utf-16")),
        ("s_jsonl", make_clean_frame().to_json(orient="records", lines=True).encode("utf-8-sig")),
        ("s_parquet_gz", gzip.compress(make_clean_frame().to_parquet())),
        ("s_json", make_clean_frame().to_json(orient="records", lines=True)),
        ("s_json", make_clean_frame().to_json(orient="records", indent=2)),
        ("s_parquet", make_clean_frame().to_parquet()),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_every_format_gives_the_same_result(run_cli, name, content):
    def compute_measures(name, content):
        card = json.loads(run_cli("audit", name.replace("_", "."), "--json", "-", **{name: content})[1])
        return [(measure["value"], measure["ci"], measure["details"]) for measure in card["measures"]]

    expected = compute_measures("clean_csv", CLEAN_CSV)
    assert expected[0][2]["n_items"] == 3
    assert compute_measures(name, content) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s_csv", CLEAN_CSV + "\nv1,7,0.5,1\n", "s.csv, line 11: item '7' duplicates s.csv, line 3"),
        ("s_csv", CLEAN_CSV.replace("0.9", "inf"), "s.csv, line 7: the score is infinite"),
        ("s_csv", CLEAN_CSV.replace("0.9", "high"), "s.csv, line 7: the score 'high' is not a number"),
        ("s_csv", CLEAN_CSV.replace("0.9", "0,9"), "s.csv, line 7: 5 cells under a header of 4"),
        ("s_csv", CLEAN_CSV.replace("0.9", '"0.9'), "a quote is never closed"),
        ("s_csv", CLEAN_CSV[:-5], "s.csv, line 9: the file stops in the middle of a row"),
        (
            "s_csv",
            "version,item,score\nv1,007,0\nv2,7,1\n",
            "no item is scored in both versions, so nothing can be paired: 'v1' has 007",
        ),
        ("s_csv", CLEAN_CSV.replace("v2,7", "V2,7"), "differ only in letter case"),
        (
            "s_csv",
            CLEAN_CSV.replace("0.9", "90%").replace("0.5", "50"),
            "s.csv, line 6: the score '50' has no % sign",
        ),
        (
            "s_csv",
            'item,score\na,"1,234"\nb,7\n',
            "s.csv, line 2: '1,234' could have a decimal comma or a thousands",
        ),
        ("s_csv", "Title\nitem,points\na,1\n", "s.csv, line 2: no 'score' column among item, points"),
        ("s_csv", "item,passed,reward\na,1,1\n", "the score could be any of 'passed', 'reward'"),
        (
            "s_csv",
            "item,score,cluster,sample\na,1,x,0\na,1,y,1\n",
            "s.csv, line 3: item 'a' is in cluster 'y' here",
        ),
        ("s_csv", "", "s.csv: the file is empty"),
        (
            "s_jsonl",
            '{"item": 1, "score": 1}\n{"item": 2, "sco',
            "s.jsonl, line 2: not valid JSON: it stops in the middle",
        ),
        ("s_jsonl", '{"item": 1, "score": Infinity}\n', "s.jsonl, line 1: the score is infinite"),
        ("s_jsonl", '{"item": 1, "score": [1, 0]}\n', "s.jsonl, line 1: the score '[1, 0]' is not a number"),
        ("s_jsonl", '{"item": [1], "score": 1}\n', "the item"),
        ("s_json", "[" * 100_000, "nested too deeply"),
        ("s_xlsx", b"PK\3\4", "Save the sheet as CSV"),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_invalid_input_is_reported_with_location_and_cause(run_cli, name, content, message):
    status, output = run_cli("compare", name.replace("_", "."), **{name: content})
    assert (status, output.count("\n")) == (2, 1)
    assert message in output


def test_the_item_mismatch_warning_is_first_and_columns_can_be_named(run_cli):
    contents = {
        "a_csv": "q,points\n1,0\n2,0\n",
        "b_jsonl": '{"q": 1, "points": true}\n{"q": 3, "points": true}\n',
    }
    status, output = run_cli(
        "compare",
        "a.csv",
        "b.jsonl",
        "--column",
        "item=q",
        "--metric",
        "points",
        "--claimed",
        "5%",
        **contents,
    )
    assert (status, output.startswith("Warning: Start and end were measured on different items")) == (
        0,
        True,
    )
    assert "One item gives no interval" in " ".join(output.split())


def test_totals_under_each_version_are_left_out_but_an_item_called_sum_is_not(run_cli):
    rows = "model,item,score\nr1,sum,0\nr1,b,1\nr1,Total,1\nr1,Mean,0.5\nr2,sum,1\nr2,b,1\nr2,Total,2\n"
    result = json.loads(run_cli("compare", "s.csv", "--json", "-", s_csv=rows)[1])
    assert (result["n_items"], result["start"], result["end"]) == (2, 0.5, 1)
    assert any("left out: line 4, 5, 8" in note for note in result["notes"])


def test_a_row_of_units_is_no_data(run_cli):
    rows = "model,item,score\n,,(%)\nr1,a,0\nr2,a,1\n"
    assert json.loads(run_cli("compare", "s.csv", "--json", "-", s_csv=rows)[1])["difference"] == 1


def test_a_version_spelled_in_two_ways_is_rejected(run_cli):
    rows = "model,item,score\nr1.,a,0\nr1,b,0\nr2,a,1\nr2,b,1\n"
    assert "'r1.' and 'r1' seem to be one name" in run_cli("compare", "s.csv", s_csv=rows)[1]


def test_numbered_files_of_the_same_items_are_not_taken_for_tasks(run_cli):
    contents = {f"round{n}_csv": f"item,score\na,{n}\nb,{n}\n" for n in (1, 2, 10)}
    assert "Say what a file is" in run_cli("compare", ".", **contents)[1]
    assert (
        json.loads(run_cli("compare", ".", "--column", "version=FILE", "--json", "-")[1])["difference"] == 9
    )


@pytest.mark.parametrize("steps", [["0", "20", "100"], ["0.25", "0.5", "2.0", "10.0"], ["base", "9", "10"]])
def test_files_are_read_in_the_order_of_their_numbers(tmp_path, steps):
    write_files(tmp_path, {f"{step}.csv": f"step,item,score\n{step},a,1\n" for step in steps})
    assert list(read_scores(tmp_path)["version"]) == steps


def test_a_table_with_one_row_a_metric(run_cli):
    rows = "version,item,metric,score\na,1,f1,0.2\na,1,em,0\nb,1,f1,0.7\nb,1,em,1\n"
    result = json.loads(run_cli("compare", "s.csv", "--json", "-", s_csv=rows)[1])
    assert [
        (metric_result["metric"], metric_result["end"])
        for metric_result in (result, *result["other_metrics"])
    ] == [("f1", 0.7), ("em", 1)]
    assert "choose one (--metric) from: f1, em" in run_cli("audit", "s.csv")[1]


def test_control_characters_are_escaped_and_inputs_are_never_overwritten(run_cli, tmp_path):
    assert "\x1b" not in run_cli("audit", "s.csv", s_csv=CLEAN_CSV.replace("v2", "\x1b[2Jv2"))[1]
    assert run_cli("audit", "s.csv", "--html", "./s.csv")[0] == 2
    assert (tmp_path / "s.csv").read_text().startswith("version")
