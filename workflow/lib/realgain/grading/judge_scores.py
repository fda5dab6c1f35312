"""Parse the score in a judge's reply."""

import re

from realgain.grading.judge_text import MARKUP, select_own_words

# A number that starts no range ("1-10") and no choice ("7 or 8"), and the maximum that it is out of.
NUMBER = (
    r"(?P<value>-?(?:\d{1,9}(?:[.,]\d{1,9})?|\.\d{1,9}))(?![.,]?\d|[ ]*(?:-|\u2013|to|or) ?\d)"
    r"(?P<percent>%)?(?:\W{0,3}(?:/|out of|of)\s*(?P<maximum>\d{1,9}))?"
)
SCORE_KEYWORD = r"(?:score|rating|grade|overall|total|result)"
REVISED_PREFIX = r"(?:lower|raise|revise|change|adjust)\w* (?:it|this|\w+ score) to "
ENCLOSED_PREFIX = rf"\[\[|<{SCORE_KEYWORD}>|\\boxed\{{|\[RESULT\]"
LABELLED_PREFIX = rf"{SCORE_KEYWORD}[*_\"']*(?: ?\([^()\n]{{0,30}}\))?[*_]*\s*[:=]"
# Rejects most positions before the branches of the three prefixes above are tried.
INITIALS = r"(?=[\[<\\]|[acglorst][acdehorv])"
SENTENCE_PREFIX = (
    r"(?:score|rating|grade)(?: \w+){0,4}? (?:of|is|would be) "
    r"|\b(?:rate|give|award|score)[sd]?(?: (?:it|this|the|an?|as|answer|response)){0,5} "
)
# Each tier outranks those below it. Within one, the last match of the highest rank wins.
SCORE_TIERS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{INITIALS}(?:{REVISED_PREFIX}|{ENCLOSED_PREFIX}|{LABELLED_PREFIX}){MARKUP}{NUMBER}",
        rf"\A{MARKUP}{NUMBER}[ *_`\"'$)\]]*(?:\n|(?(maximum)[-.,:\u2014]|(?!)))",
        rf"(?:{SENTENCE_PREFIX}){MARKUP}{NUMBER}",
        rf"(?<![\w./]){NUMBER}(?(maximum)|(?!))",
        rf"(?:\A|\n){MARKUP}{NUMBER}[ *_`\"'$)\].]*(?:\Z|(?<!\.)\n)",
    )
]
FINAL_PREFIX = re.compile(r"(?:final|overall|total)\b[^\n\d]{0,25}$", re.IGNORECASE)
# Before a label that is the reply's own score, not that of one criterion or of something mentioned.
OWN_SCORE_PREFIX = re.compile(
    r"(?:\A|\n|[.!] |\b(?:my|revised|updated|corrected|new|so|actually|wait))\W{0,9}\Z", re.IGNORECASE
)
HYPOTHETICAL_SUFFIX = re.compile(r"\W{0,3} (?:would|requires?|needs?|is reserved|means)\b")


def parse_score(text: str) -> tuple[float, float | None] | None:
    """Return the score in `text` and the maximum that it is out of, or None if there is no score."""
    text = select_own_words(text, SCORE_KEYWORD)
    for tier in SCORE_TIERS:
        matches = [
            match
            for match in tier.finditer(text)
            if tier is SCORE_TIERS[0] or not HYPOTHETICAL_SUFFIX.match(text, match.end())
        ]
        if matches:
            selected = max(reversed(matches), key=lambda match: _rank_match(text, match))
            value = float(selected["value"].replace(",", "."))
            if selected["percent"]:
                return value, 100.0
            return value, float(selected["maximum"]) if selected["maximum"] else None
    return None


def _rank_match(text: str, match: re.Match[str]) -> tuple[bool, bool, bool]:
    """Return whether `match` is marked final, is in double brackets, and is the reply's own score."""
    prefix = text[max(0, match.start() - 40) : match.start()]
    is_final = FINAL_PREFIX.search((prefix + text[match.start() : match.start() + 7]).rstrip("0123456789:. "))
    is_own = OWN_SCORE_PREFIX.search(prefix) or re.match(
        f"{REVISED_PREFIX}|{ENCLOSED_PREFIX}", match[0], re.IGNORECASE
    )
    return bool(is_final), "[[" in match[0], bool(is_own)
