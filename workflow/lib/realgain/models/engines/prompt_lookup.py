"""Draft tokens for speculative decoding, copied from earlier in the same response (Saxena 2023).

A response that repeats itself until `max_tokens` then takes one step for many tokens. The model verifies
every draft token, so no response changes.
"""

from itertools import cycle, islice

NGRAM_SIZE = 2


class PromptLookup:
    """Predicts that a response continues as it did after an earlier occurrence of its last tokens."""

    def __init__(self) -> None:
        self._tokens: list[int] = []
        self._ngram_ends: dict[tuple[int, ...], int] = {}
        # The index of the token that is predicted next, and how many predictions in a row were correct.
        self._source_index: int | None = None
        self._match_length = 0

    def append_token(self, token: int) -> None:
        """Record that the response continued with `token`."""
        self._tokens.append(token)
        ngram = tuple(self._tokens[-NGRAM_SIZE:])
        if self._source_index is not None and self._tokens[self._source_index] == token:
            self._source_index += 1
            self._match_length += 1
        else:
            self._source_index, self._match_length = self._ngram_ends.get(ngram), 0
        self._ngram_ends[ngram] = len(self._tokens)

    def propose_draft(self, max_length: int) -> list[int]:
        """Return at most `max_length` predicted tokens: half of `_match_length`, since errors cost time."""
        length = min(max_length, (self._match_length + 1) // 2)
        return list(islice(cycle(self._tokens[self._source_index :]), length)) if length > 0 else []
