"""Regrade a run's raw responses, and attribute each changed grade to a cause."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from realgain.comparison.pairing import pair_versions
from realgain.comparison.result import Comparison, GradeFlips, RegradeResult
from realgain.errors import Refusal
from realgain.finding import CONFIDENCE_LEVEL
from realgain.grading import numeric, text
from realgain.grading.batch import grade_answers
from realgain.grading.extraction import ExtractionMethod
from realgain.grading.interface import Answer, Grade
from realgain.grading.kinds import resolve_question_kind
from realgain.grading.reasoning import strip_reasoning
from realgain.grading.rows import normalise_missing, parse_answers
from realgain.scores.rows import make_row_locator
from realgain.scores.table import ScoreTable, get_values
from realgain.scores.unmarked_credit import compute_unmarked_credit
from realgain.utils.arrays import FloatArray
from realgain.utils.formatting import quote_tail

MAX_EXAMPLES = 3
MAX_OVERTURNED_PROPORTION = 0.5
MAX_RESPONSE_LENGTH = 160
# What harnesses write when their extractor finds no answer.
NO_ANSWER_MARKERS = ("", "[invalid]", "None", "n/a")
Sources = Sequence[tuple[str, pd.DataFrame]]


class Regrading:
    """The scores of a table after regrading, in the attribute `table`."""

    def __init__(self, table: ScoreTable, sources: Sources, kind: str) -> None:
        """Regrade `table` with the grader `kind`, from `response` and `reference` in its `sources`."""
        self._kind, self._original = resolve_question_kind(kind), table
        _validate_regradable(table, sources)
        source_rows = [
            (make_row_locator(name, frame)(index), row)
            for name, frame in sources
            for index, row in enumerate(frame.to_dict("records"))
        ]
        locations: list[str] = [source_rows[index][0] for index in table.index]
        self._rows = [source_rows[index][1] for index in table.index]

        # One row of a log may hold several samples, under their mean score.
        samples = [
            (index, response)
            for index, row in enumerate(self._rows)
            for response in _list_responses(row["response"])
        ]
        self._row_by_sample = np.array([index for index, _ in samples])

        def locate_sample(sample: int) -> str:
            return locations[int(self._row_by_sample[sample])]

        self._answers = parse_answers(
            [{**self._rows[index], "response": response, "kind": self._kind} for index, response in samples],
            locate_sample,
        )
        self._grades = grade_answers(self._answers, locate_sample)
        sample_scores = pd.DataFrame(
            {
                "score": [grade.score for grade in self._grades],
                "timed_out": [grade.timed_out for grade in self._grades],
            }
        )
        row_means = sample_scores.astype(float).groupby(self._row_by_sample).mean().reindex(range(len(table)))
        self.table = ScoreTable(
            table.assign(score=row_means["score"].to_numpy(), timed_out=row_means["timed_out"].to_numpy() > 0)
        )

    def get_answers(self) -> pd.Series:
        """Return the answer that the grader extracted from each row's first sample, indexed like `table`."""
        index = self.table.index[self._row_by_sample]
        return pd.Series([grade.answer for grade in self._grades], index, dtype=object)[~index.duplicated()]

    def compare_with_original(
        self, original: Comparison, confidence_level: float = CONFIDENCE_LEVEL
    ) -> RegradeResult:
        """Return the effect of regrading on the `original` comparison, with the flipped grades by cause."""
        start, end = (coverage.version for coverage in original.coverage)
        changes = get_values(self.table, "score") - get_values(self._original, "score")
        paired = replace(pair_versions(self._original, start, end, changes), span=1.0)
        effect = paired.estimate_difference().with_confidence_level(confidence_level)
        flips = self._group_flips(changes, (start, end))
        samples = pd.DataFrame(
            {
                "version": self._original["version"].to_numpy()[self._row_by_sample],
                "score": [grade.score for grade in self._grades],
                "is_unmarked": [grade.is_unmarked for grade in self._grades],
            }
        )
        return RegradeResult(
            self._kind,
            original,
            effect.value,
            effect.ci,
            effect.p_value,
            flips,
            unmarked_credit=compute_unmarked_credit(samples, (start, end)),
            misfit=self._describe_misfit(changes, (start, end)),
        )

    def _describe_misfit(self, changes: FloatArray, versions: tuple[str, str]) -> str | None:
        """Return why the grader may not fit, if `changes` take away most of the credit of both `versions`."""
        credit, lost_credit = (
            pd.Series(values).groupby(self._original["version"].to_numpy()).sum()[list(versions)]
            for values in (get_values(self._original, "score"), np.maximum(-changes, 0))
        )
        proportions = lost_credit / credit
        if not (proportions > MAX_OVERTURNED_PROPORTION).all():
            return None
        amounts = " and ".join(f"{proportion:.0%} in '{name}'" for name, proportion in proportions.items())
        return (
            f"The grader '{self._kind}' may not fit these answers, so its gain supports no conclusion: "
            f"of the credit that they had, it takes away {amounts}. Read the examples, and try another kind."
        )

    def _group_flips(self, changes: FloatArray, versions: tuple[str, str]) -> list[GradeFlips]:
        """Return the flipped grades of `versions` by direction and cause, the largest group first."""
        sample_versions = self._original["version"].to_numpy()[self._row_by_sample]
        samples_by_cause: dict[tuple[bool, str], list[int]] = defaultdict(list)
        for sample, (row, grade) in enumerate(zip(self._row_by_sample, self._grades, strict=True)):
            is_increase = bool(changes[row] > 0)
            # A sample counts as flipped if its new grade has the direction of its row's change.
            if (
                sample_versions[sample] in versions
                and abs(changes[row]) > 1e-9
                and grade.outcome is not None
                and (grade.outcome == "correct") == is_increase
            ):
                cause = _describe_cause(self._rows[row], self._answers[sample], grade)
                samples_by_cause[is_increase, cause].append(sample)
        return [
            GradeFlips(
                now="correct" if is_increase else "wrong",
                cause=cause,
                counts={
                    version: len(
                        {
                            self._row_by_sample[sample]
                            for sample in samples
                            if sample_versions[sample] == version
                        }
                    )
                    for version in versions
                },
                examples=[
                    self._format_example(sample_versions[sample], sample)
                    for sample in samples[:: max(1, len(samples) // MAX_EXAMPLES)][:MAX_EXAMPLES]
                ],
            )
            for (is_increase, cause), samples in sorted(
                samples_by_cause.items(), key=lambda group: -len(group[1])
            )
        ]

    def _format_example(self, version: str, sample: int) -> str:
        row, answer = self._row_by_sample[sample], self._answers[sample]
        original_answer = normalise_missing(self._rows[row].get("extracted"))
        new_answer = self._grades[sample].answer
        original_text = (
            "" if original_answer is None else f"first read as {quote_tail(str(original_answer))}, "
        )
        new_text = "no answer" if new_answer is None else quote_tail(str(new_answer))
        return (
            f"{version}, item {self._original['item'].iloc[row]}: "
            f"{quote_tail(answer.response, MAX_RESPONSE_LENGTH)}; {original_text}now as {new_text}; "
            f"reference {quote_tail(answer.references[0])}"
        )


def _validate_regradable(table: ScoreTable, sources: Sources) -> None:
    scores = table["score"]
    if (is_out_of_range := (scores < 0) | (scores > 1)).any():
        raise Refusal(
            f"regrading requires original scores from 0 to 1, got {scores[is_out_of_range].iloc[0]:g}"
        )
    for name, frame in sources:
        if not {"response", "reference"} <= set(frame) or not any(map(_list_responses, frame["response"])):
            raise Refusal(
                f"{name} does not keep the raw responses and their references, so it cannot be regraded"
            )


def _list_responses(response: Any) -> list[Any]:
    """Return the samples in a `response` cell. A failed request has none, and stays unscored."""
    samples = response if isinstance(response, list | np.ndarray) else [response]
    return [sample for sample in samples if isinstance(sample, str) or normalise_missing(sample) is not None]


def _describe_cause(row: Mapping[Any, Any], answer: Answer, grade: Grade) -> str:
    if grade.outcome == "no_answer":
        return f"it was credited, though {grade.detail}"
    if answer.kind == "code":
        if grade.score:
            return "the program passes when extracted whole"
        return "the program fails or times out in the sandbox"
    if grade.outcome == "incorrect":
        return "it was credited, though its final answer is wrong"
    if not isinstance(extracted := row.get("extracted"), str):
        return f"the right answer stands {_describe_extraction(grade)}"
    if extracted.strip() in NO_ANSWER_MARKERS:
        return f"the first grader found no answer, and it stands {_describe_extraction(grade)}"
    if _are_equivalent(extracted, str(grade.answer)):
        return "the same answer is written another way"
    if extracted not in strip_reasoning(answer.response) and extracted in answer.response:
        return "the first grader read the thinking"
    location = _describe_extraction(grade)
    return f"the first grader took another part of the text, and the answer stands {location}"


def _describe_extraction(grade: Grade) -> str:
    return "after the words 'the answer is'" if grade.detail == ExtractionMethod.STATED else grade.detail


def _are_equivalent(original_answer: str, new_answer: str) -> bool:
    return text.normalise_text(original_answer) == text.normalise_text(
        new_answer
    ) or numeric.are_numbers_equal(
        numeric.extract_number(original_answer).text or original_answer, new_answer
    )
