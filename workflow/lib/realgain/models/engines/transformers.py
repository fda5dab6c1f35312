"""Continuous batching on a transformers model."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor

from realgain.errors import Refusal
from realgain.models.engines import attention, loading
from realgain.models.engines.batches import ContinuousBatch, SequenceState, StaticBatch
from realgain.models.engines.sampler import sample_tokens
from realgain.models.engines.shared_prefix import group_by_prefix
from realgain.models.engines.streaming import batch_replies
from realgain.models.interface import Reply, Request, Sampling


class DeviceLimits(NamedTuple):
    """How batches are sized on one type of device."""

    max_rows: int
    # For the rows of a StaticBatch, whose cache is copied at each step, and for those with images.
    max_static_rows: int
    max_image_rows: int
    max_prefill_tokens: int
    # The number of prompt tokens that take as long as one more prefix does in one decoding step.
    prefix_overhead_tokens: int


DEVICE_LIMITS = {"cpu": DeviceLimits(256, 128, 4, 4096, 3), "cuda": DeviceLimits(1024, 256, 16, 65_536, 100)}
# A row is padded by at most this many tokens plus a quarter of its group's width; half in a
# ContinuousBatch, which pads only for attention.
PADDING_ALLOWANCE_TOKENS = {"cpu": 0, "cuda": 128}
# A StaticBatch decodes one group at a time, so it accepts this much more padding for a larger one.
STATIC_PADDING_TOKENS = 64
# A prefix token costs a prefill this fraction of the memory of a token that the model has yet to read.
PREFIX_MEMORY_RATIO = 1 / 8


class TransformersEngine(loading.InProcessEngine):
    """An Engine with its own decoding loop. Those of transformers have one seed for all requests."""

    @cached_property
    def model(self) -> Any:
        """The language or vision model, loaded on first access."""
        is_vision = hasattr(self.prompt_tokenizer.config, "vision_config")
        auto_class = (
            transformers.AutoModelForImageTextToText if is_vision else transformers.AutoModelForCausalLM
        )
        model = loading.load_model(auto_class, self.weights, self.gpus > 0)
        if attention.supports_model(model):
            model.set_attn_implementation(attention.ATTENTION_IMPLEMENTATION)
        return model

    def generate(
        self, requests: Sequence[Request], sampling: Sampling, batch_size: int | None = None
    ) -> Iterator[dict[Request, Reply]]:
        """Yield the replies to `requests` under `sampling`, decoding at most `batch_size` at a time."""
        return batch_replies(self._generate_replies(requests, sampling, batch_size), batch_size)

    def _generate_replies(
        self, requests: Sequence[Request], sampling: Sampling, batch_size: int | None
    ) -> Iterator[dict[Request, Reply]]:
        """Yield the replies that each step finishes. When memory runs out, start again with half the rows."""
        queue = self._build_queue(requests, sampling)
        description, token_budget = (
            loading.describe_runtime(self.model),
            loading.count_cache_tokens(self.model),
        )
        max_rows = batch_size or self._get_max_rows(requests)
        batch = self._create_batch(sampling, max_rows)
        while (active := batch.sequences) or queue:
            admitted = self._admit_sequences(queue, active, sampling, max_rows, token_budget)
            try:
                finished = self._run_step(batch, admitted, sampling)
            except torch.OutOfMemoryError as error:
                # If `max_rows` is above 1, a single row may have run out of memory only for its draft.
                if max_rows == 1:
                    raise Refusal(f"{self.weights.name} runs out of memory on a single prompt") from error
                max_rows = max(1, len(active + admitted) // 2)
                queue.extendleft(
                    SequenceState(old.request, old.prompt, old.prefix) for old in (active + admitted)[::-1]
                )
                batch = self._create_batch(sampling, max_rows)
                continue
            yield {
                sequence.request: self.prompt_tokenizer.decode_reply(
                    sequence.prompt,
                    sequence.generated_tokens,
                    self._has_stopped(sequence, sampling),
                    sequence.choice_logprobs,
                    sampling,
                    description,
                )
                for sequence in finished
            }

    @cached_property
    def _is_continuous(self) -> bool:
        return attention.supports_model(self.model)

    @cached_property
    def _limits(self) -> DeviceLimits:
        return DEVICE_LIMITS[self.model.device.type]

    def _create_batch(self, sampling: Sampling, max_rows: int) -> ContinuousBatch | StaticBatch:
        return (
            ContinuousBatch(self.model, sampling.max_tokens, max_rows)
            if self._is_continuous
            else StaticBatch(self.model, self.prompt_tokenizer)
        )

    def _get_max_rows(self, requests: Sequence[Request]) -> int:
        if any(request.images for request in requests):
            return self._limits.max_image_rows
        return self._limits.max_rows if self._is_continuous else self._limits.max_static_rows

    def _build_queue(self, requests: Sequence[Request], sampling: Sampling) -> deque[SequenceState]:
        """Sort by prefix, then longest first: groups need little padding, and one too large fails early."""
        sequences = [
            SequenceState(request, self.prompt_tokenizer.encode_prompt(request, sampling))
            for request in requests
        ]
        if self._is_continuous:
            prompts = [sequence.prompt.tokens for sequence in sequences]
            min_saved_tokens = self._limits.prefix_overhead_tokens * (sampling.max_tokens + 10)
            for group in group_by_prefix(prompts, min_saved_tokens):
                # The prefix that is common to all prompts must also save more than it costs.
                if (len(group.prompt_indices) - 1) * group.prefix_length > min_saved_tokens:
                    prefix = tuple(prompts[group.prompt_indices[0]][: group.prefix_length])
                    for index in group.prompt_indices:
                        sequences[index].prefix = prefix
        return deque(
            sorted(sequences, key=lambda sequence: (_get_group_key(sequence), -sequence.suffix_length))
        )

    def _admit_sequences(
        self,
        queue: deque[SequenceState],
        active: list[SequenceState],
        sampling: Sampling,
        max_rows: int,
        token_budget: int,
    ) -> list[SequenceState]:
        """Remove from `queue` the next group to prefill, which is empty while `active` is over half full."""
        used_tokens = sum(sequence.suffix_length + sampling.max_tokens for sequence in active)
        has_room = self._is_continuous and len(active) <= max_rows / 2 and used_tokens <= token_budget / 2
        if not queue or (active and not has_room):
            return []
        first = queue[0]
        width = first.suffix_length
        row_count = min(max_rows - len(active), (token_budget - used_tokens) // (width + sampling.max_tokens))
        min_length = (0.5 if self._is_continuous else 0.75) * width
        min_length -= PADDING_ALLOWANCE_TOKENS[self.model.device.type]
        if self._is_continuous:
            prefill_tokens = min(self._limits.max_prefill_tokens, token_budget // 8)
            row_count = min(
                row_count, int(prefill_tokens / (width + len(first.prefix) * PREFIX_MEMORY_RATIO))
            )
        else:
            min_length -= STATIC_PADDING_TOKENS
        admitted = [] if active and not row_count else [queue.popleft()]
        while (
            queue
            and len(admitted) < row_count
            and _get_group_key(queue[0]) == _get_group_key(first)
            and min_length <= queue[0].suffix_length <= width
        ):
            admitted.append(queue.popleft())
        return admitted

    @torch.inference_mode()
    def _run_step(
        self, batch: ContinuousBatch | StaticBatch, admitted: list[SequenceState], sampling: Sampling
    ) -> list[SequenceState]:
        """Advance each of `admitted`, or if there are none, of `batch`. Return the sequences that finish."""
        sequences, logits = (
            (admitted, batch.prefill(admitted)) if admitted else (batch.sequences, batch.decode())
        )
        if admitted and (choice_ids := self.prompt_tokenizer.encode_choices(sampling)):
            logprobs = logits.log_softmax(dim=-1)[:, list(choice_ids.values())].tolist()
            for sequence, row in zip(sequences, logprobs, strict=True):
                sequence.choice_logprobs = dict(zip(choice_ids, row, strict=True))
        self._append_tokens(sequences, logits, sampling)
        batch.remove_finished()
        return [sequence for sequence in sequences if sequence.is_finished]

    def _append_tokens(self, sequences: list[SequenceState], logits: Tensor, sampling: Sampling) -> None:
        """Sample a token for each of `sequences` from `logits`, and more while they match its draft.

        Each token takes the noise that it would take without a draft.
        """
        row_indices = accumulate((1 + len(sequence.draft) for sequence in sequences), initial=0)
        pending = dict(zip(row_indices, sequences, strict=False))
        while pending:
            rows = logits if len(pending) == len(logits) else logits[list(pending)]
            tokens = sample_tokens(rows, [sequence.rng for sequence in pending.values()], sampling)
            accepted = {}
            for (row_index, sequence), token in zip(pending.items(), tokens, strict=True):
                sequence.generated_tokens.append(token)
                sequence.lookup.append_token(token)
                is_truncated = len(sequence.generated_tokens) == sampling.max_tokens
                sequence.is_finished = is_truncated or self._has_stopped(sequence, sampling)
                if not sequence.is_finished and sequence.draft and sequence.draft.pop(0) == token:
                    accepted[row_index + 1] = sequence
            pending = accepted

    def _has_stopped(self, sequence: SequenceState, sampling: Sampling) -> bool:
        if sequence.generated_tokens[-1] in self.prompt_tokenizer.eos_token_ids:
            return True
        if not sampling.stop:
            return False
        # A token holds at least one byte, so a stop string that has just appeared lies within this tail.
        tail_length = 1 + max(len(stop.encode()) for stop in sampling.stop)
        tail = self.prompt_tokenizer.tokenizer.decode(sequence.generated_tokens[-tail_length:])
        return any(stop in tail for stop in sampling.stop)


def _get_group_key(sequence: SequenceState) -> tuple[bool, tuple[int, ...]]:
    return bool(sequence.request.images), sequence.prefix
