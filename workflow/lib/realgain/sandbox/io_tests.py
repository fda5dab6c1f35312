"""Input/output tests, which are data and not code: parse LiveCodeBench's formats, and compare outputs."""

import base64
import json
import pickletools
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Any

from realgain.sandbox.guest.limits import MAX_FILE_BYTES

# Base64 of a zlib stream, which is how LiveCodeBench stores its private tests.
COMPRESSED_TEST = re.compile(r"e[AFJN][A-Za-z0-9+/]{14,}+={0,2}(?=\s*$)", re.MULTILINE)
JSON_TEST_START = re.compile(r'\[\s*\]|(?:\[\s*)?\{\s*"')
WHITESPACE = re.compile(r"\s*")
MAX_DECOMPRESSED_BYTES = 1 << 30
FORMAT_ERROR = 'expected cases with "input" and "output", or "inputs" and "outputs" of equal length, all text'


@dataclass(frozen=True)
class IoTest:
    """Cases of (input, expected output), as standard input and output unless `is_functional`."""

    cases: list[tuple[str, str]]
    # Each input is then one JSON argument a line, and each output the JSON of the return value.
    is_functional: bool = False
    function_name: str | None = None
    # Why the test is unusable, if it is.
    error: str | None = None

    def is_output_correct(self, output: str, expected: str) -> bool:
        """Return whether `output` matches `expected`, by LiveCodeBench's rule."""
        if self.is_functional:
            try:
                return bool(json.loads(output) == json.loads(expected))
            except ValueError, RecursionError:
                return False
        output_lines, expected_lines = output.strip().split("\n"), expected.strip().split("\n")
        return len(output_lines) == len(expected_lines) and all(
            map(_are_lines_equal, output_lines, expected_lines, strict=True)
        )


@lru_cache(maxsize=16)
def parse_io_test(test: str) -> IoTest | None:
    """Return the cases in `test`, a series of JSON or compressed documents, or None if it is Python."""
    test = test.strip()
    if not (JSON_TEST_START.match(test) or COMPRESSED_TEST.match(test)):
        return None
    try:
        records = [record for document in _decode_documents(test) for record in _list_records(document)]
        cases = [(record["input"], record["output"]) for record in records]
        function_name = next((str(record["fn_name"]) for record in records if record.get("fn_name")), None)
        is_functional = bool(function_name) or any(
            record.get("testtype") == "functional" for record in records
        )
        _validate_cases(cases, is_functional)
    except (ValueError, RecursionError, zlib.error) as error:
        return IoTest([], error=f"the input/output test is invalid: {error}")
    return IoTest(cases, is_functional, function_name)


def _decode_documents(test: str) -> Iterator[Any]:
    index = 0
    while index < len(test):
        if compressed := COMPRESSED_TEST.match(test, index):
            document, index = json.loads(_decompress_text(compressed[0])), compressed.end()
        else:
            document, index = json.JSONDecoder().raw_decode(test, index)
        yield document
        whitespace = WHITESPACE.match(test, index)
        index = whitespace.end() if whitespace else index


def _decompress_text(encoded: str) -> str:
    """Return the string in a compressed pickle. The pickle is only disassembled, since loading runs code."""
    decompressor = zlib.decompressobj()
    pickled = decompressor.decompress(base64.b64decode(encoded), MAX_DECOMPRESSED_BYTES)
    if not decompressor.eof:
        raise ValueError(f"it is truncated, or decompresses to over {MAX_DECOMPRESSED_BYTES >> 30} GiB")
    strings = [value for _, value, _ in pickletools.genops(pickled) if isinstance(value, str)]
    if len(strings) != 1:
        raise ValueError("expected a pickle of one JSON string")
    return strings[0]


def _list_records(document: Any) -> list[dict[str, Any]]:
    match document:
        case {"inputs": list(inputs), "outputs": list(outputs)} if len(inputs) == len(outputs):
            document = [
                {"input": input_text, "output": output, "fn_name": document.get("fn_name")}
                for input_text, output in zip(inputs, outputs, strict=True)
            ]
    records = document if isinstance(document, list) else [document]
    for record in records:
        match record:
            case {"input": str(), "output": str()}:
                continue
        raise ValueError(FORMAT_ERROR)
    return records


def _validate_cases(cases: list[tuple[str, str]], is_functional: bool) -> None:
    if not cases:
        raise ValueError("it has no cases")
    for number, (input_text, expected) in enumerate(cases, 1):
        if len(expected) > MAX_FILE_BYTES:
            raise ValueError(f"the output of case {number} is over the limit of {MAX_FILE_BYTES >> 20} MiB")
        try:
            for text in (*filter(str.strip, input_text.split("\n")), expected) if is_functional else ():
                json.loads(text)
        except ValueError:
            raise ValueError(f"an argument or the output of case {number} is not JSON") from None


def _are_lines_equal(line: str, expected: str) -> bool:
    if line.strip() == expected.strip():
        return True
    # Decimal is exact, where float would equate large integers that differ.
    try:
        return list(map(Decimal, line.split())) == list(map(Decimal, expected.split()))
    except InvalidOperation:
        return False
