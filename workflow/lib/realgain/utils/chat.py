"""Prompts that are lists of chat messages, as verl, TRL and ShareGPT store them."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from realgain.errors import Refusal

Message = dict[str, Any]

SHAREGPT_ROLES = {"human": "user", "gpt": "assistant"}
SERIALIZED_MESSAGES = re.compile(r"""\s*\[\s*\{\s*(["'])(role|content|from)\1\s*:""")


def parse_messages(value: Any) -> list[Message] | None:
    """Return `value` as messages with a `role` and a text `content`, or None if it is not a conversation."""
    # Parquet yields numpy arrays.
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list) or not value or not all(isinstance(item, dict) for item in value):
        return None
    if all("from" in item and "value" in item for item in value):
        value = [
            {"role": SHAREGPT_ROLES.get(item["from"], item["from"]), "content": item["value"]}
            for item in value
        ]
    if not all(isinstance(item.get("role"), str) for item in value):
        return None
    # Parquet also adds every message's keys to every other message, as nulls.
    return [
        {key: field for key, field in item.items() if field is not None} | {"content": _join_parts(item)}
        for item in value
    ]


def decode_prompt(cell: Any) -> Any:
    """Return the messages in `cell`, which in CSV are JSON or a Python literal; or else `cell` unchanged."""
    if not (isinstance(cell, str) and SERIALIZED_MESSAGES.match(cell)):
        return parse_messages(cell) or cell
    for decode in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            # pandas writes a Parquet file's arrays with line breaks instead of commas.
            literal = decode(cell.strip().replace("}\n {", "}, {"))
            break
    else:
        raise Refusal(
            "the prompt starts like a list of chat messages, but is neither JSON nor a Python literal. "
            "Save the table as JSON Lines or Parquet"
        )
    return parse_messages(literal) or cell


def format_as_text(value: Any) -> str:
    """Return `value` as text to embed in a prompt. A conversation becomes a transcript."""
    if (messages := parse_messages(value)) is None:
        return str(value)
    if [message["role"] for message in messages] == ["user"]:
        return str(messages[0]["content"])
    return "\n\n".join(f"{message['role'].capitalize()}: {message['content']}" for message in messages)


def _join_parts(message: Message) -> str:
    content = message.get("content")
    if content is None or isinstance(content, str):
        return content or ""
    parts = content.tolist() if hasattr(content, "tolist") else content
    if isinstance(parts, list) and all(isinstance(part, dict) and part.get("text") for part in parts):
        return "".join(str(part["text"]) for part in parts)
    raise Refusal("a chat message's content must be text. Name image files in the step's `images` column")
