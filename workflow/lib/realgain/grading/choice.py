"""The `choice` grader: multiple choice with lettered options."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from string import ascii_uppercase

from realgain.errors import Refusal
from realgain.grading.characters import fold_characters
from realgain.grading.extraction import (
    ExtractionMethod,
    extract_final_answer,
    get_first_sentence,
)
from realgain.grading.interface import Answer, ExtractedAnswer, Grade, make_grade
from realgain.grading.option_labels import (
    NEGATION,
    convert_native_labels,
    find_unique_mention,
    parse_leading_label,
)
from realgain.grading.option_texts import match_option_text
from realgain.grading.value_selection import UNFINISHED_END, validate_not_declined

DEFAULT_LABELS = "ABCDEFGHIJ"
MAX_SHORT_SENTENCE_COUNT = 4
MARKUP = re.compile(r"\\(?:text\w*|math\w+|mbox)\b|\\[()\[\] ,]|[{}$*_`\"\u201c\u201d]")
BARE_LABEL = re.compile(r"\s*\(?([A-Z])\)?\.?")
# "**(C) 135°**", but not the heading "**Option A:**".
BOLD_LABEL = re.compile(
    r"\*\*(?:[Oo]ption )?(?:\(([A-Z])\)|([A-Z])(?:[.):] |\)?(?=\.?\*\*)))[^*\n]{0,200}(?<!:)\*\*(?!:)"
)
# The verb before a label, as in "is (C) 135°" and "is: C. 135°".
PREDICATE = re.compile(r" (?:is|are|was|be|equals)(?::\s*| )(?=\([A-Z]\)|[A-Z][.)] \S)")
# Matched in lower case. Each branch starts with a literal, which `re` searches for quickly.
SELECTION_BEFORE = re.compile(
    r" (?:choo?se|pick|select|go(?:ing)? with|it's|it is|leaves|must be|should be|has to be"
    r"|(?:option|choice|one|fit|match|letter) (?:is|would be):?)\s+"
)
SELECTION_AFTER = re.compile(
    r" (?:is (?:the )?(?:correct|right|best|better|answer)|fits (?:best|better)|(?<=[.:)] )correct)\b"
    r"|项?是?正确"
)
PRECEDING_LABEL = re.compile(r"\(?(?<![A-Za-z])[A-Z]\)?(?=[.: ]?\Z)")
DERIVATION_PART = re.compile(r"\(?a\) (?:.*=|(?:\S+ ){8}|First\b|Let\b)")
OPTION_LINE = re.compile(r"\(?[A-Z][.)] ")
OPTION_DISCUSSION = re.compile(
    r"(?i:option |choice )?\W?\w\W?(?: (?:is|was|has|does|would|says)\b| ?=|项?[错不])"
)


def extract_choice(
    response: str, *, truncated: bool = False, labels: str = DEFAULT_LABELS, choices: Sequence[str] = ()
) -> ExtractedAnswer:
    """Return the one of `labels` that `response` selects, by letter or by its text in `choices`.

    A `truncated` response needs an answer marker.
    """
    return extract_final_answer(
        response, partial(_parse_label, labels=labels, choices=choices), truncated=truncated
    )


def grade_choice_answers(answers: Sequence[Answer], timeout_seconds: float) -> Iterator[Grade]:
    """Yield a grade for each of `answers`, comparing option letters. `timeout_seconds` is unused."""
    for answer in answers:
        references = [parse_reference(reference, tuple(answer.choices)) for reference in answer.references]
        labels = ascii_uppercase[: len(answer.choices)] or DEFAULT_LABELS
        if not set(references) <= set(labels):
            labels = ascii_uppercase
        extracted = extract_choice(
            answer.response, truncated=answer.truncated, labels=labels, choices=answer.choices
        )
        yield make_grade(extracted, correct=extracted.text in references)


@lru_cache(maxsize=4096)
def parse_reference(reference: str, choices: tuple[str, ...] = ()) -> str:
    """Return the letter of `reference`: a letter, or the text or zero-based index of one of `choices`."""
    if letter := re.fullmatch(r"\W*([A-Za-z])\W*", fold_characters(reference)):
        return letter[1].upper()
    label_by_text = match_option_text(reference, choices)
    label_by_index = (
        ascii_uppercase[int(reference)] if reference in map(str, range(min(len(choices), 26))) else None
    )
    if label_by_text and label_by_index and label_by_text != label_by_index:
        raise Refusal(
            f"the reference {reference!r} could be an index or the text of a choice; give the letter"
        )
    if label := label_by_text or label_by_index or extract_choice(reference, labels=ascii_uppercase).text:
        return label
    raise Refusal(
        f"the reference {reference[:60]!r} is not a letter; an index or an option's text needs `choices`"
    )


def _parse_label(text: str, method: ExtractionMethod, *, labels: str, choices: Sequence[str]) -> str | None:
    if (bare_label := BARE_LABEL.fullmatch(text)) and bare_label[1] in labels:
        return bare_label[1]
    text = convert_native_labels(text)
    plain_text = MARKUP.sub("", text).strip()
    if method is ExtractionMethod.UNMARKED:
        return _parse_label_in_prose(text, plain_text, labels, choices)
    # An option's text may start like a label, as "E. coli" and "A and B" do.
    line = text.partition("\n")[0]
    if choices and len(plain_text.strip("().")) > 1 and (label := match_option_text(line, choices)):
        return label
    if method is ExtractionMethod.BOXED and re.match(r"[A-Z]\s*[=<>\\]", plain_text):
        return None
    if label := parse_leading_label(plain_text, labels):
        return label
    if method is ExtractionMethod.MARKED:
        return None
    return match_option_text(get_first_sentence(text), choices) or find_unique_mention(
        get_first_sentence(plain_text), labels
    )


def _parse_label_in_prose(text: str, plain_text: str, labels: str, choices: Sequence[str]) -> str | None:
    """Return the label that `text` selects without a marker. `plain_text` is `text` without markup."""
    lines = [line.strip() for line in plain_text.splitlines() if line.strip()] or [""]
    if label := _find_selection(plain_text, labels):
        return label
    if (standalone := re.fullmatch(r"\W*([A-Z])\W*", lines[-1])) and standalone[1] in labels:
        return standalone[1]
    label = (
        _find_bold_label(text, labels)
        or _find_labelled_line(lines, labels)
        or match_option_text(text, choices)
        or find_unique_mention(lines[-1].rpartition(". ")[2], labels)
        or _find_predicate(text, plain_text, labels, choices)
    )
    # "I." before "II." is a numeral.
    if label == "I" and "\nII" in plain_text:
        return None
    if label and len(plain_text) > len("(A)."):
        validate_not_declined(plain_text, max(0, plain_text.rfind(f"{label})")))
    return label


def _find_selection(text: str, labels: str) -> str | None:
    """Return the label of the last phrase in `text` such as "I choose B" or "B is correct"."""
    # The leading space lets a cue start the text. Only the dotted I would change its length in lower case.
    text = " " + text.replace("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "i")
    lowered = text.lower().replace("\n", " ")
    selections = [(cue.start() + 1, cue.end()) for cue in SELECTION_BEFORE.finditer(lowered)] + [
        (subject.start(), subject.start())
        for cue in SELECTION_AFTER.finditer(lowered)
        if (subject := PRECEDING_LABEL.search(text, max(0, cue.start() - 4), cue.start()))
    ]
    for start, label_start in sorted(selections, reverse=True):
        clause = re.split(r"[.\n;]|, (?:so|which|but)|\bso\b|[错不]\w*, ", text[max(0, start - 60) : start])[
            -1
        ]
        statement = text[label_start : label_start + 40].partition("\n")[0]
        if not NEGATION.search(clause) and (label := parse_leading_label(statement, labels)):
            return label
    return None


def _find_labelled_line(lines: list[str], labels: str) -> str | None:
    """Return the label that starts one of `lines` as an option would, if no line starts with another."""
    labels_by_index = {
        index: label
        for index, line in enumerate(lines)
        if (label := parse_leading_label(line, labels)) and not OPTION_DISCUSSION.match(line)
    }
    # Lines with several labels enumerate the options.
    if len(set(labels_by_index.values())) != 1:
        return None
    for index, label in labels_by_index.items():
        line = lines[index]
        # An item of a derivation that stops short selects nothing.
        is_cut_off = (
            index > 0 and (label == "A" or line is lines[-1]) and UNFINISHED_END.search(lines[-1][-20:])
        )
        # A single item with a later label than A starts no list.
        is_item = label != "A" and OPTION_LINE.match(line)
        is_placed = index in (0, len(lines) - 1) or lines[index - 1].endswith(":") or is_item
        if is_placed and not is_cut_off and not DERIVATION_PART.match(line):
            return label
    return None


def _find_bold_label(text: str, labels: str) -> str | None:
    """Return the only label that is bold in `text`, unless its sentence rejects it."""
    matches = [match for match in BOLD_LABEL.finditer(text) if (match[1] or match[2]) in labels]
    if len({match[1] or match[2] for match in matches}) != 1:
        return None
    match = matches[-1]
    prefix = re.split(r"\. |\n", text[max(0, match.start() - 100) : match.start()])[-1]
    is_rejected = NEGATION.search(prefix) or NEGATION.search(text, match.end(), match.end() + 15)
    return None if is_rejected else match[1] or match[2]


def _find_predicate(text: str, plain_text: str, labels: str, choices: Sequence[str]) -> str | None:
    """Return the option X of "... is X": a label in the first sentence, or a text there or in the last."""
    predicate = PREDICATE.search(plain_text)
    if predicate and predicate.start() <= len(sentence := get_first_sentence(plain_text)):
        return (
            None if NEGATION.search(sentence) else parse_leading_label(plain_text[predicate.end() :], labels)
        )
    if not choices:
        return None
    sentences = re.split(r"\. |\n", text.strip())
    if label := match_option_text(sentences[0].partition(", ")[0], choices):
        return label
    # The first sentence of a longer response states what is given.
    for sentence in (sentences[-1], sentences[0])[: 2 if len(sentences) <= MAX_SHORT_SENTENCE_COUNT else 1]:
        subject, *predicates = re.split(r" (?:is|are|was|equals|=) ", sentence)
        if (
            predicates
            and not NEGATION.search(subject)
            and (label := match_option_text(predicates[-1], choices))
        ):
            return label
    return None
