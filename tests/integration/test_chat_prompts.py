"""A prompt that is a list of chat messages reaches the model as those messages."""

import json

import pandas as pd
import transformers
from chat_support import CONVERSATION, build_request
from support import save_tiny_model

from realgain.models.interface import Model, Sampling
from realgain.models.prompts import PromptTokenizer
from realgain.models.weights import fetch_weights


def test_a_model_gets_the_tokens_of_its_own_chat_template(tmp_path):
    save_tiny_model(tmp_path)
    request = build_request("{{prompt}}", prompt=CONVERSATION)
    expected = transformers.AutoTokenizer.from_pretrained(tmp_path).apply_chat_template(
        CONVERSATION, add_generation_prompt=True, return_dict=False
    )
    assert (
        PromptTokenizer(fetch_weights(Model(folder=str(tmp_path)))).encode_prompt(request, Sampling()).tokens
        == expected
    )


def test_a_server_gets_the_messages_once(project, api):
    entry = project.write_entry(
        "demo",
        "from realgain.finding import Finding\ndef count(rows): return Finding(value=len(rows))",
        files={"table": "prompts.parquet"},
        models={"model": {"served": "model"}},
        steps={
            "prompts": {"kind": "python", "function": "read_table", "needs": {"table": "table"}},
            "ask": {
                "kind": "generate",
                "model": "model",
                "needs": {"rows": "prompts"},
                "prompt": "{{prompt}}",
            },
        },
        measures={"count": {"title": "N", "function": "adapter.count", "needs": {"rows": "ask"}}},
    )
    for conversations in ([CONVERSATION], [CONVERSATION, CONVERSATION[3:]]):
        pd.DataFrame({"prompt": conversations}).to_parquet(entry / "prompts.parquet")
        project.run("demo", servers=json.dumps({"model": {"url": api.url}}))
    assert [body["messages"] for body in api.bodies] == [CONVERSATION, CONVERSATION[3:]]
