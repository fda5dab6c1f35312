"""Locate the final answer in a response. Each kind of answer supplies only a parser for a piece of text.

The whole response is searched, in time that is linear in its length.
"""

import re
from collections.abc import Callable
from enum import StrEnum

from realgain.grading.characters import fold_characters
from realgain.grading.interface import ExtractedAnswer
from realgain.grading.markers import Marker, MarkerKind, find_markers, read_statement
from realgain.grading.reasoning import is_reasoning_unfinished, strip_reasoning
from realgain.grading.turns import iter_turn_boundaries

# A statement ends at the latest this many markers on, so that no text is parsed more often than that.
MAX_MARKERS_PER_STATEMENT = 4
MAX_MARKUP_LENGTH = 20

# In lower case. Each branch starts with a literal, which `re` searches for quickly.
RETRACTION = re.compile(
    r"wait\W+(?:no\b|actually)|no(?<!\wno)(?:\W+wait\b|, (?:i |that|it))|scratch that|correction:"
    r"|oops(?<!\woops)\b|on (?:second thoughts?|reflection)|but that (?:ignores|misses|forgets|counts)"
    r"|i (?:was wrong|made an? (?:mistake|error))"
    r"|th(?:at|is)(?:'s| is| was) (?:wrong|incorrect|not right|a mistake)"
    r"|actually\W+(?:no\b|it(?:'s| is| should)|the (?:\w+ )?(?:result|total|value) is)"
)
PLACEHOLDER = re.compile(
    r"(?:[\s_.?$*\u2026]|\\(?:[ ,;_]|$|[cl]?dots?|q?quad|square|text\{\s*\}))*"
    r"|\W*(?:text\{)?(?:(?:insert|put) )?(?:your |the |my )?(?:final |correct )?"
    r"(?:answer|letter|number|value|result|option|choice|code|solution)(?: goes)?(?: here)?\W*",
    re.IGNORECASE,
)
COUNTERFACTUAL = re.compile(r"\bif\b[^.\n]*\bwould (?:be|have been)\b[^.\n]*$", re.IGNORECASE)
BOX_SEPARATOR = re.compile(r"(?:[\s,;$]|\\[()\[\]]|\\q?quad|\\text\{|\}|\band\b|\bor\b)*")
SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n")
# The first step of a derivation: "1." with an instruction or a second step after it, or "a)" before "b)".
FIRST_LIST_ITEM = re.compile(
    r"1[.)] \W*(?:(?:First|Let|Start|Find|Calculate|Compute|Determine|Identify)\b|[^\n]*\n\W*2[.)] )"
    r"|\(?a[.)] [^\n]*\n\W*b[.)] |\(?A[.)] [^\n]*\n\W*B[.)] "
)
LIST_MARKER = re.compile(r"\(?[1a][.)](?: |$)")


class ExtractionMethod(StrEnum):
    """Where the answer was found, or why there is none. The values appear as a grade's `detail`."""

    BOXED = "in a box"
    TAGGED = "in answer tags"
    MARKED = "after a marker"
    STATED = "stated as the answer"
    UNMARKED = "without a marker"
    CORRECTED = "after a retraction"
    EMPTY = "nothing is said"
    THINKING = "the thinking never ends"
    TRUNCATED = "cut off before an answer"
    PLACEHOLDER = "only a placeholder is echoed"
    RETRACTED = "the answer is retracted"
    HEDGED = "several answers are given"
    AMBIGUOUS = "the prose has several candidate answers"
    DECLINED = "the response declines to answer"
    NONE = "no answer is given"


METHOD_BY_MARKER_KIND: dict[MarkerKind, ExtractionMethod] = {
    "box": ExtractionMethod.BOXED,
    "tag": ExtractionMethod.TAGGED,
    "hashes": ExtractionMethod.MARKED,
    "line": ExtractionMethod.MARKED,
    "phrase": ExtractionMethod.STATED,
}
# The results after which the search continues past a turn boundary.
NOT_FOUND = (ExtractionMethod.NONE, ExtractionMethod.PLACEHOLDER)


class AmbiguousAnswerError(Exception):
    """Raised by a parser when the text gives several answers at once."""


class DeclinedAnswerError(Exception):
    """Raised by a parser when the text says that it has no answer."""


# (text, method that located it) -> the answer in that text, or None.
AnswerParser = Callable[[str, ExtractionMethod], str | None]


def extract_final_answer(
    response: str, parse_answer: AnswerParser, *, truncated: bool = False
) -> ExtractedAnswer:
    """Return the last marked answer in `response` that `parse_answer` accepts and that is not retracted.

    Without one, fall back to an unmarked answer, unless the response is `truncated`.
    """
    text = "\n" + fold_characters(strip_reasoning(response)).replace("\r\n", "\n").strip()
    if text.isspace():
        is_unfinished = is_reasoning_unfinished(response)
        return ExtractedAnswer(None, ExtractionMethod.THINKING if is_unfinished else ExtractionMethod.EMPTY)
    start = prose_start = 0
    for end, ends_prose in iter_turn_boundaries(text):
        prose = text[prose_start:end] if ends_prose else ""
        extracted = _extract_from_turn(text[start:end], prose, parse_answer, truncated=False)
        if extracted.method not in NOT_FOUND:
            return extracted
        start, prose_start = end, end if ends_prose else prose_start
    return _extract_from_turn(text[start:], text[prose_start:], parse_answer, truncated)


def get_first_sentence(text: str) -> str:
    """Return `text` up to its first sentence end or line break."""
    return text[: end.start()] if (end := SENTENCE_END.search(text)) else text


def _extract_from_turn(text: str, prose: str, parse_answer: AnswerParser, truncated: bool) -> ExtractedAnswer:
    """Return the marked answer in `text`, or else the unmarked one in `prose`."""
    try:
        extracted, remainder = _extract_last_marked_answer(text, parse_answer, truncated)
    except AmbiguousAnswerError:
        return ExtractedAnswer(None, ExtractionMethod.HEDGED)
    except DeclinedAnswerError:
        return ExtractedAnswer(None, ExtractionMethod.DECLINED)
    if extracted.text is not None:
        if not (retraction := RETRACTION.search(remainder.lower())):
            return extracted
        corrected = (
            None if truncated else _extract_from_prose(remainder[retraction.end() :], parse_answer).text
        )
        if corrected is None:
            return ExtractedAnswer(None, ExtractionMethod.RETRACTED)
        return ExtractedAnswer(corrected, ExtractionMethod.CORRECTED, is_unmarked=True)
    if truncated:
        return ExtractedAnswer(None, ExtractionMethod.TRUNCATED)
    if not prose or extracted.method not in NOT_FOUND:
        return extracted
    is_placeholder = extracted.method is ExtractionMethod.PLACEHOLDER
    unmarked = _extract_from_prose(remainder if is_placeholder else prose, parse_answer)
    return extracted if unmarked.method is ExtractionMethod.NONE else unmarked


def _extract_from_prose(text: str, parse_answer: AnswerParser) -> ExtractedAnswer:
    try:
        answer = parse_answer(text, ExtractionMethod.UNMARKED)
    except AmbiguousAnswerError:
        return ExtractedAnswer(None, ExtractionMethod.AMBIGUOUS)
    except DeclinedAnswerError:
        return ExtractedAnswer(None, ExtractionMethod.DECLINED)
    if answer is None:
        return ExtractedAnswer(None, ExtractionMethod.NONE)
    # A response that is only its answer, such as "(B)" or "$18.", involves no guess.
    is_prose = text.strip() != answer and (
        len(text) > len(answer) + MAX_MARKUP_LENGTH
        or sum(map(str.isalnum, text)) > sum(map(str.isalnum, answer))
    )
    return ExtractedAnswer(answer, ExtractionMethod.UNMARKED, is_unmarked=is_prose)


def _extract_last_marked_answer(
    text: str, parse_answer: AnswerParser, truncated: bool
) -> tuple[ExtractedAnswer, str]:
    """Return the last marked answer in `text`, and the text after it."""
    markers = find_markers(text)
    limits = [marker.start for marker in markers[MAX_MARKERS_PER_STATEMENT:]]
    first_box_start = next((marker.start for marker in markers if marker.kind == "box"), len(text))
    fallback = ExtractedAnswer(None, ExtractionMethod.NONE), ""
    while markers:
        marker = markers.pop()
        limit = limits[len(markers)] if len(markers) < len(limits) else len(text)
        statement, end = read_statement(text, marker, limit)
        if statement is None or (
            first_box_start < marker.start and COUNTERFACTUAL.search(text[max(0, end - 200) : marker.end])
        ):
            continue
        if PLACEHOLDER.fullmatch(statement.partition("\n")[0]):
            if fallback[0].method is not ExtractionMethod.PLACEHOLDER:
                fallback = ExtractedAnswer(None, ExtractionMethod.PLACEHOLDER), text[end:]
            continue
        if marker.kind == "box":
            statement = ", ".join(dict.fromkeys([*_pop_adjacent_boxes(text, marker, markers), statement]))
        method = METHOD_BY_MARKER_KIND[marker.kind]
        if method is ExtractionMethod.STATED:
            is_cut_off = truncated and text.endswith(statement)
            extracted = _extract_from_paragraph(statement, parse_answer, is_cut_off)
        else:
            extracted = ExtractedAnswer(parse_answer(statement, method), method)
        if extracted.text is not None or extracted.method is ExtractionMethod.DECLINED:
            return extracted, text[end if marker.kind in ("box", "tag") else marker.end :]
    return fallback


def _extract_from_paragraph(paragraph: str, parse_answer: AnswerParser, is_cut_off: bool) -> ExtractedAnswer:
    """Return the answer that `paragraph`, which follows a phrase such as "Answer:", starts or ends with."""
    is_list = FIRST_LIST_ITEM.match(paragraph) or (is_cut_off and LIST_MARKER.match(paragraph))
    if not is_list and (answer := parse_answer(paragraph, ExtractionMethod.STATED)) is not None:
        return ExtractedAnswer(answer, ExtractionMethod.STATED)
    if is_cut_off:
        return ExtractedAnswer(None, ExtractionMethod.TRUNCATED)
    extracted = _extract_from_prose(paragraph, parse_answer)
    if extracted.method is ExtractionMethod.AMBIGUOUS:
        raise AmbiguousAnswerError
    if extracted.text is not None and not SENTENCE_END.search(paragraph.rstrip(".!* \n")):
        return ExtractedAnswer(extracted.text, ExtractionMethod.STATED)
    return extracted


def _pop_adjacent_boxes(text: str, box: Marker, markers: list[Marker]) -> list[str]:
    """Pop from `markers` the boxes joined to `box` by only "and" or a comma, and return their contents.

    Such boxes are one answer, not a correction.
    """
    contents: list[str] = []
    while markers and markers[-1].kind == "box":
        content, end = read_statement(text, markers[-1], box.start)
        separator = text[end : box.start]
        if not content or not BOX_SEPARATOR.fullmatch(separator) or "\n\n" in separator:
            break
        contents.append(content)
        box = markers.pop()
    return contents[::-1]
