"""Look a measure up by its YAML name, for an entry's code."""

from collections.abc import Callable

from realgain.finding import Finding
from realgain.registry import MEASURES


def get_measure(name: str) -> Callable[..., Finding]:
    """Return the measure that `function: name` selects in an entry. Its parameters are its YAML keys."""
    measure: Callable[..., Finding] = MEASURES.load(name)
    return measure
