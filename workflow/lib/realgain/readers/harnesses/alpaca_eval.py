"""AlpacaEval 1 and 2: `annotations.json`, a judge's preference between a baseline and a model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.eval_log import EvalLog, LogFormat, LogPartition, ReadOptions, get_only_file
from realgain.utils.formatting import format_count, format_list
from realgain.utils.hashing import hash_json

ANNOTATION_KEYS = {"instruction", "output_1", "output_2", "preference"}


def is_annotations_file(source: Source) -> bool:
    """Return whether `source` holds AlpacaEval's annotations."""
    return source.fields.keys() >= ANNOTATION_KEYS


def read_annotation_verdicts(source: Source) -> pd.DataFrame:
    """Return the annotations in `source` as verdicts of one order, with the baseline as `first`."""
    annotations = dict(source.read_records())
    index = pd.Index(list(annotations), name=source.record_unit)
    rows = pd.DataFrame(list(map(_parse_annotation, annotations.values())), index)
    for column, noun in (("first_version", "baselines"), ("second_version", "models")):
        if len(names := rows[column].unique()) > 1:
            raise Refusal(
                f"{source.name} has several {noun} ({format_list(names, 4)}). "
                "Give the annotations of one model against one baseline"
            )
    return rows.assign(
        pair=rows.groupby(["item", "evaluator"]).cumcount(),
        start_version=rows["first_version"],
        end_version=rows["second_version"],
    )


def read_alpaca_eval(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return the log of the one file in `files`, read with `options`. `siblings` is unused."""
    source = get_only_file(files)
    verdicts = read_annotation_verdicts(source)
    baseline, model = verdicts[["first_version", "second_version"]].iloc[0]
    rows = verdicts[["item", "evaluator"]].assign(version=model, sample=verdicts["pair"])
    # Two baselines may have one name, so their outputs are part of the question.
    rows["content"] = rows["item"] + verdicts["first"].map(hash_json)
    if options.keep_text:
        rows["response"] = verdicts["second"]
    wins = 1 - verdicts["first_wins"]
    # Win rates over different baselines cannot be compared, so they are different metrics.
    log = EvalLog([LogPartition(source.name, rows, wins.to_frame(f"win_rate,{baseline}"))], baseline=baseline)
    if not wins.count():
        raise Refusal(f"{source.name}: no annotation has a preference from 1 to 2")
    log.add_note(
        f"AlpacaEval's win rate of {model} over {baseline} is {wins.mean():.4f} on "
        f"{format_count(int(wins.count()), 'annotation')}, with no length control. "
        "Each pair is judged in one order, so position bias is unknown."
    )
    return log


def _parse_annotation(annotation: dict[str, Any]) -> dict[str, Any]:
    """A preference runs from 1 for the baseline to 2 for the model. Version 1 writes 0 for a draw."""
    preference = 1.5 if annotation["preference"] == 0 else annotation["preference"]
    is_valid = preference is not None and 1 <= float(preference) <= 2
    return {
        # The instruction is the only key, and its text must not reach the site as an item's id.
        "item": hash_json(annotation["instruction"])[:16],
        "evaluator": str(annotation.get("annotator", "")),
        "first_version": str(annotation.get("generator_1") or "baseline"),
        "second_version": str(annotation.get("generator_2") or annotation.get("generator") or "model"),
        "first": annotation["output_1"],
        "second": annotation["output_2"],
        "first_wins": 2 - float(preference) if is_valid else np.nan,
    }


FORMAT = LogFormat("AlpacaEval", ("*.json",), is_annotations_file, read_alpaca_eval)
