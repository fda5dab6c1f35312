"""The `text` grader: a short answer must equal the reference, not merely contain it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from realgain.grading.characters import fold_characters
from realgain.grading.extraction import AmbiguousAnswerError, ExtractionMethod, extract_final_answer
from realgain.grading.interface import Answer, ExtractedAnswer, Grade, make_grade

LATEX_TEXT_COMMAND = re.compile(r"\\(?:text\w*|mathrm|mbox)\{([^{}]*)\}")
# A full stop after an initial or a title ends no sentence.
SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b(?:Mr|Dr|St|Jr|Mt|vs))[.!?](?:\s|$)")
ELABORATION = re.compile(r",? (?:because|since|as|which)\b|, | [-\u2013\u2014] | \(|[;:] ")
COPULA = re.compile(r" (?:is|was|are|were|by) (?!.* (?:is|was|are|were|by) )")
NEGATION = re.compile(r"\b(?:not|never|neither|no longer)\b|n't", re.IGNORECASE)
# Latin, Greek and Cyrillic accents, and Arabic vowel points. The marks of other scripts distinguish words.
ACCENT = re.compile(r"[\u0300-\u036f\u064b-\u0655]")
IGNORED_PUNCTUATION = re.compile(r"(?<=\d),(?=\d{3})|'|(?<=[a-z])\.|(?<=\d)\.0+(?![\w.])")
# A number, one Chinese or Japanese character, or a word with its vowel signs.
TOKEN = re.compile(
    r"(?:(?<![a-z\d])-)?\d+(?:\.\d+)?(?![a-z\d])|[\u3040-\u9fff][\u3099\u309a]?"
    r"|(?:[^\W_\u3040-\u9fff]|[\u0900-\u0eff])+[+#]*"
)
ARTICLES = ("a", "an", "the")
MAX_ANSWER_LENGTH = 300


def extract_text(response: str, *, truncated: bool = False) -> ExtractedAnswer:
    """Return the final answer of `response` as text. A `truncated` response needs an answer marker."""
    return extract_final_answer(response, _parse_text, truncated=truncated)


def grade_text_answers(answers: Sequence[Answer], timeout_seconds: float) -> Iterator[Grade]:
    """Yield a grade for each of `answers`, comparing normalised text. `timeout_seconds` is unused."""
    for answer in answers:
        extracted = extract_text(answer.response, truncated=answer.truncated)
        correct = extracted.text is not None and any(
            matches_reference(extracted.text, reference) for reference in answer.references
        )
        if correct and extracted.method is ExtractionMethod.UNMARKED and not extracted.is_unmarked:
            # The whole response is the answer, which is prose if only a part of it matched.
            is_exact = normalise_text(extracted.text or "") in map(normalise_text, answer.references)
            extracted = replace(extracted, is_unmarked=not is_exact)
        yield make_grade(extracted, correct=correct)


def _parse_text(text: str, method: ExtractionMethod) -> str | None:
    text = LATEX_TEXT_COMMAND.sub(r"\1", text).replace(r"\{", "{").replace(r"\}", "}").strip()
    if method is ExtractionMethod.UNMARKED:
        bold_spans = [span for span in re.findall(r"\*\*([^*\n]{1,80})\*\*", text) if not span.endswith(":")]
        text = (
            bold_spans[0]
            if len(set(bold_spans)) == 1 and not NEGATION.search(text)
            else text.partition("\n")[0]
        )
    if method not in (ExtractionMethod.BOXED, ExtractionMethod.TAGGED):
        text = SENTENCE_END.split(text[:MAX_ANSWER_LENGTH].partition("\n")[0], maxsplit=1)[0]
    if re.fullmatch(r"(?i)\W*(yes|no|true|false)\W*(,|/| or | and )\W*(yes|no|true|false)\b.*", text):
        raise AmbiguousAnswerError
    return text.strip("*_`$ ") or None


def matches_reference(answer: str, reference: str) -> bool:
    """Return whether `reference` equals `answer`, its first clause, or the X of a sentence "... is X"."""
    candidates = [answer]
    if not re.search(r"\b(?:or|maybe|perhaps)\b", answer):
        first_clause, *other_clauses = ELABORATION.split(answer)
        # "Paris, Rome, Oslo" is a list of guesses; "Paris, France" and "No, it is not" are not.
        if answer.count(", ") < 2 or any(len(clause.split()) > 2 for clause in other_clauses):
            candidates.append(first_clause)
        candidates += [COPULA.split(text)[-1] for text in candidates if not NEGATION.search(text)]
    return normalise_text(reference) in map(normalise_text, candidates)


def normalise_text(text: str) -> str:
    """Return `text` without case, accents, a leading article and punctuation.

    A minus sign, a decimal point and the suffix of C++ are preserved.
    """
    tokens = tokenise_text(text)
    # The word "a" alone can be an answer, and so can brackets.
    if len(tokens) > 1 and tokens[0] in ARTICLES:
        tokens = tokens[1:]
    return " ".join(tokens) or "".join(text.split())


def tokenise_text(text: str) -> list[str]:
    """Return the words and numbers of `text`, without case and accents."""
    if not text.isascii():
        text = ACCENT.sub("", unicodedata.normalize("NFKD", fold_characters(text))).replace(
            "\N{EN DASH}", "-"
        )
    return TOKEN.findall(IGNORED_PUNCTUATION.sub("", text.casefold()))
