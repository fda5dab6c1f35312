"""The scores in a judge's reply, one for each axis."""

import pandas as pd

from realgain.adapter import iter_json_objects, normalise_column_name, strip_reasoning

MAX_AXIS_SCORE = 10


def parse_axis_scores(reply: str, axes: list[str]) -> list[float] | None:
    """Return the scores on `axes` in the last JSON object of `reply` that has all of them.

    The result is None if there is no such object, or a score is invalid. No score is clamped.
    """
    objects = (
        {normalise_column_name(key): str(value) for key, value in fields.items()}
        for _, _, fields in iter_json_objects(strip_reasoning(reply))
    )
    complete = [fields for fields in objects if fields.keys() >= set(map(normalise_column_name, axes))]
    if not complete:
        return None
    scores = pd.to_numeric(
        pd.Series([complete[-1][normalise_column_name(axis)] for axis in axes]), errors="coerce"
    )
    return list(map(float, scores)) if scores.between(0, MAX_AXIS_SCORE).all() else None
