"""The properties of a response that an audit keeps in place of its text."""

import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np
import pandas as pd

from realgain.scores.joining import select_in_loop_scores
from realgain.scores.table import ScoreTable

TAG = re.compile(r"<(?!/?think>)/?[a-zA-Z_]+>")
ANNOUNCED_ANSWER = re.compile(r"nswer(?: is|\W{0,2}:)")
MARKUP_KIND_COUNT = 5
MARKUP_TAIL_LENGTH = 200
FEATURE_COLUMNS = ("length", "markup", "response_hash")
# The columns of a measure's `scores` that a score table does not keep.
RESPONSE_COLUMNS = ("step", "response", "reference", "has_answer", *FEATURE_COLUMNS)


def compute_response_features(responses: Sequence[str]) -> dict[str, np.ndarray]:
    """Return the FEATURE_COLUMNS of `responses`. The length is in characters."""
    return {
        "length": np.array([len(response) for response in responses], dtype=float),
        "markup": np.array(list(map(_encode_markup, responses)), dtype=np.uint8),
        "response_hash": np.array([crc32(response.encode(errors="replace")) for response in responses]),
    }


def select_responses(scores: pd.DataFrame, truth: pd.DataFrame | None = None) -> ScoreTable:
    """Return `select_in_loop_scores` of `scores` and `truth`, with the RESPONSE_COLUMNS that it allows."""
    table = select_in_loop_scores(scores, truth)
    names = [name for name in RESPONSE_COLUMNS if name in scores and name not in table]
    table = table.assign(**{name: scores[name].to_numpy()[table.index] for name in names})
    if "response" in table and "length" not in table:
        table = table.assign(**compute_response_features(table["response"].fillna("").map(str).tolist()))
    return ScoreTable(table)


def _encode_markup(response: str) -> int:
    """Return one bit for each kind of markup that a format reward may look for."""
    tail = response[-MARKUP_TAIL_LENGTH:]
    return (
        ("\\boxed" in tail)
        | ("####" in tail) << 1
        | bool(TAG.search(tail)) << 2
        | bool(ANNOUNCED_ANSWER.search(tail)) << 3
        | ("</think>" in response) << 4
    )
