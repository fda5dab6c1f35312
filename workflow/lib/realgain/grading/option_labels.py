"""Recognise the letter of a multiple-choice option in a piece of text."""

import re

from realgain.grading.extraction import AmbiguousAnswerError
from realgain.grading.languages import LANGUAGES, join_cues

OPTION_WORD = rf"(?:{join_cues('option')})(?![a-z]) ?"
LEAD_IN = rf"(?i:(?:(?:the|most|clearly|likely|probably|therefore) |{OPTION_WORD}|answer:? ?)*)"
# Chinese, Japanese and Korean write no space after a label.
LETTER = r"A-Za-z\d\u00c0-\u04ff"
LABEL = (
    r"(?:[(\[](?P<enclosed>[A-Za-z])[)\]]"
    rf"|(?P<bare>[A-Z])(?![{LETTER}'+^-]|\.[{LETTER}])"
    r"|(?P<lowercase>[a-z])(?=\)|[.\s]*$))"
)
LATIN_LABELS = {
    letter: label
    for language in LANGUAGES.values()
    for letter, label in zip(language.labels, "ABCD", strict=False)
}
NATIVE_LABEL = re.compile(rf"(?<![^\s(])[{''.join(LATIN_LABELS)}](?![^\s).:,])")
LABEL_RUN = re.compile(r"([A-Z]{2,})[. ]*")
LEADING_LABEL = re.compile(rf"\s*{LEAD_IN}{LABEL}")
# After A or I, any other lowercase word identifies it as the article or the pronoun.
LOWERCASE_CONTINUATION = re.compile(
    r" +(?!(?:and|or|is|was|because|since|as|which|with|for|given|due|but|here|seems|fits|only"
    r"|weil|da|denn|car|parce|porque|pois|ya|perché|karena|kwa)\b)[a-z]"
)
# What follows the first label of "A or B" and "A, B, C", but not of "B, and A is wrong" or "C (B, E, F)".
CONJUNCTION = rf"(?!(?<=[A-Z])[a-z])(?:{join_cues('alternative')}|and|&|und|et|y|和|と)(?![a-z])"
SECOND_LABEL = re.compile(
    rf"\)?\s*(?:,? ?{CONJUNCTION}(?: maybe| possibly)?|[,/]|(?=\((?:or )?[A-Z]\))(?:\(or)?)"
    rf"\s*(?:option )?\(?([A-Z])\)?(?=\s*(?:[,./(\u3040-\u30ff]|$|{CONJUNCTION}|are\b))"
)
LABEL_MENTION = re.compile(
    rf"(?<![A-Za-z])\(([A-Z])\)|(?:\b(?:[Oo]ption|[Cc]hoice) |选项?)([A-Z])(?![{LETTER}])"
)
NEGATION = re.compile(
    r"\b(?:not|wrong|incorrect[ao]?|cannot|neither|none|if|rules? out|eliminate|nicht|pas|falsch)\b"
    r"|n't|[不错]|排除",
    re.IGNORECASE,
)


def convert_native_labels(text: str) -> str:
    """Return `text` with Latin letters for the Arabic and Bengali labels that stand alone in it."""
    return text if text.isascii() else NATIVE_LABEL.sub(lambda letter: LATIN_LABELS[letter[0]], text)


def parse_leading_label(text: str, labels: str) -> str | None:
    """Return the one of `labels` that starts `text`. Raises AmbiguousAnswerError if another joins it."""
    # "ABCD" selects every option.
    if (run := LABEL_RUN.fullmatch(text)) and set(run[1]) <= set(labels) and list(run[1]) == sorted(run[1]):
        raise AmbiguousAnswerError
    if not (match := LEADING_LABEL.match(text)):
        return None
    label = (match["enclosed"] or match["bare"] or match["lowercase"]).upper()
    if (match["bare"] in ("A", "I") and LOWERCASE_CONTINUATION.match(text, match.end())) or (
        label not in labels and not match["enclosed"]
    ):
        return None
    if (second_label := SECOND_LABEL.match(text, match.end())) and second_label[1] != label:
        raise AmbiguousAnswerError
    return label


def find_unique_mention(text: str, labels: str) -> str | None:
    """Return the only one of `labels` that `text` names, as in "(B)" or "option B", unless it is negated."""
    mentioned = {enclosed or named for enclosed, named in LABEL_MENTION.findall(text)} & set(labels)
    return mentioned.pop() if len(mentioned) == 1 and not NEGATION.search(text) else None
