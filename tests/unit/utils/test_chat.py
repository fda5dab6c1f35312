"""Every table format and reader decodes a conversation to the same messages."""

import json

import numpy as np
import pandas as pd
import pytest
from chat_support import CONVERSATION

from realgain.readers.answers import read_answers
from realgain.transforms.reading import read_scores, read_table

SHAREGPT_ROLES = {"user": "human", "assistant": "gpt", "system": "system"}


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("rows.jsonl", CONVERSATION),
        ("rows.parquet", CONVERSATION),
        ("rows.csv", json.dumps(CONVERSATION)),
        ("rows.csv", repr(CONVERSATION)),
        ("rows.csv", str(np.array(CONVERSATION))),
        (
            "rows.jsonl",
            [
                {"from": SHAREGPT_ROLES[message["role"]], "value": message["content"]}
                for message in CONVERSATION
            ],
        ),
        (
            "rows.parquet",
            [
                message | {"content": [{"type": "text", "text": message["content"]}]}
                for message in CONVERSATION
            ],
        ),
    ],
)
def test_every_table_format_gives_the_same_messages(tmp_path, name, cell):
    table, file = pd.DataFrame({"prompt": [cell]}), tmp_path / name
    match file.suffix:
        case ".jsonl":
            table.to_json(file, orient="records", lines=True)
        case ".parquet":
            table.to_parquet(file)
        case ".csv":
            table.to_csv(file, index=False)
    assert list(read_table(file)["prompt"]) == [CONVERSATION]


def test_every_reader_decodes_a_conversation_in_a_csv(tmp_path):
    row = {"item": 1, "score": 1, "response": "4", "prompt": repr(CONVERSATION), "chat": repr(CONVERSATION)}
    pd.DataFrame([row]).to_csv(file := tmp_path / "rows.csv", index=False)
    assert read_table(file, {"chat": "chat"})["chat"].iloc[0] == CONVERSATION
    assert read_scores(file, text=True)["prompt"].iloc[0] == CONVERSATION
    assert read_answers(file, {})[0][0]["prompt"] == CONVERSATION
