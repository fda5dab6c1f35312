"""The section of an audit on a user's score table or a harness's log."""

from dataclasses import replace

from realgain.api.compare import Scores
from realgain.api.sections import scores as score_measures
from realgain.api.sections.responses import add_response_table
from realgain.api.sections.section import AuditOptions, Section
from realgain.cards.independence import TruthSource
from realgain.errors import Refusal
from realgain.readers import alignment
from realgain.readers.annotations import attach_sheet_labels
from realgain.readers.detection import to_eval_log
from realgain.readers.eval_log import ReadOptions
from realgain.scores.table import (
    build_score_table,
    has_multiple_labels,
    list_labels,
    propagate_truth,
    set_weights,
)
from realgain.scores.versions import resolve_version_pair, select_in_loop_rows
from realgain.utils.formatting import format_count
from realgain.viewer.collection import collect_source_texts, list_other_evaluators

ROLES_NOTE = "`score` is taken as the loop's own evaluator, and `truth` as another grader's."
HELD_OUT_NOTE = "You declared `score` to be ground truth on items that the loop never trained or selected on."


def build_table_section(scores: Scores, options: AuditOptions) -> Section:
    """Return the section on `scores`, read and audited with `options`."""
    labels = options.labels
    is_computed = bool(labels or options.regrade)
    read_options = ReadOptions(options.columns, options.metric, keep_text=is_computed or options.viewer)
    log = to_eval_log(scores, "scores", read_options)
    if options.references or (labels and options.regrade):
        raise Refusal(
            "a score table takes its truth from one of --labels and --regrade, which needs the table's own "
            "`response` and `reference` columns; --references applies to rollouts"
        )
    alignment.add_unlisted_failures([log], ())
    metric = alignment.select_single_metric(log, options.metric)
    frames = log.to_frames(metric)
    table = propagate_truth(
        build_score_table(*(attach_sheet_labels(labels, frames, log) if labels else frames))
    )
    regrading = None
    if options.regrade:
        from realgain.diagnostics.regrading import Regrading

        regrading = Regrading(table, frames, options.regrade)
        table["truth"] = regrading.table["score"]
    table = set_weights(table, options.weights)
    options = replace(options, lower_is_better=options.lower_is_better or metric in log.lower_is_better)
    has_declared_direction = options.truth_lower_is_better is not None
    directions = {
        "score": options.lower_is_better,
        "truth": options.truth_lower_is_better
        if has_declared_direction
        else options.lower_is_better and not is_computed,
    }
    # pandas copies non-empty `attrs` in every operation.
    if losses := [column for column in directions if directions[column]]:
        table.attrs["lower_is_better"] = losses
    loop, evaluator_notes = select_in_loop_rows(table, options.evaluator)

    versions = list_labels(loop, "version")
    has_gain = has_multiple_labels(loop, "version") or options.start is not None or options.end is not None
    start, end = resolve_version_pair(loop, options.start, options.end) if has_gain else (versions[0],) * 2
    counts = {"row": len(table), "item": int(table["unit"].max()) + 1, "version": len(versions)}
    section = Section(
        summary=", ".join(format_count(count, noun) for noun, count in counts.items())
        + (f"; from '{start}' to '{end}'." if has_gain else ", so no gain to check."),
        procedure=[*log.notes, *evaluator_notes, HELD_OUT_NOTE if options.held_out else ROLES_NOTE],
        warnings=log.warnings,
        truth_source=TruthSource(is_computed, has_declared_direction),
    )
    if has_gain:
        score_measures.add_gain_measures(section, loop, start, end, options)
        score_measures.add_selection_measures(section, loop, start, end, options.seed)
    score_measures.add_diagnostics(section, table, loop, start, end, options)
    score_measures.add_requested_measures(section, loop, start, end, options)
    if options.viewer:
        texts = collect_source_texts(frames)
        texts = texts.assign(answer=regrading.get_answers()) if regrading else texts
        evaluators = list_other_evaluators(table, loop, options.lower_is_better)
        add_response_table(section, loop, (start, end), texts, other_graders=evaluators)
    return section
