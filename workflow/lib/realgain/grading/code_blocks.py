"""Find the blocks of Python code in a response, in time linear in its length."""

import re

from realgain.grading.extraction import strip_reasoning

FENCE = re.compile(
    r"^[ \t]*+```++[ \t]*+([\w+#-]*+)[ \t]*$|(?<!`)```++(python3?|py)?[ \t]*$", re.MULTILINE | re.IGNORECASE
)
PYTHON_TAGS = ("", "python", "python3", "py")
PLACEHOLDER = re.compile(
    r"^[ \t]*[(<\[{](?:your |insert )?(?:code|solution)(?: here)?[)>\]}][ \t]*$", re.MULTILINE | re.IGNORECASE
)
CODE_START = re.compile(
    r"^(?:(?:async )?def \w+ ?\(|class \w+[(:]|import \w|from [\w.]+ import |@\w)", re.MULTILINE
)
WRAPPER_TAG = re.compile(r"</?(?:answer|code|solution)>|\[/?(?:PYTHON|BEGIN|DONE)\]")
COUNTER_EXAMPLE = re.compile(
    r"common (?:mistake|bug)|wrong way|(?:don't|do not) (?:do|write) this", re.IGNORECASE
)


def find_code_blocks(response: str) -> tuple[str, list[str]]:
    """Return `response` without its reasoning, and its Python blocks, or all of it if unfenced."""
    text = strip_reasoning(response).replace("\r\n", "\n")
    return text, _split_code_blocks(PLACEHOLDER.sub("", WRAPPER_TAG.sub("", text)))


def _split_code_blocks(text: str) -> list[str]:
    """Return the fenced Python blocks of `text`. The prompt may have opened one, and one may never close."""
    fences = list(FENCE.finditer(text))
    if not fences:
        return [text]
    preamble = text[: fences[0].start()]
    opened_by_prompt = not (fences[0][1] or fences[0][2]) and (
        CODE_START.search(preamble) or preamble.lstrip("\n").startswith(("  ", "\t"))
    )
    blocks, tag, start = [], "" if opened_by_prompt else None, 0
    for fence in fences:
        language = (fence[1] or fence[2] or "").lower()
        if tag in PYTHON_TAGS:
            blocks.append(text[start : fence.start()])
        if (
            tag is None
            and blocks
            and COUNTER_EXAMPLE.search(text[max(start, fence.start() - 200) : fence.start()])
        ):
            language = "counter-example"
        # Only a fence without a language closes an open block.
        tag = language if tag is None or language else None
        start = fence.end() + 1
    if tag in PYTHON_TAGS:
        blocks.append(text[start:])
    return [preamble, *blocks] if not opened_by_prompt and CODE_START.search(preamble) else blocks
