"""Encode requests to tokens, and decode tokens to replies, so that all engines give a model equal input."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from realgain.errors import Refusal
from realgain.models.interface import Reply, Request, Sampling
from realgain.models.weights import METADATA_PATTERNS, Weights, list_weight_files
from realgain.utils.hashing import hash_file, hash_json

# By the hash of its files. A loop's checkpoints share one, which takes up to 200 MB.
_tokenizers: dict[str, Any] = {}


@dataclass(frozen=True)
class TokenizedPrompt:
    """A rendered prompt and its token ids."""

    text: str
    tokens: list[int]
    # The token count after each image's placeholder is expanded.
    length: int


def build_messages(
    request: Request, sampling: Sampling, image_parts: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Return the chat messages of `request` under `sampling`. `image_parts` precede the user's text."""
    content = [*image_parts, {"type": "text", "text": request.prompt}] if image_parts else request.prompt
    system = sampling.system if request.system is None else request.system
    history = json.loads(request.history or "[]")
    if system is not None and any(message["role"] == "system" for message in history):
        raise Refusal("the prompt's messages have a system prompt, and so does the step; remove one")
    messages = [
        {"role": "system", "content": system},
        *history,
        {"role": "user", "content": content},
        {"role": "assistant", "content": request.answer},
    ]
    return [message for message in messages if message["content"] is not None]


def load_images(request: Request) -> list[Any]:
    """Return the images of `request` in RGB, composited on white, since transparency would turn black."""
    from PIL import Image

    images = (Image.open(file).convert("RGBA") for file in request.image_files)
    return [
        Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
        for image in images
    ]


class PromptTokenizer:
    """A model's config, tokenizer and chat template. It loads no tensors."""

    def __init__(self, weights: Weights) -> None:
        import transformers

        self.name, self.directory = weights.name, Path(str(weights.folder))
        tokenizer_directory = self.directory
        # Training an adapter may have changed the chat template.
        if weights.lora and Path(str(weights.lora.folder), "tokenizer_config.json").is_file():
            tokenizer_directory = Path(str(weights.lora.folder))
        try:
            self.config: Any = transformers.AutoConfig.from_pretrained(
                self.directory, trust_remote_code=False
            )
            self.tokenizer: Any = _load_tokenizer(tokenizer_directory, self.config.model_type)
        except (OSError, ValueError) as error:
            raise Refusal(f"the model {self.name} could not be loaded: {error}") from error
        text_config = self.config.get_text_config()
        self.context_length: float = getattr(text_config, "max_position_embeddings", float("inf"))
        self._prompt_cache: dict[object, TokenizedPrompt] = {}

    @cached_property
    def processor(self) -> Any:
        """The multimodal processor of a vision model."""
        import transformers

        if not hasattr(self.config, "vision_config"):
            raise Refusal(f"{self.name} does not accept images: its config has no vision_config")
        return transformers.AutoProcessor.from_pretrained(self.directory, trust_remote_code=False)

    @cached_property
    def eos_token_ids(self) -> set[int]:
        """The tokens that end a reply, according to the tokenizer and the generation config."""
        if (path := self.directory / "generation_config.json").is_file():
            config = json.loads(path.read_bytes())
        else:
            config = self.config.get_text_config().to_dict()
        eos = config.get("eos_token_id")
        return {self.tokenizer.eos_token_id, *(eos if isinstance(eos, list) else [eos])} - {None}

    def encode_choices(self, sampling: Sampling) -> dict[str, int]:
        """Return the token id of each of `sampling.choices`."""
        encodings = {
            choice: self.tokenizer.encode(choice, add_special_tokens=False) for choice in sampling.choices
        }
        for choice, tokens in encodings.items():
            if len(tokens) != 1:
                raise Refusal(
                    f"the choice {choice!r} is {len(tokens)} tokens for {self.name}; it must be one"
                )
        return {choice: tokens[0] for choice, tokens in encodings.items()}

    def validate_requests(self, requests: Iterable[Request], sampling: Sampling) -> None:
        """Raise a Refusal unless all `requests` render under `sampling` and fit the context length."""
        self.encode_choices(sampling)
        for request in requests:
            max_length = self.context_length - (sampling.max_tokens if request.answer is None else 0)
            if not 0 < (length := self.encode_prompt(request, sampling).length) <= max_length:
                raise Refusal(
                    f"the prompt {request.prompt[:60]!r} has {length} tokens; with max_tokens "
                    f"{sampling.max_tokens}, {self.name} takes from 1 to {max_length}"
                )

    def encode_prompt(self, request: Request, sampling: Sampling) -> TokenizedPrompt:
        """Return the text and tokens that the model receives for `request` under `sampling`."""
        key = (
            request.prompt,
            request.history,
            request.system,
            request.answer,
            request.images,
            sampling.chat,
            sampling.system,
            sampling.thinking,
            sampling.opening,
        )
        if key not in self._prompt_cache:
            is_chat = request.is_chat(sampling)
            text = (
                self._render_chat(request, sampling) if is_chat else request.prompt + (request.answer or "")
            )
            text += sampling.opening
            # A second BOS changes the replies. A chat template adds its own, and a raw prompt may have one.
            has_bos = is_chat or text.startswith(self.tokenizer.bos_token or ())
            tokens = self.tokenizer.encode(text, add_special_tokens=not has_bos)
            if request.images:
                length = self.encode_with_images([text], [request])["input_ids"].shape[1]
            else:
                length = len(tokens)
            self._prompt_cache[key] = TokenizedPrompt(text, tokens, length)
        return self._prompt_cache[key]

    def encode_with_images(self, texts: list[str], requests: list[Request]) -> Any:
        """Return the model's input tensors for the rendered `texts` of `requests`, padded on the left."""
        return self.processor(
            text=texts,
            images=list(map(load_images, requests)),
            add_special_tokens=False,
            padding=len(texts) > 1,
            padding_side="left",
            return_tensors="pt",
        )

    def decode_reply(
        self,
        prompt: TokenizedPrompt,
        tokens: list[int],
        is_finished: bool,
        choice_logprobs: dict[str, float],
        sampling: Sampling,
        engine_description: str,
    ) -> Reply:
        """Return the Reply for the `tokens` generated after `prompt`, cut at a stop string of `sampling`.

        `is_finished` is False if they reached `max_tokens`. `choice_logprobs` and `engine_description` are
        copied to the Reply.
        """
        return Reply(
            response=self._decode_response(tokens, sampling),
            rendered_prompt=prompt.text,
            finish_reason="stop" if is_finished else "length",
            prompt_tokens=prompt.length,
            response_tokens=len(tokens),
            choice_logprobs=choice_logprobs,
            engine=engine_description,
            token_ids=tokens,
        )

    def truncate_reply(self, reply: Reply, sampling: Sampling) -> Reply:
        """Return the Reply under `sampling`, given `reply` from `decode_reply` at a larger `max_tokens`."""
        if len(reply.token_ids) <= sampling.max_tokens:
            return reply
        tokens = reply.token_ids[: sampling.max_tokens]
        response = self._decode_response(tokens, sampling)
        return replace(reply, response=response, finish_reason="length", response_tokens=len(tokens))

    def _decode_response(self, tokens: Sequence[int], sampling: Sampling) -> str:
        # Other special tokens stay: graders need to find the end of a thinking block.
        text: str = self.tokenizer.decode([token for token in tokens if token not in self.eos_token_ids])
        stop_index = min((text.index(stop) for stop in sampling.stop if stop in text), default=None)
        return sampling.opening + text[:stop_index]

    def _render_chat(self, request: Request, sampling: Sampling) -> str:
        from jinja2 import TemplateError

        renderer = self.processor if request.images else self.tokenizer
        if not (template := str(renderer.chat_template or "")):
            hint = "give the prompt as text, not as messages" if request.history else "set chat: false"
            raise Refusal(f"{self.name} has no chat template; {hint}")
        # A template silently ignores a variable that it does not use, and the model's default would apply.
        if (
            sampling.thinking is not None
            and "enable_thinking" not in template
            and sampling.thinking != ("<think>" in template)
        ):
            raise Refusal(
                f"the template of {self.name} cannot turn thinking {'on' if sampling.thinking else 'off'}"
            )
        variables = {} if sampling.thinking is None else {"enable_thinking": sampling.thinking}
        messages = build_messages(request, sampling, [{"type": "image"} for _ in request.images])
        if request.images:
            # A processor's template reads every message's content as a list of parts.
            messages = [message | {"content": _wrap_in_parts(message["content"])} for message in messages]
        try:
            return str(
                renderer.apply_chat_template(
                    messages, tokenize=False, add_generation_prompt=request.answer is None, **variables
                )
            )
        except TemplateError as error:
            raise Refusal(f"the chat template of {self.name} rejected the prompt: {error}") from error


def _load_tokenizer(directory: Path, model_type: str) -> Any:
    import transformers

    files = {
        file.name: hash_file(file)
        for file in list_weight_files(directory)
        if any(map(file.match, METADATA_PATTERNS)) and file.name != "adapter_config.json"
    }
    if (key := hash_json([model_type, files])) not in _tokenizers:
        _tokenizers[key] = transformers.AutoTokenizer.from_pretrained(directory, trust_remote_code=False)
    return _tokenizers[key]


def _wrap_in_parts(content: str | list[Any]) -> list[Any]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
