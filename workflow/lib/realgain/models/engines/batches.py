"""The sequences that a transformers model is decoding, and its forward passes over them."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from statistics import median_high
from typing import Any

import numpy as np
import torch
from torch import Tensor

from realgain.models.engines.attention import KvCache
from realgain.models.engines.prompt_lookup import PromptLookup
from realgain.models.interface import Request
from realgain.models.prompts import PromptTokenizer, TokenizedPrompt


@dataclass
class SequenceState:
    """One request during decoding."""

    request: Request
    prompt: TokenizedPrompt
    # The leading prompt tokens that it shares with other sequences.
    prefix: tuple[int, ...] = ()
    generated_tokens: list[int] = field(default_factory=list)
    lookup: PromptLookup = field(default_factory=PromptLookup)
    # The predicted tokens that the current step verifies.
    draft: list[int] = field(default_factory=list)
    choice_logprobs: dict[str, float] = field(default_factory=dict)
    is_finished: bool = False

    @property
    def suffix_length(self) -> int:
        """The number of prompt tokens after the shared prefix."""
        return self.prompt.length - len(self.prefix)

    @cached_property
    def rng(self) -> np.random.Generator:
        """The source of its sampling noise, so that a reply does not depend on its batch."""
        return np.random.default_rng((self.request.seed or 0) % 2**64)


class ContinuousBatch:
    """A batch that new sequences can join at any step, for the models that `attention` supports."""

    def __init__(self, model: Any, max_tokens: int, max_rows: int) -> None:
        """No draft takes a response of `model` past `max_tokens`, or a step past `max_rows` tokens."""
        self._model, self._max_tokens, self._max_rows = model, max_tokens, max_rows
        self._groups: dict[KvCache, list[SequenceState]] = {}
        self._prefix: tuple[int, ...] = ()
        self._prefix_cache: KvCache | None = None

    @property
    def sequences(self) -> list[SequenceState]:
        """The unfinished sequences, in the order of the rows that `decode` returns."""
        return [sequence for sequences in self._groups.values() for sequence in sequences]

    def prefill(self, sequences: list[SequenceState]) -> Tensor:
        """Add `sequences`, which have one prefix, and return the logits of their first tokens."""
        if (prefix := sequences[0].prefix) != self._prefix:
            self._prefix, self._prefix_cache = prefix, None
            if prefix:
                self._prefix_cache = KvCache(self._model, 1)
                self._prefill_cache(self._prefix_cache, [list(prefix)])
        cache = KvCache(self._model, len(sequences), self._prefix_cache)
        self._groups[cache] = list(sequences)
        return self._prefill_cache(cache, [sequence.prompt.tokens[len(prefix) :] for sequence in sequences])

    def decode(self) -> Tensor:
        """Give each of `sequences` a draft. Return the logits after its last token and each draft token."""
        max_draft_length = self._max_rows // len(self.sequences) - 1
        positions = []
        for cache, sequences in self._groups.items():
            self._assign_drafts(sequences, max_draft_length)
            lengths = [sequence.suffix_length + len(sequence.generated_tokens) - 1 for sequence in sequences]
            positions.append(cache.extend(lengths, [1 + len(sequence.draft) for sequence in sequences]))
        rows = [sequence.generated_tokens[-1:] + sequence.draft for sequence in self.sequences]
        return self._run_model(rows, torch.cat(positions), list(self._groups))

    def remove_finished(self) -> None:
        """Remove the sequences that have finished."""
        self._groups = {
            cache: sequences
            for cache, sequences in self._groups.items()
            if not all(sequence.is_finished for sequence in sequences)
        }
        for cache, sequences in self._groups.items():
            for index in reversed(range(len(sequences))):
                if sequences[index].is_finished:
                    cache.remove_row(index)
                    sequences[index] = sequences[-1]
                    sequences.pop()

    def _assign_drafts(self, sequences: list[SequenceState], max_length: int) -> None:
        drafts = [
            sequence.lookup.propose_draft(
                min(max_length, self._max_tokens - len(sequence.generated_tokens) - 1)
            )
            for sequence in sequences
        ]
        # Attention pads the rows of a group to its longest draft.
        length = median_high(map(len, drafts))
        for sequence, draft in zip(sequences, drafts, strict=True):
            sequence.draft = draft[:length]

    def _prefill_cache(self, cache: KvCache, rows: list[list[int]]) -> Tensor:
        token_counts = list(map(len, rows))
        positions = cache.extend([0] * len(rows), token_counts)
        last_indices = torch.tensor(token_counts, device=self._model.device).cumsum(0) - 1
        return self._run_model(rows, positions, [cache], last_indices)

    def _run_model(
        self,
        rows: list[list[int]],
        positions: Tensor,
        caches: list[KvCache],
        logits_to_keep: Tensor | int = 0,
    ) -> Tensor:
        """`logits_to_keep` holds indices into the concatenated `rows`, or is 0 for all of them."""
        output = self._model(
            torch.tensor([list(chain.from_iterable(rows))], device=self._model.device),
            position_ids=positions[None],
            use_cache=False,
            logits_to_keep=logits_to_keep,
            kv_caches=caches,
        )
        return output.logits[0].float()  # type: ignore[no-any-return]


class StaticBatch:
    """A batch on the model's own attention and cache, for any model. It is prefilled only when empty."""

    def __init__(self, model: Any, prompt_tokenizer: PromptTokenizer) -> None:
        self._model, self._prompt_tokenizer = model, prompt_tokenizer
        self._rows: list[SequenceState] = []
        self._kv_cache: Any = None
        self._mask = torch.empty(0)

    @property
    def sequences(self) -> list[SequenceState]:
        """The unfinished sequences, in the order of the rows that `decode` returns."""
        return [sequence for sequence in self._rows if not sequence.is_finished]

    def prefill(self, sequences: list[SequenceState]) -> Tensor:
        """Add `sequences`, of which all or none have images, and return the logits of their first tokens."""
        self._rows, self._kv_cache = sequences, None
        if self._has_images:
            encoding = self._prompt_tokenizer.encode_with_images(
                [sequence.prompt.text for sequence in sequences], [sequence.request for sequence in sequences]
            )
            inputs = dict(encoding.to(self._model.device, self._model.dtype))
            self._mask = inputs.pop("attention_mask")
            return self._run_model(**inputs)
        self._mask = _pad_left([[1] * sequence.prompt.length for sequence in sequences]).to(
            self._model.device
        )
        return self._run_model(_pad_left([sequence.prompt.tokens for sequence in sequences]))

    def decode(self) -> Tensor:
        """Return the logits of the next token of each of `sequences`."""
        self._mask = torch.nn.functional.pad(self._mask, (0, 1), value=1)
        logits = self._run_model(torch.tensor([sequence.generated_tokens[-1:] for sequence in self._rows]))
        return logits[self._list_active_rows()]

    def remove_finished(self) -> None:
        """Remove the sequences that have finished. Their rows stay if there are images.

        A vision model may keep an offset of the positions for each row.
        """
        if 0 < len(rows := self._list_active_rows()) < len(self._rows) and not self._has_images:
            self._kv_cache.reorder_cache(torch.tensor(rows, device=self._model.device))
            self._rows, self._mask = self.sequences, self._mask[rows]

    @property
    def _has_images(self) -> bool:
        return bool(self._rows[0].request.images)

    def _list_active_rows(self) -> list[int]:
        return [index for index, sequence in enumerate(self._rows) if not sequence.is_finished]

    def _run_model(self, input_ids: Tensor, **image_inputs: Any) -> Tensor:
        positions = (self._mask.cumsum(dim=1) - 1).clamp(min=0)[:, -input_ids.shape[1] :]
        output = self._model(
            input_ids=input_ids.to(self._model.device),
            attention_mask=self._mask,
            # A vision model may use grid positions, which it computes itself.
            position_ids=None if self._has_images else positions,
            past_key_values=self._kv_cache,
            use_cache=True,
            logits_to_keep=1,
            **image_inputs,
        )
        self._kv_cache = output.past_key_values
        return output.logits[:, -1].float()  # type: ignore[no-any-return]


def _pad_left(rows: list[list[int]]) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[0] * (width - len(row)) + row for row in rows])
