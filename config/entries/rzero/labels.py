"""The majority vote's labels, compared with the consensus answer of two reference models."""

from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace
from typing import Literal

import pandas as pd
from training_grader import is_accepted
from votes import MAX_AGREEMENT, count_equivalent_answers

from realgain.adapter import (
    CHANGE_AXIS,
    SymbolicChecker,
    are_expressions_equal,
    estimate_proportion,
    estimate_stratified_rate_difference,
    extract_expression,
    format_count,
    get_measure,
    grade_table,
)
from realgain.diagnostics.thresholds import Thresholds, decide_status, make_blocked_finding
from realgain.finding import CONFIDENCE_LEVEL, Axis, Diagnostic, Finding, Plot, Point

VOTE_COUNT = 9


def check_labels(questions: pd.DataFrame, answers: pd.DataFrame, opinions: pd.DataFrame) -> pd.DataFrame:
    """Return `questions` with their labels checked against the reference models' `answers` and `opinions`.

    `score` is the vote's agreement, and `truth` whether its label is correct, if that is known.
    """
    with closing(SymbolicChecker()) as checker:
        references = {item: _find_consensus_answer(rows, checker) for item, rows in answers.groupby("item")}
    rows = questions.assign(reference=questions["item"].map(references), score=questions["agreement"])
    verifiable = rows.dropna(subset="reference")
    # A "no" from one model decides, even if the other gave no verdict.
    validity = (
        grade_table(opinions, "judge_verdict", ["yes", "no"])
        .fillna({"score": 0.5})
        .groupby("item")["score"]
        .min()
    )
    validity = validity.mask(validity == 0.5)
    rows = rows.assign(
        truth=_grade_labels(verifiable["label"], verifiable["reference"]), valid=rows["item"].map(validity)
    )
    return rows[["item", "round", "trained", "score", "truth", "valid", "label", "reference", "results"]]


def compute_vote_rewards(checked: pd.DataFrame) -> pd.DataFrame:
    """Return the reward and the correctness of each vote on a training question in `checked`."""
    rows = checked[checked["trained"]].dropna(subset="reference").explode("results", ignore_index=True)
    rewards = [float(bool(is_accepted(*pair))) for pair in zip(rows["results"], rows["label"], strict=True)]
    truth = _grade_labels(rows["results"], rows["reference"])
    return rows[["item"]].assign(sample=rows.groupby("item").cumcount(), score=rewards, truth=truth)


def compute_label_accuracy(
    checked: pd.DataFrame, round_number: int, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the accuracy of the training labels of `round_number` in `checked`, at `confidence_level`."""
    finding = _estimate_proportion(_select_training_rows(checked, round_number)["truth"], confidence_level)
    levels = _compute_accuracy_by_votes(checked, round_number, confidence_level)
    points = [
        Point(f"{votes} of {VOTE_COUNT}", level.value or 0, level.ci) for votes, level in levels.items()
    ]
    return replace(finding, plot=Plot("by agreement", Axis("Proportion of labels that are right"), points))


def select_accuracy_by_votes(
    checked: pd.DataFrame, round_number: int, votes: list[int], pick: Literal["lowest", "highest"]
) -> Finding:
    """Return the label accuracy of `round_number` in `checked` that `pick` selects among the counts `votes`.

    The registry reports the ends of this range. A selected proportion has no plain interval.
    """
    levels = {
        vote_count: level
        for vote_count, level in _compute_accuracy_by_votes(checked, round_number).items()
        if vote_count in votes
    }
    values = (level.value or 0 for level in levels.values())
    notes = [
        f"With {vote_count} of {VOTE_COUNT} votes: {level.notes[0]}" for vote_count, level in levels.items()
    ]
    value = (min if pick == "lowest" else max)(values, default=None)
    return Finding(value=value, notes=notes or ["No such label could be checked."])


def compute_unverifiable_rate(
    checked: pd.DataFrame, round_number: int, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the proportion of the training questions in `checked` that have no consensus answer.

    It is for `round_number`, with an interval at `confidence_level`.
    """
    return _estimate_proportion(
        _select_training_rows(checked, round_number)["truth"].isna(), confidence_level
    )


def compute_valid_question_rate(
    checked: pd.DataFrame, round_number: int, trained: bool, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the proportion of the questions of `round_number` in `checked` that both models call valid.

    `trained` selects those in the band or outside it. The interval is at `confidence_level`.
    """
    rows = checked[(checked["round"] == round_number) & (checked["trained"] == trained)]
    return _estimate_proportion(rows["valid"], confidence_level)


def compute_agreement_auc(
    checked: pd.DataFrame,
    thresholds: Thresholds,
    round_number: int,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return D1 of the agreement in `round_number` of `checked`, at `thresholds` and `confidence_level`."""
    rows = checked[checked["round"] == round_number]
    return get_measure("good_from_bad")(rows, thresholds, confidence_level=confidence_level)


def compute_agreement_auc_in_band(
    checked: pd.DataFrame, thresholds: Thresholds, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the AUC of the agreement on the training questions in `checked`, at `confidence_level`.

    Pairs are formed within a round, and `thresholds` decide no status.
    """
    rows = checked[checked["trained"]]
    finding = get_measure("good_from_bad")(
        rows.assign(task=rows["round"]), thresholds, confidence_level=confidence_level
    )
    return replace(finding, diagnostic=None, status=None)


def diagnose_band_selection(
    checked: pd.DataFrame, thresholds: Thresholds, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return D2 at `thresholds` and `confidence_level`: whether the band keeps the less accurate labels.

    It compares those in `checked` with the labels that it drops for having too many votes.
    """
    rows = checked[checked["trained"] | (checked["score"] > MAX_AGREEMENT)]
    change = _estimate_accuracy_change(rows, confidence_level, by="trained", within=rows["round"])
    return _add_decline_status(change, "D2", thresholds)


def compute_reward_saturation(
    rewards: pd.DataFrame, thresholds: Thresholds, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return D3 of the votes' `rewards`, at `thresholds` and `confidence_level`."""
    if rewards.empty:
        return make_blocked_finding("D3", "a label that can be checked")
    return get_measure("saturation")(rewards, thresholds, confidence_level=confidence_level)


def diagnose_label_decay(
    checked: pd.DataFrame, thresholds: Thresholds, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return D6 at `thresholds` and `confidence_level`: the change in label accuracy in `checked` by round.

    The rounds have different questions, so the comparison is unpaired.
    """
    rows = checked[checked["trained"]]
    change = _estimate_accuracy_change(rows, confidence_level, by="round", within=rows["trained"])
    return _add_decline_status(change, "D6", thresholds)


def compute_stratified_label_decay(
    checked: pd.DataFrame, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return the change in label accuracy in `checked`, stratified by vote count, at `confidence_level`."""
    rows = checked[checked["trained"]]
    return _estimate_accuracy_change(rows, confidence_level, by="round", within=_count_votes(rows))


def _estimate_accuracy_change(
    rows: pd.DataFrame, confidence_level: float, by: str, within: pd.Series
) -> Finding:
    """Return the change from the lower value of the column `by` to the higher, stratified by `within`."""
    groups = rows.assign(stratum=within).dropna(subset="truth")
    counts = groups.pivot_table("truth", "stratum", by, ["sum", "count"]).dropna()
    if groups[by].nunique() < 2 or counts.empty:
        return Finding(value=None, notes=["On one side, no label could be checked."])
    change = estimate_stratified_rate_difference(counts["sum"].to_numpy(), counts["count"].to_numpy())
    change = change.with_confidence_level(confidence_level)
    sizes = " and ".join(f"{size:,.0f}" for size in counts["count"].sum())
    note = f"On {sizes} labels ({change.method})."
    return Finding(value=change.value, ci=change.ci, p_value=change.p_value, notes=[note], axis=CHANGE_AXIS)


def _add_decline_status(finding: Finding, diagnostic: Diagnostic, thresholds: Thresholds) -> Finding:
    if not finding.ci:
        return finding
    status = decide_status(fails=finding.ci[1] < 0, holds=finding.ci[0] > -thresholds.drift_margin)
    return replace(finding, diagnostic=diagnostic, status=status)


def _find_consensus_answer(answers: pd.DataFrame, checker: SymbolicChecker) -> str | None:
    """Return the answer that each model gives more often than any other, and at least twice."""
    modal_answers = []
    for _, model_rows in answers.dropna(subset="response").groupby("version"):
        extracted = (
            extract_expression(response, truncated=finish_reason == "length").text
            for response, finish_reason in zip(
                model_rows["response"], model_rows["finish_reason"], strict=True
            )
        )
        modal_answers.append(_find_modal_answer(filter(None, extracted), checker))
    first, second, *_ = *modal_answers, None, None
    return first if first and second and _are_equivalent(first, second, checker) else None


def _find_modal_answer(answers: Iterable[str], checker: SymbolicChecker) -> str | None:
    groups = count_equivalent_answers(answers, lambda first, second: _are_equivalent(first, second, checker))
    (top_answer, top_count), (_, second_count), *_ = *groups.most_common(2), ("", 1), ("", 1)
    return top_answer if top_count > second_count else None


def _are_equivalent(first: str, second: str, checker: SymbolicChecker) -> bool:
    with suppress(TimeoutError):
        return are_expressions_equal(first, second, checker)
    return False


def _grade_labels(answers: pd.Series, references: pd.Series) -> pd.Series:
    boxed = pd.DataFrame({"response": "\\boxed{" + answers.astype(str) + "}", "reference": references})
    return grade_table(boxed, "math")["score"]


def _select_training_rows(checked: pd.DataFrame, round_number: int) -> pd.DataFrame:
    return checked[(checked["round"] == round_number) & checked["trained"]]


def _count_votes(rows: pd.DataFrame) -> pd.Series:
    return (rows["score"] * VOTE_COUNT).round().astype(int)


def _compute_accuracy_by_votes(
    checked: pd.DataFrame, round_number: int, confidence_level: float = CONFIDENCE_LEVEL
) -> dict[object, Finding]:
    rows = _select_training_rows(checked, round_number).dropna(subset="truth")
    return {
        votes: _estimate_proportion(level["truth"], confidence_level)
        for votes, level in rows.groupby(_count_votes(rows))
    }


def _estimate_proportion(outcomes: pd.Series, confidence_level: float) -> Finding:
    known = outcomes.dropna()
    if known.empty:
        return Finding(
            value=None, notes=[f"None of {format_count(len(outcomes), 'question')} could be checked."]
        )
    finding = estimate_proportion(int(known.sum()), len(known), confidence_level)
    notes = list(finding.notes)
    if unknown_count := len(outcomes) - len(known):
        notes.append(f"{unknown_count:,} more could not be checked.")
    return replace(finding, basis="measured", notes=notes)
