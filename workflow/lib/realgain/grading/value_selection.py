"""Select the value that unmarked prose presents as its result."""

import re
from collections.abc import Callable, Sequence

from realgain.grading.extraction import DeclinedAnswerError
from realgain.grading.languages import join_cues

Value = re.Match[str]
MAX_SENTENCE_LENGTH, MAX_REFUSAL_DISTANCE = 400, 250

VERIFICATION_CUE = re.compile(
    r"(?:\n|\. )\W{0,4}"
    r"(?i:(?:(?:let(?:'s| us| me)|to|we can) )?(?:double-)?(?:check|verif|confirm|proof:|note\b))"
)
SENTENCE_END = re.compile(r"\n|[.!?]\**(?: |$)")
REFUSAL = re.compile(join_cues("refusal"))
# After a refusal, one of these introduces an answer all the same.
RESUMPTION = re.compile(r"\b(?:but|however|so|therefore|thus|assum\w+|estimate|guess|instead)\b|=")
# The text stops at an operator or a function word, although no finish reason says so.
UNFINISHED_END = re.compile(
    r"(?: [(+*/\u00d7]|=|,| (?:the|an?|of|and|to|is|so|then|we|by|from|with|which|gives))\s*\Z"
)
# A value after one of these, in the same sentence, is part of a courtesy or a request.
COURTESY_CUE = re.compile(
    r"let me know|hope (?:this|that|it)|feel free|please |would you like|do you want|happy to|good luck"
    r"|if you (?:\w+ )?(?:need|want|like|provide|give|have (?:any|more))"
)
# These surround a value that is no result: g(3), x_1, "Step 2", "more than 4", "2 decimal places".
IDENTIFIER_PREFIX = re.compile(
    r"(?:\b[a-zA-Z]\(|[a-zA-Z]_"
    r"|\b(?i:step|figure|fig\.|table|question|problem|equation|exercise|method|part|than) [#$]?)\Z"
)
IDENTIFIER_SUFFIX = re.compile(r" (?:decimal|significant|sig\b|d\.p\b)")
LIST_ITEM = re.compile(r"^[ *#]*\d{1,2}[.)]\** +\S", re.MULTILINE)
# A closing sentence about the result, such as "That is 3 more than before."
COMMENT_START = re.compile(r"\W*(?:This|That)(?:'s| is| was)\b")
COMMENT_PREFIX = re.compile(r"\b(?:after|for|during|across|the|all) \Z")
COMPARATIVE_SUFFIX = re.compile(r"(?: \w+)? (?:more|less|fewer|times|\w+er than|higher|lower)\b|(?<=%) of\b")

CONCLUSION_CUE = re.compile(
    r"\b(?:so|therefore|thus|hence|means|then|total of|leaving|giving|making|totall?ing)\b|所以|因此|共|合計",
    re.IGNORECASE,
)
RESTATEMENT_PREFIX = re.compile(
    r"(?:\b(?:which|that) (?:is|is equal to|makes|equals|comes to)|\bgives? us|\bto get|[a-z], or)"
    r"(?: about)? [$*]*\Z"
)
LEADING_CLAUSE = re.compile(r"(?i:\W*(?:\w+, )?(?:if|since|because|when|as|given)\b).*?, ")
EXPLANATION_CUE = re.compile(
    r"\b(?:since|because|when|where|if|attained|achieved|occurs?|assuming|given)\b|, with "
)
SUBORDINATE_CUE = re.compile(
    r"\b(?:that|who|which|whose|to [a-z]+|(?:by|after|before|while|without) [a-z]+ing|as|although)\b"
)
COPULA = r"\b(?:is|are|was|were|be|equals|equal to)\b"
APPROXIMATION = "(?: (?:about|approximately|around|only|exactly|now))?"
COPULA_PREFIX = re.compile(rf"(?:(?<!that )(?<!who )(?<!which ){COPULA}:?|:){APPROXIMATION}\s+[$*]*\Z")
COORDINATION = re.compile(r"\b(?:and|or|but|while|whereas)\b|[,;]")
# A sentence whose main verb is still to come, as in "The cost of 3 pens".
OPEN_SUBJECT = re.compile(
    rf"(?i:\W*(?:(?:so|therefore|thus|hence),? )?the (?:\w+ ){{1,3}}(?:of|for|in) )(?!.*{COPULA})"
)
# A value between these two patterns is adverbial, as in "after 3 weeks" and "of the 80 seats".
ADVERBIAL_PREFIX = re.compile(
    r"\b(?:in|after|for|over|during|within|across|on|with|every|each|the|all|his|her|their|these|those|first"
    r"|last|next|per|at|among|into|between) \$?\Z",
    re.IGNORECASE,
)
NOUN_SUFFIX = re.compile(r"[ -][a-z]")
# A bound, a denominator or a date.
QUALIFIER_PREFIX = re.compile(r"\b(?:out of|above|below|under|exceeding|until|since|compared to) \$?\Z")
YEAR = re.compile(r"(?<=\b(?:[Ii]n|of|by) )(?:1[89]|20)\d\d\b")
BOLD = re.compile(r"\*\*(?=\S)[^*\n]{1,80}(?<![:\s])\*\*(?!:)")


def select_concluding_values(text: str, values: Sequence[Value]) -> list[Value]:
    """Return those of `values`, matches in `text`, that could be its result: several if it is ambiguous.

    These come from the last sentence with a value, apart from a closing verification, courtesy or comment.
    Raises DeclinedAnswerError if `text` declines to answer.
    """
    if len(values) > 1 and (verification := VERIFICATION_CUE.search(text, values[0].end() - 1)):
        values = [value for value in values if value.start() <= verification.start()]
    start, candidates = _find_last_sentence(text, list(values))
    validate_not_declined(text, candidates[-1].start() if candidates else len(text))
    if not candidates or UNFINISHED_END.search(text, max(candidates[-1].end(), len(text) - 20)):
        return []
    if len(candidates) > 1:
        candidates = _narrow_candidates(text, start, candidates)
    return _find_leading_bold_value(text, values, start) or candidates


def validate_not_declined(text: str, answer_index: int) -> None:
    """Raise DeclinedAnswerError if `text` declines to answer, and does not then answer at `answer_index`."""
    start = max(0, answer_index - MAX_REFUSAL_DISTANCE)
    context = text[start : answer_index + MAX_REFUSAL_DISTANCE].lower()
    refusal_end = max((refusal.end() for refusal in REFUSAL.finditer(context)), default=None)
    if refusal_end is not None and not RESUMPTION.search(context, refusal_end, answer_index - start):
        raise DeclinedAnswerError


def _find_last_sentence(text: str, values: list[Value]) -> tuple[int, list[Value]]:
    """Return the start and the values of the last sentence that has a value which is not incidental."""
    while values:
        last_start = values[-1].start()
        window_start = max(0, last_start - MAX_SENTENCE_LENGTH)
        start = max(
            window_start,
            text.rfind("\n", window_start, last_start) + 1,
            *(text.rfind(end, window_start, last_start) + 1 for end in (". ", "! ", "? ", ".** ")),
        )
        sentence_values = []
        while values and values[-1].start() >= start:
            sentence_values.append(values.pop())
        is_comment = bool(values and COMMENT_START.match(text, start)) and "=" not in text[start:last_start]
        if candidates := [
            value for value in reversed(sentence_values) if not _is_incidental(text, start, value, is_comment)
        ]:
            return start, candidates
    return 0, []


def _is_incidental(text: str, start: int, value: Value, is_comment: bool) -> bool:
    """Return whether `value`, in the sentence at `start`, cannot be the result."""
    prefix = text[start : value.start()]
    return bool(
        COURTESY_CUE.search(prefix.lower())
        or _follows(IDENTIFIER_PREFIX, value)
        or IDENTIFIER_SUFFIX.match(text, value.end())
        or (start > 1 and not prefix.strip(" *#") and LIST_ITEM.match(text, start))
        or (is_comment and (_follows(COMMENT_PREFIX, value) or COMPARATIVE_SUFFIX.match(text, value.end())))
    )


def _narrow_candidates(text: str, start: int, candidates: list[Value]) -> list[Value]:
    """Return the likeliest results among `candidates`, the values of the sentence at `start`."""

    def apply_preference(is_preferred: Callable[[Value], object]) -> None:
        candidates[:] = list(filter(is_preferred, candidates)) or candidates

    def drop_clause(cue: re.Pattern[str]) -> None:
        clause = cue.search(text, candidates[0].end(), candidates[-1].start())
        if clause and not OPEN_SUBJECT.match(text[start : clause.start()]):
            apply_preference(lambda value: value.start() < clause.start())

    bold_spans = [match.span() for match in BOLD.finditer(text, start, candidates[-1].end() + 80)]
    apply_preference(lambda value: any(left < value.start() < right for left, right in bold_spans))
    conclusions = CONCLUSION_CUE.finditer(text, candidates[0].end(), candidates[-1].start())
    conclusion_start = max((conclusion.start() for conclusion in conclusions), default=0)
    apply_preference(lambda value: value.start() > conclusion_start)
    if leading_clause := LEADING_CLAUSE.match(text, start, candidates[-1].start()):
        apply_preference(lambda value: value.start() >= leading_clause.end())
    drop_clause(EXPLANATION_CUE)
    if results := [value for value in candidates if _is_computed(text, value)]:
        return results[-1:]
    apply_preference(lambda value: not _is_qualifier(text, value))
    has_predicate = any(_follows(COPULA_PREFIX, value) for value in candidates)
    apply_preference(lambda value: _follows(COPULA_PREFIX, value))
    drop_clause(SUBORDINATE_CUE)
    # In "the chance that the sum is 9 is 1/9", the last verb is the main one.
    if has_predicate and not COORDINATION.search(text, candidates[0].end(), candidates[-1].start()):
        return candidates[-1:]
    apply_preference(
        lambda value: not text.endswith((" of ", " at least ", " at most ", " exactly "), 0, value.start())
    )
    return candidates


def _is_computed(text: str, value: Value) -> bool:
    """Return whether `value` follows "=", or a "which is" that starts no comparison."""
    if text[max(0, value.start() - 12) : value.start()].rstrip("$* ").endswith(("=", "\u2248")):
        return True
    return _follows(RESTATEMENT_PREFIX, value) and not COMPARATIVE_SUFFIX.match(text, value.end())


def _is_qualifier(text: str, value: Value) -> bool:
    return bool(
        (_follows(ADVERBIAL_PREFIX, value) and NOUN_SUFFIX.match(text, value.end()))
        or _follows(QUALIFIER_PREFIX, value)
        or YEAR.match(text, value.start())
        or text.startswith(("-", "st ", "nd ", "rd ", "th "), value.end())
    )


def _find_leading_bold_value(text: str, values: Sequence[Value], last_sentence_start: int) -> list[Value]:
    """Return the only bold value of `text`, if it is stated before context that concludes nothing."""
    if "**" not in text:
        return []
    bold_indices = {index for match in BOLD.finditer(text) for index in range(*match.span())}
    bold_values = [
        value for value in values if value.start() in bold_indices and not _follows(IDENTIFIER_PREFIX, value)
    ]
    if len({value[0] for value in bold_values}) != 1 or LIST_ITEM.match(text, bold_values[0].start() - 2):
        return []
    first = bold_values[0]
    is_opening_statement = not SENTENCE_END.search(text, 1, first.start())
    last_sentence = text[last_sentence_start : last_sentence_start + MAX_SENTENCE_LENGTH]
    concludes = "=" in last_sentence or CONCLUSION_CUE.search(last_sentence)
    return [first] if not concludes or (is_opening_statement and "\n\n" in text[first.end() :][:80]) else []


def _follows(prefix: re.Pattern[str], value: Value) -> bool:
    return bool(prefix.search(value.string, max(0, value.start() - 30), value.start()))
