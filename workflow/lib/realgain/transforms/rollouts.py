"""Reduce a stream of rollouts to a table: regraded, with their features and the text of only a sample."""

from collections import Counter
from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd

from realgain.grading.batch import grade_rows
from realgain.grading.inference import infer_kind
from realgain.grading.rows import normalise_missing
from realgain.readers.trainers.references import ReferenceIndex
from realgain.scores.response_features import compute_response_features
from realgain.scores.rows import make_row_locator

MAX_TEXT_SAMPLE_SIZE = 30_000
# Of a longer response, the sample keeps this many characters from each end.
MAX_EXCERPT_LENGTH = 1_500
# Prompts that end in the same characters have one instruction, and so are likely of one task.
TEMPLATE_LENGTH = 48
TEXT_COLUMNS = ["prompt", "response", "reference"]


class RolloutCollector:
    """Consumes batches of rollouts. `kind_counts` has the number of rollouts that each grader graded."""

    def __init__(
        self,
        references: ReferenceIndex | None,
        kind: str | None,
        seed: int,
        on_batch: Callable[[pd.DataFrame], None] | None = None,
    ) -> None:
        """Grade against `references` where they match, or else the batches' own.

        Without `kind`, the grader is inferred. `seed` draws the responses whose text is kept.
        `on_batch` receives each batch with all its text, the extracted `answer`, and the result's index.
        """
        self._references, self._kind, self._rng = references, kind, np.random.default_rng(seed)
        self._on_batch = on_batch
        self.kind_counts: Counter[str] = Counter()

    def collect(self, batches: Iterable[pd.DataFrame]) -> pd.DataFrame:
        """Return the rows of all `batches`, with each prompt's `item` and `template`, and any `truth`."""
        frames, samples, row_count = [], [], 0
        for batch in batches:
            batch = self._describe_batch(batch).set_axis(range(row_count, row_count + len(batch)))
            row_count += len(batch)
            if self._on_batch:
                self._on_batch(batch)
            frames.append(batch.drop(columns=[*TEXT_COLUMNS, "answer"], errors="ignore"))
            samples.append(batch[TEXT_COLUMNS[1:]].assign(priority=self._rng.random(len(batch))))
            if sum(map(len, samples)) > MAX_TEXT_SAMPLE_SIZE * 3 // 2:
                samples = [_select_text_sample(samples)]
        rows = pd.concat(frames).join(_select_text_sample(samples).drop(columns="priority"))
        if self._references:
            rows.loc[rows["item"].isin(self._references.list_doubtful_items()), "truth"] = np.nan
        return rows

    def _describe_batch(self, batch: pd.DataFrame) -> pd.DataFrame:
        prompts = batch["prompt"].tolist()
        items = {
            prompt: blake2b(prompt.encode(errors="replace"), digest_size=8).hexdigest()
            for prompt in dict.fromkeys(prompts)
        }
        references = batch["reference"].tolist() if "reference" in batch else [None] * len(batch)
        if self._references:
            joined = {prompt: self._references.find_reference(item, prompt) for prompt, item in items.items()}
            references = [
                own if joined[prompt] is None else joined[prompt]
                for prompt, own in zip(prompts, references, strict=True)
            ]
        described = batch.assign(
            item=[items[prompt] for prompt in prompts],
            template=[hash(prompt[-TEMPLATE_LENGTH:]) for prompt in prompts],
            reference=pd.Series(map(_parse_reference, references), batch.index, dtype=object),
            **compute_response_features(batch["response"].tolist()),
        )
        # A truth that the user named stands, unless a regrade is asked for.
        if "truth" in batch and not (self._kind or self._references):
            return described
        return described.assign(**self._grade_batch(described, batch.attrs["source"]))

    def _grade_batch(self, batch: pd.DataFrame, source: str) -> dict[str, np.ndarray | pd.Series]:
        """Return `truth`, `answer`, `has_answer` and `has_reference`. Equal answers are graded once."""
        indices_by_answer: dict[tuple[str, Any, bool], list[int]] = {}
        columns = batch.reindex(columns=["response", "reference", "truncated"], fill_value=False)
        for index, answer in enumerate(zip(*(cells.tolist() for _, cells in columns.items()), strict=True)):
            if answer[1] is not None:
                indices_by_answer.setdefault(answer, []).append(index)
        answers = [
            ({"response": response, "reference": reference, "truncated": is_truncated, "kind": kind}, indices)
            for (response, reference, is_truncated), indices in indices_by_answer.items()
            if (kind := self._kind or (infer_kind(reference) if isinstance(reference, str) else None))
        ]
        locate_row = make_row_locator(source, batch)
        grades = grade_rows([row for row, _ in answers], lambda index: locate_row(answers[index][1][0]))
        truth, has_answer = np.full(len(batch), np.nan), np.ones(len(batch), dtype=bool)
        extracted = np.full(len(batch), None)
        for (row, indices), grade in zip(answers, grades, strict=True):
            truth[indices], has_answer[indices] = grade.score, grade.outcome != "no_answer"
            if self._on_batch:
                extracted[indices] = grade.answer
            self.kind_counts[row["kind"]] += len(indices)
        return {
            "truth": truth,
            "answer": pd.Series(extracted, batch.index, dtype=object),
            "has_answer": has_answer,
            "has_reference": batch["reference"].notna().to_numpy(),
        }


def _parse_reference(value: Any) -> str | tuple[str, ...] | None:
    """Return `value` as text or as alternatives. GSM8K's worked solutions end in `#### answer`."""
    if isinstance(value, list):
        alternatives = tuple(map(str, value))
        return alternatives[0] if len(alternatives) == 1 else alternatives or None
    if normalise_missing(value) is None:
        return None
    return str(value).rpartition("\n#### ")[2].strip() or None


def _select_text_sample(samples: list[pd.DataFrame]) -> pd.DataFrame:
    sample = pd.concat(samples).nsmallest(MAX_TEXT_SAMPLE_SIZE, "priority")
    excerpts = [
        f"{text[:MAX_EXCERPT_LENGTH]}\n{text[-MAX_EXCERPT_LENGTH:]}"
        if len(text) > 2 * MAX_EXCERPT_LENGTH + 1
        else text
        for text in sample["response"].tolist()
    ]
    return sample.assign(response=pd.Series(excerpts, sample.index, dtype=object))
