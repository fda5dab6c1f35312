"""Extraction of scripts, and of programs from long responses."""

import pytest

from realgain.grading.code_extraction import extract_program, extract_script

SCRIPT = "n = int(input())\nassert n\nprint(n)\n"


@pytest.mark.parametrize(
    "response",
    [
        SCRIPT,
        f"{SCRIPT}\nThat is all there is to it.",
        f"```python\nprint(input())\n```\nNo, rather:\n```python\n{SCRIPT}```",
        f"```python\n{SCRIPT}```\nOutput:\n```\n3\n```\nTo debug:\n```python\nprint(n)\n```",
        f"<think>```python\nprint(input())\n```</think>```\n{SCRIPT}",
    ],
)
def test_the_last_whole_script_is_extracted(response):
    assert extract_script(response).text.strip() == SCRIPT.strip()


@pytest.mark.parametrize("response", ["", "I would print the sum.", "```\n3\n```", "```python\n(CODE)\n```"])
def test_prose_and_sample_output_are_no_script(response):
    assert extract_script(response).text is None


def test_a_program_is_found_before_any_length_of_prose():
    response = "```python\ndef f(): return 1\n```\n" + "More words.\n" * 20_000
    assert extract_program(response).text.strip() == "def f(): return 1"
