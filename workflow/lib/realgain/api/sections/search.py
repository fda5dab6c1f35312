"""The section of an audit on the attempts of a search."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from realgain.api.sections.section import AuditOptions, Section
from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.search import detection

PATTERNS = detection.PATTERNS
UNSUPPORTED_OPTIONS = {
    "start": "--start",
    "end": "--end",
    "evaluator": "--evaluator",
    "weights": "--weights",
    "labels": "--labels",
    "regrade": "--regrade",
    "references": "--references",
    "measures": "--measure",
}


def build_section(path: Path, sources: Sequence[Source], options: AuditOptions) -> Section | None:
    """Return the section on the search among the `sources` of the run at `path`, or None if it has none."""
    # `options.columns` names the columns of a score table or of rollouts.
    if options.columns or (run := detection.find_search_run(path, sources)) is None:
        return None
    if flags := [flag for name, flag in UNSUPPORTED_OPTIONS.items() if getattr(options, name)]:
        raise Refusal(f"{run.name} is the log of a search, to which {flags[0]} does not apply")
    from realgain.api.sections.search_audit import audit_search

    log = import_module(f"realgain.readers.search.{run.format}").read_search(run, options.metric)
    if all(attempt.score is None for attempt in log.attempts):
        raise Refusal(f"{run.name}: no attempt succeeded with a {log.metric}, so there is no gain to check")
    return audit_search(log, options)
