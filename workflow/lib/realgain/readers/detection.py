"""Detect the format of a file or directory, and read it with the registered reader."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from realgain.errors import Refusal
from realgain.io.source import Source, list_sources, make_file_source
from realgain.readers import score_tables
from realgain.readers.eval_log import EvalLog, LogFormat, ReadOptions, translate_field_errors
from realgain.registry import READERS

# This reader accepts any file, so it is tried last.
TABLE_READER = "table"
# A format, and the files that it recognises.
FormatMatch = tuple[LogFormat, list[Source]]


def to_eval_log(scores: pd.DataFrame | pd.Series | str | Path, name: str, options: ReadOptions) -> EvalLog:
    """Return `scores`, read with `options`. Messages call a DataFrame or a Series by item `name`."""
    if isinstance(scores, str | Path):
        return read_log(scores, options)
    if isinstance(scores, pd.Series):
        scores = pd.DataFrame({"item": scores.index, "score": scores.array})
    if not isinstance(scores, pd.DataFrame):
        raise Refusal(
            f"{name}: expected a DataFrame, a Series by item, or a path, got {type(scores).__name__}"
        )
    return score_tables.convert_frame_to_log(name, scores, options)


def read_log(location: str | Path, options: ReadOptions = ReadOptions()) -> EvalLog:  # noqa: B008
    """Return the log at `location`, read with `options`. `PATH#NAME` selects one submission of a file."""
    path = Path(location).expanduser()
    if not path.exists() and "#" in str(path):
        file, _, selector = str(path).partition("#")
        path, options = Path(file), replace(options, selector=selector)
    # A plugin's files may have a suffix that no built-in reader uses.
    plugin_patterns = [pattern for name in READERS.plugins for pattern in _load_format(name).patterns]
    sources = list_sources(path, plugin_patterns)
    is_single_file = len(sources) == 1 and sources[0].name == str(path)

    if not (match := _detect_format(sources, is_single_file)):
        for source in sources[:20]:
            _reject_summary_file(source)
        raise Refusal(f"{path}: found no per-item results there, in any format that realgain reads")
    log_format, files = match
    if log_format is score_tables.FORMAT:
        _reject_summary_file(files[0])
    elif is_single_file:
        sources = _list_json_siblings(path)
    with translate_field_errors(path, log_format):
        log = log_format.read(files, sources, options)
    if not log.metrics:
        raise Refusal(f"{path}: no answer in this {log_format.name} output has a score")
    return replace(log, format=log_format.name)


def _detect_format(sources: list[Source], is_single_file: bool) -> FormatMatch | None:
    """Try the built-in harnesses, then the plugins, then the table reader."""
    harness_names = [name for name in READERS.built_in if name != TABLE_READER]
    try:
        match = _match_readers(harness_names, sources, is_single_file)
    except Refusal:
        # A plugin's file may start like JSON and be something else, such as `[INFO] ...`.
        if match := _match_readers(READERS.plugins, sources, is_single_file):
            return match
        raise
    return match or _match_readers([*READERS.plugins, TABLE_READER], sources, is_single_file)


def _match_readers(names: Iterable[str], sources: list[Source], is_single_file: bool) -> FormatMatch | None:
    for name in names:
        log_format = _load_format(name)
        candidates = (
            source for source in sources if is_single_file or any(map(source.path.match, log_format.patterns))
        )
        if files := list(filter(log_format.recognises, candidates)):
            return log_format, files
    return None


def _load_format(name: str) -> LogFormat:
    if not isinstance(log_format := READERS.load(name), LogFormat):
        raise Refusal(
            f"the reader '{name}' ({READERS.get_target(name)}): "
            f"expected a LogFormat, got {type(log_format).__name__}"
        )
    return log_format


def _list_json_siblings(file: Path) -> list[Source]:
    """A harness writes its summary to the same directory as its per-item results."""
    return [make_file_source(sibling) for sibling in sorted(file.parent.glob("*.json*")) if sibling.is_file()]


def _reject_summary_file(source: Source) -> None:
    keys = source.fields.keys()
    if {"results", "n-shot"} <= keys:
        raise Refusal(
            f"{source.name} holds only totals. Give the samples_*.jsonl that --log_samples writes beside it, "
            "or the directory"
        )
    if {"results", "config_general"} <= keys:
        raise Refusal(
            f"{source.name} holds only totals. Give the details directory that --save-details writes"
        )
    if {"pass@1", "detail"} <= keys:
        raise Refusal(f"{source.name} has no question ids. Give the *_eval_all.json beside it")
    if "all_primary_scores" in keys or {"task_config", "num_instances"} <= keys:
        raise Refusal(f"{source.name} holds only totals. Give the *-predictions.jsonl beside it")
