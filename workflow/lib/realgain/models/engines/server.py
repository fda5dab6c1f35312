"""Generate with any OpenAI-compatible server."""

import base64
import io
import json
import re
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from realgain.errors import Refusal
from realgain.models.engines.openai_client import BadRequestError, CompletionClient
from realgain.models.engines.server_replies import (
    CHAT_PATH,
    COMPLETION_PATH,
    FILTER_ERROR,
    FILTERED_REPLY,
    parse_response,
)
from realgain.models.interface import Reply, Request, Sampling, Server
from realgain.models.prompts import PromptTokenizer, build_messages, load_images
from realgain.models.server_metadata import read_api_key
from realgain.models.weights import Weights

# Finished replies are yielded once they are this many, or this old.
DEFAULT_BATCH_SIZE, FLUSH_INTERVAL_SECONDS = 64, 5
# OpenAI's limits on the number of top log-probabilities.
MAX_CHAT_LOGPROBS, MAX_COMPLETION_LOGPROBS = 20, 5
# By field, what the body of a 400 says if the model does not take it.
REJECTION_PATTERNS = {
    "max_tokens": re.compile(r"(?i)use\W+max_completion_tokens"),
    "seed": re.compile(r"\bseed\b"),
}


class ServerEngine:
    """An Engine that sends the requests for `weights` to `server`."""

    def __init__(self, weights: Weights, server: Server, is_self_hosted: bool = False) -> None:
        """A server that `is_self_hosted` would fill in omitted settings from the checkpoint's own."""
        self.server, self.model_name = server, server.model or weights.name
        self._api_key = read_api_key(server)
        if weights.lora and not server.model:
            raise Refusal(
                f"set `model` to the name under which {server.url} serves the adapter, "
                "or the base model would answer"
            )
        # With a tokenizer, prompts are validated, and get the settings that only open models' servers accept.
        self.prompt_tokenizer = PromptTokenizer(weights) if weights.folder else None
        self._needs_neutral_settings = is_self_hosted or bool(weights.folder)
        self._rejected_fields: set[str] = set()

    def validate_requests(self, requests: Sequence[Request], sampling: Sampling) -> None:
        """Raise a Refusal if `sampling` has a prefill, or if the tokenizer rejects any of `requests`."""
        if sampling.opening:
            raise Refusal(f"`opening` (assistant prefill) is not supported for the server {self.server.url}")
        if self.prompt_tokenizer:
            self.prompt_tokenizer.validate_requests(requests, sampling)

    def generate(
        self, requests: Sequence[Request], sampling: Sampling, batch_size: int | None = None
    ) -> Iterator[dict[Request, Reply]]:
        """Yield the replies to `requests` under `sampling` as they arrive, about `batch_size` at a time.

        After a permanent failure no more are sent. Those in flight are yielded, and then the error is raised.
        """
        queue, concurrency = iter(requests), self.server.concurrency
        in_flight: dict[Future[Reply], Request] = {}
        first_error: BaseException | None = None
        batch, flush_time = {}, time.monotonic()
        client = CompletionClient(self.server, self._api_key, partial(parse_response, sampling=sampling))
        with closing(client), ThreadPoolExecutor(concurrency) as pool:
            while True:
                for request in islice(queue, 0 if first_error else concurrency - len(in_flight)):
                    in_flight[pool.submit(self._fetch_reply, client, request, sampling)] = request
                if not in_flight:
                    break
                for future in wait(in_flight, FLUSH_INTERVAL_SECONDS, FIRST_COMPLETED).done:
                    request = in_flight.pop(future)
                    if error := future.exception():
                        first_error = first_error or error
                    else:
                        batch[request] = future.result()
                is_full = len(batch) >= (batch_size or DEFAULT_BATCH_SIZE)
                if batch and (is_full or time.monotonic() - flush_time > FLUSH_INTERVAL_SECONDS):
                    yield batch
                    batch, flush_time = {}, time.monotonic()
        if batch:
            yield batch
        if first_error:
            raise first_error

    def _fetch_reply(self, client: CompletionClient, request: Request, sampling: Sampling) -> Reply:
        reply = self._post_request(client, request, sampling)
        fields = self.server.fields
        changes = (f"without {name}" if fields[name] is None else f"with its own {name}" for name in fields)
        return replace(
            reply,
            rendered_prompt=self._render_prompt(request, sampling),
            engine=", ".join([reply.engine, *changes]),
        )

    def _post_request(self, client: CompletionClient, request: Request, sampling: Sampling) -> Reply:
        """Post again without a field that the server rejects, if that leaves the sampling as it is."""
        path = CHAT_PATH if request.is_chat(sampling) else COMPLETION_PATH
        body = self._build_body(request, sampling)
        try:
            return parse_response(client.post_json(path, body, request.prompt), sampling)
        except BadRequestError as error:
            if FILTER_ERROR.search(error.body):
                return FILTERED_REPLY
            replaceable_fields = body.keys() & REJECTION_PATTERNS.keys() - self.server.fields.keys()
            if not (
                rejected := {
                    name for name in replaceable_fields if REJECTION_PATTERNS[name].search(error.body)
                }
            ):
                raise
        self._rejected_fields |= rejected
        return self._post_request(client, request, sampling)

    def _render_prompt(self, request: Request, sampling: Sampling) -> str:
        if self.prompt_tokenizer:
            return self.prompt_tokenizer.encode_prompt(request, sampling).text
        return (
            json.dumps(build_messages(request, sampling, [])) if request.is_chat(sampling) else request.prompt
        )

    def _build_body(self, request: Request, sampling: Sampling) -> dict[str, Any]:
        tokenizer, is_chat = self.prompt_tokenizer, request.is_chat(sampling)
        limit_field = "max_completion_tokens" if "max_tokens" in self._rejected_fields else "max_tokens"
        body: dict[str, Any] = {"model": self.model_name, limit_field: sampling.max_tokens}
        if self._needs_neutral_settings:
            body |= {"temperature": 1, "top_p": 1, "presence_penalty": 0, "frequency_penalty": 0}
        # Hosted models reject some of these even at their defaults. Greedy decoding needs no top_p.
        if sampling.temperature != 1:
            body["temperature"] = sampling.temperature
        if sampling.top_p != 1 and sampling.temperature:
            body["top_p"] = sampling.top_p
        if is_chat:
            body["messages"] = build_messages(
                request, sampling, list(map(_encode_image, load_images(request)))
            )
        else:
            body["prompt"] = (
                tokenizer.encode_prompt(request, sampling).tokens if tokenizer else request.prompt
            )
        if request.seed is not None and "seed" not in self._rejected_fields:
            # Some servers store a seed in 32 bits.
            body["seed"] = request.seed % 2**31
        if sampling.stop:
            body["stop"] = sampling.stop
        if sampling.thinking is not None:
            body["chat_template_kwargs"] = {"enable_thinking": sampling.thinking}
        if sampling.choices and is_chat:
            body |= {"logprobs": True, "top_logprobs": MAX_CHAT_LOGPROBS}
        elif sampling.choices:
            body["logprobs"] = MAX_COMPLETION_LOGPROBS
        if tokenizer or sampling.top_k:
            # If omitted, these take the checkpoint's defaults. In both vLLM and SGLang, -1 disables top_k.
            body |= {
                "top_k": sampling.top_k or -1,
                "min_p": 0,
                "repetition_penalty": 1,
                "skip_special_tokens": False,
            }
        if tokenizer and sampling.choices:
            body["logprob_token_ids"] = list(tokenizer.encode_choices(sampling).values())
        return {name: value for name, value in (body | self.server.fields).items() if value is not None}


def _encode_image(image: Any) -> dict[str, Any]:
    image.save(png := io.BytesIO(), "PNG")
    return {
        "type": "image_url",
        "image_url": {"url": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"},
    }
