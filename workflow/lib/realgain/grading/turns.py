"""Find where a response may end: at an end-of-turn token, or at a next example that a base model invents."""

import re
from collections.abc import Iterator

from realgain.grading.languages import join_cues
from realgain.grading.markers import find_markers

MAX_QUESTION_LENGTH, MAX_BARE_ANSWER_WORD_COUNT = 2_000, 3
QUESTION_WORD = join_cues("question")
TURN_BOUNDARY = re.compile(
    rf"\n(?:(?P<plain>{QUESTION_WORD}) ?:\s{{0,3}}|(?P<bracketed>\[Question\])"
    rf"|(?P<styled>[*# ]{{0,5}}(?:{QUESTION_WORD})(?: \d{{1,3}})?\*{{0,2}} ?:)"
    r"|User: |You are an AI assistant)|Human: "
    r"|<(?:\|(?:im_end|endoftext|eot_id|end|return|end_message|end_of_text)\||/s|eos|end_of_turn|turn\|"
    r"|\|end\u2581of\u2581sentence\|)>"
)
# The model's remark on its own work: "Problem: that counts each pair twice", "Question: did I miss one?"
REMARK = re.compile(
    r"\nProblem ?:\s*(?:[a-z]|(?:That|This|I|My)\b)"
    r"|\nQ(?:uestion)? ?:\s*(?i:(?:did|do|does|have|am|is|was|should) (?:I|we|that|this)\b)"
)
# The last sentence before a restatement of the real question.
PREAMBLE = re.compile(
    r"(?:\n|[.!] )\W{0,4}(?:given|known|let(?: me|'s| us)|sure|okay|here(?: is|'s)|we (?:are|need)"
    r"|step 1|I(?:'ll| will)|to solve)\b"
    r"(?:[^.\n]|\.\d)*\.?\s*\Z|:\W*\Z|\n(?:[-*]|#+) .*\s*\Z",
    re.IGNORECASE,
)
ANSWER_HEADING = re.compile(
    rf"\n[^\n:.]{{0,20}}?(?:(?i:{join_cues('answer')}|solution)|(?<=\n)A)[^\n:]{{0,25}}[:\]]"
)


def iter_turn_boundaries(text: str) -> Iterator[tuple[int, bool]]:
    """Yield the index of each boundary in `text`, and whether it also ends an unmarked answer.

    Any boundary ends a marked answer. After unmarked text, a question may restate or subdivide the real one,
    so it ends that text only if it has the form of a few-shot example, or if no marked answer follows.
    """
    boundaries = [match for match in TURN_BOUNDARY.finditer(text, 2) if not REMARK.match(text, match.start())]
    if not boundaries:
        return
    last_marker_start = max((marker.start for marker in find_markers(text)), default=0)
    starts = [boundary.start() for boundary in boundaries]
    for boundary, previous_start, end in zip(
        boundaries, [0, *starts], [*starts[1:], len(text)], strict=False
    ):
        start = boundary.start()
        if not boundary.lastgroup:
            yield start, True
        elif _continues_response(text, boundary, previous_start):
            yield start, False
        else:
            yield start, last_marker_start < start or _is_example(text[previous_start:start], text[start:end])


def _continues_response(text: str, boundary: re.Match[str], previous_start: int) -> bool:
    """Return whether the question at `boundary` is a styled heading, follows a preamble, or runs on."""
    start = boundary.start()
    is_lowercase = text[boundary.end() : boundary.end() + 1].islower()
    runs_on = is_lowercase and boundary["plain"] != "Q" and text[start - 1] != "\n"
    return bool(
        boundary["styled"] or runs_on or PREAMBLE.search(text, max(previous_start, start - 200), start)
    )


def _is_example(previous_text: str, example: str) -> bool:
    """Return whether `example`, a question after the unmarked `previous_text`, is a few-shot example."""
    if not (heading := ANSWER_HEADING.search(example, 1, MAX_QUESTION_LENGTH)):
        return False
    if len(previous_text.split(maxsplit=MAX_BARE_ANSWER_WORD_COUNT)) <= MAX_BARE_ANSWER_WORD_COUNT:
        return True
    # An example imitates the format of the answer before it, which has no box.
    is_self_contained = previous_text.endswith("\n") or re.search(r"\d", example[: heading.start()])
    return bool(is_self_contained) and r"\boxed" not in example
