"""Rows to requests, and replies to rows."""

import pandas as pd
import pytest
from chat_support import CONVERSATION, build_request

from realgain.errors import Refusal
from realgain.models.generation_spec import GenerationSpec
from realgain.models.interface import Reply, Sampling
from realgain.models.prompts import build_messages
from realgain.transforms.grading import grade_table


def test_a_template_wraps_the_last_turn_and_a_judge_reads_a_transcript():
    request = build_request("{{prompt}} Use digits.", prompt=CONVERSATION)
    last_turn = {"role": "user", "content": "And twice that? Use digits."}
    assert build_messages(request, Sampling(), []) == [*CONVERSATION[:3], last_turn]

    request = build_request("{{prompt}}\nReply: {{response}}", prompt=CONVERSATION[1:], response="4")
    assert request.prompt == "User: What's 1 + 1?\n\nAssistant: 2\n\nUser: And twice that?\nReply: 4"
    assert request.history is None


def test_ambiguous_conversations_are_refused():
    with pytest.raises(Refusal, match="end with the role 'assistant'"):
        build_request("{{prompt}}", prompt=CONVERSATION[:3])
    with pytest.raises(Refusal, match="so does the step"):
        build_messages(
            build_request("{{prompt}}", prompt=CONVERSATION), Sampling(chat=True, system="Other."), []
        )


def test_a_reply_cut_off_in_thinking_that_the_template_opened_is_no_answer():
    reply = Reply("So the answer is 5. Hmm, let me", "Assistant: <think>\n", "length", 9, 9, {}, "")
    row = GenerationSpec.model_construct(reward_for=None, answered_by="").build_output_row(
        {"reference": "5"}, reply
    )
    assert list(grade_table(pd.DataFrame([row]), "numeric")["outcome"]) == ["no_answer"]
