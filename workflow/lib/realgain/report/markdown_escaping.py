"""Escape text for Markdown."""

import re

MARKDOWN_SYNTAX = re.compile(r"[\\`*|~$]|<(?! )|\](?=[(\[])|&(?=#?\w+;)|(?<!\w)_|_(?!\w)|^[#>\[]|^[-+](?= )")


def escape_markdown(value: object) -> str:
    """Return `value` as one line of text, with all Markdown syntax escaped."""
    return MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(str(value).split()))
