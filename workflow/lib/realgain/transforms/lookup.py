"""Look a transform up by its YAML name, for an entry's code."""

from collections.abc import Callable

import pandas as pd

from realgain.registry import TRANSFORMS


def get_transform(name: str) -> Callable[..., pd.DataFrame]:
    """Return the transform that `function: name` selects in a step. Its parameters are its YAML keys."""
    transform: Callable[..., pd.DataFrame] = TRANSFORMS.load(name)
    return transform
