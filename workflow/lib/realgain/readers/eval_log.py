"""The interface of a reader: its options, its result and its registration."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.scores.parsing import parse_labels

MAX_METRIC_COUNT = 1000
MALFORMED_FIELD_ERRORS = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)
# One answer: its location in the file, its labels, and its value by metric.
AnswerRecord = tuple[Any, dict[str, Any], Mapping[str, Any]]


@dataclass(frozen=True)
class ReadOptions:
    """The user's options that affect reading."""

    # The file's column name, by score table column.
    columns: Mapping[str, str] = field(default_factory=dict)
    metric: str | None = None
    # The NAME of PATH#NAME, which selects one of a file's submissions.
    selector: str | None = None
    # Whether to keep `response` and `reference`, where the log has them.
    keep_text: bool = False


@dataclass
class LogPartition:
    """The answers of one file: their labels in `rows`, and one column of `scores` per metric.

    The index is each answer's location in the file. The optional label `content` changes whenever the
    question does, regardless of its id.
    """

    source: str
    rows: pd.DataFrame
    scores: pd.DataFrame

    @classmethod
    def from_answers(cls, source: str, unit: str, answers: Iterable[AnswerRecord]) -> LogPartition:
        """Return the partition of `answers`, from the file named `source`.

        `unit` names what the locations count, such as "line". A value that is not a number is unscored.
        """
        locations, labels, metric_values = tuple(zip(*answers, strict=True)) or ((), (), ())
        index = pd.Index(locations, name=unit)
        scores = [
            {metric: value for metric, value in values.items() if isinstance(value, int | float)}
            for values in metric_values
        ]
        validate_metric_count(source, len(set().union(*scores)))
        rows = pd.DataFrame(list(labels), index)
        # Two logs are joined on these columns, whether an id is written as 7 or as "7".
        for column in rows.columns.intersection(["task", "item", "content"]):
            try:
                codes, names = parse_labels(rows[column])
            except Refusal as error:
                raise Refusal(f"{source}: {error}") from None
            rows[column] = (names.where(names != "") if column == "content" else names).take(codes)
        return cls(source, rows, pd.DataFrame(scores, index, dtype=float).dropna(axis=1, how="all"))

    def compare_with_summary(
        self, log: EvalLog, metric: str, reported_count: int | None, reported_mean: object
    ) -> None:
        """Add a warning to `log` if `reported_count` exceeds the item count.

        Otherwise add a note if `reported_mean` differs from the mean of `metric`.
        """
        item_count = self.rows["item"].nunique()
        if reported_count is not None and item_count < reported_count:
            log.add_warning(
                f"{self.source} holds {item_count:,} of the run's {reported_count:,} items, "
                "so it is truncated or partial."
            )
        elif isinstance(reported_mean, int | float) and metric in self.scores:
            mean = self.scores[metric].groupby(self.rows["item"].to_numpy()).mean().mean()
            if abs(mean - reported_mean) > 1e-4 * max(1, abs(reported_mean)):
                log.add_note(
                    f"For {metric} in {self.source} the harness reports {reported_mean:.4g}; "
                    f"its items average {mean:.4g}."
                )


@dataclass
class EvalLog:
    """The answers of one run. The first metric is the primary one."""

    partitions: list[LogPartition] = field(default_factory=list)
    format: str = ""
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    lower_is_better: set[str] = field(default_factory=set)
    # False for formats that may omit a failed item.
    complete: bool = True
    # If each score is a win probability, the name of the model that it is against.
    baseline: str | None = None

    @property
    def metrics(self) -> list[str]:
        return list(
            dict.fromkeys(str(metric) for partition in self.partitions for metric in partition.scores)
        )

    def to_frames(self, metric: str, **labels: Any) -> list[tuple[str, pd.DataFrame]]:
        """Return the arguments of `build_score_table` for `metric`, with `labels` as constant columns."""
        return [
            (partition.source, partition.rows.assign(score=partition.scores[metric].array, **labels))
            for partition in self.partitions
            if metric in partition.scores
        ]

    def get_metadata(self, metric: str, *, pair_by_id: bool = False) -> dict[str, Any]:
        """Return the score table's metadata columns for `metric`, as arguments of `to_frames`.

        A plain table has none. `pair_by_id` blanks the content hashes.
        """
        if self.format == "table":
            return {}
        metadata: dict[str, Any] = {"harness": self.format, "lower_is_better": metric in self.lower_is_better}
        return metadata | {"content": None} if pair_by_id else metadata

    def add_baseline_version(self) -> None:
        """If the log has one model's wins over a baseline, put the baseline first, tied with itself."""
        partition = self.partitions[0]
        if self.baseline is not None and partition.rows["version"].nunique() == 1:
            is_self_comparison = partition.rows["version"].iloc[0] == self.baseline
            rows = partition.rows.drop(columns="response", errors="ignore")
            rows["version"] = f"{self.baseline} (baseline)" if is_self_comparison else self.baseline
            ties = partition.scores.mask(partition.scores.notna(), 0.5)
            self.partitions.insert(0, LogPartition(partition.source, rows, ties))

    def add_warning(self, text: str) -> None:
        """Append `text` to the warnings, unless it is a duplicate."""
        if text not in self.warnings:
            self.warnings.append(text)

    def add_note(self, text: str) -> None:
        """Append `text` to the notes, unless it is a duplicate."""
        if text not in self.notes:
            self.notes.append(text)


@dataclass(frozen=True)
class LogFormat:
    """A reader: the target of a name in `registry.READERS`."""

    name: str
    # Globs for the candidate files of a directory. A file that is passed directly may have any name.
    patterns: tuple[str, ...]
    recognises: Callable[[Source], bool]
    # Takes the recognised files, their siblings, and the options.
    read: Callable[[Sequence[Source], Sequence[Source], ReadOptions], EvalLog]


@contextmanager
def translate_field_errors(path: Path, log_format: LogFormat) -> Iterator[None]:
    """Convert an error from a missing or malformed field to a Refusal for `path`, a file of `log_format`."""
    try:
        yield
    except Refusal:
        raise
    except MALFORMED_FIELD_ERRORS as error:
        raise Refusal(
            f"{path}: looks like {log_format.name} output, but a field is missing or malformed: {error!r}"
        ) from error


def validate_metric_count(name: str, metric_count: int) -> None:
    """Raise a Refusal for the file `name` if `metric_count` exceeds MAX_METRIC_COUNT."""
    if metric_count > MAX_METRIC_COUNT:
        raise Refusal(f"{name}: {metric_count:,} metrics are more than the limit of {MAX_METRIC_COUNT:,}")


def validate_one_file_per_task(task_sources: Iterable[tuple[str, Source]]) -> None:
    """Raise a Refusal if `task_sources` has two files for one task, which may come from two models."""
    source_by_task: dict[str, Source] = {}
    for task, source in task_sources:
        if source_by_task.setdefault(task, source) is not source:
            raise Refusal(
                f"{source.name} and {source_by_task[task].name} both hold the task '{task}'. "
                "Give one file, or a directory that holds one run"
            )


def get_only_file(files: Sequence[Source]) -> Source:
    """Return the one element of `files`, or raise a Refusal if a directory holds several."""
    if len(files) > 1:
        raise Refusal(f"{files[0].name} and {files[1].name} may be different runs. Give one file")
    return files[0]


def read_sibling_json(source: Source, name: str, siblings: Sequence[Source]) -> dict[str, Any]:
    """Return the JSON object of the file `name` beside `source`; empty if it is not among `siblings`."""
    path = source.path.with_name(name)
    return next((sibling.fields for sibling in siblings if sibling.path == path), {})
