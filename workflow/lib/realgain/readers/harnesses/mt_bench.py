"""MT-Bench: FastChat's `<judge>_single.jsonl` and `<judge>_pair.jsonl`, to which every run appends."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.eval_log import EvalLog, LogFormat, LogPartition, ReadOptions, get_only_file
from realgain.utils.formatting import format_count, format_number, suggest_name

SINGLE_KEYS = {"question_id", "model", "score", "turn"}
PAIR_KEYS = {"question_id", "model_1", "model_2", "g1_winner", "g2_winner"}
FAILED_SCORE = -1
MODEL_1_WINS = {"model_1": 1.0, "model_2": 0.0, "tie": 0.5}
ANSWER_COLUMNS = ["version", "item", "evaluator"]


def is_single_grading_file(source: Source) -> bool:
    """Return whether `source` holds FastChat's grades of single answers, and is no table of a user's own."""
    fields = source.fields
    return fields.keys() >= SINGLE_KEYS and ("judgment" in fields or isinstance(fields.get("judge"), list))


def is_pair_file(source: Source) -> bool:
    """Return whether `source` holds verdicts on pairs of answers."""
    return source.fields.keys() >= PAIR_KEYS


def read_single_scores(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return the log of the one file in `files`, read with `options`. `siblings` is unused."""
    source = get_only_file(files)
    judgements = {
        number: _get_labels(record)
        | {
            "version": str(record["model"]),
            "score": np.nan if record["score"] in (FAILED_SCORE, None) else float(record["score"]),
            # The judge's prompt holds the answer, so it changes if the answer is generated again.
            "prompt_hash": hash(record.get("user_prompt")),
        }
        for number, record in source.read_records()
    }
    rows = _select_model(source, _to_frame(source, judgements), options.selector)
    is_superseded = rows.duplicated(ANSWER_COLUMNS, keep="last")
    # A failed rerun does not erase a judgement of the same answer.
    scores = rows.groupby([*ANSWER_COLUMNS, "prompt_hash"])["score"].ffill()[~is_superseded]
    labels = rows[~is_superseded].drop(columns=["score", "prompt_hash"])
    log = EvalLog([LogPartition(source.name, labels, scores.to_frame())])
    for version, version_rows in rows[rows["version"].isin(rows["version"][is_superseded])].groupby(
        "version"
    ):
        _describe_reruns(log, f"{version} in {source.name}", version_rows)
    if failed_count := int(scores.isna().sum()):
        log.add_note(f"In {source.name}, failed judgements (score -1) are unscored: {failed_count:,}.")
    return log


def read_pair_verdicts(source: Source) -> pd.DataFrame:
    """Return two verdicts, one in each order, for the last judgement of each pair in `source`."""
    pairs, _ = _read_pairs(source)
    first_game = pairs.assign(first_version=pairs["model_1"], second_version=pairs["model_2"])
    second_game = pairs.assign(first_version=pairs["model_2"], second_version=pairs["model_1"])
    games = [first_game.assign(first_wins=pairs["g1"]), second_game.assign(first_wins=1 - pairs["g2"])]
    return pd.concat(games).drop(columns=["model_1", "model_2", "g1", "g2"])


def read_pair_scores(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return each model's wins over the baseline in the one file in `files`, read with `options`.

    The baseline is the model that is in every pair. `siblings` is unused.
    """
    source = get_only_file(files)
    pairs, superseded_count = _read_pairs(source)
    candidates = pairs[["model_2", "model_1"]]
    baseline = next((name for name in candidates.iloc[0] if candidates.eq(name).any(axis=1).all()), None)
    if baseline is None:
        raise Refusal(
            f"{source.name}: no model is in every pair, so there is no baseline to score against. "
            "To compare two of its models, use the step `read_verdicts` with a `start` and an `end`"
        )
    # As in FastChat, a pair whose two orders disagree is a tie, and one with an error is unscored.
    wins = pairs["g1"].where(pairs["g1"] == pairs["g2"], 0.5).mask(pairs[["g1", "g2"]].isna().any(axis=1))
    is_baseline_second = pairs["model_2"] == baseline
    rows = pairs[["item", "cluster", "evaluator"]].assign(
        version=pairs["model_1"].where(is_baseline_second, pairs["model_2"]),
        score=wins.where(is_baseline_second, 1 - wins),
    )
    rows = _select_model(source, rows, options.selector)
    scores = rows["score"].to_frame(f"win_rate,{baseline}")
    log = EvalLog([LogPartition(source.name, rows.drop(columns="score"), scores)], baseline=baseline)
    if superseded_count:
        log.add_note(
            f"In {source.name}, judgements replaced by a later run are left out: {superseded_count:,}."
        )
    return log


def _get_labels(record: dict[str, Any]) -> dict[str, Any]:
    """An item is one turn. The turns of a question are dependent, so they form a cluster."""
    question = str(record["question_id"])
    item = f"{question}/{record.get('turn', 1)}"
    # FastChat writes the judge's model and the name of its prompt.
    judge = record.get("judge", "")
    return {
        "item": item,
        "cluster": question,
        "evaluator": str(judge[0] if isinstance(judge, list) else judge),
    }


def _to_frame(source: Source, rows_by_number: dict[int, dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(
        list(rows_by_number.values()), pd.Index(list(rows_by_number), name=source.record_unit)
    )


def _read_pairs(source: Source) -> tuple[pd.DataFrame, int]:
    """Return the last judgement of each pair in `source`, and the number of earlier ones.

    `g1` and `g2` are the wins of `model_1` when it is shown first and second.
    """
    judgements = {
        number: _get_labels(record)
        | {key: str(record[key]) for key in ("model_1", "model_2")}
        | {game: MODEL_1_WINS.get(record[f"{game}_winner"], np.nan) for game in ("g1", "g2")}
        for number, record in source.read_records()
    }
    pairs = _to_frame(source, judgements)
    models = pairs[["model_1", "model_2"]].apply(frozenset, axis=1)
    is_superseded = pairs.assign(models=models).duplicated(["item", "evaluator", "models"], keep="last")
    return pairs[~is_superseded], int(is_superseded.sum())


def _select_model(source: Source, rows: pd.DataFrame, model: str | None) -> pd.DataFrame:
    if model is None:
        return rows
    if model not in (models := list(rows["version"].unique())):
        raise Refusal(f"{source.name} has no model '{model}'; {suggest_name(model, models)}")
    return rows[rows["version"] == model]


def _describe_reruns(log: EvalLog, name: str, rows: pd.DataFrame) -> None:
    """Add a note to `log` on the repeated `rows` of the model `name`; a warning if its answers changed."""
    answers = rows.groupby(ANSWER_COLUMNS)
    first_mean, overall_mean = map(format_number, (answers["score"].first().mean(), rows["score"].mean()))
    text = (
        f"{name} is judged more than once on {format_count(int((answers.size() > 1).sum()), 'turn')}, and "
        f"the last judgement counts. The first ones average {first_mean}, "
        f"and all of them, as FastChat reports, {overall_mean}."
    )
    if (answers["prompt_hash"].nunique() > 1).any():
        log.add_warning(f"{text} The judged answers differ, so the name may stand for several models.")
    else:
        log.add_note(text)


SINGLE = LogFormat("MT-Bench", ("*.jsonl",), is_single_grading_file, read_single_scores)
PAIRWISE = LogFormat("MT-Bench pairwise", ("*.jsonl",), is_pair_file, read_pair_scores)
