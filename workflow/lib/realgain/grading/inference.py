"""Infer the grader from the form of a reference, where that leaves no doubt."""

import re

NUMBER = re.compile(r"[-+]?\$?\d[\d,]*(?:\.\d+)?%?")
OPTION_LABEL = re.compile(r"\(?[A-J]\)?")
LATEX_COMMAND = re.compile(r"\\[a-zA-Z]+")
WORD = re.compile(r"[a-zA-Z]{3}")
# What suggests JSON or a program. A list in square brackets may be a task's input, as in Countdown.
STRUCTURED_TEXT = re.compile(r"[\"\n]|'.*'|^\{|^\[[^\\]*$")
MAX_EXPRESSION_LENGTH = 200


def infer_kind(reference: str) -> str | None:
    """Return the grader for `reference`: `numeric`, `choice` or `math`; or None for any other text."""
    if NUMBER.fullmatch(reference):
        return "numeric"
    if OPTION_LABEL.fullmatch(reference):
        return "choice"
    if len(reference) > MAX_EXPRESSION_LENGTH or STRUCTURED_TEXT.search(reference):
        return None
    is_expression = re.search(r"\d", reference) and not WORD.search(reference)
    return "math" if is_expression or LATEX_COMMAND.search(reference) else None
