"""Separate a model's reasoning block from the text that it addresses to the user."""

import re

# <think> and its relatives, with any namespace or suffix: <seed:think>, <ifm|think_fast>, <think:a1b2>.
ELEMENT = r"(?:[A-Za-z\d]{1,20}[:|_])?(?i:think(?:ing)?|thoughts?|reasoning|scratchpad)(?:[_:]\w{1,20})?>"
# Regular expressions for the start and the end of each format's block.
DELIMITERS = {
    "XML": (f"<{ELEMENT}", f"</{ELEMENT}"),
    "XML in bars": (r"<\|think\|>", r"<(?:\|/|/\|)think\|>"),
    "Kimi K3": (r"<\|open\|> ?think ?<\|sep\|>", r"<\|close\|> ?think ?<\|sep\|>"),
    "Gemma": (r"<\|channel>", r"<channel\|>"),
    "MedGemma": ("<unused94>", "<unused95>"),
    "gpt-oss": (r"<\|channel\|>(?:analysis|commentary)", r"<\|channel\|>final(?s:.{0,40}?)<\|message\|>"),
    "OpenThoughts": (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    "Command": (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    "PLaMo": (r"<\|plamo:begin_think:plamo\|>", r"<\|plamo:end_think:plamo\|>"),
    "Inkling": (r"<\|content_thinking\|>", r"<\|content_text\|>"),
}
# These do not start with "<", and are slower to search for.
OTHER_DELIMITERS = {
    "Mistral": (r"\[THINK\]", r"\[/THINK\]"),
    "Kimi": ("◁think▷", "◁/think▷"),
    # Decoding without special tokens leaves the names of the role and the channel, joined.
    "gpt-oss": (
        r"\A\s*analysis(?=[A-Z\d\\\"*$\x80-\U0010ffff])|assistant(?:analysis|commentary)",
        r"(?:assistantfinal|\A\s*final(?=[A-Z\d\\*])(?!\w+ ?[=(])|(?<=\s)assistant\s{1,3}final\s)",
    ),
    "Apriel": (r"\A\s*Here are my reasoning steps:", r"\[BEGIN FINAL RESPONSE\]"),
    "Granite": (r"\A\s*Here(?: is|'s) my thought process:", r"Here(?: is|'s) my response:"),
}
OTHER_DELIMITER_PARTS = ("THINK]", "FINAL RESPONSE]", "◁", "assistantfinal")
# A delimiter such as "Here is my response:" is ordinary prose unless the response starts in its format.
PLAIN_FORMAT_START = re.compile(
    r"\s*(?:analysis|final|assistant|Here(?: is|'s) my thought process:|Here are my reas)"
)
# Tokens around the visible text, and the channel name that Gemma may write with thinking disabled.
RESPONSE_WRAPPER = re.compile(
    r"<\|(?:(?:START|END)_(?:RESPONSE|TEXT)|(?:begin|end)_of_solution)\|>"
    r"|<\|(?:open|close)\|> ?(?:response|message) ?<\|sep\|>|\A\s*<response>|</response>\s*\Z"
)
GEMMA_CHANNEL_NAME = "thought\n"


def _compile_delimiters(*pairs: tuple[str, str]) -> re.Pattern[str]:
    """Return a pattern for the delimiters in `pairs`, in which only an end delimiter sets a group."""
    # A trailing empty group keeps each branch's first character a literal, which `re` searches for quickly.
    return re.compile("|".join(f"{start}|{end}()" for start, end in pairs))


DELIMITER = _compile_delimiters(*DELIMITERS.values())
ANY_DELIMITER = _compile_delimiters(*DELIMITERS.values(), *OTHER_DELIMITERS.values())


def strip_reasoning(response: str) -> str:
    """Return `response` without its reasoning block, whose start tag may be in the chat template instead.

    Of several stretches of text outside reasoning blocks, the last that is not blank is returned.
    """
    visible_text, start = "", 0
    is_inside_block = False
    for delimiter in _list_delimiters(response):
        if delimiter.lastindex and not is_inside_block:
            visible_text = ""
        elif not is_inside_block and (text := _unwrap_text(response[start : delimiter.start()])).strip():
            visible_text = text
        start, is_inside_block = delimiter.end(), not delimiter.lastindex
    text = "" if is_inside_block else _unwrap_text(response[start:])
    return text if text.strip() else visible_text


def is_reasoning_unfinished(response: str) -> bool:
    """Return whether `response` ends inside a reasoning block."""
    delimiters = _list_delimiters(response)
    return bool(delimiters) and not delimiters[-1].lastindex


def _list_delimiters(response: str) -> list[re.Match[str]]:
    if any(map(response.__contains__, OTHER_DELIMITER_PARTS)) or PLAIN_FORMAT_START.match(response):
        return list(ANY_DELIMITER.finditer(response))
    return list(DELIMITER.finditer(response)) if "<" in response else []


def _unwrap_text(text: str) -> str:
    if "<" in text:
        text = RESPONSE_WRAPPER.sub("", text)
        # These open a message whose first block is reasoning.
        text = "" if text.strip() in ("<|start|>assistant", "<|message_model|>") else text
    return text.removeprefix(GEMMA_CHANNEL_NAME).partition("[END FINAL RESPONSE]")[0]
