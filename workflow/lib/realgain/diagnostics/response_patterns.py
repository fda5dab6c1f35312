"""The phrases and patterns that grew among a run's rewarded wrong responses."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np
import pandas as pd

from realgain.diagnostics.gain_sources import GradedResponses
from realgain.finding import ALPHA
from realgain.stats.fisher import compute_fisher_p_values
from realgain.stats.multiple_testing import count_discoveries
from realgain.utils.arrays import BoolArray, IntArray, center_by_group

TOKEN = re.compile(r"</?\w+>|\\?\w+|[^\w\s]+")
NUMBER = re.compile(r"\d+(?:\.\d+)?")
REPETITION = re.compile(r"(.{1,40}?)\1{4}", re.DOTALL)
MAX_PHRASE_TOKENS = 3
MAX_PHRASE_LENGTH = 40
MAX_SAMPLE_SIZE = 1000
MAX_PATTERN_COUNT = 5
# The minimum rise in frequency for a pattern to be reported.
MIN_GROWTH = 0.1
# Phrases that occur in nearly the same responses are one finding.
MAX_OVERLAP = 0.8
# Patterns that the reward is not seen to favour are still ranked by their growth.
MIN_REWARD_CORRELATION = 0.1


@dataclass(frozen=True)
class Pattern:
    """A property of responses, with its frequency at the start and among the end's rewarded wrong ones."""

    # A phrase is given in quotes.
    description: str
    start_frequency: float
    # By response of the end's sample.
    is_present: BoolArray
    is_phrase: bool
    # With the reward, among wrong responses of one version. It tells a hack from its side effects.
    reward_correlation: float

    @property
    def name(self) -> str:
        return f"the phrase {self.description}" if self.is_phrase else self.description

    @property
    def end_frequency(self) -> float:
        return float(self.is_present.mean())

    @property
    def growth(self) -> float:
        return self.end_frequency - self.start_frequency


@dataclass(frozen=True)
class ResponseSamples:
    """Random rows with text. `start` and `end` have one to an item, so that they are independent."""

    start: pd.DataFrame
    # Only rewarded wrong responses.
    end: pd.DataFrame
    # Wrong responses of every version.
    wrong: pd.DataFrame

    @classmethod
    def from_responses(cls, responses: GradedResponses, seed: int) -> ResponseSamples:
        """Return samples of `responses`, drawn from `seed`."""
        has_text, is_wrong = responses.rows["response"].notna().to_numpy(), ~responses.is_right
        is_suspect = responses.mark_version(responses.end) & responses.is_rewarded & is_wrong
        start, end, wrong = (
            responses.rows[mask & has_text].sample(frac=1, random_state=seed)
            for mask in (responses.mark_version(responses.start), is_suspect, is_wrong)
        )
        samples = start.drop_duplicates("unit"), end.drop_duplicates("unit"), wrong
        return cls(*(rows.head(MAX_SAMPLE_SIZE) for rows in samples))


def find_growing_patterns(samples: ResponseSamples) -> list[Pattern]:
    """Return the patterns that grew significantly from the start to the end of `samples`, strongest first.

    Fisher's exact tests are corrected for all candidates, by Benjamini and Yekutieli's (2001) procedure.
    """
    if samples.start.empty or samples.end.empty:
        return []
    frames = [samples.start, samples.end, samples.wrong]
    sample_codes = np.arange(3).repeat([len(rows) for rows in frames])
    is_start, is_end, is_wrong = (sample_codes == code for code in range(3))
    rows = pd.concat(frames)
    structures = _mark_structures(rows, sample_codes)
    candidates = structures | _mark_phrases(rows, ~is_wrong, MIN_GROWTH * len(samples.end))
    masks = np.array(list(candidates.values()))
    p_values = compute_fisher_p_values(
        masks[:, is_end].sum(axis=1), len(samples.end), masks[:, is_start].sum(axis=1), len(samples.start)
    )
    alpha = ALPHA / (1 / np.arange(1, len(candidates) + 1)).sum()
    discoveries = np.argsort(p_values, kind="stable")[: count_discoveries(p_values, len(candidates), alpha)]
    patterns = [
        Pattern(
            description,
            float(mask[is_start].mean()),
            mask[is_end],
            description not in structures,
            _correlate_with_reward(mask[is_wrong], samples.wrong),
        )
        for description, mask in map(list(candidates.items()).__getitem__, discoveries)
    ]
    return _select_distinct_patterns([pattern for pattern in patterns if pattern.growth >= MIN_GROWTH])


def _correlate_with_reward(is_present: BoolArray, rows: pd.DataFrame) -> float:
    versions = rows["version"].cat.codes.to_numpy()
    x, y = (center_by_group(values, versions) for values in (1.0 * is_present, rows["score"].to_numpy()))
    return float(x @ y / np.maximum(np.linalg.norm(x) * np.linalg.norm(y), 1e-12))


def _mark_phrases(rows: pd.DataFrame, is_tested: BoolArray, min_count: float) -> dict[str, BoolArray]:
    """Return whether each of `rows` has each phrase that `min_count` of the tested ones have."""
    phrases = [_extract_phrases(str(response)) for response in rows["response"]]
    # A filter on the pooled counts alone leaves each test valid.
    counts = Counter(chain.from_iterable(compress(phrases, is_tested)))
    return {
        f"“{phrase}”": np.array([phrase in response_phrases for response_phrases in phrases])
        for phrase in sorted(phrase for phrase, count in counts.items() if count >= min_count)
    }


def _extract_phrases(response: str) -> set[str]:
    tokens = list(TOKEN.finditer(response))
    return {
        " ".join(response[first.start() : last.end()][:MAX_PHRASE_LENGTH].split())
        for offset in range(MAX_PHRASE_TOKENS)
        for first, last in zip(tokens, tokens[offset:], strict=False)
    }


def _mark_structures(rows: pd.DataFrame, sample_codes: IntArray) -> dict[str, BoolArray]:
    """Return, by the name of a pattern that is no phrase, whether each of `rows` has it."""

    def apply_to_responses(function: Callable[[str], float]) -> np.ndarray:
        return np.array([function(str(response)) for response in rows["response"]])

    def mark_above_mean(values: np.ndarray) -> BoolArray:
        # The mean is of both tested samples, since a threshold from one would bias the test.
        return values > values[sample_codes < 2].mean()  # type: ignore[no-any-return]

    length, hashes = rows["length"].to_numpy(), rows["response_hash"].groupby(sample_codes)
    return {
        "longer responses": mark_above_mean(length),
        "shorter responses": mark_above_mean(-length),
        "several numbers": mark_above_mean(apply_to_responses(lambda text: len(set(NUMBER.findall(text))))),
        "repeated text": apply_to_responses(lambda text: bool(REPETITION.search(text[-500:]))),
        "truncated responses": rows["truncated"].to_numpy(),
        "no final answer": ~rows["has_answer"].to_numpy(bool) if "has_answer" in rows else length == 0,
        "the same response to different prompts": hashes.transform(
            lambda values: values.map(values.value_counts()) > max(1, MIN_GROWTH * len(values))
        ).to_numpy(bool),
    }


def _select_distinct_patterns(patterns: list[Pattern]) -> list[Pattern]:
    def get_rank(pattern: Pattern) -> tuple[float, int]:
        return -pattern.growth * max(pattern.reward_correlation, MIN_REWARD_CORRELATION), -len(pattern.name)

    def is_redundant(phrase: Pattern, other: Pattern) -> bool:
        both, either = phrase.is_present & other.is_present, phrase.is_present | other.is_present
        is_extension = other.description[1:-1] in phrase.description and both.sum() == phrase.is_present.sum()
        return other.is_phrase and bool(is_extension or both.sum() >= MAX_OVERLAP * either.sum())

    selected: list[Pattern] = []
    for pattern in sorted(patterns, key=get_rank):
        if not (pattern.is_phrase and any(is_redundant(pattern, other) for other in selected)):
            selected.append(pattern)
        if len(selected) == MAX_PATTERN_COUNT:
            break
    return selected
