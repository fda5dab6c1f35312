"""Rewrite the numbers in a text in one notation: a decimal point, and commas between groups of three."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from unicodedata import normalize, numeric

from realgain.grading.characters import fold_characters
from realgain.grading.languages import LANGUAGES, join_cues
from realgain.grading.reasoning import strip_reasoning

MAGNITUDES = {
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "trillion": 10**12,
}
LATEX_SUBSTITUTIONS: tuple[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    (re.compile(r"\{,\}|,\\!|\\[,!](?=\d{3})"), ","),
    (
        re.compile(r"(?:(\d) ?)?\\[dtc]?frac\s*(?:\{(-?[\d.]+)\}|(\d))\s*(?:\{(\d+)\}|(\d))"),
        lambda match: f"{match[1] + ' ' if match[1] else ''}{match[2] or match[3]}/{match[4] or match[5]}",
    ),
    (re.compile(r"\\times|\\cdot|\u00d7|\u00b7"), "*"),
    (
        re.compile(
            r"\^\s*\{?\\circ\}?|\\(?:text\w*|math\w+|mbox|left|right|displaystyle)|\\(?=[$%])|\\[()\[\]]|[{}]"
        ),
        "",
    ),
    (re.compile(r"\\[ ,;:!]|~"), " "),
)
SYMBOL_SUBSTITUTIONS: tuple[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    (re.compile("\u2013(?=\\d)"), "-"),
    (
        re.compile(" ?[\u00bc-\u00be\u2150-\u215e]"),
        lambda match: " " + normalize("NFKC", match[0].strip()).replace("\u2044", "/"),
    ),
    (
        re.compile("10([\u207b\u00b9\u00b2\u00b3\u2070\u2074-\u2079]+)"),
        lambda match: "10^" + fold_characters(normalize("NFKC", match[1])),
    ),
    (re.compile("[\u20ac\u00a3\u00a5\u20b9]"), "$"),
)
THOUSANDS_SEPARATOR = re.compile(r"[ '](?=\d{3}(?![\d/%]|-\w|,[^\W\d]))(?<=\d.)(?<![\d.,]\d{3}\d.)")
MAGNITUDE_WORD = re.compile(
    r"(\d) ?(?=[^\W\d])(?:"
    + "|".join(
        f"(?P<{name}>{'|'.join(spellings)})"
        for name in MAGNITUDES
        if (spellings := [row.magnitudes[name] for row in LANGUAGES.values() if name in row.magnitudes])
    )
    + r")(?![a-z\u00c0-\u04ff])"
)
# Chinese, Japanese and Korean count in powers of 10,000, as in 3万5000. 千克 and 千米 are units.
MYRIAD_UNITS = {"十": 10, "百": 100, "千": 10**3, "万": 10**4, "萬": 10**4, "億": 10**8, "亿": 10**8}
MYRIAD_UNITS |= {"백": 100, "천": 10**3, "만": 10**4, "억": 10**8}
MYRIAD_TERM = rf"\d[\d,]{{0,9}}(?:\.\d{{1,9}})? ?[{''.join(MYRIAD_UNITS)}]{{1,2}}(?![克米瓦分큼])"
MYRIAD_NUMBER = re.compile(rf"(?<![\d.,])(?:{MYRIAD_TERM}(?: (?=\d))?){{1,6}}(?:\d[\d,]{{0,4}}(?<=\d))?")
HAN_NUMBER = re.compile(
    "[零一二两三四五六七八九十][零一二两三四五六七八九十百千万萬億亿]{0,20}(?![分般定样些起点])"
)

SEPARATED_DIGITS = re.compile(r"\d(?<![\d.,]\d)\d*+(?:[.,]\d+)+")
# 1,250 and 1.250 are each either a whole number or a decimal. All other forms have one reading.
AMBIGUOUS_FORM = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
DECIMAL_COMMA_FORM = re.compile(r"\d+,\d+|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?")
DECIMAL_POINT_FORM = re.compile(r"\d+\.\d+|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
INDIAN_FORM = re.compile(r"[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?")
DECIMAL_COMMA_WORD = re.compile(join_cues("decimal_comma_words"))
ENGLISH_WORDS = frozenset(["the", "is", "are", "of", "and", "to", "answer", "she", "he", "has", "it", "for"])

WORDS_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
WORDS_FOR_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORD_VALUES = {word: index for index, word in enumerate(WORDS_BELOW_TWENTY.split())} | {
    word: 20 + 10 * index for index, word in enumerate(WORDS_FOR_TENS.split())
}
# A count in words is a candidate answer only in this position: "the two numbers" is none.
COUNT_IN_WORDS = re.compile(
    rf"(here (?:are|were|is|was) (?:only |exactly )?)({'|'.join(NUMBER_WORD_VALUES)})\b(?!-)"
)


def normalise_numbers(text: str, response: str) -> str:
    """Return `text`, a part of `response`, with its numbers in English notation and without LaTeX.

    The language of `response` decides whether 1.250 and 1,250 are whole numbers or decimals.
    """
    if "\\" in text or "{" in text or not text.isascii():
        for pattern, replacement in LATEX_SUBSTITUTIONS:
            text = pattern.sub(replacement, text)
    if not text.isascii():
        for pattern, replacement in SYMBOL_SUBSTITUTIONS:
            text = pattern.sub(replacement, text)
    if "," in text or "." in text:
        text = SEPARATED_DIGITS.sub(lambda digits: _normalise_separators(digits, response), text)
    if not text.isascii():
        text = MYRIAD_NUMBER.sub(lambda number: _evaluate_myriad_number(number[0]), text)
    text = MAGNITUDE_WORD.sub(lambda word: f"{word[1]} {word.lastgroup} ", text)
    return THOUSANDS_SEPARATOR.sub(",", text).replace(" and 1/", " 1/")


def infer_decimal_separators(text: str) -> set[str]:
    """Return the decimal separators, of "," and ".", that the unambiguous numbers in `text` imply."""
    return {
        separator
        for digits in SEPARATED_DIGITS.findall(text)
        for separator, form in ((",", DECIMAL_COMMA_FORM), (".", DECIMAL_POINT_FORM))
        if form.fullmatch(digits) and not AMBIGUOUS_FORM.fullmatch(digits)
    }


def convert_decimal_comma(number: str) -> str:
    """Return `number`, written as 1.250,5, as 1250.5."""
    return number.replace(".", "").replace(",", ".")


def parse_number_words(text: str) -> str | None:
    """Return the digits of a number that starts `text`, in Chinese numerals or in English up to 99."""
    if number := HAN_NUMBER.match(text):
        return _evaluate_myriad_number(number[0])
    tokens = re.findall("[a-z]+", text.lower())[:3]
    values = [NUMBER_WORD_VALUES.get(token) for token in tokens] + [None]
    if values[0] is None or {"hundred", "of", "half", "third", "quarter", *MAGNITUDES} & set(tokens):
        return None
    return str(values[0] + (values[1] or 0) if values[0] >= 20 else values[0])


def convert_counts_to_digits(text: str) -> str:
    """Return `text` with digits for the word in "there are two"."""
    return COUNT_IN_WORDS.sub(lambda count: f"{count[1]}{NUMBER_WORD_VALUES[count[2]]}", text)


def _normalise_separators(match: re.Match[str], response: str) -> str:
    digits = match[0]
    if AMBIGUOUS_FORM.fullmatch(digits):
        if not _uses_decimal_comma(response):
            return digits
        # Models also write 70,000 and $1,250 in such a language, and never mean three decimals by it.
        is_whole = digits.endswith("000") or match.string.endswith("$", 0, match.start())
        return digits.replace(".", ",") if is_whole else convert_decimal_comma(digits)
    if DECIMAL_POINT_FORM.fullmatch(digits):
        return digits
    if DECIMAL_COMMA_FORM.fullmatch(digits):
        return convert_decimal_comma(digits)
    # Anything else with commas is a list, as in 1,2,3.
    return digits.replace(",", "" if INDIAN_FORM.fullmatch(digits) else ", ")


@lru_cache(maxsize=1)
def _uses_decimal_comma(response: str) -> bool:
    """Return whether the language of `response` has a decimal comma, and its own numbers do not disagree."""
    text = fold_characters(strip_reasoning(response))
    words = set(re.findall(r"[^\W\d]+", text.lower()))
    english_count = len(words & ENGLISH_WORDS)
    if english_count > 3 or sum(1 for word in words if DECIMAL_COMMA_WORD.fullmatch(word)) <= english_count:
        return False
    return infer_decimal_separators(text.replace("{,}", ",")) != {"."}


def _evaluate_myriad_number(text: str) -> str:
    """Return the digits of `text`, a number such as 1万2千 or 二十四."""
    total = group = digits = Decimal(0)
    for token in re.findall(r"[\d.]+|\S", text.replace(",", "")):
        if (unit := MYRIAD_UNITS.get(token)) is None:
            digits = Decimal(token) if token[0].isdecimal() else 10 * digits + int(numeric(token, 2))
        elif unit < 10**4:
            group, digits = group + (digits or 1) * unit, Decimal(0)
        else:
            total, group, digits = total + (group + digits) * unit, Decimal(0), Decimal(0)
    return f"{(total + group + digits).normalize():f}"
