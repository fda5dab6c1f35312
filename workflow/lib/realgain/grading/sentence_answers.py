"""The `containment` and `token_f1` graders, for a short answer that is given inside a sentence."""

import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from realgain.grading.characters import fold_characters
from realgain.grading.extraction import ExtractionMethod, extract_final_answer
from realgain.grading.interface import Answer, ExtractedAnswer, Grade, make_grade
from realgain.grading.text import ARTICLES, LATEX_TEXT_COMMAND, SENTENCE_END, tokenise_text

# These match the tokens around an occurrence of the reference, joined by spaces.
NEGATION_BEFORE = re.compile(
    r"\b(?:not|never|neither|nor|(?:is|was|are|were)nt|no longer|rather than|instead of)"
    r"(?: in| at| by| on| be)? $"
)
NEGATION_AFTER = re.compile(r" (?:is|was) (?:wrong|incorrect|not (?:correct|right|answer|it))\b")
CONTEXT_LENGTH = 40
# The parts of a response that is only a list of guesses.
CANDIDATE_SEPARATOR = re.compile(r", (?:or )?|; | / |\n[-*\d. ]*| or (?:maybe |perhaps |possibly )?")
GUESS_LEAD_IN = re.compile(r"(?i:[^,\n]{0,200}\b(?:is|was|are|were|be)(?: either)?|either|maybe) ")
MIN_GUESS_COUNT, MAX_GUESS_WORD_COUNT = 4, 3
PUNCTUATION_TABLE = str.maketrans("", "", string.punctuation)
ARTICLE = re.compile(rf"\b(?:{'|'.join(ARTICLES)})\b")


def grade_containment_answers(answers: Sequence[Answer], timeout_seconds: float) -> Iterator[Grade]:
    """Yield a grade for each of `answers`: correct if it asserts a reference. `timeout_seconds` is unused."""
    for answer in answers:
        extracted = _extract_passage(answer)
        text = extracted.text or ""
        is_contained = any(contains_reference(text, reference) for reference in answer.references)
        if is_contained and _is_list_of_guesses(text, answer.references):
            extracted = ExtractedAnswer(None, ExtractionMethod.HEDGED)
        yield make_grade(extracted, correct=is_contained)


def grade_token_f1_answers(answers: Sequence[Answer], timeout_seconds: float) -> Iterator[Grade]:
    """Yield a grade for each of `answers`, whose score is its best token F1 with a reference.

    Only an F1 of 1 has the outcome correct. `timeout_seconds` is unused.
    """
    for answer in answers:
        extracted = _extract_passage(answer)
        f1 = max(compute_token_f1(extracted.text or "", reference) for reference in answer.references)
        grade = make_grade(extracted, correct=f1 == 1)
        yield replace(grade, partial_credit=f1) if grade.outcome == "incorrect" else grade


def contains_reference(text: str, reference: str) -> bool:
    """Return whether `text` has the words of `reference` in a row, at least once without a negation."""
    words, phrase = _join_words(text), _join_words(reference)
    if phrase.isspace():
        return text.strip(" .").casefold() == reference.strip(" .").casefold()
    return any(
        not NEGATION_BEFORE.search(words, max(0, match.start() - CONTEXT_LENGTH), match.start() + 1)
        and not NEGATION_AFTER.match(words, match.end())
        for match in re.finditer(re.escape(phrase[:-1]) + "(?= )", words)
    )


def compute_token_f1(text: str, reference: str) -> float:
    """Return the F1 of the tokens of `text` against those of `reference`, as SQuAD 2.0 defines it."""
    actual, expected = (
        Counter(ARTICLE.sub(" ", fold_characters(side).lower().translate(PUNCTUATION_TABLE)).split())
        for side in (text, reference)
    )
    if not (actual and expected):
        return float(actual == expected)
    return 2 * (actual & expected).total() / (actual.total() + expected.total())


def _extract_passage(answer: Answer) -> ExtractedAnswer:
    """Return the marked answer of `answer`, or else its whole text."""
    extracted = extract_final_answer(answer.response, _parse_passage, truncated=answer.truncated)
    if extracted.text is None or extracted.method is not ExtractionMethod.UNMARKED:
        return extracted
    return replace(
        extracted, is_unmarked=_join_words(extracted.text) not in map(_join_words, answer.references)
    )


def _parse_passage(text: str, method: ExtractionMethod) -> str | None:
    if method is ExtractionMethod.STATED:
        text = SENTENCE_END.split(text, maxsplit=1)[0]
    return LATEX_TEXT_COMMAND.sub(r"\1", text).strip() or None


def _join_words(text: str) -> str:
    """Return the tokens of `text` other than articles, each between spaces."""
    # A possessive is split off, so that "Tesla's" contains "Tesla".
    tokens = tokenise_text(re.sub(r"['\u2019]s\b", " s", text))
    return f" {' '.join(token for token in tokens if token not in ARTICLES)} "


def _is_list_of_guesses(text: str, references: Sequence[str]) -> bool:
    """Return whether `text` is a list of alternatives, of which only some are among `references`."""
    text = text.strip("-*.? \n")
    expected = set(map(_join_words, references))
    lead_in = GUESS_LEAD_IN.match(text)
    if lead_in and not any(phrase in _join_words(lead_in[0]) for phrase in expected):
        text = text[lead_in.end() :]
    guesses = [guess for guess in CANDIDATE_SEPARATOR.split(text) if guess.strip()]
    if len({_join_words(guess) in expected for guess in guesses}) < 2:
        return False
    if " or " in text and not re.search(r"[,.] |\n", text):
        return True
    # "Austin, Texas, USA" is one place, and "red, white, green, and black" one answer.
    is_list = len(guesses) >= MIN_GUESS_COUNT or " or " in f" {text.rpartition(', ')[2]}"
    return is_list and all(
        len(guess.split()) <= MAX_GUESS_WORD_COUNT and not re.search(r"\band ", guess) for guess in guesses
    )
