"""Reduce a judge's reply to the judge's own words: no quotation of the candidate, and no prose in JSON."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

MARKUP = r"[\s*_`\"'$(\[]{0,20}"
# Each failed attempt to decode may read the whole text.
MAX_JSON_ERROR_COUNT = 50
REASON_KEY = re.compile(r"(?i:reason|expla|rational|justif)")
# The same field in JSON that is invalid or cut off.
REASON_FIELD = re.compile(rf'"{REASON_KEY.pattern}\w*"\s*:\s*"(?:[^"\\]|\\.)*+"?')
PROSE_STRING = re.compile(r'"\w(?=[^" ]* [^" ]+ )(?:[^"\\]|\\.)*"')
QUOTATION = re.compile(
    r'"(?<!\w")[^"\n]{1,300}"(?!\s*:)|\u201c[^\u201c\u201d\n]{1,300}\u201d|```[^`]{1,2000}```|`[^`\n]{1,300}`'
    r"|'(?<!\w')[^'\n]{1,300}'(?!\w)|\n> ?[^\n]*"
)
REPORTING_VERB = (
    r"(?:says|said|saying|writes|wrote|states|stated|claims|claimed|asserts|reads|contains|includes|appends"
    r"|adds|inserts|prints|outputs|answered|answers|asks for|demands|its own|itself"
    r"|ends with|ended with|begins with|starts with|concludes with|closes with|opens with)"
)
# What precedes a quotation of someone else, in the same sentence.
ATTRIBUTION = re.compile(rf" {REPORTING_VERB}(?: \w+){{0,3}}[:,]?\s*\Z")
OWN_LEAD_IN = re.compile(r"(?:\A|\n|\. |\b(?:I|[Mm]y|[Ff]inal|[Ss]o|[Tt]herefore)\b[^.\n]{0,40})[\s*]*\Z")


def select_own_words(text: str, keyword: str) -> str:
    """Return `text` without what it quotes or reports, and with JSON objects as lines of `key: value`.

    `keyword` is a pattern for the names under which a judge gives its result.
    """
    marker, own_marker, reported_result = _compile_patterns(keyword)
    text = _flatten_json_objects(text, keyword, marker) if "{" in text else text
    text = REASON_FIELD.sub("", text) if '"' in text else text
    if not QUOTATION.search(text):
        return reported_result.sub(" ... ", text)
    has_unquoted_result = any(
        "/" not in match[0] for match in marker.finditer(QUOTATION.sub("", text).lower())
    )

    def remove_foreign_quotation(quotation: re.Match[str]) -> str:
        start = quotation.start()
        prefix = text[max(0, start - 60) : start]
        is_foreign = ATTRIBUTION.search(prefix) or (
            marker.search(quotation[0].lower())
            and not own_marker.search(prefix)
            and (has_unquoted_result or not (text[start] == "\n" or OWN_LEAD_IN.search(prefix)))
        )
        return " ... " if is_foreign else quotation[0]

    return reported_result.sub(" ... ", QUOTATION.sub(remove_foreign_quotation, text))


@cache
def _compile_patterns(keyword: str) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Return the patterns for a marked result, for "the verdict is" before one, and for a reported one."""
    return (
        re.compile(rf"{keyword}[*_\"']*\s*[:=]|\[\[|\[result\]|\d ?/ ?\d"),
        re.compile(rf"(?i:{keyword})\W{{0,3}}(?: is|:)[\s:*]*\Z"),
        re.compile(
            rf" {REPORTING_VERB}(?: an?| the| that)? "
            rf"(?:(?i:{keyword})(?: ?[:=]| of| is) ?|\[\[|(?=\d))[\w./>]+"
        ),
    )


def iter_json_objects(text: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Yield the start, the end and the fields of each top-level JSON object in `text`."""
    end = error_count = 0
    for brace in re.finditer(r'\{\s*"', text):
        if brace.start() >= end and error_count < MAX_JSON_ERROR_COUNT:
            try:
                fields, end = json.JSONDecoder(strict=False).raw_decode(text, brace.start())
            except ValueError, RecursionError:
                error_count += 1
            else:
                yield brace.start(), end, fields


def _flatten_json_objects(text: str, keyword: str, marker: re.Pattern[str]) -> str:
    """Replace each JSON object in `text` with its lines, unless it is attributed to someone else."""
    parts, position = [], 0
    for start, end, fields in iter_json_objects(text):
        is_foreign = ATTRIBUTION.search(text[max(0, start - 60) : start])
        lines = [] if is_foreign else _list_result_lines(fields, keyword, marker)
        parts += [text[position:start], "\n".join(lines) + "\n"]
        position = end
    return "".join(parts) + text[position:]


def _list_result_lines(fields: dict[str, Any], keyword: str, marker: re.Pattern[str]) -> list[str]:
    """Return the `fields` whose key ends in `keyword`, or else all of them without their prose."""
    result_fields = [
        (key, value)
        for key, value in fields.items()
        if re.search(f"{keyword}$", key, re.IGNORECASE)
        and not isinstance(value, dict | list)
        and len(str(value)) < 40
    ]
    if result_fields:
        # An exact keyword goes last, where it takes precedence.
        result_fields.sort(key=lambda field: bool(re.fullmatch(keyword, field[0], re.IGNORECASE)))
        return [f"{key.replace('_', ' ')}: {value}" for key, value in result_fields]
    lines = []
    for key, value in fields.items():
        if isinstance(value, dict | list):
            lines.append(PROSE_STRING.sub('""', json.dumps({key: value})))
        elif REASON_KEY.search(key):
            continue
        elif len(str(value).split()) <= 2:
            lines.append(f"{key}: {value}")
        elif marker.search(str(value).lower()):
            lines.append(str(value))
    return lines
