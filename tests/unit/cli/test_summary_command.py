"""`realgain summary`, on published figures."""

import json

import pytest
from support import run_command

from realgain.cli.main import main


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        ("flips --gained 36 --lost 20 --items 120", "p = 0.0440"),
        ("flips --gained 7 --lost 0 --items 50 --lower-is-better", "significantly better"),
        ("counts 458/1,319 742/1319 --claimed 0.3", "outside the interval, above it"),
        ("means --means 62.6 61.1 --sds 1 1 --n 3 3", "-1.500"),
        ("wins --wins 97 --losses 83", "0.539"),
        ("best-of --gain 0.165 --submissions 29 --sd 0.04093", "p = 0.03"),
    ],
)
def test_summary_results_are_derived(capsys, arguments, expected_text):
    status, output = main(["summary", *arguments.split()]), capsys.readouterr().out
    assert (status, expected_text in " ".join(output.split()), "derived" in output) == (0, True, True)
    assert '"basis": "derived"' in json.dumps(run_command(capsys, "summary", *arguments.split())[1])
