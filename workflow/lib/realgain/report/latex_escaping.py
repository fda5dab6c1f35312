"""Escape text for LaTeX."""

import re
import unicodedata

# Prints the code point of a character that pdflatex has no glyph for. A document may predefine it.
FALLBACK_MACRO = r"\providecommand{\realgainchar}[1]{{[}U+#1]}"
ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
TEXT_COMMANDS = {
    "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater",
    "|": "textbar", "`": "`", "ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O",
    "ł": "l", "Ł": "L", "…": "dots", "“": "textquotedblleft", "”": "textquotedblright",
    "\N{LEFT SINGLE QUOTATION MARK}": "textquoteleft", "\N{RIGHT SINGLE QUOTATION MARK}": "textquoteright",
    "\N{EN DASH}": "textendash", "—": "textemdash", "\N{LATIN SMALL LETTER DOTLESS I}": "i",
}  # fmt: skip
MATH_SYMBOLS = {
    "$": r"\$", "{": r"\{", "}": r"\}", "\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": r"\times",
    "±": r"\pm", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "≠": r"\neq", "→": r"\rightarrow",
    "←": r"\leftarrow", "·": r"\cdot", "∞": r"\infty", "°": r"^\circ", "²": "^2", "³": "^3", "µ": r"\mu",
    "§": r"\S", "λ": r"\lambda", "Λ": r"\Lambda",
    **{char: "\\" + unicodedata.name(char).split()[-1].lower() for char in "αβγδεζηθικμνξπρστυφχψω"},
    **{char: "\\" + unicodedata.name(char).split()[-1].title() for char in "ΓΔΘΞΠΣΦΨΩ"},
}  # fmt: skip
ESCAPE_SEQUENCES = {
    **{character: f"\\{character}" for character in "_%&#"},
    # After the end of a row, these would be read as its arguments.
    **{character: f"{{{character}}}" for character in "[*"},
    **{character: f"\\{command}{{}}" for character, command in TEXT_COMMANDS.items()},
    **{character: f"${symbol}$" for character, symbol in MATH_SYMBOLS.items()},
    '"': r"\texttt{\char34}",
}
MAX_WORD_LENGTH = 24


def escape_latex(text: str) -> str:
    """Return `text` as ASCII LaTeX source that needs no package or font encoding."""
    escaped_tokens = []
    for token in unicodedata.normalize("NFC", text).split():
        sequences = list(map(_escape_character, token))
        # A long name has no hyphenation, and would run into the next column.
        needs_breakpoints = len(token) > MAX_WORD_LENGTH or "realgainchar" in "".join(sequences)
        escaped_tokens.append((r"\penalty500{}" if needs_breakpoints else "").join(sequences))
    # Two of these in a row would become a dash or a quotation mark. TeX also limits the length of a line.
    escaped = re.sub(r"([-',])(?=\1)", r"\1{}", " ".join(escaped_tokens))
    return re.sub(r".{2000,}?\{\}", "\\g<0>%\n{}", escaped)


def _escape_character(character: str) -> str:
    if character in ESCAPE_SEQUENCES or " " < character <= "~":
        return ESCAPE_SEQUENCES.get(character, character)
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in ACCENTS:
        return "\\" + ACCENTS[accents[0]] + "{" + (r"\i" if letter == "i" else letter) + "}"
    return rf"\realgainchar{{{ord(character):04X}}}"
