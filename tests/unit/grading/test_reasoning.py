"""Reasoning blocks in each format that models write."""

import pytest

from realgain.grading.numeric import extract_number
from realgain.grading.reasoning import strip_reasoning

DRAFT, VISIBLE_TEXT = "The answer is 5, or so it seems.", "We need 6 planks."
DELIMITERS = [
    ("<think>", "</think>"),
    ("<Thought>", "</Thought>"),
    ("<seed:think>", "</seed:think>"),
    ("<longcat_think>", "</longcat_think>"),
    ("<ifm|think_fast>", "</ifm|think_fast>"),
    ("<think:a1b2>", "</think:a1b2>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    ("analysis", "assistantcommentary to=python code 2 + 3assistantanalysisIt is 5.assistantfinal"),
    ("Here is my thought process:", "Here is my response:"),
    ("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),
]


@pytest.mark.parametrize(("start", "end"), DELIMITERS)
def test_a_draft_is_never_graded(start, end):
    assert strip_reasoning(f"{start}{DRAFT}{end}{VISIBLE_TEXT}") == VISIBLE_TEXT
    unfinished = extract_number(start + DRAFT)
    assert (unfinished.text, unfinished.method) == (None, "the thinking never ends")


@pytest.mark.parametrize("end", ["</mm:think>", "◁/think▷", "<channel|>", "assistantfinal"])
def test_the_start_delimiter_may_be_in_the_chat_template(end):
    assert strip_reasoning(f"{DRAFT}{end}{VISIBLE_TEXT}") == VISIBLE_TEXT


@pytest.mark.parametrize(
    "response",
    [
        "analysis of the 3 cases gives 6.",
        "analysis_result = 6",
        "finalCount = 6",
        "final answer: 6",
        "It is 6. Here is my response: see above.",
        "List<Thinker> items",
        'xml = "<response>6</response>"',
    ],
)
def test_ordinary_text_is_kept(response):
    assert strip_reasoning(response) == response


def test_an_answer_before_its_reasoning_is_kept():
    assert strip_reasoning(f"{VISIBLE_TEXT}<reasoning>{DRAFT}</reasoning>\n") == VISIBLE_TEXT
