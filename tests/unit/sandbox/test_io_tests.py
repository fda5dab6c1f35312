"""The formats of input/output tests, and the comparison of outputs."""

import base64
import json
import pickle
import zlib

import pytest

from realgain.sandbox import io_tests
from realgain.sandbox.io_tests import IoTest, parse_io_test

CASES = [{"input": "1\n", "output": "2\n", "testtype": "stdin"}, {"input": "", "output": "é"}]


def compress_pickle(value):
    return base64.b64encode(zlib.compress(pickle.dumps(value))).decode()


@pytest.mark.parametrize(
    "test",
    [
        json.dumps(CASES, indent=2),
        "\n".join(map(json.dumps, CASES)),
        json.dumps({"inputs": ["1\n", ""], "outputs": ["2\n", "é"], "fn_name": None}),
        compress_pickle(json.dumps(CASES)),
        f"[]\n{json.dumps(CASES[:1])}\n{compress_pickle(json.dumps(CASES[1:]))}\n",
    ],
)
def test_each_format_gives_the_same_cases(test):
    assert parse_io_test(test) == IoTest([("1\n", "2\n"), ("", "é")])


@pytest.mark.parametrize(
    "test", ["assert f([]) == {}", "[f(x) for x in xs]", "eAlongNameOfAVariable = 1", ""]
)
def test_python_is_not_an_io_test(test):
    assert parse_io_test(test) is None


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("[]", "no cases"),
        ('[{"input": "1", "output": 2}]', "all text"),
        ('{"inputs": ["1"], "outputs": []}', "equal length"),
        (json.dumps(CASES)[:-9], "Unterminated string"),
        ('{"inputs": ["[1"], "outputs": ["1"], "fn_name": "f"}', "case 1 is not JSON"),
        (compress_pickle(print), "a pickle of one JSON string"),
        (compress_pickle(" " * 2000), "decompresses to over"),
    ],
)
def test_an_invalid_test_has_an_error(test, message, monkeypatch):
    monkeypatch.setattr(io_tests, "MAX_DECOMPRESSED_BYTES", 1000)
    assert message in parse_io_test(test).error


@pytest.mark.parametrize(
    ("output", "expected", "is_correct"),
    [
        ("\n a \r\nb\n\n", "a\nb", True),
        ("1.0  2", "1 2.00", True),
        ("a  b", "a b", False),
        ("1\n2", "1 2", False),
        ("1\n\n2", "1\n2", False),
        ("yes", "YES", False),
        ("0.3333333", "0.33333333", False),
        ("50000000000000001", "50000000000000000", False),
        ("sNaN", "1", False),
        ("", "0", False),
    ],
)
def test_outputs_are_compared_by_line(output, expected, is_correct):
    assert IoTest([]).is_output_correct(output, expected) is is_correct
