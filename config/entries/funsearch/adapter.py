"""FunSearch's cap set, and its bin-packing heuristics on released and new instances."""

import json
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, Literal

import packing
import pandas as pd

from realgain.adapter import (
    Notebook,
    derive_seed,
    get_measure,
    make_exact_array,
    require_constraint,
    verify_constructions,
)
from realgain.finding import CONFIDENCE_LEVEL, Axis, Finding

Heuristic = Literal["or", "weibull"]

DATASETS_CELL = 2
HEURISTIC_CELLS = {"or": 8, "weibull": 9}
BASELINE = "best-fit"
TRANSCRIPTION = "or-table"
TRANSCRIPTION_NOTE = (
    "This copy of the notebook lacks the OR heuristic's code, so our table of it ran instead."
)


def verify_cap_set(vectors: Path) -> pd.DataFrame:
    """Return the size of the cap set in the file `vectors`, or the constraint that it violates."""
    rows = [json.loads(line) for line in vectors.read_text().splitlines()]
    return verify_constructions({"cap-set": partial(score_cap_set, rows, 8)})


def score_cap_set(values: Any, dimension: int) -> int:
    """Return the number of `values`, distinct points of Z_3^`dimension` with no three on a line."""
    array = make_exact_array(values, None, dimension)
    require_constraint(set(array.flat) <= {0, 1, 2}, "a coordinate is not 0, 1 or 2")
    points = {tuple(map(int, row)) for row in array}
    require_constraint(len(points) == len(array), "a point is repeated")
    # Three points are on a line exactly when they sum to zero.
    for pair in combinations(points, 2):
        third_point = tuple(-(a + b) % 3 for a, b in zip(*pair, strict=True))
        require_constraint(third_point not in points, "three points lie on a line")
    return len(points)


def pack_datasets(
    notebook: Path, heuristic: Heuristic, datasets: dict[str, str | packing.Distribution]
) -> pd.DataFrame:
    """Return as `score` the bins that `heuristic` and best fit use on each instance of `datasets`.

    A dataset is the name of one in `notebook`, or a distribution. An invalid packing has no score.
    """
    cells = Notebook(notebook)
    source = cells.find_function(HEURISTIC_CELLS[heuristic], "priority")
    priorities: dict[str, Any] = {BASELINE: packing.get_best_fit_priorities}
    if heuristic == "or":
        priorities[TRANSCRIPTION] = packing.get_or_priorities
    rows = []
    for task, dataset in datasets.items():
        if isinstance(dataset, str):
            released = cells.read_literal(DATASETS_CELL, f"datasets[{dataset!r}]").values()
            instances = [(instance["capacity"], instance["items"]) for instance in released]
        else:
            instances = dataset.draw_instances(derive_seed(task))
        packings = {
            version: [packing.pack_items(priority, *instance) for instance in instances]
            for version, priority in priorities.items()
        }
        if source:
            packings[heuristic] = packing.pack_in_sandbox(source, instances)
        rows += [
            {
                "task": task,
                "version": version,
                "item": index,
                "score": packing.count_bins(bin_indices[index], capacity, sizes),
                "lower_bound": -(-sum(sizes) // capacity),
            }
            for version, bin_indices in packings.items()
            for index, (capacity, sizes) in enumerate(instances)
        ]
    return pd.DataFrame(rows)


def compute_excess(packings: pd.DataFrame, task: str, version: str) -> Finding:
    """Return the percentage by which the bins of `version` on `task` in `packings` exceed the L1 bound."""
    rows, finding = _select_version(packings, task, version)
    if rows.empty:
        return finding
    bin_count, bound = rows["score"].mean(), rows["lower_bound"].mean()
    note = f"A mean of {bin_count:g} bins on {len(rows)} instances, against a bound of {bound:g}."
    return replace(finding, value=float(100 * (bin_count / bound - 1)), notes=[note, *finding.notes])


def compute_bins_saved(
    packings: pd.DataFrame, task: str, version: str, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return how many bins fewer than best fit `version` uses on an instance of `task` in `packings`."""
    rows, finding = _select_version(packings, task, version)
    if rows.empty:
        return finding
    baseline, _ = _select_version(packings, task, BASELINE)
    # With the heuristic as the start, the change is the saving.
    gain = get_measure("gain")(
        pd.concat([rows, baseline]), rows["version"].iloc[0], BASELINE, confidence_level=confidence_level
    )
    saved = baseline["score"].to_numpy() - rows["score"].to_numpy()
    note = (
        f"Of {len(saved)} instances, it uses fewer bins on {(saved > 0).sum()}, as many on "
        f"{(saved == 0).sum()} and more on {(saved < 0).sum()}."
    )
    return replace(
        finding,
        value=gain.value,
        ci=gain.ci,
        p_value=gain.p_value,
        notes=[note, *finding.notes],
        details={"n_items": len(saved), "subject": "The mean number of bins saved"},
        axis=Axis("Bins saved over best fit", reference=0),
    )


def count_matching_instances(packings: pd.DataFrame) -> Finding:
    """Count the instances in `packings` on which the released OR heuristic and our table use equal bins."""
    scores = packings.pivot_table("score", ["task", "item"], "version")
    if "or" not in scores:
        return Finding(value=None, notes=["The released code gave no packing in this run."])
    return Finding(value=int((scores["or"] == scores[TRANSCRIPTION]).sum()), notes=[f"Out of {len(scores)}."])


def _select_version(packings: pd.DataFrame, task: str, version: str) -> tuple[pd.DataFrame, Finding]:
    """Return the usable rows of `version` on `task`, and a finding with no value that qualifies them."""
    rows, notes = packings.query("task == @task"), []
    if version == "or" and version not in set(rows["version"]):
        version, notes = TRANSCRIPTION, [TRANSCRIPTION_NOTE]
    rows = rows[rows["version"] == version]
    if rows.empty:
        return rows, Finding(value=None, notes=["This copy of the notebook lacks the heuristic's code."])
    if rows["score"].isna().any():
        note = "The heuristic raised an exception, timed out or gave an invalid packing."
        return rows[:0], Finding(value=None, status="fails", notes=[note])
    return rows, Finding(value=None, notes=notes, warnings=notes)
