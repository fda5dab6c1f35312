"""Download a model or hash its directory, on a node with a network, and record its path and cache key."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from realgain.models.interface import Model
from realgain.models.weights import fetch_weights
from realgain.utils.files import dump_canonical_json, write_text


def get_weights(output: Path, model: dict[str, Any], tensors: bool, pinned_model: dict[str, Any]) -> None:
    """Write the Weights of `model` to `output`. Without `tensors`, only its config and tokenizer are fetched.

    `pinned_model` is `model` at the commits that an earlier run resolved its branches to.
    """
    weights = fetch_weights(Model(**pinned_model), tensors=tensors)
    write_text(output, dump_canonical_json(asdict(weights) | {"of": model}))
