"""Withhold the findings that rest on a truth which is a copy of the score, or whose direction is in doubt."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from realgain.cards.schema import MeasureResult
from realgain.entries.paired_tests import find_paired_test
from realgain.entries.schema import Entry, Measure, PythonStep

READING_FUNCTIONS = ("read_scores", "read_table")
COPY_NOTE = (
    "The truth follows from the score on every row, so it is a copy and no check. If the score is itself "
    "ground truth, on items that the loop never trained or selected on, declare that with --held-out "
    "(`held_out` on an entry's claim)."
)
OPPOSED_NOTE = (
    "The truth runs against the score: answers that score higher have a worse truth. Is one of them a loss "
    "or a rank? State the truth's direction with --truth-is-better (for read_scores, "
    "`truth_lower_is_better`, or `lower_is_better` on the truth's own table)."
)
COMPUTED_OPPOSED_NOTE = "The score runs against the truth. If it is a loss, declare that lower is better."


@dataclass(frozen=True)
class TruthSource:
    """What is known of a truth, apart from its values."""

    # Whether this audit graded or labelled it, as opposed to reading it from the loop's files.
    is_computed: bool
    has_declared_direction: bool


def mask_invalid_checks(
    entry: Entry, measures: Mapping[str, MeasureResult], truth_source: TruthSource | None
) -> dict[str, MeasureResult]:
    """Return `measures`, without the values that an unfit truth would make misleading.

    `truth_source` applies to all of them; without it, each one's is read from the steps of `entry`.
    """
    relations = {name: result.details.get("truth_relation") for name, result in measures.items()}
    for claim in entry.claims.values():
        if claim.check and (test := find_paired_test(entry, claim)):
            relations[claim.check] = relations[claim.check] or relations[test]
    checks = {claim.check for claim in entry.claims.values()}
    results = dict(measures)
    for name, relation in relations.items():
        if relation:
            source = truth_source or _get_truth_source(entry, entry.measures[name])
            results[name] = _qualify_result(measures[name], relation, source, is_check=name in checks)
    return results


def _get_truth_source(entry: Entry, measure: Measure) -> TruthSource:
    names = measure.needs.get("truth") or measure.needs.get("scores", [])
    steps = [entry.steps.get(name) for name in names]
    readers = [step for step in steps if isinstance(step, PythonStep) and step.function in READING_FUNCTIONS]
    is_own_table = "truth" in measure.needs or measure.function == "gain"
    direction_key = "lower_is_better" if is_own_table else "truth_lower_is_better"
    return TruthSource(not readers, any(step.arguments.get(direction_key) is not None for step in readers))


def _qualify_result(
    result: MeasureResult, relation: object, source: TruthSource, *, is_check: bool
) -> MeasureResult:
    if relation == "opposed":
        if source.has_declared_direction or result.diagnostic == "D3":
            return result
        if source.is_computed:
            return replace(result, caveats=result.caveats | {"direction": COMPUTED_OPPOSED_NOTE})
        return replace(
            _remove_value(result, "direction", OPPOSED_NOTE), status=result.status and "inconclusive"
        )
    if source.is_computed:
        return result
    if result.diagnostic == "D3":
        # A copy never varies among equal scores, which says nothing of those answers.
        is_below_limit = result.ci and result.axis and result.ci[1] < (result.axis.reference or 0)
        notes = [*result.notes, "That truth is only a copy of the score."]
        return result if is_below_limit else replace(result, status="inconclusive", notes=notes)
    if is_check:
        return _remove_value(result, "copy", COPY_NOTE)
    if result.diagnostic:
        return replace(
            _remove_value(result, "copy", "Needs a `truth` that is no copy of the score."), status="blocked"
        )
    return replace(result, notes=["The truth here is only a copy of the score.", *result.notes])


def _remove_value(result: MeasureResult, topic: str, note: str) -> MeasureResult:
    return replace(
        result,
        value=None,
        ci=None,
        adjusted_ci=None,
        p_value=None,
        basis=None,
        plot=None,
        agrees=None,
        notes=[note],
        details={},
        warnings=[],
        caveats={topic: note},
    )
