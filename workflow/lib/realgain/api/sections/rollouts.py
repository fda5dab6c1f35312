"""The section of an audit on a trainer's rollouts."""

from collections.abc import Sequence
from pathlib import Path

from realgain.api.sections.section import AuditOptions, Section
from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.trainers import rollout_detection
from realgain.readers.trainers.checkpoints import list_checkpoints

PATTERNS = rollout_detection.PATTERNS


def build_section(path: Path, sources: Sequence[Source], options: AuditOptions) -> Section | None:
    """Return the section on the rollouts among the `sources` of the run at `path`, or None if it has none."""
    references = options.references and Path(options.references).expanduser().resolve()
    sources = [source for source in sources if not references or Path(source.name).resolve() != references]
    if (log := rollout_detection.find_rollouts(sources, options.columns, options.metric)) is None:
        return None
    if options.labels or options.evaluator:
        raise Refusal(f"{path}: --labels and --evaluator apply to a score table, and these are rollouts")
    from realgain.api.sections.rollout_audit import audit_rollouts

    return audit_rollouts(log, list_checkpoints(path, sources), options)
