"""The engine protocol, its inputs and outputs, and the schemas of a model, a server and sampling."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Protocol, Self

from pydantic import Field, JsonValue, StringConstraints, model_validator

from realgain.utils.hashing import hash_json
from realgain.utils.strict_model import RepositoryName, StrictModel


class ModelSource(StrictModel):
    """A hub repository or a local directory. A `revision` that is not a commit is resolved to one, once."""

    hub: RepositoryName | None = None
    revision: Annotated[str, StringConstraints(pattern=r"^\w[\w./-]*$")] | None = None
    folder: str | None = None
    # A directory of the hub repository. Unset, it stays out of dumps, so that stored jobs' keys remain valid.
    subfolder: Annotated[str, StringConstraints(pattern=r"^\w[\w.=+-]*(/\w[\w.=+-]*)*$")] | None = Field(
        default=None, exclude_if=lambda value: value is None
    )

    @model_validator(mode="after")
    def _validate_single_source(self) -> Self:
        if sum(map(bool, self._source_fields)) != 1 or (self.revision and not self.hub):
            raise ValueError("give one of hub (with its revision), folder, or for a model of an API, served")
        if self.subfolder and not self.hub:
            raise ValueError("only a hub model has a subfolder; for a local one, put it in folder")
        return self

    @property
    def _source_fields(self) -> list[str | None]:
        return [self.hub, self.folder]

    @property
    def name(self) -> str:
        """The value of the one source field that is set, followed by any subfolder."""
        return "/".join(filter(None, [*self._source_fields, self.subfolder]))


class Model(ModelSource):
    """A model as an entry declares it, with its LoRA adapter if it has one."""

    # The name of a model that is available only from a server.
    served: str | None = None
    lora: ModelSource | None = None
    # auto: the checkpoint's dtype, but float32 for transformers on a CPU, since few are fast in 16 bits.
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"

    @property
    def _source_fields(self) -> list[str | None]:
        return [self.hub, self.folder, self.served]


class Server(StrictModel):
    """An OpenAI-compatible server. `url` is logged, so it may contain no password and no query string."""

    url: Annotated[str, StringConstraints(pattern=r"^https?://[^\s@?#]+$")]
    # The server's name for the model, if it differs from the entry's.
    model: str | None = None
    # The environment variable that holds the API key. If None, no key is sent.
    key_variable: Annotated[str, StringConstraints(pattern=r"^[A-Z][A-Z0-9_]*$")] | None = None
    concurrency: int = Field(default=16, ge=1, le=1024)
    timeout_seconds: float = Field(default=600, gt=0)
    attempts: int = Field(default=8, ge=1)
    # Added to every request body. None removes a field.
    fields: dict[str, JsonValue] = {}

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        if reserved := self.fields.keys() & {"model", "messages", "prompt", "stream", "n"}:
            raise ValueError(f"fields cannot set '{min(reserved)}'")
        return self

    def __hash__(self) -> int:
        return hash(self.model_dump_json())


class Sampling(StrictModel):
    """All settings that determine a reply besides the prompt. A checkpoint's defaults are never used."""

    chat: bool = False
    system: str | None = None
    # The chat template's `enable_thinking`. None keeps the template's default.
    thinking: bool | None = None
    max_tokens: int = Field(default=256, ge=1)
    temperature: float = Field(default=0.0, ge=0)
    top_p: float = Field(default=1.0, gt=0, le=1)
    top_k: int = Field(default=0, ge=0)
    stop: list[str] = []
    # The assistant prefill: the reply starts with this text, and the model continues it.
    opening: str = ""
    # One-token replies, such as a judge's Yes and No, whose log-probability as the first token is recorded.
    choices: list[str] = []

    @model_validator(mode="after")
    def _validate_settings(self) -> Self:
        if (self.system is not None or self.thinking is not None) and not self.chat:
            raise ValueError("a system prompt needs chat: true, and so does thinking")
        if "" in self.stop:
            raise ValueError("a stop string cannot be empty")
        return self


@dataclass(frozen=True)
class Request:
    """One input to an engine. Equal requests share a cached reply."""

    prompt: str
    # None when decoding is greedy, so that equal prompts share one reply.
    seed: int | None
    # Overrides `Sampling.system`.
    system: str | None = None
    # The reply to `prompt` that a reward model is to score.
    answer: str | None = None
    # An image is identified by the hash of its file, not by its path.
    images: tuple[str, ...] = ()
    image_files: tuple[str, ...] = field(default=(), compare=False)
    # For a prompt that was given as chat messages, the JSON of those before the last user turn, `prompt`.
    history: str | None = None

    def is_chat(self, sampling: Sampling) -> bool:
        """Whether this request is rendered with the chat template under `sampling`."""
        return sampling.chat or self.history is not None


def derive_seed(*components: object) -> int:
    """Return a 60-bit seed from `components`. Seeds are cache keys, so the formula must never change."""
    return int(hash_json(components)[:15], 16)


@dataclass(frozen=True)
class Reply:
    """An engine's output for one Request."""

    # None if a server's content filter withheld it, which does not count as a wrong answer.
    response: str | None
    rendered_prompt: str
    finish_reason: Literal["stop", "length", "content_filter"]
    prompt_tokens: int | None
    response_tokens: int | None
    choice_logprobs: dict[str, float]
    # The software, dtype and hardware that generated it, as the card lists them.
    engine: str
    reward: float | None = None
    # Only until the reply is cached, so that it can be truncated to a smaller `max_tokens`.
    token_ids: Sequence[int] = field(default=(), compare=False, repr=False)

    def to_row(self) -> dict[str, object]:
        """Return the fields that are stored."""
        return {name: value for name, value in vars(self).items() if name != "token_ids"}

    def restore_think_tag(self) -> Self:
        """Return this reply with a leading <think> if it was truncated in a block that the template opened.

        Without the tag, the unfinished reasoning would be graded as an answer.
        """
        may_be_thinking = self.finish_reason == "length" and self.rendered_prompt.rstrip().endswith("<think>")
        if may_be_thinking and self.response and "</think>" not in self.response:
            return replace(self, response=f"<think>{self.response}")
        return self


class Engine(Protocol):
    """An inference backend. Its constructor is cheap: the weights load on the first call of `generate`."""

    def validate_requests(self, requests: Sequence[Request], sampling: Sampling) -> None:
        """Raise a Refusal if any of `requests` cannot run under `sampling`, before the weights load."""
        ...

    def generate(
        self, requests: Sequence[Request], sampling: Sampling, batch_size: int | None
    ) -> Iterator[dict[Request, Reply]]:
        """Yield the replies to all `requests` under `sampling`, in any order, as each batch completes.

        If `batch_size` is None, the engine chooses it.
        """
        ...
