"""`realgain.audit`: an entry built in memory from what its input allows."""

# `inspect.signature` would otherwise fail on the names that are imported only for type checking.
from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from realgain.api.sections import curves, rollouts, search
from realgain.api.sections.section import AuditOptions, Section
from realgain.cards.builder import build_card
from realgain.cards.schema import Card
from realgain.comparison.options import validate_min_effect
from realgain.diagnostics.thresholds import DIAGNOSTIC_TITLES, Thresholds, make_blocked_finding
from realgain.entries.prose import Passage
from realgain.entries.schema import Entry
from realgain.errors import Refusal
from realgain.finding import Diagnostic
from realgain.io.source import list_sources
from realgain.viewer.packing import pack_tables

if TYPE_CHECKING:
    from realgain.api.compare import Scores
    from realgain.readers.annotations import Paths
    from realgain.scores.table import Weights

# The strongest evidence comes first. Importing these must not import pandas, which a curve does not need.
RUN_SECTIONS = (rollouts, search, curves)
DIAGNOSTIC_REQUIREMENTS: dict[Diagnostic, str] = {
    "D4": "the evaluator, to run on fake answers: see `realgain fakes`",
    "D5": "two versions, with `truth`",
    "D7": "programs and further tests: see `realgain false-passes`",
}
DEFAULT_REQUIREMENT = "a score for each response"


def audit(
    scores: Scores,
    /,
    *,
    start: str | None = None,
    end: str | None = None,
    metric: str | None = None,
    columns: Mapping[str, str] | None = None,
    evaluator: str | None = None,
    lower_is_better: bool = False,
    truth_lower_is_better: bool | None = None,
    claimed: float | None = None,
    min_effect: float | None = None,
    weights: Weights | None = None,
    held_out: bool = False,
    same_scale: bool = False,
    labels: Paths = (),
    regrade: str | None = None,
    references: str | Path | None = None,
    measures: str | Sequence[str] = (),
    thresholds: Thresholds | None = None,
    seed: int = 0,
    viewer: bool = False,
) -> Card:
    """Return a card with every comparison and diagnostic that `scores` allows.

    `scores` is a score table, a harness's log, or the output of a training or search run. The truth has the
    score's direction, unless `truth_lower_is_better` says otherwise. Filled sheets in `labels` give the
    truth, in which higher is then better. So does the grader `regrade`, on the run's references or those in
    the file `references`. `measures` names further measures to add. With `viewer`, the card keeps the
    responses for its HTML page. docs/audit.md describes the other keywords.
    """
    validate_min_effect(min_effect)
    options = AuditOptions(
        start=start,
        end=end,
        metric=metric,
        columns=columns or {},
        evaluator=evaluator,
        lower_is_better=lower_is_better,
        truth_lower_is_better=truth_lower_is_better,
        claimed=claimed,
        min_effect=min_effect,
        weights=weights,
        held_out=held_out,
        same_scale=same_scale,
        labels=labels,
        regrade=regrade,
        references=references,
        measures=[measures] if isinstance(measures, str) else measures,
        thresholds=thresholds or Thresholds(),
        seed=seed,
        viewer=viewer,
    )
    path = Path(scores).expanduser() if isinstance(scores, str | Path) else None
    if not (sections := _build_run_sections(path, options) if path else []):
        from realgain.api.sections.table import build_table_section

        sections = [build_table_section(scores, options)]
    return _build_audit_card(path.absolute().name if path else "scores", sections)


def _build_run_sections(path: Path, options: AuditOptions) -> list[Section]:
    """Return a section for each kind of a run's output at `path`."""
    # A pipe can be read only once, and is left to the table reader.
    if not (path.is_file() or path.is_dir()):
        return []
    sources = list_sources(path, [pattern for module in RUN_SECTIONS for pattern in module.PATTERNS])
    section_by_module = {module: module.build_section(path, sources, options) for module in RUN_SECTIONS}
    sections = list(filter(None, section_by_module.values()))
    # Per-item scores are stronger evidence than the curves that lie beside them.
    if sections == [section_by_module[curves]] and curves.has_item_scores(path, sources, options):
        return []
    refusals = [section.refusal for section in sections if section.refusal]
    sections = [section for section in sections if not section.refusal]
    if refusals and not sections:
        raise refusals[0]
    if sections == [section_by_module[curves]] and (options.regrade or options.references or options.labels):
        raise Refusal(f"{path} has curves but no rollouts, which --regrade, --references and --labels need")
    if len(sections) > 1 and sections[-1] is section_by_module[curves]:
        from realgain.api.sections.curve_audit import defer_to_sections

        defer_to_sections(sections[-1], sections[:-1])
    for refusal in refusals:
        sections[0].warnings.append(f"Part of the run was left out. {refusal}")
    return sections


def _build_audit_card(entry_id: str, sections: list[Section]) -> Card:
    """Return the card of the entry `entry_id` that consists of `sections`."""
    claims = [section.claim for section in sections if section.claim]
    claim = min(claims, key=lambda claim: not (claim.check or claim.held_out), default=None)
    merged = Section()
    for section in sections:
        merged.measures |= section.measures
        merged.findings |= section.findings
    for key, title in DIAGNOSTIC_TITLES.items():
        if key not in merged.findings:
            requirement = DIAGNOSTIC_REQUIREMENTS.get(key, DEFAULT_REQUIREMENT)
            merged.add_finding(key, title, make_blocked_finding(key, requirement))
    # Not validated, as a file needs an evaluator map and a claim, and a table may give neither.
    entry = Entry.model_construct(
        format_version=1,
        title=f"Audit of {entry_id}",
        summary=[Passage(text=section.summary) for section in sections],
        claims={"gain": claim} if claim else {},
        evaluators={},
        released="logs",
        measures=merged.measures,
        procedure=[Passage(text=note) for section in sections for note in section.procedure],
    )
    card = build_card(entry_id, entry, merged.findings, truth_source=sections[0].truth_source)
    advice = [section.advice for section in sections if section.advice]
    return card.model_copy(
        update={
            "headline": " ".join([card.headline, *advice[:1]]),
            "warnings": card.warnings + [warning for section in sections for warning in section.warnings],
            # A blocked diagnostic has its row among the diagnostics, and no figure to show.
            "measures": [measure for measure in card.measures if measure.status != "blocked"],
            "viewer": pack_tables(table for section in sections for table in section.response_tables),
            "plot": next((section.plot for section in sections if section.plot), None),
        }
    )
