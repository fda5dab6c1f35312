"""What a search tried and found: its attempts, its initial and best score, and its progress."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import floor, isclose, log10

from realgain.finding import MAX_PLOT_POINTS, Axis, Finding, Plot, Point
from realgain.readers.search.search_log import Attempt, SearchLog
from realgain.utils.formatting import format_count, format_list

MAX_DECIMALS = 6
MAX_PRIVATE_METRICS = 12
# Scores that differ by less, relatively, differ only by floating-point error.
RELATIVE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class SearchResult:
    """The initial and the best attempt of `log`, which has at least one score."""

    log: SearchLog

    @cached_property
    def scored(self) -> list[tuple[Attempt, float]]:
        """Each attempt that has a score, with that score."""
        return [(attempt, attempt.score) for attempt in self.log.attempts if attempt.score is not None]

    @cached_property
    def eligible(self) -> list[tuple[Attempt, float]]:
        """Those of `scored` that can be the search's result."""
        return [pair for pair in self.scored if pair[0].outcome == "kept" or not self.log.is_winner_kept]

    @property
    def sign(self) -> int:
        return -1 if self.log.lower_is_better else 1

    @property
    def initial(self) -> Attempt:
        return self.scored[0][0]

    @property
    def is_initial_scored(self) -> bool:
        """Whether `initial` is where the search started, and not only the first attempt with a score."""
        return self.initial is self.log.attempts[0]

    @property
    def initial_score(self) -> float:
        return self.scored[0][1]

    @cached_property
    def best_score(self) -> float:
        return self.sign * max(self.sign * score for _, score in self.eligible)

    @cached_property
    def tied(self) -> list[Attempt]:
        """The attempts with the best score, in order."""
        return [
            attempt
            for attempt, score in self.eligible
            if isclose(score, self.best_score, rel_tol=RELATIVE_TOLERANCE)
        ]

    @cached_property
    def best(self) -> Attempt:
        """Of `tied`, the initial attempt, or else the one that the search names, or else the first."""
        named = (attempt for attempt in self.tied if attempt.id == self.log.winner_id)
        return self.initial if self.tied[0] is self.initial else next(named, self.tied[0])

    @property
    def change(self) -> float:
        """The best score minus the initial one."""
        return 0.0 if self.best is self.initial else self.best_score - self.initial_score

    @property
    def gain(self) -> float:
        return abs(self.change)

    @property
    def score_count(self) -> int:
        """The most scores that the best can have been picked from, including the initial one."""
        return len(self.scored) + self.log.unrecorded_count

    @cached_property
    def decimals(self) -> int:
        """The decimals that the two scores were logged with, up to MAX_DECIMALS or what the gain needs."""
        limit = max(MAX_DECIMALS, 1 - floor(log10(self.gain or 1)))
        scores = (self.initial_score, self.best_score)
        counts = (
            count
            for count in range(3, limit)
            if all(isclose(round(score, count), score, rel_tol=RELATIVE_TOLERANCE) for score in scores)
        )
        return next(counts, limit)

    def format_score(self, score: float) -> str:
        """Return `score` with `decimals`."""
        return f"{score:z.{self.decimals}f}"

    def format_attempt(self, attempt: Attempt) -> str:
        """Return the name of `attempt`, such as "commit 3087aeb"."""
        return f"{self.log.noun} {attempt.id}"


def count_attempts(result: SearchResult) -> Finding:
    """Return the number of attempts after the initial one in `result`, with their outcomes."""
    log = result.log
    counts = Counter[str](attempt.outcome for attempt in log.attempts[1:]) + Counter(
        unrecorded=log.unrecorded_count
    )
    outcomes = ("kept", "discarded", "scored", "failed", "crashed", "unrecorded")
    parts = [f"{counts[outcome]:,} {outcome}" for outcome in outcomes if counts[outcome]]
    notes = [f"After the initial {log.noun}: {format_list(parts)}.", *log.count_notes]
    if unscored_count := sum(
        attempt.score is None and attempt.outcome == "discarded" for attempt in log.attempts
    ):
        notes.append(f"Discarded with a score of 0 or none, and so taken as unscored: {unscored_count:,}.")
    return Finding(value=counts.total(), basis="derived", notes=notes, details=dict(counts))


def describe_initial(result: SearchResult) -> Finding:
    """Return the initial score of `result`."""
    return Finding(
        value=result.initial_score,
        basis="derived",
        notes=[f"The score of {result.format_attempt(result.initial)}."],
        details={"id": result.initial.id},
        decimals=result.decimals,
    )


def describe_best(result: SearchResult) -> Finding:
    """Return the best score of `result`, with the attempt that has it and those that tie or beat it."""
    best = result.best
    notes = [f"The score of {result.format_attempt(best)}, at attempt {best.index:,}."]
    if tied_ids := [attempt.id for attempt in result.tied if attempt is not best]:
        notes.append(
            f"Tied with {format_count(len(tied_ids), 'other')}: {format_list(tied_ids, max_count=3)}."
        )
    if better := [
        attempt.id for attempt, score in result.scored if result.sign * (score - result.best_score) > 0
    ]:
        notes.append(f"Scored better, but not kept by the search: {format_list(better, max_count=3)}.")
    return Finding(
        value=result.best_score,
        basis="derived",
        notes=notes,
        details={"id": best.id, "attempt": best.index, "ties": len(tied_ids)},
        examples=[best.description] if best.description else [],
        decimals=result.decimals,
    )


def compare_private_metrics(result: SearchResult) -> dict[str, Finding]:
    """Return, by name, the change from the initial to the best attempt of `result` in each private metric."""
    start, end = result.initial.private_metrics, result.best.private_metrics
    # The changed metrics come first, since constants such as a case count are private metrics too.
    names = sorted((name for name in start if name in end), key=lambda name: start[name] == end[name])
    note = (
        "A private metric is hidden from the model that proposes programs. It is an independent figure only "
        "if the score is not computed from it, and one value a program has no interval."
    )
    return {
        name: Finding(
            value=end[name] - start[name],
            basis="derived",
            notes=[f"{name} goes from {start[name]:.6g} to {end[name]:.6g}.", note],
            details={"start": start[name], "end": end[name]},
            axis=Axis(f"Change in {name}", reference=0),
        )
        for name in names[:MAX_PRIVATE_METRICS]
        if result.gain
    }


def plot_progress(result: SearchResult) -> Plot:
    """Return the best score so far in `result`, at up to MAX_PLOT_POINTS evenly spaced attempts."""
    first, last = result.initial.index, max(attempt.index for attempt in result.log.attempts)
    last = max(last, len(result.log.attempts) - 1 + result.log.unrecorded_count)
    step = max(1, -((first - last) // (MAX_PLOT_POINTS - 1)))
    select_best = min if result.log.lower_is_better else max
    points = [
        Point(str(index), select_best(score for attempt, score in result.eligible if attempt.index <= index))
        for index in (*range(first, last, step), last)
    ]
    qualifier = "recorded " if result.log.unrecorded_count else ""
    title = f"The best {qualifier}score so far, by attempt"
    return Plot(title, Axis(result.log.metric), points, series=True, x_label="Attempt", basis="derived")


def list_result_warnings(result: SearchResult) -> list[str]:
    """Return warnings on what makes the best attempt of `result` doubtful."""
    log, warnings = result.log, []
    if log.winner_id not in (None, *(attempt.id for attempt in result.tied)):
        warnings.append(
            f"The search names {log.noun} {log.winner_id} as its best, which does not have the best "
            f"{log.metric} among the attempts that succeeded."
        )
    if duplicate_count := len(log.attempts) - len({attempt.index for attempt in log.attempts}):
        warnings.append(
            f"Attempts that share their number with an earlier one: {duplicate_count:,}. "
            "The search may have been restarted, or the files may mix several runs."
        )
    regression_count = sum(result.sign * (end[1] - start[1]) < 0 for start, end in pairwise(result.eligible))
    if log.is_winner_kept and regression_count:
        warnings.append(
            f"{log.metric} got {'higher' if log.lower_is_better else 'lower'}, which is taken as worse, in "
            f"{regression_count:,} of the kept attempts. The log may mix several runs, or the search may "
            "have had another goal."
        )
    return warnings
