"""Parse the label in a judge's reply."""

import re
from functools import lru_cache

from realgain.grading.judge_text import MARKUP, select_own_words

VERDICT_KEYWORD = (
    r"(?:verdict|grade|answer|correct|judge?ment|decision|label|result|winner|choice|equivalent|conclusion)"
)
VERDICT_MARKER = (
    # The lookahead rejects most positions before the branches are tried.
    r"(?=[\[\\<vgacjdlrweVGACJDLRWE])"
    r"(?:\[\[|\\boxed\{(?:\\text\{)?"
    rf"|(?i:<{VERDICT_KEYWORD}>|(?<![a-z]){VERDICT_KEYWORD}[*_\"']*(?:\s*[:=]| is\b:?|(?= *\n))))"
)
# A judge also uses these words for the answer to the question that it judges.
WEAK_MARKER = re.compile(r"(?i:answer|result|choice)(?!>)")
QUESTION_ANSWER_PREFIX = re.compile(r"(?i:\b(?:correct|right|true|reference|expected|gold)|'s) \Z")
HEADING_PREFIX = re.compile(r"(?:\A|\n)[#* ]*(?i:final |overall |my )?\Z")
QUALIFIER = re.compile(r"\b(?:partially|partly|mostly|almost|nearly|possibly|not \w+ly) $", re.IGNORECASE)
NEGATION = re.compile(r"(?:\bnot|n't|\bnever)(?: \w+)? $", re.IGNORECASE)
TITLE = re.compile(r"[#* ]{0,8}[A-Z][a-z]+[*: ]{0,4}\n+")
FIRST_CLAUSE_END = re.compile(r"[.,:;!\n\u2013\u2014]| -+ | \(")


def parse_verdict(text: str, labels: list[str]) -> str | None:
    """Return the one of `labels` that `text` gives as its verdict, or None."""
    if whole_text_label := match_label(text, labels):
        return whole_text_label
    text = select_own_words(text, VERDICT_KEYWORD).strip()
    field_pattern, mention_pattern, second_label = _compile_patterns(tuple(labels))
    if (
        (title := TITLE.match(text))
        and not mention_pattern.search(title[0])
        and not field_pattern.search(text, 0, 80)
    ):
        text = text[title.end() :]
    leading_label = match_label(FIRST_CLAUSE_END.split(text, maxsplit=1)[0], labels)
    # A verdict that comes first outranks what its explanation calls the answer.
    min_rank = 2 if match_label(text.partition("\n")[0], labels) else 1 if leading_label else 0
    if field := _find_marked_label(text, labels, field_pattern, min_rank):
        is_ambiguous = second_label.match(text, field.end()) or text.endswith("]] or ", 0, field.start())
        return None if is_ambiguous else match_label(field["label"], labels)
    if standalone_label := match_label(text.rpartition("\n")[2], labels) or leading_label:
        return None if second_label.match(text, len(standalone_label)) else standalone_label
    return _find_mentioned_label(text, labels, mention_pattern)


def match_label(text: str, labels: list[str]) -> str | None:
    """Return the one of `labels` that `text` is, apart from markup and, if need be, case."""
    stripped = text.strip(" \n*_`\"'.!()[]#")
    if len(stripped) > max(map(len, labels)):
        return None
    exact_matches = [label for label in labels if label in (stripped, text)]
    return next(iter(exact_matches or [label for label in labels if label.lower() == stripped.lower()]), None)


@lru_cache(maxsize=64)
def _compile_patterns(labels: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Return the patterns for a marked one of `labels`, a mentioned one, and the second of "A or B"."""
    # A one-letter label must be a capital, or every article would be a grade.
    any_label = "|".join(
        re.escape(label) if len(label) == 1 else f"(?i:{re.escape(label)})"
        for label in sorted(labels, key=len, reverse=True)
    )
    return (
        re.compile(rf"(?P<marker>{VERDICT_MARKER}){MARKUP}(?P<label>{any_label}|[A-Za-z]+)(?![\w'])"),
        re.compile(rf"(?<![\w>])(?P<label>{any_label})(?![\w'>=]|\**\s*:)"),
        re.compile(rf"{MARKUP}(?:/|\||,? or |, ){MARKUP}(?:{any_label})\b[^\w\n]*$", re.MULTILINE),
    )


def _find_marked_label(
    text: str, labels: list[str], pattern: re.Pattern[str], min_rank: int
) -> re.Match[str] | None:
    """Return the last marked label of the highest rank, from `min_rank` up. It may be an invalid grade."""
    fields = [
        (rank, field)
        for field in pattern.finditer(text)
        if (match_label(field["label"], labels) or (field["label"].isupper() and len(field["label"]) <= 3))
        and not _is_article(text, field)
        and (rank := _rank_marker(text, field)) >= min_rank
    ]
    return max(reversed(fields), key=lambda field: field[0])[1] if fields else None


def _rank_marker(text: str, field: re.Match[str]) -> int:
    """Return 2 for a verdict's marker, 1 for "the answer is", 0 for "the correct answer is", -1 for none."""
    prefix = text[max(0, field.start() - 20) : field.start()]
    is_heading = bool(HEADING_PREFIX.search(prefix))
    if field["marker"].rstrip("*_").isalpha() and not is_heading:
        return -1
    if not WEAK_MARKER.match(field["marker"]) or prefix.lower().endswith("final "):
        return 2
    return 0 if QUESTION_ANSWER_PREFIX.search(prefix) else 1


def _find_mentioned_label(text: str, labels: list[str], pattern: re.Pattern[str]) -> str | None:
    """Return the only one of `labels` that `text` mentions, or the other of two if it is negated."""
    mentions = [
        match
        for match in pattern.finditer(text)
        if not _is_article(text, match) and _is_standalone_label(text, match)
    ]
    prefixes = [text[max(0, match.start() - 20) : match.start()] for match in mentions]
    is_negated = [bool(NEGATION.search(prefix)) for prefix in prefixes]
    mentioned_labels = {match_label(match["label"], labels) for match in mentions}
    if len(mentioned_labels) != 1 or any(map(QUALIFIER.search, prefixes)):
        return None
    if any(is_negated) and not all(is_negated):
        return None
    # Negating one label implies another only if there are two labels.
    candidates = set(labels) - mentioned_labels if all(is_negated) else mentioned_labels
    return next(iter(candidates)) if len(candidates) == 1 else None


def _is_article(text: str, match: re.Match[str]) -> bool:
    suffix = text[match.end("label") : match.end("label") + 12]
    return match["label"] in ("A", "a", "I", "i") and bool(
        re.match(r" (?!is\b|because\b|since\b|as\b)[a-z]", suffix)
    )


def _is_standalone_label(text: str, match: re.Match[str]) -> bool:
    """Return False if `match` is the determiner "no", as in "there is no error"."""
    return match["label"].lower() != "no" or not re.match(r" [a-z]", text[match.end() : match.end() + 2])
