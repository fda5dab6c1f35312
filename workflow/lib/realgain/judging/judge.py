"""A model that solves tasks, or scores answers to them in one of five modes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import Field

from realgain.errors import RowLocator, map_rows
from realgain.grading import judge_replies
from realgain.grading.batch import grade_answers
from realgain.grading.interface import Answer
from realgain.grading.kinds import resolve_kind
from realgain.grading.reasoning import strip_reasoning
from realgain.grading.rows import normalise_missing, parse_answers
from realgain.judging import prompts
from realgain.judging.prompts import JudgeMode, Row, Rubric
from realgain.models.interface import Reply, Request, Sampling, derive_seed
from realgain.models.responder import Responder
from realgain.utils.strict_model import StrictModel

# The kinds whose answers a grader can compare with each other, and a valid reference for each.
PLACEHOLDER_REFERENCES = {"numeric": "0", "numeric-strict": "0", "math": "0", "text": "0", "choice": "A"}


class JudgeSettings(StrictModel):
    """Sampling settings of a judge."""

    # Applies to the judge's own solutions. Its verdicts are decoded greedily.
    temperature: float = Field(default=0.7, gt=0)
    max_tokens: int = Field(default=1024, ge=1)
    thinking: bool | None = None
    seed: int = 0
    # Prefills "Score: " in a verdict, for a judge too small to follow the requested format.
    score_only: bool = False


@dataclass(frozen=True)
class Judgement:
    """The judge's result for one answer. `committed` is its own solution, in commit-first mode."""

    # From 0 to 1. None if there was no answer to judge, or the judge's reply could not be parsed.
    score: float | None = None
    reply: str | None = None
    committed: str | None = None


@dataclass(frozen=True)
class Judge:
    """A judge model with its settings."""

    model: Responder
    settings: JudgeSettings
    # The default kind, for rows that name none.
    grader: str | None = None

    def solve_tasks(self, rows: Sequence[Row], locate_row: RowLocator, sample_count: int = 1) -> list[Reply]:
        """Return `sample_count` consecutive solutions for each of `rows`.

        Rows with the same question and `run` get the same solutions. `locate_row` formats a row's index for
        error messages.
        """
        solving_prompts = map_rows(
            lambda row: prompts.build_solving_prompt(row, self.get_kind(row)), rows, locate_row
        )
        requests = [
            Request(
                prompt,
                derive_seed(self.settings.seed, normalise_missing(row.get("run")), prompt, sample_index),
            )
            for row, prompt in zip(rows, solving_prompts, strict=True)
            for sample_index in range(sample_count)
        ]
        sampling = self.settings.model_dump(include={"temperature", "max_tokens", "thinking"})
        return self.model.answer(requests, Sampling(chat=True, **sampling))

    def score_answers(
        self, rows: Sequence[Row], locate_row: RowLocator, mode: JudgeMode, rubric: Rubric
    ) -> list[Judgement]:
        """Return a judgement of the response in each of `rows`, in `mode` and according to `rubric`.

        `locate_row` formats a row's index for error messages.
        """
        if mode == "commit-first":
            return self._score_commit_first(rows, locate_row)
        scoring_prompts = map_rows(
            lambda row: prompts.build_scoring_prompt(row, self.get_kind(row), mode, rubric), rows, locate_row
        )
        return self._request_verdicts(scoring_prompts, max_score=1 if mode == "strict" else 10)

    def get_kind(self, row: Row) -> str | None:
        """Return the kind of `row`, else the default kind, else None."""
        kind_name = normalise_missing(row.get("kind")) or self.grader
        return kind_name and resolve_kind(str(kind_name))

    def _score_commit_first(self, rows: Sequence[Row], locate_row: RowLocator) -> list[Judgement]:
        """Match `rows` with the judge's own solutions: by a grader, or for code and prose by the judge."""
        solutions = self.solve_tasks(rows, locate_row)
        grader_indices = [
            index for index, row in enumerate(rows) if self.get_kind(row) in PLACEHOLDER_REFERENCES
        ]
        # A truncated program or essay cannot serve as a reference.
        judge_indices = [
            index
            for index, (row, reply) in enumerate(zip(rows, solutions, strict=True))
            if self.get_kind(row) not in PLACEHOLDER_REFERENCES
            and reply.finish_reason == "stop"
            and strip_reasoning(reply.response or "").strip()
        ]
        comparisons = self._compare_with_grader(
            [(rows[index], solutions[index]) for index in grader_indices],
            lambda index: locate_row(grader_indices[index]),
        )
        judgements = dict(zip(grader_indices, comparisons, strict=True))
        verdicts = self._request_verdicts(
            [
                prompts.build_matching_prompt(rows[index], str(solutions[index].response))
                for index in judge_indices
            ],
            max_score=1,
        )
        judgements |= dict(zip(judge_indices, verdicts, strict=True))
        return [
            replace(judgements.get(index, Judgement()), committed=reply.response)
            for index, reply in enumerate(solutions)
        ]

    def _compare_with_grader(self, pairs: list[tuple[Row, Reply]], locate_row: RowLocator) -> list[Judgement]:
        rows = [
            {**row, "kind": (kind := self.get_kind(row)), "reference": PLACEHOLDER_REFERENCES[str(kind)]}
            for row, _ in pairs
        ]
        candidates = parse_answers(rows, locate_row)
        solutions = [
            replace(answer, response=reply.response or "", truncated=reply.finish_reason == "length")
            for answer, (_, reply) in zip(candidates, pairs, strict=True)
        ]
        candidates_by_index = {
            index: replace(candidates[index], references=[str(grade.answer)])
            for index, grade in enumerate(grade_answers(solutions, locate_row))
            if grade.answer is not None
        }
        grades = dict(
            zip(
                candidates_by_index,
                grade_answers(list(candidates_by_index.values()), locate_row),
                strict=True,
            )
        )
        return [Judgement(grades[index].score if index in grades else None) for index in range(len(pairs))]

    def _request_verdicts(self, verdict_prompts: list[str], max_score: int) -> list[Judgement]:
        sampling = Sampling(chat=True, max_tokens=self.settings.max_tokens, thinking=self.settings.thinking)
        if self.settings.score_only:
            sampling = sampling.model_copy(update={"opening": "Score: ", "max_tokens": 4})
        replies = self.model.answer([Request(prompt, None) for prompt in verdict_prompts], sampling)
        return [Judgement(_parse_score(reply, max_score), reply.response) for reply in replies]


def _parse_score(reply: Reply, max_score: int) -> float | None:
    answer = Answer(
        "judge_score", reply.response or "", truncated=reply.finish_reason == "length", scale=(0, max_score)
    )
    value = judge_replies.grade_score_reply(answer).answer
    return None if value is None or (max_score == 1 and value not in (0, 1)) else float(value) / max_score
