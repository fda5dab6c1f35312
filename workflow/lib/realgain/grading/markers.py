"""Find the markers of a final answer (a box, tags, `####`, "the answer is"), and read what each marks."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Literal, NamedTuple

from realgain.grading.languages import LANGUAGES

MAX_STATEMENT_LENGTH = 2_000
MarkerKind = Literal["box", "tag", "hashes", "line", "phrase"]

LANGUAGE_BY_NOUN = {
    spelling: name
    for name, language in LANGUAGES.items()
    for noun in language.answer.split("|")
    for spelling in (noun, noun.capitalize(), noun.upper())
}
KIND_BY_SYMBOL: dict[str, MarkerKind] = {
    r"\boxed": "box",
    r"\fbox": "box",
    "<answer>": "tag",
    "<Answer>": "tag",
    "<ANSWER>": "tag",
    "<final_answer>": "tag",
    "<|begin_of_box|>": "tag",
    "####": "hashes",
    "\nA:": "line",
}
FOREIGN_ASCII_NOUNS = {noun.lower() for noun in LANGUAGE_BY_NOUN if noun.isascii()} - {"answer"}
# The answer may be on a later line, after the marker's emphasis or the start of display math.
PADDING = re.compile(r"(?:[\s:*_]|\\\[(?=\s*\n)|\$\$(?=\s*\n))*")
# TeX boxes the next token if no brace follows. A word there shows that the command is only mentioned.
UNBRACED_ARGUMENT = re.compile(r"-?(?:\d|\\[a-z])[^$\s]*|[A-Za-z](?=\$)|\([^$\s]+")
CLOSING_TAG = re.compile(r"</|<\|end_of_box")
JSON_VALUE = re.compile(r"""\"(?:[^"\\]|\\.)*"|'[^']*'|[-\d.eE+]+(?=\s*[,}])""")
EXPLANATION = re.compile(r"\n\s*\n|\W(?:Explanation|Reasoning|Solution)\W{0,4}:")
BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


def _compile_literals(literals: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern for the longest of `literals`. `re` tries one branch per initial, not per literal."""
    endings_by_initial = defaultdict(list)
    for literal in sorted(literals, key=len, reverse=True):
        endings_by_initial[re.escape(literal[0])].append(re.escape(literal[1:]))
    return re.compile(
        "|".join(f"{initial}(?:{'|'.join(ends)})" for initial, ends in endings_by_initial.items())
    )


CUE = _compile_literals([*KIND_BY_SYMBOL, *LANGUAGE_BY_NOUN])
ENGLISH_CUE = _compile_literals([*KIND_BY_SYMBOL, "answer", "Answer", "ANSWER"])


class Marker(NamedTuple):
    """A marker's span in the text. `language` is that of a phrase."""

    kind: MarkerKind
    start: int
    end: int
    language: str = ""


def find_markers(text: str) -> list[Marker]:
    """Return the markers in `text`, in order."""
    markers = []
    is_english = text.isascii() and not any(map(text.lower().__contains__, FOREIGN_ASCII_NOUNS))
    for cue in (ENGLISH_CUE if is_english else CUE).finditer(text):
        if kind := KIND_BY_SYMBOL.get(cue[0]):
            markers.append(Marker(kind, *cue.span()))
        elif link := _compile_cues(language := LANGUAGE_BY_NOUN[cue[0]])[0].match(text, cue.end()):
            markers.append(Marker("phrase", cue.start(), link.end(), language))
    # In a JSON object, the field outranks what another field's prose calls the answer.
    if text.endswith(("}", "```")) and text.lstrip().startswith(("{", "```")):
        return [marker for marker in markers if _is_json_key(text, marker)] or markers
    return markers


def read_statement(text: str, marker: Marker, limit: int) -> tuple[str | None, int]:
    """Return what `marker` marks in `text` before the index `limit`, and where that ends.

    The statement is None if `marker` marks no answer: a heading, a supposition or an unclosed box.
    """
    suffix = text[marker.end : min(limit, marker.end + MAX_STATEMENT_LENGTH)]
    if marker.kind == "box":
        statement, length = _read_box(suffix)
        return statement, marker.end + length
    if marker.kind == "tag":
        if not (closing_tag := CLOSING_TAG.search(suffix)):
            return None, marker.end
        return suffix[: closing_tag.start()].strip(), marker.end + closing_tag.end()
    if marker.kind == "hashes":
        suffix = suffix.lstrip("#").rjust(len(suffix))
    offset = PADDING.match(suffix).end()  # type: ignore[union-attr]
    line = suffix[offset:].partition("\n")[0]
    end = marker.end + offset + len(line)
    if marker.kind != "phrase":
        is_heading = (
            marker.kind == "hashes"
            and re.search("[A-Za-z]{3}", line)
            and suffix[offset + len(line) :].strip()
        )
        return None if is_heading else line or None, end
    if _is_json_key(text, marker) and (value := JSON_VALUE.match(suffix, offset)):
        return _decode_json_value(value[0]), marker.end + value.end()
    if _is_hypothetical(text, marker, line):
        return None, end
    # What follows "Answer:" may be the derivation, so the statement is the whole paragraph.
    return EXPLANATION.split(suffix[offset:], maxsplit=1)[0] or None, end


@cache
def _compile_cues(name: str) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Return the patterns of the language `name` for what follows its noun, a supposition and a negation."""
    language = LANGUAGES[name]
    emphasis = r"[*_\"'\]]{0,4}"
    link = (
        rf"{emphasis}(?:{language.qualifier})??{emphasis}"
        rf"(?:(?:{language.copula})[*_]*:?|[ \t]*[:=]|(?=[ \t]*\n)|(?<=\]))"
    )
    supposition = rf"(?:{language.supposition})\W*(?:\w+\W+){{0,2}}$"
    return (
        re.compile(f"(?i:{link})"),
        re.compile(f"(?i:{supposition})"),
        re.compile(f"(?i:{language.negation})"),
    )


def _is_json_key(text: str, marker: Marker) -> bool:
    return text.endswith(('":', '" :', "':"), 0, marker.end)


def _is_hypothetical(text: str, marker: Marker, line: str) -> bool:
    """Return whether `marker`, before `line`, states no answer, as in "if the answer is 5"."""
    prefix = text[max(0, marker.start - 40) : marker.start].rpartition("\n")[2].rpartition(". ")[2]
    # "The answer" at a line's end is a heading only if little text precedes it.
    noun = text[marker.start : marker.end]
    if noun.removesuffix("s") in LANGUAGE_BY_NOUN:
        is_at_line_end = text[marker.end : marker.end + 20].lstrip(" \t").startswith("\n")
        if is_at_line_end and len(prefix.strip("#* ")) > len("the final "):
            return True
    _, supposition, negation = _compile_cues(marker.language)
    return bool(supposition.search(prefix) or negation.match(line))


def _read_box(suffix: str) -> tuple[str | None, int]:
    """Return the argument of the box command that `suffix` follows, and the index of its end."""
    start = len(suffix) - len(suffix.lstrip())
    if not suffix.startswith("{", start):
        argument = UNBRACED_ARGUMENT.match(suffix, start)
        return (argument[0], argument.end()) if argument else (None, 0)
    depth = 0
    for brace in BRACE.finditer(suffix, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return suffix[start + 1 : brace.start()].strip(), brace.end()
    return None, 0


def _decode_json_value(value: str) -> str:
    # Models often leave LaTeX unescaped, where JSON would decode the \f of \frac as a form feed.
    if not re.search(r"(?<!\\)\\[bfrt][a-z]", value):
        with suppress(ValueError):
            return str(json.loads(value)) if value.startswith('"') else value.strip("'")
    return value.strip("\"'")
