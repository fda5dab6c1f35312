"""N-gram overlap of test texts with training texts, in one pass over the training texts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
from pyarrow import compute

from realgain.utils.arrays import BoolArray, IntArray

NGRAM_SIZE = 5
# A text with fewer distinctive words than this could match another by chance.
MIN_DISTINCTIVE_WORDS = 8
# An n-gram is boilerplate if it occurs in two test texts, or in more training texts than this.
MAX_TRAINING_FREQUENCY = 20
BATCH_CHARACTER_COUNT = 4_000_000
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# 2+3 is not 2*3, so operators are words. So is each character of a script that is written without spaces.
SINGLE_CHARACTER_WORD = r"[+*/=<>^\x{d7}\x{f7}\x{2212}\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
PUNCTUATION = r"[^\pL\pM\pN +*/=<>^\x{d7}\x{f7}\x{2212}]+"


@dataclass(frozen=True)
class NGrams:
    """Every n-gram of NGRAM_SIZE words in some texts. Word indices run through the concatenated texts."""

    hashes: Any
    # For each n-gram, the index of its first word; and for each word, the index of its text.
    starts: IntArray
    text_indices: IntArray


def normalise_texts(texts: pd.Series) -> pd.Series:
    """Return `texts` as lower-case words, without punctuation, separated by single spaces."""
    parts = []
    for _, batch in _iterate_batches(texts):
        normalised = compute.utf8_lower(compute.utf8_normalize(batch, "NFKC"))
        for pattern, replacement in (
            (r"-( ?[\d(])", "\N{MINUS SIGN}\\1"),
            (PUNCTUATION, " "),
            (SINGLE_CHARACTER_WORD, r" \0 "),
        ):
            normalised = compute.replace_substring_regex(normalised, pattern, replacement)
        parts.append(compute.utf8_trim(compute.replace_substring_regex(normalised, "  +", " "), " "))
    return pd.Series(pyarrow.chunked_array(parts).to_pandas().array, texts.index)


def find_best_matches(test: pd.Series, train: pd.Series) -> pd.DataFrame:
    """Return, for each text in `test`, its nearest text in `train`. Both are normalised and deduplicated.

    `match` is the index of that training text, or -1, and `whole` says whether it contains the whole test
    text. `share` is the proportion of the test text's distinctive words (those in no boilerplate n-gram) that
    lie in common n-grams, or NaN if it has fewer than MIN_DISTINCTIVE_WORDS.
    """
    tokens = compute.split_pattern(pyarrow.array(test.tolist(), pyarrow.large_string()), " ")
    vocabulary = compute.list_flatten(tokens).unique()
    ngrams = _extract_ngrams(tokens, vocabulary)
    ngram_texts = pd.Series(ngrams.text_indices[ngrams.starts])
    is_in_one_text = ngram_texts.groupby(ngrams.hashes).transform("nunique").to_numpy() == 1
    is_distinctive = is_in_one_text & ~pd.Index(ngrams.hashes).duplicated()
    hash_index, starts = pd.Index(ngrams.hashes[is_distinctive]), ngrams.starts[is_distinctive]
    distinctive_texts = ngrams.text_indices[starts]

    containing_rows = pd.Index(train).get_indexer(pd.Index(test))
    is_long_enough = np.bincount(ngrams.text_indices, minlength=len(test)) >= MIN_DISTINCTIVE_WORDS
    distinctive_counts = np.bincount(distinctive_texts, minlength=len(test))
    train_frequencies, hits = np.zeros(len(hash_index), dtype=int), []
    for offset, batch in _iterate_batches(train):
        train_ngrams = _extract_ngrams(compute.split_pattern(batch, " "), vocabulary)
        hash_indices = hash_index.get_indexer(pd.Index(train_ngrams.hashes))
        rows = train_ngrams.text_indices[train_ngrams.starts[hash_indices >= 0]]
        rows, ngram_indices = np.divmod(
            np.unique(rows * len(hash_index) + hash_indices[hash_indices >= 0]), max(len(hash_index), 1)
        )
        train_frequencies += np.bincount(ngram_indices, minlength=len(hash_index))
        is_rare = train_frequencies[ngram_indices] <= MAX_TRAINING_FREQUENCY
        hits.append(np.stack([rows + offset, ngram_indices])[:, is_rare])
        # A text that training repeats in full, as a few-shot example perhaps, is not boilerplate.
        pair_keys, hit_counts = np.unique(
            rows * len(test) + distinctive_texts[ngram_indices], return_counts=True
        )
        rows, texts = np.divmod(pair_keys, len(test))
        is_candidate = (
            (hit_counts == distinctive_counts[texts]) & is_long_enough[texts] & (containing_rows[texts] < 0)
        )
        for row, text in zip(rows[is_candidate], texts[is_candidate], strict=True):
            if containing_rows[text] < 0 and f" {test.iloc[text]} " in f" {batch[row].as_py()} ":
                containing_rows[text] = row + offset

    rows, ngram_indices = np.concatenate(hits, axis=1)
    is_distinctive[is_distinctive] = train_frequencies <= MAX_TRAINING_FREQUENCY
    is_distinctive_hit = train_frequencies[ngram_indices] <= MAX_TRAINING_FREQUENCY
    nearest = _find_nearest_texts(
        ngrams, is_distinctive, rows[is_distinctive_hit], starts[ngram_indices[is_distinctive_hit]], len(test)
    )
    return nearest.assign(
        whole=containing_rows >= 0, match=np.where(containing_rows >= 0, containing_rows, nearest["match"])
    )


def _find_nearest_texts(
    ngrams: NGrams, is_distinctive: BoolArray, rows: IntArray, starts: IntArray, text_count: int
) -> pd.DataFrame:
    """Return the `match` and `share` of each test text.

    Training text `rows[i]` contains the n-gram at `starts[i]`. The pairs are sorted by row, then by start.
    """
    is_distinctive_token = np.ones(len(ngrams.text_indices), dtype=bool)
    is_distinctive_token[ngrams.starts[~is_distinctive, None] + np.arange(NGRAM_SIZE)] = False
    cumulative_counts = np.concatenate([[0], np.cumsum(is_distinctive_token)])
    previous_ends = np.where(rows == np.roll(rows, 1), np.roll(starts, 1) + NGRAM_SIZE, 0)
    previous_ends[:1] = 0
    covered_counts = pd.Series(
        cumulative_counts[starts + NGRAM_SIZE] - cumulative_counts[np.maximum(starts, previous_ends)],
        name="words",
    )
    totals = (
        covered_counts.groupby([ngrams.text_indices[starts], rows])
        .sum()
        .rename_axis(["text", "match"])
        .reset_index()
    )
    best = totals.sort_values("words", ascending=False, kind="stable").drop_duplicates("text")
    best = best.set_index("text").reindex(range(text_count))
    distinctive_counts = pd.Series(np.bincount(ngrams.text_indices, is_distinctive_token, text_count))
    coverage = best["words"].fillna(0) / distinctive_counts.where(distinctive_counts >= MIN_DISTINCTIVE_WORDS)
    return pd.DataFrame({"match": best["match"].fillna(-1).astype(int), "share": coverage})


def _extract_ngrams(tokens: Any, vocabulary: Any) -> NGrams:
    """Return the n-grams of the lists of `tokens` that consist only of words in `vocabulary`."""
    token_ids = compute.index_in(compute.list_flatten(tokens), vocabulary).fill_null(-1).to_numpy()
    text_indices = compute.list_parent_indices(tokens).to_numpy()
    ngram_count = max(len(token_ids) - NGRAM_SIZE + 1, 0)
    hashes, is_valid = (
        np.zeros(ngram_count, dtype=np.uint64),
        text_indices[:ngram_count] == text_indices[NGRAM_SIZE - 1 :],
    )
    for offset in range(NGRAM_SIZE):
        shifted_ids = token_ids[offset : offset + ngram_count]
        hashes = (hashes ^ (hashes >> np.uint64(32)) ^ shifted_ids.astype(np.uint64)) * HASH_MULTIPLIER
        is_valid &= shifted_ids >= 0
    return NGrams(hashes[is_valid], np.flatnonzero(is_valid), text_indices)


def _iterate_batches(texts: pd.Series) -> Iterator[tuple[int, Any]]:
    """Yield each batch's start index in `texts`, and its texts as an Arrow array."""
    batch_indices = np.cumsum(texts.str.len().to_numpy()) // BATCH_CHARACTER_COUNT
    batch_starts = np.unique(batch_indices, return_index=True)[1].tolist()
    for start, end in zip(batch_starts, [*batch_starts[1:], len(texts)], strict=True):
        yield start, pyarrow.chunked_array(texts.iloc[start:end], pyarrow.large_string()).combine_chunks()
