"""Colour the labels of a command's output on a terminal. Colour only repeats what the words say."""

import os
import re
import sys
from typing import TextIO

from realgain.errors import ERROR_PREFIX
from realgain.utils.formatting import escape_control_characters

BOLD, DIM, RED, GREEN, YELLOW = "1", "2", "1;31", "1;32", "1;33"
_DIAGNOSTIC = r"D\d [a-z -]+?:? +"
_VERDICT = r"(?:Verdict|[\w.-]+): "
# The first pattern that matches at the start of a line styles its group.
LINE_STYLES = (
    (rf"({ERROR_PREFIX.strip()}|Failed:|Stopped(?= with| after))", RED),
    (r"(Warning:|realgain: warning:|Retrying:)", YELLOW),
    (r"(Finished)(?= \d)", GREEN),
    (rf"{_VERDICT}((?i:not supported|not reproduced|partially holds|evaluator fails))", RED),
    (rf"{_VERDICT}((?i:holds, overstated|inconclusive|no material gain))", YELLOW),
    (rf"{_VERDICT}((?i:holds))\b", GREEN),
    (rf"{_DIAGNOSTIC}(FAILS|fails)\b", RED),
    (rf"{_DIAGNOSTIC}(inconclusive)\b", YELLOW),
    (rf"{_DIAGNOSTIC}(holds)\b", GREEN),
    (rf"({_DIAGNOSTIC}(?:blocked|to do|not required)\b.*)", DIM),
    (r"(VERDICT: [A-Z][A-Z ,:-]*[A-Z])", BOLD),
    (r"  difference +(\S+(?: \[.*?\])?)", BOLD),
    (r"  The end is (significantly better)", GREEN),
    (r"  The end is (significantly worse)", RED),
    (r"  (No significant change|No material gain)", YELLOW),
)


def is_interactive(stream: TextIO) -> bool:
    """Whether `stream` is a terminal that understands escape sequences."""
    return stream.isatty() and os.environ.get("TERM") not in ("dumb", "unknown")


def colorize_text(text: str, stream: TextIO) -> str:
    """Return `text` with ANSI colours if `stream` is a terminal and NO_COLOR is not set, else unchanged."""
    if os.environ.get("NO_COLOR") or not is_interactive(stream):
        return text
    return "\n".join(map(_colorize_line, text.split("\n")))


def print_message(text: str) -> None:
    """Print `text` to stderr, with its control characters escaped."""
    print(colorize_text(escape_control_characters(text), sys.stderr), file=sys.stderr, flush=True)


def _colorize_line(line: str) -> str:
    for pattern, style in LINE_STYLES:
        if match := re.match(pattern, line):
            return f"{line[: match.start(1)]}\x1b[{style}m{match[1]}\x1b[0m{line[match.end(1) :]}"
    return line
