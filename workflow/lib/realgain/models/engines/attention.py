"""Attention over several KV caches in one forward pass, each with a prefix that its rows share.

After Hydragen (Juravsky et al. 2024): while decoding, all rows attend to the prefix in one matrix product.
"""

from collections.abc import Sequence
from operator import add
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface

ATTENTION_IMPLEMENTATION = "realgain"
# A KV cache is reallocated once in this many tokens.
GROWTH_TOKENS = 64


def supports_model(model: Any) -> bool:
    """Whether every layer of `model` uses standard full causal attention."""
    config = model.config
    return (
        config.model_type in ("llama", "mistral", "qwen2", "qwen3", "olmo2", "smollm3", "phi3")
        and not getattr(config, "sliding_window", None)
        and set(getattr(config, "layer_types", None) or ()) <= {"full_attention"}
        # These make every position's rotation depend on the total sequence length.
        and config.rope_parameters.get("rope_type") not in ("dynamic", "longrope")
    )


class KvCache:
    """The keys and values of rows that were prefilled together after one prefix, padded on the right."""

    def __init__(self, model: Any, row_count: int, prefix: "KvCache | None" = None) -> None:
        """Start an empty cache of `row_count` rows for `model`, which continue the one row of `prefix`."""
        config = model.config
        head_size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        # Layers, keys and values, rows, key heads, tokens, head size.
        shape = (config.num_hidden_layers, 2, row_count, config.num_key_value_heads, 0, head_size)
        self.buffer = torch.empty(shape, dtype=model.dtype, device=model.device)
        self.prefix = prefix.buffer[:, :, 0, :, : prefix.width] if prefix else self.buffer[:, :, 0].clone()
        self.width: int = 0
        self._heads_per_key = config.num_attention_heads // config.num_key_value_heads

    @property
    def token_count(self) -> int:
        """The number of tokens of all rows in the forward pass that `extend` prepared."""
        return len(self._columns)

    def extend(self, lengths: list[int], token_counts: list[int]) -> Tensor:
        """Prepare to write `token_counts` tokens after the first `lengths` of each row.

        Return the tokens' positions, row by row. Whatever a row holds beyond its length is overwritten.
        """
        self._is_prefill = not self.width
        self._reserve_columns(max(map(add, lengths, token_counts)))
        device = self.buffer.device
        offsets = torch.arange(max(token_counts), device=device)
        query_columns = torch.tensor(lengths, device=device)[:, None] + offsets
        is_token = offsets < torch.tensor(token_counts, device=device)[:, None]
        self._query_shape = is_token.shape
        self._rows, self._offsets = is_token.nonzero(as_tuple=True)
        self._columns = query_columns[self._rows, self._offsets]
        if not self._is_prefill:
            query_columns = query_columns.repeat(1, self._heads_per_key)
            is_future = torch.arange(self.width, device=device) > query_columns[:, None, :, None]
            self._mask = torch.where(is_future, -torch.inf, 0).to(self.buffer.dtype)
        return self.prefix.shape[3] + self._columns

    def remove_row(self, index: int) -> None:
        """Remove the row `index`, by moving the last row there."""
        self.buffer[:, :, index] = self.buffer[:, :, -1]
        self.buffer = self.buffer[:, :, :-1]

    def attend(self, layer_index: int, query: Tensor, key: Tensor, value: Tensor, scaling: float) -> Tensor:
        """Store `key` and `value` for the layer `layer_index`, and return the attention output for `query`.

        All have the shape (tokens, heads, head size). `scaling` multiplies the scores.
        """
        keys, values = self.buffer[layer_index, :, :, :, : self.width]
        keys[self._rows, :, self._columns], values[self._rows, :, self._columns] = key, value
        padded_query = query.new_zeros((*self._query_shape, *query.shape[1:]))
        padded_query[self._rows, self._offsets] = query
        arguments = padded_query.transpose(1, 2), keys, values, self.prefix[layer_index], scaling
        if self._is_prefill:
            output = _compute_prefill_attention(*arguments)
        else:
            output = _compute_decode_attention(*arguments, self._mask)
        return output[self._rows, :, self._offsets]

    def _reserve_columns(self, width: int) -> None:
        if width > self.buffer.shape[4]:
            # A masked value is still multiplied by its weight of 0, so the new columns must not hold NaN.
            new_column_count = width + (GROWTH_TOKENS if self.width else 0) - self.width
            self.buffer = pad(self.buffer[..., : self.width, :], (0, 0, 0, new_column_count))
        self.width = width


def _compute_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    _mask: None,
    scaling: float,
    kv_caches: Sequence[KvCache],
    **_: Any,
) -> tuple[Tensor, None]:
    """The batch has one row, which holds the new tokens of all rows of `kv_caches`, without padding."""
    token_counts = [cache.token_count for cache in kv_caches]
    parts = [tensor[0].transpose(0, 1).split(token_counts) for tensor in (query, key, value)]
    outputs = [
        cache.attend(module.layer_idx, q, k, v, scaling)
        for cache, q, k, v in zip(kv_caches, *parts, strict=True)
    ]
    return torch.cat(outputs)[None], None


def _compute_prefill_attention(
    query: Tensor, key: Tensor, value: Tensor, prefix: Tensor, scaling: float
) -> Tensor:
    """`prefix` holds keys and values of the shape (key heads, tokens, head size)."""
    key, value = (
        torch.cat([shared.expand(len(query), -1, -1, -1), suffix], dim=2).repeat_interleave(
            query.shape[1] // suffix.shape[1], dim=1
        )
        for shared, suffix in zip(prefix, (key, value), strict=True)
    )
    if not (prefix_length := prefix.shape[2]):
        return scaled_dot_product_attention(query, key, value, is_causal=True, scale=scaling)
    mask = query.new_ones(query.shape[2], key.shape[2], dtype=torch.bool).tril(prefix_length)
    return scaled_dot_product_attention(query, key, value, mask, scale=scaling)


def _compute_decode_attention(
    query: Tensor, key: Tensor, value: Tensor, prefix: Tensor, scaling: float, mask: Tensor
) -> Tensor:
    """`query` has few tokens per row, so the heads that share a key head are moved to the token axis."""
    grouped_query = query.reshape(len(query), key.shape[1], -1, query.shape[3])
    if not (prefix_length := prefix.shape[2]):
        return scaled_dot_product_attention(grouped_query, key, value, mask, scale=scaling).reshape(
            query.shape
        )
    grouped_query = grouped_query * scaling
    prefix_scores = torch.einsum("rkgd,ktd->rkgt", grouped_query, prefix[0])
    weights = torch.cat([prefix_scores, grouped_query @ key.mT + mask], dim=-1).softmax(dim=-1)
    prefix_output = torch.einsum("rkgt,ktd->rkgd", weights[..., :prefix_length], prefix[1])
    return (prefix_output + weights[..., prefix_length:] @ value).reshape(query.shape)


AttentionInterface.register(ATTENTION_IMPLEMENTATION, _compute_attention)
