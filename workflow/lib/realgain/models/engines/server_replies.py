"""Parse the replies of OpenAI-compatible servers, which differ in their details."""

import re
from typing import Any

import httpx2

from realgain.models.engines.openai_client import RetryableError
from realgain.models.interface import Reply, Sampling

CHAT_PATH, COMPLETION_PATH = "chat/completions", "completions"
# Finish reasons, as gateways pass them on from each provider. Any other, such as `eos`, is a normal end.
LENGTH_REASON = re.compile(r"length|max_\w*tokens|context_window")
FILTER_REASON = re.compile(r"filter|safety|refusal|recitation|prohibited|blocklist|spii|sensitive|guardrail")
FAILURE_REASON = re.compile(r"^none$|abort|error|cancel|insufficient|timeout")
# In the body of a 400. OpenAI's `invalid_prompt` has other causes too, so its message decides.
FILTER_ERROR = re.compile(
    r"content_?(filter|policy_?violation)|data_?inspection_?failed|usage policy|for safety reasons",
    re.IGNORECASE,
)
FILTERED_REPLY = Reply(None, "", "content_filter", None, None, {}, "a server")


def parse_response(response: httpx2.Response, sampling: Sampling) -> Reply:
    """Return the Reply in `response` to a request under `sampling`, or raise RetryableError.

    It has no `rendered_prompt`.
    """
    try:
        return _parse_completion(response.json(), response.url.path.endswith(f"/{CHAT_PATH}"), sampling)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise RetryableError("an empty or malformed reply") from None


def _parse_completion(completion: dict[str, Any], is_chat: bool, sampling: Sampling) -> Reply:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    reason = str(choice["finish_reason"]).lower()
    if FAILURE_REASON.search(reason):
        raise ValueError(f"the completion is unfinished: {reason}")
    is_filtered, is_truncated = bool(FILTER_REASON.search(reason)), bool(LENGTH_REASON.search(reason))
    text = _extract_message_text(choice.get("message") or {}) if is_chat else choice["text"]
    # Hidden reasoning can use up the limit. Any other empty response must have had a token, its EOS.
    if not (text or is_filtered or is_truncated or usage["completion_tokens"]):
        raise ValueError("the completion is empty")
    return Reply(
        response=None if is_filtered else text or "",
        rendered_prompt="",
        finish_reason="content_filter" if is_filtered else "length" if is_truncated else "stop",
        prompt_tokens=usage.get("prompt_tokens"),
        response_tokens=usage.get("completion_tokens"),
        choice_logprobs=_extract_choice_logprobs(choice, sampling)
        if sampling.choices and not is_filtered
        else {},
        engine=", ".join(
            filter(None, ["a server", completion.get("model"), completion.get("system_fingerprint")])
        ),
    )


def _extract_message_text(message: dict[str, Any]) -> str:
    """Reasoning that the server returns separately is put back in <think> tags, as graders expect."""
    parts = message.get("content") or message.get("refusal") or ""
    content = _join_text_parts(parts)
    reasoning = message.get("reasoning") or message.get("reasoning_content")
    if not reasoning and isinstance(parts, list):
        reasoning = "".join(_join_text_parts(part.get("thinking") or "") for part in parts)
    if reasoning:
        return f"<think>{reasoning}</think>{content}" if content else f"<think>{reasoning}"
    return content


def _join_text_parts(content: str | list[dict[str, Any]]) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type") == "text")


def _extract_choice_logprobs(choice: dict[str, Any], sampling: Sampling) -> dict[str, float]:
    """One of `sampling.choices` that is not among the top tokens is omitted."""
    if not (logprobs := choice.get("logprobs")):
        raise RetryableError("a reply without the log-probabilities that `choices` needs")
    if "content" in logprobs:
        top_logprobs = {entry["token"]: entry["logprob"] for entry in logprobs["content"][0]["top_logprobs"]}
    else:
        top_logprobs = logprobs["top_logprobs"][0]
    return {token: top_logprobs[token] for token in sampling.choices if token in top_logprobs}
