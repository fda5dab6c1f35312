"""The section of an audit on a trainer's scalar curves."""

import re
from collections.abc import Sequence
from pathlib import Path

from realgain.api.sections.section import AuditOptions, Section
from realgain.errors import Refusal
from realgain.io.source import DATA_SUFFIXES, Source
from realgain.readers.trainers import curve_detection
from realgain.readers.trainers.checkpoints import list_checkpoints

PATTERNS = curve_detection.PATTERNS
# What transformers saves beside a model.
MODEL_FILE_PATTERN = re.compile(r".*(config|token|vocab|\.index).*\.json|(all|train|eval)_results\.json")


def build_section(path: Path, sources: Sequence[Source], options: AuditOptions) -> Section | None:
    """Return the section on the curves among the `sources` of the run at `path`, or None if it has none."""
    logs, refusals = curve_detection.read_curve_logs(sources)
    if not logs:
        return Section(refusal=refusals[0]) if refusals else None
    from realgain.api.sections.curve_audit import audit_curves

    try:
        section = audit_curves(logs, list_checkpoints(path, sources), options)
    except Refusal as refusal:
        return Section(refusal=refusal)
    section.warnings += [f"A file was left out. {refusal}" for refusal in refusals]
    return section


def has_item_scores(path: Path, sources: Sequence[Source], options: AuditOptions) -> bool:
    """Return whether `path`, whose `sources` hold curves, also reads as per-item scores under `options`."""
    has_other_data = any(
        source.path.suffix.lower() in DATA_SUFFIXES
        and not MODEL_FILE_PATTERN.fullmatch(source.path.name)
        and not curve_detection.detect_reader(source)
        for source in sources
    )
    if not (has_other_data or options.columns):
        return False
    from realgain.readers.detection import read_log
    from realgain.readers.eval_log import ReadOptions

    try:
        read_log(path, ReadOptions(options.columns, options.metric))
    except Refusal:
        return False
    return True
