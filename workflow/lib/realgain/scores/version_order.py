"""The order that version names such as `round_2` and `final` imply."""

import re
from collections import defaultdict
from itertools import pairwise

NUMBER_PATTERN = re.compile(r"(\d+(?:\.\d+(?=[km]))?)([km](?![a-z]))?")
# As NUMBER_PATTERN, but 0.25 is one number. A release, such as v1.10 or 1.2.3, stays several.
DECIMAL_PATTERN = re.compile(r"((?<![v\d.])\d+\.\d+(?![.\d])|\d+(?:\.\d+(?=[km]))?)([km](?![a-z]))?")
SUFFIX_MULTIPLIERS = {"": 1, "k": 1e3, "m": 1e6}
START_WORDS = {"start", "before", "base", "baseline", "initial", "old", "pre"}
END_WORDS = {"end", "after", "final", "last", "new", "post", "trained", "tuned", "finetuned"}


def find_misordered_pair(versions: list[str]) -> tuple[str, str] | None:
    """Return two of `versions` whose names contradict their order in the list, or None."""
    by_pattern = defaultdict(list)
    for version in versions:
        by_pattern[NUMBER_PATTERN.sub("0", version.lower())].append(version)
    for same_pattern in by_pattern.values():
        for earlier, later in pairwise(same_pattern):
            if extract_numbers(earlier) > extract_numbers(later):
                return earlier, later
    for earlier, later in pairwise(versions):
        earlier_tokens, later_tokens = _split_words(earlier), _split_words(later)
        if (earlier_tokens - later_tokens) & END_WORDS or (later_tokens - earlier_tokens) & START_WORDS:
            return earlier, later
    return None


def sort_versions(labels: list[str]) -> list[str]:
    """Return `labels` in their given order, or sorted by name if the names contradict that order."""
    if not find_misordered_pair(labels) or is_increasing_as_decimals(labels):
        return labels
    return sorted(labels, key=get_version_sort_key)


def is_increasing_as_decimals(labels: list[str]) -> bool:
    """Whether `labels` increase when their numbers are read as decimals, as epochs 0.25, 0.5 and 0.75 do.

    `get_version_sort_key` reads those as it reads the releases v0.25 and v0.5.
    """
    return all(earlier < later for earlier, later in pairwise(map(get_decimal_sort_key, labels)))


def get_decimal_sort_key(label: str) -> tuple[int, list[float]]:
    """Return the result of `get_version_sort_key` for `label`, but with its numbers read as decimals."""
    return get_version_sort_key(label)[0], extract_numbers(label, DECIMAL_PATTERN)


def get_version_sort_key(label: str) -> tuple[int, list[float]]:
    """Return -1 for a `label` like `base`, 1 for one like `final`, else 0; and then the numbers in it."""
    tokens = _split_words(label)
    return int(bool(tokens & END_WORDS)) - int(bool(tokens & START_WORDS)), extract_numbers(label)


def _split_words(name: str) -> set[str]:
    return set(re.findall("[a-z]+", name.lower()))


def extract_numbers(name: str, pattern: re.Pattern[str] = NUMBER_PATTERN) -> list[float]:
    """Return the numbers that `pattern` matches in `name`, with the suffixes k and m expanded."""
    return [float(digits) * SUFFIX_MULTIPLIERS[suffix] for digits, suffix in pattern.findall(name.lower())]
