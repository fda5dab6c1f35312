"""Fold the digits and punctuation of other scripts to ASCII, so that one pattern serves all languages."""

import re
import unicodedata

REPLACEMENTS = {
    "\N{MINUS SIGN}": "-",
    "\N{HYPHEN}": "-",
    "\N{NON-BREAKING HYPHEN}": "-",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "\N{NO-BREAK SPACE}": " ",
    "\N{NARROW NO-BREAK SPACE}": " ",
    "\N{THIN SPACE}": " ",
    "\N{IDEOGRAPHIC SPACE}": " ",
    "\N{ZERO WIDTH SPACE}": "",
    "\N{LEFT-TO-RIGHT MARK}": "",
    "\N{RIGHT-TO-LEFT MARK}": "",
    "\N{ARABIC DECIMAL SEPARATOR}": ".",
    "\N{ARABIC THOUSANDS SEPARATOR}": ",",
    "\N{ARABIC PERCENT SIGN}": "%",
    "\N{LEFT BLACK LENTICULAR BRACKET}": "[",
    "\N{RIGHT BLACK LENTICULAR BRACKET}": "]",
    "\N{LEFT CORNER BRACKET}": '"',
    "\N{RIGHT CORNER BRACKET}": '"',
    # These take no space after them, so one is added: "3, 4" must not become the number "3,4".
    "\N{FULLWIDTH COMMA}": ", ",
    "\N{IDEOGRAPHIC COMMA}": ", ",
    "\N{ARABIC COMMA}": ", ",
    "\N{IDEOGRAPHIC FULL STOP}": ". ",
    "\N{DEVANAGARI DANDA}": ". ",
    "\N{FULLWIDTH EXCLAMATION MARK}": "! ",
    "\N{FULLWIDTH QUESTION MARK}": "? ",
}
# Arabic, Persian, Devanagari, Bengali, Telugu and Thai.
DIGITS = "\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u09e6-\u09ef\u0c66-\u0c6f\u0e50-\u0e59"
FOLDABLE = re.compile(rf"[\uff01-\uff5e{DIGITS}{''.join(REPLACEMENTS)}]")
FULLWIDTH_THOUSANDS_COMMA = re.compile(r"\uff0c(?<=[\uff10-\uff19].)(?=[\uff10-\uff19]{3})")


def fold_characters(text: str) -> str:
    """Return `text` with ASCII digits, punctuation and spaces, and composed accents."""
    if text.isascii():
        return text
    text = FULLWIDTH_THOUSANDS_COMMA.sub(",", unicodedata.normalize("NFC", text))
    return FOLDABLE.sub(_fold_character, text)


def _fold_character(match: re.Match[str]) -> str:
    character = match[0]
    if character in REPLACEMENTS:
        return REPLACEMENTS[character]
    return str(int(character)) if character.isdecimal() else unicodedata.normalize("NFKC", character)
